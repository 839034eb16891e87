package replica_test

import (
	"fmt"
	"log"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/replica"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	type Position struct{ X, Y float32 }
	type Gold int32

	parts := []replica.Part{replica.Component[Position](replica.Precision(0.125))}

	world := ecs.NewWorld()
	defer world.Close()
	pos, gold := ecs.ComponentOf[Position](world), ecs.ComponentOf[Gold](world)
	knight := world.Spawn(pos.With(Position{1.3, 2}), gold.With(99))
	server, err := replica.NewServer(world, parts...)
	check(err)
	peer := server.Join()

	screen := ecs.NewWorld()
	defer screen.Close()
	client, err := replica.NewClient(screen, parts...)
	check(err)

	// After each step. A socket would carry the packets.
	peer.See(knight)
	check(peer.Send(func(packet []byte) { check(client.Receive(packet)) }))
	check(peer.Receive(client.AppendAck(nil)))

	seen := client.CopyOf(knight)
	fmt.Println(*ecs.ComponentOf[Position](screen).Get(seen), ecs.ComponentOf[Gold](screen).Has(seen))
	// Output: {1.25 2} false
}

// connect returns two worlds, and a function that makes a step and sends all of the first.
func connect(parts ...replica.Part) (world, screen *ecs.World, client *replica.Client, step func()) {
	world, screen = ecs.NewWorld(), ecs.NewWorld()
	server, err := replica.NewServer(world, parts...)
	check(err)
	client, err = replica.NewClient(screen, parts...)
	check(err)
	peer := server.Join()
	return world, screen, client, func() {
		check(world.Update(1))
		peer.SeeQuery(world.Query())
		check(peer.Send(func(packet []byte) { check(client.Receive(packet)) }))
	}
}

func ExampleTrack() {
	type Height float64
	world, screen, client, step := connect(replica.Component[Height]())
	defer world.Close()
	defer screen.Close()
	height := ecs.ComponentOf[Height](world)
	balloon := world.Spawn(height.With(10))

	track, err := replica.NewTrack[Height](client, 8)
	check(err)
	for range 4 {
		step()
		*height.Get(balloon) += 10
	}
	e := client.CopyOf(balloon)

	before, after, along, _ := track.At(e, float64(client.LatestStep())-2.5)
	shown := before + (after-before)*Height(along)
	fmt.Println(shown)
	// Output: 15
}

func ExampleClient_Correct() {
	// The server counts the player's moves that it has made.
	type Walker struct{ X, Moves int }
	world, screen, client, step := connect(replica.Component[Walker]())
	defer world.Close()
	defer screen.Close()
	player := world.Spawn(ecs.ComponentOf[Walker](world).With(Walker{}))
	step()
	walker, me := ecs.ComponentOf[Walker](screen), client.CopyOf(player)

	moves := []int{5, 5, 1}
	walker.Get(me).X = 11                                              // as the client predicts
	ecs.ComponentOf[Walker](world).Set(player, Walker{X: 2, Moves: 1}) // but the first move met a wall
	step()

	check(client.Correct(me))
	for _, move := range moves[walker.Get(me).Moves:] {
		walker.Get(me).X += move
	}
	fmt.Println(walker.Get(me).X)
	// Output: 8
}

package replica_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/replica"
	"github.com/basalt/basalt/ecs/spatial"
	"github.com/basalt/basalt/simd"
)

// BenchmarkSend reports the server's time for each client, whose view has 1,400 moving entities.
func BenchmarkSend(b *testing.B) {
	for _, c := range [][2]int{{150_000, 16}, {1_500_000, 16}, {150_000, 100}} {
		b.Run(fmt.Sprintf("entities=%d/clients=%d", c[0], c[1]), func(b *testing.B) { benchmarkSend(b, c[0], c[1]) })
	}
}

func benchmarkSend(b *testing.B, entities, clients int) {
	type Position struct{ X, Y float32 }
	type Velocity Position
	parts := []replica.Part{replica.Component[Position](replica.Precision(0.125)), replica.Component[Velocity](replica.Precision(0.25))}
	w := ecs.NewWorld(ecs.WithWorkers(1))
	defer w.Close()
	pos, vel, random := ecs.ComponentOf[Position](w), ecs.ComponentOf[Velocity](w), rand.New(rand.NewPCG(1, 2))
	side := 400 * float32(math.Sqrt(float64(entities)/1400))
	for range entities {
		w.Spawn(pos.With(Position{random.Float32() * side, random.Float32() * side}), vel.With(Velocity{random.Float32()*8 - 4, 3}))
	}
	all := w.Query(pos, vel)
	grid, err := spatial.New(all, pos, spatial.Config[Position]{Max: Position{side, side}, CellSize: 32, Periodic: true})
	check(err)
	defer grid.Close()
	check(grid.SortRows())
	server, err := replica.NewServer(w, parts...)
	check(err)

	var spent time.Duration
	var turns []func()
	for range clients {
		screen := ecs.NewWorld(ecs.WithWorkers(1))
		defer screen.Close()
		client, err := replica.NewClient(screen, parts...)
		check(err)
		peer, lo := server.Join(), Position{random.Float32() * side, random.Float32() * side}
		var bytes, ack []byte
		var ends []int
		emit := func(packet []byte) { bytes = append(bytes, packet...); ends = append(ends, len(bytes)) }
		turns = append(turns, func() {
			start := time.Now()
			if len(ack) > 0 {
				check(peer.Receive(ack))
			}
			bytes, ends = bytes[:0], append(ends[:0], 0)
			replica.SeeBox(peer, grid, lo, Position{lo.X + 400, lo.Y + 400})
			check(peer.Send(emit))
			spent += time.Since(start)
			for i, end := range ends[1:] {
				check(client.Receive(bytes[ends[i]:end]))
			}
			ack = client.AppendAck(ack[:0])
		})
	}
	step := func() {
		for c := range all.Chunks() {
			simd.Integrate(pos.Write(c), vel.Read(c), 1.0/30)
		}
		check(w.Update(1))
		check(grid.Rebuild())
		for _, turn := range turns {
			turn()
		}
	}
	for range 50 {
		step()
	}
	spent = 0
	b.ReportAllocs()
	for b.Loop() {
		step()
	}
	b.ReportMetric(float64(spent)/float64(b.N*clients), "ns/client")
}

//go:build !mpi

package cluster_test

import (
	"fmt"
	"log"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/cluster"
)

func Example() {
	type Position struct{ X, Y float32 }
	config := cluster.Config[Position]{
		Max: Position{100, 100}, Tiles: [3]int{4, 4}, Periodic: true, Reach: 2,
		Setup: func(t *cluster.Tile[Position]) error {
			walkers := t.World.Query(t.Position)
			return t.World.AddSystemFunc("walk", func(ecs.Step) {
				for _, row := range ecs.Rows1(walkers, t.Position) {
					row.Get().X += 10
				}
			})
		},
	}
	err := cluster.Run(func(p cluster.Process) error {
		sim, err := cluster.New(p, config)
		if err != nil {
			return err
		}
		defer sim.Close()
		err = sim.Change(func(t *cluster.Tile[Position]) error {
			t.World.Spawn(t.Position.With(t.Min), t.ID.With(0))
			return nil
		})
		for err == nil && sim.Steps() < 20 {
			err = sim.Step(1)
		}
		if err != nil {
			return err
		}
		count, err := cluster.Sum(sim, func(t *cluster.Tile[Position]) int { return t.World.Query(t.Position).Count() })
		if p.Rank() == 0 {
			fmt.Println(count, "walkers")
		}
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: 16 walkers
}

func ExampleMailOf() {
	type Position struct{ X, Y float32 }
	type Damage int
	sim, err := cluster.New(cluster.Process{}, cluster.Config[Position]{
		Max: Position{20, 10}, Tiles: [3]int{2, 1}, Reach: 2,
		Setup: func(t *cluster.Tile[Position]) error {
			shoot, hits := cluster.MailOf[Damage](t)
			overTheEdge := t.World.Query(t.ID, t.Ghost)
			return t.World.AddSystemFunc("fight", func(s ecs.Step) {
				for _, row := range ecs.Rows1(overTheEdge, t.ID.ReadOnly()) {
					shoot.Send(s.Commands, cluster.Letter[Damage]{To: *row.Get(), Value: 5})
				}
				for _, hit := range hits.Read() {
					fmt.Println(*t.Position.Get(hit.To), "in tile", t.Index, "takes", hit.Value)
				}
			})
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer sim.Close()
	err = sim.Change(func(t *cluster.Tile[Position]) error {
		t.World.Spawn(t.Position.With(Position{t.Min.X + 1, 5}))
		return nil
	})
	for err == nil && sim.Steps() < 2 {
		err = sim.Step(1)
	}
	fmt.Println(err)
	// Output:
	// {11 5} in tile 1 takes 5
	// <nil>
}

package main

import (
	"errors"
	"math"

	"github.com/basalt/basalt/docs/examples/flock/birds"
	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/cluster"
	"github.com/basalt/basalt/ecs/spatial"
	"github.com/basalt/basalt/simd"
)

type (
	Position = birds.Position
	Tile     = cluster.Tile[Position]
)

const birdsPerTile = 30_000

// tilesFor returns the even number of tiles along a side.
func tilesFor(n int) int { return 2 * max(2, int(math.Round(math.Sqrt(float64(n)/birdsPerTile)/2))) }

func newSwarm(p cluster.Process, n, workers int) (*cluster.Simulation[Position], error) {
	side, tiles := birds.SideFor(n), tilesFor(n)
	return cluster.New(p, cluster.Config[Position]{
		Max: Position{X: side, Y: side}, Periodic: true,
		Tiles: [3]int{tiles, tiles}, Reach: birds.Sight,
		Setup: setup, Workers: workers,
	})
}

func setup(t *Tile) error {
	w, pos, vel := t.World, t.Position, ecs.ComponentOf[birds.Velocity](t.World)
	t.Mirror(vel)
	own, seen := w.Query(pos, vel), w.Query(pos, vel, ecs.Optional(t.Ghost))
	move := func(s ecs.Step) {
		for c := range own.Chunks() {
			simd.Integrate(pos.Write(c), vel.Read(c), s.DT)
		}
	}
	around := spatial.Config[Position]{
		Min: Position{X: t.Min.X - birds.Sight, Y: t.Min.Y - birds.Sight},
		Max: Position{X: t.Max.X + birds.Sight, Y: t.Max.Y + birds.Sight},
	}
	return errors.Join(w.AddSystem("steer", birds.Steering(seen, around)), w.AddSystemFunc("move", move))
}

// populate shares the birds out among all the tiles, or those of the lower half.
func populate(sim *cluster.Simulation[Position], n int, seed uint64, half bool) error {
	tiles := tilesFor(n) * tilesFor(n)
	if half {
		tiles /= 2
	}
	return sim.Change(func(t *Tile) error {
		if t.Index >= tiles {
			return nil
		}
		share := (n + tiles - 1 - t.Index) / tiles
		return birds.Hatch(t.World, share, t.Min, t.Max, simd.NewDice(seed, 0).Draw(uint64(t.Index)), t.ID)
	})
}

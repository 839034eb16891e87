package main

import (
	"errors"
	"math"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/spatial"
	"github.com/basalt/basalt/simd"
)

const (
	tick      = 1.0 / 30 // seconds
	factions  = 4
	cellSize  = 10
	sortEvery = 32 // steps
)

type game struct {
	*ecs.World
	components
	seed  uint64
	side  float32 // of the square map
	size  int     // how many units the game keeps alive
	draft []*ecs.Prefab

	units, marchers, shots, parts *ecs.Query

	grid       *spatial.Grid[Position] // of the units
	allegiance *spatial.Column[Faction]
	lookouts   lookouts
	volley     volley
}

// sideFor gives any number of units the density of 120,000 on a side of 4,096.
func sideFor(units int) float32 { return float32(4096 * math.Sqrt(float64(units)/120_000)) }

// newGame sets the rules up for a number of units, which populate spawns.
func newGame(w *ecs.World, units int, seed uint64) (g *game, err error) {
	g = &game{World: w, components: newComponents(w), seed: seed, side: sideFor(units), size: units}
	g.units = w.Query(g.position, g.health, g.faction)
	g.marchers = w.Query(g.position, g.velocity, g.goal)
	g.shots = w.Query(g.position, g.velocity, g.shot)
	g.parts = w.Query(g.position, g.offset)
	if g.draft, err = loadDraft(w); err != nil {
		return nil, err
	}
	if err := w.AddSystem("survey", survey{g}); err != nil {
		return nil, err
	}
	return g, errors.Join(
		w.AddSystemFunc("hinder", g.hinder),
		w.AddSystemFunc("look", g.look),
		w.AddSystemFunc("steer", g.steer),
		w.AddSystemFunc("strike", g.strike),
		w.AddSystemFunc("move", mover(w, g.components, g.side)),
		w.AddSystemFunc("carry", g.carry),
		w.AddSystemFunc("fire", g.fire),
		w.AddSystemFunc("bury", g.bury),
		w.AddSystemFunc("reinforce", g.reinforce))
}

func (g *game) dice(name string) simd.Dice { return simd.NewDice(g.seed, g.Steps()).Named(name) }

// survey is the system that keeps the grid, and frees it with the world.
type survey struct{ *game }

func (g survey) Init(*ecs.World) (err error) {
	g.grid, err = spatial.New(g.units, g.position, spatial.Config[Position]{Max: Position{g.side, g.side}, CellSize: cellSize})
	if err != nil {
		return err
	}
	if g.allegiance, err = spatial.NewColumn[Faction](g.grid); err != nil {
		g.grid.Close()
	}
	return err
}

func (g survey) Update(s ecs.Step) {
	if s.Number%sortEvery == 0 {
		s.Fail(g.grid.SortRows()) // so that a unit and its target are near in memory too
	}
	if err := g.grid.Rebuild(); err != nil {
		s.Fail(err)
		return
	}
	g.allegiance.Gather(g.faction)
}

func (g survey) Teardown(*ecs.World) { g.grid.Close() }

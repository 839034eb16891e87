// Skirmish is a battle of four factions. Soldiers, archers and tanks march across a map, shoot at
// the nearest enemy, and flee when they are weak. A recruit replaces each one that falls.
package main

import (
	"fmt"
	"io"

	"github.com/basalt/basalt/docs/examples/internal/demo"
	"github.com/basalt/basalt/ecs"
)

func main() { program().Main() }

func program() demo.Program {
	var g *game
	return demo.Program{
		Name: "skirmish", N: 120_000, Steps: 250, DT: tick,
		Build: func(w *ecs.World, n int, seed uint64) (draw func(*demo.Canvas), err error) {
			if g, err = newGame(w, n, seed); err != nil {
				return nil, err
			}
			g.populate()
			return g.draw, nil
		},
		Finish: func(_ *ecs.World, out io.Writer) error { return g.report(out) },
	}
}

// report prints the tally, and the hero who has the most followers left.
func (g *game) report(out io.Writer) error {
	leader, followers := "no hero", 0
	for hero, row := range ecs.Rows1(g.Query(g.name), g.name.ReadOnly()) {
		if n := g.owns.CountFrom(hero); n > followers {
			leader, followers = row.Get().Text.Value(g.World), n
		}
	}
	t := g.tally.Value()
	_, err := fmt.Fprintf(out, "%d shots, %d hits, %d deaths; %s leads %d followers\n", t.Shots, t.Hits, t.Deaths, leader, followers)
	return err
}

// draw shows a corner of the map, with a hue for each faction.
func (g *game) draw(canvas *demo.Canvas) {
	view := float64(min(g.side, 240))
	for _, row := range ecs.Rows2(g.units, g.position.ReadOnly(), g.faction.ReadOnly()) {
		p, faction := row.Get()
		canvas.Dot(float64(p.X)/view, float64(p.Y)/view, 3/view, demo.Hue(*faction))
	}
	for _, row := range ecs.Rows2(g.shots, g.position.ReadOnly(), g.shot.ReadOnly()) {
		p, shot := row.Get()
		canvas.Dot(float64(p.X)/view, float64(p.Y)/view, 0, demo.Hue(shot.Faction))
	}
}

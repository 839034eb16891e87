// Skirmish is a battle of four factions. Soldiers, archers and tanks march across a map, shoot at
// the nearest enemy, and flee when they are weak. A recruit replaces each one that falls.
//
// Clients follow parts of the map over UDP on loopback, and are compared with the server at the end.
package main

import (
	"flag"
	"fmt"
	"io"
	"time"

	"github.com/basalt/basalt/docs/examples/internal/demo"
	"github.com/basalt/basalt/ecs"
)

func main() { program().Main() }

const maxClients = 500

func program() demo.Program {
	var s server
	var snare uint64
	return demo.Program{
		Name: "skirmish", N: 120_000, Steps: 250, DT: tick,
		Flags: func(flags *flag.FlagSet) {
			flags.IntVar(&s.clients, "clients", 4, "number of clients")
			flags.Float64Var(&s.loss, "loss", 0.1, "`share` of the packets that are lost, each way")
			flags.Uint64Var(&snare, "snare", 0, "plant a fault in this `step`, to hunt with -inspect: a hero's velocity is switched off")
		},
		Build: func(w *ecs.World, n int, seed uint64) (draw func(*demo.Canvas), err error) {
			if s.clients < 0 || s.clients > maxClients {
				return nil, fmt.Errorf("-clients must be from 0 to %d, not %d", maxClients, s.clients)
			} else if !(s.loss >= 0 && s.loss < 1) {
				return nil, fmt.Errorf("-loss must be from 0 to under 1, not %v", s.loss)
			}
			s = server{clients: s.clients, loss: s.loss}
			if s.game, err = newGame(w, n, seed); err != nil {
				return nil, err
			}
			s.populate()
			if snare > 0 {
				err = w.AddSystemFunc("snare", s.snare(snare))
			}
			if s.clients > 0 && err == nil {
				err = w.AddSystem("serve", &s)
			}
			return s.draw, err
		},
		Finish: func(_ *ecs.World, out io.Writer) error {
			if err := s.report(out); err != nil || s.clients == 0 {
				return err
			}
			return s.verify(out, 30*time.Second)
		},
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

package main

import "github.com/basalt/basalt/ecs"

// snare is a fault to hunt with the inspector: in one step it roots a hero to the ground, and never lets go.
func (g *game) snare(step uint64) func(ecs.Step) {
	heroes := g.Query(g.name, g.velocity)
	return func(s ecs.Step) {
		if s.Number == step {
			g.velocity.SetEnabled(heroes.Pick(g.dice("snare"), 0), false)
		}
	}
}

// Flock runs birds in a periodic space, at 200 to each 100 by 100. A bird flies
// towards those in sight, matches their heading and shuns any that are too near.
//
// The rules are those of the flocking model in JuliaDynamics/ABMFrameworksComparison,
// but where that moves birds one by one in random order, here all steer at once
// from the previous state. The example flocking is the other form.
package main

import (
	"errors"

	"github.com/basalt/basalt/docs/examples/flock/birds"
	"github.com/basalt/basalt/docs/examples/internal/demo"
	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/spatial"
	"github.com/basalt/basalt/simd"
)

var program = demo.Program{Name: "flock", N: 100_000, Steps: 300, DT: 1, Build: build}

func main() { program.Main() }

func build(w *ecs.World, n int, seed uint64) (func(*demo.Canvas), error) {
	pos, vel := ecs.ComponentOf[birds.Position](w), ecs.ComponentOf[birds.Velocity](w)
	all, side := w.Query(pos, vel), birds.SideFor(n)
	lo, hi := birds.Position{}, birds.Position{X: side, Y: side}
	return func(canvas *demo.Canvas) { birds.Draw(canvas, all, side) }, errors.Join(
		birds.Hatch(w, n, lo, hi, simd.NewDice(seed, 0)),
		w.AddSystem("steer", birds.Steering(all, spatial.Config[birds.Position]{Max: hi, Periodic: true})),
		w.AddSystemFunc("move", birds.Flying(all, hi)))
}

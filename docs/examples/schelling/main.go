// Schelling runs two groups of people in a town. Whoever has too few neighbours of their own
// group moves to an empty house.
//
// It is the large model that JuliaDynamics/ABMFrameworksComparison declares: 8,000 people in 100 by
// 100 houses. Another -n keeps that density.
package main

import (
	"math"

	"github.com/basalt/basalt/docs/examples/internal/demo"
	"github.com/basalt/basalt/ecs"
)

var program = demo.Program{Name: "schelling", N: 8000, Steps: 20, DT: 1, Build: build}

func main() { program.Main() }

func build(w *ecs.World, n int, seed uint64) (func(*demo.Canvas), error) {
	r := Rules{Side: max(10, int(math.Ceil(math.Sqrt(1.25*float64(n))))), Agents: n, Radius: 2, MinSame: 8}
	return func(canvas *demo.Canvas) { draw(w, canvas) }, populate(w, r, seed)
}

func draw(w *ecs.World, canvas *demo.Canvas) {
	group, town := ecs.ComponentOf[Group](w), ecs.LatticeOf[Group](w, ecs.Space{})
	hues := [...]demo.Hue{1: demo.Blue, 2: demo.Orange}
	for e, row := range ecs.Rows1(w.Query(group), group.ReadOnly()) {
		canvas.Cell(town.Cell(e), town.Space(), hues[*row.Get()])
	}
}

// Flocking moves birds one by one, in a random order. A bird flies towards those in sight,
// matches their heading and shuns any that are too near. The example flock moves them all at once,
// which is much faster.
//
// It is the large model that JuliaDynamics/ABMFrameworksComparison declares: 400 birds in a periodic
// space of 150 by 150. Another -n keeps that density.
package main

import (
	"math"

	"github.com/basalt/basalt/docs/examples/internal/demo"
	"github.com/basalt/basalt/ecs"
)

var (
	program  = demo.Program{Name: "flocking", N: 400, Steps: 100, DT: 1, Build: build}
	starling = Bird{Speed: 1, Sight: 15, Separation: 1, Cohere: 0.03, Match: 0.05, Separate: 0.015}
)

func main() { program.Main() }

func build(w *ecs.World, n int, seed uint64) (func(*demo.Canvas), error) {
	side := 7.5 * math.Sqrt(float64(n))
	return func(canvas *demo.Canvas) { draw(w, min(side, 300), canvas) }, populate(w, n, side, starling, seed)
}

func draw(w *ecs.World, view float64, canvas *demo.Canvas) {
	pos, vel := ecs.ComponentOf[Position](w).ReadOnly(), ecs.ComponentOf[Velocity](w).ReadOnly()
	for _, row := range ecs.Rows2(w.Query(pos, vel), pos, vel) {
		p, v := row.Get()
		canvas.Dot((p.X-v.X)/view, (p.Y-v.Y)/view, 0, demo.Blue)
		canvas.Dot(p.X/view, p.Y/view, 0, demo.White)
	}
}

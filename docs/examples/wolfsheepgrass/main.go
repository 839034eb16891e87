// Wolfsheepgrass runs wolves that eat sheep that eat grass. The animals act one by one, in a random
// order. The example wolfsheep moves all of a kind at once.
//
// It is the large model that JuliaDynamics/ABMFrameworksComparison declares: 1,000 sheep and 500
// wolves on 100 by 100 squares. -n is the number of sheep, and another keeps those densities.
package main

import (
	"math"

	"github.com/basalt/basalt/docs/examples/internal/demo"
	"github.com/basalt/basalt/ecs"
)

var program = demo.Program{Name: "wolfsheepgrass", N: 1000, Steps: 100, DT: 1, Build: build}

func main() { program.Main() }

func rulesFor(sheep int) Rules {
	return Rules{Side: int(math.Sqrt(10 * float64(sheep))), Sheep: sheep, Wolves: sheep / 2, Regrowth: 10, SheepFertility: 0.4, WolfFertility: 0.2}
}

func build(w *ecs.World, n int, seed uint64) (func(*demo.Canvas), error) {
	return func(canvas *demo.Canvas) { draw(w, canvas) }, populate(w, rulesFor(n), seed)
}

func draw(w *ecs.World, canvas *demo.Canvas) {
	grass := ecs.FieldOf[Grass](w, ecs.Space{})
	sheep, wolves, meadow := ecs.LatticeOf[Sheep](w, ecs.Space{}), ecs.LatticeOf[Wolf](w, ecs.Space{}), grass.Space()
	for i, countdown := range grass.Read() {
		switch at := meadow.Cell(i); {
		case wolves.At(at) != 0:
			canvas.Cell(at, meadow, demo.Orange)
		case sheep.At(at) != 0:
			canvas.Cell(at, meadow, demo.White)
		case countdown == 0:
			canvas.Cell(at, meadow, demo.Green)
		}
	}
}

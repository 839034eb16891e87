package sweep_test

import (
	"context"
	"fmt"
	"log"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/record"
	"github.com/basalt/basalt/ecs/sweep"
	"github.com/basalt/basalt/simd"
)

func Example() {
	type Params struct{ Growth float64 }
	type Cells float64

	experiment := sweep.Experiment[Params]{
		Params:     sweep.Vary([]Params{{}}, func(p *Params, v float64) { p.Growth = v }, 0.1, 0.2, 0.3),
		Replicates: 10,
		Steps:      100, DT: 1, Every: 10,
		Build: func(w *ecs.World, p Params, seed uint64) (sweep.Model, error) {
			cells := ecs.ResourceOf[Cells](w)
			err := w.AddSystemFunc("grow", func(s ecs.Step) {
				*cells.Get() += Cells(simd.NewDice(seed, s.Number).Poisson(0, p.Growth))
			})
			return sweep.Model{Columns: []record.Column{record.Value("cells", cells.Value)}}, err
		},
	}
	if err := sweep.Run(context.Background(), "growth", experiment, sweep.Options{}); err != nil {
		log.Fatal(err)
	}
}

func ExampleVary() {
	type Params struct {
		Beta  float64
		Masks bool
	}
	sets := sweep.Vary([]Params{{}}, func(p *Params, v float64) { p.Beta = v }, 0.1, 0.2)
	sets = sweep.Vary(sets, func(p *Params, v bool) { p.Masks = v }, false, true)
	fmt.Println(sets)
	// Output: [{0.1 false} {0.1 true} {0.2 false} {0.2 true}]
}

// Epidemic runs a disease through people who share households and workplaces and know each other,
// and who are born, age and die. A step is a day. Each person is susceptible, exposed, infectious
// or recovered.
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

func program() demo.Program {
	var m *model
	var s study
	p := demo.Program{
		Name: "epidemic", N: 1_000_000, Steps: 100, DT: 1,
		Flags: func(flags *flag.FlagSet) {
			flags.StringVar(&s.dir, "sweep", "", "run a sweep over the rate of infection in this `folder`, and plot it")
			flags.IntVar(&s.replicates, "replicates", 4, "number of runs for each rate in a sweep")
			flags.DurationVar(&s.checkpoint, "checkpoint", time.Minute, "time between the checkpoints of a sweep")
		},
		Build: func(w *ecs.World, n int, seed uint64) (draw func(*demo.Canvas), err error) {
			if m, err = newModel(w, seed, usualBeta); err != nil {
				return nil, err
			}
			return m.draw, m.populate(n)
		},
		Finish: func(_ *ecs.World, out io.Writer) error {
			t := m.tally.Value()
			_, err := fmt.Fprintf(out, "%d susceptible, %d exposed, %d infectious, %d recovered\n", t[Susceptible], t[Exposed], t[Infectious], t[Recovered])
			return err
		},
	}
	p.Drive = func(o demo.Options, stdout, stderr io.Writer) error {
		if s.dir == "" {
			return p.Simulate(o, stdout, stderr)
		}
		return s.run(o, stdout, stderr)
	}
	return p
}

// draw shows the first people in rows, over a line that grows with the days.
func (m *model) draw(canvas *demo.Canvas) {
	view := ecs.Space{X: 120, Y: 118}
	hues := [...]demo.Hue{Susceptible: demo.Blue, Exposed: demo.White, Infectious: demo.Orange, Recovered: demo.Green}
	for i := range min(m.people.Count(), view.Len()) {
		at := view.Cell(i)
		canvas.Cell(ecs.Cell{X: at.X, Y: at.Y + 2}, view, hues[m.health.Get(m.people.Nth(i)).State])
	}
	for day := range min(int(m.Steps()), view.X) {
		canvas.Cell(ecs.Cell{X: day}, view, demo.White)
	}
}

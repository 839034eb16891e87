package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/basalt/basalt/docs/examples/internal/demo"
	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/cluster"
	"github.com/basalt/basalt/ecs/record"
	"github.com/basalt/basalt/ecs/sweep"
)

// Params are what a run of the sweep depends on.
type Params struct {
	People int
	Beta   float64
}

type study struct {
	dir        string
	replicates int
	checkpoint time.Duration
}

func (s study) run(o demo.Options, stdout, stderr io.Writer) error {
	if o.GIF != "" || o.Inspection != (demo.Inspection{}) {
		return errors.New("a sweep has no -gif and no -inspect")
	}
	experiment := sweep.Experiment[Params]{
		Params:     sweep.Vary([]Params{{People: o.N}}, func(p *Params, beta float64) { p.Beta = beta }, 0.15, 0.2, 0.25, 0.3, 0.4),
		Replicates: s.replicates,
		Steps:      uint64(o.Steps), DT: 1, Seed: o.Seed,
		Build: func(w *ecs.World, p Params, seed uint64) (sweep.Model, error) {
			m, err := newModel(w, seed, p.Beta)
			if err != nil {
				return sweep.Model{}, err
			}
			return sweep.Model{Columns: m.columns()}, m.populate(p.People)
		},
	}
	return cluster.Run(func(p cluster.Process) error {
		err := sweep.Run(context.Background(), s.dir, experiment, sweep.Options{Workers: o.Workers, Checkpoint: s.checkpoint, Progress: stderr})
		if err != nil || p.Rank() > 0 {
			return err
		}
		results, picture := filepath.Join(s.dir, "results.csv"), filepath.Join(s.dir, "curves.svg")
		if err := plot(picture, results); err != nil {
			return err
		}
		_, err = fmt.Fprintf(stdout, "wrote %s and %s\n", results, picture)
		return err
	})
}

func (m *model) columns() (columns []record.Column) {
	for state, name := range [...]string{"susceptible", "exposed", "infectious", "recovered"} {
		columns = append(columns, record.Value(name, func() int64 { return m.tally.Value()[state] }))
	}
	return columns
}

// Package sweep runs a model for many sets of parameters, on all cores, and gathers one table of results.
//
// A sweep that is interrupted or killed goes on where it was when it is run again. Its result is the same
// to the byte however that went, and on any number of cores. Built with -tags mpi and started by mpirun, it
// spreads over the processes, which must share the folder.
package sweep

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/record"
	"github.com/basalt/basalt/internal/ranks"
)

// Experiment is all that decides a sweep's result.
type Experiment[P any] struct {
	// Name tells the experiment from others with the same settings. Change it when the model changes.
	Name string
	// Params has the sets of parameters: structs of numbers, bools and strings. See [Vary].
	Params []P
	// Replicates is the number of runs for each set. 0 means 1.
	Replicates int
	// Build fills an empty world and adds its systems. The seed depends only on the parameters, the replicate and Seed.
	// Several calls run at once. A run that resumes is built again, and then loaded from its checkpoint.
	Build func(w *ecs.World, params P, seed uint64) (Model, error)
	// Steps is the number of updates in a run, and DT is their length.
	Steps uint64
	DT    float64
	// Every is the number of steps from one record to the next. 0 means 1. The last step always has one.
	Every uint64
	// OnlyLast leaves out the records of all other steps.
	OnlyLast bool
	// Seed gives other seeds to all the runs.
	Seed uint64
	// Format is that of the result, [record.CSV] if it is nil.
	Format record.Format
}

// Model is what a sweep needs to know of a world.
type Model struct {
	// Columns follow those for the step, the parameters, the replicate and the seed. All runs must have the same.
	Columns []record.Column
	// Query and Sample give a row to each entity, as in [record.Config].
	Query  *ecs.Query
	Sample float64
	// Done, if it is not nil, ends the run early once it is true. It is asked before each update.
	Done func() bool
}

// Options change how a sweep is run, and not its result.
type Options struct {
	// Workers is the number of cores to use in each process. 0 means all.
	Workers int
	// Checkpoint is the time between a run's checkpoints. 0 means a minute. If it is negative there are none,
	// as for a world that cannot be saved, and an unfinished run starts again.
	Checkpoint time.Duration
	// Progress is shown the share that is done, and the time left. It is [os.Stderr] if it is nil.
	Progress io.Writer
	// World has options for each run's world.
	World []ecs.Option
}

var (
	// ErrInterrupted is wrapped by the error of a sweep that was told to stop.
	ErrInterrupted = errors.New("sweep: interrupted")
	// ErrRunFailed is wrapped by the error that lists the runs that failed or panicked.
	ErrRunFailed = errors.New("sweep: runs failed")
)

// Vary returns each of some sets of parameters with each of some values. Repeat it for a grid:
//
//	sets := sweep.Vary([]Params{{N: 1000}}, func(p *Params, v float64) { p.Beta = v }, 0.1, 0.2, 0.3)
//	sets = sweep.Vary(sets, func(p *Params, v bool) { p.Masks = v }, false, true)
func Vary[P, V any](sets []P, set func(params *P, value V), values ...V) []P {
	varied := make([]P, 0, len(sets)*len(values))
	for _, params := range sets {
		for _, v := range values {
			varied = append(varied, params)
			set(&varied[len(varied)-1], v)
		}
	}
	return varied
}

// Run makes the runs that a folder still lacks, and then writes the file "results" there, with the format's
// extension. Its rows are in the order of the parameters and replicates. Run refuses a folder that holds a
// different experiment, or anything else, and one in which another sweep is at work.
//
// When ctx ends, or the process is sent an interrupt or SIGTERM, the runs under way are saved and the
// error wraps [ErrInterrupted]. A run that fails or panics stops no other: the result lacks its rows, the
// error wraps [ErrRunFailed], and the next Run tries it again.
func Run[P any](ctx context.Context, dir string, e Experiment[P], o Options) error {
	return ranks.Run(func(g *ranks.Group) error { return runOn(ctx, g, dir, e, o) })
}

func runOn[P any](ctx context.Context, g *ranks.Group, dir string, e Experiment[P], o Options) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second interrupt ends the process at once

	p, err := newPlan(dir, e, o)
	defer func() { p.unlock() }()
	var unfinished []int
	if unfinished, err = p.open(g, err); err != nil {
		return fmt.Errorf("sweep: %s: %w", dir, err)
	} else if unfinished == nil {
		if g.Rank == 0 {
			fmt.Fprintf(p.Progress, "%s is already complete; to run it again, choose another folder\n", p.resultPath())
		}
		return nil
	}
	failures, err := p.schedule(ctx, g, unfinished)
	if err != nil {
		return err
	}
	if g.Rank == 0 {
		err = p.conclude(failures)
	}
	if err = g.Agree(ranks.Sweep, err); err != nil {
		err = fmt.Errorf("sweep: %s: %w", dir, err)
	}
	return errors.Join(err, p.report(failures))
}

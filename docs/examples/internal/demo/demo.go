// Package demo is what the example programs share: flags, progress, the timing
// report, the GIF and the checksum line.
package demo

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime"
	"time"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/simd"
)

// Program describes an example.
type Program struct {
	Name     string
	N, Steps int // the defaults of -n and -steps
	DT       float64
	// Flags, if set, adds flags of the program's own.
	Flags func(flags *flag.FlagSet)
	// Build fills an empty world, and returns a function that draws it.
	Build func(w *ecs.World, n int, seed uint64) (draw func(*Canvas), err error)
	// Finish, if set, is called after the last step.
	Finish func(w *ecs.World, out io.Writer) error
}

// Main runs the program with the process's arguments, and exits.
func (p Program) Main() { os.Exit(p.Run(os.Args[1:], os.Stdout, os.Stderr)) }

type options struct {
	n, steps, workers int
	seed              uint64
	gif               string
}

// Run runs the program and returns its exit status: 2 for a bad flag, and 1 for
// any other failure.
func (p Program) Run(args []string, stdout, stderr io.Writer) int {
	o, err := p.parse(args, stderr)
	if errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		return 2
	}
	if err := p.simulate(o, stdout, stderr); err != nil {
		fmt.Fprintf(stderr, "%s: %v\n", p.Name, err)
		return 1
	}
	return 0
}

const maxN, maxWorkers = 1_000_000_000, 4096

// parse reports its errors to stderr.
func (p Program) parse(args []string, stderr io.Writer) (o options, err error) {
	flags := flag.NewFlagSet(p.Name, flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.IntVar(&o.n, "n", p.N, "size of the population")
	flags.IntVar(&o.steps, "steps", p.Steps, "number of steps")
	flags.Uint64Var(&o.seed, "seed", 1, "seed of the random numbers")
	flags.IntVar(&o.workers, "workers", 0, "number of workers; 0 is one for each core")
	flags.StringVar(&o.gif, "gif", "", "write an animation to this `file`")
	if p.Flags != nil {
		p.Flags(flags)
	}
	switch err = flags.Parse(args); {
	case err != nil:
		return o, err
	case flags.NArg() > 0:
		err = fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case o.n < 1 || o.n > maxN:
		err = fmt.Errorf("-n must be from 1 to %d, not %d", maxN, o.n)
	case o.steps < 0:
		err = fmt.Errorf("-steps must be 0 or more, not %d", o.steps)
	case o.workers < 0 || o.workers > maxWorkers:
		err = fmt.Errorf("-workers must be from 0 to %d, not %d", maxWorkers, o.workers)
	default:
		return o, nil
	}
	fmt.Fprintf(stderr, "%s: %v\n", p.Name, err)
	return o, err
}

func (p Program) simulate(o options, stdout, stderr io.Writer) error {
	w := ecs.NewWorld(ecs.WithWorkers(o.workers))
	defer w.Close()
	draw, err := p.Build(w, o.n, o.seed)
	if err != nil {
		return err
	}
	movie, err := newFilm(o.gif, o.steps, draw)
	if err != nil {
		return err
	}
	defer movie.discard()

	times, bar := newTimings(o.steps), newProgress(stderr, o.steps)
	runtime.GC() // so that no cycle begun by the set-up is counted
	before := gcCycles()
	for step := range o.steps {
		start := time.Now()
		if err := w.Update(p.DT); err != nil {
			bar.erase()
			return fmt.Errorf("step %d: %w", step, err)
		}
		times.add(time.Since(start))
		movie.shoot(step)
		bar.show(step)
	}
	cycles := gcCycles() - before
	bar.erase()

	if p.Finish != nil {
		if err := p.Finish(w, stdout); err != nil {
			return err
		}
	}
	if err := movie.save(); err != nil {
		return err
	}
	_, err = fmt.Fprintf(stdout, "%d entities after %d steps, %v kernels\nstep time: median %v, worst %v\nGC cycles: %d\nchecksum %016x\n",
		w.Len(), w.Steps(), simd.Running(), times.median(), times.worst, cycles, w.Checksum())
	return err
}

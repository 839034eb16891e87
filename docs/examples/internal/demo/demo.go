// Package demo is what the example programs share: flags, progress, the timing
// report, the GIF, the inspector and the checksum line.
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
	// Drive, if set, is called in place of Simulate.
	Drive func(o Options, stdout, stderr io.Writer) error
}

// Main runs the program with the process's arguments, and exits.
func (p Program) Main() { os.Exit(p.Run(os.Args[1:], os.Stdout, os.Stderr)) }

// Options are the flags that every example has.
type Options struct {
	N, Steps, Workers int
	Seed              uint64
	GIF               string
	Inspection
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
	if p.Drive == nil {
		p.Drive = p.Simulate
	}
	if err := p.Drive(o, stdout, stderr); err != nil {
		fmt.Fprintf(stderr, "%s: %v\n", p.Name, err)
		return 1
	}
	return 0
}

const maxN, maxWorkers = 1_000_000_000, 4096

// parse reports its errors to stderr.
func (p Program) parse(args []string, stderr io.Writer) (o Options, err error) {
	flags := flag.NewFlagSet(p.Name, flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.IntVar(&o.N, "n", p.N, "size of the population")
	flags.IntVar(&o.Steps, "steps", p.Steps, "number of steps")
	flags.Uint64Var(&o.Seed, "seed", 1, "seed of the random numbers")
	flags.IntVar(&o.Workers, "workers", 0, "number of workers; 0 is one for each core")
	flags.StringVar(&o.GIF, "gif", "", "write an animation to this `file`")
	o.addFlags(flags)
	if p.Flags != nil {
		p.Flags(flags)
	}
	switch err = flags.Parse(args); {
	case err != nil:
		return o, err
	case flags.NArg() > 0:
		err = fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case o.N < 1 || o.N > maxN:
		err = fmt.Errorf("-n must be from 1 to %d, not %d", maxN, o.N)
	case o.Steps < 0:
		err = fmt.Errorf("-steps must be 0 or more, not %d", o.Steps)
	case o.Workers < 0 || o.Workers > maxWorkers:
		err = fmt.Errorf("-workers must be from 0 to %d, not %d", maxWorkers, o.Workers)
	default:
		return o, nil
	}
	fmt.Fprintf(stderr, "%s: %v\n", p.Name, err)
	return o, err
}

// Simulate builds the program's world and runs it.
func (p Program) Simulate(o Options, stdout, stderr io.Writer) error {
	w := ecs.NewWorld(ecs.WithWorkers(o.Workers))
	defer w.Close()
	draw, err := p.Build(w, o.N, o.Seed)
	if err != nil {
		return err
	}
	times, err := o.Play(Show{World: w, Steps: w.Steps, Step: func() error { return w.Update(p.DT) }, Draw: draw}, stderr)
	if err == nil && p.Finish != nil {
		err = p.Finish(w, stdout)
	}
	if err != nil {
		return err
	}
	return times.Report(stdout, w.Len(), w.Steps(), w.Checksum())
}

// Show is a simulation that is ready to run.
type Show struct {
	World *ecs.World    // for the inspector
	Steps func() uint64 // made so far
	Step  func() error
	Draw  func(*Canvas)
}

// Play steps a simulation until it has made o.Steps more, with the progress and the GIF.
func (o Options) Play(show Show, stderr io.Writer) (*Timings, error) {
	movie, err := newFilm(o.GIF, o.Steps, show.Draw)
	if err != nil {
		return nil, err
	}
	defer movie.discard()
	session, err := o.Start(show.World, stderr)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	session.Pause()

	times, bar := newTimings(o.Steps), newProgress(stderr, o.Steps)
	defer bar.erase()
	runtime.GC() // so that no cycle begun by the set-up is counted
	before := gcCycles()
	for first := show.Steps(); show.Steps() < first+uint64(o.Steps); {
		number, start := int(show.Steps()-first), time.Now()
		if err := show.Step(); err != nil {
			return nil, fmt.Errorf("step %d: %w", number, err)
		}
		times.add(time.Since(start))
		movie.shoot(number)
		if bar.show(number); show.Steps() == first+uint64(o.Steps) {
			session.Pause() // which may go back in time
		}
	}
	times.cycles = gcCycles() - before
	return times, movie.save()
}

// Swarm is the example flock, cut into tiles. It gives the same checksum on any number of processes:
//
//	go build -tags mpi ./docs/examples/swarm
//	mpirun -n 4 ./swarm -workers 1
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"math"

	"github.com/basalt/basalt/docs/examples/flock/birds"
	"github.com/basalt/basalt/docs/examples/internal/demo"
	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/cluster"
)

func main() { program().Main() }

type settings struct {
	demo.Options
	save, load   string
	every, until uint64
	half         bool
}

func program() demo.Program {
	var s settings
	return demo.Program{
		Name: "swarm", N: 500_000, Steps: 100,
		Flags: func(flags *flag.FlagSet) {
			flags.StringVar(&s.save, "save", "", "write checkpoints to this `folder`")
			flags.Uint64Var(&s.every, "every", 100, "steps between checkpoints; there is one at the end too")
			flags.StringVar(&s.load, "load", "", "go on from the checkpoint in this `folder`; if -save names it too, it may be empty")
			flags.Uint64Var(&s.until, "until", 0, "in place of -steps: end at this `step`, however far the checkpoint is")
			flags.BoolVar(&s.half, "half", false, "start all birds in one half of the space")
		},
		Drive: func(o demo.Options, stdout, stderr io.Writer) error {
			s.Options = o
			return cluster.Run(func(p cluster.Process) error {
				if p.Rank() > 0 {
					s.Options, stdout, stderr = demo.Options{N: o.N, Steps: o.Steps, Workers: o.Workers, Seed: o.Seed}, io.Discard, io.Discard
				}
				return s.run(p, stdout, stderr)
			})
		},
	}
}

func (s settings) start(sim *cluster.Simulation[Position]) error {
	if s.load != "" {
		if err := sim.Load(s.load); !errors.Is(err, fs.ErrNotExist) || s.load != s.save {
			return err
		}
	}
	return populate(sim, s.N, s.Seed, s.half)
}

func (s settings) run(p cluster.Process, stdout, stderr io.Writer) error {
	sim, err := newSwarm(p, s.N, s.Workers)
	if err != nil {
		return err
	}
	defer sim.Close()
	if err := s.start(sim); err != nil {
		return err
	} else if s.until > 0 && sim.Steps() > s.until {
		return fmt.Errorf("the checkpoint is at step %d, past -until %d", sim.Steps(), s.until)
	} else if s.until > 0 {
		s.Steps = int(min(s.until-sim.Steps(), math.MaxInt32))
	}
	last := sim.Steps() + uint64(s.Steps)

	// The picture and the inspector show tile 0, which never leaves the first process.
	show := demo.Show{Steps: sim.Steps, Step: func() error {
		if err := sim.Step(1); err != nil || s.save == "" || s.every == 0 || sim.Steps()%s.every != 0 || sim.Steps() == last {
			return err
		}
		return sim.Save(s.save)
	}}
	for t := range sim.Tiles() {
		all := t.World.Query(t.Position, ecs.ComponentOf[birds.Velocity](t.World))
		show.World, show.Draw = t.World, func(canvas *demo.Canvas) { birds.Draw(canvas, all, t.Max.X) }
		break
	}
	times, err := s.Play(show, stderr)
	if err == nil && s.save != "" {
		err = sim.Save(s.save)
	}
	if err != nil {
		return err
	}
	return report(p, sim, times, stdout)
}

func report(p cluster.Process, sim *cluster.Simulation[Position], times *demo.Timings, out io.Writer) error {
	count, err := cluster.Sum(sim, func(t *Tile) int { return t.World.Query().Count() })
	if err != nil {
		return err
	}
	checksum, err := sim.Checksum()
	if err != nil {
		return err
	}
	own := sim.Stats()
	fmt.Fprintf(out, "process 1 of %d: %d tiles, %d birds, %d ghosts; it sent %d tiles, and %d bytes in %d messages\n",
		p.Count(), own.Tiles, own.Entities, own.Ghosts, own.TilesMoved, own.Bytes, own.Messages)
	return times.Report(out, count, sim.Steps(), checksum)
}

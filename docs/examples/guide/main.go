// Command guide is the fountain that docs/guide.md builds step by step.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/inspect"
	"github.com/basalt/basalt/simd"
)

type (
	Position struct{ X, Y float32 }
	Velocity struct{ X, Y float32 }
	Frozen   struct{} // a tag
)

type (
	Splash struct{ X float32 }
	Tally  struct{ Splashes int }
)

const dt = 1.0 / 60

func newFountain() (*ecs.World, error) {
	w := ecs.NewWorld()
	pos := ecs.ComponentOf[Position](w)
	vel := ecs.ComponentOf[Velocity](w)
	frozen := ecs.ComponentOf[Frozen](w)

	w.Spawn(pos.With(Position{0, 2}), vel.With(Velocity{}), frozen.With(Frozen{}))

	drops := w.Archetype(pos, vel)
	emit := func(s ecs.Step) {
		dice := simd.NewDice(42, s.Number)
		across, up := dice.Named("across"), dice.Named("up")
		s.Fail(drops.SpawnN(1000, func(c ecs.Chunk) {
			v := vel.Write(c)
			for i, e := range c.Entities() {
				v[i] = Velocity{across.Float32(uint64(e)) - 0.5, up.Float32(uint64(e)) + 4.5}
			}
		}))
	}

	moving := w.Query(pos, vel, ecs.Without(frozen))
	fall := func(s ecs.Step) {
		moving.Parallel(func(c ecs.Chunk) {
			simd.Accelerate(pos.Write(c), vel.Write(c), Velocity{0, -9.8}, 0.1, s.DT)
		})
	}

	splashes := ecs.EventsOf[Splash](w)
	land := func(s ecs.Step) {
		for e, row := range ecs.Rows1(moving, pos.ReadOnly()) {
			if p := row.Get(); p.Y < 0 {
				s.Commands.Despawn(e)
				splashes.Send(s.Commands, Splash{p.X})
			}
		}
	}

	tally := ecs.ResourceOf[Tally](w)
	count := func(ecs.Step) { tally.Get().Splashes += len(splashes.Read()) }

	return w, errors.Join(
		w.AddSystemFunc("emit", emit),
		w.AddSystemFunc("fall", fall, ecs.Writes(pos, vel)),
		w.AddSystemFunc("land", land, ecs.Reads(pos), ecs.Writes(splashes)),
		w.AddSystemFunc("count", count, ecs.Reads(splashes), ecs.Writes(tally)),
	)
}

func advance(w *ecs.World, steps int) error {
	for range steps {
		if err := w.Update(dt); err != nil {
			return err
		}
	}
	return nil
}

func replay(w *ecs.World) (same bool, err error) {
	var before ecs.Snapshot
	defer before.Close()
	if err := errors.Join(w.Snapshot(&before), advance(w, 60)); err != nil {
		return false, err
	}
	first := w.Checksum()
	err = errors.Join(w.Restore(&before), advance(w, 60))
	return w.Checksum() == first, err
}

func resume(w *ecs.World) (same bool, err error) {
	resumed, err := newFountain()
	if err != nil {
		return false, err
	}
	defer resumed.Close()
	var file bytes.Buffer // or w.SaveFile(path), and LoadFile
	if err := errors.Join(w.Save(&file), resumed.Load(&file)); err != nil {
		return false, err
	}
	err = errors.Join(advance(w, 60), advance(resumed, 60))
	return resumed.Checksum() == w.Checksum(), err
}

var (
	address = flag.String("inspect", "", "serve the inspector at this `address`, such as localhost:8080")
	wait    = flag.Bool("wait", false, "with -inspect: pause before the first step and after the last")
)

func run(out io.Writer) error {
	w, err := newFountain()
	if err != nil {
		return err
	}
	defer w.Close()
	if *address != "" {
		inspector, err := inspect.Serve(w, inspect.Config{Address: *address, Rewind: 256 << 20})
		if err != nil {
			return err
		}
		defer inspector.Close()
		fmt.Fprintln(os.Stderr, "inspector:", inspector.URL())
		if *wait {
			inspector.Pause()
			defer inspector.Pause()
		}
	}
	if err := advance(w, 120); err != nil {
		return err
	}
	fmt.Fprintln(out, w.Len(), "entities,", ecs.ResourceOf[Tally](w).Value().Splashes, "splashes")
	replayed, replayErr := replay(w)
	resumed, resumeErr := resume(w)
	fmt.Fprintln(out, "same after a rollback:", replayed, "- after a checkpoint:", resumed)
	return errors.Join(replayErr, resumeErr)
}

func main() {
	flag.Parse()
	if err := run(os.Stdout); err != nil {
		log.Fatal(err)
	}
}

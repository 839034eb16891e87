package inspect

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/basalt/basalt/ecs"
)

const maxCopies, leastCopyBytes = 1000, 64 << 10

// bookkeeping is about what a copy takes on the Go heap for each archetype, and for each chunk.
const bookkeeping = 512

// past holds the last steps. One is looked at in a world of its own, so that the run is left alone.
type past struct {
	budget  int64
	copies  []stepCopy // ascending
	viewer  *ecs.World // nil while the present is shown
	problem string
}

type stepCopy struct {
	*ecs.Snapshot
	step  uint64
	bytes int64
	most  int64 // the bytes of the largest step that the snapshot has held
}

func (in *Inspector) shown() *ecs.World { return cmp.Or(in.viewer, in.world) }

// remember copies the present, in place of any later steps and of as many early ones as the budget needs.
func (in *Inspector) remember() {
	if in.budget == 0 {
		in.problem = "rewinding is switched off"
		return
	}
	stats := in.world.Stats()
	size := stats.Memory.InUse + bookkeeping*int64(stats.Archetypes+stats.Chunks)
	now := stepCopy{Snapshot: new(ecs.Snapshot), step: in.world.Steps(), bytes: max(size, leastCopyBytes)}
	recycle := func(old stepCopy) {
		if old.most > now.bytes+now.bytes/8 { // it would keep the memory that it has
			old.Close()
			old.most = 0
		}
		now.Close()
		now.Snapshot, now.most = old.Snapshot, old.most
	}
	spent := 2 * now.bytes
	in.copies = slices.DeleteFunc(in.copies, func(c stepCopy) bool {
		if c.step >= now.step {
			recycle(c)
			return true
		}
		spent += c.bytes
		return false
	})
	for len(in.copies) > 0 && (spent > in.budget || len(in.copies) >= maxCopies) {
		recycle(in.copies[0])
		spent, in.copies = spent-in.copies[0].bytes, slices.Delete(in.copies, 0, 1)
	}
	err := fmt.Errorf("the budget for rewinding is too small for a world of %d MiB", now.bytes>>20+1)
	if spent <= in.budget {
		err = guarded(func() error { return in.world.Snapshot(now.Snapshot) })
	}
	if err != nil {
		in.problem = err.Error()
		now.Close()
		return
	}
	now.most = max(now.most, now.bytes)
	in.problem, in.copies = "", append(in.copies, now)
}

func (in *Inspector) showPresent() {
	if in.viewer != nil {
		in.viewer.Close()
		in.viewer = nil
		in.changed()
	}
}

// keptBefore counts the copies of earlier steps. A panic in a system, or a Load, leaves a gap between copies.
func (p *past) keptBefore(step uint64) int {
	i, _ := slices.BinarySearchFunc(p.copies, step, func(c stepCopy, step uint64) int { return cmp.Compare(c.step, step) })
	return i
}

// copyOf gives a step in a gap the copy before it.
func (in *Inspector) copyOf(step uint64) (*ecs.Snapshot, error) {
	if i := in.keptBefore(step); i < len(in.copies) && in.copies[i].step == step {
		return in.copies[i].Snapshot, nil
	} else if i > 0 && step < in.world.Steps() {
		return in.copies[i-1].Snapshot, nil
	}
	return nil, fmt.Errorf("step %d cannot be shown: %s", step, cmp.Or(in.problem, "it is not among those that are kept"))
}

// after returns the next step that can be shown.
func (in *Inspector) after(step uint64) uint64 {
	if i := in.keptBefore(step + 1); i < len(in.copies) {
		return in.copies[i].step
	}
	return in.world.Steps()
}

// show pauses the run, and looks at one of its steps.
func (in *Inspector) show(step uint64) (err error) {
	if in.paused, in.granted = true, 0; step == in.world.Steps() {
		in.showPresent()
		return nil
	}
	s, err := in.copyOf(step)
	if err == nil && in.viewer == nil {
		in.viewer, err = in.world.Fork(ecs.WithMemoryLimit(0))
	}
	if err == nil {
		err = guarded(func() error { return in.viewer.Restore(s) })
	}
	in.changed()
	return err
}

var errReadOnly = errors.New("the inspector is read-only: the program has not switched editing on")

// branch takes the run back to the step that is shown.
func (in *Inspector) branch() error {
	if !in.edit {
		return errReadOnly
	}
	s, err := in.copyOf(in.shown().Steps())
	if err == nil {
		err = in.world.Restore(s)
	}
	if err == nil {
		in.showPresent()
		in.remember()
		in.sample()
		in.watches.rewound(in.world.Steps())
	}
	return err
}

// lastChange shows the first step since which a component has been as it is in the one that is shown.
func (in *Inspector) lastChange(of subject) (_ status, err error) {
	describe := func() (string, error) {
		r, err := in.typesOf(in.shown()).component(of.Component)
		if err != nil {
			return absent, nil
		}
		return stateOf(in.shown(), r.Raw, ecs.Entity(of.Entity))
	}
	from := in.shown().Steps()
	now, err := describe()
	if err != nil {
		return status{}, fmt.Errorf("%s cannot be compared: %w", of.Component, err)
	}
	for _, c := range slices.Backward(in.copies[:in.keptBefore(from)]) {
		if err = in.show(c.step); err != nil {
			return status{}, errors.Join(err, in.show(from))
		} else if then, _ := describe(); then != now {
			return in.control(order{Do: "show", Step: in.after(c.step)})
		}
	}
	err = fmt.Errorf("%s has not changed in the steps that are kept", of.Component)
	if in.problem != "" {
		err = errors.New(in.problem)
	}
	return status{}, errors.Join(err, in.show(from))
}

func (p *past) close() (err error) {
	for _, c := range p.copies {
		err = errors.Join(err, c.Close())
	}
	if p.viewer != nil {
		err = errors.Join(err, p.viewer.Close())
	}
	*p = past{}
	return err
}

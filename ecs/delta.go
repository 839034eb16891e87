package ecs

import (
	"fmt"
	"io"
	"strings"

	"github.com/basalt/basalt/internal/wire"
)

// ErrWrongBase refuses a delta that starts from another state than the world's. The
// delta has been read to its end, so a checkpoint can follow on the same stream.
var ErrWrongBase = wire.ErrWrongBase

// WriteDelta writes what turns the state in base into that in target, for
// [World.ApplyDelta]. It compares the data, so no write is missed. Types need what
// [World.Save] needs of them.
func WriteDelta(dst io.Writer, base, target *Snapshot) error {
	if !base.full() || !target.full() {
		return errEmptySnapshot
	}
	return wire.WriteDelta(dst, base.store.State(), target.store.State())
}

// ApplyDelta takes a world that has the state of a delta's base to that of its target,
// as [World.Load] of the target's checkpoint would. The types must have the same fields on
// both sides.
//
// It reads the whole world to check the base, and needs as much room under the memory limit
// as Load. A chunk's column that has not changed is kept without a copy, unless it has
// pointers or a [Text] or [List] in use, or some type in the world has a destructor.
//
// The error is [ErrWrongBase] unless the world has the base's [World.Checksum] and
// would hand out the same ids. So keep what is the replica's own, such as a camera,
// in a [Local] or [LocalResource].
func (w *World) ApplyDelta(src io.Reader) error {
	w.betweenUpdates("ApplyDelta")
	return w.reader().ApplyDelta(src, w.abandon)
}

// Difference is the first place at which two worlds part.
type Difference struct {
	// Entity is 0 if the difference is in no entity.
	Entity Entity
	// Component is the type's name as a checkpoint has it. It is empty if the entity
	// is in one world only, or at another place in the order.
	Component string
	// Field is a path such as "Legs[2].Length". It is empty if the difference is in no
	// one field.
	Field string

	detail string
}

// String describes the difference, with the two values where it can.
func (d *Difference) String() string {
	if d == nil {
		return "no difference"
	}
	var place []string
	if d.Entity != 0 {
		place = append(place, d.Entity.String())
	}
	if d.Component != "" {
		place = append(place, d.Component)
	}
	if d.Field != "" {
		place = append(place, "field "+d.Field)
	}
	if len(place) == 0 {
		return d.detail
	}
	return fmt.Sprintf("%s: %s", strings.Join(place, ", "), d.detail)
}

// Diff returns the first difference between two worlds, or nil: entities in iteration
// order, resources and events by name, and then two things that [World.Checksum]
// leaves out, the step count and the ids to come. It is a read. To look into a
// snapshot, restore it to a new world.
func Diff(a, b *World) *Difference {
	a.store.HoldToCopy()
	defer a.store.ReleaseCopy()
	b.store.HoldToCopy()
	defer b.store.ReleaseCopy()
	d := wire.Diff(a.store, b.store)
	if d == nil {
		return nil
	}
	return &Difference{Entity(d.Entity), d.Component, strings.TrimPrefix(d.Path, "."), d.Detail}
}

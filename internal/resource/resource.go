// Package resource is the kind of state that is one value for the whole world.
package resource

import (
	"sync/atomic"
	"unsafe"

	"github.com/basalt/basalt/internal/schema"
	"github.com/basalt/basalt/internal/store"
)

// Kind is that of resources.
var Kind = &store.Kind{
	Code: 3, Noun: "resource", Registrar: "ResourceOf", Lifecycle: true,
	New: func(c *store.Component) store.State { return &Cell{of: c, Value: c.Alloc(1)} },
}

// Cell holds a resource. The value is on the Go heap, so it may hold pointers and never moves.
type Cell struct {
	store.Defaults
	Value unsafe.Pointer
	of    *store.Component
	phase atomic.Int32
}

const (
	unmade = iota // the value is zero, and must not be destroyed
	making
	made
)

// Of returns the world's resource of a type, made.
func Of(w *store.World, t *schema.Type) *store.Component {
	c := w.Register(t, Kind)
	if cell := c.State.(*Cell); cell.phase.Load() != made {
		w.Workers.AwaitEarlier()
		cell.Start()
	}
	return c
}

func (r *Cell) Start() {
	if !r.phase.CompareAndSwap(unmade, making) {
		return
	}
	defer func() {
		if r.phase.Load() == making { // Init panicked
			r.Clear()
		}
	}()
	r.of.Construct(r.Value)
	r.phase.Store(made)
}

func (r *Cell) Values() (unsafe.Pointer, int) {
	if r.phase.Load() != made {
		return nil, 0
	}
	return r.Value, 1
}

func (r *Cell) Clear() {
	r.of.Clear(r.Value, 1)
	r.phase.Store(unmade)
}

func (r *Cell) CopyFrom(src store.State) {
	r.of.Copy(r.Value, src.(*Cell).Value, 1)
	r.phase.Store(src.(*Cell).phase.Load())
}

func (r *Cell) Adopt(draft store.State) { r.CopyFrom(draft) }

func (r *Cell) Hash(h store.Hasher) bool {
	h.Values(r.Value, 1)
	return !r.of.IsZero(r.Value)
}

func (r *Cell) Diff(other store.State, c store.Comparer) *store.Difference {
	_, found := c.Values(r.Value, other.(*Cell).Value, 1)
	return found
}

// InUse is false if the value is what a load would make of its absence.
func (r *Cell) InUse() bool {
	return r.phase.Load() == made && (r.of.Init != nil || !r.of.IsZero(r.Value))
}

func (r *Cell) Encode(e store.Encoder, base store.State) {
	if base != nil && r.of.PointerFree {
		e.Changes(r.Value, base.(*Cell).Value, 1)
	} else {
		e.Values(r.Value, 1)
	}
}

func (r *Cell) Decode(d store.Decoder, base store.State) {
	if base != nil && r.of.PointerFree {
		d.Changes(r.Value, base.(*Cell).Value, 1)
	} else {
		d.Values(r.Value, 1)
	}
	r.phase.Store(made)
}

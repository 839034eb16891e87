package store

import (
	"slices"
	"unsafe"

	"github.com/basalt/basalt/internal/schema"
	"github.com/basalt/basalt/internal/unwind"
)

// Each value that was made is destroyed once, also if a callback panics:
//
//   - After a panic in Init or Clone, the values that the operation has made so far are
//     destroyed, and it is undone. Where it cannot be, its world is left empty.
//   - After a panic in Destroy or in an observer, the operation is completed. The other
//     destructors still run; the other observers may not.
//
// Callbacks run under a Hold.

// Construct runs Init on a zero value.
func (c *Component) Construct(p unsafe.Pointer) {
	if c.Init != nil && c.Kind.Lifecycle {
		c.World.Hold()
		defer c.World.Release()
		c.World.Call(c.Init, c.Definition, c.Type, p, true)
		c.Settle(p, 1)
	}
}

// Deepen runs Clone on a shallow copy, whose buffers are its own already.
func (c *Component) Deepen(p unsafe.Pointer) {
	if !c.cloned() {
		return
	}
	w := c.World
	w.Hold()
	defer w.Release()
	var few [8]schema.Ref
	given := few[:0]
	for _, f := range c.Refs {
		given = append(given, *f.In(p))
	}
	w.Call(c.Clone, c.Definition, c.Type, p, false)
	c.Settle(p, 1)
	for _, ref := range given {
		if !holds(c.Type, p, ref) { // Clone made another
			w.Heap.Free(ref)
		}
	}
}

func (c *Component) cloned() bool    { return c.Clone != nil && c.Kind.Lifecycle }
func (c *Component) destroyed() bool { return c.Destroy != nil && c.Kind.Lifecycle }

// DestroyValues ends the lives of the n values from p on: it runs their destructor, frees
// their buffers, and zeroes those with a destructor, which other callbacks may come across.
func (c *Component) DestroyValues(p unsafe.Pointer, n int) {
	if !c.destroyed() {
		c.freeBuffers(p, n)
		return
	}
	c.World.Hold()
	defer c.World.Release()
	unwind.Each(n, func(i int) { c.destroy(c.At(p, i)) })
}

func (c *Component) destroy(p unsafe.Pointer) {
	defer func() {
		c.freeBuffers(p, 1)
		c.Clear(p, 1)
	}()
	c.World.Call(c.Destroy, c.Definition, c.Type, p, false)
}

// destroyRow ends the lives of some of a row's values. Those without a destructor go
// last, so that the destructors can read them.
func destroyRow(members []*Component, ch *Chunk, row int) {
	unwind.Each(2*len(members), func(i int) {
		if c := members[i%len(members)]; c.Kind == PerEntity && c.destroyed() == (i < len(members)) {
			c.DestroyValues(c.Value(ch, row), 1)
		}
	})
}

// depart tells the observers that a row is losing some members, and then destroys
// their values. So observers see whole entities.
func (w *World) depart(members []*Component, ch *Chunk, row int) {
	if slices.ContainsFunc(members, (*Component).destroyed) {
		defer destroyRow(members, ch, row)
	} else {
		defer freeBuffersOf(members, Stretch{ch, row, 1})
	}
	w.notifyAll(OnRemove, members, Stretch{ch, row, 1})
}

func freeBuffersOf(members []*Component, s Stretch) {
	for _, c := range members {
		if c.HasBuffers {
			c.freeBuffers(s.Values(c), s.Len)
		}
	}
}

// valueRun is n values of one type, side by side.
type valueRun struct {
	Value
	n int
}

// valuesWith lists all the world's values of the types that have some callback. The list
// is good until the next call.
func (w *World) valuesWith(callback func(*Component) bool) []valueRun {
	clear(w.runs)
	w.runs = w.runs[:0]
	if w.defined == 0 {
		return nil
	}
	for t := range w.Live.All {
		for i := 0; t.special && i < len(t.Chunks); i++ {
			for _, c := range t.Ordered {
				if callback(c) {
					w.runs = append(w.runs, valueRun{Value{c, c.Data(t.Chunks[i])}, t.Chunks[i].Len})
				}
			}
		}
	}
	for _, c := range w.Stateful {
		if p, n := c.State.Values(); n > 0 && callback(c) {
			w.runs = append(w.runs, valueRun{Value{c, p}, n})
		}
	}
	return w.runs
}

func destroyRuns(runs []valueRun) {
	unwind.Each(len(runs), func(i int) { runs[i].Of.DestroyValues(runs[i].Data, runs[i].n) })
}

// destroyAll runs every destructor, before all values and buffers are replaced or freed.
func (w *World) destroyAll() { destroyRuns(w.valuesWith((*Component).destroyed)) }

// startStates runs the Init of the states that need one.
func (w *World) startStates() {
	stateful := w.Stateful
	unwind.Each(len(stateful), func(i int) { stateful[i].State.Start() })
}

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
		c.World.Call(c.Init, c.Definition, c.Type, p)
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
	w.Call(c.Clone, c.Definition, c.Type, p)
	c.Settle(p, 1)
	for _, ref := range given {
		if !holds(c.Type, p, ref) { // Clone made another
			w.Heap.Free(ref)
		}
	}
}

func (c *Component) cloned() bool    { return c.Clone != nil && c.Kind.Lifecycle }
func (c *Component) destroyed() bool { return c.Destroy != nil && c.Kind.Lifecycle }

// DestroyValues ends the lives of the n values from p on: it runs their destructor and frees
// their buffers. No callback may be able to find them.
func (c *Component) DestroyValues(p unsafe.Pointer, n int) {
	if !c.destroyed() {
		c.FreeBuffers(p, n)
		return
	}
	c.World.Hold()
	defer c.World.Release()
	unwind.Each(n, func(i int) { c.destroy(c.At(p, i)) })
}

func (c *Component) destroy(p unsafe.Pointer) {
	defer c.FreeBuffers(p, 1)
	c.World.Call(c.Destroy, c.Definition, c.Type, p)
}

// destroyRow ends the lives of some of a row's values. Those without a destructor go
// last, so that the destructors can read them. Each that is destroyed is absent for the rest.
func (w *World) destroyRow(members []*Component, ch *Chunk, row int) {
	defer freeBuffersOf(members, Stretch{ch, row, 1})
	var few [8]*Component
	doomed := few[:0]
	for _, c := range members {
		if c.destroyed() {
			doomed = append(doomed, c)
		}
	}
	if len(doomed) == 1 {
		doomed[0].DestroyValues(doomed[0].Value(ch, row), 1)
		return
	}
	double := w.standIn(ch)
	w.Index.Place(ch.Handles[row], double.slot(row))
	defer func() {
		w.Index.Place(ch.Handles[row], ch.slot(row))
		double.Handles, double.blocks = nil, nil
		w.freeChunk(double)
	}()
	unwind.Each(len(doomed), func(i int) {
		defer func() { doomed[i].Column(double).Data = nil }()
		doomed[i].DestroyValues(doomed[i].Value(ch, row), 1)
	})
}

// standIn returns a chunk in no table that shares the rows of ch, so that one entity can
// be led there and lose components that its neighbours keep.
func (w *World) standIn(ch *Chunk) *Chunk {
	double := w.newChunk(ch.Table)
	double.Len, double.Handles, double.blocks = ch.Len, ch.Handles, ch.blocks
	for _, c := range ch.Table.Members {
		*c.Column(double) = *c.Column(ch)
	}
	return double
}

// depart tells the observers that a row is losing some members, and then destroys
// their values. So observers see whole entities.
func (w *World) depart(members []*Component, ch *Chunk, row int) {
	if slices.ContainsFunc(members, (*Component).destroyed) {
		defer w.destroyRow(members, ch, row)
	} else {
		defer freeBuffersOf(members, Stretch{ch, row, 1})
	}
	w.notifyAll(OnRemove, members, Stretch{ch, row, 1})
}

func freeBuffersOf(members []*Component, s Stretch) {
	for _, c := range members {
		if c.HasBuffers {
			c.FreeBuffers(s.Values(c), s.Len)
		}
	}
}

// valueRun is n values of one type, side by side.
type valueRun struct {
	Value
	n     int
	chunk *Chunk // if they are a whole column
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
					w.runs = append(w.runs, valueRun{Value{Of: c, Data: c.Data(t.Chunks[i])}, t.Chunks[i].Len, t.Chunks[i]})
				}
			}
		}
	}
	for _, c := range w.Stateful {
		if p, n := c.State.Values(); n > 0 && callback(c) {
			w.runs = append(w.runs, valueRun{Value{Of: c, Data: p}, n, nil})
		}
	}
	return w.runs
}

// destroyRuns hides each column from when its first value is destroyed.
func destroyRuns(runs []valueRun) {
	show := func(r valueRun, data unsafe.Pointer) {
		if r.chunk != nil {
			r.Of.Column(r.chunk).Data = data
		}
	}
	defer func() {
		for _, r := range runs {
			show(r, r.Data)
		}
	}()
	unwind.Each(len(runs), func(i int) {
		show(runs[i], nil)
		runs[i].Of.DestroyValues(runs[i].Data, runs[i].n)
	})
}

// destroyAll runs every destructor, before all values and buffers are replaced or freed.
func (w *World) destroyAll() { destroyRuns(w.valuesWith((*Component).destroyed)) }

// startStates runs the Init of the states that need one.
func (w *World) startStates() {
	stateful := w.Stateful
	unwind.Each(len(stateful), func(i int) { stateful[i].State.Start() })
}

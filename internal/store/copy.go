package store

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/basalt/basalt/arena"
	"github.com/basalt/basalt/internal/invariants"
	"github.com/basalt/basalt/internal/stream"
)

// One copy serves to take a snapshot, to restore one and to fork. It reserves memory,
// destroys the old values, copies the bytes, and runs Clone on the new values.

// Snapshot is a world's state, kept in a world of its own that nothing else uses.
type Snapshot struct {
	world *World
	full  bool
}

// NewSnapshot returns an empty snapshot, with an arena of its own.
func NewSnapshot() *Snapshot { return &Snapshot{world: newWorld(arena.New(0))} }

// State returns the world in the snapshot, for reading, or nil if it is empty or nil.
func (s *Snapshot) State() *World {
	if s == nil || !s.full {
		return nil
	}
	return s.world
}

// Take makes the snapshot's state that of src. An error leaves it as it was, and a panic empty.
func (s *Snapshot) Take(src *World) error {
	s.world.mirror(src)
	err := copier{s.world, src, true}.run(func() { s.full = false })
	s.full = s.full || err == nil
	return err
}

// Restore makes w's state that of a full snapshot, or returns an error and leaves it.
// committed is called once nothing can fail.
func (s *Snapshot) Restore(w *World, committed func()) error {
	return copier{w, s.world, false}.run(committed)
}

// Close destroys the snapshot's values and frees it.
func (s *Snapshot) Close() error { return s.world.Close() }

// Fork gives the new world w the state and definitions of src.
func Fork(w, src *World) error {
	w.mirror(src)
	return copier{w, src, false}.run(func() {})
}

// copier makes the state of w that of src. No observer runs.
type copier struct {
	w, src *World
	// keeping means that w is a snapshot: it keeps every cursor, and makes no value of its own.
	keeping bool
}

// Copyable reports why the values of c cannot be in two worlds at once.
func (c *Component) Copyable() error {
	switch {
	case c.Clone != nil || !c.Kind.Lifecycle:
	case !c.Immutable:
		return fmt.Errorf("ecs: the %v %v holds pointers, so copying it needs a Clone function: give it one with Define", c.Kind, c.Go)
	case c.Destroy != nil:
		return fmt.Errorf("ecs: the %v %v has a destructor, so copying it needs a Clone function: give it one with Define", c.Kind, c.Go)
	}
	return nil
}

// run calls committed first, once nothing can fail.
func (cp copier) run(committed func()) error {
	w := cp.w
	if w.tidy(); invariants.Debug {
		cp.checkVersions()
	}
	pages, err := cp.reserve()
	if err != nil {
		for _, page := range pages {
			w.Arena.Free(page)
		}
		for _, x := range w.plan {
			w.releaseSpares(x.dst, x.spares)
		}
		for _, c := range w.Stateful {
			c.State.Unreserve()
		}
		return err
	}
	if !cp.keeping {
		defer w.startStates()
	}
	defer cp.deepen()
	defer cp.overwrite(pages)
	defer w.destroyAll()
	committed()
	return nil
}

func (cp copier) reserve() (pages [][]byte, err error) {
	w, src := cp.w, cp.src
	w.plan = w.plan[:0]
	for _, c := range src.Components() {
		own := w.counterpart(c)
		if c.State == nil || err != nil {
			continue
		}
		if _, n := c.State.Values(); n > 0 {
			err = own.Copyable()
		}
		if err == nil {
			err = own.State.Reserve(c.State)
		}
	}
	if err != nil {
		return nil, err
	}
	for t := range src.Live.All {
		dst := w.counterpartTable(t)
		for i := 0; dst.special && i < len(dst.Ordered); i++ {
			if err := dst.Ordered[i].Copyable(); err != nil {
				return nil, err
			}
		}
		w.plan = append(w.plan, transfer{src: t, dst: dst, spares: len(dst.spares)})
		if err := w.reserveRows(dst, t.Len()-dst.Len()); err != nil {
			return nil, err
		}
	}
	if len(src.Index.Records) > 0 {
		if err := w.growRecords(src.Index.Used()); err != nil {
			return nil, err
		}
	}
	return w.Heap.PagesFor(&src.Heap)
}

func (cp copier) overwrite(pages [][]byte) {
	w, src := cp.w, cp.src
	copyBytes, size := func(dst, src []byte) { copy(dst, src) }, int64(0)
	for _, x := range w.plan {
		size += int64(x.src.Len()) * x.src.rowBytes
	}
	if size >= stream.Worthwhile {
		copyBytes = stream.Copy
	}
	// Beyond Used, records are zero.
	used := min(src.Index.Used(), len(src.Index.Records))
	w.giveVersions()
	src.giveVersions()
	byChunk := cp.fewRecordsChanged()
	if !byChunk {
		copyBytes(bytesOf(w.Index.Records[:used]), bytesOf(src.Index.Records[:used]))
	}
	for free := src.Index.FreeList(); byChunk && free.Left > 0; {
		i := uint32(free.Next())
		w.Index.Records[i] = src.Index.Records[i]
	}
	if stale := min(w.Index.Used(), len(w.Index.Records)); stale > used {
		clear(w.Index.Records[used:stale])
	}
	w.Index.Counters = src.Index.Counters

	for t := range w.Live.All {
		if other := src.tables[t.key]; other == nil || other.Rank == 0 {
			w.truncate(t, 0)
		} else {
			w.truncate(t, other.Len())
			w.withdraw(t)
		}
	}
	for _, x := range w.plan {
		if len(x.dst.Chunks) > 0 {
			w.enrol(x.dst)
		}
		for x.dst.Len() < x.src.Len() {
			w.addRows(x.dst, x.src.Len()-x.dst.Len())
		}
		for i, g := range x.dst.Groups {
			g.Of.Copy(g.Data, x.src.Groups[i].Data, 1) // equal values may hold different NaNs
		}
		for i, ch := range x.dst.Chunks {
			cp.chunk(ch, x.src.Chunks[i], copyBytes, byChunk)
		}
	}
	w.plan = w.plan[:0]
	w.Heap.CopyFrom(&src.Heap, pages, copyBytes)
	w.takeGlobals(src, cp.keeping, State.CopyFrom)
}

// chunk copies between chunks of the same table and length in two worlds. byChunk means that
// the records have not been copied.
func (cp copier) chunk(dst, src *Chunk, copyBytes func(dst, src []byte), byChunk bool) {
	sameRows := sameBlock(dst, src, -1)
	if !sameRows {
		copyBytes(bytesOf(dst.Handles[:src.Len]), bytesOf(src.Handles[:src.Len]))
	}
	if byChunk && !sameRows || !byChunk && dst.ID != src.ID { // else the records are right
		cp.w.Index.PlaceRun(src.Handles[:src.Len], dst.slot(0))
	}
	for i, c := range dst.Table.columns {
		switch {
		case sameBlock(dst, src, i):
		case c.PointerFree:
			copyBytes(c.Memory(dst.blocks[i], src.Len), c.Memory(src.blocks[i], src.Len))
		default:
			c.Copy(dst.blocks[i], src.blocks[i], src.Len)
		}
	}
	// A world that does not track writes would not drop a version.
	if dst.versions = dst.versions[:0]; cp.keeping || cp.w.tracking.on {
		dst.takeVersions(src)
	}
	cp.besideRows(dst, src)
}

// besideRows copies what a chunk has beside its rows.
func (cp copier) besideRows(dst, src *Chunk) {
	for i, c := range dst.Table.Members {
		to, from := c.Column(dst), src.Table.Members[i].Column(src)
		to.Stamp = from.Stamp
		if from.Off != nil && to.Off == nil {
			c.markSwitched()
			to.Off = new(Switches)
		}
		if from.Off != nil {
			*to.Off = *from.Off
		} else if to.Off != nil {
			*to.Off = Switches{}
		}
	}
	for _, c := range cp.w.inEveryChunk {
		var from unsafe.Pointer
		if other := src.World.byKey[c.key]; other != nil {
			from, c.Column(dst).Stamp = other.Data(src), other.Column(src).Stamp
		}
		if from != nil {
			c.Copy(c.ChunkValue(dst), from, 1)
		} else if to := c.Data(dst); to != nil {
			c.Clear(to, 1)
		}
	}
}

// takeGlobals gives w what belongs to no table. What src does not know starts afresh.
func (w *World) takeGlobals(src *World, allCursors bool, take func(own, other State)) {
	w.Timeline.copyFrom(&src.Timeline)
	watched := w.ticks != 0
	for _, c := range w.components {
		other := src.byKey[c.key]
		if other == nil {
			c.Written.copyFrom(nil, false)
			c.Toggled.copyFrom(nil, false)
		} else {
			c.Written.copyFrom(&other.Written, allCursors)
			c.Toggled.copyFrom(&other.Toggled, allCursors)
			c.searched, watched = other.searched, watched || len(c.Written.Cursors) > 0
		}
		if c.State != nil && other == nil {
			c.State.Clear()
		} else if c.State != nil {
			take(c.State, other.State)
		}
	}
	for _, l := range w.locals {
		l.Sweep()
	}
	w.Replaced++
	w.Tree.forget()
	if watched {
		w.ticks++
	}
}

// deepen turns the shallow copies into deep ones. If Clone panics, the world is left
// empty, as the old values are gone and the new ones cannot all be made.
func (cp copier) deepen() {
	w := cp.w
	runs, done := w.valuesWith((*Component).cloned), 0
	var made int // of runs[done]
	defer func() {
		if done < len(runs) {
			runs[done].n = made
			defer w.dropAll()
			destroyRuns(runs[:done+1])
		}
	}()
	for ; done < len(runs); done++ {
		r := runs[done]
		for made = 0; made < r.n; made++ {
			r.Of.Deepen(r.Of.At(r.Data, made))
		}
	}
}

// dropAll empties the world without callbacks.
func (w *World) dropAll() {
	for _, c := range w.Stateful {
		c.State.Clear()
	}
	for _, e := range slices.Backward(w.Live.Entries) {
		for !e.Lapsed() {
			w.dropTail(e.Table, e.Table.tail.Len)
		}
	}
	w.Bookmarks = nil
	w.Heap.Clear()
}

package store

import (
	"maps"
	"slices"
)

// minSweep is how many tables a world may have before empty ones are dropped.
const minSweep = 1024

// tidy drops the empty tables now and then, since a stream of shared values or of sets
// of components would pile them up. No operation may be under way.
func (w *World) tidy() {
	if len(w.tables) > max(w.sweepAt, minSweep) {
		w.sweep()
	}
}

// sweep forgets the empty tables without a reservation.
func (w *World) sweep() {
	for key, t := range w.tables {
		if t.Rank != 0 || t.reserved {
			continue
		}
		w.releaseSpares(t, 0)
		t.Dropped = true
		delete(w.tables, key)
		for _, g := range t.Groups {
			if g.tables--; g.tables == 0 {
				delete(w.groups, g.key)
			}
		}
	}
	clear(w.recent[:])
	for _, c := range w.components {
		c.Adding, c.Removing = Edge{}, Edge{}
	}
	w.sweepAt = 2 * len(w.tables)
}

// Shrink gives back all memory that live entities do not need.
func (w *World) Shrink() {
	for _, t := range w.tables {
		t.reserved = false
		w.releaseSpares(t, 0)
	}
	for t := range w.Live.All {
		if len(t.Chunks) == 1 && t.capacityFor(t.tail.Len) < t.tail.capacity() {
			_ = w.resize(t.tail, t.capacityFor(t.tail.Len)) // the larger chunk serves if memory is short
		}
	}
	w.sweep()
	w.tables, w.groups = maps.Collect(maps.All(w.tables)), maps.Collect(maps.All(w.groups)) // a map never shrinks
	w.recipes.sweep()
	w.Live.shrink()
	for _, g := range w.groups {
		g.Live.shrink()
	}
	w.renumberChunks()
	w.Tree.forget()
	w.Index.Compact()
	w.shrinkRecords()
	w.Heap.Shrink()
	for _, c := range w.Stateful {
		c.State.Shrink()
	}
	w.scratch = scratch{}
	w.Arena.Trim()
}

// renumberChunks gives up the ids of freed chunks, with their entries in each component.
func (w *World) renumberChunks() {
	if len(w.freeChunks) == 0 {
		return
	}
	old := make([]View, len(w.components))
	kept := slices.Clone(slices.DeleteFunc(w.chunks, func(ch *Chunk) bool { return ch.Table == nil }))
	for i, c := range w.components {
		old[i], c.Columns, c.Base = c.View, nil, 0
		if c.Kind.EveryChunk {
			c.Columns = make([]Column, len(kept))
		}
		c.refreshViews()
	}
	for id, ch := range kept {
		was := *ch
		ch.ID = id
		for _, c := range slices.Concat(ch.Table.Members, w.inEveryChunk) {
			c.bind(ch, nil)
			*c.Column(ch) = *old[c.Index].Column(&was)
		}
		if id != was.ID {
			w.Index.PlaceRun(ch.Handles[:ch.Len], ch.slot(0))
		}
	}
	w.chunks, w.freeChunks = kept, nil
	w.Replaced++
}

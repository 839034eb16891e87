package store

import "slices"

// Replace gives w the state of the finished draft, whose components w all has. w takes
// over the draft's memory, chunk ids included, so that the records hold as they are.
// committed is called first, and then the old values are destroyed. The draft must not
// be used again.
func (d Draft) Replace(w *World, committed func()) {
	if slices.ContainsFunc(w.components, (*Component).destroyed) {
		d.copyBorrowed()
	}
	defer w.startStates()
	defer d.moveTo(w)
	defer w.destroyAll()
	committed()
}

func (d Draft) moveTo(w *World) {
	d.keepBorrowed(w)
	w.releaseTables()
	w.tidy()
	w.chunks, w.freeChunks = d.chunks, d.freeChunks
	for _, ch := range w.chunks {
		ch.World, ch.stampedAt = w, 0
	}
	w.setRecords(d.Index.Records)
	w.Index.Counters = d.Index.Counters
	w.Heap.Adopt(&d.Heap)
	for _, c := range w.components {
		c.takeColumns(d.byKey[c.key])
	}
	for t := range d.Live.All {
		w.takeTable(t)
	}
	w.takeGlobals(d.World, false, State.Adopt)
}

// takeColumns takes the entries of c's counterpart, which may be nil.
func (c *Component) takeColumns(other *Component) {
	c.Columns, c.Base = nil, 0
	if other != nil {
		c.Columns, c.Base = other.Columns, other.Base
		if other.Switched() {
			c.markSwitched()
		}
	} else if c.Kind.EveryChunk {
		c.Columns = make([]Column, len(c.World.chunks))
	}
	c.refreshViews()
}

func (w *World) takeTable(t *Table) {
	own := w.counterpartTable(t)
	own.Chunks, own.tail = t.Chunks, t.tail
	for i, g := range own.Groups {
		g.Of.Copy(g.Data, t.Groups[i].Data, 1) // equal values may hold different NaNs
	}
	for _, ch := range own.Chunks {
		ch.Table = own
		for _, g := range own.Groups {
			g.Of.Column(ch).Data = g.Data
		}
	}
	w.enrol(own)
}

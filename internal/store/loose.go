package store

import (
	"unsafe"
)

// A buffer from NewText or NewList is loose until the heap learns that a value has it.
// The first value that is stored with a loose buffer takes it over, so the heap must
// learn of one that a user has assigned through a pointer before a copy of that value
// is stored. It does after each callback, when the value is read by copy, and at the end
// of each update. A copy can also be made through a pointer, unseen. So before a loose
// buffer is taken over, the chunks that were handed out for writing are searched for it.

// A search costs a unit for each chunk and for each row in those handed out. Each
// takeover earns some, so that a loop which alternates the two stays linear.
const (
	searchWage = 32
	mostCredit = 1 << 20
)

// Settle notes that the n stored values from p on own their buffers.
func (c *Component) Settle(p unsafe.Pointer, n int) {
	if c.HasBuffers && c.World.Heap.AnyLoose() {
		c.World.Heap.Settle(c.Type, p, n)
	}
}

// searchBeforeAdopting is told whether a structural change is under way.
func (w *World) searchBeforeAdopting(structural bool) {
	if debt := w.searchDebt.Load(); debt > 0 && w.searchDebt.Add(-searchWage) >= mostCredit {
		return
	}
	if w.searchDebt.Add(int64(w.searchForLoose())); structural {
		w.forgetPointers()
	}
}

// SettleAll searches for loose buffers at a point where no pointer into the world is valid.
func (w *World) SettleAll() {
	if len(w.withBuffers) == 0 {
		return
	}
	if w.searchDebt.Add(-w.searchDebt.Load()); w.Heap.AnyLoose() {
		w.searchForLoose()
	}
	w.forgetPointers()
}

// forgetPointers follows a search at a structural change, which ends every pointer.
func (w *World) forgetPointers() {
	for _, c := range w.withBuffers {
		c.searched = c.Clock
		c.Clock += tick
	}
}

// searchForLoose returns its cost. Other goroutines may be writing the columns: whatever
// Ref it reads there is either in a value or not valid.
//
//go:norace
func (w *World) searchForLoose() (cost int) {
	w.mu.Lock()
	components := w.withBuffers
	w.mu.Unlock()
	for _, c := range components {
		cost += len(c.Columns)
		for i := range c.Columns {
			if col := &c.Columns[i]; col.Stamp > c.searched {
				rows := w.chunks[c.Base+i].Len
				w.Heap.Settle(c.Type, col.Data, rows)
				cost += rows
			}
		}
	}
	return cost
}

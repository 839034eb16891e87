package store

import (
	"unsafe"

	"github.com/basalt/basalt/internal/invariants"
	"github.com/basalt/basalt/internal/stream"
)

// This file moves rows. It runs no callback and cannot fail. Every address is
// that of a row below the chunk's capacity, in a block of the column's type.

// addRows appends as many as n rows to t as fit in one chunk, with nothing in
// them, and returns where they are. Room must be reserved.
func (w *World) addRows(t *Table, n int) (ch *Chunk, start, count int) {
	ch = w.openChunk(t)
	start, count = ch.Len, min(n, ch.capacity()-ch.Len)
	ch.Len += count
	w.noteRows(ch)
	w.Tree.rowsMoved(t)
	return ch, start, count
}

// zeroRows zeroes new rows, past the cache if they are cold. Those of managed
// columns are zero already.
func (ch *Chunk) zeroRows(start, n int, cold bool) {
	if ch.pristine {
		return
	}
	t := ch.Table
	for i, c := range t.columns {
		if t.special && !c.PointerFree {
			continue
		}
		if rows := unsafe.Slice((*byte)(unsafe.Add(ch.blocks[i], uintptr(start)*c.size)), uintptr(n)*c.size); cold {
			stream.Zero(rows)
		} else {
			clear(rows)
		}
	}
}

// moveRows copies n rows to rows that addRows made, in another table or in a
// hole of the same, and points their records there. It leaves alone the
// columns that src lacks.
func (w *World) moveRows(dst *Chunk, to int, src *Chunk, from, n int) {
	for _, c := range dst.Table.Members {
		if c.Kind == Shared || c.Data(src) == nil {
			continue
		}
		if c.Size > 0 {
			c.Copy(c.Value(dst, to), c.Value(src, from), n)
		}
		if c.HasBuffers && c.Column(src).Stamp > c.searched { // the row may bring a loose buffer
			c.Column(dst).Stamp = max(c.Column(dst).Stamp, c.Column(src).Stamp)
		}
		if c.switched.Load() {
			c.Column(dst).copyOff(to, c.Column(src), from, n)
		}
	}
	copy(dst.Handles[to:to+n], src.Handles[from:from+n])
	w.Index.PlaceRun(dst.Handles[to:to+n], dst.slot(to))
}

// vacate ends a chunk at row start, and leaves nothing in the rows past it for
// the garbage collector or the next entity to find.
func (ch *Chunk) vacate(start int) {
	if n := ch.Len - start; ch.Table.special || invariants.Debug {
		for _, c := range ch.Table.Members {
			switch {
			case c.Kind == Shared:
				continue
			case !c.PointerFree:
				c.Clear(c.Value(ch, start), n)
			case invariants.Debug:
				poison(c.Memory(c.Value(ch, start), n))
			}
			if col := c.Column(ch); col.Off != nil {
				col.copyOff(start, &Column{}, 0, n)
			}
		}
	}
	ch.Len, ch.pristine = start, false
}

func poison(b []byte) {
	for i := range b {
		b[i] = 0xff
	}
}

// erase removes a row whose entity has left or died, and fills the hole from
// the end of the table.
func (w *World) erase(ch *Chunk, row int) {
	t := ch.Table
	last, from := t.tail, t.tail.Len-1
	if ch != last || row != from {
		w.moveRows(ch, row, last, from, 1)
		w.noteRows(ch)
	}
	w.noteRows(last)
	w.Tree.rowsMoved(t)
	if last.vacate(from); from == 0 {
		w.closeTail(t)
	}
}

// relocate moves e to the end of another table, which has room. Columns that
// are new to it hold anything, or zero if they are managed.
func (w *World) relocate(ch *Chunk, row int, dst *Table) (*Chunk, int) {
	to, at, _ := w.addRows(dst, 1)
	w.moveRows(to, at, ch, row, 1)
	w.erase(ch, row)
	return to, at
}

// fillRows sets n rows from p on to the value at src.
func (c *Component) fillRows(p, src unsafe.Pointer, n int) {
	c.Copy(p, src, 1)
	// Doubling stops where the source would outgrow the L1 cache.
	for done, most := 1, max(1, 1024/max(c.Size, 1)); done < n; {
		step := min(done, most, n-done)
		c.Copy(c.At(p, done), p, step)
		done += step
	}
}

func (w *World) addStretches(rows []Stretch, t *Table, n int) []Stretch {
	for n > 0 {
		ch, start, count := w.addRows(t, n)
		rows, n = append(rows, Stretch{ch, start, count}), n-count
	}
	return rows
}

// truncate drops rows from the end of t, without a word to the index or to
// callbacks, until at most n are left.
func (w *World) truncate(t *Table, n int) {
	for t.Len() > n {
		if t.tail.vacate(max(0, t.tail.Len-(t.Len()-n))); t.tail.Len == 0 {
			w.closeTail(t)
		}
	}
}

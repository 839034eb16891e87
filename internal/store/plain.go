package store

import (
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/invariants"
)

// These are the short paths for one entity of a plain table. Their loops make no
// call, so that nothing is spilled, and they pass everything unusual on to the
// general code. Every address is that of a row below its chunk's capacity.

// maxPlainSize is the widest value that is moved word by word.
const maxPlainSize = 128

// CopyValue copies a small pointer-free value, to itself if need be.
func CopyValue(dst, src unsafe.Pointer, size uintptr) {
	for size >= 8 {
		size -= 8
		*(*[8]byte)(unsafe.Add(dst, size)) = *(*[8]byte)(unsafe.Add(src, size))
	}
	if size >= 4 {
		size -= 4
		*(*[4]byte)(unsafe.Add(dst, size)) = *(*[4]byte)(unsafe.Add(src, size))
	}
	for size > 0 {
		size--
		*(*byte)(unsafe.Add(dst, size)) = *(*byte)(unsafe.Add(src, size))
	}
}

// pair is the commonest size of value, which is one vector move.
type pair = [16]byte

var zeroValue [maxPlainSize]byte

// hasRoom reports whether a row can be added to t without allocating.
func (t *Table) hasRoom() bool { return t.tail.Len < t.tail.capacity() || len(t.spares) > 0 }

// vacant returns the last chunk of t if the short path can spawn an entity there.
func (w *World) vacant(t *Table) *Chunk {
	if ch := t.tail; ch.Len < ch.capacity() && w.Index.Room() > 0 && !t.special && ch.stampedAt == w.ticks {
		return ch
	}
	return nil
}

// Occupy makes an entity in the next row of a chunk with room.
func (w *World) Occupy(ch *Chunk) entity.Handle { return ch.push(w.Index.Take(ch.slot(ch.Len))) }

func (ch *Chunk) push(e entity.Handle) entity.Handle {
	ch.Handles[ch.Len] = e
	ch.Len++
	return e
}

// Spawn makes an entity in t with default values.
func (w *World) Spawn(t *Table) (entity.Handle, error) {
	ch := w.vacant(t)
	if ch == nil {
		if len(t.spares) == 0 || w.Index.Room() <= 0 || t.special || w.ticks != 0 {
			return w.spawnSlow(t)
		}
		ch = w.openChunk(t)
	}
	row := ch.Len
	e := ch.push(w.Index.Take(ch.slot(row))) // Occupy does not inline
	if !ch.pristine {
		columns := t.columns[:len(ch.blocks)]
		for i, block := range ch.blocks {
			if size := columns[i].size; size == 16 {
				*(*pair)(unsafe.Add(block, row*16)) = pair{}
			} else {
				CopyValue(unsafe.Add(block, uintptr(row)*size), unsafe.Pointer(&zeroValue), size)
			}
		}
	}
	return e, nil
}

// SpawnWith makes an entity with exactly the given values.
func (w *World) SpawnWith(values []Value) (entity.Handle, error) {
	var key Key
	for _, v := range values {
		if !w.Owns(v.Of) || v.Of.Kind == Shared || v.Off {
			return w.spawnWithSlow(values)
		}
		key = key.With(v.Of)
	}
	ch := w.OpenTail(key)
	if ch == nil {
		return w.spawnWithSlow(values)
	}
	for _, v := range values {
		v.Of.Store(ch, ch.Len, v.Data)
	}
	return w.Occupy(ch), nil
}

// OpenTail returns the chunk in which the short path can spawn an entity of the table
// with the key, if that table was used lately. Otherwise it returns nil.
func (w *World) OpenTail(key Key) *Chunk {
	if t := w.recent[key.b>>recentShift]; t != nil && t.key == key {
		return w.vacant(t)
	}
	return nil
}

// Store copies a value to a row of a plain table.
func (c *Component) Store(ch *Chunk, row int, value unsafe.Pointer) {
	CopyValue(unsafe.Add(c.Columns[ch.ID-c.Base].Data, row*c.Size), value, uintptr(c.Size))
}

// Despawn ends e and its descendants, and reports whether it was alive.
// It calls Structural itself, which leaves its caller small enough to inline.
func (w *World) Despawn(e entity.Handle) bool {
	if w.Busy() {
		w.Structural("Despawn")
	}
	ch, row := w.Locate(e)
	if ch == nil {
		return false
	}
	t := ch.Table
	if t.special || w.detaches && !w.detach(e) {
		w.despawnSlow(e)
		return true
	}
	w.Index.Release(e)
	last := t.tail
	from := last.Len - 1
	last.Len, last.pristine = from, false
	if moved := last.Handles[from]; moved != e {
		ch.Handles[row] = moved
		w.Index.Place(moved, ch.slot(row))
		for i := range t.columns {
			size := t.columns[i].size
			if hole, filler := ch.cell(i, row, size), last.cell(i, from, size); size == 16 {
				*(*pair)(hole) = *(*pair)(filler)
			} else {
				CopyValue(hole, filler, size)
			}
		}
	}
	if w.ticks != 0 || invariants.Debug {
		w.noteMove(ch, last, last)
	}
	if from == 0 {
		w.closeTail(t)
	}
	return true
}

// noteMove follows a move in which the last row of a table filled a hole. It stamps the
// chunks, and in a debug build poisons the row that was left.
func (w *World) noteMove(hole, last, target *Chunk) {
	w.noteRows(hole)
	w.noteRows(last)
	w.noteRows(target)
	if invariants.Debug {
		last.Len++
		last.vacate(last.Len - 1)
	}
}

// Edge is the last move that added a component, or the last that removed it.
// Members are in one order in every table, so its whole copy plan is the place of
// the column that only one side has.
type Edge struct {
	from, to *Table
	at       int     // past the end if the component has no column
	step     int     // 1 if the move adds, and -1 if it removes
	size     uintptr // of the value that it adds
}

// Open reports whether Cross can take a row of ch along the edge.
func (x *Edge) Open(ch *Chunk) bool {
	return x.from == ch.Table && x.to.tail.Len < x.to.tail.capacity() && !x.to.special && !x.from.special
}

// Cross moves the entity in a row along an edge between plain tables, into the
// last chunk there, which has room. added is the value that it gains, if any.
func (w *World) Cross(e entity.Handle, ch *Chunk, row int, x *Edge, added unsafe.Pointer) {
	last, to := x.from.tail, x.to.tail
	end, target := last.Len-1, to.Len
	last.Len, last.pristine, to.Len = end, false, target+1
	moved := last.Handles[end]
	ch.Handles[row], to.Handles[target] = moved, e
	w.Index.Place(moved, ch.slot(row))
	w.Index.Place(e, to.slot(target)) // second, since moved may be e
	if x.size == 16 {
		*(*pair)(to.cell(x.at, target, 16)) = *(*pair)(added)
	} else if x.size > 0 {
		CopyValue(to.cell(x.at, target, x.size), added, x.size)
	}
	for i := range x.from.columns {
		size := x.from.columns[i].size
		hole := ch.cell(i, row, size)
		into := hole // the removed value goes nowhere
		if i < x.at {
			into = to.cell(i, target, size)
		} else if i+x.step >= x.at {
			into = to.cell(i+x.step, target, size)
		}
		if filler := last.cell(i, end, size); size == 16 {
			*(*pair)(into) = *(*pair)(hole)
			*(*pair)(hole) = *(*pair)(filler)
		} else {
			CopyValue(into, hole, size)
			CopyValue(hole, filler, size)
		}
	}
	if invariants.Debug || w.ticks != 0 && min(ch.stampedAt, last.stampedAt, to.stampedAt) != w.ticks {
		w.noteMove(ch, last, to)
	}
	if end == 0 {
		w.closeTail(x.from)
	}
}

// cell returns the address of a row in one of the chunk's columns, unchecked: a
// chunk has a block for each column of its table.
func (ch *Chunk) cell(column, row int, size uintptr) unsafe.Pointer {
	block := *(*unsafe.Pointer)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(ch.blocks)), uintptr(column)*unsafe.Sizeof(uintptr(0))))
	return unsafe.Add(block, uintptr(row)*size)
}

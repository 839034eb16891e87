package store

import (
	"math/bits"
	"unsafe"
)

// Permute reorders rows of t, which are numbered through its chunks: the row from[i] goes to
// the row to[i], or to the row i if to is nil. Both name the same rows. scratch has room for
// that many values of the widest pointer-free column, or handles.
func (w *World) Permute(t *Table, from, to []uint32, scratch []byte) {
	p := permutation{from, to, uint(bits.TrailingZeros(uint(t.Rows))), make([]unsafe.Pointer, len(t.Chunks))}
	for j, c := range t.columns {
		for i, ch := range t.Chunks {
			p.blocks[i] = ch.blocks[j]
		}
		if c.PointerFree {
			p.moveBytes(c.size, scratch)
		} else {
			p.moveValues(c.Component)
		}
	}
	for i, ch := range t.Chunks {
		p.blocks[i] = unsafe.Pointer(&ch.Handles[0])
	}
	p.moveBytes(8, scratch)
	for _, c := range t.Members {
		if c.Switched() {
			p.moveSwitches(c, t, scratch)
		}
	}
	changed := -1 // the last chunk that was stamped
	for i, source := range from {
		if row := p.target(i); row != source {
			ch, at := t.Chunks[row>>p.shift], int(row)&(t.Rows-1)
			if w.Index.Place(ch.Handles[at], ch.slot(at)); ch.ID != changed {
				w.noteRows(ch)
				changed = ch.ID
			}
		}
	}
	w.Tree.rowsMoved(t)
}

// WidestRow returns the most bytes for each row that Permute needs in scratch.
func (t *Table) WidestRow() int {
	widest := 8
	for _, c := range t.columns {
		if c.PointerFree {
			widest = max(widest, c.Size)
		}
	}
	return widest
}

type permutation struct {
	from, to []uint32
	shift    uint             // from a row to its chunk
	blocks   []unsafe.Pointer // of the column at hand
}

func (p *permutation) target(i int) uint32 {
	if p.to == nil {
		return uint32(i)
	}
	return p.to[i]
}

func (p *permutation) cell(row uint32, size uintptr) unsafe.Pointer {
	return unsafe.Add(p.blocks[row>>(p.shift&31)], uintptr(row&(1<<(p.shift&31)-1))*size)
}

func (p *permutation) moveBytes(size uintptr, scratch []byte) {
	held := unsafe.Pointer(&scratch[:len(p.from)*int(size)][0])
	switch size {
	case 4:
		gatherRows[[4]byte](p, held)
	case 8:
		gatherRows[[8]byte](p, held)
	case 12:
		gatherRows[[12]byte](p, held)
	case 16:
		gatherRows[[16]byte](p, held)
	default:
		for i, row := range p.from {
			CopyValue(unsafe.Add(held, uintptr(i)*size), p.cell(row, size), size)
		}
	}
	for i, row := range p.to {
		CopyValue(p.cell(row, size), unsafe.Add(held, uintptr(i)*size), size)
	}
	for i, rest := 0, scratch[:len(p.from)*int(size)]; p.to == nil && len(rest) > 0; i++ {
		rest = rest[copy(unsafe.Slice((*byte)(p.blocks[i]), min(len(rest), int(size)<<p.shift)), rest):]
	}
}

func gatherRows[T any](p *permutation, held unsafe.Pointer) {
	values, local := unsafe.Slice((*T)(held), len(p.from)), *p
	for i, row := range local.from {
		values[i] = *(*T)(local.cell(row, unsafe.Sizeof(values[0])))
	}
}

func (p *permutation) moveValues(c *Component) {
	held := c.Alloc(len(p.from))
	for i, row := range p.from {
		c.Copy(c.At(held, i), p.cell(row, uintptr(c.Size)), 1)
	}
	for i := range p.from {
		c.Copy(p.cell(p.target(i), uintptr(c.Size)), c.At(held, i), 1)
	}
}

func (p *permutation) moveSwitches(c *Component, t *Table, scratch []byte) {
	for i, row := range p.from {
		if scratch[i] = 0; c.Column(t.Chunks[row>>p.shift]).IsOff(int(row) & (t.Rows - 1)) {
			scratch[i] = 1
		}
	}
	for i := range p.from {
		row := p.target(i)
		c.Column(t.Chunks[row>>p.shift]).setOff(int(row)&(t.Rows-1), scratch[i] != 0)
	}
}

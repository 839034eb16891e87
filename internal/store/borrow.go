package store

import (
	"bytes"
	"slices"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
)

// A draft borrows, and only reads, what a delta leaves as it is in the world that the draft is to
// replace. It sets aside a block of its own for each, so that nothing later needs memory: on
// success the world frees that block in place of the borrowed one. A block is borrowed with its
// first entity, so a draft that borrows one twice gets no index and is discarded.

type borrowed struct {
	blocks []borrowedBlock
	index  bool
}

type borrowedBlock struct {
	to, from       *Chunk
	column, theirs int // in each, or -1 for the handles
	spare          unsafe.Pointer
}

// swapBlock gives a column, or the handles for -1, another block of the same shape.
func (ch *Chunk) swapBlock(column int, block unsafe.Pointer) (old unsafe.Pointer) {
	if old = ch.block(column); column < 0 {
		ch.Handles = unsafe.Slice((*entity.Handle)(block), ch.capacity())
	} else {
		ch.blocks[column], ch.Table.columns[column].Column(ch).Data = block, block
		ch.pristine = false
	}
	return old
}

func (ch *Chunk) block(column int) unsafe.Pointer {
	if column < 0 {
		return unsafe.Pointer(&ch.Handles[0])
	}
	return ch.blocks[column]
}

func (ch *Chunk) columnOf(c *Component) int {
	return slices.IndexFunc(ch.Table.columns, func(col column) bool { return col.Component == c })
}

// BorrowHandles gives a chunk of the draft the first handles of one of the world, if it can.
func (d Draft) BorrowHandles(to, from *Chunk) bool {
	fits := to.capacity() == from.capacity()
	if fits {
		d.borrow(to, -1, from, -1)
	}
	return fits
}

// BorrowColumn is BorrowHandles for a component that both chunks have, in rows with no pointers or buffers.
func (d Draft) BorrowColumn(own *Component, to *Chunk, theirs *Component, from *Chunk) bool {
	fits := to.shape() == from.shape()
	if fits {
		d.borrow(to, to.columnOf(own), from, from.columnOf(theirs))
	}
	return fits
}

func (d Draft) borrow(to *Chunk, column int, from *Chunk, theirs int) {
	spare := to.swapBlock(column, from.block(theirs))
	d.borrowed.blocks = append(d.borrowed.blocks, borrowedBlock{to, from, column, theirs, spare})
}

// BorrowIndex stands for ReserveIndex and BuildIndex if they would give the index of w. The draft's
// free ids are the last kept of w's, and it has no retired ones.
func (d Draft) BorrowIndex(w *World, fresh entity.Handle, kept int) bool {
	x, rows := &w.Index, 0
	if fresh != x.Fresh || kept != x.FreeList().Left || x.Retired > 0 || len(x.Records) != x.Used() {
		return false
	}
	for t := range d.Live.All {
		for _, ch := range t.Chunks {
			if ch.ID >= len(w.chunks) || !bytes.Equal(ch.handleBytes(), w.chunks[ch.ID].handleBytes()) {
				return false
			}
		}
		rows += t.Len()
	}
	if d.borrowed.index = rows == x.Live; d.borrowed.index {
		d.useRecords(x.Records)
		d.Index.Counters = x.Counters
	}
	return d.borrowed.index
}

func (ch *Chunk) handleBytes() []byte { return bytesOf(ch.Handles[:ch.Len]) }

// HasTreeOf reports whether the draft's hierarchy is known to be that of w, which is sound.
func (d Draft) HasTreeOf(w *World) bool {
	if !d.borrowed.index {
		return false
	}
	links := func(ch *Chunk) []byte {
		if c := ch.World.Tree.links; ch.Table.Linked {
			return c.Memory(c.Data(ch), ch.Len)
		}
		return nil
	}
	for t := range d.Live.All {
		for _, ch := range t.Chunks {
			if !bytes.Equal(links(ch), links(w.chunks[ch.ID])) {
				return false
			}
		}
	}
	return true
}

// giveBack leaves the draft with its own memory only.
func (d Draft) giveBack() {
	for _, b := range d.borrowed.blocks {
		b.to.swapBlock(b.column, b.spare)
	}
	if d.borrowed.index {
		d.useRecords(nil)
	}
}

// copyBorrowed fills the draft's own blocks after all, since a destructor may write to the world's.
func (d Draft) copyBorrowed() {
	for _, b := range d.borrowed.blocks {
		if b.to.swapBlock(b.column, b.spare); b.column < 0 {
			copy(b.to.Handles[:b.to.Len], b.from.Handles)
		} else {
			b.to.Table.columns[b.column].Copy(b.spare, b.from.block(b.theirs), b.to.Len)
		}
	}
	d.borrowed.blocks = nil
}

// keepBorrowed leaves w, which is about to free its memory, with none of the draft's.
func (d Draft) keepBorrowed(w *World) {
	for _, b := range d.borrowed.blocks {
		b.from.swapBlock(b.theirs, b.spare)
	}
	if d.borrowed.index {
		w.useRecords(nil)
	}
}

package store

import (
	"slices"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/stream"
)

// Batch is a bulk operation being planned: some or all rows of several tables,
// to which one component is added, or from which it is removed. Only one is
// under way in a world, and callbacks run only before all rows move or after all have.
type Batch struct {
	w      *World
	c      *Component
	adding bool
	rows   int // that were included as whole tables

	// What to give the rows that gain c: a value that Clone made for each, or
	// else the one value, with claims on its buffers.
	value  unsafe.Pointer
	clones bool
	given  int // of the clones
	claims []Claim
}

// transfer is a Batch's work on one table.
type transfer struct {
	src, dst *Table
	at       int // as in Edge
	// handles, if any, are the only rows to move, as a range of w.handles.
	first, end int
	// whole is how many chunks change table as they are, gaining or losing a
	// block, and rows is how many rows are copied.
	whole, rows    int
	spares, before int // dst's spares and rows
}

// Begin starts to plan adding or removing the per-entity component c, in a zero Batch.
func (b *Batch) Begin(c *Component, adding bool) {
	w := c.World
	w.tidy()
	w.plan, w.handles, w.blocks = w.plan[:0], w.handles[:0], w.blocks[:0]
	b.w, b.c, b.adding = w, c, adding
}

// transferFor returns nil if t is as the batch would leave it.
func (b *Batch) transferFor(t *Table) *transfer {
	w := b.w
	if n := len(w.plan); n > 0 && w.plan[n-1].src == t {
		return &w.plan[n-1]
	}
	if (b.c.Data(t.tail) != nil) == b.adding {
		return nil
	}
	edge := &b.c.Removing
	if b.adding {
		edge = &b.c.Adding
	}
	if edge.from != t {
		w.pointEdge(edge, t, b.c)
	}
	dst := edge.to
	w.plan = append(w.plan, transfer{})
	x := &w.plan[len(w.plan)-1] // filled in place, as copying fresh fields stalls the CPU
	x.src, x.dst, x.at, x.first, x.end = t, dst, edge.at, len(w.handles), len(w.handles)
	x.spares, x.before = len(dst.spares), dst.Len()
	return x
}

// IncludeTable includes every row of t.
func (b *Batch) IncludeTable(t *Table) {
	x := b.transferFor(t)
	if x == nil {
		return
	}
	switch b.rows += t.Len(); {
	case x.dst.Rows != t.Rows:
		x.rows = t.Len()
	case x.dst.Rank == 0:
		x.whole = len(t.Chunks)
	default: // a part-filled chunk would leave a gap
		x.whole, x.rows = t.Len()/t.Rows, t.Len()%t.Rows
	}
}

// IncludeRows includes some rows. A table's rows must be included in a row.
func (b *Batch) IncludeRows(ch *Chunk, start, end int) {
	if x := b.transferFor(ch.Table); x != nil {
		b.w.handles = append(b.w.handles, ch.Handles[start:end]...)
		x.end, x.rows = len(b.w.handles), x.rows+end-start
	}
}

// Run carries the batch out, or changes nothing. value is the one to add.
func (b *Batch) Run(value unsafe.Pointer) error {
	w, done := b.w, false
	defer func() {
		for _, block := range w.blocks {
			w.freeBlock(b.c, block.data, block.shape)
		}
		w.blocks = w.blocks[:0]
		for i := 0; !done && i < len(w.plan); i++ {
			w.releaseSpares(w.plan[i].dst, min(w.plan[i].spares, len(w.plan[i].dst.spares)))
		}
	}()
	rows := 0
	for i := range w.plan {
		if err := b.reserve(&w.plan[i]); err != nil {
			return err
		}
		rows += w.plan[i].size()
	}
	slices.Reverse(w.blocks) // they are taken from the end
	if b.value = value; b.adding && (b.c.HasBuffers || b.c.cloned()) {
		if err := b.makeValues(rows); err != nil {
			return err
		}
	}
	done = true
	switch {
	case b.adding:
		b.move()
		b.announce()
	case b.c.special():
		b.removeSpecial(rows)
	default:
		b.move()
	}
	return nil
}

func (b *Batch) move() {
	for i := range b.w.plan {
		if x := &b.w.plan[i]; x.end > x.first {
			b.moveEach(x)
		} else {
			b.moveAll(x)
		}
	}
}

func (x *transfer) size() int {
	if x.end > x.first {
		return x.rows
	}
	return x.src.Len()
}

// spareBlock is a block that was allocated for a chunk that will gain a column.
type spareBlock struct {
	data  unsafe.Pointer
	shape shape
	zero  bool
}

func (b *Batch) reserve(x *transfer) error {
	w := b.w
	for i := 0; i < x.whole && b.adding && b.c.hasColumn() && b.c.PointerFree; i++ {
		shape := x.src.Chunks[i].shape()
		data, zero, err := w.allocBlock(b.c, shape)
		if err != nil {
			return err
		}
		w.blocks = append(w.blocks, spareBlock{data, shape, zero})
	}
	if x.whole > 0 && x.dst.Rank != 0 {
		return w.growTable(x.dst, x.rows, x.dst.Rows)
	}
	return w.reserveRows(x.dst, x.rows)
}

func (b *Batch) moveEach(x *transfer) {
	for _, e := range b.w.handles[x.first:x.end] {
		ch, row := b.w.Locate(e)
		ch, row = b.w.relocate(ch, row, x.dst)
		b.fill(Stretch{ch, row, 1}, false)
	}
}

// moveAll empties x.src into x.dst.
func (b *Batch) moveAll(x *transfer) {
	w, src, dst := b.w, x.src, x.dst
	if x.whole > 0 {
		w.Tree.rowsMoved(src)
		moving := src.Chunks[:x.whole]
		if dst.Rank == 0 {
			if len(dst.spares) > 0 && min(dst.spares[0].capacity(), moving[0].capacity()) < dst.Rows {
				w.releaseSpares(dst, 0)
			}
			w.enrol(dst)
		}
		for _, ch := range moving {
			zero := b.convert(ch, dst, x.at)
			b.fill(Stretch{ch, 0, ch.Len}, zero)
		}
		if n := len(dst.Chunks); n == 0 || dst.tail.Len == dst.Rows {
			dst.Chunks = append(dst.Chunks, moving...)
		} else {
			dst.Chunks = append(append(dst.Chunks[:n-1], moving...), dst.tail)
		}
		dst.tail = dst.Chunks[len(dst.Chunks)-1]
	}
	for _, ch := range src.Chunks[x.whole:] {
		for from := 0; from < ch.Len; {
			to, at, n := w.addRows(dst, ch.Len-from)
			w.moveRows(to, at, ch, from, n)
			b.fill(Stretch{to, at, n}, false)
			from += n
		}
	}
	for len(src.Chunks) > x.whole {
		src.tail.vacate(0)
		w.closeTail(src)
	}
	if x.whole > 0 {
		src.Chunks, src.tail = src.Chunks[:0], &noChunk
		w.withdraw(src)
	}
}

// convert hands a chunk to dst by attaching or detaching one block: no row
// moves and no record changes. It reports whether the new block is zero.
func (b *Batch) convert(ch *Chunk, dst *Table, at int) (zero bool) {
	w, c := b.w, b.c
	switch {
	case !b.adding:
		if c.hasColumn() {
			w.freeBlock(c, ch.blocks[at], ch.shape())
			last := len(ch.blocks) - 1
			copy(ch.blocks[at:], ch.blocks[at+1:])
			ch.blocks[last], ch.blocks = nil, ch.blocks[:last]
		}
		*c.Column(ch) = Column{}
		w.Emptied++
	case !c.hasColumn():
		c.bind(ch, unsafe.Pointer(&tagData))
	default:
		block := spareBlock{zero: true}
		if n := len(w.blocks) - 1; c.PointerFree {
			block, w.blocks = w.blocks[n], w.blocks[:n]
		} else {
			block.data = c.Alloc(ch.capacity())
		}
		ch.blocks = slices.Insert(ch.blocks, at, block.data)
		c.bind(ch, block.data)
		zero, ch.pristine = block.zero, ch.pristine && block.zero
	}
	if ch.Table = dst; w.ticks != 0 {
		ch.stampRows()
	}
	return zero
}

// fill gives rows the added value. zero says that they are all zero now.
func (b *Batch) fill(s Stretch, zero bool) {
	c := b.c
	if !b.adding || !c.hasColumn() {
		return
	}
	p := s.Values(c)
	switch {
	case b.clones:
		c.Copy(p, c.At(b.value, b.given), s.Len)
		b.given += s.Len
		return
	case !c.PointerFree || slices.ContainsFunc(c.Memory(b.value, 1), func(b byte) bool { return b != 0 }):
		c.fillRows(p, b.value, s.Len)
	case zero:
	case int64(b.rows)*int64(c.Size) >= stream.Worthwhile:
		stream.Zero(c.Memory(p, s.Len))
	default:
		clear(c.Memory(p, s.Len))
	}
	for i := 0; i < s.Len && c.HasBuffers; i++ {
		b.claims = c.Install(c.At(p, i), b.claims)
	}
}

// Scratch returns an empty list of handles, whose memory Keep saves for the
// next structural operation.
func (w *World) Scratch() []entity.Handle { return w.handles[:0] }

// Keep takes back a list from Scratch.
func (w *World) Keep(handles []entity.Handle) { w.handles = handles }

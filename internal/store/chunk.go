package store

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/basalt/basalt/arena"
	"github.com/basalt/basalt/internal/entity"
)

// A slot is a chunk id and a row, in 31 bits.
const (
	RowBits   = 12
	MaxRows   = 1 << RowBits
	RowMask   = MaxRows - 1
	maxChunks = entity.LiveBias >> RowBits

	// keptBytes is the largest chunk that an emptied table keeps, so that an
	// entity can pass through it again without the allocator.
	keptBytes = 8 << 10
)

var (
	le = binary.LittleEndian
	// tagData is the Data of every column without a block.
	tagData uint64
)

// Chunk is up to MaxRows rows of a table.
type Chunk struct {
	Len       int
	Handles   []entity.Handle  // of every row that there is room for
	blocks    []unsafe.Pointer // one for each of the table's columns
	Table     *Table
	World     *World
	ID        int
	stampedAt uint64   // World.ticks at the last stampRows
	versions  []uint64 // of the handles and then the blocks, or none; see versions.go

	// pristine means that every column is zero from row Len on.
	pristine bool
	padded   bool // see shape
}

func (ch *Chunk) capacity() int       { return len(ch.Handles) }
func (ch *Chunk) slot(row int) uint32 { return uint32(ch.ID<<RowBits | row) }

// Stretch is some consecutive rows of a chunk.
type Stretch struct {
	Chunk      *Chunk
	Start, Len int
}

// Handles returns the entities in the rows.
func (s Stretch) Handles() []entity.Handle { return s.Chunk.Handles[s.Start:][:s.Len] }

// Values returns the address of the first row's value of a component that the chunk has.
func (s Stretch) Values(c *Component) unsafe.Pointer { return c.Value(s.Chunk, s.Start) }

// shape is the size of a chunk's blocks.
//
// Chunks that are allocated together have each column in one unbroken stretch of
// memory, where the prefetcher runs on from chunk to chunk: a gap of one line costs
// 5% at the memory limit. The last of them is padded, so that a row's columns fall
// in different cache sets, and loads are not taken to depend on stores 4 KiB away.
type shape struct {
	rows   int
	padded bool
}

const padding = 9 * 64

func (ch *Chunk) shape() shape { return shape{ch.capacity(), ch.padded} }

func (s shape) bytes(c *Component) int {
	if size := s.rows * c.Size; !s.padded || size < 4096 || size == blockBytes {
		return size
	}
	return s.rows*c.Size + padding
}

// Reserve makes sure that n more entities can be spawned into t without
// allocating.
func (w *World) Reserve(t *Table, n int) error {
	err := w.reserveSpawn(t, n)
	t.reserved = t.reserved || err == nil
	return err
}

func (w *World) reserveSpawn(t *Table, n int) error {
	if n > entity.Max-w.Index.Live-w.Index.Retired {
		return fmt.Errorf("ecs: %d more entities would pass the limit of %d: %w", n, entity.Max, arena.ErrOutOfMemory)
	}
	records := max(0, int64(n)-int64(w.Index.Room()))
	if records > 0 {
		if err := w.Arena.Check(8*records + int64(max(0, n-t.room()))*t.rowBytes); err != nil {
			return err
		}
	}
	spares := len(t.spares)
	err := w.reserveRows(t, n)
	if err == nil && records > 0 {
		if err = w.growRecords(len(w.Index.Records) + int(records)); err != nil {
			w.releaseSpares(t, spares)
		}
	}
	return err
}

// room returns how many rows fit in the chunks that t has.
func (t *Table) room() int {
	room := t.tail.capacity() - t.tail.Len
	if len(t.spares) > 0 {
		room += len(t.spares) * t.spares[0].capacity()
	}
	return room
}

// soleChunk returns the table's only chunk, spare or not, or nil.
func (t *Table) soleChunk() *Chunk {
	switch {
	case len(t.Chunks)+len(t.spares) != 1:
		return nil
	case len(t.spares) == 1:
		return t.spares[0]
	}
	return t.tail
}

// reserveRows makes room for n more rows.
func (w *World) reserveRows(t *Table, n int) error {
	if n <= t.room() {
		return nil
	}
	return w.growTable(t, n, t.capacityFor(t.Len()+n))
}

// growTable makes room for n more rows, in chunks of at least that capacity.
func (w *World) growTable(t *Table, n, capacity int) error {
	n -= t.room()
	small := t.soleChunk()
	if small != nil && small.capacity() < capacity {
		n -= capacity - small.capacity()
	} else {
		small = nil
	}
	spares := len(t.spares)
	var err error
	if n > 0 {
		err = w.addSpares(t, (n-1)/capacity+1, capacity)
	}
	if err == nil && small != nil {
		err = w.resize(small, capacity)
	}
	if err != nil {
		w.releaseSpares(t, spares)
	}
	return err
}

// addSpares leaves the chunks among the spares even if it fails.
func (w *World) addSpares(t *Table, count, capacity int) error {
	if count > maxChunks-len(w.chunks)+len(w.freeChunks) {
		return fmt.Errorf("ecs: a world holds at most %d chunks: %w", maxChunks, arena.ErrOutOfMemory)
	}
	if count > 1 {
		if err := w.Arena.Check(int64(count) * int64(capacity) * t.rowBytes); err != nil {
			return err
		}
	}
	first := len(t.spares)
	for range count {
		ch := w.newChunk(t)
		t.spares = append(t.spares, ch)
		block, _, err := w.Arena.AllocDirty(8 * capacity)
		if err != nil {
			return err
		}
		ch.Handles = words[entity.Handle](block)
	}
	fresh := t.spares[first:]
	fresh[count-1].padded = true
	for _, c := range t.columns {
		for _, ch := range fresh {
			block, zero, err := w.allocBlock(c.Component, ch.shape())
			if err != nil {
				return err
			}
			ch.blocks, ch.pristine = append(ch.blocks, block), ch.pristine && zero
			c.bind(ch, block)
		}
	}
	slices.Reverse(fresh) // spares are taken from the end
	return nil
}

// newChunk returns a chunk of t without blocks.
func (w *World) newChunk(t *Table) *Chunk {
	var ch *Chunk
	if n := len(w.freeChunks) - 1; n >= 0 {
		ch, w.freeChunks = w.freeChunks[n], w.freeChunks[:n]
	} else {
		ch = &Chunk{World: w, ID: len(w.chunks), blocks: make([]unsafe.Pointer, 0, len(t.columns)+1)}
		w.chunks = append(w.chunks, ch)
		for _, c := range w.inEveryChunk {
			c.cover(ch.ID)
		}
	}
	ch.Table, ch.pristine, ch.padded, ch.stampedAt = t, true, false, 0
	for _, c := range t.Members {
		if c.Kind == Shared {
			c.bind(ch, t.Group(c).Data)
		} else {
			c.bind(ch, unsafe.Pointer(&tagData))
		}
	}
	return ch
}

func (w *World) allocBlock(c *Component, s shape) (p unsafe.Pointer, zero bool, err error) {
	// Blank fields do not count towards Width, so only this bounds a block.
	if int64(s.rows)*int64(c.Size) > math.MaxInt32-padding {
		return nil, false, fmt.Errorf("ecs: %d values of %v are too large for one block: %w", s.rows, c.Go, arena.ErrOutOfMemory)
	}
	if !c.PointerFree {
		return c.Alloc(s.rows), true, nil
	}
	block, zero, err := w.Arena.AllocDirty(s.bytes(c))
	return unsafe.Pointer(unsafe.SliceData(block)), zero, err
}

func (w *World) freeBlock(c *Component, p unsafe.Pointer, s shape) {
	if c.PointerFree {
		w.Arena.Free(unsafe.Slice((*byte)(p), s.bytes(c)))
	}
}

// resize moves a chunk's rows to blocks of another capacity.
func (w *World) resize(ch *Chunk, capacity int) error {
	handles, _, err := w.Arena.AllocDirty(8 * capacity)
	if err != nil {
		return err
	}
	var few [16]unsafe.Pointer
	blocks, columns := few[:0], ch.Table.columns
	for _, c := range columns {
		block, _, err := w.allocBlock(c.Component, shape{capacity, ch.padded})
		if err != nil {
			for i, block := range blocks {
				w.freeBlock(columns[i].Component, block, shape{capacity, ch.padded})
			}
			w.Arena.Free(handles)
			return err
		}
		blocks = append(blocks, block)
	}
	for i, c := range columns {
		c.Copy(blocks[i], ch.blocks[i], ch.Len)
		w.freeBlock(c.Component, ch.blocks[i], ch.shape())
		ch.blocks[i], c.Column(ch).Data = blocks[i], blocks[i]
	}
	copy(words[entity.Handle](handles), ch.Handles[:ch.Len])
	w.Arena.Free(bytesOf(ch.Handles))
	ch.Handles, ch.pristine = words[entity.Handle](handles), false
	return nil
}

// releaseSpares frees all but the first keep spares.
func (w *World) releaseSpares(t *Table, keep int) {
	for _, ch := range t.spares[keep:] {
		w.freeChunk(ch)
	}
	t.spares = t.spares[:keep]
}

// freeChunk also takes a chunk that has only some of its blocks.
func (w *World) freeChunk(ch *Chunk) {
	for i := len(ch.blocks) - 1; i >= 0; i-- {
		w.freeBlock(ch.Table.columns[i].Component, ch.blocks[i], ch.shape())
		ch.blocks[i] = nil
	}
	if ch.Handles != nil {
		w.Arena.Free(bytesOf(ch.Handles))
	}
	for _, c := range ch.Table.Members {
		*c.Column(ch) = Column{}
	}
	ch.Len, ch.Handles, ch.blocks, ch.Table = 0, nil, ch.blocks[:0], nil
	w.freeChunks = append(w.freeChunks, ch)
}

// openChunk returns the chunk that the next row goes in. Room must be reserved.
func (w *World) openChunk(t *Table) *Chunk {
	if t.tail.Len == t.tail.capacity() {
		n := len(t.spares) - 1
		t.tail, t.spares = t.spares[n], t.spares[:n]
		t.Chunks = append(t.Chunks, t.tail)
		if t.Rank == 0 {
			w.enrol(t)
		}
	}
	return t.tail
}

// unlinkTail takes the last chunk off its table.
func (w *World) unlinkTail(t *Table) *Chunk {
	ch, n := t.tail, len(t.Chunks)-1
	ch.versions = ch.versions[:0]
	if t.Chunks = t.Chunks[:n]; n > 0 {
		t.tail = t.Chunks[n-1]
	} else {
		t.tail = &noChunk
		w.withdraw(t)
	}
	return ch
}

// closeTail disposes of the last chunk, whose rows are gone.
func (w *World) closeTail(t *Table) {
	ch := w.unlinkTail(t)
	w.Emptied, ch.stampedAt = w.Emptied+1, 0
	for _, c := range w.inEveryChunk {
		*c.Column(ch) = Column{}
	}
	if t.reserved || t.Rank == 0 && len(t.spares) == 0 && int64(ch.capacity())*t.rowBytes <= keptBytes {
		t.spares = append(t.spares, ch)
	} else {
		w.freeChunk(ch)
	}
}

// releaseTables frees every chunk, without a word to the index or to callbacks.
func (w *World) releaseTables() {
	for _, t := range w.tables {
		for t.Rank != 0 {
			w.closeTail(t)
		}
		w.releaseSpares(t, 0)
		t.reserved = false
	}
}

// words views an arena block, which is aligned, as 8-byte values.
func words[T ~uint64](b []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/8)
}

// bytesOf undoes words.
func bytesOf[T ~uint64](s []T) []byte {
	if len(s) == 0 {
		return nil
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), 8*len(s))
}

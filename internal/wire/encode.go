package wire

import (
	"io"
	"slices"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/schema"
	"github.com/basalt/basalt/internal/store"
)

// encoder writes one message. The caller holds the worlds still.
type encoder struct {
	*output
	form     form
	world    *store.World
	base     *store.World                  // of a delta
	exported func() map[entity.Handle]bool // the entities of an export

	types, chunkValues []*outType
	stamped            []*outType // the types in no table that have a stamp in every chunk
	byComponent        map[*store.Component]*outType

	spans          []span
	packed, before []byte
	listsSeen      []uint64 // a bit for each slot
}

// selection is the rows of a table that a message holds.
type selection struct {
	*store.Table
	rows   int
	pieces []store.Stretch
}

func everything(w *store.World) (tables []selection) {
	for t := range w.Live.All {
		s := selection{t, t.Len(), make([]store.Stretch, len(t.Chunks))}
		for i, ch := range t.Chunks {
			s.pieces[i] = store.Stretch{Chunk: ch, Len: ch.Len}
		}
		tables = append(tables, s)
	}
	return tables
}

// Save writes a checkpoint of w.
func Save(dst io.Writer, w *store.World) error {
	e := encoder{form: checkpoint, world: w}
	return try(func() { e.message(dst, everything(w)) })
}

func (e *encoder) message(dst io.Writer, tables []selection) {
	e.output = newOutput(dst, e.form)
	e.catalog(tables)
	if e.form == delta {
		e.findBaseTypes()
		for _, x := range fingerprint(e.base, version) {
			e.word(x)
		}
	}
	e.writeCatalog()
	e.count(len(tables))
	for _, t := range tables {
		e.table(t)
	}
	if e.form != export {
		e.index()
		e.timeline()
	}
	e.sections()
	e.end()
}

func (e *encoder) table(t selection) {
	members := make([]*outType, len(t.Members))
	for i, c := range t.Members {
		members[i] = e.byComponent[c]
	}
	slices.SortFunc(members, func(a, b *outType) int { return a.index - b.index })
	e.count(len(members))
	for _, m := range members {
		if e.count(m.index); m.Kind == store.Shared {
			e.values(m, t.Group(m.Component).Data, 1)
		}
	}
	e.count(t.rows)
	for _, piece := range t.pieces {
		e.count(piece.Len)
		e.handles(piece)
		for _, m := range members {
			if m.Kind == store.PerEntity {
				e.column(m, piece)
			}
		}
		e.valuesOfChunk(piece.Chunk)
		for _, t := range e.stamped {
			e.stamps(t, piece.Chunk)
		}
	}
}

func (e *encoder) handles(piece store.Stretch) {
	if e.form == delta {
		e.predictHandles(piece.Handles())
		return
	}
	e.spans = append(e.spans[:0], span{Stretch: store.Stretch{Len: piece.Len}})
	e.bytes(handleBytes(piece.Handles()))
}

// handleBytes views handles, which are 8 bytes each with no padding.
func handleBytes(handles []entity.Handle) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(handles))), 8*len(handles))
}

func (e *encoder) column(t *outType, piece store.Stretch) {
	for i := 0; i < len(e.spans) && t.model.stored(); i++ {
		s := e.spans[i]
		if p, old := t.Value(piece.Chunk, piece.Start+s.row), s.values(t.base); old != nil {
			e.changes(t, p, old, s.Len)
		} else {
			e.values(t, p, s.Len)
		}
	}
	e.before = predictSwitches(e.before, t.base, e.spans)
	e.packed = predictSwitches(e.packed, t.Component, []span{{Stretch: piece}})
	e.patch(e.before, e.packed, nil)
	e.stamps(t, piece.Chunk)
}

func (e *encoder) valuesOfChunk(ch *store.Chunk) {
	for _, t := range e.chunkValues {
		if hasChunkValue(t.Component, ch) {
			e.count(t.index + 1)
			e.values(t, t.Data(ch), 1)
		}
	}
	e.count(0)
}

// stored reports whether values take any bytes in a message.
func (m *model) stored() bool { return m.Width > 0 || !m.PointerFree }

// packsWhole reports whether a value is nothing but its packed form.
func (m *model) packsWhole() bool { return m.PointerFree && len(m.Refs) == 0 }

// view returns the packed form of n flat values: their own memory if it can.
func (m *model) view(buffer *[]byte, p unsafe.Pointer, n int) []byte {
	if m.Gapless {
		return m.Memory(p, n)
	}
	*buffer = m.Pack((*buffer)[:0], p, n)
	return *buffer
}

// batch returns how many values of a width to handle at a time.
func batch(width int) int { return max(1, maxBlock/max(width, 1)) }

func (e *encoder) flat(m *model, p unsafe.Pointer, n int) {
	for i, step := 0, batch(m.Width); i < n; i += step {
		e.bytes(m.view(&e.packed, m.At(p, i), min(step, n-i)))
	}
}

func (e *encoder) values(t *outType, p unsafe.Pointer, n int) {
	if t.model.packsWhole() {
		e.flat(t.model, p, n)
		return
	}
	for i := range n {
		if !t.PointerFree {
			e.sized(encode(t.Component, t.At(p, i)))
			continue
		}
		e.flat(t.model, t.At(p, i), 1)
		for j, elem := range t.model.elems {
			e.checkOwner(t, *t.Refs[j].In(t.At(p, i)))
			items, count := listAt(t.Component, t.At(p, i), j)
			e.count(count)
			e.flat(elem, items, count)
		}
	}
}

// checkOwner refuses a list that would behave differently once loaded.
func (e *encoder) checkOwner(t *outType, ref schema.Ref) {
	if ref == (schema.Ref{}) {
		return
	}
	word, bit := int(ref.Slot/64), uint64(1)<<(ref.Slot%64)
	valid := e.world.Heap.Valid(ref)
	for valid && len(e.listsSeen) <= word {
		e.listsSeen = append(e.listsSeen, 0)
	}
	if !valid || e.listsSeen[word]&bit != 0 {
		fail("a Text or List in a %v is stale or in two values, as when one is assigned through a pointer; copy such a value with Set", t.Go)
	}
	e.listsSeen[word] |= bit
}

// listAt returns the items of a value's i-th list. A stale list has none.
func listAt(c *store.Component, p unsafe.Pointer, i int) (items unsafe.Pointer, n int) {
	content := c.World.Heap.Bytes(*c.Refs[i].In(p))
	return unsafe.Pointer(unsafe.SliceData(content)), len(content) / c.Refs[i].Elem.Size
}

func encode(c *store.Component, p unsafe.Pointer) []byte {
	data, err := c.Encode(p)
	if err != nil {
		fail("encoding a %v: %w", c.Go, err)
	}
	if len(data) > maxSize {
		fail("a %v encodes to %d bytes, and the limit is %d", c.Go, len(data), maxSize)
	}
	return data
}

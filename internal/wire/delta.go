package wire

import (
	"bytes"
	"io"
	"slices"
	"unsafe"

	"github.com/basalt/basalt/internal/digest"
	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/schema"
	"github.com/basalt/basalt/internal/store"
)

// A delta is a checkpoint in which each row is predicted by the same entity's row
// in the base. It names rows by entity and types by name, so it holds for every
// world with the base's state.

// WriteDelta writes what turns base into target.
func WriteDelta(dst io.Writer, base, target *store.World) error {
	e := encoder{form: delta, world: target, base: base}
	return try(func() { e.message(dst, everything(target)) })
}

// fingerprint covers all that a delta takes from its base.
func fingerprint(w *store.World, version byte) [3]uint64 {
	checksum := digest.World
	if version == 1 {
		checksum = digest.WorldVersion1
	}
	return [...]uint64{checksum(w), uint64(w.Index.Fresh), freeIDs(w)}
}

func (d *decoder) checkBase() {
	if [...]uint64{d.word(), d.word(), d.word()} != fingerprint(d.world, d.version) {
		d.discard() // so that the sender can follow it with a checkpoint
		check(ErrWrongBase)
	}
	d.unpredicted = d.world.Index.Live
}

func (e *encoder) findBaseTypes() {
	names := directoryOf(e.base)
	for _, t := range e.types {
		t.base = names.find(t.name, t.model.shape)
		if c := t.base; c != nil && (c.Type != t.Type || !c.PointerFree && c.Encode == nil) {
			fail("the two snapshots define the %v %q differently, or two types have that name", t.Kind, t.Label())
		}
	}
}

// span is the rows of a piece from row on, and where they are in the base. Its
// Chunk is nil if they are not there.
type span struct {
	store.Stretch
	row int
}

// values returns the span's values in the base, or nil if it has none.
func (s span) values(c *store.Component) unsafe.Pointer {
	if c == nil || s.Chunk == nil || c.Data(s.Chunk) == nil {
		return nil
	}
	return c.Value(s.Chunk, s.Start)
}

// appendSpan joins neighbours that are both new.
func appendSpan(spans []span, s span) []span {
	if last := len(spans) - 1; last >= 0 && s.Chunk == nil && spans[last].Chunk == nil {
		spans[last].Len += s.Len
		return spans
	}
	return append(spans, s)
}

func (e *encoder) predictHandles(handles []entity.Handle) {
	e.spans = e.spans[:0]
	for row := 0; row < len(handles); {
		e.word(uint64(handles[row]))
		ch, start := e.base.Locate(handles[row])
		n := 1
		if ch != nil {
			n = commonPrefix(handleBytes(handles[row:]), handleBytes(ch.Handles[start:ch.Len])) / 8
			e.count(n)
		}
		e.spans = appendSpan(e.spans, span{store.Stretch{Chunk: ch, Start: start, Len: n}, row})
		row += n
	}
}

func (d *decoder) predictHandles(chunk *store.Chunk) {
	handles := chunk.Handles[:chunk.Len]
	d.spans = d.spans[:0]
	for row := 0; row < len(handles); {
		handles[row] = entity.Handle(d.word())
		ch, start := d.world.Locate(handles[row])
		n := 1
		if ch != nil {
			n = d.count("a span's length", 1, min(len(handles)-row, ch.Len-start, d.unpredicted))
			if d.unpredicted -= n; n < len(handles) || start > 0 || !d.draft.BorrowHandles(chunk, ch) {
				copy(handles[row:row+n], ch.Handles[start:])
			}
		}
		d.spans = appendSpan(d.spans, span{store.Stretch{Chunk: ch, Start: start, Len: n}, row})
		row += n
	}
}

// predictSwitches returns, in buffer, a bit for each row of the spans in which c is off.
func predictSwitches(buffer []byte, c *store.Component, spans []span) []byte {
	last := spans[len(spans)-1]
	buffer = zeroed(buffer, (last.row+last.Len+7)/8)
	for _, s := range spans {
		if c == nil || s.Chunk == nil || c.Data(s.Chunk) == nil || c.Column(s.Chunk).Off == nil {
			continue
		}
		i, col := 0, c.Column(s.Chunk)
		for ; s.Start%64 == 0 && s.row%64 == 0 && i+64 <= s.Len; i += 64 {
			le.PutUint64(buffer[(s.row+i)/8:], col.Off.Mask[(s.Start+i)/64])
		}
		for ; i < s.Len; i++ {
			if col.IsOff(s.Start + i) {
				buffer[(s.row+i)/8] |= 1 << ((s.row + i) % 8)
			}
		}
	}
	return buffer
}

func zeroed(buffer []byte, n int) []byte {
	buffer = slices.Grow(buffer[:0], n)[:n]
	clear(buffer)
	return buffer
}

// changes writes how the n values at p differ from those at old.
func (e *encoder) changes(t *outType, p, old unsafe.Pointer, n int) {
	if t.model.packsWhole() {
		e.patch(t.model.view(&e.before, old, n), t.model.view(&e.packed, p, n), t.Type)
		return
	}
	done := 0
	for i := 0; i < n; i++ {
		if t.PointerFree {
			if i += t.identical(t.At(p, i), t.At(old, i), n-i); i == n {
				break
			}
		}
		if !e.same(t, t.At(p, i), t.At(old, i)) {
			e.count(i + 1 - done)
			e.values(t, t.At(p, i), 1)
			done = i + 1
		}
	}
	e.count(0)
}

// identical returns how many of n flat values, from the first, have the bytes and the lists' bytes
// of those at old. That is quick to see, but others may be the same too.
func (t *outType) identical(p, old unsafe.Pointer, n int) int {
	for done := 0; done < n; {
		// A stretch at a time, or each changed list would cost a look at all that follows.
		end := min(done+64, n)
		equal := done + commonPrefix(t.Memory(t.At(p, done), end-done), t.Memory(t.At(old, done), end-done))/t.Size
		for i := done; i < equal; i++ {
			for _, f := range t.Refs {
				if ref := *f.In(t.At(p, i)); ref != (schema.Ref{}) && !bytes.Equal(t.World.Heap.Bytes(ref), t.base.World.Heap.Bytes(ref)) {
					return i
				}
			}
		}
		if done = equal; equal < end {
			return equal
		}
	}
	return n
}

func (e *encoder) same(t *outType, p, old unsafe.Pointer) bool {
	if !t.PointerFree {
		e.before = append(e.before[:0], encode(t.base, old)...) // Encode may reuse its result
		return bytes.Equal(e.before, encode(t.Component, p))
	}
	same := bytes.Equal(t.model.view(&e.before, old, 1), t.model.view(&e.packed, p, 1))
	for i := 0; same && i < len(t.Refs); i++ {
		was, m := listAt(t.base, old, i)
		is, n := listAt(t.Component, p, i)
		same = m == n && bytes.Equal(t.model.elems[i].view(&e.before, was, n), t.model.elems[i].view(&e.packed, is, n))
	}
	return same
}

// changes makes the n values at p from those at old and the input.
func (d *decoder) changes(t *inType, p, old unsafe.Pointer, n int) {
	switch {
	case t.Gapless:
		t.Copy(p, old, n)
		d.patch(t.Memory(p, n))
		t.model.checkBools(t.Memory(p, n))
	case t.model.packsWhole():
		d.packed = t.Pack(d.packed[:0], old, n)
		d.patch(d.packed)
		t.model.unpack(t.Memory(p, n), d.packed)
	default:
		d.replacements(t, p, old, n)
	}
}

func (d *decoder) replacements(t *inType, p, old unsafe.Pointer, n int) {
	for i := 0; ; i++ {
		step := d.count("the distance to a changed value", 0, n-i)
		end := i + step - 1
		if step == 0 {
			end = n
		}
		if i < end {
			d.duplicate(t, t.At(p, i), t.At(old, i), end-i)
			i = end
		}
		if step == 0 {
			return
		}
		d.values(t, t.At(p, i), 1)
	}
}

// duplicate makes the n values that saving and loading those at old would.
func (d *decoder) duplicate(t *inType, p, old unsafe.Pointer, n int) {
	if !t.PointerFree {
		for i := range n {
			d.decode(t, t.At(p, i), encode(t.Component, t.At(old, i)))
		}
		return
	}
	t.Copy(p, old, n)
	for i := 0; i < n; i++ {
		if i += t.WithoutBuffers(t.At(p, i), n-i); i < n {
			d.copyLists(t.model, t.At(p, i))
		}
	}
}

// borrow takes a column of the piece from the base without a copy, if it is unchanged.
func (d *decoder) borrow(t *inType) bool {
	s := d.spans[0]
	old := s.values(t.Component)
	if len(d.spans) > 1 || s.Start > 0 || old == nil || !t.PointerFree || !d.atNoChanges() {
		return false
	}
	// The draft has a heap of its own, so no list can stay.
	if t.WithoutBuffers(old, s.Len) < s.Len || !d.draft.BorrowColumn(t.draft, d.piece[0].Chunk, t.Component, s.Chunk) {
		return false
	}
	d.number()
	return true
}

// atNoChanges reports whether the input is known to go on with the 0 that ends a list of changes.
func (d *decoder) atNoChanges() bool { return len(d.rest) > 0 && d.rest[0] == 0 }

package wire

import (
	"unsafe"

	"github.com/basalt/basalt/internal/owned"
	"github.com/basalt/basalt/internal/schema"
	"github.com/basalt/basalt/internal/store"
)

// values reads n values into p, which is zero if the type has pointers.
func (d *decoder) values(t *inType, p unsafe.Pointer, n int) {
	if t.model.packsWhole() && !t.converted {
		d.flat(t.model, t.Memory(p, n))
		return
	}
	for i := range n {
		switch p := t.At(p, i); {
		case t.migration != nil:
			d.migrate(t, p)
		case t.converted:
			d.convert(t, p)
		case t.PointerFree:
			d.withLists(t.model, p, d.heap)
		default:
			d.decode(t, p, d.sized("an encoded value's length"))
		}
	}
}

// flat fills memory with values that were saved in m's own shape.
func (d *decoder) flat(m *model, memory []byte) {
	if m.Gapless {
		d.fill(memory)
		m.checkBools(memory)
		return
	}
	for len(memory) > 0 {
		n := min(len(memory)/m.Size, batch(m.Width))
		m.unpack(memory[:n*m.Size], d.bytes(n*m.Width))
		memory = memory[n*m.Size:]
	}
}

func (m *model) unpack(memory, packed []byte) {
	m.checkBools(packed)
	if at, ok := m.Unpack(memory, packed); !ok {
		_, path, _ := m.shape.leafAt(at)
		fail("a saved %v%s does not fit in 32 bits, its size on this platform", m.Go, path)
	}
}

// checkBools refuses any byte but 0 and 1, since compiled code relies on that.
func (m *model) checkBools(packed []byte) {
	for _, s := range m.Bools {
		var all byte
		for at := s.Packed; at < len(packed); at += m.Width {
			for _, b := range packed[at:][:s.Size] {
				all |= b
			}
		}
		if all > 1 {
			corrupt("a bool in a %v is neither true nor false", m.Go)
		}
	}
}

// withLists reads a flat value that was saved in m's own shape.
func (d *decoder) withLists(m *model, p unsafe.Pointer, heap *owned.Heap) {
	d.flat(m, m.Memory(p, 1))
	for i, elem := range m.elems {
		d.list(m.Refs[i].In(p), heap, elem, elem.shape)
	}
}

func (d *decoder) listLength(saved *shape) int {
	return d.count("a list's length", 0, maxSize/saved.width)
}

// list replaces the contents of ref with items of the saved shape.
func (d *decoder) list(ref *schema.Ref, heap *owned.Heap, elem *model, saved *shape) {
	left, same := d.listLength(saved), saved == elem.shape || saved.equal(elem.shape)
	d.splice(heap, ref, 0, nil)
	for size := 0; left > 0; {
		n := min(left, batch(max(saved.width, elem.Width)))
		packed := d.bytes(n * saved.width)
		if !same {
			d.other = zeroed(d.other, n*elem.Width)
			for i := range n {
				d.overlay(nil, saved, elem.shape, packed[i*saved.width:], d.other[i*elem.Width:], 0)
			}
			packed = d.other
		}
		d.items = zeroed(d.items, n*elem.Size)
		elem.unpack(d.items, packed)
		d.splice(heap, ref, size, d.items)
		size, left = size+len(d.items), left-n
	}
}

// splice is Heap.Splice with a note of what a failed import must free.
func (d *decoder) splice(heap *owned.Heap, ref *schema.Ref, keep int, tail []byte) {
	old := *ref
	check(heap.Splice(ref, keep, tail, true))
	if *ref != old && d.form == export {
		d.lists = append(d.lists, *ref)
	}
}

// copyLists replaces a value's lists, which are the world's, with copies for the draft.
func (d *decoder) copyLists(m *model, p unsafe.Pointer) {
	for _, f := range m.Refs {
		heap, ref := d.world.Heap.Resolve(f.In(p))
		content := heap.Bytes(*ref)
		*f.In(p) = schema.Ref{}
		d.splice(d.heap, f.In(p), 0, content)
	}
}

func (d *decoder) decode(t *inType, p unsafe.Pointer, data []byte) {
	if err := t.Decode(p, data); err != nil {
		fail("decoding a %v: %w", t.Go, err)
	}
	d.note(t, p)
}

// note remembers a value that a callback has made, for its destructor. One with pointers
// is on the Go heap, so p outlasts the draft.
func (d *decoder) note(t *inType, p unsafe.Pointer) {
	if t.Destroy == nil || !t.Kind.Lifecycle {
		return
	}
	if t.PointerFree {
		kept := t.Alloc(1)
		t.Copy(kept, p, 1)
		p = kept
	}
	d.made = append(d.made, store.Value{Of: t.Component, Data: p})
}

// charge vets n values that are about to be made on the Go heap, which the world's limit
// does not cover. What goes far beyond the input so far must fit in the limit too.
func (d *decoder) charge(t *inType, n int) {
	const freePerValue, freePerByte, slack = 256, 16, 2 * maxBlock
	d.charged += int64(n) * int64(max(0, t.Size-freePerValue))
	if excess := d.charged - freePerByte*d.size - int64(t.Size) - slack; excess > 0 {
		check(d.world.Arena.Check(excess))
	}
}

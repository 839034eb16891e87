package cluster

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/basalt/basalt/ecs"
)

// A parcel is all that one tile sends another in a step, as sections. It comes from the same program, so it
// is trusted, and is never stored.

type parcel struct {
	from int
	data []byte
}

const (
	rowsSection = iota
	exportSection
	borderSection
)

func appendNumbers(dst []byte, numbers ...int) []byte {
	for _, n := range numbers {
		dst = binary.AppendUvarint(dst, uint64(n))
	}
	return dst
}

func appendSized(dst, data []byte) []byte { return append(appendNumbers(dst, len(data)), data...) }

// reader undoes those two.
type reader []byte

func (r *reader) number() int {
	v, n := binary.Uvarint(*r)
	*r = (*r)[n:]
	return int(v)
}

func (r *reader) take(n int) (data []byte) {
	data, *r = (*r)[:n], (*r)[n:]
	return data
}

func (r *reader) sized() []byte { return r.take(r.number()) }

// outgoing is a parcel that is being filled.
type outgoing struct {
	data    []byte
	batches []batch
	byKey   map[string]int
	last    int
	key     []byte
}

// batch is entities with the same components, switches and shared values.
type batch struct {
	key, header []byte
	rows        int
	components  []ecs.Raw // those with a column
	columns     [][]byte
}

func (o *outgoing) reset() {
	o.data, o.batches, o.last = o.data[:0], o.batches[:0], 0
	clear(o.byKey)
}

func (o *outgoing) section(kind int, data []byte) {
	o.data = appendSized(appendNumbers(o.data, kind), data)
}

// A component's state in a batch.
const (
	absent = iota
	on
	off
)

// add appends a row with those of the components that an entity has, and some tags.
func (o *outgoing) add(e ecs.Entity, components []ecs.Raw, tags ...ecs.Raw) *batch {
	o.key = append(o.key[:0], byte(len(tags)))
	for _, r := range components {
		state := stateOf(r, e)
		if o.key = append(le.AppendUint32(o.key, uint32(r.ID())), state); state != absent && r.Shared() {
			o.key = append(o.key, r.Bytes(e)...)
		}
	}
	if len(o.batches) == 0 || !bytes.Equal(o.batches[o.last].key, o.key) {
		var known bool
		if o.last, known = o.byKey[string(o.key)]; !known {
			o.begin(e, components, tags)
		}
	}
	b := &o.batches[o.last]
	for i, r := range b.components {
		b.columns[i] = append(b.columns[i], r.Bytes(e)...)
	}
	b.rows++
	return b
}

func stateOf(r ecs.Raw, e ecs.Entity) byte {
	if r.Enabled(e) {
		return on
	} else if r.Has(e) {
		return off
	}
	return absent
}

// sharing tells a shared component from the ordinary one of its type.
func sharing(r ecs.Raw) byte {
	if r.Shared() {
		return 1
	}
	return 0
}

// begin starts a batch, in the memory of an earlier step's if there is one.
func (o *outgoing) begin(e ecs.Entity, components, tags []ecs.Raw) {
	if o.byKey == nil {
		o.byKey = map[string]int{}
	}
	o.last = len(o.batches)
	o.batches, o.byKey[string(o.key)] = slices.Grow(o.batches, 1)[:o.last+1], o.last
	b := &o.batches[o.last]
	b.key, b.header, b.rows, b.components = append(b.key[:0], o.key...), b.header[:0], 0, b.components[:0]
	name := func(r ecs.Raw, state byte) {
		b.header = append(append(appendNumbers(b.header, len(r.Name())), r.Name()...), sharing(r), state)
	}
	for _, r := range components {
		if state := stateOf(r, e); state == absent {
			continue
		} else if name(r, state); r.Shared() {
			b.header = append(b.header, r.Bytes(e)...)
		} else {
			b.components = append(b.components, r)
		}
	}
	for _, r := range tags {
		name(r, on)
	}
	b.columns = slices.Grow(b.columns[:0], len(b.components))[:len(b.components)]
	for i := range b.columns {
		b.columns[i] = b.columns[i][:0]
	}
}

// seal returns the parcel's bytes.
func (o *outgoing) seal() []byte {
	for _, b := range o.batches {
		o.data = appendNumbers(appendSized(appendNumbers(o.data, rowsSection), b.header), b.rows)
		for _, column := range b.columns {
			o.data = append(o.data, column...)
		}
	}
	return o.data
}

// unpack takes in the parcels, in the order of the tiles that sent them.
func (t *tile) unpack() error {
	t.arriving = true
	defer func() { t.arriving, t.inbox = false, slices.Delete(t.inbox, 0, len(t.inbox)) }()
	slices.SortFunc(t.inbox, func(a, b parcel) int { return a.from - b.from })
	for _, p := range t.inbox {
		for r := reader(p.data); len(r) > 0; {
			var err error
			switch kind, data := r.number(), r.sized(); kind {
			case rowsSection:
				err = t.unpackRows(data, &r)
			case exportSection:
				if _, err = t.world.Import(bytes.NewReader(data)); err == nil {
					err = t.packed.RemoveAll(t.exported)
				}
			case borderSection:
				slab := reader(data)
				t.borders[slab.number()].unpack(slab)
			}
			if err != nil {
				return fmt.Errorf("taking in entities from tile %d: %w", p.from, err)
			}
		}
	}
	return nil
}

// arrivalKind is what a batch's header stands for in this tile.
type arrivalKind struct {
	archetype *ecs.Archetype
	columns   []ecs.Raw
}

func (t *tile) kindOf(header reader) (k arrivalKind, _ error) {
	if known, ok := t.kinds[string(header)]; ok {
		return known, nil
	}
	key, all := string(header), t.world.Catalog().Components
	var terms []ecs.Term
	for len(header) > 0 {
		name, shared := string(header.sized()), header.take(1)[0]
		found := slices.DeleteFunc(slices.Clone(all), func(r ecs.Raw) bool { return r.Name() != name || sharing(r) != shared })
		if len(found) != 1 {
			return k, fmt.Errorf("this tile has no component %s, or several; get each handle in Config.Setup, and give like-named types names of their own", name)
		}
		r := found[0]
		term := ecs.Term(r)
		if header.take(1)[0] == off {
			term = ecs.StartsOff(r)
		}
		if r.Shared() {
			value, err := r.With(header.take(r.Layout().Size))
			if term = value; err != nil {
				return k, err
			}
		} else {
			k.columns = append(k.columns, r)
		}
		terms = append(terms, term)
	}
	if len(t.kinds) == 0 || len(t.kinds) > 256 {
		t.kinds = map[string]arrivalKind{}
	}
	k.archetype = t.world.Archetype(terms...)
	t.kinds[key] = k
	return k, nil
}

func (t *tile) unpackRows(header []byte, r *reader) error {
	k, err := t.kindOf(header)
	if err != nil {
		return err
	}
	rows, done, data := r.number(), 0, *r
	for _, c := range k.columns {
		r.take(rows * c.Layout().Size)
	}
	return k.archetype.SpawnN(rows, func(chunk ecs.Chunk) {
		columns := data
		for _, c := range k.columns {
			size := c.Layout().Size
			copy(c.Write(chunk), columns.take(rows * size)[done*size:])
		}
		done += chunk.Len()
	})
}

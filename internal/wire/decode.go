package wire

import (
	"io"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/owned"
	"github.com/basalt/basalt/internal/schema"
	"github.com/basalt/basalt/internal/store"
	"github.com/basalt/basalt/internal/unwind"
)

// decoder reads one message into a draft.
type decoder struct {
	*input
	form     form
	world    *store.World
	draft    store.Draft
	kinds    []*store.Kind
	dropped  []string                  // the saved fields that are gone
	imported map[uint32]importedEntity // by the index that it was saved with
	charged  int64                     // see charge
	stamped  []*inType                 // see encoder
	types    []*inType
	rows     int // promised by the tables so far
	// unpredicted is how many of a base's rows a delta has yet to use.
	unpredicted int

	// heap takes the lists: the draft's, or in an import the world's. What a failure
	// must undo beside the draft is the lists made in the world's, and the values
	// that callbacks made.
	heap  *owned.Heap
	lists []schema.Ref
	made  []store.Value
	done  bool

	piece                []store.Stretch
	spans                []span
	refs                 []schema.Ref
	packed, items, other []byte
}

// Reader reads messages into a world.
type Reader struct {
	World *store.World
	// Kinds are all that this release has.
	Kinds []*store.Kind
	// Dropped is set by a successful read to the saved fields that the types no longer have.
	Dropped *[]string
}

func (r Reader) decoder(f form) *decoder {
	d := &decoder{form: f, world: r.World, draft: store.NewDraft(r.World), kinds: r.Kinds}
	if d.heap = &d.draft.Heap; f == export {
		d.heap = &r.World.Heap
	}
	return d
}

// Load replaces the world's state with a checkpoint's, or returns an error and leaves it.
// committed is called once nothing can fail.
func (r Reader) Load(src io.Reader, committed func()) error {
	return r.replace(checkpoint, src, committed)
}

// ApplyDelta is Load for a delta.
func (r Reader) ApplyDelta(src io.Reader, committed func()) error {
	return r.replace(delta, src, committed)
}

func (r Reader) replace(f form, src io.Reader, committed func()) error {
	d := r.decoder(f)
	defer d.undo()
	if err := try(func() { d.message(src) }); err != nil {
		return err
	}
	d.done, *r.Dropped = true, d.dropped
	d.draft.Replace(d.world, committed)
	return nil
}

func (d *decoder) undo() {
	if d.done {
		return
	}
	defer func() {
		d.draft.Discard()
		for _, ref := range d.lists {
			d.heap.Free(ref)
		}
	}()
	holder := d.draft.World // of the values' lists
	if d.form == export {
		holder = d.world
	}
	d.world.Hold()
	defer d.world.Release()
	unwind.Each(len(d.made), func(i int) {
		c := d.made[i].Of
		holder.Call(c.Destroy, c.Definition, c.Type, d.made[i].Data)
	})
}

func (d *decoder) message(src io.Reader) {
	d.world.Hold()
	defer d.world.Release()
	if d.input = newInput(src, d.form); d.form == delta {
		d.checkBase()
	}
	d.readCatalog()
	for range d.count("the number of tables", 0, entity.Max) {
		d.table()
	}
	if d.form == export {
		d.renumber()
	} else {
		d.index()
		d.auditLinks()
		for _, t := range d.types {
			t.installCursors()
		}
	}
	switch {
	case d.version == 1 && d.form != export:
		d.globalsOfVersion1()
	case d.version == 1:
	case d.form != export:
		d.timeline()
		fallthrough
	default:
		d.sections()
	}
	d.end()
}

func (d *decoder) auditLinks() {
	if d.draft.HasTreeOf(d.world) {
		return
	}
	if err := d.draft.Tree.Audit(); err != nil {
		corrupt("%w", err)
	}
}

// members reads what a table is made of. It returns the table, its types with
// columns, and the most rows in a piece.
func (d *decoder) members() (table *store.Table, columns []*inType, most int) {
	var values []store.Value
	next, mayRepeat := 0, false
	most = store.MaxRows
	for range d.count("a table's number of types", 0, len(d.types)) {
		i := d.count("a table's type", next, len(d.types)-1)
		t, v := d.types[i], store.Value{Of: d.types[i].draft}
		switch next = i + 1; t.Kind {
		case store.PerEntity:
			columns, most = append(columns, t), min(most, batch(t.saved.width))
		case store.Shared:
			d.charge(t, 2) // the group keeps a copy
			v.Data = t.Alloc(1)
			d.values(t, v.Data, 1)
			mayRepeat = mayRepeat || t.converted // distinct values may have become equal
		default:
			corrupt("a table holds the %v %v", t.Kind, t.Go)
		}
		values = append(values, v)
	}
	if table = d.draft.TableOf(values); table.Len() > 0 && !mayRepeat {
		corrupt("a table is there twice")
	}
	return table, columns, most
}

func (d *decoder) table() {
	table, columns, most := d.members()
	left := d.count("a table's number of rows", 1, entity.Max-d.rows)
	d.rows += left
	check(d.draft.Afford(table, left))
	for left > 0 {
		n := d.count("a piece's number of rows", 1, min(left, most))
		for _, t := range columns {
			if !t.PointerFree {
				d.charge(t, n)
			}
		}
		var err error
		d.piece, err = d.draft.Extend(d.piece[:0], table, n, left)
		check(err)
		left -= n
		// A piece is a chunk again unless a type has changed its size.
		var chunk *store.Chunk
		if len(d.piece) == 1 && d.piece[0].Start == 0 && (n == table.Rows || left == 0) {
			chunk = d.piece[0].Chunk
		}
		d.handles(n, chunk)
		for _, t := range columns {
			d.column(t)
			d.switches(t)
			d.stamps(t, chunk != nil)
		}
		d.valuesOfChunk(chunk)
		for _, t := range d.stamped {
			d.stamps(t, chunk != nil)
		}
	}
}

func (d *decoder) handles(n int, chunk *store.Chunk) {
	if d.form == delta {
		if chunk == nil {
			corrupt("a delta's pieces are not this world's chunks")
		}
		d.predictHandles(chunk)
		return
	}
	d.spans = append(d.spans[:0], span{Stretch: store.Stretch{Len: n}})
	for _, s := range d.piece {
		d.fill(handleBytes(s.Handles()))
	}
}

func (d *decoder) column(t *inType) {
	if d.form != delta {
		for _, s := range d.piece {
			d.values(t, t.draft.Value(s.Chunk, s.Start), s.Len)
		}
		return
	}
	if !t.model.stored() || d.borrow(t) {
		return
	}
	for _, s := range d.spans {
		if p, old := t.draft.Value(d.piece[0].Chunk, s.row), s.values(t.Component); old != nil {
			d.changes(t, p, old, s.Len)
		} else {
			d.values(t, p, s.Len)
		}
	}
}

func (d *decoder) switches(t *inType) {
	d.packed = predictSwitches(d.packed, t.Component, d.spans)
	off := d.packed
	if d.patch(off); commonPrefix(off, allOn[:]) == len(off) {
		return
	}
	i := 0
	for _, s := range d.piece {
		row := s.Start
		for ; i%8 == 0 && row+64 <= s.Start+s.Len; row, i = row+64, i+64 {
			t.draft.SwitchRows(store.Stretch{Chunk: s.Chunk, Start: row, Len: 64}, []uint64{^le.Uint64(off[i/8:])})
		}
		for ; row < s.Start+s.Len; row, i = row+1, i+1 {
			if off[i/8]>>(i%8)&1 != 0 {
				t.draft.Switch(s.Chunk, row, 1, true)
			}
		}
	}
	if i%8 != 0 && off[i/8]>>(i%8) != 0 {
		corrupt("a switch lies past the last row")
	}
}

var allOn [store.MaxRows / 8]byte

// valuesOfChunk drops the values if there is no chunk for them.
func (d *decoder) valuesOfChunk(chunk *store.Chunk) {
	for last := 0; ; {
		i := d.count("a chunk value's type", 0, len(d.types))
		if i == 0 {
			return
		}
		t := d.types[i-1]
		if i <= last || t.Kind != store.PerChunk {
			corrupt("the %v %v is out of place among a chunk's values", t.Kind, t.Go)
		}
		d.charge(t, 1)
		var p unsafe.Pointer
		if last = i; chunk != nil {
			p = t.draft.ChunkValue(chunk)
		} else {
			p = t.Alloc(1)
		}
		d.values(t, p, 1)
	}
}

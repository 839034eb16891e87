package wire

import (
	"io"
	"slices"
	"sync"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/store"
)

// Export writes some rows of w, which are in iteration order.
func Export(dst io.Writer, w *store.World, rows []store.Stretch) error {
	var tables []selection
	for _, s := range rows {
		if len(tables) == 0 || tables[len(tables)-1].Table != s.Chunk.Table {
			tables = append(tables, selection{Table: s.Chunk.Table})
		}
		t := &tables[len(tables)-1]
		t.rows, t.pieces = t.rows+s.Len, append(t.pieces, s)
	}
	e := encoder{form: export, world: w, exported: sync.OnceValue(func() map[entity.Handle]bool { return setOf(rows) })}
	return try(func() {
		checkWholeTrees(w, rows)
		e.message(dst, tables)
	})
}

func setOf(rows []store.Stretch) map[entity.Handle]bool {
	set := map[entity.Handle]bool{}
	for _, s := range rows {
		for _, e := range s.Handles() {
			set[e] = true
		}
	}
	return set
}

func checkWholeTrees(w *store.World, rows []store.Stretch) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(s store.Stretch) bool { return !s.Chunk.Table.Linked })
	inside := setOf(rows)
	for _, s := range rows {
		for _, e := range s.Handles() {
			links := w.Tree.Of(e)
			for _, relative := range [...]entity.Handle{links.Parent, links.First, links.Next} {
				if relative != 0 && !inside[relative] {
					fail("the entity %v is in the export and %v, of the same hierarchy, is not; "+
						"export whole trees, or part them first with SetParent", e.Text(), relative.Text())
				}
			}
		}
	}
}

// Import spawns an export's entities, or none, and returns their new handles
// by their old ones.
func Import[E ~uint64](r Reader, src io.Reader) (map[E]E, error) {
	d := r.decoder(export)
	defer d.undo()
	var renamed map[E]E
	err := try(func() {
		d.message(src)
		renamed = rename[E](d)
		check(d.draft.Join(r.World, func() { d.lists, d.made, *r.Dropped = nil, nil, d.dropped }))
	})
	if err != nil {
		return nil, err
	}
	return renamed, nil
}

// importedEntity has an entity's handles in the message and in the draft.
type importedEntity struct{ saved, draft entity.Handle }

// renumber gives the draft's entities handles of its own, with which the hierarchy is checked.
func (d *decoder) renumber() {
	d.imported = make(map[uint32]importedEntity, d.rows)
	first := d.draft.Index.Fresh
	for t := range d.draft.Live.All {
		for _, ch := range t.Chunks {
			for _, e := range ch.Handles[:ch.Len] {
				if e < entity.Generation || e >= entity.Provisional || d.imported[uint32(e)].saved != 0 {
					corrupt("the entity %#x is malformed or there twice", e)
				}
				d.imported[uint32(e)] = importedEntity{e, first + entity.Handle(len(d.imported))}
			}
		}
	}
	check(d.draft.ReserveIndex(1 + d.rows))
	d.draft.Renumber()
	d.remap(true, func(e entity.Handle) entity.Handle {
		if d.imported[uint32(e)].saved != e {
			corrupt("a hierarchy leaves the export")
		}
		return d.imported[uint32(e)].draft
	})
	d.auditLinks()
}

// rename rewrites the handles in the draft to those that its entities will get.
func rename[E ~uint64](d *decoder) map[E]E {
	upcoming := d.world.Index.Upcoming(nil, d.rows)
	own := func(e entity.Handle) entity.Handle { return upcoming[uint32(e)-1] }
	stored := func(e entity.Handle) entity.Handle {
		if known := d.imported[uint32(e)]; known.saved == e && e != 0 {
			return own(known.draft)
		}
		return 0
	}
	d.remap(true, own)
	d.remap(false, stored)
	for _, c := range d.draft.Stateful {
		c.State.(store.EntityState).Remap(own, stored)
	}
	renamed := make(map[E]E, d.rows)
	for _, e := range d.imported {
		renamed[E(e.saved)] = E(own(e.draft))
	}
	return renamed
}

// remap rewrites every handle but 0, in the hierarchy or else in the other types.
func (d *decoder) remap(hierarchy bool, to func(entity.Handle) entity.Handle) {
	groups := map[*store.Group]bool{} // tables share them
	for t := range d.draft.Live.All {
		for _, c := range t.Members {
			switch {
			case c.Builtin() != hierarchy:
			case c.Kind == store.PerEntity:
				for _, ch := range t.Chunks {
					d.remapValues(c, c.Data(ch), ch.Len, to)
				}
			case !groups[t.Group(c)]:
				groups[t.Group(c)] = true
				d.remapValues(c, t.Group(c).Data, 1, to)
			}
		}
	}
}

func (d *decoder) remapValues(c *store.Component, p unsafe.Pointer, n int, to func(entity.Handle) entity.Handle) {
	// Only the bytes of handles are written, so the value may hold pointers.
	remapMemory(c.Memory(p, n), c.Size, c.Entities, to)
	for _, f := range c.Refs {
		for i := 0; i < n && len(f.Elem.Entities) > 0; i++ {
			remapMemory(d.heap.Bytes(*f.In(c.At(p, i))), f.Elem.Size, f.Elem.Entities, to)
		}
	}
}

func remapMemory(memory []byte, size int, offsets []int, to func(entity.Handle) entity.Handle) {
	for _, at := range offsets {
		for ; at < len(memory); at += size {
			if e := entity.Handle(le.Uint64(memory[at:])); e != 0 {
				le.PutUint64(memory[at:], uint64(to(e)))
			}
		}
	}
}

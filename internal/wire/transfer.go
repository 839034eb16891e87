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

// rename rewrites the handles in the draft's values to those that its entities will
// get. The hierarchy goes by way of the draft's own, to be checked.
func rename[E ~uint64](d *decoder) map[E]E {
	renamed := make(map[E]E, d.rows)
	first := d.draft.Index.Fresh
	for t := range d.draft.Live.All {
		for _, ch := range t.Chunks {
			for _, e := range ch.Handles[:ch.Len] {
				if e < entity.Generation || e >= entity.Provisional || renamed[E(e)] != 0 {
					corrupt("the entity %#x is malformed or there twice", e)
				}
				renamed[E(e)] = E(first) + E(len(renamed))
			}
		}
	}
	check(d.draft.ReserveIndex(1 + d.rows))
	d.draft.Renumber()
	lookUp := func(e entity.Handle) entity.Handle { return entity.Handle(renamed[E(e)]) }
	d.remap(true, func(e entity.Handle) entity.Handle {
		if lookUp(e) == 0 {
			corrupt("a hierarchy leaves the export")
		}
		return lookUp(e)
	})
	d.auditLinks()

	upcoming := d.world.Index.Upcoming(d.rows)
	d.remap(true, func(e entity.Handle) entity.Handle { return upcoming[e-first] })
	for old, e := range renamed {
		renamed[old] = E(upcoming[e-E(first)])
	}
	d.remap(false, lookUp)
	for _, c := range d.draft.Stateful {
		c.State.(store.EntityState).Remap(lookUp)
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

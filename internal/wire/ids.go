package wire

import (
	"slices"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/store"
)

func (e *encoder) index() {
	x := &e.world.Index
	e.word(uint64(x.Fresh))
	free, kept := x.FreeList(), 0
	if e.form == delta {
		kept = commonTail(free, e.base.Index.FreeList())
		e.count(kept)
	}
	e.count(free.Left - kept)
	for free.Left > kept {
		e.word(uint64(free.Next()))
	}
	e.count(x.Retired)
	for i := 1; x.Retired > 0 && i < x.Used(); i++ {
		if x.Records[i] == 0 {
			e.word(uint64(i))
		}
	}
}

func (d *decoder) index() {
	fresh := entity.Handle(d.word())
	room := entity.Max - d.rows
	var kept entity.FreeList
	if d.form == delta {
		kept = d.world.Index.FreeList()
		kept.Keep(d.count("the number of free ids kept", 0, min(room, kept.Left)))
	}
	free := readIDs[entity.Handle](d, "the number of free ids", room-kept.Left)
	retired := readIDs[uint32](d, "the number of retired ids", room-len(free)-kept.Left)
	if d.form == delta && len(free)+len(retired) == 0 && d.draft.BorrowIndex(d.world, fresh, kept.Left) {
		return
	}
	for free = slices.Grow(free, kept.Left); kept.Left > 0; {
		free = append(free, kept.Next())
	}
	check(d.draft.ReserveIndex(1 + d.rows + len(free) + len(retired)))
	if err := d.draft.BuildIndex(fresh, free, retired); err != nil {
		corrupt("%w", err)
	}
}

func readIDs[T entity.Handle | uint32](d *decoder, what string, most int) (ids []T) {
	n := d.count(what, 0, most)
	check(d.draft.Arena.Check(8 * int64(n)))
	for range n {
		id := d.word()
		if ids = append(ids, T(id)); uint64(T(id)) != id {
			corrupt("the index %d is out of range", id)
		}
	}
	return ids
}

// freeIDs hashes the free list.
func freeIDs(w *store.World) (ids uint64) {
	const prime = 0x100000001b3
	for free := w.Index.FreeList(); free.Left > 0; {
		ids = (ids ^ uint64(free.Next())) * prime
		ids ^= ids >> 32
	}
	return ids
}

func commonTail(a, b entity.FreeList) (n int) {
	a.Keep(b.Left)
	b.Keep(a.Left)
	for a.Left > 0 {
		if n++; a.Next() != b.Next() {
			n = 0
		}
	}
	return n
}

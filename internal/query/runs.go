package query

import (
	"math/bits"
	"slices"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/relation"
	"github.com/basalt/basalt/internal/store"
)

// Runs finds the stretches of matching rows in one chunk.
type Runs struct {
	Chunk      *store.Chunk
	Start, End int

	// At most one is set: only if a single mask decides, which is the common
	// case, and several if the query must be asked.
	only    *store.Mask
	several *Query
}

// Runs returns the runs of a chunk of one of the query's Tables.
func (q *Query) Runs(ch *store.Chunk) Runs {
	r := Runs{Chunk: ch}
	if len(q.relations) > 0 {
		return Runs{Chunk: ch, several: q}
	}
	if !q.World.MayFilter() {
		return r
	}
	for _, a := range q.spec.All {
		if off := a.Of.Column(ch).Off; off != nil && r.only != nil {
			return Runs{Chunk: ch, several: q}
		} else if off != nil {
			r.only = &off.Mask
		}
	}
	if q.switchedOut.Load() > 0 || len(q.spec.AnyOf) > 0 {
		return Runs{Chunk: ch, several: q}
	}
	return r
}

// offRows returns a word of the rows in which an atom is absent or switched off. For links
// it looks only at the rows in care, since each takes a look-up.
func offRows(a *Atom, ch *store.Chunk, word int, care uint64) uint64 {
	if a.Links != nil {
		return a.unlinked(ch.Handles[:ch.Len][word<<6:], care)
	}
	if !a.in(ch.Table) {
		return ^uint64(0)
	}
	if off := a.Of.Column(ch).Off; off != nil {
		return off.Mask[word]
	}
	return 0
}

func (a *Atom) unlinked(handles []entity.Handle, care uint64) (rows uint64) {
	for care &= ^uint64(0) >> max(0, 64-len(handles)); care != 0; care &= care - 1 {
		row := bits.TrailingZeros64(care)
		if a.Targeted && !a.Links.Has(handles[row], a.Target) || !a.Targeted && a.Links.First(handles[row], a.Side) == 0 {
			rows |= 1 << row
		}
	}
	return rows
}

// hidden returns a word of the rows that do not match, or are not in care.
func (q *Query) hidden(ch *store.Chunk, word int, care uint64) (rows uint64) {
	rows = ^care
	for i := range q.spec.All {
		rows |= offRows(&q.spec.All[i], ch, word, ^rows)
	}
	for i := range q.spec.None {
		rows |= ^offRows(&q.spec.None[i], ch, word, ^rows)
	}
	for _, atoms := range q.spec.AnyOf {
		allOff := ^rows
		for i := range atoms {
			allOff &= offRows(&atoms[i], ch, word, allOff)
		}
		rows |= allOff
	}
	return rows
}

func (q *Query) shows(ch *store.Chunk, row int) bool {
	return q.hidden(ch, row>>6, 1<<(row&63)) != ^uint64(0)
}

// Mask marks the matching rows of a chunk in mask, and reports whether there are any.
func (q *Query) Mask(ch *store.Chunk, picks []uint32, mask *store.Mask) bool {
	words, r := mask[:(ch.Len+63)/64], q.Runs(ch)
	if q.aimed != nil {
		clear(words)
		for _, slot := range picksIn(picks, ch) {
			words[slot&store.RowMask>>6] |= 1 << (slot & 63)
		}
	}
	var all uint64
	for i := range words {
		rows := ^uint64(0) >> max(0, 64*(i+1)-ch.Len)
		if q.aimed != nil {
			rows = words[i]
		}
		if r.only != nil {
			rows &^= r.only[i]
		} else if r.several != nil && rows != 0 {
			rows = ^q.hidden(ch, i, rows)
		}
		words[i], all = rows, all|rows
	}
	return all != 0
}

// picks returns the slots of the entities that link to the aimed Target, ascending.
func (q *Query) picks() (slots []uint32) {
	if a := q.aimed; a != nil && q.World.Index.At(uint32(a.Target)) == a.Target && a.Target != 0 {
		for e := range a.Links.Others(a.Target, relation.In) {
			slot, _ := q.World.Index.Slot(e)
			slots = append(slots, slot)
		}
		slices.Sort(slots)
	}
	return slots
}

func picksIn(picks []uint32, ch *store.Chunk) []uint32 {
	first, _ := slices.BinarySearch(picks, uint32(ch.ID<<store.RowBits))
	n, _ := slices.BinarySearch(picks[first:], uint32(ch.ID+1)<<store.RowBits)
	return picks[first:][:n]
}

// linkedRuns is Runs for a query that matches by links. They cannot change during a pass
// and are costly to look up, so it marks all the rows at once.
func (q *Query) linkedRuns(ch *store.Chunk, picks []uint32, mask *store.Mask) Runs {
	q.Mask(ch, picks, mask)
	for i := range mask[:(ch.Len+63)/64] {
		mask[i] = ^mask[i]
	}
	return Runs{Chunk: ch, only: mask}
}

// Next moves to the next run and reports whether there is one.
func (r *Runs) Next() bool {
	if r.only == nil && r.several == nil {
		r.Start, r.End = r.End, r.Chunk.Len
	} else {
		r.Start = r.seek(r.End, ^uint64(0))
		r.End = r.seek(r.Start, 0)
	}
	return r.Start < r.End
}

// seek returns the first hidden row from row on, or with flip all ones the
// first that matches, or else the chunk's length.
func (r *Runs) seek(row int, flip uint64) int {
	for n := r.Chunk.Len; row < n; row = row | 63 + 1 {
		var word uint64
		if r.only != nil {
			word = r.only[row>>6&63]
		} else {
			word = r.several.hidden(r.Chunk, row>>6, ^uint64(0))
		}
		if word = (word ^ flip) >> (row & 63); word != 0 {
			return min(n, row+bits.TrailingZeros64(word))
		}
	}
	return r.Chunk.Len
}

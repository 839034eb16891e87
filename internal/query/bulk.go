package query

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/store"
	"github.com/basalt/basalt/internal/unwind"
)

// None of these is a pass: they leave the query's changes unconsumed.

// Count returns the number of matching entities.
func (q *Query) Count() (n int) {
	tables, filtered := q.Tables()
	if !filtered {
		for _, e := range tables {
			n += e.Table.Len()
		}
		return n
	}
	var c Cursor
	for c.Open(q, false); c.Next(); {
		n += c.End - c.Start
	}
	return n
}

// Nth returns the match at a place in the order, or 0.
func (q *Query) Nth(n int) entity.Handle {
	tables, filtered := q.Tables()
	for i := 0; !filtered && i < len(tables) && n >= 0; i++ {
		if t := tables[i].Table; n < t.Len() {
			return t.Chunks[n>>bits.TrailingZeros(uint(t.Rows))].Handles[n&(t.Rows-1)]
		}
		n -= tables[i].Table.Len()
	}
	if !filtered || n < 0 {
		return 0
	}
	var c Cursor
	var mask store.Mask
	for c.Open(q, false); c.NextChunk(); {
		c.Mask(&mask)
		for i, word := range mask[:(c.Chunk.Len+63)/64] {
			if count := bits.OnesCount64(word); n >= count {
				n -= count
				continue
			}
			for range n {
				word &= word - 1
			}
			return c.Chunk.Handles[64*i+bits.TrailingZeros64(word)]
		}
	}
	return 0
}

// Despawn ends the matches and their descendants, and returns how many ended.
func (q *Query) Despawn() int {
	w := q.World
	before := w.Index.Live
	var few [8]store.Entry
	tables, filtered := q.ownTables()
	if filtered {
		tables, filtered = q.wholeTables(few[:0], tables)
	}
	if !filtered {
		// A callback may run this query, which would rewrite the list.
		if len(tables) > 1 && slices.ContainsFunc(tables, func(e store.Entry) bool { return e.Table.Special() }) {
			own := append(few[:0], tables...)
			w.CheckAttached("Despawn")
			unwind.Each(len(own), func(i int) { w.DespawnTable(own[len(own)-1-i].Table) })
			return before - w.Index.Live
		}
		for _, e := range slices.Backward(tables) {
			w.DespawnTable(e.Table)
		}
		return before - w.Index.Live
	}
	doomed := w.Scratch()
	var c Cursor
	for c.Open(q, false); c.Next(); {
		doomed = append(doomed, c.Chunk.Handles[c.Start:c.End]...)
	}
	w.Keep(doomed)
	w.CheckAttached("Despawn")
	unwind.Each(len(doomed), func(i int) { w.Despawn(doomed[len(doomed)-1-i]) })
	return before - w.Index.Live
}

// A query can be filtered for reasons that are no part of the world's state, so
// the way that a bulk change takes must follow from the matches alone.

// wholeTables appends the tables in which every row matches, unless there is one
// in which only some do.
func (q *Query) wholeTables(dst, tables []store.Entry) (whole []store.Entry, partial bool) {
	var all Cursor
	all.Open(q, false)
	for _, e := range tables {
		if n := all.countIn(e.Table); n == e.Table.Len() {
			dst = append(dst, e)
		} else if n > 0 {
			return nil, true
		}
	}
	return dst, false
}

// Change adds the value of c to every match that lacks c, or with a nil value
// removes c from every match.
func (q *Query) Change(c *store.Component, value unsafe.Pointer) error {
	var batch store.Batch
	batch.Begin(c, value != nil)
	tables, filtered := q.ownTables()
	if !filtered {
		for _, e := range tables {
			batch.IncludeTable(e.Table)
		}
		return batch.Run(value)
	}
	var all Cursor
	all.Open(q, false)
	for _, e := range tables {
		if all.countIn(e.Table) == e.Table.Len() {
			batch.IncludeTable(e.Table)
			continue
		}
		for cursor := all.over(e.Table); cursor.Next(); {
			batch.IncludeRows(cursor.Chunk, cursor.Start, cursor.End)
		}
	}
	return batch.Run(value)
}

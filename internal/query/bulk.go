package query

import (
	"slices"
	"unsafe"

	"github.com/basalt/basalt/internal/store"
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
			tables = append(few[:0], tables...)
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
	for _, e := range slices.Backward(doomed) {
		w.Despawn(e)
	}
	return before - w.Index.Live
}

// A query can be filtered for reasons that are no part of the world's state, so
// the way that a bulk change takes must follow from the matches alone.

// over returns a cursor over one table of a filtered query.
func (q *Query) over(t *store.Table) Cursor { return Cursor{q: q, chunks: t.Chunks, filtered: true} }

func (q *Query) countIn(t *store.Table) (n int) {
	for c := q.over(t); c.Next(); {
		n += c.End - c.Start
	}
	return n
}

// wholeTables appends the tables in which every row matches, unless there is one
// in which only some do.
func (q *Query) wholeTables(dst, tables []store.Entry) (whole []store.Entry, partial bool) {
	for _, e := range tables {
		if n := q.countIn(e.Table); n == e.Table.Len() {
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
	for _, e := range tables {
		if !filtered || q.countIn(e.Table) == e.Table.Len() {
			batch.IncludeTable(e.Table)
			continue
		}
		for cursor := q.over(e.Table); cursor.Next(); {
			batch.IncludeRows(cursor.Chunk, cursor.Start, cursor.End)
		}
	}
	return batch.Run(value)
}

package query

import (
	"math/bits"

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

// offRows returns a word of the rows in which an atom is absent or switched off.
func offRows(a Atom, ch *store.Chunk, word int) uint64 {
	if !a.in(ch.Table) {
		return ^uint64(0)
	}
	if off := a.Of.Column(ch).Off; off != nil {
		return off.Mask[word]
	}
	return 0
}

// hidden returns a word of the rows that do not match.
func (q *Query) hidden(ch *store.Chunk, word int) (rows uint64) {
	for _, a := range q.spec.All {
		rows |= offRows(a, ch, word)
	}
	for _, a := range q.spec.None {
		rows |= ^offRows(a, ch, word)
	}
	for _, atoms := range q.spec.AnyOf {
		allOff := ^uint64(0)
		for _, a := range atoms {
			allOff &= offRows(a, ch, word)
		}
		rows |= allOff
	}
	return rows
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
			word = r.several.hidden(r.Chunk, row>>6)
		}
		if word = (word ^ flip) >> (row & 63); word != 0 {
			return min(n, row+bits.TrailingZeros64(word))
		}
	}
	return r.Chunk.Len
}

// Cursor steps through the runs of a whole query.
type Cursor struct {
	Runs
	q        *Query
	tables   []store.Entry
	chunks   []*store.Chunk
	filtered bool
	pass     bool
}

// Open starts c at the beginning of q. If it is a pass, it consumes the query's
// changes on reaching the end.
func (c *Cursor) Open(q *Query, pass bool) {
	c.q = q
	c.tables, c.filtered = q.Tables()
	if c.pass = pass && len(q.watches) > 0; c.pass {
		q.BeginPass()
	}
}

// Step is Next, without a call, for where no row is filtered out. If it returns
// false, call Next.
func (c *Cursor) Step() bool {
	if len(c.chunks) == 0 && len(c.tables) > 0 {
		c.chunks, c.tables = c.tables[0].Table.Chunks, c.tables[1:]
	}
	if c.filtered || len(c.chunks) == 0 {
		return false
	}
	c.Chunk, c.End, c.chunks = c.chunks[0], c.chunks[0].Len, c.chunks[1:]
	return true
}

// Next moves to the next run and reports whether there is one.
func (c *Cursor) Next() bool {
	if c.filtered && c.Chunk != nil && c.Runs.Next() {
		return true
	}
	for c.NextChunk() {
		if !c.filtered {
			c.End = c.Chunk.Len
			return true
		}
		if c.Runs = c.q.Runs(c.Chunk); c.Runs.Next() {
			return true
		}
	}
	return false
}

// NextChunk moves to the next chunk that the Changed terms let through.
func (c *Cursor) NextChunk() bool {
	if c.pass && c.Chunk != nil {
		c.q.Visited(c.Chunk)
	}
	for {
		for i, ch := range c.chunks {
			if !c.filtered || c.q.changed(ch) {
				c.Chunk, c.chunks = ch, c.chunks[i+1:]
				return true
			}
		}
		if len(c.tables) == 0 {
			if c.pass {
				c.q.EndPass()
			}
			return false
		}
		c.chunks, c.tables = c.tables[0].Table.Chunks, c.tables[1:]
	}
}

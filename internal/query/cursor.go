package query

import "github.com/basalt/basalt/internal/store"

// Cursor steps through the runs of a whole query.
type Cursor struct {
	Runs
	q        *Query
	tables   []store.Entry
	chunks   []*store.Chunk
	filtered bool
	pass     bool
	links    *linkedPass // if the query matches by any
}

// linkedPass is what a pass over a query that matches by links needs.
type linkedPass struct {
	picks []uint32
	mask  store.Mask
}

// Open starts c at the beginning of q. If it is a pass, it consumes the query's
// changes on reaching the end.
func (c *Cursor) Open(q *Query, pass bool) {
	c.q = q
	c.tables, c.filtered = q.Tables()
	if c.filtered && len(q.relations) > 0 {
		c.links = &linkedPass{picks: q.picks()}
	}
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
		if c.links != nil {
			c.Runs = c.q.linkedRuns(c.Chunk, c.links.picks, &c.links.mask)
		} else {
			c.Runs = c.q.Runs(c.Chunk)
		}
		if c.Runs.Next() {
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
			if !c.filtered || c.q.changed(ch) && (c.q.aimed == nil || len(picksIn(c.links.picks, ch)) > 0) {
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

// Mask is Query.Mask for the chunk that NextChunk has moved to.
func (c *Cursor) Mask(mask *store.Mask) bool { return c.q.Mask(c.Chunk, c.picks(), mask) }

func (c *Cursor) picks() []uint32 {
	if c.links == nil {
		return nil
	}
	return c.links.picks
}

// over returns a cursor like c, which is open and no pass, over one of its tables.
func (c *Cursor) over(t *store.Table) Cursor {
	return Cursor{q: c.q, chunks: t.Chunks, filtered: true, links: c.links}
}

func (c *Cursor) countIn(t *store.Table) (n int) {
	for own := c.over(t); own.Next(); {
		n += own.End - own.Start
	}
	return n
}

package replica

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/basalt/basalt/ecs"
)

// ghost is the client's newest data for a slot. It outlives its entity, so that late records for the
// slot are known to be late.
type ghost struct {
	moment
	slot          int
	filled        bool
	remote, local ecs.Entity
	words         []uint32
	blobs         [][]byte
	references    []ecs.Entity // the server's entities that it names

	unwritten []bool // by part
	queued    bool
}

func (c *Client) ghostIn(slot int) *ghost {
	if slot < len(c.ghosts) {
		return c.ghosts[slot]
	}
	return nil
}

// commit takes the updates of the inbox. It does not touch the world, and cannot fail.
func (c *Client) commit(at moment) {
	c.followRestores()
	for _, u := range c.inbox.updates {
		g, shape := c.ghostIn(u.slot), c.shapeOf(u.slot)
		if g == nil {
			g = &ghost{slot: u.slot, words: make([]uint32, shape.words), blobs: make([][]byte, shape.blobs), unwritten: make([]bool, len(shape.parts))}
			take(&c.ghosts, max(0, u.slot+1-len(c.ghosts)))
			c.ghosts[u.slot] = g
		}
		if g.filled && (u.gone || u.remote != g.remote) {
			c.empty(g)
		}
		if !u.gone {
			c.fill(g, u)
		}
		c.confirm(g, at)
	}
}

func (c *Client) empty(g *ghost) {
	delete(c.byRemote, g.remote)
	c.departed = append(c.departed, departure{g.remote, g.local})
	c.markReferrers(g.remote)
	c.unindex(g)
	clear(g.blobs)
	g.filled, g.remote, g.local = false, 0, 0
	for _, t := range c.tracks {
		t.clear(g.slot)
	}
}

func (c *Client) fill(g *ghost, u update) {
	isNew, refers := !g.filled, false
	if isNew && u.slot != resourceSlot {
		if twin := c.byRemote[u.remote]; twin != nil { // which no server sends
			c.empty(twin)
		}
		c.byRemote[u.remote] = g
	}
	if g.filled, g.remote = true, u.remote; isNew {
		c.enqueue(g)
	}
	for i, p := range c.shapeOf(g.slot).parts {
		changed := isNew || !slices.Equal(g.words[p.first:p.last], u.words[p.first:p.last])
		if p.blob >= 0 && !bytes.Equal(g.blobs[p.blob], u.blobs[p.blob]) {
			g.blobs[p.blob], changed = bytes.Clone(u.blobs[p.blob]), true
		}
		if changed {
			c.mark(g, i)
			refers = refers || p.refers()
		}
	}
	if copy(g.words, u.words); refers {
		c.unindex(g)
		c.index(g)
	}
}

// confirm notes that g has the server's data as of a moment.
func (c *Client) confirm(g *ghost, at moment) {
	if g.moment = at; !g.filled || g.slot == resourceSlot {
		return
	}
	for _, t := range c.tracks {
		t.add(g)
	}
	if !c.hasCopy(g) {
		c.enqueue(g)
	}
}

func (c *Client) index(g *ghost) {
	note := func(e ecs.Entity) {
		if _, known := c.referrers[e][g]; known || e == 0 {
			return
		}
		if c.referrers[e] == nil {
			c.referrers[e] = map[*ghost]struct{}{}
		}
		c.referrers[e][g], g.references = struct{}{}, append(g.references, e)
	}
	for _, p := range c.shapeOf(g.slot).parts {
		if p.refers() && p.blob >= 0 {
			p.check(g.words, g.blobs[p.blob], note)
		} else if p.refers() {
			p.check(g.words, nil, note)
		}
	}
}

func (c *Client) unindex(g *ghost) {
	for _, e := range g.references {
		if delete(c.referrers[e], g); len(c.referrers[e]) == 0 {
			delete(c.referrers, e)
		}
	}
	g.references = g.references[:0]
}

// markReferrers is for an entity whose copy has come or gone.
func (c *Client) markReferrers(remote ecs.Entity) {
	if len(c.referrers[remote]) == 0 {
		return
	}
	for _, g := range slices.SortedFunc(maps.Keys(c.referrers[remote]), func(a, b *ghost) int { return cmp.Compare(a.slot, b.slot) }) {
		for i, p := range c.shapeOf(g.slot).parts {
			if p.refers() {
				c.mark(g, i)
			}
		}
	}
}

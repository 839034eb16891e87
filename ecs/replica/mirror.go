package replica

import (
	"errors"
	"fmt"
	"slices"

	"github.com/basalt/basalt/arena"
	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/leaves"
)

// mirror is the ghosts, and what the world has yet to be told of them. The work stays listed until it
// is done, so a panic or a lack of memory only puts it off.
type mirror struct {
	ghosts    []*ghost // by slot, or nil
	byRemote  map[ecs.Entity]*ghost
	referrers map[ecs.Entity]map[*ghost]struct{}
	toLocal   leaves.Rename // made once, as a closure is allocated

	queue    []*ghost
	departed []departure
	restores uint64
	astray   bool // the world's copies may not be the ghosts'

	values          []ecs.Value
	handles, others []ecs.Entity
}

type departure struct{ remote, local ecs.Entity }

func (c *Client) hasCopy(g *ghost) bool { return c.OriginalOf(g.local) == g.remote }

func (c *Client) enqueue(g *ghost) {
	if !g.queued {
		g.queued, c.queue = true, append(c.queue, g)
	}
}

func (c *Client) mark(g *ghost, part int) {
	g.unwritten[part] = true
	c.enqueue(g)
}

func (c *Client) markAll(g *ghost) {
	for i := range g.unwritten {
		g.unwritten[i] = true
	}
	c.enqueue(g)
}

// followRestores finds the copies again once the world's state has been replaced.
func (c *Client) followRestores() {
	if !c.astray && c.restores == c.world.Restores() {
		return
	}
	for chunk := range c.copies.Chunks() {
		for _, e := range chunk.Entities() {
			if g := c.byRemote[c.OriginalOf(e)]; g == nil {
				c.departed = append(c.departed, departure{c.OriginalOf(e), e})
			} else if !c.hasCopy(g) {
				g.local = e
			}
		}
	}
	for _, g := range c.ghosts {
		if g != nil && g.filled {
			c.markAll(g)
		}
	}
	c.astray, c.restores = false, c.world.Restores()
}

// settle makes the world agree with the ghosts.
func (c *Client) settle() (err error) {
	c.followRestores()
	for len(c.departed) > 0 && err == nil {
		if err = orOutOfMemory(func() { c.despawn(c.departed[len(c.departed)-1]) }); err == nil {
			c.departed = c.departed[:len(c.departed)-1]
		}
	}
	for i, full := 0, err != nil; i < len(c.queue) && !full; i++ { // the queue grows by the referrers
		if g := c.queue[i]; g.filled && !c.hasCopy(g) {
			err = orOutOfMemory(func() { c.spawn(g) })
			full = err != nil
		}
	}
	// A link that had to wait for another to end may be possible the second time.
	for range 2 {
		for i := 0; i < len(c.queue); i++ {
			if g := c.queue[i]; g.filled && c.hasCopy(g) {
				if failed := orOutOfMemory(func() { c.write(g) }); failed != nil {
					err = failed
					c.withdraw(g)
				}
			}
		}
		c.queue = slices.DeleteFunc(c.queue, func(g *ghost) bool {
			g.queued = g.filled && (!c.hasCopy(g) || slices.Contains(g.unwritten, true))
			return !g.queued
		})
	}
	return err
}

// orOutOfMemory turns a panic for lack of memory into an error.
func orOutOfMemory(change func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			if err, _ = cause.(error); !errors.Is(err, arena.ErrOutOfMemory) {
				panic(cause)
			}
			err = fmt.Errorf("replica: the client's world is full: %w", err)
		}
	}()
	change()
	return nil
}

func (c *Client) despawn(d departure) {
	if c.OriginalOf(d.local) != d.remote {
		return
	}
	for _, p := range c.entities.parts {
		if t, ok := p.access.(tie); ok {
			t.untie(c, d.local)
		}
	}
	c.world.Despawn(d.local)
}

// withdraw despawns a copy that is half written. Those that go with it come back as any other does.
func (c *Client) withdraw(g *ghost) {
	c.world.Despawn(g.local)
	c.markReferrers(g.remote)
}

func (c *Client) discardValues() {
	for _, p := range c.entities.parts {
		if p.blob < 0 {
			continue
		}
		if part, ok := p.access.(spawnable); ok {
			part.discard(c)
		}
	}
}

func (c *Client) spawn(g *ghost) {
	defer c.discardValues()
	c.values = append(c.values[:0], c.remote.With(Remote{uint64(g.remote)}))
	for i, p := range c.entities.parts {
		part, ok := p.access.(spawnable)
		if g.unwritten[i] = g.words[p.first] != absent; ok && g.unwritten[i] {
			c.values, g.unwritten[i] = append(c.values, part.with(c, g)), false
		}
	}
	// If an observer panics, the copy is there without being known.
	c.astray = true
	g.local = c.world.Spawn(c.values...)
	c.astray = false
	c.markReferrers(g.remote)
}

func (c *Client) write(g *ghost) {
	for i, p := range c.shapeOf(g.slot).parts {
		if g.unwritten[i] {
			g.unwritten[i] = !p.write(c, g)
		}
	}
}

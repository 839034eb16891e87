package replica

import (
	"errors"

	"github.com/basalt/basalt/ecs"
)

// Remote is a component of each entity that a [Client] has made, for queries. Do not change it.
// Remove it from a clone of a copy, or the client may take that for one of its own.
type Remote struct {
	handle uint64 // no Entity, as it means nothing in this world
}

// Client keeps copies of the entities in one [Peer]'s view, in a world that may have others too.
// Its calls need the world to themselves, as structural changes do.
type Client struct {
	*protocol
	remote ecs.Component[Remote]
	copies *ecs.Query
	closed bool

	session    uint32
	ended      []uint32 // sessions that it must not take up
	tick, step uint64   // of the newest packet
	receipts   receipts
	assemblies [channels]assembly
	inbox      inbox

	mirror
	tracks []*samples
}

// clients is what a world knows of those that it has had.
type clients struct {
	open  bool
	ended []uint32 // the sessions of the last few that were closed
}

const endedSessions = 64

// NewClient returns a client for the same parts as the server has. It fails as [NewServer] does, or
// if the world has a client that is not closed.
//
// The client belongs to the [Peer] whose packet it takes first. It refuses those of the world's
// last 64 clients, which may still be under way; the transport must keep out any other's.
func NewClient(w *ecs.World, parts ...Part) (*Client, error) {
	other := ecs.LocalResourceOf[clients](w).Get()
	if other.open {
		return nil, errors.New("replica: the world has a Client already; close that first")
	}
	pr, err := newProtocol(w, parts)
	if err != nil {
		return nil, err
	}
	other.open = true
	c := &Client{protocol: pr, ended: other.ended, remote: ecs.ComponentOf[Remote](w)}
	c.copies, c.toLocal, c.restores = w.Query(c.remote), c.CopyOf, w.Restores()
	c.byRemote, c.referrers = map[ecs.Entity]*ghost{}, map[ecs.Entity]map[*ghost]struct{}{}
	c.astray = c.copies.Count() > 0 // from a checkpoint
	return c, nil
}

// Close despawns the client's copies, so that the world can have a new Client. A client that is
// closed with its world needs no Close.
func (c *Client) Close() {
	if !c.closed {
		c.copies.Despawn()
		c.closed, c.mirror, c.assemblies = true, mirror{}, [channels]assembly{}
		all := ecs.LocalResourceOf[clients](c.world).Get()
		if all.open = false; c.tick != 0 {
			all.ended = append(all.ended[max(0, len(all.ended)+1-endedSessions):], c.session)
		}
	}
}

func (c *Client) checkOpen() {
	if c.closed {
		panic("replica: the Client is closed; make a new one")
	}
}

// CopyOf returns the copy of one of the server's entities, or 0 if there is none.
func (c *Client) CopyOf(remote ecs.Entity) ecs.Entity {
	if g := c.byRemote[remote]; g != nil && c.OriginalOf(g.local) == remote {
		return g.local
	}
	return 0
}

// OriginalOf returns the server's handle of the entity that e is a copy of, or 0 if it is no copy.
func (c *Client) OriginalOf(e ecs.Entity) ecs.Entity {
	r, _ := c.remote.Value(e)
	return ecs.Entity(r.handle)
}

func (c *Client) ghostOf(e ecs.Entity) *ghost {
	if g := c.byRemote[c.OriginalOf(e)]; g != nil && (g.local == e || !c.hasCopy(g)) { // as an observer of its spawn finds it
		return g
	}
	return nil
}

// LatestStep returns the server's [ecs.World.Steps] in the newest packet.
func (c *Client) LatestStep() uint64 { return c.step }

// StepOf returns the last step at which the server's entity is known to have had the data that the
// client has for e, and whether e is a copy.
func (c *Client) StepOf(e ecs.Entity) (step uint64, ok bool) {
	if g := c.ghostOf(e); g != nil {
		return g.step, true
	}
	return 0, false
}

// Correct undoes what the client has predicted: it gives the copies the server's last data again.
// Then simulate each from its [Client.StepOf] on. Other entities are ignored. In a symmetric relation,
// the other links of their partners may be corrected too. It fails only for lack of memory, as
// [Client.Receive] does.
func (c *Client) Correct(copies ...ecs.Entity) error {
	c.checkOpen()
	c.followRestores()
	for _, e := range copies {
		if g := c.ghostOf(e); g != nil {
			c.markAll(g)
			for i, p := range c.entities.parts {
				if m, ok := p.access.(mutual); ok {
					m.markPartners(c, g, i)
				}
			}
		}
	}
	return c.settle()
}

// CorrectAll is [Client.Correct] for every copy and for the resources. It also brings back the copies
// that the client has despawned. After a rollback or a load, the next Receive or Correct does the same.
func (c *Client) CorrectAll() error {
	c.astray = true
	return c.Correct()
}

package replica

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/leaves"
	"github.com/basalt/basalt/layout"
)

// Relation lists the relation T: the links that have both ends in view, with their values. The
// options are as in [ecs.RelationOf].
func Relation[T any](options ...ecs.RelationOption) Part {
	return Part{relationRole, layout.Of[T](), nil, func(w *ecs.World, p *part) access {
		r := ecs.RelationOf[T](w, options...)
		a := &relation[T]{part: p, handle: r, symmetric: r.HasOption(ecs.Symmetric()), single: r.HasOption(ecs.OneTarget())}
		p.rules, p.options = fmt.Sprint(" ", a.symmetric, a.single), fmt.Sprintf(" (Symmetric %v, OneTarget %v)", a.symmetric, a.single)
		return a
	}}
}

// Parents lists the hierarchy. An entity whose parent is out of view is a root on the client.
func Parents() Part {
	return Part{parentsRole, layout.Of[ecs.Entity](), nil, func(_ *ecs.World, p *part) access {
		p.name = ""
		return &parents{part: p}
	}}
}

// A tie is a part through which despawning an entity may take others with it.
type tie interface {
	// untie cuts e loose from the server's other entities.
	untie(c *Client, e ecs.Entity)
}

// A mutual part may hold some of an entity's data with another.
type mutual interface {
	// markPartners marks the part, which has a number, in the ghosts that may hold some of g's.
	markPartners(c *Client, g *ghost, part int)
}

// relation holds an entity's links in its blob: each is a target's handle and the packed value. A
// symmetric link is held by the end with the lower handle.
type relation[T any] struct {
	*part
	handle            ecs.Relation[T]
	symmetric, single bool
	next, old         T
}

func (a *relation[T]) holds(source, target ecs.Entity) bool { return !a.symmetric || source <= target }

func (a *relation[T]) sample(s *sampler, entities []ecs.Entity) {
	for i, e := range entities { // in a loop of its own, the cache misses overlap
		s.states[i] = uint64(a.handle.CountFrom(e))
	}
	for i, e := range entities {
		if s.states[i] == 0 && s.rows.cellsOf(s.first + i)[a.first].word == absent {
			continue
		}
		s.blob = s.blob[:0]
		for target, value := range a.handle.From(e) {
			if a.holds(e, target) && s.inView(target) != 0 {
				s.blob = le.AppendUint64(s.blob, uint64(target))
				s.blob = leaves.Pack(s.blob, s.peer.world, a.value.Fixed, unsafe.Pointer(value), s.inView)
			}
		}
		s.states[i] = stateOf(len(s.blob) > 0)
		s.noteBlob(a.part, i)
	}
	s.note(a.first, s.states[:len(entities)], 0)
}

func checkLinks(blob []byte, value *leaves.Type, visit func(ecs.Entity)) (ok bool) {
	for ok = true; ok && len(blob) >= 8; {
		if visit != nil {
			visit(ecs.Entity(le.Uint64(blob)))
		}
		blob, ok = leaves.Check(blob[8:], value.Fixed, visit)
	}
	return ok && len(blob) == 0
}

func (a *relation[T]) linksOf(g *ghost) []byte {
	if g.words[a.first] == absent {
		return nil
	}
	return g.blobs[a.blob]
}

func (a *relation[T]) write(c *Client, g *ghost) (done bool) {
	blob := a.linksOf(g)
	a.unlinkAllBut(blob, c, g)
	for done = true; len(blob) > 0; {
		target := c.CopyOf(ecs.Entity(le.Uint64(blob)))
		blob = leaves.Unpack(blob[8:], c.world, a.value.Fixed, unsafe.Pointer(&a.next), c.toLocal)
		var linked bool
		switch a.old, linked = a.handle.Value(g.local, target); {
		case target == 0, linked && a.same():
		case !linked && a.symmetric && a.single && (a.paired(c, g.local) || a.paired(c, target)):
			done = false // linking would end a link that another entity's data still has
		default:
			a.handle.Link(g.local, target, a.next)
		}
	}
	return done
}

func (a *relation[T]) same() bool {
	return !slices.ContainsFunc(a.value.Fixed, func(l leaves.Leaf) bool {
		return l.Load(unsafe.Pointer(&a.old)) != l.Load(unsafe.Pointer(&a.next))
	})
}

func (a *relation[T]) paired(c *Client, e ecs.Entity) bool {
	return c.OriginalOf(a.handle.Target(e)) != 0
}

// unlinkAllBut ends the links that g holds and the blob lacks. Those to the client's own entities stay.
func (a *relation[T]) unlinkAllBut(blob []byte, c *Client, g *ghost) {
	kept, ended := c.handles[:0], c.others[:0]
	for ; len(blob) > 0; blob = blob[8+a.value.Width:] {
		kept = append(kept, c.CopyOf(ecs.Entity(le.Uint64(blob))))
	}
	slices.Sort(kept)
	for target := range a.handle.From(g.local) {
		if _, found := slices.BinarySearch(kept, target); !found && c.OriginalOf(target) != 0 && a.holds(g.remote, c.OriginalOf(target)) {
			ended = append(ended, target)
		}
	}
	for _, target := range ended {
		a.handle.Unlink(g.local, target)
	}
	c.handles, c.others = kept, ended
}

func (a *relation[T]) markPartners(c *Client, g *ghost, part int) {
	if !a.symmetric {
		return
	}
	partners := c.others[:0]
	for partner := range a.handle.From(g.local) {
		partners = append(partners, c.OriginalOf(partner))
	}
	for referrer := range c.referrers[g.remote] {
		if referrer.slot == resourceSlot || referrer.unwritten[part] {
			continue
		}
		for blob := a.linksOf(referrer); len(blob) > 0; blob = blob[8+a.value.Width:] {
			if ecs.Entity(le.Uint64(blob)) == g.remote {
				partners = append(partners, referrer.remote)
			}
		}
	}
	slices.Sort(partners)
	for _, remote := range partners {
		if holder := c.byRemote[remote]; holder != nil && a.holds(remote, g.remote) {
			c.mark(holder, part)
		}
	}
	c.others = partners
}

func (a *relation[T]) untie(c *Client, e ecs.Entity) {
	c.others = c.others[:0]
	for source := range a.handle.To(e) {
		c.others = append(c.others, source)
	}
	for _, source := range c.others {
		if c.OriginalOf(source) != 0 {
			a.handle.Unlink(source, e)
		}
	}
}

type parents struct {
	*part
	buffers spares[[]ecs.Entity]
}

func (a *parents) sample(s *sampler, entities []ecs.Entity) {
	sampleWith(s, a.part, &a.buffers, len(entities), func(values []ecs.Entity) {
		for i, e := range entities {
			values[i] = s.inView(s.peer.world.Parent(e))
			s.states[i] = stateOf(values[i] != 0)
		}
	})
}

func (a *parents) write(c *Client, g *ghost) bool {
	var parent ecs.Entity
	if g.words[a.first] != absent {
		decodeValue(&parent, a.part, c, g)
	}
	old := c.world.Parent(g.local)
	if old == parent || parent == 0 && c.OriginalOf(old) == 0 { // a root may hang under one of the client's own
		return true
	}
	// Data from different steps can make a cycle, which later data will end.
	if !setParent(c.world, g.local, parent) {
		setParent(c.world, g.local, 0)
		return false
	}
	return true
}

// setParent reports whether that made no cycle. For lack of memory it panics, as Set does.
func setParent(w *ecs.World, child, parent ecs.Entity) bool {
	_, err := w.SetParent(child, parent)
	if err != nil && !errors.Is(err, ecs.ErrCycle) {
		panic(err)
	}
	return err == nil
}

func (a *parents) untie(c *Client, e ecs.Entity) {
	c.others = slices.AppendSeq(c.others[:0], c.world.Children(e))
	for _, child := range c.others {
		if c.OriginalOf(child) != 0 {
			setParent(c.world, child, 0)
		}
	}
}

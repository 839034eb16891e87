package store

import (
	"errors"
	"fmt"
	"sync"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/schema"
)

// Links is the hidden component of an entity that has or had a parent or a
// child. As a component it costs other entities nothing, and snapshots, files
// and checksums carry it like any other. Next is 0 for the last child, and the
// first child's Prev is the last.
type Links struct{ Parent, First, Next, Prev entity.Handle }

var linksType = func() *schema.Type {
	t := schema.Of[Links, entity.Handle]()
	t.Names = schema.Fixed("basalt.Links") // stored in files, so it must not follow the package path
	return t
}()

// ParentsName is what files call the type of Hierarchy.Parents.
const ParentsName = "basalt.Parents"

// parentsType is a hidden chunk value with no size. Its stamps say where parents changed.
var parentsType = func() *schema.Type {
	type parents struct{}
	t := schema.Of[parents, entity.Handle]()
	t.Names = schema.Fixed(ParentsName)
	return t
}()

// Parents returns the component that a Changed query watches for new parents.
func (h *Hierarchy) Parents() *Component { return h.world.Register(parentsType, PerChunk) }

// Hierarchy is the parents and children of a world's entities.
type Hierarchy struct {
	world *World
	// links and parents are nil until first needed.
	links, parents *Component

	// Version changes whenever a parent does, or a row with Links moves.
	Version uint64
	// depths is by entity index, for those with a parent. It is no state: it is worked out
	// when first needed, and kept up for as long as only leaves move.
	depths   []int32
	measured bool
	mu       sync.Mutex
}

// ErrCycle refuses to make an entity its own ancestor.
var ErrCycle = errors.New("ecs: an entity cannot be its own ancestor")

// Component returns the component of Links.
func (h *Hierarchy) Component() *Component { return h.world.Register(linksType, PerEntity) }

// find returns nil if e is dead or has none.
func (h *Hierarchy) find(e entity.Handle) *Links {
	if ch, row := h.world.Locate(e); ch != nil && h.links != nil && h.links.Data(ch) != nil {
		return (*Links)(h.links.Value(ch, row))
	}
	return nil
}

// Of returns the links of e, which are all 0 if it is dead or has none.
func (h *Hierarchy) Of(e entity.Handle) Links {
	if links := h.find(e); links != nil {
		return *links
	}
	return Links{}
}

// Successor returns the entity after e in the tree of root, parents first, or 0.
func (h *Hierarchy) Successor(root, e entity.Handle) entity.Handle {
	links := h.Of(e)
	if links.First != 0 {
		return links.First
	}
	for e != root && links.Next == 0 {
		e = links.Parent
		links = h.Of(e)
	}
	if e == root {
		return 0
	}
	return links.Next
}

// descends reports whether e is root or below it. The way up from e is no longer
// than root's tree is large, so it walks both and stops with the shorter.
func (h *Hierarchy) descends(e, root entity.Handle) bool {
	for down := root; e != 0 && down != 0; down = h.Successor(root, down) {
		if e == root {
			return true
		}
		e = h.Of(e).Parent
	}
	return false
}

// SetParent makes child the last child of parent, or a root if parent is 0. It
// reports whether both are alive.
func (h *Hierarchy) SetParent(child, parent entity.Handle) (bool, error) {
	_, childAlive := h.world.Index.Slot(child)
	if _, parentAlive := h.world.Index.Slot(parent); !childAlive || !parentAlive && parent != 0 {
		return false, nil
	}
	if parent != 0 {
		if h.descends(parent, child) {
			return true, ErrCycle
		}
		if err := h.giveLinks(parent, child); err != nil {
			return true, err
		}
	}
	if ch, _ := h.world.Locate(child); h.parents != nil && h.Of(child).Parent != parent {
		h.parents.Stamp(ch)
	}
	h.unlink(child)
	h.link(child, parent)
	h.moved(child, parent)
	return true, nil
}

// giveLinks adds Links to both entities or to neither.
func (h *Hierarchy) giveLinks(a, b entity.Handle) error {
	if h.find(a) != nil && h.find(b) != nil {
		return nil
	}
	if h.links == nil {
		h.Component()
	}
	var batch Batch
	batch.Begin(h.links, true)
	for _, e := range [...]entity.Handle{a, b} {
		ch, row := h.world.Locate(e)
		batch.IncludeRows(ch, row, row+1)
	}
	return batch.Run(noLinks)
}

var noLinks = linksType.Alloc(1)

// link appends a root to the children of parent, if that is not 0.
func (h *Hierarchy) link(child, parent entity.Handle) {
	if parent == 0 {
		return
	}
	c, p := h.find(child), h.find(parent)
	c.Parent, c.Prev = parent, child
	if p.First == 0 {
		p.First = child
		return
	}
	first := h.find(p.First)
	h.find(first.Prev).Next = child
	c.Prev, first.Prev = first.Prev, child
}

// unlink makes child a root.
func (h *Hierarchy) unlink(child entity.Handle) {
	c := h.find(child)
	if c == nil || c.Parent == 0 {
		return
	}
	p := h.find(c.Parent)
	if p.First == child {
		p.First = c.Next
	} else {
		h.find(c.Prev).Next = c.Next
	}
	if c.Next != 0 {
		h.find(c.Next).Prev = c.Prev
	} else if p.First != 0 {
		h.find(p.First).Prev = c.Prev
	}
	*c = Links{First: c.First}
}

// Audit checks that the links form a forest, in time linear in their number.
func (h *Hierarchy) Audit() error {
	var linked, children, reached int
	var roots []entity.Handle
	for t := range h.world.Live.All {
		for i := 0; t.Linked && i < t.Len(); i++ {
			e := t.Chunks[i/t.Rows].Handles[i%t.Rows]
			links := h.Of(e)
			linked++
			if links.Parent == 0 {
				if links.Next != 0 || links.Prev != 0 {
					return fmt.Errorf("the root %#x has siblings", e)
				}
				roots = append(roots, e)
			}
			last := h.Of(links.First).Prev
			prev := last
			for child := links.First; child != 0; prev, child = child, h.Of(child).Next {
				if children++; h.Of(child).Parent != e || h.Of(child).Prev != prev || children > h.world.Index.Live {
					return fmt.Errorf("the children of %#x are not a list", e)
				}
			}
			if prev != last {
				return fmt.Errorf("the children of %#x do not end with the last", e)
			}
		}
	}
	for _, root := range roots {
		for e := root; e != 0; e = h.Successor(root, e) {
			reached++
		}
	}
	if reached != linked {
		return errors.New("the hierarchy has a cycle or an orphan")
	}
	return nil
}

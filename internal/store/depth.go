package store

import (
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
)

func (h *Hierarchy) rowsMoved(t *Table) {
	if t.Linked {
		h.Version++
	}
}

// forget drops all that is known about the hierarchy beside its Links.
func (h *Hierarchy) forget() { h.Version, h.measured = h.Version+1, false }

// moved follows a child's move to another parent, or to none.
func (h *Hierarchy) moved(child, parent entity.Handle) {
	if h.Version++; !h.measured {
		return
	}
	if h.Of(child).First != 0 {
		h.measured = false
	} else if parent != 0 {
		h.setDepth(child, parent)
	}
}

func (h *Hierarchy) setDepth(child, parent entity.Handle) {
	depth := int32(1)
	if h.find(parent).Parent != 0 {
		depth += h.depths[uint32(parent)]
	}
	if more := int(uint32(child)) + 1 - len(h.depths); more > 0 {
		h.depths = append(h.depths, make([]int32, more)...)
	}
	h.depths[uint32(child)] = depth
}

// Depths returns, by entity index, how many ancestors each entity has that has any. Many
// readers may call it at once.
func (h *Hierarchy) Depths() []int32 {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.measured {
		h.Walk(func(e, parent entity.Handle, _ *Table) {
			if parent != 0 {
				h.setDepth(e, parent)
			}
		})
		h.measured = true
	}
	return h.depths
}

// In returns the Links of the rows of a chunk that has them.
func (h *Hierarchy) In(ch *Chunk) []Links { return unsafe.Slice((*Links)(h.links.Data(ch)), ch.Len) }

// at returns the Links and chunk of a live entity that has some.
func (h *Hierarchy) at(e entity.Handle) (*Links, *Chunk) {
	ch, row := h.world.Locate(e)
	return (*Links)(h.links.Value(ch, row)), ch
}

// Walk visits every entity that has Links: tree by tree in the order of the roots' rows,
// and each tree depth first.
func (h *Hierarchy) Walk(visit func(e, parent entity.Handle, t *Table)) {
	for t := range h.world.Live.All {
		for i := 0; t.Linked && i < len(t.Chunks); i++ {
			for row, links := range h.In(t.Chunks[i]) {
				if root := t.Chunks[i].Handles[row]; links.Parent == 0 {
					visit(root, 0, t)
					h.walkBelow(root, links.First, visit)
				}
			}
		}
	}
}

func (h *Hierarchy) walkBelow(root, e entity.Handle, visit func(e, parent entity.Handle, t *Table)) {
	for e != 0 {
		links, ch := h.at(e)
		if visit(e, links.Parent, ch.Table); links.First != 0 {
			e = links.First
			continue
		}
		for links.Next == 0 && links.Parent != root {
			links, _ = h.at(links.Parent)
		}
		e = links.Next
	}
}

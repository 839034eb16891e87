package prefab

import (
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/relation"
	"github.com/basalt/basalt/internal/store"
)

// tree is a live entity and its descendants, depth first.
type tree struct {
	entities []entity.Handle
	places   map[entity.Handle]int
}

func treeAt(w *store.World, root entity.Handle) tree {
	t := tree{places: map[entity.Handle]int{}}
	for e := root; e != 0; e = w.Tree.Successor(root, e) {
		t.places[e], t.entities = len(t.entities), append(t.entities, e)
	}
	return t
}

// placeholder returns e, or what stands for it if it is in the tree.
func (t tree) placeholder(e entity.Handle) entity.Handle {
	if place, inside := t.places[e]; inside {
		return store.Placeholder(place)
	}
	return e
}

// eachLink visits the links that a copy of one of the tree's entities gets. Those inside the
// tree come once. One that would take a partner away from an entity outside is left out.
func (t tree) eachLink(r *relation.Links, e entity.Handle, visit func(target entity.Handle, data unsafe.Pointer)) {
	targets, data := r.Gather(e, relation.Out)
	for i, target := range targets {
		if _, inside := t.places[target]; inside && r.Stores(e, target) || !inside && !r.Exclusive() {
			visit(target, r.Of.At(data, i))
		}
	}
}

// Capture returns a prefab with copies of a live entity and its descendants. A borrowed one
// has shallow copies, and must be closed before the entities change.
func (l *Library) Capture(root entity.Handle, borrowed bool) (_ *Prefab, err error) {
	w, p, done := l.World, l.newPrefab(), false
	w.Hold()
	defer func() {
		if w.Release(); !done {
			p.Close()
		}
	}()
	p.borrowed = borrowed
	t, relations := treeAt(w, root), relation.All(w)
	for _, e := range t.entities {
		ch, row := w.Locate(e)
		parent, inside := t.places[w.Tree.Of(e).Parent]
		if !inside {
			parent = -1
		}
		p.Nodes = append(p.Nodes, store.Node{Parent: parent})
		for _, c := range ch.Table.Ordered {
			if err := p.capture(c, ch, row, t); err != nil {
				return nil, err
			}
		}
		for _, r := range relations {
			t.eachLink(r, e, func(target entity.Handle, data unsafe.Pointer) {
				r.Of.EachHandle(data, func(e *entity.Handle) { *e = t.placeholder(*e) })
				p.links = append(p.links, link{r, t.placeholder(e), t.placeholder(target), data})
			})
		}
	}
	p.finish()
	done = true
	return p, nil
}

// capture adds a copy of a value to the last node.
func (p *Prefab) capture(c *store.Component, ch *store.Chunk, row int, t tree) error {
	node := &p.Nodes[len(p.Nodes)-1]
	switch {
	case c.Builtin():
		return nil
	case c.Kind == store.Shared:
		node.Values = append(node.Values, store.Value{Of: c, Data: c.Data(ch)}.Detach())
		return nil
	case !p.borrowed && c.Copyable() != nil:
		return c.Copyable()
	}
	kept, v, made := p.keeper.Of(c), store.Value{Of: c, Data: c.Alloc(1), Off: c.Column(ch).IsOff(row)}, false
	defer func() {
		if !made {
			kept.FreeBuffers(v.Data, 1)
		}
	}()
	if err := kept.CopyWithBuffers(v.Data, c.Value(ch, row), &p.World.Heap); err != nil {
		return err
	}
	if !p.borrowed {
		kept.Deepen(v.Data)
	}
	kept.EachHandle(v.Data, func(e *entity.Handle) { *e = t.placeholder(*e) })
	node.Values, made = append(node.Values, v), true
	return nil
}

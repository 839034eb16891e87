// Package prefab makes templates of entities, from a live tree or from JSON, and writes a
// tree as JSON.
package prefab

import (
	"slices"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/relation"
	"github.com/basalt/basalt/internal/store"
	"github.com/basalt/basalt/internal/unwind"
)

// Prefab is a template with its links.
type Prefab struct {
	store.Template
	World *store.World
	links []link
	// keeper has the values' buffers. If they are borrowed, that is all that is their own.
	keeper   store.Keeper
	borrowed bool
	Closed   bool
}

// link is one that each instance has. Its ends may be placeholders.
type link struct {
	*relation.Links
	source, target entity.Handle
	data           unsafe.Pointer
}

// Library has the prefabs of one world.
type Library struct {
	World  *store.World
	keeper store.Keeper
	open   []*Prefab
}

func (l *Library) newPrefab() *Prefab {
	if l.keeper.World == nil {
		l.keeper = store.NewKeeper()
	}
	p := &Prefab{Template: store.Template{Heap: &l.keeper.Heap}, World: l.World, keeper: l.keeper}
	if len(l.open) == cap(l.open) {
		l.open = slices.DeleteFunc(l.open, func(p *Prefab) bool { return p.Closed })
	}
	l.open = append(l.open, p)
	return p
}

// Close closes every prefab.
func (l *Library) Close() {
	if l.keeper.World != nil {
		defer l.keeper.Close()
		unwind.Each(len(l.open), func(i int) { l.open[i].Close() })
	}
}

// Close destroys the prefab's values.
func (p *Prefab) Close() {
	var values []store.Value
	for _, node := range p.Nodes {
		values = append(values, node.Values...)
	}
	p.Nodes, p.links, p.Closed = nil, nil, true
	p.World.Hold()
	defer p.World.Release()
	unwind.Each(len(values), func(i int) {
		if v := values[i]; v.Data != nil && p.borrowed {
			p.keeper.Of(v.Of).FreeBuffers(v.Data, 1)
		} else if v.Data != nil {
			p.keeper.Of(v.Of).DestroyValues(v.Data, 1)
		}
	})
}

// finish readies a prefab whose nodes are all there.
func (p *Prefab) finish() {
	for i := range p.Nodes {
		node := &p.Nodes[i]
		if len(p.Nodes) > 1 {
			node.Values = append(node.Values, store.Value{Of: p.World.Tree.Component()})
		}
		store.SortValues(node.Values)
	}
	if len(p.links) > 0 {
		p.Extras = p
	}
	p.listOutside()
}

func (p *Prefab) listOutside() {
	note := func(e *entity.Handle) {
		if *e != 0 && *e < entity.Provisional {
			p.Outside = append(p.Outside, *e)
		}
	}
	for _, node := range p.Nodes {
		for _, v := range node.Values {
			if c := v.Of; v.Data != nil && c.Kind == store.PerEntity && len(c.Entities)+len(c.Refs) > 0 {
				p.keeper.Of(c).EachHandle(v.Data, note)
			}
		}
	}
	for i := range p.links {
		l := &p.links[i]
		note(&l.target)
		l.Of.EachHandle(l.data, note)
	}
	slices.Sort(p.Outside)
	p.Outside = slices.Compact(p.Outside)
}

// eachLink visits the links of the instances, but for those to an entity that has ended.
func (p *Prefab) eachLink(in store.Instances, of *relation.Links, visit func(l *link, instance int, a, b entity.Handle)) {
	for i := range in.N {
		for j := range p.links {
			l := &p.links[j]
			target := in.Resolve(i, l.target)
			if _, alive := p.World.Index.Slot(target); (of == nil || l.Links == of) && (alive || target != l.target && target != 0) {
				visit(l, i, in.Resolve(i, l.source), target)
			}
		}
	}
}

func (p *Prefab) Reserve(in store.Instances) error {
	for _, r := range relation.All(p.World) {
		if !slices.ContainsFunc(p.links, func(l link) bool { return l.Links == r }) {
			continue
		}
		if err := r.ReserveLinks(in.N*len(p.links), func(yield func(a, b entity.Handle) bool) {
			p.eachLink(in, r, func(_ *link, _ int, a, b entity.Handle) { yield(a, b) })
		}); err != nil {
			return err
		}
	}
	return nil
}

func (p *Prefab) Make(in store.Instances) {
	p.eachLink(in, nil, func(l *link, instance int, a, b entity.Handle) {
		data := l.data
		if len(l.Of.Entities) > 0 {
			data = l.Of.Alloc(1)
			l.Of.Copy(data, l.data, 1)
			l.Of.EachHandle(data, func(e *entity.Handle) { *e = in.Resolve(instance, *e) })
		}
		l.Add(a, b, data)
	})
}

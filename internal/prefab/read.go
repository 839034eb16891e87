package prefab

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/jsontree"
	"github.com/basalt/basalt/internal/jsonvalue"
	"github.com/basalt/basalt/internal/relation"
	"github.com/basalt/basalt/internal/store"
	"github.com/basalt/basalt/internal/unwind"
)

// Extending can multiply a small text, so reading has a budget: the bytes of text that are
// applied and of values that are made, and entityCost for each layer of each entity.
const (
	budget     = 1 << 29
	entityCost = 256
)

// reader makes prefabs from one text.
type reader struct {
	*Library
	names       names
	definitions map[string]*jsontree.Node
	left        int
	made        []*Prefab

	// The prefab at hand.
	outlines []outline
	anywhere map[string][]int // the nodes with each name
	known    map[string][]int // likewise, with the names that they inherit
	entered  map[*jsontree.Node]bool
	partners map[partner]entity.Handle
}

// partner is one end of a link in a relation that forms pairs.
type partner struct {
	of  *relation.Links
	end entity.Handle
}

// Read returns the prefabs in a JSON object, by their keys, or an error and none.
func (l *Library) Read(text []byte) (prefabs map[string]*Prefab, err error) {
	prefabs = map[string]*Prefab{}
	err = l.read(text, func(r *reader, root *jsontree.Node) (err error) {
		if !root.IsObject() {
			return root.Errorf("it needs an object with a prefab under each key, not %s", root.Describe())
		}
		for _, n := range root.Items {
			r.definitions[n.Name()] = n
		}
		for i := 0; i < len(root.Items) && err == nil; i++ {
			prefabs[root.Items[i].Name()], err = r.prefab(root.Items[i])
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return prefabs, nil
}

// ReadEntity is Read for a text that is one prefab.
func (l *Library) ReadEntity(text []byte) (p *Prefab, err error) {
	err = l.read(text, func(r *reader, root *jsontree.Node) (err error) {
		p, err = r.prefab(root)
		return err
	})
	return p, err
}

func (l *Library) read(text []byte, build func(*reader, *jsontree.Node) error) error {
	root, err := jsontree.Parse(text)
	if err != nil {
		return fmt.Errorf("ecs: %w", err)
	}
	r := &reader{Library: l, names: namesIn(l.World), definitions: map[string]*jsontree.Node{}, left: budget}
	l.World.Hold()
	defer func() {
		l.World.Release()
		unwind.Each(len(r.made), func(i int) { r.made[i].Close() })
	}()
	if err := build(r, root); err != nil {
		return fmt.Errorf("ecs: %w", err)
	}
	r.made = nil
	return nil
}

func (r *reader) spend(n *jsontree.Node, cost int) error {
	if cost > r.left {
		return n.Errorf("the prefabs are too large: with all that they inherit, they come to over %d MiB", budget>>20)
	}
	r.left -= cost
	return nil
}

func (r *reader) prefab(n *jsontree.Node) (*Prefab, error) {
	r.outlines, r.anywhere, r.entered = nil, map[string][]int{}, map[*jsontree.Node]bool{}
	r.known, r.partners = map[string][]int{}, map[partner]entity.Handle{}
	if l, _ := readLayer(n); l.name != nil { // outlineOf reports an error
		r.anywhere[textOf(l.name)] = []int{0}
	}
	if err := r.outlineOf([]*jsontree.Node{n}, -1); err != nil {
		return nil, err
	}
	p := r.newPrefab()
	r.made = append(r.made, p)
	for node, o := range r.outlines {
		p.Nodes = append(p.Nodes, store.Node{Parent: o.parent})
		links := map[*relation.Links]*jsontree.Node{}
		for _, l := range o.layers {
			if err := cmp.Or(r.components(p, node, l), r.noteLinks(links, l)); err != nil {
				return nil, err
			}
		}
		for _, of := range slices.SortedFunc(maps.Keys(links), func(a, b *relation.Links) int { return a.Of.Index - b.Of.Index }) {
			if err := r.links(p, node, of, links[of]); err != nil {
				return nil, err
			}
		}
	}
	p.finish()
	return p, nil
}

// value reads one of a node's values.
func (r *reader) value(n *jsontree.Node, c *store.Component, p unsafe.Pointer, node int) error {
	if err := r.spend(n, len(n.Text())+c.Size); err != nil {
		return err
	}
	return jsonvalue.Codec{Type: c.Type, Heap: &r.keeper.Heap, Entity: func(name string) (entity.Handle, error) {
		e, err := r.entity(node, name)
		if original, ok := jsonvalue.ParseEntity(name); c.Kind == store.Shared && ok {
			return original, nil
		} else if c.Kind == store.Shared && err == nil {
			return 0, errors.New("a shared value is the same in all instances, so it cannot name an entity of the prefab")
		}
		return e, err
	}}.Read(n, p)
}

// components applies one layer to the node's values.
func (r *reader) components(p *Prefab, node int, l layer) error {
	values := &p.Nodes[node].Values
	place := func(c *store.Component) int {
		return slices.IndexFunc(*values, func(v store.Value) bool { return v.Of == c })
	}
	given := map[*store.Component]bool{}
	for _, n := range itemsOf(l.components) {
		c, err := r.names.find(n.Name(), false)
		if err == nil && given[c] {
			err = errors.New("the component is there twice")
		}
		if err = cmp.Or(err, copyable(c)); err != nil {
			return n.Errorf("%w", err)
		}
		if given[c] = true; place(c) < 0 {
			*values = append(*values, store.Value{Of: c, Data: r.construct(c)})
		}
		if n.Token != nil { // null adds the component as it is
			if err := r.value(n, c, (*values)[place(c)].Data, node); err != nil {
				return err
			}
		}
	}
	for _, list := range [...]*jsontree.Node{l.off, l.on, l.without} {
		for _, n := range itemsOf(list) {
			c, err := r.names.find(textOf(n), false)
			switch i := place(c); {
			case err != nil:
				return n.Errorf("%w", err)
			case i < 0:
				return n.Errorf("the entity has no component %q", textOf(n))
			case list == l.without:
				v := (*values)[i]
				*values = slices.Delete(*values, i, i+1)
				r.keeper.Of(c).DestroyValues(v.Data, 1)
			case c.Kind == store.Shared:
				return n.Errorf("a shared component has no switch")
			default:
				(*values)[i].Off = list == l.off
			}
		}
	}
	return nil
}

func copyable(c *store.Component) error {
	if c == nil || c.Copyable() == nil {
		return nil
	}
	return errors.New(strings.TrimPrefix(c.Copyable().Error(), "ecs: "))
}

func (r *reader) construct(c *store.Component) unsafe.Pointer {
	value := c.Alloc(1)
	r.keeper.Of(c).Construct(value)
	return value
}

// noteLinks lets a layer's links of a relation replace those that were inherited.
func (r *reader) noteLinks(links map[*relation.Links]*jsontree.Node, l layer) error {
	for _, n := range itemsOf(l.links) {
		c, err := r.names.find(n.Name(), true)
		if err != nil {
			return n.Errorf("%w", err)
		}
		links[c.State.(*relation.Links)] = n
	}
	return nil
}

// links reads one link, or an array of them.
func (r *reader) links(p *Prefab, node int, of *relation.Links, list *jsontree.Node) error {
	items := list.Items
	if !list.IsArray() && list.Token != nil {
		items = []*jsontree.Node{list}
	}
	if of.Rules&relation.OneTarget != 0 && len(items) > 1 {
		return list.Errorf("the relation allows one target, not %d", len(items))
	}
	for _, n := range items {
		l, to := link{Links: of, source: store.Placeholder(node), data: of.Of.Alloc(1)}, n
		if err := r.spend(n, entityCost/4+of.Of.Size); err != nil {
			return err
		}
		for i := 0; n.IsObject() && i < len(n.Items); i++ {
			switch item := n.Items[i]; strings.ToLower(item.Name()) {
			case "to":
				to = item
			case "data":
				if err := r.value(item, of.Of, l.data, node); err != nil {
					return err
				}
			default:
				return item.Errorf("a link has no key %q, only to and data", item.Name())
			}
		}
		name, ok := to.Token.(string)
		if !ok {
			return to.Errorf(`a link needs the name of its target, by itself or under the key "to"`)
		}
		var err error
		if l.target, err = r.entity(node, name); err != nil {
			return to.Errorf("%w", err)
		}
		if of.Exclusive() && !r.pair(l) {
			return to.Errorf("the relation allows one partner, and this entity or %q already has another", name)
		}
		p.links = append(p.links, l)
	}
	return nil
}

// pair reports whether a link leaves the earlier ones in place. Both ends may state one link.
func (r *reader) pair(l link) bool {
	for _, ends := range [...][2]entity.Handle{{l.source, l.target}, {l.target, l.source}} {
		if other, taken := r.partners[partner{l.Links, ends[0]}]; taken && other != ends[1] {
			return false
		}
		r.partners[partner{l.Links, ends[0]}] = ends[1]
	}
	return true
}

package prefab

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/jsontree"
	"github.com/basalt/basalt/internal/jsonvalue"
	"github.com/basalt/basalt/internal/store"
)

// maxBases is the longest chain of prefabs that extend each other.
const maxBases = 100

// layer is one JSON object that describes an entity. An entity is the layers of the prefabs
// that it extends, and then its own.
type layer struct {
	*jsontree.Node
	name, extends, components, off, on, without, links, children *jsontree.Node
}

func readLayer(n *jsontree.Node) (l layer, err error) {
	if l.Node = n; !n.IsObject() {
		return l, n.Errorf("an entity needs an object, not %s", n.Describe())
	}
	isString := func(n *jsontree.Node) bool { _, ok := n.Token.(string); return ok }
	isNames := func(n *jsontree.Node) bool {
		return n.IsArray() && !slices.ContainsFunc(n.Items, func(item *jsontree.Node) bool { return !isString(item) })
	}
	for _, item := range n.Items {
		into, fits, want := &l.name, isString, "a string"
		switch strings.ToLower(item.Name()) {
		case "name":
		case "extends":
			into = &l.extends
		case "components":
			into, fits, want = &l.components, (*jsontree.Node).IsObject, "an object"
		case "links":
			into, fits, want = &l.links, (*jsontree.Node).IsObject, "an object"
		case "off":
			into, fits, want = &l.off, isNames, "an array of names"
		case "on":
			into, fits, want = &l.on, isNames, "an array of names"
		case "without":
			into, fits, want = &l.without, isNames, "an array of names"
		case "children":
			into, fits, want = &l.children, (*jsontree.Node).IsArray, "an array"
		default:
			return l, item.Errorf("an entity has no key %q, only name, extends, components, off, on, without, links and children", item.Name())
		}
		if *into != nil {
			return l, item.Errorf("the key %q is there twice", item.Name())
		}
		if item.Token != nil && !fits(item) {
			return l, item.Errorf("it needs %s, not %s", want, item.Describe())
		}
		if item.Token != nil {
			*into = item
		}
	}
	if name := textOf(l.name); name == "self" || name == "parent" || name == "root" {
		return l, l.name.Errorf("the name %q is reserved, as self, parent and root have a fixed meaning", name)
	}
	return l, nil
}

func itemsOf(n *jsontree.Node) []*jsontree.Node {
	if n == nil {
		return nil
	}
	return n.Items
}

func textOf(n *jsontree.Node) string {
	if n == nil {
		return ""
	}
	return n.Token.(string)
}

// layersOf returns those of one object.
func (r *reader) layersOf(n *jsontree.Node) (layers []layer, err error) {
	for n != nil {
		l, err := readLayer(n)
		if err != nil {
			return nil, err
		}
		if layers, n = append(layers, l), r.definitions[textOf(l.extends)]; l.extends == nil {
			break
		}
		switch {
		case n == nil:
			return nil, l.extends.Errorf("there is no prefab %q, only %s", textOf(l.extends), listed(slices.Sorted(maps.Keys(r.definitions))))
		case slices.ContainsFunc(layers, func(l layer) bool { return l.Node == n }):
			return nil, l.extends.Errorf("the prefabs extend each other in a cycle: %s", cycleText(layers, n))
		case len(layers) > maxBases:
			return nil, l.extends.Errorf("a prefab extends more than %d others in a row", maxBases)
		}
	}
	slices.Reverse(layers)
	return layers, nil
}

func cycleText(layers []layer, start *jsontree.Node) string {
	names := []string{start.Name()}
	for _, l := range layers[slices.IndexFunc(layers, func(l layer) bool { return l.Node == start }):] {
		names = append(names, textOf(l.extends))
	}
	return strings.Join(names, " extends ")
}

// outline is an entity's place in its prefab.
type outline struct {
	layers []layer
	parent int
	names  map[string]int // of its children
}

// outlineOf appends the entity that some objects describe, and its descendants.
func (r *reader) outlineOf(objects []*jsontree.Node, parent int) error {
	own := outline{parent: parent, names: map[string]int{}}
	for _, n := range objects {
		if r.entered[n] {
			return n.Errorf("the prefabs contain each other in a cycle, through this child")
		}
		r.entered[n] = true
		defer delete(r.entered, n)
		layers, err := r.layersOf(n)
		if err != nil {
			return err
		}
		own.layers = append(own.layers, layers...)
	}
	if err := r.spend(objects[0], entityCost*len(own.layers)); err != nil {
		return err
	}
	if len(r.entered) > jsontree.MaxDepth {
		return objects[0].Errorf("children are nested more than %d deep", jsontree.MaxDepth)
	}
	// A child with the name of an inherited one adds to it.
	var children [][]*jsontree.Node
	places := map[string]int{}
	for _, l := range own.layers {
		named := map[string]bool{}
		for _, n := range itemsOf(l.children) {
			child, err := readLayer(n)
			if err != nil {
				return err
			}
			name := textOf(child.name)
			if named[name] && name != "" {
				return child.name.Errorf("two children have the name %q", name)
			}
			if _, inherited := places[name]; !inherited || name == "" {
				places[name], children = len(children), append(children, nil)
			}
			children[places[name]], named[name] = append(children[places[name]], n), true
		}
	}
	self := len(r.outlines)
	r.outlines = append(r.outlines, own)
	for _, l := range own.layers { // what a base says of its root must hold under any new name
		if name := textOf(l.name); l.name != nil && !r.knownAs(self, name) {
			r.known[name] = append(r.known[name], self)
		}
	}
	for _, objects := range children {
		child, _ := readLayer(objects[0]) // it was read above
		if name := textOf(child.name); name != "" {
			own.names[name], r.anywhere[name] = len(r.outlines), append(r.anywhere[name], len(r.outlines))
		}
		if err := r.outlineOf(objects, self); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) knownAs(node int, name string) bool {
	_, found := slices.BinarySearch(r.known[name], node)
	return found
}

// entity returns the one that a node means by a name: itself, its parent or the root; the
// nearest child or ancestor of that name, looking from the node upwards; the only entity in
// the prefab with the name; or a live entity by its handle.
func (r *reader) entity(node int, name string) (entity.Handle, error) {
	parent := r.outlines[node].parent
	if place, known := map[string]int{"self": node, "parent": parent, "root": 0}[name]; known {
		if place < 0 {
			return 0, errors.New("the root has no parent")
		}
		return store.Placeholder(place), nil
	}
	if places := r.known[name]; len(places) == 1 {
		return store.Placeholder(places[0]), nil
	}
	for at := node; at >= 0 && len(r.known[name]) > 0; at = r.outlines[at].parent {
		if place, found := r.outlines[at].names[name]; found {
			return store.Placeholder(place), nil
		}
		if r.knownAs(at, name) {
			return store.Placeholder(at), nil
		}
	}
	if places := r.anywhere[name]; len(places) == 1 { // the others only inherit it
		return store.Placeholder(places[0]), nil
	}
	if len(r.known[name]) > 0 {
		return 0, fmt.Errorf("several entities have the name %q, and none is a child of this one or of its ancestors", name)
	}
	if e, ok := jsonvalue.ParseEntity(name); ok {
		return e, nil
	}
	return 0, fmt.Errorf("no entity has the name %q; there are self, parent, root and %s", name, listed(slices.Sorted(maps.Keys(r.known))))
}

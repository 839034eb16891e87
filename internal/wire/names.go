package wire

import (
	"cmp"
	"slices"
	"sync"

	"github.com/basalt/basalt/internal/schema"
	"github.com/basalt/basalt/internal/store"
)

// name is what a type is known by in a message.
type name struct {
	label string
	kind  int // its Code
}

func nameOf(c *store.Component) name { return name{c.Label(), c.Kind.Code} }

func (n name) compare(o name) int {
	return cmp.Or(cmp.Compare(n.label, o.label), cmp.Compare(n.kind, o.kind))
}

func ambiguous(c *store.Component) {
	fail("two types are both the %v %q; give each a Name of its own with Define", c.Kind, c.Label())
}

// directory finds a world's types by name.
type directory struct {
	byLabel index
	// Types without a Name of their own also go by the names that other builds give them.
	byBuild, byLoose func() index
}

type index map[name][]*store.Component

func directoryOf(w *store.World) directory {
	by := func(aliased bool, label func(*store.Component) string) func() index {
		return sync.OnceValue(func() index {
			found := index{}
			for _, c := range w.Components() {
				if n := (name{label(c), c.Kind.Code}); aliased || c.Alias == "" {
					found[n] = append(found[n], c)
				}
			}
			return found
		})
	}
	return directory{
		by(true, (*store.Component).Label)(),
		by(false, func(c *store.Component) string { return c.Version1Name }),
		by(false, func(c *store.Component) string { return schema.Loose(c.Name) }),
	}
}

// storedName returns the name to save c under: its label, unless that is another type's
// too and this build tells them apart. It fails if find could not bring c back.
func (d directory) storedName(c *store.Component) name {
	n := nameOf(c)
	if build := (name{c.Version1Name, n.kind}); len(d.byLabel[n]) > 1 && c.Alias == "" && len(d.byBuild()[build]) == 1 && len(d.byLabel[build]) == 0 {
		return build
	}
	d.find(n, modelOf(c.Type).shape)
	return n
}

// find returns the type for a saved name, or nil. Of several, it takes the one with the
// saved shape, and fails unless there is just one.
func (d directory) find(n name, saved *shape) *store.Component {
	found := d.byLabel[n]
	if found == nil {
		found = d.byBuild()[n]
	}
	if found == nil {
		found = d.byLoose()[name{schema.Loose(n.label), n.kind}]
	}
	if len(found) <= 1 {
		return itemAt(found, 0)
	}
	fitting := slices.DeleteFunc(slices.Clone(found), func(c *store.Component) bool { return !modelOf(c.Type).shape.equal(saved) })
	if len(fitting) != 1 {
		ambiguous(found[0])
	}
	return fitting[0]
}

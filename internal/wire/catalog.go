package wire

import (
	"fmt"
	"slices"
	"strings"

	"github.com/basalt/basalt/internal/store"
)

// outType is a type that a message being written uses.
type outType struct {
	*store.Component
	name  name
	model *model
	index int
	base  *store.Component // its counterpart in a delta's base, or nil

	written, toggled ranking
}

// inUse reports whether a type that is in no table has anything for the message.
func (e *encoder) inUse(c *store.Component) bool {
	if _, ofEntities := c.State.(store.EntityState); e.form == export && !ofEntities || c.Kind.InTables() {
		return false
	}
	if e.form != export && len(c.Written.Cursors) > 0 {
		return true
	}
	if c.State != nil {
		return c.State.InUse()
	}
	for t := range c.World.Live.All {
		if slices.ContainsFunc(t.Chunks, func(ch *store.Chunk) bool { return hasChunkValue(c, ch) }) {
			return true
		}
	}
	return false
}

func hasChunkValue(c *store.Component, ch *store.Chunk) bool {
	return c.Data(ch) != nil && !c.IsZero(c.Data(ch))
}

// catalog lists the types that the message uses, by name.
func (e *encoder) catalog(tables []selection) {
	e.byComponent = map[*store.Component]*outType{}
	names := directoryOf(e.world)
	use := func(c *store.Component) {
		if e.byComponent[c] == nil {
			e.byComponent[c] = &outType{Component: c, name: names.storedName(c), model: modelOf(c.Type)}
			e.types = append(e.types, e.byComponent[c])
		}
	}
	for _, t := range tables {
		for _, c := range t.Members {
			use(c)
		}
	}
	for _, c := range e.world.Components() {
		if e.inUse(c) {
			use(c)
		}
	}
	slices.SortFunc(e.types, func(a, b *outType) int { return a.name.compare(b.name) })
	for i, t := range e.types {
		if t.index = i; i > 0 && e.types[i-1].name == t.name {
			ambiguous(t.Component)
		}
		if !t.PointerFree && (t.Encode == nil || t.Decode == nil) {
			fail("the %v %v holds pointers, so saving it needs Encode and Decode functions: give it them with Define", t.Kind, t.Go)
		}
		if t.Kind == store.PerChunk {
			e.chunkValues = append(e.chunkValues, t)
		}
		if e.form != export {
			t.rankCursors()
		}
		if t.Kind.EveryChunk && len(t.written.cursors) > 0 {
			e.stamped = append(e.stamped, t)
		}
	}
}

func (e *encoder) writeCatalog() {
	e.count(len(e.types))
	for _, t := range e.types {
		e.sized([]byte(t.name.label))
		e.count(t.name.kind)
		t.model.shape.write(e.output, 0)
		e.cursors(t.written.cursors)
		e.cursors(t.toggled.cursors)
	}
}

// inType is a type that a message being read uses.
type inType struct {
	*store.Component // in the real world
	draft            *store.Component
	model            *model
	saved            *shape
	written, toggled []cursor

	// converted means that the saved shape is not the model's. Then there is a
	// migration, or else fields go by name, and added says whether any is new.
	converted, added bool
	migration        *store.Migration
	dropped          []string // the paths of the saved fields that are gone
}

func (d *decoder) readCatalog() {
	d.world.Tree.Component()
	names, taken := directoryOf(d.world), map[*store.Component]bool{}
	var previous name
	var unknown []string
	for i := range d.count("the number of types", 0, maxSize) {
		n := name{label: string(d.sized("a name's length"))}
		kind := d.kind()
		if n.kind = kind.Code; i > 0 && n.compare(previous) <= 0 {
			corrupt("the types are out of order")
		}
		previous = n
		t := &inType{saved: readShape(d.input, 0)}
		if d.version == 1 {
			t.written = d.cursorsOfVersion1()
		} else {
			t.written, t.toggled = d.cursors(), d.cursors()
		}
		if kind != store.PerEntity && len(t.toggled) > 0 || (d.form == export || kind != store.PerEntity && !kind.EveryChunk) && len(t.written)+len(t.toggled) > 0 {
			corrupt("the %v %q has cursors that it cannot have", kind, n.label)
		}
		c := names.find(n, t.saved)
		if c == nil && n == (name{store.ParentsName, store.PerChunk.Code}) {
			c = d.world.Tree.Parents()
		}
		if c == nil {
			if len(unknown) < maxUnknown {
				unknown = append(unknown, fmt.Sprintf("the %v %q (call %s)", kind, n.label, kind.Registrar))
			}
			continue
		}
		if taken[c] {
			fail("the data has two types that are both this world's %v %q; give each a Name of its own with Define", kind, c.Label())
		}
		if _, ofEntities := c.State.(store.EntityState); d.form == export && !kind.InTables() && !ofEntities {
			corrupt("an export holds a %v", kind)
		}
		taken[c] = true
		t.Component, t.draft, t.model = c, d.draft.Register(c.Type, kind), modelOf(c.Type)
		d.reconcile(t)
		d.types = append(d.types, t)
		if kind.EveryChunk && len(t.written) > 0 {
			d.stamped = append(d.stamped, t)
		}
	}
	if len(unknown) > 0 {
		fail("the data has types that this world does not know: %s; get a handle for each first, and if one was renamed, Define it with that Name",
			strings.Join(unknown, ", "))
	}
}

func (d *decoder) kind() *store.Kind {
	most := maxSize
	if d.version == 1 {
		most = lastKindOfVersion1
	}
	code := d.count("a type's kind", 0, most)
	i := slices.IndexFunc(d.kinds, func(k *store.Kind) bool { return k.Code == code })
	if i < 0 {
		fail("the data holds a kind of state, number %d, that this release does not know; upgrade Basalt", code)
	}
	return d.kinds[i]
}

// maxUnknown is the most types that one error lists.
const maxUnknown = 32

package store

import (
	"cmp"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/schema"
)

// MaxWidth is the most bytes in a value that is stored per entity or shared.
const MaxWidth = 16 << 20

// Component is a Go type of one Kind in one world.
type Component struct {
	// View is the writing view. It comes first to align Clock for atomics.
	View
	ReadOnly View

	*schema.Type
	*Definition
	Kind  *Kind
	Index int // in the order of registration, which nothing stored depends on
	key   Key

	// Size and PointerFree are the type's, two loads nearer.
	Size        int
	PointerFree bool
	// BytesOnly means small, and no more than its bytes: no pointer, buffer or entity.
	BytesOnly bool

	// State holds the values if the Kind has one. The rest is for members of tables.
	State State

	Adding, Removing Edge
	// Written and Toggled date the changes to the values and to their switches.
	Written, Toggled Clock
	// Writer is one more than the place of the system that writes the component, in a
	// stage that is running on several workers. Otherwise it is 0.
	Writer int
	// Filtering counts the passes that match by the component, where that forbids changing it.
	Filtering Filtering
	// Follower is what keeps the indexes of the component up to date, if it has any.
	Follower  atomic.Pointer[Follower]
	searched  uint64 // the Clock when the columns were last searched for loose buffers
	observers [3][]*Observer
	switched  atomic.Bool // whether a row was ever switched off
}

func (c *Component) refreshViews() {
	c.Records = c.World.Index.Records
	c.Bias = entity.LiveBias + uint64(c.Base)<<RowBits
	r := &c.ReadOnly
	r.Bias, r.Records, r.Columns, r.Base = c.Bias, c.Records, c.Columns, c.Base
	c.Assignable = c.Destroy == nil && len(c.Refs) == 0 && len(c.observers[OnSet]) == 0
}

// cover widens Columns to include a chunk id. They span only the ids that the
// component has been in, so that thousands of rare types stay cheap.
func (c *Component) cover(id int) {
	if len(c.Columns) == 0 && !c.Kind.EveryChunk {
		c.Base = id
	}
	if id < c.Base {
		base := max(0, min(id, c.Base-len(c.Columns)/4))
		c.Columns, c.Base = append(make([]Column, c.Base-base), c.Columns...), base
	}
	if more := id - c.Base + 1 - len(c.Columns); more > 0 {
		c.Columns = slices.Grow(c.Columns, more)[:len(c.Columns)+more]
	}
	c.refreshViews()
}

func (c *Component) bind(ch *Chunk, data unsafe.Pointer) {
	if uint(ch.ID-c.Base) >= uint(len(c.Columns)) {
		c.cover(ch.ID)
	}
	c.Columns[ch.ID-c.Base] = Column{Data: data}
}

// Value returns the address of a row's value in a chunk that has the column.
func (c *Component) Value(ch *Chunk, row int) unsafe.Pointer {
	return unsafe.Add(c.Column(ch).Data, row*c.Size)
}

// At returns the address of the i-th value from p on, which must exist.
func (c *Component) At(p unsafe.Pointer, i int) unsafe.Pointer { return unsafe.Add(p, i*c.Size) }

// Memory returns the bytes of the n values at p.
func (c *Component) Memory(p unsafe.Pointer, n int) []byte { return unsafe.Slice((*byte)(p), n*c.Size) }

// Builtin reports whether the library manages the component, hidden from users.
func (c *Component) Builtin() bool { return c.Type == linksType }

func (c *Component) hasColumn() bool { return c.Kind == PerEntity && c.Size > 0 }

// special reports whether rows with the component need more than their bytes moved.
func (c *Component) special() bool {
	return !c.PointerFree || c.hasColumn() && c.Size > maxPlainSize || c.Init != nil || c.Destroy != nil || c.Clone != nil || len(c.Refs) > 0 || c.Builtin() ||
		c.switched.Load() || len(c.observers[OnAdd])+len(c.observers[OnRemove]) > 0
}

// reclassify updates the tables of a component that has gained or lost a
// feature. The caller holds w.mu. Only structural operations read the result.
func (c *Component) reclassify() {
	for _, t := range c.World.tables {
		if t.Has(c) {
			t.special = c.special() || slices.ContainsFunc(t.Members, (*Component).special)
			t.orderCallbacks()
		}
	}
}

// Label returns the name under which the component is stored.
func (c *Component) Label() string { return cmp.Or(c.Alias, c.Name) }

// ChunkValue returns the address of a per-chunk value, making it on first use.
func (c *Component) ChunkValue(ch *Chunk) unsafe.Pointer {
	col := c.Column(ch)
	if col.Data == nil {
		col.Data = c.Alloc(1)
	}
	return col.Data
}

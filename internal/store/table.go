package store

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"math/bits"
	"slices"
	"strings"
	"unsafe"
)

// Key names a set of components and shared values: it is the sum of their
// random 128-bit keys, which are the same in every world of a process. So the
// table with one more component is an addition and a lookup away.
type Key struct{ a, b uint64 }

// With returns the key of k and a per-entity component.
func (k Key) With(c *Component) Key { return k.plus(c.key) }

func (k Key) plus(o Key) Key  { return Key{k.a + o.a, k.b + o.b} }
func (k Key) minus(o Key) Key { return Key{k.a - o.a, k.b - o.b} }

var keySeeds = [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}

func keyOfBytes(packed []byte) Key {
	return Key{maphash.Bytes(keySeeds[0], packed), maphash.Bytes(keySeeds[1], packed)}
}

// Value is a component and the address of a value for it, or nil for its default.
type Value struct {
	Of   *Component
	Data unsafe.Pointer
	Off  bool // the component is to be switched off
}

// Table holds the entities with one set of components and shared values.
type Table struct {
	key     Key
	tail    *Chunk // the last of Chunks, or noChunk
	special bool
	columns []column // the members that have blocks

	// Members are in one order in every table of the process. Ordered has them in the
	// order of their callbacks, which is the same in every process.
	Members, Ordered []*Component
	Groups           []*Group // of the shared members, in their order
	Chunks           []*Chunk
	// Rows is the length of a full chunk.
	Rows int
	// Rank is the table's place in iteration order, given when it gains its
	// first row. An empty table has rank 0, and nothing about it is saved.
	Rank uint64
	// Linked means that Links is a member.
	Linked bool
	// Dropped means that the world has forgotten the table, which was empty.
	Dropped bool

	// spares are allocated chunks without rows. Only a table's sole chunk, spare
	// or not, may have room for fewer than Rows.
	spares   []*Chunk
	reserved bool // the spares were asked for
	rowBytes int64
	planned  int // rows, while an operation adds them up
}

type column struct {
	*Component
	size uintptr
}

const (
	minRows = 8
	// blockBytes bounds a block, and so what growing a chunk copies.
	blockBytes  = 1 << 20
	recentShift = 58
)

var noChunk Chunk

// Len returns the number of rows.
func (t *Table) Len() int { return max(len(t.Chunks)-1, 0)*t.Rows + t.tail.Len }

// Has reports whether c is a member.
func (t *Table) Has(c *Component) bool {
	if t.Rank != 0 {
		return c.Kind.InTables() && c.Data(t.tail) != nil
	}
	return slices.Contains(t.Members, c)
}

func (t *Table) capacityFor(rows int) int {
	if rows >= t.Rows {
		return t.Rows
	}
	return min(t.Rows, 1<<bits.Len(uint(max(rows, t.Rows/(MaxRows/minRows), 1)-1)))
}

// Key returns what the value adds to a table's key.
func (v Value) Key() Key {
	if v.Of.Kind == Shared {
		return v.groupKey()
	}
	return v.Of.key
}

func (w *World) findTable(key Key) *Table {
	if t := w.recent[key.b>>recentShift]; t != nil && t.key == key {
		return t
	}
	return w.findTableSlow(key)
}

func (w *World) findTableSlow(key Key) *Table {
	t := w.tables[key]
	if t != nil {
		w.recent[key.b>>recentShift] = t
	}
	return t
}

// TableOf returns the table for exactly the components of values. It panics if
// one is of another world or named twice.
func (w *World) TableOf(values []Value) *Table {
	key := w.keyOf(values)
	if t := w.findTable(key); t != nil {
		return t
	}
	detached := make([]Value, len(values))
	for i, v := range values {
		detached[i] = v.Detach()
	}
	SortValues(detached)
	return w.newTable(key, detached)
}

func (w *World) keyOf(values []Value) (key Key) {
	for _, v := range values {
		w.CheckValue(v)
		key = key.plus(v.Key())
	}
	return key
}

// Detach returns what names a table in v, fit for a list on the heap. v.Data may
// point into a stack, which can move, so the heap must never hold it.
func (v Value) Detach() Value {
	detached := Value{Of: v.Of, Off: v.Off}
	if v.Of.Kind == Shared {
		detached.Data = v.Of.Alloc(1)
		v.Of.Copy(detached.Data, v.Data, 1)
	}
	return detached
}

// CheckValue panics unless v is of this world.
func (w *World) CheckValue(v Value) {
	if !w.Owns(v.Of) {
		w.Foreign(v.Of)
	}
}

// Owns spares hot paths the call of CheckValue.
func (w *World) Owns(c *Component) bool { return c != nil && c.World == w }

// Foreign panics because c is not of this world.
func (w *World) Foreign(c *Component) {
	w.CheckOpen()
	if c == nil {
		panic(ErrZeroHandle)
	}
	panic(ForeignError(c))
}

// ForeignError says that c was used with another world than its own.
func ForeignError(c *Component) error {
	return fmt.Errorf("ecs: this handle of %v belongs to another world; get one for this world from ComponentOf", c.Go)
}

// values returns what TableOf takes to give t.
func (t *Table) values() []Value {
	values := make([]Value, len(t.Members), len(t.Members)+1)
	for i, c := range t.Members {
		values[i].Of = c
		if c.Kind == Shared {
			values[i] = t.Group(c).Value
		}
	}
	return values
}

// tableWith returns the table for t and a value whose component t lacks.
func (w *World) tableWith(t *Table, v Value) *Table {
	key := t.key.plus(v.Key())
	if found := w.findTable(key); found != nil {
		return found
	}
	values := append(t.values(), v.Detach())
	SortValues(values)
	return w.newTable(key, values)
}

// tableWithout returns the table for t less its member c.
func (w *World) tableWithout(t *Table, c *Component) *Table {
	key := t.key.minus(c.key)
	if c.Kind == Shared {
		key = t.key.minus(t.Group(c).key)
	}
	if found := w.findTable(key); found != nil {
		return found
	}
	return w.newTable(key, slices.DeleteFunc(t.values(), func(v Value) bool { return v.Of == c }))
}

// SortValues puts values in the order of a table's members. It panics if a component is
// named twice.
func SortValues(values []Value) {
	slices.SortFunc(values, func(a, b Value) int { return cmp.Or(compareNames(a.Of, b.Of), cmp.Compare(a.Of.key.a, b.Of.key.a)) })
	for i := 1; i < len(values); i++ {
		if values[i].Of == values[i-1].Of {
			panic(fmt.Sprintf("ecs: %v is named twice; name each component once", values[i].Of.Go))
		}
	}
}

func compareNames(a, b *Component) int {
	return cmp.Or(strings.Compare(a.HashedName, b.HashedName), cmp.Compare(a.Kind.Code, b.Kind.Code))
}

// orderCallbacks parts types of one Go name by their stored names, and then by when
// they were registered.
func (t *Table) orderCallbacks() {
	t.Ordered = t.Members
	for i := 1; i < len(t.Members); i++ {
		if t.Members[i-1].HashedName == t.Members[i].HashedName {
			t.Ordered = slices.SortedFunc(slices.Values(t.Members), func(a, b *Component) int {
				return cmp.Or(compareNames(a, b), cmp.Compare(a.Label(), b.Label()), cmp.Compare(a.Index, b.Index))
			})
			return
		}
	}
}

// newTable takes sorted values.
func (w *World) newTable(key Key, values []Value) *Table {
	t := &Table{key: key, tail: &noChunk, Members: make([]*Component, len(values)), Rows: MaxRows, rowBytes: 8}
	w.mu.Lock()
	defer w.mu.Unlock()
	for i, v := range values {
		c := v.Of
		t.Members[i] = c
		t.special, t.Linked = t.special || c.special(), t.Linked || c.Builtin()
		if c.Kind == Shared {
			t.Groups = append(t.Groups, w.joinGroup(v))
		} else if c.hasColumn() {
			t.columns = append(t.columns, column{c, uintptr(c.Size)})
			t.rowBytes += int64(c.Size)
			for t.Rows > 1 && c.Width > blockBytes/t.Rows {
				t.Rows /= 2
			}
		}
	}
	t.orderCallbacks()
	if w.tables == nil {
		w.tables = map[Key]*Table{}
	}
	w.tables[key] = t
	return t
}

// Special reports whether changing the table's rows may run callbacks.
func (t *Table) Special() bool { return t.special || t.Rank != 0 && len(t.tail.World.attached) > 0 }

// counterpartTable returns w's table for one of another world.
func (w *World) counterpartTable(t *Table) *Table {
	if own := w.findTable(t.key); own != nil {
		return own
	}
	values := t.values()
	for i := range values {
		values[i].Of = w.counterpart(values[i].Of)
	}
	return w.newTable(t.key, values)
}

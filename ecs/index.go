package ecs

import (
	"slices"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/store"
)

// Index finds entities by a key that it computes from one of their components. It brings itself
// up to date at each look-up: after Set, commands, restores and loads, and after writes through
// a pointer or slice that was taken since the last look-up or is a row loop's current row. That
// costs a glance at each chunk, and a comparison of those that were written. Inside a row loop
// that writes the component, each look-up compares the loop's chunk.
//
// A look-up is a read of the component, and ignores switches. The index is on the Go heap, and
// is no part of the world's state.
type Index[K comparable] struct {
	view    *store.View
	mirror  *store.Mirror // nil once closed
	gone    func(entity.Handle)
	changed func(entity.Handle, unsafe.Pointer)

	byKey   map[K]bucket
	entries []indexEntry[K] // by entity index
}

// bucket is the entities with one key.
type bucket struct {
	only    Entity
	several *crowd
}

type crowd struct {
	entities []Entity
	sorted   bool
}

type indexEntry[K comparable] struct {
	entity Entity // 0 if there is none
	key    K
	place  int32 // in its crowd
}

// NewIndex returns an index of the entities that have a component. key must depend on nothing
// but the value, and change nothing. An entity whose key is NaN is left out.
func NewIndex[T any, K comparable](of Component[T], key func(v *T) K) *Index[K] {
	c := open(of.view).Of
	c.World.Structural("NewIndex")
	x := &Index[K]{view: &c.ReadOnly, mirror: c.NewMirror(), byKey: map[K]bucket{}}
	x.gone = func(e entity.Handle) {
		if i := int(uint32(e)); i < len(x.entries) && x.entries[i].entity == Entity(e) {
			x.remove(&x.entries[i])
		}
	}
	x.changed = func(e entity.Handle, p unsafe.Pointer) { x.put(Entity(e), key((*T)(p))) }
	return x
}

// Close frees the index, after which the component's writes need no longer be noted.
func (x *Index[K]) Close() {
	if x.mirror != nil && !x.view.World.Closed() {
		x.view.World.Structural("closing an index")
		x.mirror.Close()
	}
	x.mirror, x.byKey, x.entries = nil, nil, nil
}

// Find returns the entity with a key, or 0. Of several it returns the lowest handle.
func (x *Index[K]) Find(key K) Entity {
	b := x.lookUp(key)
	if b.several != nil {
		return b.several.entities[0]
	}
	return b.only
}

// Count returns the number of entities with a key.
func (x *Index[K]) Count(key K) int {
	b := x.lookUp(key)
	if b.several != nil {
		return len(b.several.entities)
	}
	return int(min(b.only, 1))
}

// AppendMatches appends the entities with a key to dst, in ascending order of their handles.
func (x *Index[K]) AppendMatches(dst []Entity, key K) []Entity {
	b := x.lookUp(key)
	if b.several != nil {
		return append(dst, b.several.entities...)
	}
	if b.only != 0 {
		return append(dst, b.only)
	}
	return dst
}

// lookUp returns a sorted bucket. It stays as it is until the component is next written.
func (x *Index[K]) lookUp(key K) bucket {
	if open(x.view).Touch(false); x.mirror == nil {
		panic("ecs: the index is closed")
	}
	if b, ok := x.ready(key); ok {
		return b
	}
	x.view.World.Hold()
	defer x.view.World.Release()
	x.mirror.Lock()
	defer x.mirror.Unlock()
	x.mirror.Update(x.gone, x.changed)
	b := x.byKey[key]
	if c := b.several; c != nil && !c.sorted {
		slices.Sort(c.entities)
		for i, e := range c.entities {
			x.entries[uint32(e)].place = int32(i)
		}
		c.sorted = true
	}
	return b
}

func (x *Index[K]) ready(key K) (bucket, bool) {
	x.mirror.RLock()
	defer x.mirror.RUnlock()
	b := x.byKey[key]
	return b, (b.several == nil || b.several.sorted) && x.mirror.Current()
}

func (x *Index[K]) put(e Entity, key K) {
	if more := int(uint32(e)) + 1 - len(x.entries); more > 0 {
		x.entries = append(x.entries, make([]indexEntry[K], more)...)
	}
	entry := &x.entries[uint32(e)]
	if entry.entity == e && entry.key == key {
		return
	}
	if x.remove(entry); key != key {
		return
	}
	*entry = indexEntry[K]{entity: e, key: key}
	b := x.byKey[key]
	if b == (bucket{}) {
		x.byKey[key] = bucket{only: e}
		return
	}
	if b.several == nil {
		x.entries[uint32(b.only)].place = 0
		b = bucket{several: &crowd{[]Entity{b.only}, true}}
		x.byKey[key] = b
	}
	c := b.several
	entry.place, c.sorted = int32(len(c.entities)), c.sorted && c.entities[len(c.entities)-1] < e
	c.entities = append(c.entities, e)
}

func (x *Index[K]) remove(entry *indexEntry[K]) {
	if entry.entity == 0 {
		return
	}
	if c := x.byKey[entry.key].several; c == nil || len(c.entities) == 1 {
		delete(x.byKey, entry.key)
	} else {
		last := len(c.entities) - 1
		c.entities[entry.place], x.entries[uint32(c.entities[last])].place = c.entities[last], entry.place
		c.entities, c.sorted = c.entities[:last], c.sorted && int(entry.place) == last
	}
	*entry = indexEntry[K]{}
}

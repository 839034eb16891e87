package leaves

import (
	"encoding/binary"
	"reflect"
	"sync"
	"unsafe"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/layout"
)

// References says where a type, of any size and kind, has an Entity.
type References struct {
	Size                 int
	Pointers, HasBuffers bool
	BehindPointers       bool  // it has an Entity that Find cannot reach
	entities             []int // offsets
	lists                []listOfReferences
}

type listOfReferences struct {
	offset int
	item   *References
}

var knownReferences sync.Map

// ReferencesOf follows no pointer.
func ReferencesOf(l *layout.Type) *References {
	if r, ok := knownReferences.Load(l); ok {
		return r.(*References)
	}
	r := &References{Size: l.Size, Pointers: l.CheckPointerFree() != nil, BehindPointers: pointsToEntity(l.Go, false, map[reflect.Type]bool{})}
	switch item := itemOf(l); {
	case item != nil:
		if r.HasBuffers = true; ReferencesOf(item).Any() {
			r.lists = []listOfReferences{{0, ReferencesOf(item)}}
		}
	case isEntity(l):
		r.entities = []int{0}
	case l.Elem != nil:
		for i, elem := 0, ReferencesOf(l.Elem); i < l.Len && (i == 0 || elem.Any()); i++ {
			r.include(elem, i*elem.Size)
		}
	}
	for i := 0; i < len(l.Fields) && itemOf(l) == nil; i++ {
		r.include(ReferencesOf(l.Fields[i].Type), l.Fields[i].Offset)
	}
	knownReferences.Store(l, r)
	return r
}

// pointsToEntity does not look into what package ecs hands out by pointer, such as a World or a Query.
func pointsToEntity(t reflect.Type, behind bool, seen map[reflect.Type]bool) bool {
	switch t.Kind() {
	case reflect.Uint64:
		return behind && isEntity(layout.For(t))
	case reflect.Array:
		return pointsToEntity(t.Elem(), behind, seen)
	case reflect.Struct:
		for i := range t.NumField() {
			if pointsToEntity(t.Field(i).Type, behind, seen) {
				return true
			}
		}
	case reflect.Pointer, reflect.Slice, reflect.Map:
		if seen[t] || t.Kind() == reflect.Pointer && t.Elem().Kind() == reflect.Struct && t.Elem().PkgPath() == textLayout.Go.PkgPath() {
			return false
		}
		seen[t] = true
		return pointsToEntity(t.Elem(), true, seen) || t.Kind() == reflect.Map && pointsToEntity(t.Key(), true, seen)
	}
	return false
}

func (r *References) include(part *References, offset int) {
	r.HasBuffers = r.HasBuffers || part.HasBuffers
	for _, at := range part.entities {
		r.entities = append(r.entities, offset+at)
	}
	for _, l := range part.lists {
		r.lists = append(r.lists, listOfReferences{offset + l.offset, l.item})
	}
}

// Any reports whether the type has an Entity, perhaps in a List.
func (r *References) Any() bool { return r.entities != nil || r.lists != nil }

// BytesOnly reports whether a value's bytes mean the same in another world.
func (r *References) BytesOnly() bool { return !r.Pointers && !r.HasBuffers && !r.Any() }

// Find returns the first Entity other than 0 that passes a test in the memory of a stored value, or 0.
func (r *References) Find(w *ecs.World, value []byte, test func(ecs.Entity) bool) ecs.Entity {
	for _, at := range r.entities {
		if e := ecs.Entity(binary.LittleEndian.Uint64(value[at:])); e != 0 && test(e) {
			return e
		}
	}
	for _, l := range r.lists {
		// The value is in a world, so it is aligned.
		for items := (*ecs.List[byte])(unsafe.Pointer(&value[l.offset])).Items(w); len(items) > 0; items = items[l.item.Size:] {
			if e := l.item.Find(w, items, test); e != 0 {
				return e
			}
		}
	}
	return 0
}

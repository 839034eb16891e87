package ecs

import (
	"fmt"
	"iter"
	"reflect"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/store"
)

// Local is the handle of a component that is this process's own, such as a sprite's animation. It
// is no part of the world's state: snapshots, forks, checksums, files and clones leave it out, and
// adding or removing it moves no row. So peers that differ in it still agree.
//
// An entity keeps its value through [World.Restore], [World.Load] and [World.ApplyDelta] if its
// handle is alive both before and after. Otherwise the value ends, as it does with a despawn.
//
// Values lie on the Go heap, outside the memory limit, and may hold pointers but no [Text] or [List].
// No [Definition] applies. A Local is no query term. Systems can declare it, and Set and Remove are
// writes, for one goroutine at a time.
type Local[T any] struct{ values *localValues[T] }

// LocalOf returns the world's local component of type T.
func LocalOf[T any](w *World) Local[T] {
	checkLocal[T]()
	v, isNew := localOf(w, func(view *store.View) *localValues[T] { return &localValues[T]{view: view} })
	if isNew {
		w.store.AddLocal(v)
	}
	return Local[T]{v}
}

func checkLocal[T any]() {
	if len(typeOf[T]().Refs) > 0 {
		panic(fmt.Sprintf("ecs: %v cannot be local, as a Text or List is part of the world's state; use a string or a slice", reflect.TypeFor[T]()))
	}
}

// localOf returns the world's one V.
func localOf[V any](w *World, build func(*store.View) *V) (v *V, isNew bool) {
	w.store.CheckOpen()
	found, ok := w.locals.Load(reflect.TypeFor[V]())
	if !ok {
		found, ok = w.locals.LoadOrStore(reflect.TypeFor[V](), build(w.NewExternal().view))
	}
	return found.(*V), !ok
}

// localValues is a sparse set of live entities.
type localValues[T any] struct {
	view     *store.View
	places   []int32 // by entity index, plus one
	entities []Entity
	values   []T
}

func (v *localValues[T]) find(e Entity) int {
	if uint(uint32(e)) < uint(len(v.places)) {
		if i := int(v.places[uint32(e)]) - 1; i >= 0 && v.entities[i] == e {
			return i
		}
	}
	return -1
}

func (v *localValues[T]) Leave(e entity.Handle) {
	i, last := v.find(Entity(e)), len(v.entities)-1
	if i < 0 {
		return
	}
	v.entities[i], v.values[i] = v.entities[last], v.values[last]
	v.places[uint32(v.entities[i])] = int32(i + 1)
	v.places[uint32(e)] = 0
	clear(v.values[last:])
	v.entities, v.values = v.entities[:last], v.values[:last]
}

func (v *localValues[T]) Sweep() {
	for i := len(v.entities) - 1; i >= 0; i-- {
		if _, alive := v.view.World.Index.Slot(entity.Handle(v.entities[i])); !alive {
			v.Leave(entity.Handle(v.entities[i]))
		}
	}
}

func (l Local[T]) storage() *store.View {
	if l.values == nil {
		return nil
	}
	return l.values.view
}

func (l Local[T]) use() *localValues[T] {
	open(l.storage()).World.CheckOpen()
	return l.values
}

// Set adds or overwrites an entity's value, and reports whether the entity is alive.
func (l Local[T]) Set(e Entity, value T) bool {
	v := l.use()
	if i := v.find(e); i >= 0 {
		v.values[i] = value
		return true
	}
	if _, alive := v.view.World.Index.Slot(entity.Handle(e)); !alive {
		return false
	}
	if more := int(uint32(e)) + 1 - len(v.places); more > 0 {
		v.places = append(v.places, make([]int32, more)...)
	}
	v.entities, v.values = append(v.entities, e), append(v.values, value)
	v.places[uint32(e)] = int32(len(v.entities))
	return true
}

// Get returns a pointer to an entity's value, or nil. It is valid until any entity gains or loses
// the component.
func (l Local[T]) Get(e Entity) *T {
	if i := l.use().find(e); i >= 0 {
		return &l.values.values[i]
	}
	return nil
}

// Remove ends an entity's value, and reports whether it had one.
func (l Local[T]) Remove(e Entity) bool {
	had := l.use().find(e) >= 0
	l.values.Leave(entity.Handle(e))
	return had
}

// Clear ends all the values. Call it after loading an unrelated world, whose handles may be the same.
func (l Local[T]) Clear() {
	v := l.use()
	v.places, v.entities, v.values = nil, nil, nil
}

// Len returns the number of entities that have a value.
func (l Local[T]) Len() int { return len(l.use().entities) }

// All yields the entities that have a value when the loop starts and still do at their turn. The loop
// may change anything. The order follows this process's history, so no state should depend on it.
func (l Local[T]) All() iter.Seq2[Entity, *T] {
	return func(yield func(Entity, *T) bool) {
		entities := borrow[Entity](l.Len())
		copy(entities.items, l.values.entities)
		for _, e := range entities.items {
			if value := l.Get(e); value != nil && !yield(e, value) {
				break
			}
		}
		entities.giveBack()
	}
}

// LocalResource is the handle of a value that is this process's own, such as a camera. It is to a
// [Resource] what a [Local] is to a component, and nothing but the program changes it.
type LocalResource[T any] struct{ cell *localCell[T] }

type localCell[T any] struct {
	view  *store.View
	value T
}

// LocalResourceOf returns the world's local resource of type T, which starts as zero. T may hold
// pointers but no [Text] or [List].
func LocalResourceOf[T any](w *World) LocalResource[T] {
	checkLocal[T]()
	cell, _ := localOf(w, func(view *store.View) *localCell[T] { return &localCell[T]{view: view} })
	return LocalResource[T]{cell}
}

func (r LocalResource[T]) storage() *store.View {
	if r.cell == nil {
		return nil
	}
	return r.cell.view
}

// Get returns a pointer to the value, which never moves.
func (r LocalResource[T]) Get() *T {
	open(r.storage()).World.CheckOpen()
	return &r.cell.value
}

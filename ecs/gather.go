package ecs

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/schema"
	"github.com/basalt/basalt/internal/store"
	"github.com/basalt/basalt/simd"
)

// Gather copies the value of each of the entities to the same place in dst, or
// zero if it is dead or lacks the component, and returns how many had one. In a
// world that outgrows the CPU's caches it is faster than [Component.Value] in a loop.
// It panics unless the slices have one length.
func (c Component[T]) Gather(dst []T, entities []Entity) (found int) {
	checkBatch(c.view, "Gather", len(dst), len(entities))
	return c.gather(dst, entities, nil)
}

// GatherFound is [Component.Gather] that marks the places where it found a value, for
// a kernel to test with [simd.Mask.Has]. It returns the words at the start of buffer
// that it used, and panics if there are too few.
func (c Component[T]) GatherFound(dst []T, entities []Entity, buffer simd.Mask) simd.Mask {
	checkBatch(c.view, "GatherFound", len(dst), len(entities))
	found := maskFor("GatherFound", buffer, len(dst))
	c.gather(dst, entities, found)
	return found
}

// gather fills the words of marks, if it has any.
func (c Component[T]) gather(dst []T, entities []Entity, marks simd.Mask) (found int) {
	var places store.Places
	var zero T
	for len(entities) > 0 {
		batch := c.view.Of.ReadOnly.Locate(&places, handlesOf(entities))
		into := dst[:len(batch)]
		for i, p := range batch {
			if p == nil {
				into[i] = zero
				continue
			}
			into[i] = *(*T)(p)
			found++
		}
		if c.view.HasBuffers {
			c.view.Of.Settle(hide(unsafe.Pointer(&into[0])), len(into))
		}
		if len(marks) > 0 {
			marks = markFound(marks, batch)
		}
		dst, entities = dst[len(batch):], entities[len(batch):]
	}
	return found
}

// markFound returns the words after those of the batch. Only the last batch ends inside a word.
func markFound(marks simd.Mask, batch []unsafe.Pointer) simd.Mask {
	for ; len(batch) > 0; marks, batch = marks[1:], batch[min(len(batch), 64):] {
		var word uint64
		for _, p := range slices.Backward(batch[:min(len(batch), 64)]) {
			word = word<<1 | -uint64(uintptr(p))>>63
		}
		marks[0] = word
	}
	return marks
}

// AsEntities views a column of references as the entities that they hold, and copies
// nothing. It panics unless R is a struct or an array with one [Entity] and nothing else.
func AsEntities[R any](references []R) []Entity {
	t := reflect.TypeFor[R]()
	for t != reflect.TypeFor[Entity]() && (t.Kind() != reflect.Uint64 || !schema.DeclaresEntity(t)) {
		switch {
		case t.Kind() == reflect.Struct && t.NumField() == 1:
			t = t.Field(0).Type
		case t.Kind() == reflect.Array && t.Len() == 1:
			t = t.Elem()
		default:
			panic(fmt.Sprintf("ecs: AsEntities needs elements that are one Entity and nothing else, not %v", reflect.TypeFor[R]()))
		}
	}
	return unsafe.Slice((*Entity)(unsafe.Pointer(unsafe.SliceData(references))), len(references))
}

// Scatter writes each of the values, in order, to the entity in the same place, as
// if through [Component.Get], and returns how many entities had the component. It
// panics unless the slices have one length.
func (c Component[T]) Scatter(entities []Entity, values []T) (found int) {
	checkBatch(writable(c.view, "Scatter"), "Scatter", len(values), len(entities))
	var places store.Places
	for len(entities) > 0 {
		batch := c.view.Locate(&places, handlesOf(entities))
		from := values[:len(batch)]
		for i, p := range batch {
			if p != nil {
				*(*T)(p) = from[i]
				found++
			}
		}
		values, entities = values[len(batch):], entities[len(batch):]
	}
	return found
}

func checkBatch(v *store.View, call string, values, entities int) {
	if open(v).Touch(false); values != entities {
		panic(fmt.Sprintf("ecs: %s was given %d values for %d entities", call, values, entities))
	}
}

// handlesOf relies on an Entity being a Handle by another name.
func handlesOf(entities []Entity) []entity.Handle {
	return unsafe.Slice((*entity.Handle)(unsafe.SliceData(entities)), len(entities))
}

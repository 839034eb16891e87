package ecs

import (
	"github.com/basalt/basalt/internal/resource"
	"github.com/basalt/basalt/internal/store"
)

// Resource is the handle of a world's one value of type T. Snapshots, checkpoints
// and checksums include it.
type Resource[T any] struct {
	_     only[Resource[T]]
	view  *store.View
	value *T
}

// ResourceOf returns the world's resource of type T, which may hold pointers but no
// [Text] or [List]. It starts as zero, or as T's [Definition] initialises it in the
// first call, which must then return before another goroutine makes one.
func ResourceOf[T any](w *World) Resource[T] {
	c := resource.Of(w.store, typeOf[T]())
	return Resource[T]{view: &c.View, value: (*T)(c.State.(*resource.Cell).Value)}
}

// Get returns a pointer to the value, which never moves. It counts as a write.
func (r Resource[T]) Get() *T {
	open(r.view).Touch(true)
	return r.value
}

// Value returns a copy of the value.
func (r Resource[T]) Value() T {
	open(r.view).Touch(false)
	return *r.value
}

package ecs

import (
	"unsafe"

	"github.com/basalt/basalt/internal/store"
)

// Value is a component with a value for it, made by [Component.With] or
// [Shared.With]. That of a shared component is also a [Term].
type Value struct{ value store.Value }

// only is the first field of a handle H. It takes no room, and keeps a program from
// converting H to the handle of another type or role, which would misread memory.
type only[H any] [0]*H

// never is false, which the compiler cannot know.
var (
	never   bool
	nowhere unsafe.Pointer
	_, _    = &never, &nowhere
)

// leak makes whatever v points to live on the heap, and leaves v where it is.
// A value needs that before the store may copy it through hide.
func leak[T any](v *T) {
	if never {
		*(*T)(nowhere) = *v
	}
}

// hide returns p, unknown to escape analysis, so that what it points to can stay
// on the caller's stack. The store copies values and keeps no pointer to one.
//
// The address is never held as a number across a call, such as one that checkptr adds,
// because the stack may move then.
func hide(p unsafe.Pointer) (hidden unsafe.Pointer) {
	slot := (*uintptr)(unsafe.Pointer(&hidden))
	*slot = uintptr(p)
	return hidden
}

// lend gives a value to the store for the length of a call. Its component is on
// the heap in any case.
func (v *Value) lend() store.Value { return *(*store.Value)(hide(unsafe.Pointer(v))) }

// lendAll is lend for a list. A Value is laid out as its one field.
func lendAll(values []Value) []store.Value {
	return unsafe.Slice((*store.Value)(hide(unsafe.Pointer(unsafe.SliceData(values)))), len(values))
}

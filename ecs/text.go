package ecs

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/basalt/basalt/internal/owned"
	"github.com/basalt/basalt/internal/schema"
	"github.com/basalt/basalt/internal/store"
)

// List is a growable list of pointer-free values, off the Go heap, for use as a
// field of a pointer-free component: not of a resource, an event, a shared value or
// another List. The zero List is empty. It holds at most 1 GiB.
//
// A List is a handle, and the component that holds it owns its contents. They are
// freed when the component is removed or overwritten by Set, and copied when the
// value is given to another entity or the entity is cloned. A handle whose
// contents were freed is stale, as is one kept across [World.Load]: using it panics.
//
// Change a stored List by calling its methods through the pointer from Get or Write,
// not on a copy from Value, which shares the contents unless there are none. To copy
// one to another entity use Set, not assignment, and to swap two swap through
// pointers. Contents that are assigned over, or neither stored nor discarded, stay
// allocated until [World.Reset].
//
// Changing a List is a write to its component, not a structural change.
//
// Code that knows a type only by its layout may treat any List as a List[byte] of its items' memory.
type List[T any] struct {
	_   [0]T
	ref schema.Ref
}

// NewList returns a list of the items, for a component that is about to be stored.
func NewList[T any](w *World, items ...T) List[T] {
	var l List[T]
	l.splice(w, 0, items, false)
	return l
}

// Items returns the items, which may be changed in place. The slice is valid until
// the list grows, or the next structural change.
func (l List[T]) Items(w *World) []T {
	content := contentOf(w, l.ref)
	if len(content) == 0 {
		return nil
	}
	// Only splice fills a buffer, with Ts, and the heap aligns it.
	return unsafe.Slice((*T)(unsafe.Pointer(&content[0])), len(content)/int(unsafe.Sizeof(*new(T))))
}

// Set replaces the items. They may be a part of [List.Items].
func (l *List[T]) Set(w *World, items ...T) { l.splice(w, 0, items, true) }

// Append adds items at the end.
func (l *List[T]) Append(w *World, items ...T) {
	l.splice(w, len(contentOf(w, l.ref)), items, true)
}

// Len returns the number of items.
func (l List[T]) Len(w *World) int { return len(l.Items(w)) }

// Insert puts items before the one at i, or at the end if i is the length. They may be a part
// of [List.Items]. It panics if i is out of range.
func (l *List[T]) Insert(w *World, i int, items ...T) {
	if n := l.Len(w); i < 0 || i > n {
		panic(fmt.Sprintf("ecs: Insert at %d in a List of %d", i, n))
	}
	l.Append(w, items...)
	all := l.Items(w)[i:]
	if len(items) == 1 {
		item := all[len(all)-1]
		copy(all[1:], all)
		all[0] = item
		return
	}
	slices.Reverse(all)
	slices.Reverse(all[:len(items)])
	slices.Reverse(all[len(items):])
}

// Delete removes the items from i up to, but without, j, and keeps the order of the others. It
// panics if they are out of range.
func (l *List[T]) Delete(w *World, i, j int) {
	all := l.Items(w)
	if i < 0 || i > j || j > len(all) {
		panic(fmt.Sprintf("ecs: Delete from %d to %d in a List of %d", i, j, len(all)))
	}
	l.splice(w, i*int(unsafe.Sizeof(*new(T))), all[j:], true)
}

// Stale reports whether the contents were freed, or are of another world.
func (l List[T]) Stale(w *World) bool {
	heap, ref := w.heapOf(&l.ref)
	return !heap.Valid(*ref)
}

// Discard frees a list from [NewList] that will not be stored after all, as when Set has failed.
// It leaves alone one that Set, a spawn or a command has taken. Do not call it on one that was
// assigned to a stored value through a pointer.
func (l List[T]) Discard(w *World) {
	heap, ref := w.heapOf(&l.ref)
	heap.FreeUnowned(*ref)
}

// splice keeps some bytes of the list and appends items.
func (l *List[T]) splice(w *World, keep int, items []T, mayBeStored bool) {
	contentOf(w, l.ref) // refuses a stale one
	heap, ref := w.heapOf(&l.ref)
	stored := false
	if *ref == (schema.Ref{}) {
		if err := store.CheckElem(typeOf[T]()); err != nil {
			panic(fmt.Errorf("ecs: %w", err))
		}
		if mayBeStored && !w.store.Closed() && w.store.Arena.Contains(hide(unsafe.Pointer(ref))) {
			heap, stored = &w.store.Heap, true
		}
	}
	tail := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), len(items)*int(unsafe.Sizeof(*new(T))))
	if err := heap.Splice(ref, keep, tail, stored); err != nil {
		panic(err)
	}
}

// heapOf returns the heap of a Ref, and its name there. That is w's, except in a callback
// on a value in another world.
func (w *World) heapOf(r *schema.Ref) (*owned.Heap, *schema.Ref) {
	heap, own := w.store.Heap.Resolve(r)
	if heap == &w.store.Heap {
		w.store.CheckOpen()
	}
	return heap, own
}

func contentOf(w *World, r schema.Ref) []byte {
	heap, ref := w.heapOf(&r)
	content := heap.Bytes(*ref)
	if content == nil && *ref != (schema.Ref{}) {
		panic(owned.ErrStale)
	}
	return content
}

// Text is a string off the Go heap, for use as a field of a component. The zero
// Text is empty. It is owned, copied and freed as a [List] is.
type Text struct {
	_   [0]byte
	ref schema.Ref
}

// NewText returns s as a Text, for a component that is about to be stored.
func NewText(w *World, s string) Text { return Text(NewList(w, bytesOf(s)...)) }

// Value returns a copy of the text.
func (t Text) Value(w *World) string { return string(t.Bytes(w)) }

// Bytes returns the text without copying it, as [List.Items] does.
func (t Text) Bytes(w *World) []byte { return contentOf(w, t.ref) }

// Set replaces the text.
func (t *Text) Set(w *World, s string) { (*List[byte])(t).Set(w, bytesOf(s)...) }

// Stale reports whether the text was freed, or is of another world.
func (t Text) Stale(w *World) bool { return List[byte](t).Stale(w) }

// Discard frees a text that will not be stored after all, as [List.Discard] does.
func (t Text) Discard(w *World) { List[byte](t).Discard(w) }

// bytesOf is for callees that only read.
func bytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

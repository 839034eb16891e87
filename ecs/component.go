package ecs

import (
	"fmt"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/invariants"
	"github.com/basalt/basalt/internal/schema"
	"github.com/basalt/basalt/internal/store"
)

// Component is the handle through which one world's values of type T are
// reached. It is one word: copy it freely. As a [Term], it matches entities that
// have the component. A type without size is a tag, and takes no memory.
type Component[T any] struct {
	_    only[Component[T]]
	view *store.View
}

// ComponentOf returns the world's handle for T, whose values live off the Go
// heap. It panics if T holds a pointer, as a string, slice or map does: use
// [Text], [List] or [ManagedOf] then.
func ComponentOf[T any](w *World) Component[T] {
	if t := typeOf[T](); !t.PointerFree {
		panic(fmt.Errorf("ecs: %v cannot live off the Go heap: %w; use ecs.Text or ecs.List for the field, or ecs.ManagedOf for the type",
			t.Go, t.CheckPointerFree()))
	}
	return ManagedOf[T](w)
}

// ManagedOf is [ComponentOf] for any type. If T holds pointers, its columns are
// on the Go heap, where the garbage collector scans them and the world's memory
// limit does not count them.
func ManagedOf[T any](w *World) Component[T] {
	return Component[T]{view: register[T](w, store.PerEntity)}
}

func typeOf[T any]() *schema.Type { return schema.Of[T, Entity]() }

func register[T any](w *World, kind *store.Kind) *store.View {
	return &w.store.Register(typeOf[T](), kind).View
}

// ReadOnly returns a handle through which nothing counts as a write: do not
// write through its pointers and slices. Its Set, Remove and the like panic.
func (c Component[T]) ReadOnly() Component[T] { return Component[T]{view: &open(c.view).Of.ReadOnly} }

// With pairs the component with a value, for [World.Spawn] and [Commands].
func (c Component[T]) With(v T) Value {
	leak(&v)
	return Value{store.Value{Of: c.view.Of, Data: unsafe.Pointer(&v)}}
}

// Get returns a pointer to e's value, or nil if e is dead or lacks the component.
// It counts as a write.
func (c Component[T]) Get(e Entity) *T {
	// This must inline, and has no budget to spare. Package entity explains why a
	// handle that is not live fails the second test.
	v := c.view
	if invariants.Debug {
		v.Touch(true)
	}
	if uint(uint32(e)) < uint(len(v.Records)) {
		e += Entity(v.Records[uint32(e)] - v.Bias)
		if e>>store.RowBits < Entity(len(v.Columns)) {
			if col := &v.Columns[e>>store.RowBits]; col.Data != nil {
				if v.Clock != 0 {
					col.Stamp = v.Clock
				}
				return (*T)(unsafe.Add(col.Data, e&store.RowMask*Entity(unsafe.Sizeof(*(*T)(nil)))))
			}
		}
	} else if v.Records == nil {
		panic(store.ErrClosed)
	}
	return nil
}

// Value returns a copy of e's value, and whether e is alive and has the component.
func (c Component[T]) Value(e Entity) (v T, ok bool) {
	if p := (Component[T]{view: &c.view.Of.ReadOnly}).Get(e); p != nil {
		if c.view.HasBuffers {
			c.view.Of.Settle(unsafe.Pointer(p), 1)
		}
		return *p, true
	}
	return v, false
}

// Has reports whether e is alive and has the component, switched on or off.
func (c Component[T]) Has(e Entity) bool { return c.view.Find(entity.Handle(e)) != nil }

// Set overwrites e's value, or adds the component, which is a structural change.
// It reports whether e is alive.
func (c Component[T]) Set(e Entity, v T) bool {
	if c.view.Assignable {
		if p := c.Get(e); p != nil {
			*p = v // which also does what leak would
			return true
		}
	}
	return set(c.view, e, hide(unsafe.Pointer(&v)))
}

func set(v *store.View, e Entity, data unsafe.Pointer) bool {
	if !isWritable(v) {
		writable(v, "Set")
	}
	return must(v.World.Set(entity.Handle(e), store.Value{Of: v.Of, Data: data}))
}

// Remove removes the component from e, and reports whether there was one.
func (c Component[T]) Remove(e Entity) bool { return remove(c.view, e) }

func remove(v *store.View, e Entity) bool {
	if !isWritable(v) || v.World.Busy() {
		writable(v, "Remove").World.Structural("Remove")
	}
	if ch, row := v.World.Locate(entity.Handle(e)); ch != nil && v.Of.Removing.Open(ch) {
		v.World.Cross(entity.Handle(e), ch, row, &v.Of.Removing, nil)
		return true
	}
	return must(v.World.Remove(entity.Handle(e), v.Of))
}

// AddAll gives the value to every match of q that lacks the component, or to
// none if memory runs out.
func (c Component[T]) AddAll(q *Query, v T) error {
	leak(&v)
	return q.change(c.view, "AddAll", hide(unsafe.Pointer(&v)))
}

// RemoveAll removes the component from every match of q, or from none if memory
// runs out.
func (c Component[T]) RemoveAll(q *Query) error { return q.change(c.view, "RemoveAll", nil) }

// open returns v, or panics if it is not the view of an open world.
func open(v *store.View) *store.View {
	if v == nil || v.Records == nil {
		refuse(v)
	}
	return v
}

func refuse(v *store.View) {
	if v == nil {
		panic(store.ErrZeroHandle)
	}
	panic(store.ErrClosed)
}

// isWritable spares hot paths the call of writable.
func isWritable(v *store.View) bool {
	return v != nil && v.Records != nil && v.Writes() && !invariants.Debug
}

// writable is open for a call that a read-only handle may not make.
func writable(v *store.View, call string) *store.View {
	if !open(v).Writes() {
		panic(fmt.Sprintf("ecs: %s through a read-only handle of %v; use the handle from ComponentOf", call, v.Of.Go))
	}
	v.Touch(true)
	return v
}

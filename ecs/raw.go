package ecs

import (
	"fmt"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/store"
	"github.com/basalt/basalt/layout"
)

// ComponentID numbers a component within one world, in the order of first use.
// Between processes, use [Raw.Name] and [World.RawNamed].
type ComponentID uint32

// ID returns the component's id, for [World.Raw].
func (c Component[T]) ID() ComponentID { return Raw{c.view}.ID() }

// Raw is the handle of a component, or a shared one, whose type is not known at
// compile time. It is for inspectors and networking.
type Raw struct{ view *store.View }

// Raw returns the component with an id, and whether there is one.
func (w *World) Raw(id ComponentID) (Raw, bool) {
	w.store.CheckOpen()
	all := w.store.Components()
	if uint64(id) >= uint64(len(all)) || !all[id].Kind.InTables() || all[id].Builtin() {
		return Raw{}, false
	}
	return Raw{&all[id].View}, true
}

// RawOf returns the Raw for one of the world's typed handles.
func (w *World) RawOf(component AnyComponent) Raw {
	return Raw{&memberComponent(w.store, component).View}
}

// RawNamed returns the component with a [Raw.Name], and whether there is exactly one.
func (w *World) RawNamed(name string) (Raw, bool) {
	w.store.CheckOpen()
	var exact, older []Raw
	for id, c := range w.store.Components() {
		if r, exists := w.Raw(ComponentID(id)); exists && r.Name() == name {
			exact = append(exact, r)
		} else if exists && c.Alias == "" && c.Version1Name == name {
			older = append(older, r)
		}
	}
	if exact == nil {
		exact = older
	}
	if len(exact) != 1 {
		return Raw{}, false
	}
	return exact[0], true
}

// Components returns the components of e, ordered by Go type name, or nil if e is dead.
func (w *World) Components(e Entity) (list []Raw) {
	w.store.CheckOpen()
	if ch, _ := w.store.Locate(entity.Handle(e)); ch != nil {
		for _, c := range ch.Table.Ordered {
			if !c.Builtin() {
				list = append(list, Raw{&c.View})
			}
		}
	}
	return list
}

// ID returns the component's id.
func (r Raw) ID() ComponentID { return ComponentID(open(r.view).Of.Index) }

// Name returns the name of the component's type, as in [Definition].
func (r Raw) Name() string { return open(r.view).Of.Label() }

// Layout describes the bytes of a value.
func (r Raw) Layout() *layout.Type { return open(r.view).Of.Type.Type }

// Bytes returns the memory of e's value, padding included, for reading. It returns
// nil if e is dead or lacks the component, or if the type holds pointers.
func (r Raw) Bytes(e Entity) []byte {
	if p := r.value(e); p != nil && r.view.Of.PointerFree {
		return r.view.Of.Memory(p, 1)
	}
	return nil
}

// value returns the address of e's value, or nil.
func (r Raw) value(e Entity) unsafe.Pointer {
	c := open(r.view).Of
	r.view.Touch(false)
	ch, row := c.World.Locate(entity.Handle(e))
	if ch == nil || c.Data(ch) == nil {
		return nil
	}
	if c.Kind == store.Shared {
		row = 0
	}
	return c.Value(ch, row)
}

// SetBytes is [Component.Set] with the bytes of a value. It returns an error if
// their number is wrong, if a bool is neither 0 nor 1, or if the type holds a pointer, a [Text] or a [List].
func (r Raw) SetBytes(e Entity, value []byte) (alive bool, err error) {
	v, err := r.With(value)
	if err != nil {
		return false, err
	}
	if r.Shared() {
		return setShared(r.view, e, v.value.Data), nil
	}
	return set(r.view, e, v.value.Data), nil
}

// With is [Component.With] for a copy of the bytes of a value. It fails as [Raw.SetBytes] does.
func (r Raw) With(value []byte) (Value, error) {
	c := open(r.view).Of
	if !c.PointerFree || len(c.Refs) > 0 {
		return Value{}, fmt.Errorf("ecs: a %v is more than its bytes; use its typed handle", c.Go)
	}
	if len(value) != c.Size {
		return Value{}, fmt.Errorf("ecs: a %v has %d bytes, not %d", c.Go, c.Size, len(value))
	}
	if !c.ValidBools(value) {
		return Value{}, fmt.Errorf("ecs: a bool in a %v must be the byte 0 or 1", c.Go)
	}
	aligned := c.Alloc(1) // and out of the way of rows that move
	copy(c.Memory(aligned, 1), value)
	return Value{store.Value{Of: c, Data: aligned}}, nil
}

// Shared reports whether the component is a shared one.
func (r Raw) Shared() bool { return open(r.view).Of.Kind == store.Shared }

// HasLifecycle reports whether the type's [Definition] has Init, Destroy or Clone, so that a copy of a value's
// bytes may not be a value.
func (r Raw) HasLifecycle() bool {
	c := open(r.view).Of
	return !r.Shared() && (c.Init != nil || c.Destroy != nil || c.Clone != nil)
}

// Read is [Component.Read] for the memory of the values, padding included. A shared component has one
// value. It returns nil if the chunk lacks the component, or if the type holds pointers.
func (r Raw) Read(ch Chunk) []byte { return r.column(ch, false) }

// Write is [Component.Write] for the memory of the values, in which each bool must stay 0 or 1. It
// returns nil for a shared component, and for any type that [Raw.SetBytes] refuses.
func (r Raw) Write(ch Chunk) []byte {
	if r.Shared() || len(r.view.Of.Refs) > 0 {
		return nil
	}
	return r.column(ch, true)
}

func (r Raw) column(ch Chunk, write bool) []byte {
	col, c := ch.column(open(r.view)), r.view.Of
	if ch.announce(r.view, write); col == nil || !c.PointerFree {
		return nil
	}
	if c.Kind == store.Shared {
		return c.Memory(col.Data, 1)
	}
	return c.Memory(col.Data, ch.end)[ch.start*c.Size:]
}

// Has reports whether e is alive and has the component, switched on or off.
func (r Raw) Has(e Entity) bool { return r.value(e) != nil }

// Enabled is [Component.Enabled]. A shared component is never off.
func (r Raw) Enabled(e Entity) bool { return Component[struct{}]{view: r.view}.Enabled(e) }

// SetEnabled is [Component.SetEnabled]. It panics for a shared component, which has no switch.
func (r Raw) SetEnabled(e Entity, on bool) bool {
	if r.Shared() {
		panic(errSharedSwitch)
	}
	return setEnabled(r.view, e, on)
}

// Remove removes the component from e, and reports whether there was one.
func (r Raw) Remove(e Entity) bool { return remove(r.view, e) }

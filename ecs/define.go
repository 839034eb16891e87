package ecs

import (
	"fmt"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/resource"
	"github.com/basalt/basalt/internal/store"
)

// Definition says how a world treats the values of one type. Every field is
// optional. Init, Destroy and Clone apply to components, resources and events,
// not to shared or chunk values, and may not make structural changes. They also run on
// the values in snapshots and forks, and reach such a value's [Text] and [List] through
// the world that was given to [Define].
//
// If Init or Clone panics, the values made so far are destroyed and the call has no
// effect, except that a world or snapshot that was being overwritten is left empty. If
// Destroy panics, the other destructors still run, and the call is completed.
type Definition[T any] struct {
	// Name identifies the type in checkpoints and checksums. The default is its
	// package path and name, which changes if the type is moved or renamed.
	Name string

	// Init constructs a value that is not given one: a component spawned through
	// an [Archetype], or a resource. It is handed a zero value.
	Init func(v *T)
	// Destroy runs once for each value whose life ends: when it is removed or
	// overwritten by Set, when its entity is despawned, when the command or event
	// that carries it is dropped, and in Reset, Restore, Load and Close. A copy in a
	// [Snapshot] is a value too.
	Destroy func(v *T)
	// Clone returns a copy that shares nothing with v, for [World.Clone],
	// [Component.AddAll], snapshots and forks. Those last two need it if T has a
	// destructor, or pointers other than strings. Each [Text] and [List] in v has
	// been copied already: pass it on as it is.
	Clone func(v T) T

	// Encode and Decode store a type with pointers in checkpoints and deltas. Equal
	// values should give equal bytes. Decode is handed a zero value, and must not
	// keep data.
	Encode func(v *T) ([]byte, error)
	Decode func(v *T, data []byte) error
	// Migrations load values that were saved with another layout of the type.
	Migrations []Migration[T]
}

// Migration converts values from an older layout of T. See [Migrate].
type Migration[T any] struct {
	_         only[Migration[T]]
	migration store.Migration
}

// Migrate returns the migration for saved values whose fields are exactly those
// of the pointer-free type Old, which need not have the name that it had.
func Migrate[Old, T any](convert func(old Old) (T, error)) Migration[T] {
	from := typeOf[Old]()
	if err := from.CheckPointerFree(); err != nil {
		panic("ecs: Migrate needs a pointer-free old type: " + err.Error())
	}
	return Migration[T]{migration: store.Migration{From: from, Convert: func(dst, src unsafe.Pointer) (err error) {
		*(*T)(dst), err = convert(*(*Old)(src))
		return err
	}}}
}

// Define sets the world's definition of T, replacing any earlier one. Call it
// before there are values of T. It panics if Init comes too late for a resource.
func Define[T any](w *World, d Definition[T]) {
	w.store.Structural("Define")
	for _, c := range w.store.Components() {
		if c.Type == typeOf[T]() && c.Kind == resource.Kind && c.Init == nil && d.Init != nil {
			panic(fmt.Sprintf("ecs: the resource %v exists, so its Init would never run; call Define before ResourceOf", c.Go))
		}
	}
	// The store calls each of these with the address of a T.
	def := store.Definition{Alias: d.Name, Home: &w.store.Heap}
	if d.Init != nil {
		def.Init = func(p unsafe.Pointer) { d.Init((*T)(p)) }
	}
	if d.Destroy != nil {
		def.Destroy = func(p unsafe.Pointer) { d.Destroy((*T)(p)) }
	}
	if d.Clone != nil {
		def.Clone = func(p unsafe.Pointer) { *(*T)(p) = d.Clone(*(*T)(p)) }
	}
	if d.Encode != nil {
		def.Encode = func(p unsafe.Pointer) ([]byte, error) { return d.Encode((*T)(p)) }
	}
	if d.Decode != nil {
		def.Decode = func(p unsafe.Pointer, data []byte) error { return d.Decode((*T)(p), data) }
	}
	for _, m := range d.Migrations {
		def.Migrations = append(def.Migrations, m.migration)
	}
	w.store.Define(typeOf[T](), def)
}

// OnAdd calls fn after an entity gains the component, by any spawn, Set, AddAll
// or command, until cancel is called.
//
// Observers run at once, on the goroutine that made the change, in the order they
// were added. They record structural changes in [World.Commands]. Restoring or
// loading a world calls none.
func (c Component[T]) OnAdd(fn func(e Entity, v *T)) (cancel func()) {
	return c.observe(store.OnAdd, fn)
}

// OnSet is [Component.OnAdd] for after Set overwrites a value. Writes through
// pointers and slices are not observed: use [Changed] for those.
func (c Component[T]) OnSet(fn func(e Entity, v *T)) (cancel func()) {
	return c.observe(store.OnSet, fn)
}

// OnRemove is [Component.OnAdd] for before an entity loses the component or is
// despawned, and before any of its destructors.
func (c Component[T]) OnRemove(fn func(e Entity, v *T)) (cancel func()) {
	return c.observe(store.OnRemove, fn)
}

func (c Component[T]) observe(when store.Occasion, fn func(Entity, *T)) func() {
	open(c.view).World.Structural("adding an observer")
	return c.view.Of.Observe(when, func(e entity.Handle, p unsafe.Pointer) { fn(Entity(e), (*T)(p)) })
}

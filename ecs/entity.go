package ecs

import (
	"github.com/basalt/basalt/internal/entity"
)

// Entity is the handle of an entity. 0 means none. The handle of a despawned
// entity is never alive again, except after a [World.Restore].
//
// Commands and [World.Import] rewrite the Entity fields of the values that pass through
// them. To them, a type made from Entity is only a number, unless it has this method:
//
//	type Owner ecs.Entity
//
//	func (Owner) IsEntity() {}
type Entity uint64

// String returns the index and generation, as in "12v1".
func (e Entity) String() string { return entity.Handle(e).Text() }

// Spawn makes an entity with the given values. It panics if a component is
// named twice. For many entities alike, [World.Archetype] is faster.
func (w *World) Spawn(values ...Value) Entity {
	if w.store.Busy() { // spares the call
		w.store.Structural("Spawn")
	}
	return Entity(must(w.store.SpawnWith(lendAll(values))))
}

// Alive reports whether e is a live entity.
func (w *World) Alive(e Entity) bool {
	w.store.CheckOpen()
	_, alive := w.store.Index.Slot(entity.Handle(e))
	return alive
}

// Despawn ends e and its descendants, and reports whether it was alive.
func (w *World) Despawn(e Entity) bool {
	return w.store.Despawn(entity.Handle(e))
}

// Strip removes every component from e, which stays alive and keeps its parent
// and children. It reports whether e is alive.
func (w *World) Strip(e Entity) bool {
	w.store.Structural("Strip")
	return must(w.store.Strip(entity.Handle(e)))
}

// Clone makes an entity with copies of e's components, and returns 0 if e is
// dead. The clone has e's parent and no children; see [World.CloneTree]. It has
// links to e's targets, and none leads to it unless a relation is [Symmetric]. If that has
// [OneTarget] too, the clone has no partner. A link from e to itself becomes one from the
// clone to itself.
//
// Each [Text] and [List] is
// copied, and a managed value is copied by its [Definition]'s Clone function, or
// else by assignment.
func (w *World) Clone(e Entity) Entity {
	w.store.Structural("Clone")
	return Entity(must(w.store.CloneEntity(entity.Handle(e))))
}

package ecs

import (
	"fmt"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/store"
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
// dead. The clone has e's parent and no children. Each [Text] and [List] is
// copied, and a managed value is copied by its [Definition]'s Clone function, or
// else by assignment.
func (w *World) Clone(e Entity) Entity {
	w.store.Structural("Clone")
	return Entity(must(w.store.CloneEntity(entity.Handle(e))))
}

// Archetype spawns entities that have one set of components.
type Archetype struct {
	world   *store.World
	members []store.Value
	table   *store.Table // Dropped until first used, so that naming an archetype changes nothing
}

// Archetype returns the archetype of the terms, which are component handles and
// values of shared components. It panics if a component is named twice.
func (w *World) Archetype(terms ...Term) *Archetype {
	w.store.CheckOpen()
	values := make([]store.Value, len(terms))
	for i, term := range terms {
		values[i] = memberOf(w.store, term, "Archetype")
		if values[i].Of.Kind == store.Shared && values[i].Data == nil {
			panic(fmt.Sprintf("ecs: Archetype needs a value for the shared component %v; use With", values[i].Of.Go))
		}
		values[i] = values[i].Detach()
	}
	store.SortValues(values)
	return &Archetype{w.store, values, &noTable}
}

var noTable = store.Table{Dropped: true}

func (a *Archetype) begin(call string) {
	a.world.Structural(call)
	if a.table.Dropped {
		a.table = a.world.NamedTable(a.members)
	}
}

// Spawn makes an entity whose components are zero, or as their [Definition]
// initialises them.
func (a *Archetype) Spawn() Entity {
	if a.world.Busy() || a.table.Dropped {
		a.begin("Spawn")
	}
	return Entity(must(a.world.Spawn(a.table)))
}

// SpawnN makes n entities as [Archetype.Spawn] does, or none if there is not the
// memory for all. init, unless it is nil, is called in order with the runs of new
// rows, as they are made: if it panics, the entities made so far remain.
func (a *Archetype) SpawnN(n int, init func(c Chunk)) error {
	a.begin("SpawnN")
	if n < 0 {
		return fmt.Errorf("ecs: SpawnN(%d): the count cannot be negative", n)
	}
	if init == nil {
		return a.world.SpawnN(a.table, n, nil)
	}
	return a.world.SpawnN(a.table, n, func(ch *store.Chunk, start, end int) { init(Chunk{ch, start, end}) })
}

// Reserve sets memory aside for n more entities of the archetype. The archetype
// then keeps the memory of despawned entities too, until [World.Shrink] or
// [World.Reset].
func (a *Archetype) Reserve(n int) error {
	a.begin("Reserve")
	if n < 0 {
		return fmt.Errorf("ecs: Reserve(%d): the count cannot be negative", n)
	}
	return a.world.Reserve(a.table, n)
}

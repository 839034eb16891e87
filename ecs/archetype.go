package ecs

import (
	"fmt"

	"github.com/basalt/basalt/internal/store"
)

// Archetype spawns entities that have one set of components.
type Archetype struct {
	world   *store.World
	members *[]store.Value // a slice would keep programs from comparing Archetypes
	anyOff  bool
	table   *store.Table // Dropped until first used, so that naming an archetype changes nothing
}

// Archetype returns the archetype of the terms, which are component handles, [StartsOff], and
// values of shared components. It panics if a component is named twice.
func (w *World) Archetype(terms ...Term) *Archetype {
	w.store.CheckOpen()
	members := make([]store.Value, 0, len(terms))
	a := &Archetype{world: w.store, members: &members, table: &noTable}
	for _, term := range terms {
		if c, ok := term.(clause); ok && c.name == "StartsOff" {
			for _, term := range c.terms {
				members, a.anyOff = append(members, Value{archetypeMember(w.store, term)}.Off().value), true
			}
		} else {
			members = append(members, archetypeMember(w.store, term))
		}
	}
	store.SortValues(members)
	return a
}

func archetypeMember(w *store.World, term Term) store.Value {
	v := memberOf(w, term, "Archetype")
	if v.Of.Kind == store.Shared && v.Data == nil {
		panic(fmt.Sprintf("ecs: Archetype needs a value for the shared component %v; use With", v.Of.Go))
	}
	return v.Detach()
}

var noTable = store.Table{Dropped: true}

func (a *Archetype) begin(call string) {
	a.world.Structural(call)
	if a.table.Dropped {
		a.table = a.world.NamedTable(*a.members)
	}
}

// Spawn makes an entity whose components are zero, or as their [Definition]
// initialises them.
func (a *Archetype) Spawn() Entity {
	if a.world.Busy() || a.table.Dropped || a.anyOff {
		if a.begin("Spawn"); a.anyOff {
			return Entity(must(a.world.SpawnOff(a.table, *a.members)))
		}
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
		return a.world.SpawnN(a.table, *a.members, n, nil)
	}
	return a.world.SpawnN(a.table, *a.members, n, func(ch *store.Chunk, start, end int) { init(Chunk{ch, start, end}) })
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

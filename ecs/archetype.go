package ecs

import (
	"fmt"

	"github.com/basalt/basalt/internal/store"
)

// Archetype spawns entities that have one set of components.
type Archetype struct {
	world  *store.World
	recipe *store.Recipe
}

// Archetype returns the archetype of the terms, which are component handles, [StartsOff], and
// values of shared components. It panics if a component is named twice.
func (w *World) Archetype(terms ...Term) *Archetype {
	w.store.CheckOpen()
	members := make([]store.Value, 0, len(terms))
	for _, term := range terms {
		if c, ok := term.(clause); ok && c.name == "StartsOff" {
			for _, term := range c.terms {
				members = append(members, Value{archetypeMember(w.store, term)}.Off().value)
			}
		} else {
			members = append(members, archetypeMember(w.store, term))
		}
	}
	store.SortValues(members)
	return &Archetype{w.store, w.store.RecipeOf(members)}
}

func archetypeMember(w *store.World, term Term) store.Value {
	v := memberOf(w, term, "Archetype")
	if v.Of.Kind == store.Shared && v.Data == nil {
		panic(fmt.Sprintf("ecs: Archetype needs a value for the shared component %v; use With", v.Of.Go))
	}
	return v.Detach()
}

func (a *Archetype) begin(call string) {
	a.world.Structural(call)
	if a.recipe.Table.Dropped {
		a.world.Bind(a.recipe)
	}
}

// Spawn makes an entity whose components are zero, or as their [Definition]
// initialises them.
func (a *Archetype) Spawn() Entity {
	table := a.recipe.Table
	if a.world.Busy() || table.Dropped || a.recipe.AnyOff {
		a.begin("Spawn")
		if table = a.recipe.Table; a.recipe.AnyOff {
			return Entity(must(a.world.SpawnOff(table, a.recipe.Values)))
		}
	}
	return Entity(must(a.world.Spawn(table)))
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
		return a.world.SpawnN(a.recipe.Table, a.recipe.Values, n, nil)
	}
	return a.world.SpawnN(a.recipe.Table, a.recipe.Values, n, func(ch *store.Chunk, start, end int) { init(Chunk{ch, start, end}) })
}

// Reserve sets memory aside for n more entities of the archetype. The archetype
// then keeps the memory of despawned entities too, until [World.Shrink] or
// [World.Reset].
func (a *Archetype) Reserve(n int) error {
	a.begin("Reserve")
	if n < 0 {
		return fmt.Errorf("ecs: Reserve(%d): the count cannot be negative", n)
	}
	return a.world.Reserve(a.recipe.Table, n)
}

package store

import (
	"maps"
	"sync"
)

// Recipe names a table, and the components that start switched off in it. Naming one makes
// no table, so systems may do it at the same time.
type Recipe struct {
	Table  *Table  // Dropped until Bind
	Values []Value // detached and sorted; nil once Table says all that they do
	AnyOff bool
}

// recipeBook gives equal requests one Recipe, since programs compare the archetypes that hold them.
type recipeBook struct {
	sync.Mutex
	byKey   map[recipeKey]*Recipe
	sweepAt int
}

type recipeKey struct{ table, off Key }

var unbound = Table{Dropped: true}

// RecipeOf takes values that are detached and sorted.
func (w *World) RecipeOf(values []Value) *Recipe {
	key := recipeKey{table: w.keyOf(values)}
	for _, v := range values {
		if v.Off {
			key.off = key.off.With(v.Of)
		}
	}
	book := &w.recipes
	book.Lock()
	defer book.Unlock()
	if r := book.byKey[key]; r != nil {
		return r
	}
	if book.byKey == nil {
		book.byKey = map[recipeKey]*Recipe{}
	} else if len(book.byKey) > max(book.sweepAt, minSweep) {
		book.sweep()
	}
	r := &Recipe{Table: &unbound, Values: values, AnyOff: key.off != Key{}}
	book.byKey[key] = r
	return r
}

// sweep forgets the recipes that have no table. Those that a program holds go on working.
func (b *recipeBook) sweep() {
	maps.DeleteFunc(b.byKey, func(_ recipeKey, r *Recipe) bool { return r.Table.Dropped })
	b.sweepAt = 2 * len(b.byKey)
}

// Bind gives r its table, at the start of an operation. Finding a table changes nothing, so
// it does not matter to a run whether the book still had r.
func (w *World) Bind(r *Recipe) {
	values := r.Values
	if values == nil {
		values = r.Table.values()
	}
	key := w.keyOf(values)
	t := w.findTable(key)
	if t == nil {
		w.tidy()
		t = w.newTable(key, values)
	}
	if r.Table = t; !r.AnyOff {
		r.Values = nil
	}
}

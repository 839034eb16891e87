package store

import (
	"maps"
	"sync"
	"weak"
)

// Recipe names a table, and the components that start switched off in it. Naming one makes
// no table, so systems may do it at the same time.
type Recipe struct {
	Table  *Table  // Dropped until Bind
	Values []Value // detached and sorted
	AnyOff bool
}

// recipeBook gives equal requests one Recipe for as long as a program holds it, since
// programs may compare archetypes.
type recipeBook struct {
	sync.Mutex
	byKey   map[recipeKey]weak.Pointer[Recipe]
	sweepAt int
}

type recipeKey struct {
	table, off Key
	shared     string // the values' bits: the table's key does not tell one NaN from another
}

var unbound = Table{Dropped: true}

// RecipeOf takes values that are detached and sorted.
func (w *World) RecipeOf(values []Value) *Recipe {
	key := recipeKey{table: w.keyOf(values)}
	for _, v := range values {
		if v.Of.Kind == Shared {
			key.shared += string(v.Of.Pack(nil, v.Data, 1))
		}
		if v.Off {
			key.off = key.off.With(v.Of)
		}
	}
	book := &w.recipes
	book.Lock()
	defer book.Unlock()
	if r := book.byKey[key].Value(); r != nil {
		return r
	}
	if book.byKey == nil || len(book.byKey) > max(book.sweepAt, minSweep) {
		book.sweep()
	}
	r := &Recipe{Table: &unbound, Values: values, AnyOff: key.off != Key{}}
	book.byKey[key] = weak.Make(r)
	return r
}

// sweep forgets the recipes that have been collected.
func (b *recipeBook) sweep() {
	maps.DeleteFunc(b.byKey, func(_ recipeKey, r weak.Pointer[Recipe]) bool { return r.Value() == nil })
	b.byKey = maps.Collect(maps.All(b.byKey)) // a map never shrinks
	b.sweepAt = 2 * len(b.byKey)
}

// Bind gives r its table, at the start of an operation. Finding a table changes nothing, so
// a run does not depend on when the garbage collector took an earlier recipe for it.
func (w *World) Bind(r *Recipe) {
	key := w.keyOf(r.Values)
	t := w.findTable(key)
	if t == nil {
		w.tidy()
		t = w.newTable(key, r.Values)
	}
	r.Table = t
}

package store

import (
	"maps"
	"slices"
	"strconv"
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
	byKey   map[Key]weak.Pointer[Recipe]
	sweepAt int
}

var unbound = Table{Dropped: true}

// recipeKey, unlike a table's key, covers the switches and tells one NaN from another.
func recipeKey(values []Value) Key {
	packed := make([]byte, 0, 256)
	for _, v := range values {
		packed = strconv.AppendBool(le.AppendUint64(packed, v.Of.key.a), v.Off)
		if v.Of.Kind == Shared {
			packed = v.Of.Pack(packed, v.Data, 1)
		}
	}
	return keyOfBytes(packed)
}

// RecipeOf takes values that are detached and sorted.
func (w *World) RecipeOf(values []Value) *Recipe {
	key := recipeKey(values)
	book := &w.recipes
	book.Lock()
	defer book.Unlock()
	if r := book.byKey[key].Value(); r != nil {
		return r
	}
	if book.byKey == nil || len(book.byKey) > max(book.sweepAt, minSweep) {
		book.sweep()
	}
	r := &Recipe{Table: &unbound, Values: values, AnyOff: slices.ContainsFunc(values, func(v Value) bool { return v.Off })}
	book.byKey[key] = weak.Make(r)
	return r
}

// sweep forgets the recipes that have been collected.
func (b *recipeBook) sweep() {
	maps.DeleteFunc(b.byKey, func(_ Key, r weak.Pointer[Recipe]) bool { return r.Value() == nil })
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

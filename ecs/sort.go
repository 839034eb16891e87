package ecs

import (
	"cmp"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"unsafe"

	"github.com/basalt/basalt/internal/radix"
	"github.com/basalt/basalt/internal/store"
)

// Sort puts the matches of q in ascending order of a key, within each archetype, so that later
// loops meet them so. Equal keys keep their order, and NaN comes first. Rows that do not match
// stay where they are. It panics if a match lacks the component.
//
// It is a structural change. The room that it works in comes from the world's memory, and if
// that runs out nothing has moved.
func Sort[T any, K cmp.Ordered](q *Query, of Component[T], key func(v *T) K) error {
	w := q.query.World
	w.Structural("Sort")
	view := &componentOf(w, of).ReadOnly
	w.SettleAll()
	runs := q.runs()
	defer runs.giveBack()
	tables, bytes := slices.Collect(byTable(runs.items)), int64(0)
	for _, runs := range tables {
		// Keys and the sort's two lists; then the order and the places, and a column.
		bytes = max(bytes, int64(rowsIn(runs))*int64(24+4+max(0, runs[0].chunk.Table.WidestRow()-8)))
	}
	if bytes == 0 {
		return nil
	}
	if err := w.Arena.Check(bytes + 8); err != nil {
		return err
	}
	block, _, err := w.Arena.AllocDirty(int(bytes) + 8)
	if err != nil {
		return err
	}
	defer w.Arena.Free(block)
	words := unsafe.Slice((*uint64)(unsafe.Pointer(&block[0])), len(block)/8) // arena blocks are aligned
	for _, runs := range tables {
		t, n := runs[0].chunk.Table, rowsIn(runs)
		rest := words[2*n+(n+1)/2:]
		order := orderOf(q, runs, view, key, rest[:n], words[:2*n])
		if slices.IsSorted(order) {
			continue
		}
		var places []uint32
		if n < t.Len() {
			places = placesOf(runs, unsafe.Slice((*uint32)(unsafe.Pointer(&words[2*n])), n)[:0])
			for i, from := range order {
				order[i] = places[from]
			}
		}
		w.Permute(t, order, places, block[len(block)-len(block)%8-8*len(rest):])
	}
	return nil
}

// byTable cuts runs into those of each table.
func byTable(runs []placedChunk) iter.Seq[[]placedChunk] {
	return func(yield func([]placedChunk) bool) {
		for first, i := 0, 1; i <= len(runs); i++ {
			if i == len(runs) || runs[i].chunk.Table != runs[first].chunk.Table {
				yield(runs[first:i])
				first = i
			}
		}
	}
}

// rowsIn counts the rows, and gives each run its place among them.
func rowsIn(runs []placedChunk) (n int) {
	for i := range runs {
		runs[i].at, n = n, n+runs[i].Len()
	}
	return n
}

// placesOf appends the number in their table of each row of the runs.
func placesOf(runs []placedChunk, places []uint32) []uint32 {
	t, i := runs[0].chunk.Table, 0
	for _, c := range runs {
		for t.Chunks[i] != c.chunk {
			i++
		}
		for row := c.start; row < c.end; row++ {
			places = append(places, uint32(i*t.Rows+row))
		}
	}
	return places
}

// Sorted yields the matches of q in ascending order of a key, across archetypes, and moves no
// row. Equal keys are in the query's order, and NaN comes first. It is a read, and not a pass for
// [Changed]. It panics if a match lacks the component.
func Sorted[T any, K cmp.Ordered](q *Query, of Component[T], key func(v *T) K) iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		view := &componentOf(q.query.World, of).ReadOnly
		q.query.Hold()
		defer q.query.Unhold()
		runs := q.runs()
		defer runs.giveBack()
		n := rowsIn(runs.items)
		words := borrow[uint64](3 * n)
		defer words.giveBack()
		order, entities := orderOf(q, runs.items, view, key, words.items[2*n:], words.items[:2*n]), words.items[2*n:]
		for _, c := range runs.items {
			for i, e := range c.Entities() {
				entities[c.at+i] = uint64(e)
			}
		}
		for _, i := range order {
			if !yield(Entity(entities[i])) {
				return
			}
		}
	}
}

// orderOf returns the places of the rows in the order of their keys, in scratch. keys has a word
// for each row, and scratch two.
func orderOf[T any, K cmp.Ordered](q *Query, runs []placedChunk, view *store.View, key func(*T) K, keys, scratch []uint64) []uint32 {
	q.query.Hold()
	defer q.query.Unhold()
	own := borrow[K](min(len(keys), MaxChunkLen))
	defer own.giveBack()
	kind := reflect.TypeFor[K]().Kind()
	var texts []K
	for _, c := range runs {
		values := Component[T]{view: view}.Read(c.Chunk)
		if values == nil {
			panic(fmt.Sprintf("ecs: sorting reads %v, which a match of the query lacks; add it to the query", view.Of.Go))
		}
		for i := range values {
			own.items[i] = key(&values[i])
		}
		if kind == reflect.String {
			texts = append(texts, own.items[:len(values)]...)
		} else {
			radix.Keys(keys[c.at:], own.items[:len(values)])
		}
	}
	if kind == reflect.String {
		return radix.OrderByComparing(texts, scratch)
	}
	return radix.Order(keys, scratch)
}

package ecs

import (
	"fmt"
	"sync"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/query"
	"github.com/basalt/basalt/internal/relation"
	"github.com/basalt/basalt/internal/store"
	"github.com/basalt/basalt/simd"
)

// single returns the links of a relation with one target to a source.
func (r Relation[T]) single(call string) *relation.Links {
	links := r.use(false)
	if links.Rules&relation.OneTarget == 0 {
		panic(fmt.Sprintf("ecs: %s needs a relation with the option OneTarget, which %v lacks", call, links.Of.Go))
	}
	return links
}

// Targets stores the target of each row of a chunk, or 0, and returns the part of buffer that
// it used. It panics if that is too short, or if the relation lacks the option [OneTarget].
func (r Relation[T]) Targets(c Chunk, buffer []Entity) []Entity {
	links := r.single("Targets")
	if c.column(r.storage()); len(buffer) < c.Len() {
		panic(fmt.Sprintf("ecs: Targets needs a buffer of %d entities, not %d", c.Len(), len(buffer)))
	}
	links.Targets(handlesOf(buffer), handlesOf(c.Entities()))
	return buffer[:c.Len()]
}

// GatherTargets is [Component.GatherFound] for the [Relation.Targets] of a chunk. dst needs room
// for the chunk's rows.
func GatherTargets[V, T any](dst []V, c Chunk, r Relation[T], of Component[V], buffer simd.Mask) simd.Mask {
	if len(dst) < c.Len() {
		panic(fmt.Sprintf("ecs: GatherTargets needs room for %d values, not %d", c.Len(), len(dst)))
	}
	targets := borrow[Entity](c.Len())
	defer targets.giveBack()
	return of.GatherFound(dst[:c.Len()], r.Targets(c, targets.items), buffer)
}

// AddToTargets adds a value for each match of q to a component of its target, on the world's
// workers. Each target gets its values in the order of the rows, so a floating-point sum has
// the bits that a plain loop gives. Rows whose target is missing or lacks the component are
// left out.
//
// column fills values, which may hold anything, for one chunk. It may not read total. add may
// touch nothing but its arguments. It is not a pass for [Changed], and it panics if the
// relation lacks the option [OneTarget].
func AddToTargets[T, V, X any](q *Query, r Relation[T], total Component[V], column func(c Chunk, values []X), add func(total *V, value X)) {
	links, view := r.single("AddToTargets"), writable(total.view, "AddToTargets")
	w := q.query.World
	w.CheckValue(store.Value{Of: links.Of})
	w.CheckValue(store.Value{Of: view.Of})
	q.query.Hold()
	defer q.query.Unhold()
	w.FilterBy(links.Of)
	links.Of.Filtering.Add(1, false)
	defer links.Of.Filtering.Add(-1, false)

	runs, size := q.runs(), MaxChunkLen
	defer runs.giveBack()
	lanes := min(q.world.workers.Size(), mostAdders)
	if lanes > 1 && q.query.Count() > 4*MaxChunkLen {
		size = roundRows
	} else {
		lanes = 1
	}
	values, targets := borrow[X](size), borrow[entity.Handle](size)
	defer values.giveBack()
	defer targets.giveBack()
	for rest := runs.items; len(rest) > 0; {
		var round []placedChunk
		round, rest = nextRound(rest, size)
		q.world.eachTask(len(round), lanes > 1, func(i int) {
			c := round[i]
			column(c.Chunk, values.items[c.at:][:c.Len():c.Len()])
			own := targets.items[c.at:][:c.Len()]
			links.Targets(own, handlesOf(c.Entities()))
			view.Slots(own)
		})
		last := round[len(round)-1]
		// Each lane takes the targets in some of the chunks.
		q.world.eachTask(lanes, lanes > 1, func(lane int) {
			for i, slot := range targets.items[:last.at+last.Len()] {
				if id := uint32(slot) >> store.RowBits; slot != store.NoSlot && int(id*0x9e3779b1>>16)*lanes>>16 == lane {
					col := &view.Columns[id]
					if view.Clock != 0 {
						col.Stamp = view.Clock
					}
					add((*V)(unsafe.Add(col.Data, uintptr(slot&store.RowMask)*unsafe.Sizeof(*new(V)))), values.items[i])
				}
			}
		})
	}
}

const (
	// roundRows is how many values are computed before they are added, so that they stay in cache.
	roundRows = 32 * MaxChunkLen
	// mostAdders bounds the lanes that add, since each reads all of a round's targets.
	mostAdders = 8
)

// placedChunk is a run with the place of its first row in a round.
type placedChunk struct {
	Chunk
	at int
}

// nextRound takes the runs that fit in so many rows.
func nextRound(runs []placedChunk, rows int) (round, rest []placedChunk) {
	n, at := 0, 0
	for ; n < len(runs) && at+runs[n].Len() <= rows; n++ {
		runs[n].at, at = at, at+runs[n].Len()
	}
	return runs[:n], runs[n:]
}

// runList is reused, as it holds pointers.
type runList struct{ items []placedChunk }

var runLists = sync.Pool{New: func() any { return new(runList) }}

func (q *Query) runs() *runList {
	list := runLists.Get().(*runList)
	var c query.Cursor
	for c.Open(&q.query, false); c.Next(); {
		list.items = append(list.items, placedChunk{Chunk: Chunk{c.Chunk, c.Start, c.End}})
	}
	return list
}

func (l *runList) giveBack() {
	clear(l.items)
	l.items = l.items[:0]
	runLists.Put(l)
}

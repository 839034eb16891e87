package ecs

import (
	"fmt"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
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
	w.FilterBy(links.Of)
	links.Of.BeginFilter(false)
	defer links.Of.Filtering.Add(-1, false)
	addInOrder(q, func(c Chunk, values []X, targets []entity.Handle) {
		column(c, values)
		links.Targets(targets, handlesOf(c.Entities()))
		view.Slots(targets)
	}, func(lane, lanes int, values []X, targets []entity.Handle) {
		for i, slot := range targets {
			// Each lane takes the targets in some of the chunks.
			if id := uint32(slot) >> store.RowBits; slot != store.NoSlot && int(id*0x9e3779b1>>16)*lanes>>16 == lane {
				col := &view.Columns[id]
				if view.Clock != 0 {
					col.Stamp = view.Clock
				}
				add((*V)(unsafe.Add(col.Data, uintptr(slot&store.RowMask)*unsafe.Sizeof(*new(V)))), values[i])
			}
		}
	})
}

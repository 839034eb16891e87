package ecs

import (
	"iter"
	"math/bits"
	"unsafe"

	"github.com/basalt/basalt/internal/query"
	"github.com/basalt/basalt/internal/race"
	"github.com/basalt/basalt/internal/store"
	"github.com/basalt/basalt/simd"
)

// Level is some entities that have the same number of ancestors, with their parents' values.
// It is valid only inside the loop or call that gave it.
type Level[T any] struct {
	// Chunk has the entities, mixed with others that must be left alone.
	Chunk Chunk
	// Rows marks the entities in Chunk.
	Rows simd.Mask
	// Parents has a copy of the parent's value for each marked row, and anything for the rest.
	Parents []T
	// Depth is 1 for the children of roots.
	Depth int
}

// ByDepth yields the matches of q whose parent has a component, the shallowest first, with the
// parent's value of it. So what the loop writes to that component is handed down:
//
//	for level := range ecs.ByDepth(attached, pos) {
//		p, offset := pos.Write(level.Chunk), local.Read(level.Chunk)
//		for i := range level.Rows.Rows() {
//			p[i] = level.Parents[i].Add(offset[i])
//		}
//	}
//
// A parent need not match. It is not a pass for [Changed]. The query remembers the way, and
// works it out again after entities of a hierarchy have come, gone or moved.
func ByDepth[T any](q *Query, of Component[T]) iter.Seq[Level[T]] {
	return func(yield func(Level[T]) bool) {
		d := beginDescent(q, of)
		defer q.query.Unhold()
		parents, mask := borrow[T](MaxChunkLen), borrow[uint64](MaxChunkLen/64)
		defer parents.giveBack()
		defer mask.giveBack()
		for _, part := range d.levels.Parts {
			if level, found := d.level(part, parents.items, mask.items); found && !yield(level) {
				return
			}
		}
	}
}

// ParallelByDepth is [ByDepth] on the world's workers. Each depth is finished before the next
// starts. body may write its level's chunk, and read what no call writes.
func ParallelByDepth[T any](q *Query, of Component[T], body func(Level[T])) {
	if q.world.workers.Size() == 1 {
		for level := range ByDepth(q, of) {
			body(level)
		}
		return
	}
	d := beginDescent(q, of)
	defer q.query.Unhold()
	var levels []Level[T]
	var tasks []int // where the parts of each chunk start, as one chunk has one writer
	for rest := d.levels.Parts; len(rest) > 0; {
		n, rows, words := 0, 0, 0
		for tasks = tasks[:0]; n < len(rest) && rest[n].Depth == rest[0].Depth; n++ {
			if rows, words = rows+rest[n].Len, words+(rest[n].Len+63)/64; n == 0 || rest[n].Chunk != rest[n-1].Chunk {
				tasks = append(tasks, n)
			}
		}
		parts, parents, masks := rest[:n], borrow[T](rows), borrow[uint64](words)
		levels, tasks, rest = levels[:0], append(tasks, n), rest[n:]
		for _, part := range parts {
			rows, words = rows-part.Len, words-(part.Len+63)/64
			levels = append(levels, Level[T]{Parents: parents.items[rows:], Rows: masks.items[words:]})
		}
		// All values are read before any is written, since a kernel may store whole rows.
		share := len(parents.items) > 4*MaxChunkLen || race.Enabled
		q.world.eachTask(len(tasks)-1, share, func(task int) {
			for i := tasks[task]; i < tasks[task+1]; i++ {
				var found bool
				if levels[i], found = d.level(parts[i], levels[i].Parents, levels[i].Rows); !found {
					levels[i].Rows = nil
				}
			}
		})
		q.world.eachTask(len(tasks)-1, share, func(task int) {
			for _, level := range levels[tasks[task]:tasks[task+1]] {
				if level.Rows != nil {
					body(level)
				}
			}
		})
		parents.giveBack()
		masks.giveBack()
	}
}

type descent[T any] struct {
	query    *query.Query
	view     *store.View
	levels   *query.Levels
	filtered bool
}

// beginDescent takes a Hold on the query, unless it panics.
func beginDescent[T any](q *Query, of Component[T]) descent[T] {
	d := descent[T]{query: &q.query, view: &componentOf(q.query.World, of).ReadOnly}
	d.view.Touch(false)
	d.levels, d.filtered = q.query.Levels()
	q.query.Hold()
	return d
}

// level fills the starts of parents and mask, and reports whether any row is marked.
func (d *descent[T]) level(part query.Part, parents []T, mask []uint64) (_ Level[T], found bool) {
	parents, mask = parents[:part.Len:part.Len], mask[:(part.Len+63)/64]
	copy(mask, d.levels.Masks[part.Mask:])
	gatherParents(parents, mask, d.levels.Children[part.First:part.End], d.view)
	for i := range mask {
		for rest := mask[i]; d.filtered && rest != 0; rest &= rest - 1 {
			if !d.query.Shows(part.Chunk, part.Start+64*i+bits.TrailingZeros64(rest)) {
				mask[i] &^= rest & -rest
			}
		}
		found = found || mask[i] != 0
	}
	return Level[T]{Chunk{part.Chunk, part.Start, part.Start + part.Len}, mask, parents, part.Depth}, found
}

// gatherParents copies each child's parent's value to the child's place, or unmarks the child.
func gatherParents[T any](parents []T, mask []uint64, children []query.Child, view *store.View) {
	columns, base, first := view.Columns, uint32(view.Base), children[0].Slot
	for _, child := range children {
		row := child.Slot - first
		if id := uint(child.Parent>>store.RowBits - base); id < uint(len(columns)) && columns[id].Data != nil {
			parents[row] = *(*T)(unsafe.Add(columns[id].Data, uintptr(child.Parent&store.RowMask)*unsafe.Sizeof(parents[0])))
		} else {
			mask[row>>6] &^= 1 << (row & 63)
		}
	}
}

package spatial

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/basalt/basalt/asm"
	"github.com/basalt/basalt/internal/race"
	"github.com/basalt/basalt/layout"
)

// SumPairs adds up what the entities within radius of each other do to one another, such as a
// force. For each batch of [Grid.Pairs], meet fills toA and toB, which start as zero, with what
// each pair adds to its A and its B. So meet can be a kernel. The totals start from zero, and
// have the same bits on any CPU and number of workers.
//
// V is made of float32s or of float64s. SumPairs returns the [Column.Values] of totals.
func SumPairs[V, P any](g *Grid[P], radius float64, totals *Column[V], meet func(pairs []Pair[P], toA, toB []V)) []V {
	sums, lane := totals.Values(), layout.LaneOf[V]()
	if totals.order != &g.order {
		panic("spatial: SumPairs was given a column of another grid")
	}
	if lane != layout.Float32 && lane != layout.Float64 {
		panic(fmt.Sprintf("spatial: SumPairs needs values made of float32s or of float64s, unlike %v", reflect.TypeFor[V]()))
	}
	g.query.World().ParallelRange(len(sums), 4*rowsPerTask, func(start, end int) { clear(sums[start:end]) })
	g.Pairs(radius, func(pairs []Pair[P]) {
		addends, _ := totals.addends.Get().(*[2][MaxPairs]V)
		if addends == nil {
			addends = new([2][MaxPairs]V)
		}
		toA, toB := addends[0][:len(pairs):len(pairs)], addends[1][:len(pairs):len(pairs)]
		clear(toA)
		clear(toB)
		if meet(pairs, toA, toB); lane == layout.Float32 {
			addPairs[float32](sums, pairs, toA, toB)
		} else {
			addPairs[float64](sums, pairs, toA, toB)
		}
		totals.addends.Put(addends)
	})
	return sums
}

// addPairs takes values that are made of Ls, and adds as many lanes at a time as it can.
func addPairs[L float32 | float64, V, P any](totals []V, pairs []Pair[P], toA, toB []V) {
	size, lane, done := unsafe.Sizeof(totals[0]), unsafe.Sizeof(L(0)), uintptr(0)
	for asm.HasPairs() && !race.Enabled && size-done >= 8 {
		bytes := min((size-done)&^7, 16)
		lanesOf := func(values []V) unsafe.Pointer { return unsafe.Add(unsafe.Pointer(&values[0]), done) }
		if asm.AddPairs(&asm.PairSum{
			Pairs: unsafe.Pointer(&pairs[0]), PairSize: unsafe.Sizeof(pairs[0]), PairCount: len(pairs),
			ToA: lanesOf(toA), ToB: lanesOf(toB), Totals: lanesOf(totals), ValueSize: size, TotalCount: len(totals),
		}, bytes, lane) < len(pairs) {
			panic("spatial: the function that was given to SumPairs has changed an index")
		}
		done += bytes
	}
	for i := 0; i < len(pairs) && done < size; i++ {
		a, b := unsafe.Pointer(&totals[pairs[i].A]), unsafe.Pointer(&totals[pairs[i].B])
		for at := done; at < size; at += lane {
			*(*L)(unsafe.Add(a, at)) += *(*L)(unsafe.Add(unsafe.Pointer(&toA[i]), at))
			*(*L)(unsafe.Add(b, at)) += *(*L)(unsafe.Add(unsafe.Pointer(&toB[i]), at))
		}
	}
}

package ecs

import (
	"iter"

	"github.com/basalt/basalt/internal/query"
	"github.com/basalt/basalt/internal/store"
	"github.com/basalt/basalt/simd"
)

// Masked is [Query.Chunks] for a query whose matches may be scattered, by switches or links.
// It yields whole chunks, each with a mask of the rows that match, for a kernel to test with
// [simd.Mask.Has]. The other rows must be left alone. The mask is valid until the next chunk.
func (q *Query) Masked() iter.Seq2[Chunk, simd.Mask] {
	return func(yield func(Chunk, simd.Mask) bool) { q.eachMasked(yield) }
}

func (q *Query) eachMasked(yield func(Chunk, simd.Mask) bool) {
	q.query.Hold()
	defer q.query.Unhold()
	mask := query.Masks.Get().(*store.Mask)
	defer query.Masks.Put(mask)
	var c query.Cursor
	for c.Open(&q.query, true); c.NextChunk(); {
		if c.Mask(mask) && !yield(Chunk{c.Chunk, 0, c.Chunk.Len}, mask[:(c.Chunk.Len+63)/64]) {
			return
		}
	}
}

// ParallelMasked is [Query.Parallel] for the chunks of [Query.Masked].
func (q *Query) ParallelMasked(body func(c Chunk, rows simd.Mask)) {
	if cost := costOf(q, body); q.small(cost) {
		q.eachMasked(func(c Chunk, rows simd.Mask) bool { body(c, rows); return true })
	} else {
		q.parallel(cost, maskVisitor(body))
	}
}

type maskVisitor func(Chunk, simd.Mask)

func (maskVisitor) Begin(int)                                {}
func (maskVisitor) Visit(_, _ int, _ *store.Chunk, _, _ int) {}

func (body maskVisitor) VisitMasked(ch *store.Chunk, mask *store.Mask) {
	body(Chunk{ch, 0, ch.Len}, mask[:(ch.Len+63)/64])
}

package ecs_test

import "github.com/basalt/basalt/ecs"

func (r *modelRun) changedPass() {
	if r.changes == nil {
		return
	}
	for c := range r.changes.Chunks() {
		r.pair.Write(c)
		r.passes = append(r.passes, c.Entities()[0])
		for _, e := range c.Entities() {
			r.live[e].written = false
		}
	}
	for _, e := range r.matching(modelFilter{all: modelShape{kinds: 1 << pairKind}}) {
		r.expect(!r.live[e].written, "a write that Changed missed", e)
	}
	for _, e := range matchesOf(r.adopted) {
		r.live[e].adopted = false
	}
	for e, m := range r.live {
		r.expect(!m.adopted, "a new parent that Changed missed", e)
	}
	r.expect(r.changes.Count() == 0, "what is left after a Changed pass", 0)
}

// refreshTotals keeps a sum over each chunk's matches, and checks those of all chunks.
func (r *modelRun) refreshTotals() {
	if !r.watch {
		return
	}
	mark, tag := r.kinds[markKind].AnyComponent, r.kinds[tagKind].AnyComponent
	terms := []ecs.Term{ecs.Without(mark, r.relations[bondRelation].IsTarget()), ecs.AnyOf(tag, r.kinds[oddKind].AnyComponent, r.kinds[tripleKind].AnyComponent)}
	if r.totals == nil {
		r.totals = r.NamedQuery("totals", append(terms, ecs.Changed(r.pair))...)
	}
	if r.choose(12) == 0 {
		r.totals.Close()
		r.totals = nil
		return
	}
	sums := func(q *ecs.Query) map[*modelTotal]modelTotal {
		byChunk := map[*modelTotal]modelTotal{}
		for c := range q.Chunks() {
			sum := byChunk[r.total.Write(c)]
			for _, p := range r.pair.Read(c) {
				sum.X += float64(p.X)
			}
			if byChunk[r.total.Write(c)] = sum; q == r.totals {
				r.passes = append(r.passes, c.Entities()[0])
			}
		}
		return byChunk
	}
	for stored, sum := range sums(r.totals) {
		*stored = sum
	}
	for stored, sum := range sums(r.Query(append(terms, r.pair)...)) {
		r.expect(*stored == sum, "a chunk's total", 0)
	}
}

package ecs

import (
	"iter"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/store"
	"github.com/basalt/basalt/simd"
)

// Shuffled yields the entities that match when the loop starts, in an order that the dice choose.
// The loop may make structural changes: an entity that has died or stopped matching by its turn is
// skipped, and a new one waits for the next loop. It is not a pass for [Changed].
func (q *Query) Shuffled(dice simd.Dice) iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		order := q.shuffle(dice)
		w, known := q.query.World, uint64(0) // the rank of a table whose rows all match
		for _, e := range order.items {
			if ch, _ := w.Locate(entity.Handle(e)); ch == nil || ch.Table.Rank != known || w.MayFilter() {
				if !q.stillMatches(e, ch, &known) {
					continue
				}
			}
			if !yield(e) {
				break
			}
		}
		order.giveBack()
	}
}

func (q *Query) shuffle(dice simd.Dice) borrowed[Entity] {
	q.query.Hold()
	defer q.query.Unhold()
	runs := q.runs()
	defer runs.giveBack()
	order := borrow[Entity](rowsIn(runs.items))
	dice = dice.Named("ecs.Shuffled")
	for _, c := range runs.items {
		for i, e := range c.Entities() {
			n := c.at + i
			k := dice.IntN(uint64(n), n+1)
			order.items[n] = order.items[k]
			order.items[k] = e
		}
	}
	return order
}

func (q *Query) stillMatches(e Entity, ch *store.Chunk, known *uint64) bool {
	matches := q.Matches(e)
	if _, whole := q.query.Unfiltered(); matches && whole {
		*known = ch.Table.Rank
	}
	return matches
}

// Pick returns one of the matches, each as likely as any other, or 0 if there is none. It takes as
// long as [Query.Count] and [Query.Nth].
func (q *Query) Pick(dice simd.Dice, id uint64) Entity {
	if n := q.Count(); n > 0 {
		return q.Nth(dice.IntN(id, n))
	}
	return 0
}

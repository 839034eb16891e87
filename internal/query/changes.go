package query

import (
	"slices"
	"sync/atomic"

	"github.com/basalt/basalt/internal/store"
)

// A pass is BeginPass, Visited for each chunk that was visited, and EndPass if
// it got to the end. A pass that stops early consumes no changes.

// watch is a query's cursor in one clock.
type watch struct {
	*store.Cursor
	of    *store.Component
	clock *store.Clock
	tick  atomic.Uint64 // of the pass under way
}

// watch gives the query its cursors. A row also comes to match when a switch is turned
// or a link changes, so every term is watched for that too.
func (q *Query) watch() {
	q.World.Workers.AwaitEarlier() // cursors are numbered in the order they are made
	name, changed := q.spec.Name, q.spec.Changed
	for i, c := range changed {
		if name == "" || !slices.Contains(changed[:i], c) {
			q.watches = append(q.watches, watch{Cursor: c.Watch(&c.Written, name), of: c, clock: &c.Written})
		}
	}
	var watched []*store.Component
	for a := range q.atoms {
		c, clock := a.Of, &a.Of.Toggled
		if a.Links != nil {
			clock = &c.Written
		}
		if c.Kind != store.Shared && !slices.Contains(watched, c) && (a.Links == nil || !slices.Contains(changed, c)) {
			q.toggles = append(q.toggles, watch{Cursor: c.Watch(clock, name), of: c, clock: clock})
			watched = append(watched, c)
		}
	}
}

// Watches reports whether the query has a Changed term.
func (q *Query) Watches() bool { return len(q.watches) > 0 }

// Name returns the name in the query's Spec.
func (q *Query) Name() string { return q.spec.Name }

// Close gives up the query's cursors, and reports whether it still had them. If it
// Watches, it cannot be used again.
func (q *Query) Close() bool {
	q.World.Workers.AwaitEarlier()
	if q.closed {
		return false
	}
	q.closed = true
	for _, watches := range [...][]watch{q.watches, q.toggles} {
		for i := range watches {
			watches[i].of.Unwatch(watches[i].clock, watches[i].Cursor)
		}
	}
	return true
}

// awaitCursors lets systems and tasks that share the query use it in their order.
func (q *Query) awaitCursors() {
	if q.World.Workers.AwaitEarlier(); q.closed {
		panic("ecs: this query has a Changed term and was closed; build another")
	}
}

// changed reports whether the Changed terms let a chunk through.
func (q *Query) changed(ch *store.Chunk) bool {
	for i := range q.watches {
		if w := &q.watches[i]; w.of.WrittenAt(ch) >= w.Load() {
			return true
		}
	}
	for i := range q.toggles {
		w := &q.toggles[i]
		if w.of.State != nil && w.of.WrittenAt(ch) >= w.Load() || w.of.Switched() && w.of.ToggledAt(ch) >= max(w.Load(), 1) {
			return true
		}
	}
	return len(q.watches) == 0
}

// BeginPass starts a pass.
func (q *Query) BeginPass() {
	for i := range q.watches {
		if w := &q.watches[i]; w.of.Kind == store.PerEntity {
			w.of.Touch(false)
		}
	}
	for _, watches := range [...][]watch{q.watches, q.toggles} {
		for i := range watches {
			watches[i].tick.Store(q.World.Tick(watches[i].clock))
		}
	}
}

// Visited hides from q, alone, the values that its pass wrote to a chunk.
func (q *Query) Visited(ch *store.Chunk) {
	for i := range q.watches {
		q.watches[i].of.HideOwnWrite(ch, q.watches[i].tick.Load())
	}
}

// EndPass consumes the changes that the pass has seen.
func (q *Query) EndPass() {
	for _, watches := range [...][]watch{q.watches, q.toggles} {
		for i := range watches {
			watches[i].Store(watches[i].tick.Load())
		}
	}
}

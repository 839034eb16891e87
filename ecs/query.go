package ecs

import (
	"fmt"
	"iter"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/query"
	"github.com/basalt/basalt/internal/store"
)

// Query finds the entities that match its terms. Build it once and keep it: it
// follows the world's changes. Many goroutines may loop over it at once.
//
// The order of a loop depends only on the operations made on the world.
type Query struct {
	query query.Query
	world *World
	costs costs
}

// Query returns the query for entities that match all the terms, or for every
// entity if there are none.
func (w *World) Query(terms ...Term) *Query {
	w.store.CheckOpen()
	return w.newQuery(specOf(w.store, terms))
}

func (w *World) newQuery(spec query.Spec) *Query {
	for _, c := range w.hidden {
		if !spec.Names(c) {
			spec.None = append(spec.None, query.Atom{Of: c})
		}
	}
	q := &Query{world: w}
	q.query.Init(w.store, spec)
	return q
}

// World returns the world that the query was made for.
func (q *Query) World() *World { return q.world }

// NamedQuery is [World.Query] for a query with a [Changed] term that must find what it has
// seen in another world: after a load, a fork or a restore. It finds it by the name,
// whenever it is built. Queries without one are matched by the order they were built in.
//
// It panics if the name is empty, or is that of a query that has not been closed.
func (w *World) NamedQuery(name string, terms ...Term) *Query {
	w.store.CheckOpen()
	spec := specOf(w.store, terms)
	if spec.Name = name; name == "" {
		panic("ecs: NamedQuery needs a name")
	}
	w.workers.AwaitEarlier()
	if _, taken := w.queryNames.LoadOrStore(name, true); taken {
		panic(fmt.Sprintf("ecs: there is already a query named %q; keep that one, or Close it first", name))
	}
	return w.newQuery(spec)
}

// Close frees the query's name, and what the world keeps for its [Changed] terms: until
// then, each such query adds to every snapshot and checkpoint. It must not be used again.
// Other queries need no Close.
//
// A restore or load brings back what a named query had seen then, for the next one of that name.
func (q *Query) Close() {
	if q.query.Close() {
		q.world.queryNames.Delete(q.query.Name())
	}
}

// WatchesChanges reports whether the query has a [Changed] term, so that a loop over it
// changes what the next one yields.
func (q *Query) WatchesChanges() bool { return q.query.Watches() }

// Chunks yields the matches as runs of rows, for [Component.Write] and
// [Component.Read].
func (q *Query) Chunks() iter.Seq[Chunk] {
	return func(yield func(Chunk) bool) { q.eachChunk(yield) }
}

func (q *Query) eachChunk(yield func(Chunk) bool) {
	w := q.query.World
	w.Hold()
	defer w.Release()
	tables, ok := q.query.Unfiltered()
	if !ok {
		q.eachRun(yield)
		return
	}
	for _, e := range tables {
		for _, ch := range e.Table.Chunks {
			if !yield(Chunk{ch, 0, ch.Len}) {
				return
			}
		}
	}
}

func (q *Query) eachRun(yield func(Chunk) bool) {
	q.query.BeginFilter(false)
	defer q.query.EndFilter(false)
	var c query.Cursor
	for c.Open(&q.query, true); c.Next() && yield(Chunk{c.Chunk, c.Start, c.End}); {
	}
}

// Count returns the number of matches.
func (q *Query) Count() int {
	q.query.World.Hold()
	defer q.query.World.Release()
	return q.query.Count()
}

// Nth returns the match at a place in the query's order, from 0, or 0 if there is none. It is
// not a pass for [Changed].
func (q *Query) Nth(n int) Entity {
	q.query.World.Hold()
	defer q.query.World.Release()
	return Entity(q.query.Nth(n))
}

// Matches reports whether a loop over the query would yield e now.
func (q *Query) Matches(e Entity) bool {
	q.query.World.CheckOpen()
	q.query.Tables()
	ch, row := q.query.World.Locate(entity.Handle(e))
	return ch != nil && q.query.Matches(ch, row)
}

// Despawn ends the matches, with their descendants and whatever [DespawnWithTarget] adds, and
// returns how many entities that was.
func (q *Query) Despawn() int {
	q.query.World.Structural("Despawn")
	return q.query.Despawn()
}

func (q *Query) change(v *store.View, call string, value unsafe.Pointer) error {
	if w := q.query.World; !isWritable(v) || v.World != w || w.Busy() {
		w.CheckValue(store.Value{Of: writable(v, call).Of})
		w.Structural(call)
	}
	return q.query.Change(v.Of, value)
}

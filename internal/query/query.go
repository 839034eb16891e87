// Package query finds the tables, chunks and rows that match a set of terms.
package query

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/relation"
	"github.com/basalt/basalt/internal/store"
)

// Atom is a component, one value of a shared component, or a condition on links.
type Atom struct {
	Of      *store.Component
	Group   store.Key
	Grouped bool

	// A row meets an atom with Links if it has a link on the Side, to Target if Targeted.
	Links    *relation.Links
	Side     relation.Side
	Target   entity.Handle
	Targeted bool
}

func (a Atom) in(t *store.Table) bool {
	if a.Grouped {
		return t.Group(a.Of).Is(a.Group)
	}
	return a.Links != nil || t.Has(a.Of)
}

// Spec is what a query asks for.
type Spec struct {
	All, None []Atom
	AnyOf     [][]Atom
	// Optional components do not affect matching.
	Optional []*store.Component
	// Changed components are also in All, except for Hierarchy.Parents.
	Changed []*store.Component
	// Exact means that a match has no component that the query does not name.
	Exact bool
	// Name, if any, is what other worlds know the query's cursors by.
	Name string
}

// Names reports whether some term is about a component.
func (s *Spec) Names(c *store.Component) bool {
	atoms := slices.Concat(s.All, s.None, slices.Concat(s.AnyOf...))
	return slices.Contains(s.Optional, c) || slices.ContainsFunc(atoms, func(a Atom) bool { return a.Of == c })
}

// Query is safe for concurrent use while the world's structure holds still.
type Query struct {
	World *store.World
	spec  Spec
	// scope is a shared value in All, whose roster stands in for the world's.
	scope *Atom
	// watches are on the values of the Changed components, and toggles on the switches and
	// links that rows are matched by.
	watches, toggles []watch
	// relations are those that rows are matched by. aimed is an atom in All with a Target,
	// whose sources are the only rows to look at.
	relations []*store.Component
	aimed     *Atom
	// picky means that rows are always filtered.
	picky  bool
	trees  trees
	closed bool

	// version is the World.Live.Version that tables is right for, plus one.
	version atomic.Uint64
	// switchedOut is how many of None were Switched when tables was built.
	switchedOut atomic.Int32
	mu          sync.Mutex
	tables      []store.Entry
	seen        uint64 // the last rank that was considered
}

// Init makes q a query of w, to which the components of spec belong.
func (q *Query) Init(w *store.World, spec Spec) {
	q.World, q.spec = w, spec
	if i := slices.IndexFunc(spec.All, func(a Atom) bool { return a.Grouped }); i >= 0 {
		q.scope = &spec.All[i]
	}
	if i := slices.IndexFunc(spec.All, func(a Atom) bool { return a.Targeted }); i >= 0 {
		q.aimed = &spec.All[i]
	}
	for a := range q.atoms {
		if a.Links != nil {
			w.FilterBy(a.Of)
			q.relations = append(q.relations, a.Of)
		}
	}
	if q.picky = len(spec.Changed)+len(q.relations) > 0; len(spec.Changed) > 0 {
		q.watch()
	}
}

// atoms yields the atoms that decide whether a row matches.
func (q *Query) atoms(yield func(Atom) bool) {
	for _, atoms := range [...][]Atom{q.spec.All, q.spec.None} {
		for _, a := range atoms {
			yield(a)
		}
	}
	for _, atoms := range q.spec.AnyOf {
		for _, a := range atoms {
			yield(a)
		}
	}
}

// MayLack reports whether the query names c as one that a match need not have.
func (q *Query) MayLack(c *store.Component) bool {
	return slices.Contains(q.spec.Optional, c) || slices.ContainsFunc(q.spec.AnyOf, func(atoms []Atom) bool {
		return slices.ContainsFunc(atoms, func(a Atom) bool { return a.Of == c })
	})
}

// Tables returns the tables that may have matching rows, in order, and whether
// their chunks must go through a Cursor, since only some rows may match.
func (q *Query) Tables() (tables []store.Entry, filtered bool) {
	if len(q.watches) > 0 {
		q.awaitCursors()
	}
	if q.World.MayFilter() {
		filtered = q.noteSwitches()
	}
	if q.version.Load() != q.World.Live.Version+1 {
		q.catchUp()
	}
	return q.tables, filtered || q.picky
}

// Unfiltered returns Tables without a call, if they are up to date and not filtered.
func (q *Query) Unfiltered() (tables []store.Entry, ok bool) {
	if q.version.Load() != q.World.Live.Version+1 || q.World.MayFilter() {
		return nil, false
	}
	return q.tables, !q.picky
}

// noteSwitches reports whether any term can be switched off. Once an excluded
// component can, the tables that have it are candidates too.
func (q *Query) noteSwitches() bool {
	if q.World.Stage != nil {
		for a := range q.atoms {
			a.Of.AwaitSwitches()
		}
	}
	switched := func(a Atom) bool { return a.Of.Switched() }
	out := int32(0)
	for _, a := range q.spec.None {
		if switched(a) {
			out++
		}
	}
	if q.switchedOut.Load() != out {
		q.mu.Lock()
		if q.switchedOut.Load() != out {
			q.tables, q.seen = nil, 0 // an outer loop may be reading the old list
			q.version.Store(0)
			q.switchedOut.Store(out)
		}
		q.mu.Unlock()
	}
	return out > 0 || slices.ContainsFunc(q.spec.All, switched) ||
		slices.ContainsFunc(q.spec.AnyOf, func(atoms []Atom) bool { return slices.ContainsFunc(atoms, switched) })
}

func (q *Query) catchUp() {
	q.mu.Lock()
	if version := q.World.Live.Version + 1; q.version.Load() != version {
		q.refresh()
		q.version.Store(version)
	}
	q.mu.Unlock()
}

// ownTables is Tables for a structural operation, which has the world to itself
// and is about to outdate the list anyway.
func (q *Query) ownTables() (tables []store.Entry, filtered bool) {
	if q.World.MayFilter() || q.picky {
		return q.Tables()
	}
	if q.version.Load() != q.World.Live.Version+1 {
		q.refresh()
	}
	return q.tables, false
}

func (q *Query) refresh() {
	roster := &q.World.Live
	live := 0
	for _, e := range q.tables {
		if !e.Lapsed() {
			q.tables[live] = e
			live++
		}
	}
	q.tables = q.tables[:live]
	if q.scope != nil {
		group := q.World.FindGroup(q.scope.Group)
		if group == nil {
			return
		}
		roster = &group.Live
	}
	for _, e := range roster.Since(q.seen) {
		if q.seen = e.Rank; !e.Lapsed() && q.admits(e.Table) {
			q.tables = append(q.tables, e)
		}
	}
}

// admits reports whether rows of t, which has some, can match.
func (q *Query) admits(t *store.Table) bool {
	for _, a := range q.spec.All {
		if !a.in(t) {
			return false
		}
	}
	for _, a := range q.spec.None {
		if a.Links == nil && a.in(t) && !a.Of.Switched() {
			return false
		}
	}
	for _, atoms := range q.spec.AnyOf {
		if !slices.ContainsFunc(atoms, func(a Atom) bool { return a.in(t) }) {
			return false
		}
	}
	return !q.spec.Exact || !slices.ContainsFunc(t.Members, q.forbids)
}

// forbids reports whether an Exact query leaves a component out.
func (q *Query) forbids(c *store.Component) bool {
	named := c.Builtin() || slices.Contains(q.spec.Optional, c)
	for a := range q.atoms {
		named = named || a.Of == c
	}
	return !named
}

// Matches reports whether a row matches now. Tables must have been called in this stage.
func (q *Query) Matches(ch *store.Chunk, row int) bool {
	return q.admits(ch.Table) && q.changed(ch) && q.shows(ch, row)
}

// BeginFilter forbids changes to the relations that the query matches by, until EndFilter.
func (q *Query) BeginFilter(rowLoop bool) {
	for _, c := range q.relations {
		c.BeginFilter(rowLoop)
	}
}

// EndFilter ends a BeginFilter.
func (q *Query) EndFilter(rowLoop bool) {
	for _, c := range q.relations {
		c.Filtering.Add(-1, rowLoop)
	}
}

// Hold is World.Hold for a pass over the query, which Unhold must end.
func (q *Query) Hold() {
	q.World.Hold()
	q.BeginFilter(false)
}

// Unhold ends a Hold.
func (q *Query) Unhold() {
	q.EndFilter(false)
	q.World.Release()
}

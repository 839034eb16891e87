package query

import (
	"sync"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/store"
)

// trees is what a query remembers of the hierarchy, for the rows of its tables. A part is
// rebuilt only after a structural change, so no loop is reading it then.
type trees struct {
	mu      sync.Mutex
	descent plan[[][2]entity.Handle] // each entity with its parent, depth first
	levels  plan[*Levels]
}

type plan[T any] struct {
	version     uint64 // the hierarchy's, plus one
	switchedOut int32  // the query's
	of          T
}

// current reports whether the plan holds, and else readies it to be built.
func (p *plan[T]) current(q *Query) bool {
	version, switchedOut := q.World.Tree.Version+1, q.switchedOut.Load()
	if p.version == version && p.switchedOut == switchedOut {
		return true
	}
	if p.switchedOut != switchedOut { // which can happen inside a loop over the plan
		p.of = *new(T)
	}
	p.version, p.switchedOut = version, switchedOut
	return false
}

// ParentsFirst yields the matches outside any hierarchy, and then those of each
// tree, depth first.
func (q *Query) ParentsFirst(yield func(e, parent entity.Handle) bool) {
	var c Cursor
	for c.Open(q, false); c.Next(); {
		for row := c.Start; row < c.End && !c.Chunk.Table.Linked; row++ {
			if !yield(c.Chunk.Handles[row], 0) {
				return
			}
		}
	}
	for _, pair := range q.descent() {
		if c.filtered {
			if ch, row := q.World.Locate(pair[0]); !q.changed(ch) || !q.shows(ch, row) {
				continue
			}
		}
		if !yield(pair[0], pair[1]) {
			return
		}
	}
}

func (q *Query) descent() [][2]entity.Handle {
	q.trees.mu.Lock()
	defer q.trees.mu.Unlock()
	p := &q.trees.descent
	if p.current(q) {
		return p.of
	}
	var recent [16]struct { // tables, by rank
		table  *store.Table
		admits bool
	}
	p.of = p.of[:0]
	q.World.Tree.Walk(func(e, parent entity.Handle, t *store.Table) {
		known := &recent[t.Rank%uint64(len(recent))]
		if known.table != t {
			known.table, known.admits = t, q.admits(t)
		}
		if known.admits {
			p.of = append(p.of, [2]entity.Handle{e, parent})
		}
	})
	return p.of
}

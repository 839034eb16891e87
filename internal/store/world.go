// Package store keeps a world's entities and values.
//
// A Table holds the entities that have the same components and shared values,
// as a list of chunks with one block per column. Every chunk but the last is
// full: a hole is filled from the table's end. So the order of rows and the
// chunk boundaries follow from the operations alone, and chunk ids, capacities
// and addresses mean nothing outside this package.
//
// Every operation first reserves what it needs, which may fail, and then makes
// its change, which cannot. Tables that use no optional feature are "plain" and
// take short paths; the rest are "special". State that lies outside tables is reached
// through the interface State.
package store

import (
	"sync/atomic"

	"github.com/basalt/basalt/arena"
	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/owned"
	"github.com/basalt/basalt/internal/pool"
	"github.com/basalt/basalt/internal/race"
	"github.com/basalt/basalt/internal/unwind"
)

// World is the storage of one world. Snapshot and Draft each keep one for their own ends.
type World struct {
	// What most operations read lies together, from the end of guard to filters.
	guard
	_ [0]atomic.Uint64 // aligns ticks
	// ticks grows whenever a Clock may have. Passes add to it atomically.
	ticks    uint64
	Index    entity.Index
	chunks   []*Chunk // by id
	detaches bool     // some state is attached, or there are locals
	attached []EntityState
	tracking tracking
	// Live lists the tables that have rows, in iteration order.
	Live    Roster
	ranks   uint64 // the last rank given out; never rolled back
	filters atomic.Int32

	scratch
	tables map[Key]*Table
	// sweepAt is the number of tables at which empty ones are next dropped.
	sweepAt    int
	recent     [1 << (64 - recentShift)]*Table // by key, in front of the map
	groups     map[Key]*Group
	recipes    recipeBook
	freeChunks []*Chunk
	// Emptied grows when a chunk loses its last row or a column, and Replaced when chunks
	// get other contents or ids with no stamp to say so.
	Emptied, Replaced uint64
	doomed            []entity.Handle // see Doom

	registry
	Timeline
	Tree       Hierarchy
	Arena      *arena.Arena
	Limit      int64 // the arena's
	Heap       owned.Heap
	searchDebt race.Counter // see searchWage

	// Workers is nil in a snapshot or draft. Stage is the job that is running a stage's
	// systems on several of them, or nil.
	Workers *pool.Pool
	Stage   *pool.Job
	// Access, in debug builds, vets each access while a system runs.
	Access func(c *Component, write bool)
}

// scratch is reused between structural operations so that they do not allocate.
type scratch struct {
	plan      []transfer
	blocks    []spareBlock
	handles   []entity.Handle
	claims    []Claim
	instancer instancer
	runs      []valueRun
}

// New returns an empty world that allocates from a, which has that limit or 0.
// rowLoopFile is the source file of the iterators that call HoldRows.
func New(a *arena.Arena, limit int64, workers *pool.Pool, rowLoopFile string) *World {
	w := newWorld(a)
	if w.Workers, w.rowLoopFile, w.Limit = workers, rowLoopFile, limit; limit > 0 {
		w.Heap.Turns = workers
	}
	return w
}

func newWorld(a *arena.Arena) *World {
	w := &World{Arena: a, Index: entity.NewIndex()}
	w.Heap.Arena, w.Tree.world = a, w
	w.SetSteps(0)
	return w
}

// Locate returns the chunk and row of e, or nil if e is not alive.
func (w *World) Locate(e entity.Handle) (*Chunk, int) {
	if slot, ok := w.Index.Slot(e); ok {
		return w.chunks[slot>>RowBits], int(slot & RowMask)
	}
	return nil, 0
}

// Chunk returns the chunk of a slot.
func (w *World) Chunk(slot uint32) *Chunk { return w.chunks[slot>>RowBits] }

// Reset despawns every entity and drops all events and owned buffers.
func (w *World) Reset() {
	w.Timeline.copyFrom(&Timeline{})
	for _, t := range w.tables {
		t.reserved = false
	}
	defer w.Heap.Clear()
	tables, stateful := w.Live.Entries, w.Stateful
	defer unwind.Each(len(stateful), func(i int) { stateful[i].State.Reset() })
	unwind.Each(len(tables), func(i int) {
		if e := tables[len(tables)-1-i]; !e.Lapsed() {
			w.DespawnTable(e.Table)
		}
	})
}

// Close destroys every value, without observers, and closes the arena.
func (w *World) Close() (err error) {
	defer func() {
		w.holds.Add(closed)
		w.Index = entity.Index{}
		for _, c := range w.components {
			if c.Columns = nil; c.State != nil {
				c.State.Clear()
			}
			c.refreshViews()
		}
		for _, ch := range w.chunks {
			ch.Len = 0 // which makes every run that names it stale
		}
		w.Live, w.tables, w.recipes.byKey, w.chunks, w.freeChunks = Roster{}, nil, nil, nil, nil
		err = w.Arena.Close()
	}()
	stateful := w.Stateful
	defer unwind.Each(len(stateful), func(i int) { stateful[i].State.Close() })
	w.destroyAll()
	return nil
}

// Census counts the tables and chunks that have rows.
func (w *World) Census() (tables, chunks int) {
	for t := range w.Live.All {
		tables++
		chunks += len(t.Chunks)
	}
	return tables, chunks
}

package command

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/basalt/basalt/arena"
	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/invariants"
	"github.com/basalt/basalt/internal/store"
)

// serialBlock is how many provisional handles a buffer takes at a time.
const serialBlock = 64

// Queue is all of a world's buffers.
//
// A provisional handle is a serial number that is never used again, so one kept
// past its sync point names nothing. Serials depend on timing; entities do not.
type Queue struct {
	// Main is played last at every sync point.
	Main Buffer
	due  []*Buffer // to be played before Main

	mu      sync.Mutex
	buffers []*Buffer
	// lanes is outside the world's limit, which must not fall differently with more workers.
	lanes *arena.Arena

	serials atomic.Uint64
	base    uint64 // serials from here on belong to the next sync point
	// spawned has the entity for each serial from spawnedBase on, or 0.
	spawned     []entity.Handle
	spawnedBase uint64

	// scratch
	values []store.Value
}

// Init makes q the queue of w.
func (q *Queue) Init(w *store.World) { q.Main.World, q.Main.queue, q.Main.memory = w, q, w.Arena }

// NewBuffer adds a buffer. A lane's is only ever merged into another.
func (q *Queue) NewBuffer(lane bool) *Buffer {
	q.mu.Lock()
	defer q.mu.Unlock()
	b := &Buffer{World: q.Main.World, queue: q, memory: q.Main.memory, place: len(q.buffers)}
	if lane {
		if q.lanes == nil {
			q.lanes = arena.New(0)
		}
		b.memory = q.lanes
	}
	q.buffers = append(q.buffers, b)
	return b
}

// Detach drops b's commands and memory. It does nothing to Main.
func (q *Queue) Detach(b *Buffer) {
	if b == &q.Main {
		return
	}
	defer func() {
		b.shrink()
		last := q.buffers[len(q.buffers)-1]
		q.buffers[b.place], last.place = last, b.place
		q.buffers = slices.Delete(q.buffers, len(q.buffers)-1, len(q.buffers))
		q.due = slices.DeleteFunc(q.due, func(other *Buffer) bool { return other == b })
	}()
	b.Discard()
}

func (q *Queue) takeSerials() (first, end uint64) {
	end = q.serials.Add(serialBlock)
	return end - serialBlock, end
}

// Schedule has the next Sync play b.
func (q *Queue) Schedule(b *Buffer) {
	if !b.Empty() {
		q.due = append(q.due, b)
	}
}

// Idle reports whether Sync has nothing to do.
func (q *Queue) Idle() bool { return len(q.due) == 0 && q.Main.Empty() }

// Sync plays the scheduled buffers and then Main. If memory runs out, the
// command that failed and those after it wait for the next Sync.
func (q *Queue) Sync() error {
	var refused error
	q.Main.World.CheckAttached("Flush")
	for len(q.due) > 0 {
		if err := q.due[0].play(&refused); err != nil {
			return err
		}
		q.due = slices.Delete(q.due, 0, 1)
	}
	if err := q.Main.play(&refused); err != nil {
		return err
	}
	spawned := q.spawnedBase == q.base && len(q.spawned) > 0
	if q.base = q.serials.Load(); invariants.Debug && spawned {
		q.reportExpired()
	}
	return refused
}

func (q *Queue) noteSpawn(provisional, e entity.Handle) {
	serial := uint64(provisional &^ entity.Provisional)
	if serial < q.base {
		return
	}
	if q.spawnedBase != q.base {
		q.spawned, q.spawnedBase = q.spawned[:0], q.base
	}
	i := serial - q.base
	if had := len(q.spawned); i >= uint64(had) {
		n := int(q.serials.Load() - q.base)
		q.spawned = slices.Grow(q.spawned, n-had)[:n]
		clear(q.spawned[had:])
	}
	q.spawned[i] = e
}

// Resolve returns the entity that a provisional handle became at the last sync
// point that spawned any, or 0. It returns any other handle as it is.
func (q *Queue) Resolve(e entity.Handle) entity.Handle {
	if e < entity.Provisional {
		return e
	}
	if i := uint64(e&^entity.Provisional) - q.spawnedBase; i < uint64(len(q.spawned)) {
		return q.spawned[i]
	}
	return 0
}

// resolveNow is Resolve for the sync point under way alone.
func (q *Queue) resolveNow(e entity.Handle) entity.Handle {
	if e >= entity.Provisional && q.spawnedBase != q.base {
		return 0
	}
	return q.Resolve(e)
}

// Shrink frees the memory of the buffers that are empty.
func (q *Queue) Shrink() {
	for _, b := range q.buffers {
		b.shrink()
	}
	q.Main.shrink()
	if q.spawned = slices.Clone(q.spawned); q.lanes != nil {
		q.lanes.Trim()
	}
}

// Forget lets go of every buffer's memory once the arena is closed, so that the
// next command has to grow its buffer, which panics.
func (q *Queue) Forget() {
	if q.lanes != nil {
		_ = q.lanes.Close() // never fails
	}
	for _, b := range append(q.buffers, &q.Main) {
		b.log, b.playing, b.at = log{}, log{}, 0
	}
}

func (b *Buffer) shrink() {
	if b.Empty() {
		b.memory.Free(b.block())
		b.memory.Free(b.playing.block())
		b.log, b.playing, b.at = log{}, log{}, 0
	}
}

package query

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/basalt/basalt/internal/pool"
	"github.com/basalt/basalt/internal/race"
	"github.com/basalt/basalt/internal/store"
)

// Visitor is the body of a parallel pass. A task is one chunk.
type Visitor interface {
	// Begin is called first, with the number of tasks.
	Begin(tasks int)
	Visit(lane, task int, ch *store.Chunk, start, end int)
}

// MaskVisitor is a Visitor that takes whole chunks with their matching rows marked instead.
type MaskVisitor interface {
	Visitor
	VisitMasked(ch *store.Chunk, mask *store.Mask)
}

// Masks has room for the masks of passes, which their bodies keep off the stack.
var Masks = sync.Pool{New: func() any { return new(store.Mask) }}

// Cost remembers how long a loop body takes, so that a small job is known to be
// small without a look at the clock. It only ever decides who does the work.
type Cost struct {
	picosPerRow atomic.Int64
	skips       atomic.Int32
	alone       atomic.Bool // see pool.Job.SlowToShare
}

// remeasure is how many small jobs go by between two that are timed.
const remeasure = 31

func (c *Cost) of(rows int) time.Duration {
	return time.Duration(c.picosPerRow.Load() * int64(rows) / 1000)
}

// Small reports whether a pass is best run as a plain loop by the caller. The
// race detector is shown every pass in parallel.
func (q *Query) Small(workers *pool.Pool, cost *Cost) bool {
	tables, _ := q.Tables()
	if workers.Size() == 1 || cost.alone.Load() || len(tables) == 0 || len(tables) == 1 && len(tables[0].Table.Chunks) == 1 {
		return true
	}
	skips := cost.skips.Load()
	if skips <= 0 || race.Enabled {
		return false
	}
	rows := 0
	for _, e := range tables {
		rows += e.Table.Len()
	}
	cost.skips.Store(skips - 1)
	return cost.of(rows) < pool.Worthwhile
}

type parallelPass struct {
	pool.Job
	q      *Query
	visit  Visitor
	chunks []*store.Chunk
	picks  []uint32
	// callerRows is the work done in lane 0, which the clock is held against.
	callerRows int
}

var passes = sync.Pool{New: func() any { return new(parallelPass) }}

// Parallel is a pass whose chunks are shared among the workers. The caller
// holds the world.
func (q *Query) Parallel(workers *pool.Pool, cost *Cost, labels context.Context, v Visitor) {
	p := passes.Get().(*parallelPass)
	p.q, p.visit, p.callerRows = q, v, 0
	rows := 0
	var c Cursor
	for c.Open(q, false); c.NextChunk(); {
		p.chunks = append(p.chunks, c.Chunk)
		rows += c.Chunk.Len
	}
	p.picks = c.picks()
	q.BeginPass()
	v.Begin(len(p.chunks))

	// Work alone, against the clock, until the rest is seen to be worth sharing.
	done, doneRows, start := 0, 0, pool.Now()
	for done < len(p.chunks) && (cost.alone.Load() || !race.Enabled && cost.of(rows-doneRows) < pool.Worthwhile) {
		for goal := 2*doneRows + 1; done < len(p.chunks) && doneRows < goal; done++ {
			p.Run(0, done)
			doneRows += p.chunks[done].Len
		}
		cost.picosPerRow.Store(1000 * int64(pool.Now()-start) / int64(doneRows))
	}
	if done < len(p.chunks) {
		workers.Run(&p.Job, p, done, len(p.chunks), labels)
		cost.alone.Store(p.SlowToShare())
		if p.callerRows > 0 {
			cost.picosPerRow.Store(1000 * int64(pool.Now()-start) / int64(p.callerRows))
		}
	}
	cost.skips.Store(remeasure)
	q.EndPass()
	clear(p.chunks)
	p.q, p.visit, p.chunks, p.picks = nil, nil, p.chunks[:0], nil
	passes.Put(p)
}

func (p *parallelPass) Run(lane, task int) {
	ch := p.chunks[task]
	if lane == 0 {
		p.callerRows += ch.Len
	}
	r := p.q.Runs(ch)
	if masked, ok := p.visit.(MaskVisitor); ok || len(p.q.relations) > 0 {
		mask := Masks.Get().(*store.Mask)
		defer Masks.Put(mask)
		if !ok {
			r = p.q.linkedRuns(ch, p.picks, mask)
		} else if r = (Runs{Chunk: ch, End: ch.Len}); p.q.Mask(ch, p.picks, mask) {
			masked.VisitMasked(ch, mask)
		}
	}
	for r.Next() {
		p.visit.Visit(lane, task, ch, r.Start, r.End)
	}
	p.q.Visited(ch)
}

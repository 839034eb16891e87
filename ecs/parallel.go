package ecs

import (
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/basalt/basalt/internal/command"
	"github.com/basalt/basalt/internal/pool"
	"github.com/basalt/basalt/internal/query"
	"github.com/basalt/basalt/internal/store"
	"github.com/basalt/basalt/internal/unwind"
)

// Parallel calls body for each chunk, as a loop over [Query.Chunks] would, but on
// the world's workers, and returns when all calls have. A job too short to gain
// from that stays on the caller. If body panics, so does Parallel, with the same
// value. Which other chunks were visited is then not defined. See [World.LastPanic].
//
// body may write the chunk that it is given, and read what no call writes.
// A closure passed here is allocated: build it once if that matters.
func (q *Query) Parallel(body func(c Chunk)) {
	if tables, ok := q.query.Unfiltered(); ok && len(tables) == 1 && len(tables[0].Table.Chunks) == 1 {
		ch := tables[0].Table.Chunks[0] // nothing to share, so nothing to decide
		q.query.World.Hold()
		defer q.query.World.Release()
		body(Chunk{ch, 0, ch.Len})
	} else if cost := costOf(q, body); q.small(cost) {
		q.eachChunk(func(c Chunk) bool { body(c); return true })
	} else {
		q.parallel(cost, chunkVisitor(body))
	}
}

type chunkVisitor func(Chunk)

func (chunkVisitor) Begin(int) {}

func (body chunkVisitor) Visit(_, _ int, ch *store.Chunk, start, end int) {
	body(Chunk{ch, start, end})
}

// ParallelCommands is [Query.Parallel] for a body that records commands or sends
// events. Each call gets Commands of its own to use until it returns. What they
// record ends up in cmd, in the order that a plain loop would have given. If body
// panics, none of it does.
func (q *Query) ParallelCommands(cmd *Commands, body func(c Chunk, cmd *Commands)) {
	if cmd.buffer.World != q.query.World {
		panic("ecs: ParallelCommands was given the Commands of another world")
	}
	cost := costOf(q, body)
	// Under a limit it always takes the lanes, so that memory is taken in one order.
	if q.query.World.Limit == 0 && q.small(cost) {
		start, finished := cmd.buffer.Position(), false
		defer func() {
			if !finished {
				cmd.buffer.DiscardFrom(start)
			}
		}()
		q.eachChunk(func(c Chunk) bool { body(c, cmd); return true })
		finished = true
		return
	}
	v := &cmd.lanes
	for len(v.commands) < q.world.workers.Size() {
		lane := q.world.newCommands(true)
		v.commands, v.buffers = append(v.commands, lane), append(v.buffers, lane.buffer)
	}
	v.body = body
	defer v.end()
	q.parallel(cost, v)
	cmd.buffer.Merge(v.buffers, v.spans)
}

// lanes gives each worker its own Commands, and notes what each task recorded.
type lanes struct {
	commands []*Commands
	buffers  []*command.Buffer
	spans    []command.Span
	body     func(Chunk, *Commands)
}

func (v *lanes) Begin(tasks int) { v.spans = append(v.spans[:0], make([]command.Span, tasks)...) }

func (v *lanes) Visit(lane, task int, ch *store.Chunk, start, end int) {
	span := &v.spans[task]
	if span.Start == span.End {
		*span = command.Span{Lane: lane, Start: v.buffers[lane].Position()}
	}
	v.body(Chunk{ch, start, end}, v.commands[lane])
	span.End = v.buffers[lane].Position()
}

// end drops what a panic kept from being merged.
func (v *lanes) end() {
	v.body = nil
	unwind.Each(len(v.buffers), func(i int) { v.buffers[i].Discard() })
}

// Reduce computes value for each chunk, as [Query.Parallel] would, and combines
// the results, starting from initial, in an order that does not depend on the
// workers. So a floating-point sum has the same bits on any number of cores.
func Reduce[T any](q *Query, initial T, value func(c Chunk) T, combine func(a, b T) T) T {
	r := &reduction[T]{value: value, combine: combine}
	q.parallel(costOf(q, value), r)
	for _, p := range r.partials {
		if p.set {
			initial = combine(initial, p.result)
		}
	}
	return initial
}

type reduction[T any] struct {
	value    func(Chunk) T
	combine  func(a, b T) T
	partials []partial[T]
}

type partial[T any] struct {
	result T
	set    bool
}

func (r *reduction[T]) Begin(tasks int) { r.partials = make([]partial[T], tasks) }

func (r *reduction[T]) Visit(_, task int, ch *store.Chunk, start, end int) {
	result := r.value(Chunk{ch, start, end})
	if p := r.partials[task]; p.set {
		result = r.combine(p.result, result)
	}
	r.partials[task] = partial[T]{result, true}
}

func (q *Query) small(cost *query.Cost) bool {
	q.query.World.CheckOpen()
	return q.query.Small(&q.world.workers, cost)
}

func (q *Query) parallel(cost *query.Cost, v query.Visitor) {
	q.query.Hold()
	defer q.query.Unhold()
	q.query.Parallel(&q.world.workers, cost, q.world.schedule.Labels(), v)
}

// ParallelRange cuts the numbers from 0 up to n into pieces of a size, of which the last may be
// shorter, and calls body for each on the world's workers. Choose a size that takes at least some
// tens of microseconds. The pieces do not depend on the workers. Panics and structural changes are
// as in [Query.Parallel].
func (w *World) ParallelRange(n, size int, body func(start, end int)) {
	if size < 1 {
		panic(fmt.Sprintf("ecs: ParallelRange needs pieces of at least 1, not %d", size))
	}
	w.store.CheckOpen()
	w.store.Hold()
	defer w.store.Release()
	if n <= size || w.workers.Size() == 1 {
		for start := 0; start < n; start += min(size, n-start) {
			body(start, start+min(size, n-start))
		}
		return
	}
	job := rangeJobs.Get().(*rangeJob)
	job.n, job.size, job.body = n, size, body
	w.workers.Run(&job.Job, job, 0, (n-1)/size+1, w.schedule.Labels())
	job.body = nil
	rangeJobs.Put(job)
}

type rangeJob struct {
	pool.Job
	n, size int
	body    func(start, end int)
}

func (j *rangeJob) Run(_, task int) {
	start := task * j.size
	j.body(start, start+min(j.size, j.n-start))
}

var rangeJobs = sync.Pool{New: func() any { return new(rangeJob) }}

// Workers returns how many goroutines share a parallel job.
func (w *World) Workers() int {
	w.store.CheckOpen()
	return w.workers.Size()
}

// eachTask calls task with 0 to n-1, on the workers if they are to share it.
func (w *World) eachTask(n int, share bool, task func(i int)) {
	if !share {
		for i := range n {
			task(i)
		}
		return
	}
	job := taskJobs.Get().(*taskJob)
	job.task = task
	w.workers.Run(&job.Job, job, 0, n, w.schedule.Labels())
	job.task = nil
	taskJobs.Put(job)
}

type taskJob struct {
	pool.Job
	task func(i int)
}

func (j *taskJob) Run(_, task int) { j.task(task) }

var taskJobs = sync.Pool{New: func() any { return new(taskJob) }}

// costs remembers the cost of each body that a query has been run with.
type costs struct{ first atomic.Pointer[bodyCost] }

type bodyCost struct {
	query.Cost
	code uintptr
	next *bodyCost
}

// costOf knows a body, which is a func, by its code. A program has only so many.
func costOf[F any](q *Query, body F) *query.Cost {
	code := reflect.ValueOf(body).Pointer()
	first := q.costs.first.Load()
	for c := first; c != nil; c = c.next {
		if c.code == code {
			return &c.Cost
		}
	}
	c := &bodyCost{code: code, next: first}
	q.costs.first.Store(c) // losing another goroutine's entry only loses its estimate
	return &c.Cost
}

// Package pool runs numbered tasks on persistent worker goroutines.
//
// The caller always works on its own job, and waits only for workers that have
// joined it. So a job inside a job cannot deadlock, and a worker that wakes late
// costs nothing.
package pool

import (
	"context"
	"runtime"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"time"

	"github.com/basalt/basalt/internal/goroutine"
	"github.com/basalt/basalt/internal/race"
)

// Worthwhile is the least serial time that pays for waking a worker and for
// moving data to its cache.
const Worthwhile = 250 * time.Microsecond

var epoch = time.Now()

// Now reads the monotonic clock, at half the cost of time.Now.
func Now() time.Duration { return time.Since(epoch) }

// Tasks is the work of a job. Calls with one lane, which is below the pool's
// Size, never overlap.
type Tasks interface{ Run(lane, task int) }

// Pool starts its goroutines on first use. Resize and Stop must not overlap a job.
type Pool struct {
	size    int
	mu      sync.Mutex
	calls   chan *Job
	running sync.WaitGroup

	members   atomic.Pointer[[]member] // by lane, once the workers have started
	shared    race.Counter             // the jobs that workers may join
	lastPanic atomic.Pointer[string]
}

// Job is reusable once Run has returned. It must not be copied.
type Job struct {
	// A worker that finds a job open joins it, whichever Run of its pool called it.
	mu      sync.Mutex
	pool    *Pool
	open    bool
	helpers atomic.Int32
	idle    chan struct{} // signalled by the last helper to leave a closed job

	tasks  Tasks
	labels context.Context
	next   atomic.Int64
	end    int64
	shares int64

	failure *Panic

	turns
}

// Size returns the number of goroutines that work on a job, the caller included.
func (p *Pool) Size() int { return p.size }

// Resize sets the Size, to GOMAXPROCS if n is 0.
func (p *Pool) Resize(n int) {
	p.Stop()
	if p.size = n; n == 0 {
		p.size = runtime.GOMAXPROCS(0)
	}
}

// Stop ends the goroutines and waits for them.
func (p *Pool) Stop() {
	if p.calls != nil {
		close(p.calls)
		p.running.Wait()
		p.calls = nil
	}
}

func (p *Pool) start() chan *Job {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.calls == nil {
		p.calls = make(chan *Job, 4*p.size)
		p.members.Store(new(make([]member, p.size)))
		for lane := 1; lane < p.size; lane++ {
			p.hire(p.calls, lane)
		}
	}
	return p.calls
}

func (p *Pool) hire(calls chan *Job, lane int) {
	p.running.Go(func() {
		id, finished := goroutine.ID(), false
		self := &(*p.members.Load())[lane]
		self.goroutine.Add(id)
		defer func() {
			self.goroutine.Add(-id)
			if !finished { // a task called runtime.Goexit
				p.hire(calls, lane)
			}
		}()
		for j := range calls {
			j.help(p, self, lane)
		}
		finished = true
	})
}

// Run runs tasks from to end-1 and returns when all are done. If one panics, no
// more are started and the panic is raised here. Workers take the profiler labels.
func (p *Pool) Run(j *Job, tasks Tasks, from, end int, labels context.Context) {
	helpers := min(p.size, end-from) - 1
	if helpers <= 0 {
		for task := from; task < end; task++ {
			tasks.Run(0, task)
		}
		return
	}
	calls := p.start()
	self := p.enter()
	j.mu.Lock()
	if j.idle == nil {
		j.idle = make(chan struct{}, 1)
	}
	j.tasks, j.labels, j.end, j.shares, j.open = tasks, labels, int64(end), int64(4*p.size), true
	j.pool, j.failure = p, nil
	j.next.Store(int64(from))
	j.turns.begin(p.size, self)
	j.mu.Unlock()
	for range helpers {
		select {
		case calls <- j:
		default: // every worker has calls waiting
		}
	}
	func() {
		defer p.exit(self, j.outer)
		defer j.close()
		j.work(self, 0)
	}()
	if j.failure != nil {
		p.Raise(j.failure)
	}
}

// work takes ever smaller ranges: long ones suit the prefetcher, and short ones
// let everyone finish together.
func (j *Job) work(self *member, lane int) {
	seat := &j.seats[lane]
	self.sit(seat)
	defer seat.moveTo(noTask)
	for {
		first := j.next.Load()
		if first >= j.end {
			return
		}
		seat.moveTo(first) // before it is taken, so that later tasks never miss it
		end := first + max(1, (j.end-first)/j.shares)
		if !j.next.CompareAndSwap(first, end) {
			continue
		}
		for task := first; task < end; task++ {
			if task > first {
				seat.moveTo(task)
			}
			j.tasks.Run(lane, int(task))
		}
	}
}

func (j *Job) help(p *Pool, self *member, lane int) {
	j.mu.Lock()
	open := j.open && j.pool == p
	if open {
		j.helpers.Add(1)
	}
	j.mu.Unlock()
	if !open {
		return
	}
	finished := false
	defer func() {
		var failure *Panic
		if value := recover(); !finished {
			failure = p.Catch(value, j.labels)
		}
		self.sit(nil)
		j.leave(failure)
	}()
	pprof.SetGoroutineLabels(j.labels)
	j.work(self, lane)
	finished = true
}

func (j *Job) leave(failure *Panic) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if failure != nil && j.failure == nil {
		j.failure = failure
		j.next.Store(j.end)
	}
	if j.helpers.Add(-1) == 0 && !j.open {
		j.idle <- struct{}{}
	}
}

// close waits for the helpers. They are most often a moment from done, and being
// woken takes longer than that, so it spins first.
func (j *Job) close() {
	j.next.Store(j.end)
	for start := Now(); j.helpers.Load() > 0 && Now()-start < Worthwhile; {
	}
	j.mu.Lock()
	j.open, j.pool = false, nil
	wait := j.helpers.Load() > 0
	j.mu.Unlock()
	if wait {
		<-j.idle
	}
	j.tasks = nil
}

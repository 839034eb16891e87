package pool

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/basalt/basalt/internal/goroutine"
	"github.com/basalt/basalt/internal/race"
)

// A job must end as if its tasks had run one after the other. So a task that is about
// to touch what all of them share first waits for the tasks before it. Tasks are taken
// in order and wait only for earlier ones, so the first unfinished one can always go on.
//
// Such a task is deep in users' code and has no handle on its job. It finds its seat by
// its goroutine's id. A goroutine that users start has no seat, and never waits.

// noTask is later than any task.
const noTask = math.MaxInt64

// member is a goroutine of a pool: a worker, or in lane 0 whoever gave it a job.
type member struct {
	goroutine race.Counter
	seat      atomic.Pointer[seat] // in its innermost job
}

func (m *member) sit(s *seat) {
	if m != nil {
		m.seat.Store(s)
	}
}

// seat is one lane of a job.
type seat struct {
	task  atomic.Int64
	turns *turns
	_     [48]byte // a cache line to itself
}

// turns is the part of a job that lets its tasks wait for each other.
type turns struct {
	seats   []seat // by lane
	outer   *seat  // where the job was started, if that was in another
	waiting race.Counter
	lookUps race.Counter
	mu      sync.Mutex
	moved   sync.Cond
}

func (t *turns) begin(lanes int, caller *member) {
	if len(t.seats) != lanes {
		t.seats, t.moved.L = make([]seat, lanes), &t.mu
		for i := range t.seats {
			t.seats[i].turns = t
			t.seats[i].task.Store(noTask)
		}
	}
	t.lookUps.Add(-t.lookUps.Load())
	if t.outer = nil; caller != nil {
		t.outer = caller.seat.Load()
	}
}

func (s *seat) moveTo(task int64) {
	s.task.Store(task)
	if t := s.turns; t.waiting.Load() > 0 {
		t.mu.Lock()
		t.moved.Broadcast()
		t.mu.Unlock()
	}
}

// Done reports whether the tasks before one that has started have all ended.
func (t *turns) Done(before int) bool {
	for i := range t.seats {
		if t.seats[i].task.Load() < int64(before) {
			return false
		}
	}
	return true
}

// Await returns once Done(before) holds.
func (t *turns) Await(before int) {
	if t.Done(before) {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.waiting.Add(1)
	for !t.Done(before) {
		t.moved.Wait()
	}
	t.waiting.Add(-1)
}

// SlowToShare reports whether the job's last run spent much time on finding seats.
func (t *turns) SlowToShare() bool { return !goroutine.CheapID && t.lookUps.Load() > 64 }

// enter makes the caller of a job a member, and returns it. It returns nil if another
// goroutine outside the pool is running one too.
func (p *Pool) enter() *member {
	p.shared.Add(1)
	id, members := goroutine.ID(), *p.members.Load()
	if m := find(members, id); m != nil {
		return m
	}
	if members[0].goroutine.CompareAndSwap(0, id) {
		return &members[0]
	}
	return nil
}

func (p *Pool) exit(self *member, outer *seat) {
	if self.sit(outer); outer == nil && self == &(*p.members.Load())[0] {
		self.goroutine.Add(-self.goroutine.Load())
	}
	p.shared.Add(-1)
}

func find(members []member, id int64) *member {
	for i := range members {
		if members[i].goroutine.Load() == id {
			return &members[i]
		}
	}
	return nil
}

// ownSeat returns the caller's seat in its innermost job, or nil.
func (p *Pool) ownSeat() *seat {
	if p == nil || p.shared.Load() == 0 {
		return nil
	}
	m := find(*p.members.Load(), goroutine.ID())
	if m == nil {
		return nil
	}
	own := m.seat.Load()
	for s := own; !goroutine.CheapID && s != nil; s = s.turns.outer {
		s.turns.lookUps.Add(1)
	}
	return own
}

// AwaitEarlier waits for all tasks before the caller's, in each job that it is part of.
// A nil pool has no jobs.
func (p *Pool) AwaitEarlier() {
	for s := p.ownSeat(); s != nil; s = s.turns.outer {
		s.turns.Await(int(s.task.Load()))
	}
}

// TaskIn returns the task of j that the caller is part of, or -1.
func (p *Pool) TaskIn(j *Job) int {
	for s := p.ownSeat(); s != nil; s = s.turns.outer {
		if s.turns == &j.turns {
			return int(s.task.Load())
		}
	}
	return -1
}

// Sharing reports whether workers may be running.
func (p *Pool) Sharing() bool { return p.shared.Load() != 0 }

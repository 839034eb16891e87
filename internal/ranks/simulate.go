package ranks

import (
	"bytes"
	"sync"
	"time"
)

// Simulate is Run with goroutines for processes, so that tests need no MPI. It returns the error of each.
func Simulate(size int, main func(*Group) error) []error {
	errs, shared := make([]error, size), &meeting{seats: make([]seat, size), over: make(chan struct{})}
	var all sync.WaitGroup
	for rank := range size {
		all.Go(func() { errs[rank] = (&Group{Rank: rank, Size: size, transport: simulated{shared, rank}}).run(main) })
	}
	all.Wait()
	return errs
}

type meeting struct {
	mu      sync.Mutex
	seats   []seat
	arrived int
	over    chan struct{}
}

type seat struct {
	out [][]byte
	votes
}

type simulated struct {
	*meeting
	rank int
}

// meet returns what all have brought.
func (s simulated) meet(own seat) []seat {
	s.mu.Lock()
	seats, over := s.seats, s.over
	if seats[s.rank], s.arrived = own, s.arrived+1; s.arrived == len(seats) {
		s.seats, s.over, s.arrived = make([]seat, len(seats)), make(chan struct{}), 0
		close(over)
	}
	s.mu.Unlock()
	<-over
	return seats
}

func (s simulated) exchange(out, in [][]byte, v *votes, _ time.Time) bool {
	own := seat{votes: *v}
	for _, message := range out {
		own.out = append(own.out, bytes.Clone(message))
	}
	for rank, other := range s.meet(own) {
		if other.out != nil {
			in[rank] = append(in[rank], other.out[s.rank]...)
		}
		*v = votes{max(v.call, other.call), max(v.minusCall, other.minusCall), max(v.minusFailed, other.minusFailed)}
	}
	return true
}

func (s simulated) gather(own []byte) (all [][]byte) {
	for _, other := range s.meet(seat{out: [][]byte{bytes.Clone(own)}}) {
		all = append(all, other.out[0])
	}
	return all
}

func (simulated) abort(cause error) { panic(cause) }

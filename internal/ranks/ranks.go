// Package ranks connects the processes of a job: one by default, and those of mpirun with -tags mpi.
//
// Every call is made by all processes, and starts with a vote on which call it is and whether anyone has
// failed. So a failure, or a process that goes its own way, reaches the others at their next call.
package ranks

import (
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"time"
)

// Call says what the processes are doing together.
type Call int64

// The calls.
const (
	End Call = iota
	New
	Step
	Change
	Reduce
	Save
	Load
	Sweep
)

func (c Call) String() string {
	return [...]string{"the end of its program", "New", "Step", "Change", "a sum", "Save", "Load", "a sweep"}[c]
}

// votes are combined by taking the greatest of each.
type votes struct{ call, minusCall, minusFailed int64 }

// A transport carries bytes between processes.
type transport interface {
	// exchange sends each non-empty out[rank], appends what arrives to in[rank], and combines the
	// votes. It returns false if that is not done by a deadline, unless that is zero.
	exchange(out, in [][]byte, v *votes, deadline time.Time) bool
	// gather returns what each process gave.
	gather(own []byte) [][]byte
	// abort ends every process.
	abort(cause error)
}

// Group is one process's view of the job. One goroutine at a time may use it.
type Group struct {
	Rank, Size int
	// Bytes and Messages count what Exchange has sent to other processes.
	Bytes, Messages uint64

	transport transport // nil for one process
	in        [][]byte
	ended     error // once the processes are out of step
}

// Alone returns a group of this process only.
func Alone() *Group { return &Group{Size: 1} }

// patience is how long a process that has failed waits for the others to hear of it.
const patience = 10 * time.Second

// Exchange sends out[rank] to each other process, and returns what each has sent, until the next call.
// out may be nil. If any process has a failure, all get that of the first.
func (g *Group) Exchange(call Call, out [][]byte, failure error) (in [][]byte, err error) {
	if g.ended != nil {
		return nil, g.ended
	}
	if g.in == nil {
		g.in = make([][]byte, g.Size)
	}
	for rank, old := range g.in {
		if g.in[rank] = old[:0]; cap(old) > 16<<20 {
			g.in[rank] = nil
		}
	}
	if g.Size == 1 {
		return g.in, failure
	}
	v, deadline := votes{int64(call), -int64(call), math.MinInt64}, time.Time{}
	if failure != nil {
		v.minusFailed, deadline, out = -int64(g.Rank), time.Now().Add(patience), nil
	}
	for _, message := range out {
		g.Bytes, g.Messages = g.Bytes+uint64(len(message)), g.Messages+uint64(min(len(message), 1))
	}
	if !g.transport.exchange(out, g.in, &v, deadline) {
		g.transport.abort(fmt.Errorf("process %d: %w", g.Rank, failure))
	}
	if v.minusFailed != math.MinInt64 {
		err = g.shareFailure(int(-v.minusFailed), failure)
	}
	if v.call != -v.minusCall {
		if err == nil {
			err = fmt.Errorf("the processes must make the same calls in the same order, but one is at %v and another at %v", Call(-v.minusCall), Call(v.call))
		}
		g.ended = err
	}
	return g.in, err
}

func (g *Group) shareFailure(rank int, own error) error {
	if rank == g.Rank {
		g.transport.gather([]byte(own.Error()))
		return fmt.Errorf("process %d: %w", rank, own)
	}
	return fmt.Errorf("process %d: %s", rank, g.transport.gather(nil)[rank])
}

// Agree is Exchange with nothing to send.
func (g *Group) Agree(call Call, failure error) error {
	_, err := g.Exchange(call, nil, failure)
	return err
}

// Gather returns what each process gave. It fails as Exchange does.
func (g *Group) Gather(call Call, own []byte, failure error) ([][]byte, error) {
	if err := g.Agree(call, failure); err != nil || g.Size == 1 {
		return [][]byte{own}, err
	}
	return g.transport.gather(own), nil
}

// run calls main, and tells the other processes how it ended.
func (g *Group) run(main func(*Group) error) error {
	err := Catch(func() error { return main(g) })
	if shared := g.Agree(End, err); err == nil {
		return shared
	}
	return err
}

// Catch turns a panic in f into an error, with its stack.
func Catch(f func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			cause, ok := value.(error)
			if !ok {
				cause = errors.New(fmt.Sprint(value))
			}
			err = fmt.Errorf("panic: %w\n%s", cause, debug.Stack())
		}
	}()
	return f()
}

package store

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
	"weak"

	"github.com/basalt/basalt/internal/goroutine"
	"github.com/basalt/basalt/internal/race"
)

// ErrClosed is the panic for any use of a closed world.
var ErrClosed = errors.New("ecs: the world is closed")

// ErrZeroHandle is the panic for a handle that was never given a value.
var ErrZeroHandle = errors.New("ecs: a zero handle or Value was used; get one from ComponentOf or the like")

// The fields of guard.holds.
const (
	hold     = 1       // a chunk loop or a callback
	copyHold = 1 << 21 // a read of the whole world, such as a fork
	rowHold  = 1 << 37 // a row loop: the only one that is left behind by a panic
	closed   = 1 << 62

	copyHolds = rowHold - copyHold
	rowHolds  = closed - rowHold
)

// guard refuses structural changes while anything iterates.
//
// A row loop cannot afford a defer, so a panic leaves its hold behind. A structural call
// that meets row holds must find out whether their loops are over. They are if no stack
// has a row iterator. One in the caller's own stack is taken to be this world's. One in
// another goroutine's is most often another world's, so the garbage collector is asked:
// each loop that can still go on keeps the world's Lease alive.
type guard struct {
	// rowLoopFile is the source file that has the row iterators, and nothing else.
	rowLoopFile string
	deciding    sync.Mutex
	former      []weak.Pointer[Lease] // that loops may still have
	excused     int                   // row holds that were left by EndRowLoops
	filterings  []*Filtering          // that row loops may be part of
	visits      []visit               // of the row loops that a Follower must know of
	visitors    Visitor               // the last one so far
	// structure stands for the world's structure in the eyes of the race detector.
	structure uint64

	lease atomic.Pointer[Lease]
	holds race.Counter
}

// Lease is what the row loops of one world have in common.
type Lease struct {
	ended bool
	_     *Lease // so that it gets a heap block of its own
}

// Closed reports whether Close has run.
func (g *guard) Closed() bool { return g.holds.Load() >= closed }

// CheckOpen panics if the world is closed.
func (g *guard) CheckOpen() {
	if g.Closed() {
		panic(ErrClosed)
	}
}

func (g *guard) take(kind int64) {
	if race.Enabled {
		race.ReadRange(unsafe.Pointer(&g.structure), 8)
	}
	if g.holds.Add(kind) >= closed {
		panic(ErrClosed)
	}
}

// Hold forbids structural changes until Release.
func (g *guard) Hold() { g.take(hold) }

// Release ends a Hold.
func (g *guard) Release() { g.holds.Add(-hold) }

// HoldToCopy is Hold for a reader of the whole world, which others like it may join.
func (g *guard) HoldToCopy() { g.take(copyHold) }

// ReleaseCopy ends a HoldToCopy.
func (g *guard) ReleaseCopy() { g.holds.Add(-copyHold) }

// HoldRows is Hold for a row loop. The loop calls Check on the lease before each chunk.
// If it is nil, the loop takes a NewLease.
func (g *guard) HoldRows() *Lease {
	g.take(rowHold)
	return g.lease.Load()
}

// NewLease returns the world's lease, which it makes if there is none.
func (g *guard) NewLease() *Lease {
	g.deciding.Lock()
	defer g.deciding.Unlock()
	g.lease.CompareAndSwap(nil, new(Lease))
	return g.lease.Load()
}

// Check panics if the loop was wrongly taken to be over.
func (l *Lease) Check() {
	if l.ended {
		panic("ecs: the world's structure changed while a row loop was under way; record the change in Commands")
	}
}

// Ended reports whether the loop was taken to be over, and its hold dropped.
func (l *Lease) Ended() bool { return l.ended }

// ReleaseRows ends a HoldRows whose lease has not Ended.
func (g *guard) ReleaseRows() { g.holds.Add(-rowHold) }

// Structural panics unless the named call may change the world's structure now.
func (g *guard) Structural(call string) {
	if g.Busy() {
		g.refuse(call, 0)
	}
}

// AtRest is Structural for a call that only reads, and may run beside others like it.
func (g *guard) AtRest(call string) {
	if g.holds.Load()&^copyHolds != 0 {
		g.refuse(call, copyHolds)
	}
}

// Busy starts a structural change, and reports whether Structural must look closer.
func (g *guard) Busy() bool {
	if race.Enabled && g.holds.Load() == 0 {
		race.WriteRange(unsafe.Pointer(&g.structure), 8)
	}
	return g.holds.Load() != 0
}

func (g *guard) refuse(call string, allowed int64) {
	g.CheckOpen()
	if g.holds.Load()&^(rowHolds|allowed) != 0 || !g.dropRowHolds(g.rowLoopsOver) {
		panic(fmt.Sprintf("ecs: %s changes the world's structure, which a loop, a callback or a system "+
			"with declared access may not do; record the change in Commands instead", call))
	}
}

// EndRowLoops is for a caller that knows all of its own row loops on the world to be over.
func (g *guard) EndRowLoops() {
	g.dropRowHolds(func(loops int) bool {
		g.excused = loops
		return !goroutine.OthersMayBeIn(g.rowLoopFile)
	})
}

// dropRowHolds reports whether there are none left.
func (g *guard) dropRowHolds(over func(loops int) bool) bool {
	g.deciding.Lock()
	defer g.deciding.Unlock()
	held := g.holds.Load() & rowHolds
	if held == 0 {
		return true
	}
	if g.retireLease(); !over(int(held/rowHold)) || g.holds.Load()&rowHolds != held {
		return false
	}
	for _, former := range g.former {
		if lease := former.Value(); lease != nil {
			lease.ended = true
		}
	}
	for _, f := range g.filterings {
		f.rowLoops.Add(-f.rowLoops.Load())
	}
	g.former, g.excused, g.visits = nil, 0, nil
	g.holds.Add(-held)
	return true
}

// retireLease leaves the lease to the loops that have it.
//
//go:noinline
func (g *guard) retireLease() {
	if lease := g.lease.Swap(nil); lease != nil {
		g.former = append(g.former, weak.Make(lease))
	}
}

func (g *guard) rowLoopsOver(loops int) bool {
	running, unwinding := goroutine.Frames(g.rowLoopFile)
	if running == 0 && (loops <= unwinding || !goroutine.OthersMayBeIn(g.rowLoopFile)) {
		return true
	}
	if running > 0 && loops > g.excused {
		return false
	}
	runtime.GC()
	g.former = slices.DeleteFunc(g.former, func(lease weak.Pointer[Lease]) bool { return lease.Value() == nil })
	return len(g.former) == 0
}

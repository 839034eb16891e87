package owned

import (
	"math"
	"sync"

	"github.com/basalt/basalt/internal/goroutine"
	"github.com/basalt/basalt/internal/race"
	"github.com/basalt/basalt/internal/schema"
)

// A type's callbacks reach a Text or List through the world that defined them, but also
// run on values in its snapshots and forks. For the length of such a call, the value's
// Refs are replaced by loans, which lead to the right heap from any world. And the buffers
// that the callback makes go to the value's heap, so that a fork never touches its parent.

const loanSlot = math.MaxUint32

type loan struct {
	heap *Heap
	ref  schema.Ref
}

var loans sync.Map // of generation to *loan

// Lend returns a loan of r. EndLoan must follow.
func (h *Heap) Lend(r schema.Ref) schema.Ref {
	lent := schema.Ref{Slot: loanSlot, Generation: generations.Add(1)}
	loans.Store(lent.Generation, &loan{h, r})
	return lent
}

// EndLoan returns the Ref that a loan stands for by now.
func EndLoan(lent schema.Ref) schema.Ref {
	l, _ := loans.LoadAndDelete(lent.Generation)
	return l.(*loan).ref
}

func findLoan(r schema.Ref) *loan {
	found, _ := loans.Load(r.Generation)
	l, _ := found.(*loan)
	return l
}

// Visit is a callback's stay in another heap than its home.
type Visit struct {
	home, host *Heap
	since      uint32 // the generation at its start
	goroutine  int64
	outer      *Visit
}

var (
	visits   sync.Map // of goroutine id to *Visit
	visitors race.Counter
)

// Receive starts a visit to h by the calling goroutine, which must End it.
func (h *Heap) Receive(home *Heap) *Visit {
	v := &Visit{home: home, host: h, since: generations.Load(), goroutine: goroutine.ID()}
	outer, _ := visits.Swap(v.goroutine, v)
	v.outer, _ = outer.(*Visit)
	visitors.Add(1)
	return v
}

// End ends a visit.
func (v *Visit) End() {
	if visitors.Add(-1); v.outer != nil {
		visits.Store(v.goroutine, v.outer)
	} else {
		visits.Delete(v.goroutine)
	}
}

// Resolve returns the heap and Ref that r stands for. They are h and r, except in a callback
// that is on a visit.
func (h *Heap) Resolve(r *schema.Ref) (*Heap, *schema.Ref) {
	if visitors.Load() == 0 {
		return h, r
	}
	return h.resolveOnVisit(r)
}

func (h *Heap) resolveOnVisit(r *schema.Ref) (*Heap, *schema.Ref) {
	if r.Slot == loanSlot {
		if l := findLoan(*r); l != nil {
			return l.heap, &l.ref
		}
	}
	found, _ := visits.Load(goroutine.ID())
	if v, _ := found.(*Visit); v != nil && v.home == h && (*r == schema.Ref{} || int32(r.Generation-v.since) > 0 && v.host.Valid(*r)) {
		return v.host, r
	}
	return h, r
}

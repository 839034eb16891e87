package owned

import (
	"math"
	"sync"

	"github.com/basalt/basalt/internal/schema"
)

// A type's callbacks reach a Text or List through the world that defined them, but also
// run on values in its snapshots and forks. For the length of such a call, the value's
// Refs are replaced by loans, which lead to the right heap from any world.

const loanSlot = math.MaxUint32

type loan struct {
	heap *Heap
	ref  schema.Ref
}

var loans sync.Map // of generation to *loan

// Lend returns a loan of r, which may be zero. EndLoan must follow.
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

// Lent reports whether r is a loan that has not ended.
func Lent(r schema.Ref) bool { return r.Slot == loanSlot && findLoan(r) != nil }

func findLoan(r schema.Ref) *loan {
	found, _ := loans.Load(r.Generation)
	l, _ := found.(*loan)
	return l
}

// Resolve returns the heap and Ref that r stands for: h and r, unless it is Lent.
func (h *Heap) Resolve(r *schema.Ref) (*Heap, *schema.Ref) {
	if r.Slot == loanSlot {
		if l := findLoan(*r); l != nil {
			return l.heap, &l.ref
		}
	}
	return h, r
}

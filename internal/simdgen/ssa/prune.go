package ssa

import (
	"slices"

	"github.com/basalt/basalt/internal/simdgen/num"
)

// A region is jumped over only if it has this many instructions. A jump that
// depends on the data is often mispredicted, so it must save much more.
const worthSkipping, worthSkippingSteady = 32, 5

// Keep marks as live some values, the effects built so far, and all that they need.
func (b *Builder) Keep(values ...*Value) {
	for _, v := range values {
		b.keep(v)
	}
	for _, v := range b.f.Body {
		switch v.Op {
		case StoreRows, StoreBits, Bail, SetCarry, AddInOrder:
			b.keep(v)
		}
	}
}

func (b *Builder) keep(root *Value) {
	for work := []*Value{root}; len(work) > 0; {
		v := work[len(work)-1]
		if work = work[:len(work)-1]; v.live {
			continue
		}
		v.live, work, b.f.Values = true, append(work, v.Args...), append(b.f.Values, v)
		if v.end != nil {
			work = append(work, v.end)
		}
		for r := v.region; r != nil; r = r.region {
			if r.Op == Loop {
				work = append(work, r, r.region)
			} else if v.Op == StoreRows {
				work = append(work, r)
			}
		}
	}
}

// Finish drops what is not needed, and the jumps that would not pay.
func (b *Builder) Finish() *Func {
	b.Keep()
	costs := map[*Value]int{}
	for _, v := range slices.Backward(b.f.Body) {
		if v.Op == Skip && !v.Args[0].IsConst(1) && (costs[v] >= worthSkipping || costs[v] >= worthSkippingSteady && (v.Steady || !v.Args[0].Varying)) {
			b.keep(v)
		}
		if costs[v.region] += costs[v]; v.live {
			costs[v.region] += cost(v)
		}
	}
	f := &b.f
	f.Body, f.Cost = slices.DeleteFunc(f.Body, func(v *Value) bool { return !v.live }), costs[nil]
	for _, v := range f.Body {
		f.Bails, f.Loops = f.Bails || v.Op == Bail, f.Loops || v.Op == Loop
		if v.Op == Loop {
			v.Phis = slices.DeleteFunc(v.Phis, func(phi *Value) bool { return !phi.live })
			v.end.Phis = v.Phis
		}
	}
	b.findResults()
	for _, v := range f.Values {
		if v.Op == Carry {
			f.Carries = append(f.Carries, v)
		} else if v.Op == Address && v.Floating && len(v.Args) > 0 {
			f.Cursors = append(f.Cursors, v)
		}
	}
	return f
}

// cost is roughly in instructions of AVX2.
func cost(v *Value) int {
	registers := 1
	if v.Varying && v.Kind.Wide() {
		registers = 2
	}
	switch v.Op {
	case End, Loop, Address, Checked, Element, num.Bitcast:
		return 0
	case num.Div, num.Rem, num.Sqrt:
		return 12 * registers
	case Gather:
		return 20
	case num.MulHigh:
		return 7 * registers * registers
	case num.Mul:
		if v.Kind.Integer() {
			return 3 * registers * registers
		}
	case num.Convert:
		if v.Kind.Integer() && v.Args[0].Kind.Float() {
			return 6 * registers
		}
	case StoreRows:
		return 2 * len(v.Args)
	}
	return registers
}

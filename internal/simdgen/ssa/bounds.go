package ssa

import (
	"math"
	"math/bits"

	"github.com/basalt/basalt/internal/simdgen/num"
)

// MaxRow is the last row that assembly may be given.
const MaxRow = 1 << 48

const unbounded = math.MaxUint64

// bound computes Value.Max.
func bound(v *Value) uint64 {
	switch {
	case v.Kind.Integer() && !v.Wraps():
		return exactBound(v)
	case v.Kind.Unsigned():
		return v.Kind.Ones()
	}
	return unbounded
}

// Wraps reports whether an integer result may be negative, or need cutting down to its kind.
func (v *Value) Wraps() bool {
	_, most := v.Kind.Range()
	return exactBound(v) > most
}

// exactBound bounds the result before it is cut down to its kind.
func exactBound(v *Value) uint64 {
	switch v.Op {
	case Const:
		return v.Bits
	case Base:
		return MaxRow
	case Lane, Lanes:
		return 1 << 10
	}
	if len(v.Args) == 0 {
		return unbounded
	}
	x, last := v.Args[0].Max, v.Args[len(v.Args)-1]
	switch y := last.Max; v.Op {
	case Row:
		return sum(MaxRow, x)
	case num.Add:
		return sum(x, y)
	case num.Mul:
		if high, low := bits.Mul64(x, y); high == 0 {
			return low
		}
	case num.And:
		return min(x, y)
	case num.Or, num.Xor:
		return 1<<bits.Len64(x|y) - 1
	case num.AndNot, num.Convert:
		return x
	case num.Shr:
		if last.Op == Const && (v.Kind.Unsigned() || x != unbounded) {
			return x >> y
		}
		return x
	case num.Shl:
		if y < 64 && x<<y>>y == x {
			return x << y
		}
	case num.Min:
		if v.Kind.Unsigned() || max(x, y) != unbounded {
			return min(x, y)
		}
	case num.Max:
		if _, most := v.Kind.Range(); min(x, y) != unbounded {
			return min(max(x, y), most)
		}
	case Select:
		return max(v.Args[1].Max, y)
	}
	return unbounded
}

func sum(x, y uint64) uint64 {
	if x+y < x {
		return unbounded
	}
	return x + y
}

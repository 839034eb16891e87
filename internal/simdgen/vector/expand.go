package vector

import (
	"math"

	"github.com/basalt/basalt/internal/simdgen/machine"
	"github.com/basalt/basalt/internal/simdgen/num"
	"github.com/basalt/basalt/internal/simdgen/ssa"
)

// op does an operation on one scalar or one vector of each argument.
func (l *lowering) op(op num.Op, kind num.Kind, args ...reg) reg {
	x, y := args[0], args[len(args)-1]
	scalar, shifts := x.Class == machine.Scalar, op == num.Shl || op == num.Shr
	switch {
	case y.Known && y.Bits == 0 && (shifts || op == num.Add && !kind.Float()):
		return x
	case scalar && shifts && (!y.Known || y.Bits > 63):
		return l.shiftScalar(op, kind, x, y)
	case op == num.MulHigh && scalar && !kind.Wide():
		return l.shift(num.Shr, num.Uint64, l.op(num.Mul, num.Uint64, x, y), 32)
	case op == num.Mul && !scalar && kind.Wide() && kind.Integer() && small(x) && small(y):
		op = MulEven
	}
	if r := l.Do(op, kind, args...); r != nil {
		return r
	}
	return l.expand(op, kind, x, y)
}

func small(r reg) bool { return r.Small || r.Known && r.Bits <= math.MaxUint32 }

func (l *lowering) with(op num.Op, kind num.Kind, x reg, bits uint64) reg {
	return l.op(op, kind, x, l.like(x, kind, bits))
}

func (l *lowering) shift(op num.Op, kind num.Kind, x reg, n int) reg {
	return l.with(op, kind, x, uint64(n))
}

func (l *lowering) float(kind num.Kind, x float64) reg {
	return l.Const(kind.Bits(), kind.FromFloat(x))
}

func (l *lowering) choose(kind num.Kind, mask, x, y reg) reg {
	if r := l.Select(kind, mask, x, y); r != nil {
		return r
	}
	return l.op(num.Xor, num.Uint64, y, l.op(num.And, num.Uint64, l.op(num.Xor, num.Uint64, x, y), mask))
}

func (l *lowering) shiftScalar(op num.Op, kind num.Kind, x, n reg) reg {
	fits := l.with(num.Lt, num.Uint64, n, 64)
	if op == num.Shr && kind.Signed() {
		return l.Do(op, kind, x, l.choose(num.Uint64, fits, n, l.Integer(63)))
	}
	return l.op(num.And, num.Uint64, l.Do(op, kind, x, l.with(num.And, num.Uint64, n, 63)), fits)
}

// expand builds an operation from others.
func (l *lowering) expand(op num.Op, kind num.Kind, x, y reg) reg {
	switch op {
	case num.Neg:
		if kind.Float() {
			return l.with(num.Xor, kind, x, kind.SignBit())
		}
		return l.op(num.Sub, kind, l.like(x, kind, 0), x)
	case num.Abs:
		return l.with(num.And, kind, x, kind.SignBit()-1)
	case num.Not:
		return l.with(num.Xor, kind, x, math.MaxUint64)
	case num.AndNot:
		return l.op(num.And, kind, x, l.op(num.Not, kind, y))
	case num.Rem:
		return l.op(num.Sub, kind, x, l.op(num.Mul, kind, l.op(num.Div, kind, x, y), y))
	case num.Le:
		return l.op(num.Not, kind.AsSigned(), l.op(num.Lt, kind, y, x))
	case num.Lt: // unsigned
		return l.op(op, kind.AsSigned(), l.flipSign(kind, x), l.flipSign(kind, y))
	case num.Shr: // signed, where a mask is a vector
		sign := l.with(num.Lt, kind, x, 0)
		return l.op(num.Xor, kind, l.op(op, kind.Bits(), l.op(num.Xor, kind, x, sign), y), sign)
	case num.Rotate:
		return l.rotate(kind, x, y)
	case num.Mul:
		return l.multiply64(x, y)
	case num.MulHigh:
		return l.multiplyHigh(kind, x, y)
	case num.Min, num.Max:
		if kind.Float() {
			return l.floatExtreme(op, kind, x, y)
		}
	}
	switch op {
	case num.Min, ssa.Least:
		return l.choose(kind, l.op(num.Lt, kind, x, y), x, y)
	case num.Max, ssa.Most:
		return l.choose(kind, l.op(num.Lt, kind, y, x), x, y)
	}
	panic("vector: cannot build " + string(op) + " for " + kind.String())
}

func (l *lowering) flipSign(kind num.Kind, x reg) reg {
	if x.Known {
		return l.like(x, kind, x.Bits^kind.SignBit())
	}
	return l.with(num.Xor, kind, x, kind.SignBit())
}

// floatExtreme is Go's min or max, which pass a NaN on and order the zeros.
func (l *lowering) floatExtreme(op num.Op, kind num.Kind, x, y reg) reg {
	plain := ssa.Least
	if op == num.Max {
		plain = ssa.Most
	}
	if x.Known {
		x, y = y, x
	}
	switch limit := kind.ToFloat(y.Bits); {
	case y.Known && (limit < 0 || limit > 0 || y.Bits == 0 && op == num.Min):
		return l.op(plain, kind, y, x)
	case y.Known && y.Bits == 0:
		return l.op(num.Add, kind, l.op(plain, kind, y, x), y)
	case op == num.Max:
		return l.op(num.Neg, kind, l.floatExtreme(num.Min, kind, l.op(num.Neg, kind, x), l.op(num.Neg, kind, y)))
	}
	return l.op(num.Or, kind, l.op(plain, kind, x, y), l.op(plain, kind, y, x))
}

func (l *lowering) rotate(kind num.Kind, x, n reg) reg {
	back := l.like(x, kind, uint64(kind.Width())-n.Bits)
	if !n.Known {
		back = l.op(num.Sub, kind, l.like(x, kind, uint64(kind.Width())), n)
	} else if n.Bits == 32 && x.Class == machine.Vector {
		return l.shuffle(4, x, x, func(word int) int { return word ^ 1 })
	}
	return l.op(num.Or, kind, l.op(num.Shl, kind, x, n), l.op(num.Shr, kind, x, back))
}

func (l *lowering) high(x reg) reg {
	if x.Known {
		return l.Const(num.Uint64, x.Bits>>32)
	}
	return l.shift(num.Shr, num.Uint64, x, 32)
}

func (l *lowering) multiply64(x, y reg) reg {
	const k = num.Uint64
	if small(x) {
		x, y = y, x
	}
	cross, by := l.op(MulEven, k, l.high(x), y), 32
	if x == y {
		by++
	} else if !small(y) {
		cross = l.op(num.Add, k, cross, l.op(MulEven, k, x, l.high(y)))
	}
	return l.op(num.Add, k, l.op(MulEven, k, x, y), l.shift(num.Shl, k, cross, by))
}

func (l *lowering) multiplyHigh(kind num.Kind, x, y reg) reg {
	const k = num.Uint64
	low := l.high(l.op(MulEven, k, x, y))
	if !kind.Wide() { // y is the same in every word
		odd := l.op(MulEven, k, l.shift(num.Shr, k, x, 32), y)
		return l.shuffle(4, low, odd, func(word int) int { return word + word%2*l.Group() })
	}
	first := l.op(num.Add, k, l.op(MulEven, k, l.high(x), y), low)
	second := l.op(num.Add, k, l.op(MulEven, k, x, l.high(y)), l.with(num.And, k, first, math.MaxUint32))
	return l.op(num.Add, k, l.op(num.Add, k, l.op(MulEven, k, l.high(x), l.high(y)), l.high(first)), l.high(second))
}

// divide divides integers as floats, which is exact while they fit.
func (l *lowering) divide(v *ssa.Value) vec {
	kind, x, y := v.Kind.Lane(), l.vector(v.Args[0]), l.vector(v.Args[1])
	var q vec
	switch {
	case v.Kind.Size() < 4:
		q = l.native(num.Float32, num.Int32, l.apply(num.Div, num.Float32, l.native(num.Int32, num.Float32, x), l.native(num.Int32, num.Float32, y)))
	case !kind.Wide():
		q = l.native(num.Int64, num.Int32, l.fromSmallFloat(l.apply(num.Div, num.Float64, l.toFloat(kind, num.Float64, x), l.toFloat(kind, num.Float64, y))))
	default:
		// Adding 2⁵⁰ makes every number that fits, and no other, a positive one under 2⁵¹.
		fits := func(r reg) reg {
			if kind.Signed() {
				return l.with(num.Add, kind, r, 1<<50)
			}
			return r
		}
		large := each(func(r ...reg) reg {
			return l.op(num.Lt, num.Int64, l.Const(num.Uint64, 0), l.shift(num.Shr, num.Uint64, l.op(num.Or, kind, fits(r[0]), fits(r[1])), 51))
		}, x, y)
		q = l.fromSmallFloat(l.apply(num.Div, num.Float64, l.toSmallFloat(x), l.toSmallFloat(y)))
		q = l.patch(kind, large, q, func() vec { return l.divideByLane(kind, x, y) })
	}
	if v.Op == num.Rem {
		return l.apply(num.Sub, kind, x, l.apply(num.Mul, kind, q, y))
	}
	return q
}

func (l *lowering) divideByLane(kind num.Kind, x, y vec) vec {
	return each(func(r ...reg) reg {
		dividends, divisors := l.Stash(r[0]), l.Stash(r[1])
		quotients := l.p.Here(machine.Slot, machine.Instr{})
		for at := 0; at < l.bytes(); at += 8 {
			q := l.op(num.Div, kind, l.LoadScalar(kind, address{Base: dividends, Offset: at}), l.LoadScalar(kind, address{Base: divisors, Offset: at}))
			l.StoreScalar(8, address{Base: quotients, Offset: at}, q)
		}
		return l.Load(address{Base: quotients})
	}, x, y)
}

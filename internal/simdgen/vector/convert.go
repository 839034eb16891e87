package vector

import (
	"math"
	"slices"

	"github.com/basalt/basalt/internal/simdgen/num"
	"github.com/basalt/basalt/internal/simdgen/ssa"
)

// native converts with the set's own instructions, or returns nil.
func (l *lowering) native(from, to num.Kind, x vec) (result vec) {
	for regs := range slices.Chunk(x, max(1, from.Size()/to.Size())) {
		result = append(result, l.Convert(from, to, regs...)...)
	}
	return result
}

func (l *lowering) convert(v *ssa.Value, to num.Kind) vec {
	from, x := v.Kind.Lane(), l.vector(v)
	switch {
	case from.Float() && to.Float():
		return l.native(from, to, x)
	case from.Float():
		return l.saturate(from, to, x)
	case to.Float() && from.Wide() && v.Below(51) && l.native(from, to, x) == nil:
		return l.narrowFloat(to, l.toSmallFloat(x))
	case to.Float():
		return l.toFloat(from, to, x)
	case from.Wide() == to.Wide():
		return x
	case from.Wide():
		return l.native(num.Int64, num.Int32, x)
	}
	return l.native(from, num.Int64, x)
}

func (l *lowering) narrowFloat(to num.Kind, x vec) vec {
	if to == num.Float32 {
		return l.native(num.Float64, to, x)
	}
	return x
}

// Adding rounder to a float under 2⁵¹ leaves it as an integer in the low bits.
const rounder = 0x1.8p52

func (l *lowering) toSmallFloat(x vec) vec {
	if result := l.native(num.Int64, num.Float64, x); result != nil {
		return result
	}
	k := l.float(num.Float64, rounder)
	return each(func(r ...reg) reg { return l.op(num.Sub, num.Float64, l.op(num.Add, num.Int64, r[0], k), k) }, x)
}

func (l *lowering) fromSmallFloat(x vec) vec {
	if result := l.native(num.Float64, num.Int64, x); result != nil {
		return result
	}
	k := l.float(num.Float64, rounder)
	return each(func(r ...reg) reg {
		return l.op(num.Sub, num.Int64, l.op(num.Add, num.Float64, l.op(num.Trunc, num.Float64, r[0]), k), k)
	}, x)
}

// toFloat rounds once.
func (l *lowering) toFloat(from, to num.Kind, x vec) vec {
	switch result := l.native(from, to, x); {
	case result != nil:
		return result
	case !from.Wide():
		return l.narrowFloat(to, l.toSmallFloat(l.native(from, num.Int64, x)))
	case to == num.Float32:
		return l.narrowFloat(to, l.toFloat(from, num.Float64, each(func(r ...reg) reg { return l.roundToOdd(from, r[0]) }, x)))
	}
	// Each half becomes the low bits of a float, exactly. Their sum rounds.
	return each(func(r ...reg) reg {
		const k = num.Uint64
		top, bias := math.Float64bits(0x1p84), 0x1p84+0x1p52
		if from.Signed() {
			top, bias = top|1<<31, bias+0x1p63
		}
		high := l.op(num.Sub, num.Float64, l.with(num.Xor, k, l.high(r[0]), top), l.float(num.Float64, bias))
		return l.op(num.Add, num.Float64, high, l.with(num.Or, k, l.with(num.And, k, r[0], math.MaxUint32), math.Float64bits(0x1p52)))
	}, x)
}

// roundToOdd folds the bits that a float64 would lose into one that it keeps, so that it does not round.
func (l *lowering) roundToOdd(kind num.Kind, x reg) reg {
	const k, lost = num.Uint64, 1<<11 - 1
	folded := l.with(num.And, k, l.op(num.Or, k, x, l.with(num.Add, k, l.with(num.And, k, x, lost), lost)), ^uint64(lost))
	size := x
	if kind.Signed() {
		size = l.with(num.Add, k, x, 1<<52)
	}
	return l.Select(k, l.with(num.Eq, k, l.shift(num.Shr, k, size, 53), 0), x, folded)
}

// saturate converts a float to an integer. NaN gives 0.
func (l *lowering) saturate(from, to num.Kind, x vec) vec {
	if to.Wide() && l.native(num.Float64, num.Int64, x[:1]) == nil {
		return l.saturateWide(from, to, x)
	}
	if from == num.Float32 && (to.Wide() || to == num.Uint32) {
		from, x = num.Float64, l.native(from, num.Float64, x)
	}
	return l.clamped(from, to, x, func(x vec) vec {
		switch {
		case to == num.Uint32:
			return l.native(num.Int64, num.Int32, l.fromSmallFloat(x))
		case to.Wide():
			return l.native(from, to, x)
		}
		if result := l.native(from, num.Int32, x); result != nil {
			return result
		}
		return l.native(num.Int64, num.Int32, l.fromSmallFloat(x))
	})
}

// clamped converts with chop, which is right only for values in range.
func (l *lowering) clamped(from, to num.Kind, x vec, chop func(vec) vec) vec {
	least, beyond := to.Limits()
	constant := func(c float64) vec { return l.repeat(from, l.float(from, c)) }
	if to.Signed() {
		x = l.chooseLanes(from, l.apply(num.Eq, from, x, x), x, constant(0))
	}
	if x = l.apply(ssa.Most, from, x, constant(least)); to.Size() < from.Size() {
		return chop(l.apply(ssa.Least, from, x, constant(beyond-1)))
	}
	_, most := to.Range()
	return l.chooseLanes(to, l.apply(num.Lt, from, x, constant(beyond)), chop(x), l.repeat(to, l.Const(to.Bits(), most)))
}

// saturateWide is for a set with no conversion to 64 bits. Most values fit in 32.
func (l *lowering) saturateWide(from, to num.Kind, x vec) vec {
	size := x
	if to.Signed() {
		size = l.apply(num.Abs, from, x)
	}
	// As unsigned bits, negative numbers and NaN are large too.
	large := l.apply(num.Lt, from.Bits(), l.repeat(from, l.Const(from.Bits(), from.FromFloat(0x1p30))), size)
	quick := l.native(num.Int32, num.Int64, l.native(from, num.Int32, x))
	return l.patch(to, large, quick, func() vec {
		if from == num.Float32 {
			x = l.native(from, num.Float64, x)
		}
		return l.clamped(num.Float64, to, x, func(x vec) vec { return each(func(r ...reg) reg { return l.chopInHalves(r[0]) }, x) })
	})
}

func (l *lowering) chopInHalves(x reg) reg {
	const f, k = num.Float64, num.Uint64
	whole := l.op(num.Trunc, f, x)
	high := l.op(num.Floor, f, l.op(num.Mul, f, whole, l.float(f, 0x1p-32)))
	halves := l.fromSmallFloat(vec{high, l.op(num.Sub, f, whole, l.op(num.Mul, f, high, l.float(f, 0x1p32)))})
	return l.op(num.Or, k, l.shift(num.Shl, k, halves[0], 32), halves[1])
}

package vector

import (
	"slices"

	"github.com/basalt/basalt/internal/simdgen/machine"
	"github.com/basalt/basalt/internal/simdgen/num"
	"github.com/basalt/basalt/internal/simdgen/ssa"
)

func (l *lowering) value(v *ssa.Value) vec {
	if regs, ok := l.values[v]; ok {
		return regs
	}
	return l.compute(v)
}

func (l *lowering) scalar(v *ssa.Value) reg { return l.value(v)[0] }

// vector returns v in every lane. A mask comes in whichever width it has.
func (l *lowering) vector(v *ssa.Value) vec {
	switch {
	case v.Varying:
		return l.value(v)
	case v.Kind == num.Bool:
		return l.mask(v, l.copies)
	case v.Op == ssa.Const:
		return l.repeat(v.Kind, l.Const(v.Kind.Bits(), v.Bits&v.Kind.Bits().Ones()))
	case v.Op == ssa.Param && v.Kind.Size() >= 4:
		return l.repeat(v.Kind, l.Splat(v.Kind, l.location(v)))
	}
	return l.repeat(v.Kind, l.Broadcast(v.Kind.Bits(), l.scalar(v)))
}

func (l *lowering) repeat(kind num.Kind, r reg) vec { return slices.Repeat(vec{r}, l.width(kind)) }

// each applies f to the registers of the args, position by position.
func each(f func(args ...reg) reg, args ...vec) vec {
	result := make(vec, len(args[0]))
	for i := range result {
		var operands []reg
		for _, arg := range args {
			operands = append(operands, arg[i])
		}
		result[i] = f(operands...)
	}
	return result
}

func (l *lowering) apply(op num.Op, kind num.Kind, args ...vec) vec {
	return each(func(operands ...reg) reg { return l.op(op, kind, operands...) }, args...)
}

func (l *lowering) maskKind(mask vec) num.Kind {
	if len(mask) > l.copies || l.onlyWide {
		return num.Int64
	}
	return num.Int32
}

// mask returns a bool as a mask of so many registers.
func (l *lowering) mask(v *ssa.Value, width int) vec {
	if !v.Varying {
		return slices.Repeat(vec{l.spread(l.scalar(v), width == l.width(num.Int64))}, width)
	}
	return l.resize(l.value(v), width)
}

// spread returns a scalar bool as a mask.
func (l *lowering) spread(truth reg, wide bool) reg {
	mask := l.FromBits(truth)
	if mask == nil {
		return l.Broadcast(num.Uint64, truth)
	} else if wide {
		return l.Convert(num.Int32, num.Int64, mask)[0]
	}
	return mask
}

func (l *lowering) resize(mask vec, width int) vec {
	if from := l.maskKind(mask); len(mask) != width {
		return l.native(from, num.Int32+num.Int64-from, mask)
	}
	return mask
}

func (l *lowering) fromBits(word reg, first int) reg {
	if mask := l.FromBits(l.shift(num.Shr, num.Uint64, word, first)); mask != nil {
		return mask
	}
	bits := l.table(func(lane int) uint32 { return 1 << (first + lane) })
	return l.op(num.Eq, num.Int32, l.op(num.And, num.Int32, l.Broadcast(num.Uint32, word), bits), bits)
}

func (l *lowering) table(word func(i int) uint32) reg {
	words := make([]uint32, l.Lanes())
	for i := range words {
		words[i] = word(i)
	}
	return l.Table(words...)
}

// logic joins two masks, in wide lanes only if neither is narrow.
func (l *lowering) logic(op num.Op, x, y *ssa.Value) vec {
	if op == num.And && x.Op == num.Not && x.Varying {
		x, y = y, x
	}
	if op == num.And && y.Op == num.Not && y.Varying && y.Args[0].Varying && !y.Leaves {
		op, y = num.AndNot, y.Args[0]
	}
	width := l.width(num.Int64)
	for _, v := range []*ssa.Value{x, y} {
		if v.Varying {
			width = min(width, len(l.value(v)))
		}
	}
	left := l.mask(x, width)
	return l.apply(op, l.maskKind(left), left, l.mask(y, width))
}

func (l *lowering) address(v *ssa.Value) address {
	switch {
	case v.Op != ssa.Address || l.values[v] != nil:
		return address{Base: l.scalar(v)}
	case len(v.Args) == 0:
		return address{Base: l.args, Offset: int(v.Bits)}
	}
	return l.Index(l.scalar(v.Args[0]), l.scalar(v.Args[1]), v.Size)
}

// location is where a Param, a LoadOne or a LoadBits is.
func (l *lowering) location(v *ssa.Value) address {
	if v.Op == ssa.Param {
		return address{Base: l.args, Offset: int(v.Bits)}
	}
	return l.address(v.Args[0]).Plus(int(v.Bits))
}

func (l *lowering) compute(v *ssa.Value) vec {
	if !v.Varying {
		return vec{l.computeScalar(v)}
	}
	result := l.computeVector(v)
	for _, r := range result {
		r.Small = r.Small || v.Kind.Wide() && v.Kind.Integer() && v.Below(32)
	}
	return result
}

func (l *lowering) computeScalar(v *ssa.Value) reg {
	switch v.Op {
	case ssa.Const:
		if v.Kind == num.Bool {
			return l.Integer(-v.Bits)
		}
		return l.Integer(v.Bits)
	case ssa.Param, ssa.LoadOne:
		if v.Kind == num.Bool {
			return l.op(num.Neg, num.Int64, l.LoadScalar(num.Uint8, l.location(v)))
		}
		return l.LoadScalar(v.Kind, l.location(v))
	case ssa.LoadBits:
		bits := l.LoadScalar(unsigned(max(1, l.rows()/8)), l.location(v))
		if l.rows() < 8 {
			return l.Do(num.Shr, num.Uint64, bits, l.with(num.And, num.Uint64, l.row, 7))
		}
		return bits
	case ssa.Base:
		return l.row
	case ssa.Lanes:
		return l.Integer(uint64(l.rows()))
	case ssa.Zeros:
		return l.Zeros(0)
	case ssa.Address:
		return l.Pointer(l.address(v))
	case ssa.Checked:
		return l.p.Copy(l.scalar(v.Args[0]))
	}
	var args []reg
	for _, arg := range v.Args {
		args = append(args, l.scalar(arg))
	}
	result := args[0]
	if v.Op == ssa.Select {
		result = l.choose(v.Kind, args[0], args[1], args[2])
	} else if (v.Op == num.Shl || v.Op == num.Shr) && v.Args[1].Below(6) {
		result = l.Do(v.Op, v.Kind.Lane(), args...)
	} else if v.Op != num.Convert {
		result = l.op(v.Op, v.Args[0].Kind.Lane(), args...)
	}
	if !v.Kind.Wide() && overflows(v) {
		return l.Extend(v.Kind, result)
	}
	return result
}

// overflows reports whether an integer needs cutting down to its kind after it is computed in a wider one.
func overflows(v *ssa.Value) bool {
	switch v.Op {
	case num.Add, num.Sub, num.Mul, num.Div, num.Shl, num.Neg, num.Not, num.Rotate:
		return v.Kind.Integer() && v.Wraps()
	case num.Convert:
		return v.Kind.Integer() && v.Args[0].Kind.Integer() && !ssa.Holds(v.Kind, v.Args[0])
	}
	return false
}

func (l *lowering) computeVector(v *ssa.Value) vec {
	switch v.Op {
	case ssa.Const:
		return l.repeat(v.Kind, l.Const(v.Kind.Bits(), v.Bits))
	case ssa.Param, ssa.LoadOne:
		return l.repeat(v.Kind, l.Splat(v.Kind, l.location(v)))
	case ssa.Lane, ssa.Row:
		return l.counting(v, num.Int64)
	case ssa.LoadRows:
		return l.loadRows(v)
	case ssa.Gather:
		return l.gather(v)
	case ssa.Cycle:
		return l.cycle(v)
	case ssa.FromBits:
		masks := make(vec, l.copies)
		for i := range masks {
			masks[i] = l.fromBits(l.scalar(v.Args[0]), i*l.Lanes())
		}
		return masks
	case num.Bitcast:
		return l.vector(v.Args[0])
	}
	result := l.operate(v)
	if v.Kind.Size() < 4 && overflows(v) {
		return each(func(x ...reg) reg { return l.extract(x[0], v.Kind, 0) }, result)
	}
	return result
}

// counting returns Lane or Row in lanes of a kind.
func (l *lowering) counting(v *ssa.Value, kind num.Kind) vec {
	words, result := kind.Size()/4, make(vec, l.width(kind))
	for r := range result {
		result[r] = l.table(func(i int) uint32 { return uint32((r*l.Lanes() + i) / words * (1 - i%words)) })
		if v.Op == ssa.Row {
			first := l.op(num.Add, num.Int64, l.row, l.scalar(v.Args[0]))
			result[r] = l.op(num.Add, kind, l.Broadcast(kind.Bits(), first), result[r])
		}
	}
	return result
}

func (l *lowering) operate(v *ssa.Value) vec {
	x, y := v.Args[0], v.Args[len(v.Args)-1]
	switch {
	case v.Op == ssa.Select && v.Kind == num.Bool:
		mask := l.mask(x, l.copies)
		kind := l.maskKind(mask)
		return l.apply(num.Or, kind, l.apply(num.And, kind, l.mask(v.Args[1], l.copies), mask), l.apply(num.AndNot, kind, l.mask(y, l.copies), mask))
	case v.Op == ssa.Select:
		return l.chooseLanes(v.Kind.Lane(), l.mask(x, l.width(v.Kind)), l.vector(v.Args[1]), l.vector(y))
	case x.Kind == num.Bool && v.Op == num.Not:
		return l.apply(num.Not, l.maskKind(l.value(x)), l.value(x))
	case x.Kind == num.Bool:
		return l.logic(v.Op, x, y)
	case v.Op == num.Convert && x.Op == ssa.Row && v.Kind.Integer() && !v.Kind.Wide():
		return l.counting(x, num.Int32)
	case v.Op == num.Convert:
		return l.convert(x, v.Kind)
	case (v.Op == num.Div || v.Op == num.Rem) && v.Kind.Integer():
		return l.divide(v)
	case len(v.Args) == 1:
		return l.apply(v.Op, x.Kind.Lane(), l.vector(x))
	}
	return l.apply(v.Op, x.Kind.Lane(), l.vector(x), l.vector(y))
}

func (l *lowering) chooseLanes(kind num.Kind, mask, x, y vec) vec {
	return each(func(r ...reg) reg { return l.Select(kind, r[0], r[1], r[2]) }, l.resize(mask, len(x)), x, y)
}

// like returns a constant for the same unit as r.
func (l *lowering) like(r reg, kind num.Kind, bits uint64) reg {
	if r.Class == machine.Scalar {
		return l.Integer(bits)
	}
	return l.Const(kind.Bits(), bits&kind.Bits().Ones())
}

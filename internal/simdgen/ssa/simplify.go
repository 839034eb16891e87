package ssa

import (
	"math/bits"

	"github.com/basalt/basalt/internal/simdgen/num"
)

// Apply returns an operation of package num, or something simpler with the same bits.
// A divisor must not be 0, and a shift count must have the unsigned kind of the lane.
func (b *Builder) Apply(op num.Op, kind num.Kind, args ...*Value) *Value {
	kind = Fixed(kind)
	var constants []num.Const
	for _, arg := range args {
		if arg.Op == Const {
			constants = append(constants, num.Const{Kind: arg.Kind, Bits: arg.Bits})
		}
	}
	if len(constants) == len(args) && op != Least && op != Most {
		if c, ok := num.Eval(op, kind, constants...); ok {
			return b.Const(kind, c.Bits)
		}
	}
	if commutes(op) && (args[0].Op == Const || args[1].Op == Row) {
		args = []*Value{args[1], args[0]}
	}
	if simple := b.simplify(op, kind, args[0], args[len(args)-1]); simple != nil {
		return simple
	}
	return b.shared(Value{Op: op, Kind: kind, Args: args})
}

func commutes(op num.Op) bool {
	return op == num.Add || op == num.Mul || op == num.And || op == num.Or || op == num.Xor || op == num.Eq
}

// Do applies an operation whose result is a bool, or has the kind of x.
func (b *Builder) Do(op num.Op, x *Value, y ...*Value) *Value {
	if op.Compares() {
		return b.Apply(op, num.Bool, x, y[0])
	}
	return b.Apply(op, x.Kind, append([]*Value{x}, y...)...)
}

// Not returns the opposite of a mask.
func (b *Builder) Not(x *Value) *Value { return b.Do(num.Not, x) }

// As converts x.
func (b *Builder) As(kind num.Kind, x *Value) *Value { return b.Apply(num.Convert, kind, x) }

func (b *Builder) shift(op num.Op, x *Value, n int) *Value {
	return b.Do(op, x, b.Const(x.Kind.Bits(), uint64(n)))
}

// simplify returns nil if it knows no better form. For one argument, y is x.
func (b *Builder) simplify(op num.Op, kind num.Kind, x, y *Value) *Value {
	switch {
	case op == num.Convert:
		return b.simplifyConvert(kind, x)
	case (op == num.Not || op == num.Bitcast) && x.Op == op:
		return x.Args[0]
	case x.Kind == num.Bool:
		return b.simplifyLogic(op, x, y)
	case op == num.Eq && x.Kind.Integer():
		return b.bitOfRow(x, y)
	case kind.Integer() && x.Kind.Integer():
		return b.simplifyInteger(op, x, y)
	}
	return nil
}

func (b *Builder) simplifyLogic(op num.Op, x, y *Value) *Value {
	identity := num.Truth(op == num.And).Bits
	switch {
	case op == num.Eq:
		return b.Not(b.Do(num.Xor, x, y))
	case op != num.And && op != num.Or:
	case x == y, y.IsConst(identity):
		return x
	case y.Op == Const:
		return y
	case x.Op == num.Not && x.Args[0] == y, y.Op == num.Not && y.Args[0] == x:
		return b.Truth(op == num.Or)
	}
	return nil
}

func (b *Builder) simplifyInteger(op num.Op, x, y *Value) *Value {
	switch {
	case (op == num.Add || op == num.Sub) && x.Op == Row && !y.Varying:
		return b.Row(b.Do(op, x.Args[0], y))
	case op == num.Div || op == num.Rem:
		return b.divideByConst(op, x, y)
	case y.Op != Const:
	case y.Bits == 0 && (op == num.Add || op == num.Sub || op == num.Or || op == num.Xor || op == num.Shl || op == num.Shr):
		return x
	case y.Bits == 0 && (op == num.Mul || op == num.And):
		return y
	case op == num.Mul && bits.OnesCount64(y.Bits) == 1:
		return b.shift(num.Shl, x, bits.TrailingZeros64(y.Bits))
	case op == num.Shr && y.Bits >= 4 && isRow(x):
		// Steps then start at multiples of their size, which is 16 at most.
		b.f.Aligned = true
		return b.Do(op, b.As(x.Kind, b.Leaf(Base)), y)
	}
	return nil
}

// isRow reports whether v is each lane's row, in any type of 64 bits.
func isRow(v *Value) bool {
	if v.Op == num.Convert && v.Kind == num.Uint64 {
		v = v.Args[0]
	}
	return v.Op == Row && v.Args[0].IsConst(0)
}

// bitOfRow recognises word>>(row%64)&1 == y, by which a kernel reads a mask.
func (b *Builder) bitOfRow(x, y *Value) *Value {
	if y.Op != Const || y.Bits > 1 || x.Op != num.And || !x.Args[1].IsConst(1) || x.Args[0].Op != num.Shr || x.Kind != num.Uint64 {
		return nil
	}
	word, count := x.Args[0].Args[0], x.Args[0].Args[1]
	if count.Op == num.Convert && count.Args[0].Kind == num.Int64 {
		count = count.Args[0]
	}
	if word.Varying || count.Op != num.And || !count.Args[1].IsConst(63) || !isRow(count.Args[0]) {
		return nil
	}
	b.f.Aligned = true
	first := b.Do(num.And, b.Leaf(Base), b.Int(63))
	if word.Op == LoadOne {
		word = b.Load(LoadBits, word.Kind, b.Address(word.Args[0], b.shift(num.Shr, first, 3), 1), int(word.Bits), 0)
	} else {
		word = b.Do(num.Shr, word, b.As(num.Uint64, first))
	}
	set := b.FromBits(word)
	if y.Bits == 0 {
		return b.Not(set)
	}
	return set
}

// FromBits returns the mask whose lane n is bit n of word.
func (b *Builder) FromBits(word *Value) *Value {
	return b.shared(Value{Op: FromBits, Kind: num.Bool, Args: []*Value{word}, Varying: true})
}

// Holds reports whether an integer kind has room for every value of x.
func Holds(kind num.Kind, x *Value) bool {
	_, most := kind.Range()
	return x.Max <= most && (x.Max != unbounded || x.Kind.Unsigned()) || kind.Signed() && x.Kind.Signed() && kind.Size() >= x.Kind.Size()
}

func (b *Builder) simplifyConvert(to num.Kind, x *Value) *Value {
	if x.Kind == to {
		return x
	}
	switch x.Op {
	case num.Convert:
		from := x.Args[0]
		if from.Kind == num.Float32 && x.Kind == num.Float64 ||
			from.Kind.Integer() && x.Kind.Integer() && (Holds(x.Kind, from) || to.Integer() && to.Size() <= x.Kind.Size()) {
			return b.As(to, from)
		}
	case num.Sqrt, num.Abs, num.Floor, num.Ceil, num.Trunc, num.Neg:
		// Package math has these for float64 only. The last five are exact, and a root rounds the same.
		if inner := x.Args[0]; inner.Op == num.Convert && inner.Args[0].Kind == num.Float32 && x.Kind == num.Float64 && (to == num.Float32 || x.Op != num.Sqrt) {
			return b.As(to, b.Do(x.Op, inner.Args[0]))
		}
	}
	if to.Float() && x.Kind.Integer() && x.Kind != num.Int32 && Holds(num.Int32, x) {
		return b.shared(Value{Op: num.Convert, Kind: to, Args: []*Value{b.As(num.Int32, x)}})
	}
	return nil
}

// Select returns x in the lanes of mask, and y in the others.
func (b *Builder) Select(mask, x, y *Value) *Value {
	switch {
	case x == y || mask.IsConst(1):
		return x
	case mask.IsConst(0):
		return y
	case mask.Op == num.Not:
		return b.Select(mask.Args[0], y, x)
	case x.Op == Select && x.Args[0] == mask:
		return b.Select(mask, x.Args[1], y)
	case y.Op == Select && y.Args[0] == mask:
		return b.Select(mask, x, y.Args[2])
	case x.Kind == num.Bool:
		if logic := b.selectBool(mask, x, y); logic != nil {
			return logic
		}
	case x.Kind.Integer() && (x.Op == num.Add || x.Op == num.Sub) && x.Args[0] == y:
		return b.Do(x.Op, y, b.Select(mask, x.Args[1], b.Const(x.Kind, 0)))
	default:
		if extreme := b.selectExtreme(mask, x, y); extreme != nil {
			return extreme
		}
	}
	return b.shared(Value{Op: Select, Kind: x.Kind, Args: []*Value{mask, x, y}})
}

func (b *Builder) selectBool(mask, x, y *Value) *Value {
	switch {
	case x.IsConst(1) || x == mask:
		return b.Do(num.Or, mask, y)
	case y.IsConst(0) || y == mask:
		return b.Do(num.And, mask, x)
	case x.IsConst(0):
		return b.Do(num.And, b.Not(mask), y)
	case y.IsConst(1):
		return b.Do(num.Or, b.Not(mask), x)
	}
	return nil
}

// selectExtreme recognises if x < y { y = x }, also as one part of a longer condition.
func (b *Builder) selectExtreme(mask, x, y *Value) *Value {
	if mask.Op == num.And {
		for i, part := range mask.Args {
			if part.Carried && !mask.Args[1-i].Carried {
				return b.Select(mask.Args[1-i], b.Select(part, x, y), y)
			}
		}
	}
	if mask.Op != num.Lt && (mask.Op != num.Le || x.Kind.Float()) {
		return nil
	}
	least, most := num.Min, num.Max
	if x.Kind.Float() {
		least, most = Least, Most
	}
	switch less, greater := mask.Args[0], mask.Args[1]; {
	case less.first == x.first && greater == y:
		return b.Do(least, less, y)
	case greater.first == x.first && less == y:
		return b.Do(most, greater, y)
	}
	return nil
}

// divideByConst turns a division into a multiplication, as Granlund and Montgomery describe.
func (b *Builder) divideByConst(op num.Op, x, y *Value) *Value {
	if y.Op != Const || y.Bits == 0 {
		return nil
	}
	word, signed := x.Kind.Bits(), x.Kind.Signed() && x.Max == unbounded
	d, negative := y.Bits, x.Kind.Signed() && int64(y.Bits) < 0
	if negative {
		d = -d
	}
	if op == num.Rem && d&(d-1) == 0 && !signed {
		return b.Do(num.And, x, b.Const(x.Kind, d-1))
	} else if op == num.Rem {
		return b.Do(num.Sub, x, b.Do(num.Mul, b.Do(num.Div, x, y), y))
	}
	n, sign := b.As(word, x), b.Const(word, 0)
	if signed {
		sign = b.As(word, b.shift(num.Shr, b.As(word.AsSigned(), x), word.Width()-1))
	}
	withSign := func(v *Value) *Value { return b.Do(num.Sub, b.Do(num.Xor, v, sign), sign) }
	q := withSign(b.divideUnsigned(withSign(n), d, signed || n.Below(word.Width()-1)))
	if negative {
		q = b.Do(num.Neg, q)
	}
	return b.As(x.Kind, q)
}

// divideUnsigned returns n/d. With small, n is at most half the range of its kind.
func (b *Builder) divideUnsigned(n *Value, d uint64, small bool) *Value {
	log := bits.Len64(d - 1)
	if d&(d-1) == 0 {
		return b.shift(num.Shr, n, log)
	}
	timesFraction := func(numerator uint64) *Value {
		fraction, _ := bits.Div64(numerator, 0, d)
		return b.Do(num.MulHigh, n, b.Const(n.Kind, fraction>>(64-n.Kind.Width())+1))
	}
	if small {
		return b.shift(num.Shr, timesFraction(1<<(log-1)), log-1)
	}
	t := timesFraction(1<<log - d)
	return b.shift(num.Shr, b.Do(num.Add, t, b.shift(num.Shr, b.Do(num.Sub, n, t), 1)), log-1)
}

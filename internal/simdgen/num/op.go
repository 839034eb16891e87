package num

import (
	"cmp"
	"math"
	"math/bits"
)

// Op is an operation. Later stages add operations of their own.
type Op string

// The operations of the accepted language. An operator is spelled as in Go.
const (
	Add    Op = "+"
	Sub    Op = "-"
	Mul    Op = "*"
	Div    Op = "/"
	Rem    Op = "%"
	And    Op = "&" // also of bools, as are Or and Not
	Or     Op = "|"
	Xor    Op = "^"
	AndNot Op = "&^"
	Shl    Op = "<<"
	Shr    Op = ">>"
	Eq     Op = "=="
	Lt     Op = "<"
	Le     Op = "<="

	Neg     Op = "neg"
	Not     Op = "not"
	Min     Op = "min"
	Max     Op = "max"
	Sqrt    Op = "Sqrt"
	Abs     Op = "Abs"
	Floor   Op = "Floor"
	Ceil    Op = "Ceil"
	Trunc   Op = "Trunc"
	MulHigh Op = "mulhigh" // the high half of an unsigned 128-bit product
	Rotate  Op = "rotate"  // to the left
	Convert Op = "convert" // from a float to an integer it saturates, and NaN gives 0
	Bitcast Op = "bitcast"
)

// Compares reports whether op gives a bool for two numbers.
func (op Op) Compares() bool { return op == Eq || op == Lt || op == Le }

// Const is a number and its kind.
type Const struct {
	Kind Kind
	Bits uint64
}

// Truth returns the constant for b.
func Truth(b bool) Const {
	if b {
		return Const{Bool, 1}
	}
	return Const{Bool, 0}
}

// Eval computes op with a result of the given kind. It reports false where Go would panic.
func Eval(op Op, kind Kind, args ...Const) (Const, bool) {
	x, y := args[0], args[len(args)-1]
	switch {
	case op == Bitcast:
		return Const{kind, kind.Wrap(x.Bits)}, true
	case op == Convert:
		return Const{kind, convert(x, kind)}, true
	case op.Compares() && x.Kind.Float():
		return compare(op, x.Kind.ToFloat(x.Bits), x.Kind.ToFloat(y.Bits)), true
	case op.Compares() && x.Kind.Signed():
		return compare(op, int64(x.Bits), int64(y.Bits)), true
	case op.Compares():
		return compare(op, x.Bits, y.Bits), true
	case kind.Float():
		// A float64 has so many more bits that rounding it again to float32 is exact.
		return Const{kind, kind.FromFloat(evalFloat(op, kind.ToFloat(x.Bits), kind.ToFloat(y.Bits)))}, true
	case (op == Div || op == Rem) && y.Bits == 0, (op == Shl || op == Shr) && y.Kind.Signed() && int64(y.Bits) < 0:
		return Const{}, false
	case op == Rotate:
		n := y.Bits % uint64(kind.Width())
		return Const{kind, kind.Wrap(x.Bits<<n | x.Bits>>(uint64(kind.Width())-n))}, true
	case kind.Signed():
		return Const{kind, kind.Wrap(uint64(evalInteger(op, int64(x.Bits), int64(y.Bits))))}, true
	}
	return Const{kind, kind.Wrap(evalInteger(op, x.Bits, y.Bits))}, true
}

func compare[T cmp.Ordered](op Op, x, y T) Const {
	return Truth(op != Eq && x < y || op != Lt && x == y)
}

func evalFloat(op Op, x, y float64) float64 {
	switch op {
	case Neg:
		return -x
	case Sqrt:
		return math.Sqrt(x)
	case Abs:
		return math.Abs(x)
	case Floor:
		return math.Floor(x)
	case Ceil:
		return math.Ceil(x)
	case Trunc:
		return math.Trunc(x)
	}
	return arithmetic(op, x, y)
}

func evalInteger[T int64 | uint64](op Op, x, y T) T {
	switch op {
	case Rem:
		return x % y
	case And:
		return x & y
	case Or:
		return x | y
	case Xor:
		return x ^ y
	case AndNot:
		return x &^ y
	case Shl:
		return x << uint64(y)
	case Shr:
		return x >> uint64(y)
	case Neg:
		return -x
	case Not:
		return ^x
	case MulHigh:
		high, _ := bits.Mul64(uint64(x), uint64(y))
		return T(high)
	}
	return arithmetic(op, x, y)
}

func arithmetic[T int64 | uint64 | float64](op Op, x, y T) T {
	switch op {
	case Add:
		return x + y
	case Sub:
		return x - y
	case Mul:
		return x * y
	case Div:
		return x / y
	case Min:
		return min(x, y)
	case Max:
		return max(x, y)
	}
	panic("num: cannot evaluate " + op)
}

func convert(x Const, to Kind) uint64 {
	switch {
	case x.Kind.Float() && to.Float():
		return to.FromFloat(x.Kind.ToFloat(x.Bits))
	case x.Kind.Float():
		return saturate(x.Kind.ToFloat(x.Bits), to)
	case !to.Float():
		return to.Wrap(x.Bits)
	case x.Kind.Signed():
		return round(int64(x.Bits), to)
	}
	return round(x.Bits, to)
}

func round[T int64 | uint64](x T, to Kind) uint64 {
	if to == Float32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(float64(x))
}

// Limits returns the least value of an integer kind, and one more than its greatest.
// Both are exact in any float.
func (k Kind) Limits() (least, beyond float64) {
	if k.Signed() {
		return -math.Ldexp(1, k.Width()-1), math.Ldexp(1, k.Width()-1)
	}
	return 0, math.Ldexp(1, k.Width())
}

func saturate(x float64, to Kind) uint64 {
	least, most := to.Range()
	switch low, beyond := to.Limits(); {
	case math.IsNaN(x):
		return 0
	case x <= low:
		return least
	case x >= beyond:
		return most
	case to.Signed():
		return uint64(int64(x))
	}
	return uint64(x)
}

// Package num holds the kinds of number and the operations on them that every stage
// of the compiler shares, and says what each operation computes.
//
// A number travels as 64 bits: an integer is extended as its kind demands, a float
// is its own bits, and a bool is 0 or 1.
package num

import "math"

// Kind is a basic type of Go.
type Kind uint8

// The kinds. Int, Uint and Uintptr have 64 bits wherever there is assembly.
const (
	Bool Kind = iota
	Int8
	Int16
	Int32
	Int64
	Int
	Uint8
	Uint16
	Uint32
	Uint64
	Uint
	Uintptr
	Float32
	Float64
)

var kinds = [...]struct {
	name string
	size int
}{
	{"bool", 1}, {"int8", 1}, {"int16", 2}, {"int32", 4}, {"int64", 8}, {"int", 8},
	{"uint8", 1}, {"uint16", 2}, {"uint32", 4}, {"uint64", 8}, {"uint", 8}, {"uintptr", 8}, {"float32", 4}, {"float64", 8},
}

func (k Kind) String() string { return kinds[k].name }

// Size is in bytes.
func (k Kind) Size() int { return kinds[k].size }

// Width is in bits.
func (k Kind) Width() int { return 8 * k.Size() }

// Wide reports whether k has 64 bits.
func (k Kind) Wide() bool { return k.Size() == 8 }

// Signed reports whether k is a signed integer.
func (k Kind) Signed() bool { return Int8 <= k && k <= Int }

// Unsigned reports whether k is an unsigned integer.
func (k Kind) Unsigned() bool { return Uint8 <= k && k <= Uintptr }

// Integer reports whether k is an integer.
func (k Kind) Integer() bool { return k.Signed() || k.Unsigned() }

// Float reports whether k is a float.
func (k Kind) Float() bool { return k >= Float32 }

// Native reports whether the width of k depends on the platform.
func (k Kind) Native() bool { return k == Int || k == Uint || k == Uintptr }

// Lane is the kind of a vector lane that holds k.
func (k Kind) Lane() Kind {
	switch {
	case k.Signed():
		return k.Bits().AsSigned()
	case k.Unsigned():
		return k.Bits()
	}
	return k
}

// Bits is the unsigned kind as wide as the lane of k.
func (k Kind) Bits() Kind {
	if k.Wide() {
		return Uint64
	}
	return Uint32
}

// AsSigned is the signed kind as wide as the lane of k.
func (k Kind) AsSigned() Kind {
	if k.Wide() {
		return Int64
	}
	return Int32
}

// Ones has every bit of k set, and no other.
func (k Kind) Ones() uint64 { return math.MaxUint64 >> (64 - k.Width()) }

// SignBit is the highest bit of k.
func (k Kind) SignBit() uint64 { return 1 << (k.Width() - 1) }

// Range returns the least and greatest values of an integer kind.
func (k Kind) Range() (least, most uint64) {
	if k.Signed() {
		return -k.SignBit(), k.SignBit() - 1
	}
	return 0, k.Ones()
}

// Wrap cuts bits down to k, and extends them again.
func (k Kind) Wrap(bits uint64) uint64 {
	switch spare := 64 - k.Width(); {
	case k == Bool:
		return bits & 1
	case k.Signed():
		return uint64(int64(bits<<spare) >> spare)
	}
	return bits & k.Ones()
}

// FromFloat rounds x to a float kind.
func (k Kind) FromFloat(x float64) uint64 {
	if k == Float32 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// ToFloat returns the value of a float kind.
func (k Kind) ToFloat(bits uint64) float64 {
	if k == Float32 {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

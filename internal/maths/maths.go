// Package maths has elementary functions that give the same bits on every
// platform, except for which NaN a NaN is. Package simd exports them and states
// their errors.
//
// simdgen inlines them into kernels, so they keep to what it accepts: no tables,
// no variables outside functions, and no fused multiply-add. Every product that
// feeds a sum is converted, which stops the compiler from fusing the two; callers
// convert arguments that are products. Unusual arguments share one branch, which
// a kernel can skip.
//
// Unless a comment says otherwise, a polynomial is the fit with the least greatest
// relative error in the function's result. Its coefficients were rounded from the
// lowest up, and the rest fitted again after each.
package maths

import "math"

// Adding a rounder to a much smaller number rounds that to an integer, which is
// then in the low bits of the sum.
const (
	rounder32 = 0x1.8p23
	rounder64 = 0x1.8p52
)

// The bits of some numbers.
const (
	sign32, sign64         = 1 << 31, 1 << 63
	one32, one64           = 0x7f << 23, 0x3ff << 52
	inf32, inf64           = 0xff << 23, 0x7ff << 52
	nan32, nan64           = inf32 | 1<<22, inf64 | 1<<51
	normal32, normal64     = 1 << 23, 1 << 52 // the least normal number
	sqrtHalf32, sqrtHalf64 = 0x3f3504f3, 0x3fe6a09e667f3bcd
)

// The logarithm of 2 in two parts. The first is short enough that its product
// with any exponent is exact.
const (
	ln2Hi32, ln2Lo32 = 0x1.62e4p-1, math.Ln2 - 0x1.62e4p-1
	ln2Hi64, ln2Lo64 = 0x1.62e42ffp-1, math.Ln2 - 0x1.62e42ffp-1
)

func abs32(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ sign32) }

// line32 and line64 return a + b·x, rounded twice. Polynomials are made of them.
func line32(x, a, b float32) float32 { return a + float32(b*x) }
func line64(x, a, b float64) float64 { return a + float64(b*x) }

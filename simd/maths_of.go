package simd

import "github.com/basalt/basalt/internal/maths"

// ExpOf returns eˣ, with an error under 1.1 units in the last place (ULP).
// Special values are as for [math.Exp]. Unlike that, it gives the same bits on
// every platform, and kernels may call it.
func ExpOf[F ~float32 | ~float64](x F) F {
	if sizeOf[F]() == 4 {
		return F(maths.Exp32(float32(x)))
	}
	return F(maths.Exp64(float64(x)))
}

// LogOf returns the natural logarithm of x, with an error under 1 ULP. Special
// values are as for [math.Log]. It gives the same bits on every platform, and
// kernels may call it.
func LogOf[F ~float32 | ~float64](x F) F {
	if sizeOf[F]() == 4 {
		return F(maths.Log32(float32(x)))
	}
	return F(maths.Log64(float64(x)))
}

// PowOf returns xʸ, with an error under 0.6 ULP for float32 and 1.5 ULP for
// float64. Special values, and negative x, are as for [math.Pow]. It gives the
// same bits on every platform, and kernels may call it.
func PowOf[F ~float32 | ~float64](x, y F) F {
	if sizeOf[F]() == 4 {
		return F(maths.Pow32(float32(x), float32(y)))
	}
	return F(maths.Pow64(float64(x), float64(y)))
}

// Atan2Of returns the angle of the point (x, y), from -π to π, with an error under
// 2 ULP. Special values are as for [math.Atan2]. It gives the same bits on every
// platform, and kernels may call it.
func Atan2Of[F ~float32 | ~float64](y, x F) F {
	if sizeOf[F]() == 4 {
		return F(maths.Angle32(float32(y), float32(x)))
	}
	return F(maths.Angle64(float64(y), float64(x)))
}

// TanhOf returns the hyperbolic tangent of x, with an error under 1.5 ULP. Special
// values are as for [math.Tanh]. It gives the same bits on every platform, and
// kernels may call it.
func TanhOf[F ~float32 | ~float64](x F) F {
	if sizeOf[F]() == 4 {
		return F(maths.Tanh32(float32(x)))
	}
	return F(maths.Tanh64(float64(x)))
}

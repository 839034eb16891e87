package simd

import (
	"github.com/basalt/basalt/internal/columns"
	"github.com/basalt/basalt/internal/maths"
)

// SinCos stores the sine and cosine of every lane of angle, in radians. Either
// output may be angle itself, but they must not overlap each other.
//
// The absolute error is under 2e-7 for float32 within ±10,000, and under 4e-16
// for float64 within ±1e8. Further out it grows with the angle, though a finite
// angle always gives a point on the unit circle. Infinities and NaNs give NaN.
func SinCos[S, C, A any](sin []S, cos []C, angle []A) {
	paired("SinCos", sin, angle)
	lane := paired("SinCos", cos, angle)
	apart("SinCos", "sin and cos", sin, cos)
	if narrow[A]("SinCos", lane) {
		columns.SinCos32(out[float32](sin), out[float32](cos), in[float32](angle))
	} else {
		columns.SinCos64(out[float64](sin), out[float64](cos), in[float64](angle))
	}
}

// SinCosOf is [SinCos] for one angle, with the same bits.
func SinCosOf[F ~float32 | ~float64](angle F) (sin, cos F) {
	if sizeOf[F]() == 4 {
		s, c := maths.SinCos32(float32(angle))
		return F(s), F(c)
	}
	s, c := maths.SinCos64(float64(angle))
	return F(s), F(c)
}

// Package columns holds the library's kernels that simdgen compiles from Go, as it
// does a user's. Their callers have checked the lengths.
package columns

import "github.com/basalt/basalt/internal/maths"

//go:generate go run ../../simd/simdgen

//simd:kernel Exp32
func exp32(dst, x []float32) {
	for i := range dst {
		dst[i] = maths.Exp32(x[i])
	}
}

//simd:kernel Exp64
func exp64(dst, x []float64) {
	for i := range dst {
		dst[i] = maths.Exp64(x[i])
	}
}

//simd:kernel Log32
func log32(dst, x []float32) {
	for i := range dst {
		dst[i] = maths.Log32(x[i])
	}
}

//simd:kernel Log64
func log64(dst, x []float64) {
	for i := range dst {
		dst[i] = maths.Log64(x[i])
	}
}

//simd:kernel Tanh32
func tanh32(dst, x []float32) {
	for i := range dst {
		dst[i] = maths.Tanh32(x[i])
	}
}

//simd:kernel Tanh64
func tanh64(dst, x []float64) {
	for i := range dst {
		dst[i] = maths.Tanh64(x[i])
	}
}

//simd:kernel Pow32
func pow32(dst, x, y []float32) {
	for i := range dst {
		dst[i] = maths.Pow32(x[i], y[i])
	}
}

//simd:kernel Pow64
func pow64(dst, x, y []float64) {
	for i := range dst {
		dst[i] = maths.Pow64(x[i], y[i])
	}
}

//simd:kernel Atan2x32
func atan2x32(dst, y, x []float32) {
	for i := range dst {
		dst[i] = maths.Angle32(y[i], x[i])
	}
}

//simd:kernel Atan2x64
func atan2x64(dst, y, x []float64) {
	for i := range dst {
		dst[i] = maths.Angle64(y[i], x[i])
	}
}

//simd:kernel SinCos32
func sinCos32(sin, cos, angle []float32) {
	for i := range angle {
		sin[i], cos[i] = maths.SinCos32(angle[i])
	}
}

//simd:kernel SinCos64
func sinCos64(sin, cos, angle []float64) {
	for i := range angle {
		sin[i], cos[i] = maths.SinCos64(angle[i])
	}
}

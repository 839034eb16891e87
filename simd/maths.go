package simd

import "github.com/basalt/basalt/internal/columns"

// Exp stores [ExpOf] every lane of x in dst.
func Exp[D, X any](dst []D, x []X) {
	if narrow[D]("Exp", paired("Exp", dst, x)) {
		columns.Exp32(out[float32](dst), in[float32](x))
	} else {
		columns.Exp64(out[float64](dst), in[float64](x))
	}
}

// Log stores [LogOf] every lane of x in dst.
func Log[D, X any](dst []D, x []X) {
	if narrow[D]("Log", paired("Log", dst, x)) {
		columns.Log32(out[float32](dst), in[float32](x))
	} else {
		columns.Log64(out[float64](dst), in[float64](x))
	}
}

// Tanh stores [TanhOf] every lane of x in dst.
func Tanh[D, X any](dst []D, x []X) {
	if narrow[D]("Tanh", paired("Tanh", dst, x)) {
		columns.Tanh32(out[float32](dst), in[float32](x))
	} else {
		columns.Tanh64(out[float64](dst), in[float64](x))
	}
}

// Pow stores [PowOf] every lane of x and y in dst.
func Pow[D, X, Y any](dst []D, x []X, y []Y) {
	if narrowTriple("Pow", dst, x, y) {
		columns.Pow32(out[float32](dst), in[float32](x), in[float32](y))
	} else {
		columns.Pow64(out[float64](dst), in[float64](x), in[float64](y))
	}
}

// Atan2 stores [Atan2Of] every lane of y and x in dst.
func Atan2[D, Y, X any](dst []D, y []Y, x []X) {
	if narrowTriple("Atan2", dst, y, x) {
		columns.Atan2x32(out[float32](dst), in[float32](y), in[float32](x))
	} else {
		columns.Atan2x64(out[float64](dst), in[float64](y), in[float64](x))
	}
}

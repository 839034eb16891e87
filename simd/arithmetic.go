package simd

import (
	"github.com/basalt/basalt/asm"
	"github.com/basalt/basalt/layout"
)

// narrowTriple checks an output against two inputs, and reports whether their lanes are float32.
func narrowTriple[D, A, B any](kernel string, dst []D, a []A, b []B) bool {
	paired(kernel, dst, a)
	return narrow[D](kernel, paired(kernel, dst, b))
}

// Add does dst = a + b in every lane. Besides floats, it takes lanes of uint32
// and int32, which wrap around on overflow.
func Add[D, A, B any](dst []D, a []A, b []B) {
	paired("Add", dst, a)
	switch paired("Add", dst, b) {
	case layout.Float32:
		add(out[float32](dst), in[float32](a), in[float32](b))
	case layout.Float64:
		add(out[float64](dst), in[float64](a), in[float64](b))
	case layout.Uint32:
		d, x, y := out[uint32](dst), in[uint32](a), in[uint32](b)
		addFrom(asm.AddWords(first(d), first(x), first(y), len(d)), d, x, y)
	default:
		refuseType("Add", "float32, float64 or 32-bit integer lanes", layout.Of[D]())
	}
}

func add[F float](dst, a, b []F) {
	addFrom(asm.Add(first(dst), first(a), first(b), len(dst)), dst, a, b)
}

func addFrom[L float | uint32](i int, dst, a, b []L) {
	for ; i+4 <= len(dst); i += 4 {
		d, x, y := four(dst, i), four(a, i), four(b, i)
		d[0] = x[0] + y[0]
		d[1] = x[1] + y[1]
		d[2] = x[2] + y[2]
		d[3] = x[3] + y[3]
	}
	for ; i < len(dst); i++ {
		dst[i] = a[i] + b[i]
	}
}

// Sub does dst = a - b in every lane.
func Sub[D, A, B any](dst []D, a []A, b []B) {
	if narrowTriple("Sub", dst, a, b) {
		sub(out[float32](dst), in[float32](a), in[float32](b))
	} else {
		sub(out[float64](dst), in[float64](a), in[float64](b))
	}
}

func sub[F float](dst, a, b []F) {
	i := asm.Sub(first(dst), first(a), first(b), len(dst))
	for ; i+4 <= len(dst); i += 4 {
		d, x, y := four(dst, i), four(a, i), four(b, i)
		d[0] = x[0] - y[0]
		d[1] = x[1] - y[1]
		d[2] = x[2] - y[2]
		d[3] = x[3] - y[3]
	}
	for ; i < len(dst); i++ {
		dst[i] = a[i] - b[i]
	}
}

// Mul does dst = a * b in every lane.
func Mul[D, A, B any](dst []D, a []A, b []B) {
	if narrowTriple("Mul", dst, a, b) {
		mul(out[float32](dst), in[float32](a), in[float32](b))
	} else {
		mul(out[float64](dst), in[float64](a), in[float64](b))
	}
}

func mul[F float](dst, a, b []F) {
	i := asm.Mul(first(dst), first(a), first(b), len(dst))
	for ; i+4 <= len(dst); i += 4 {
		d, x, y := four(dst, i), four(a, i), four(b, i)
		d[0] = x[0] * y[0]
		d[1] = x[1] * y[1]
		d[2] = x[2] * y[2]
		d[3] = x[3] * y[3]
	}
	for ; i < len(dst); i++ {
		dst[i] = a[i] * b[i]
	}
}

// MulAdd does dst += a * b in every lane. The product is rounded before it is added.
func MulAdd[D, A, B any](dst []D, a []A, b []B) {
	if narrowTriple("MulAdd", dst, a, b) {
		mulAdd(out[float32](dst), in[float32](a), in[float32](b))
	} else {
		mulAdd(out[float64](dst), in[float64](a), in[float64](b))
	}
}

func mulAdd[F float](dst, a, b []F) {
	i := asm.MulAdd(first(dst), first(a), first(b), len(dst))
	for ; i+4 <= len(dst); i += 4 {
		d, x, y := four(dst, i), four(a, i), four(b, i)
		d[0] += F(x[0] * y[0])
		d[1] += F(x[1] * y[1])
		d[2] += F(x[2] * y[2])
		d[3] += F(x[3] * y[3])
	}
	for ; i < len(dst); i++ {
		dst[i] += F(a[i] * b[i])
	}
}

// MulSub does dst -= a * b in every lane. The product is rounded before it is subtracted.
func MulSub[D, A, B any](dst []D, a []A, b []B) {
	if narrowTriple("MulSub", dst, a, b) {
		mulSub(out[float32](dst), in[float32](a), in[float32](b))
	} else {
		mulSub(out[float64](dst), in[float64](a), in[float64](b))
	}
}

func mulSub[F float](dst, a, b []F) {
	i := asm.MulSub(first(dst), first(a), first(b), len(dst))
	for ; i+4 <= len(dst); i += 4 {
		d, x, y := four(dst, i), four(a, i), four(b, i)
		d[0] -= F(x[0] * y[0])
		d[1] -= F(x[1] * y[1])
		d[2] -= F(x[2] * y[2])
		d[3] -= F(x[3] * y[3])
	}
	for ; i < len(dst); i++ {
		dst[i] -= F(a[i] * b[i])
	}
}

// Scale does x *= k in every lane.
func Scale[T any](x []T, k float64) {
	if narrow[T]("Scale", layout.LaneOf[T]()) {
		scale(out[float32](x), float32(k))
	} else {
		scale(out[float64](x), k)
	}
}

func scale[F float](x []F, k F) {
	i := asm.Scale(first(x), k, len(x))
	for ; i+4 <= len(x); i += 4 {
		v := four(x, i)
		v[0] *= k
		v[1] *= k
		v[2] *= k
		v[3] *= k
	}
	for ; i < len(x); i++ {
		x[i] *= k
	}
}

// AddConst adds c to every element of x, axis by axis. Elements have 1 to 4 lanes.
func AddConst[T any](x []T, c T) {
	if narrowAxes[T]("AddConst", 1, maxAxes) {
		addConst(out[float32](x), axesOf[float32](&c))
	} else {
		addConst(out[float64](x), axesOf[float64](&c))
	}
}

func addConst[F float](x, axes []F) {
	c := repeat(new(asm.Axes[F]), axes)
	i := asm.AddConst(first(x), c, len(x))
	for ; i+len(c) <= len(x); i += len(c) {
		u, v, w := four(x, i), four(x, i+4), four(x, i+8)
		u[0], u[1], u[2], u[3] = u[0]+c[0], u[1]+c[1], u[2]+c[2], u[3]+c[3]
		v[0], v[1], v[2], v[3] = v[0]+c[4], v[1]+c[5], v[2]+c[6], v[3]+c[7]
		w[0], w[1], w[2], w[3] = w[0]+c[8], w[1]+c[9], w[2]+c[10], w[3]+c[11]
	}
	for lane := range x[i:] {
		x[i+lane] += c[lane]
	}
}

// Fill sets every element of x, of any type, to value.
func Fill[T any](x []T, value T) {
	// The runtime's copy is vectorised already, so Fill needs no assembly. The
	// source stops doubling at a size that stays in the first-level cache.
	const seedRows, sourceBytes = 16, 8 << 10
	done := min(len(x), seedRows)
	for i := range x[:done] {
		x[i] = value
	}
	for source := done; done < len(x); {
		done += copy(x[done:], x[:source])
		if done*sizeOf[T]() <= sourceBytes {
			source = done
		}
	}
}

package randkernel

// Shared returns the helpers that all kernels may call, in the two forms of a [Kernel].
func Shared() (source, reference string) { return split(shared) }

var shared = `
type integer interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~int | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uint | ~uintptr
}

type number interface{ integer | ~float32 | ~float64 }

type pair[T number] struct{ x, y T }

func (p pair[T]) norm() T { return ` + either("p.x*p.x + p.y*p.y", "T(p.x*p.x) + T(p.y*p.y)") + ` }

func lerp[T number](a, b, t T) T { return a + ` + either("(b-a)*t", "T((b-a)*t)") + ` }

func clamp[T number](x, lo, hi T) T { return min(max(x, lo), hi) }

func swap[T any](a, b *T) { *a, *b = *b, *a }

func choose[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

func oneIf[T number](b bool) (one T) {
	if b {
		one = 1
	}
	return
}

func nonzero[T integer](x T) T {
	if x == 0 {
		return 3
	}
	return x
}

func ordered[T number](a, b T) (lo, hi T) {
	if b < a {
		return b, a
	}
	return a, b
}

func total[T number](s []T) (sum T) {
	for _, x := range s {
		sum += x
	}
	return sum
}

// moderate returns a number that every distribution accepts.
func moderate(x float64) float64 {
	if x = math.Abs(x); x < 1e12 {
		return x
	}
	return 1.5
}

// bitsOf32 and bitsOf64 hide which NaN a NaN is.
func bitsOf32(x float32) uint32 {
	if x == x {
		return math.Float32bits(x)
	}
	return 1
}

func bitsOf64(x float64) uint64 {
	if x != x {
		return 1
	}
	return math.Float64bits(x)
}
` + either("", `
func saturate[I integer, F ~float32 | ~float64](x F) I {
	width := 8 * int(unsafe.Sizeof(I(0)))
	lo, hi, limit := I(0), ^I(0), math.Ldexp(1, width)
	if hi < 0 {
		lo = hi << (width - 1)
		hi, limit = ^lo, limit/2
	}
	switch f := float64(x); {
	case f != f:
		return 0
	case f <= float64(lo):
		return lo
	case f >= limit:
		return hi
	}
	return I(x)
}
`)

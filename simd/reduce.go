package simd

import (
	"math"

	"github.com/basalt/basalt/asm"
)

// Sum adds up the elements of x, axis by axis, in the lane type. Elements have
// 1 to 4 lanes. The order of the additions is fixed by the length of x, and is
// not left to right.
func Sum[T any](x []T) (total T) {
	if narrowAxes[T]("Sum", 1, maxAxes) {
		sum(axesOf[float32](&total), in[float32](x))
	} else {
		sum(axesOf[float64](&total), in[float64](x))
	}
	return total
}

// sum adds lane i to partial sum i%len(partial), as the vector registers do.
func sum[F float](total, x []F) {
	var buffer [asm.SumBytes / 4]F
	partial := buffer[:asm.SumBytes/sizeOf[F]()]
	done, whole := asm.Sum(first(x), first(partial), len(x)), len(x)-len(x)%len(partial)
	for ; done < whole; done += tileLanes {
		for lane := 0; lane < len(partial); lane += 8 {
			sumEight((*[8]F)(partial[lane:]), x[done+lane:min(whole, done+tileLanes)], len(partial))
		}
	}
	for lane, v := range x[whole:] {
		partial[lane] += v
	}
	// Folding in halves keeps the chains of additions short. Twelve lanes are whole rows.
	for n := len(partial) / 2; n >= len(asm.Axes[F]{}); n /= 2 {
		for i := 0; i < n; i += 4 {
			u, v := four(partial, i), four(partial, n+i)
			u[0], u[1], u[2], u[3] = u[0]+v[0], u[1]+v[1], u[2]+v[2], u[3]+v[3]
		}
	}
	for axis := range total {
		s := partial[axis]
		for lane := axis + len(total); lane < len(asm.Axes[F]{}); lane += len(total) {
			s += partial[lane]
		}
		total[axis] = s
	}
}

// sumEight adds the first eight lanes of each stride of x to sums.
func sumEight[F float](sums *[8]F, x []F, stride int) {
	a, b, c, d, e, f, g, h := sums[0], sums[1], sums[2], sums[3], sums[4], sums[5], sums[6], sums[7]
	for i := 0; i+8 <= len(x); i += stride {
		u, v := four(x, i), four(x, i+4)
		a, b, c, d, e, f, g, h = a+u[0], b+u[1], c+u[2], d+u[3], e+v[0], f+v[1], g+v[2], h+v[3]
	}
	*sums = [8]F{a, b, c, d, e, f, g, h}
}

// Min returns the least value of x on each axis: the low corner of [Bounds].
func Min[T any](x []T) T {
	lo, _ := corners("Min", x, lowCorner)
	return lo
}

// Max returns the greatest value of x on each axis: the high corner of [Bounds].
func Max[T any](x []T) T {
	_, hi := corners("Max", x, highCorner)
	return hi
}

// Bounds returns the corners of the least box that holds every element of x.
// Elements have 1 to 4 lanes. NaNs are skipped, and a zero comes back as +0. An
// axis with no values has lo = +Inf and hi = -Inf, so the boxes of several
// slices merge with min and max.
func Bounds[T any](x []T) (lo, hi T) { return corners("Bounds", x, lowCorner|highCorner) }

type cornerSet uint8

const (
	lowCorner cornerSet = 1 << iota
	highCorner
)

func corners[T any](kernel string, x []T, want cornerSet) (lo, hi T) {
	if narrowAxes[T](kernel, 1, maxAxes) {
		bounds(axesOf[float32](&lo), axesOf[float32](&hi), in[float32](x), want)
	} else {
		bounds(axesOf[float64](&lo), axesOf[float64](&hi), in[float64](x), want)
	}
	return lo, hi
}

func bounds[F float](lo, hi, x []F, want cornerSet) {
	least, most := repeat(new(asm.Axes[F]), []F{F(math.Inf(1))}), repeat(new(asm.Axes[F]), []F{F(math.Inf(-1))})
	var done int
	switch want {
	case lowCorner:
		done = asm.Min(first(x), least, len(x))
	case highCorner:
		done = asm.Max(first(x), most, len(x))
	default:
		done = asm.Bounds(first(x), least, most, len(x))
	}
	byAxis(done, len(x), len(lo), func(axis int, from, to, stride uint) {
		least[axis], most[axis] = widen(least[axis], most[axis], x[from:to], stride, want)
	})
	for axis := range lo {
		l, _ := widen(least[axis], 0, least[axis:], uint(len(lo)), lowCorner)
		_, h := widen(0, most[axis], most[axis:], uint(len(lo)), highCorner)
		// Which zero wins depends on the order of the comparisons; adding +0 hides that.
		lo[axis], hi[axis] = l+0, h+0
	}
}

// widen moves the wanted bounds out to hold x[0], x[stride], and so on.
func widen[F float](lo, hi F, x []F, stride uint, want cornerSet) (F, F) {
	switch want {
	case lowCorner:
		for i := uint(0); i < uint(len(x)); i += stride {
			if x[i] < lo {
				lo = x[i]
			}
		}
	case highCorner:
		for i := uint(0); i < uint(len(x)); i += stride {
			if x[i] > hi {
				hi = x[i]
			}
		}
	default:
		for i := uint(0); i < uint(len(x)); i += stride {
			if x[i] < lo {
				lo = x[i]
			}
			if x[i] > hi {
				hi = x[i]
			}
		}
	}
	return lo, hi
}

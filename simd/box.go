package simd

import (
	"math"

	"github.com/basalt/basalt/asm"
)

// ordered refuses a box unless lo <= hi on every axis, which also rules out NaNs.
func ordered[F float](kernel string, lo, hi []F) {
	for axis := range lo {
		if !(lo[axis] <= hi[axis]) {
			refuse(kernel, "needs lo <= hi, but axis %d runs from %v to %v", axis, lo[axis], hi[axis])
		}
	}
}

// Clamp moves each lane of x that lies outside the box from lo to hi onto the
// nearer wall. A wall may be infinite. NaNs stay. Elements have 1 to 4 lanes.
// It panics unless lo <= hi on every axis.
func Clamp[T any](x []T, lo, hi T) {
	if narrowAxes[T]("Clamp", 1, maxAxes) {
		clamp(out[float32](x), axesOf[float32](&lo), axesOf[float32](&hi))
	} else {
		clamp(out[float64](x), axesOf[float64](&lo), axesOf[float64](&hi))
	}
}

func clamp[F float](x, lo, hi []F) {
	ordered("Clamp", lo, hi)
	done := asm.Clamp(first(x), repeat(new(asm.Axes[F]), lo), repeat(new(asm.Axes[F]), hi), len(x))
	byAxis(done, len(x), len(lo), func(axis int, from, to, stride uint) {
		x, lo, hi := x[:to], lo[axis], hi[axis]
		for i := from; i < to; i += stride {
			if v := x[i]; v < lo {
				x[i] = lo
			} else if v > hi {
				x[i] = hi
			}
		}
	})
}

// Wrap moves each lane of x, from however far away, by whole periods into the
// box lo <= x < hi. Lanes inside it keep their bits. NaNs stay, and infinities
// become NaN. Elements have 1 to 4 lanes. It panics unless hi - lo is positive
// and finite on every axis.
func Wrap[T any](x []T, lo, hi T) {
	if narrowAxes[T]("Wrap", 1, maxAxes) {
		wrap(out[float32](x), axesOf[float32](&lo), axesOf[float32](&hi))
	} else {
		wrap(out[float64](x), axesOf[float64](&lo), axesOf[float64](&hi))
	}
}

func wrap[F float](x, lo, hi []F) {
	for axis := range lo {
		if size := hi[axis] - lo[axis]; !(size > 0 && float64(size) <= math.MaxFloat64) {
			refuse("Wrap", "needs a box of positive, finite size, but axis %d runs from %v to %v", axis, lo[axis], hi[axis])
		}
	}
	done := asm.Wrap(first(x), repeat(new(asm.Axes[F]), lo), repeat(new(asm.Axes[F]), hi), len(x))
	byAxis(done, len(x), len(lo), func(axis int, from, to, stride uint) {
		x, lo, hi := x[:to], lo[axis], hi[axis]
		for i := from; i < to; i += stride {
			if v := x[i]; v < lo || v >= hi {
				size := hi - lo
				v -= F(size * F(math.Floor(float64((v-lo)/size))))
				if v < lo || v >= hi { // rounding left it just across the seam
					v = lo
				}
				x[i] = v
			}
		}
	})
}

// Bounce is [Clamp] on pos that also turns vel back from the walls: in each
// lane where pos was outside, vel points inwards with its speed times
// restitution, which is 1 for an elastic bounce. The slices must not overlap.
func Bounce[P, V any](pos []P, vel []V, lo, hi P, restitution float64) {
	paired("Bounce", pos, vel)
	apart("Bounce", "pos and vel", pos, vel)
	if narrowAxes[P]("Bounce", 1, maxAxes) {
		bounce(out[float32](pos), out[float32](vel), axesOf[float32](&lo), axesOf[float32](&hi), float32(restitution))
	} else {
		bounce(out[float64](pos), out[float64](vel), axesOf[float64](&lo), axesOf[float64](&hi), restitution)
	}
}

func bounce[F float](pos, vel, lo, hi []F, restitution F) {
	ordered("Bounce", lo, hi)
	done := asm.Bounce(first(pos), first(vel), repeat(new(asm.Axes[F]), lo), repeat(new(asm.Axes[F]), hi), restitution, len(pos))
	byAxis(done, len(pos), len(lo), func(axis int, from, to, stride uint) {
		pos, vel, lo, hi := pos[:to], vel[:to], lo[axis], hi[axis]
		for i := from; i < to; i += stride {
			if p := pos[i]; p < lo {
				pos[i], vel[i] = lo, F(math.Abs(float64(vel[i])))*restitution
			} else if p > hi {
				pos[i], vel[i] = hi, -F(math.Abs(float64(vel[i])))*restitution
			}
		}
	})
}

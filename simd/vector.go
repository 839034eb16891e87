package simd

import (
	"math"

	"github.com/basalt/basalt/asm"
	"github.com/basalt/basalt/layout"
)

// Length stores the Euclidean length of each 2D or 3D vector of v in dst, whose
// elements have one lane of the same kind. The squares are summed in the lane
// type, so they can overflow or underflow. The slices must not overlap.
func Length[D, V any](dst []D, v []V) {
	isNarrow := narrowAxes[V]("Length", 2, 3)
	if narrowAxes[D]("Length", 1, 1) != isNarrow {
		refuse("Length", "needs one kind of lane, but %s and %s", describe(layout.Of[D]()), describe(layout.Of[V]()))
	}
	sameLength("Length", len(dst), len(v))
	apart("Length", "dst and v", dst, v)
	if isNarrow {
		length[float32](dst, v)
	} else {
		length[float64](dst, v)
	}
}

func length[F float, D, V any](dst []D, v []V) {
	lengths, lanes := out[F](dst), first(in[F](v))
	if lanesIn[F, V]() == 2 {
		done := asm.Length2(first(lengths), lanes, len(v))
		length2(lengths[done:], in[[2]F](v[done:]))
	} else {
		done := asm.Length3(first(lengths), lanes, len(v))
		length3(lengths[done:], in[[3]F](v[done:]))
	}
}

func length2[F float](dst []F, v [][2]F) {
	v = v[:len(dst)]
	for i := range dst {
		x, y := v[i][0], v[i][1]
		dst[i] = F(math.Sqrt(float64(F(x*x) + F(y*y))))
	}
}

func length3[F float](dst []F, v [][3]F) {
	v = v[:len(dst)]
	for i := range dst {
		x, y, z := v[i][0], v[i][1], v[i][2]
		dst[i] = F(math.Sqrt(float64(F(x*x) + F(y*y) + F(z*z))))
	}
}

// Normalize scales each 2D or 3D vector of v to length 1. It leaves alone a
// vector whose squared length is zero or NaN.
func Normalize[V any](v []V) {
	if narrowAxes[V]("Normalize", 2, 3) {
		rescale[float32](v, 0, 1)
	} else {
		rescale[float64](v, 0, 1)
	}
}

// LimitLength scales each 2D or 3D vector of v that is longer than limit down
// to that length, give or take rounding. The others, and those with a NaN, stay
// as they are. It panics if limit is negative or NaN.
func LimitLength[V any](v []V, limit float64) {
	if !(limit >= 0) {
		refuse("LimitLength", "needs a limit of zero or more, not %v", limit)
	}
	if narrowAxes[V]("LimitLength", 2, 3) {
		rescale(v, float32(limit)*float32(limit), float32(limit))
	} else {
		rescale(v, limit*limit, limit)
	}
}

// rescale gives a new length to each vector whose squared length is above a bound.
func rescale[F float, V any](v []V, above, length F) {
	lanes := first(out[F](v))
	if lanesIn[F, V]() == 2 {
		rescale2(out[[2]F](v[asm.Rescale2(lanes, above, length, len(v)):]), above, length)
	} else {
		rescale3(out[[3]F](v[asm.Rescale3(lanes, above, length, len(v)):]), above, length)
	}
}

func rescale2[F float](v [][2]F, above, length F) {
	for i := range v {
		x, y := v[i][0], v[i][1]
		if squared := F(x*x) + F(y*y); squared > above {
			k := length / F(math.Sqrt(float64(squared)))
			v[i][0], v[i][1] = x*k, y*k
		}
	}
}

func rescale3[F float](v [][3]F, above, length F) {
	for i := range v {
		x, y, z := v[i][0], v[i][1], v[i][2]
		if squared := F(x*x) + F(y*y) + F(z*z); squared > above {
			k := length / F(math.Sqrt(float64(squared)))
			v[i][0], v[i][1], v[i][2] = x*k, y*k, z*k
		}
	}
}

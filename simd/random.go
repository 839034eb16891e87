package simd

import (
	"math/bits"

	"github.com/basalt/basalt/internal/columns"
	"github.com/basalt/basalt/internal/maths"
)

// Rand names one random value for every entity. It has no state: the value is a
// hash of the Rand and the entity, so it does not depend on the order of the
// calls, on chunk boundaries or on the number of workers. It is not for secrets.
//
// New code should use [Dice]. Rand stays so that existing seeds keep their bits,
// and with them these faults:
//   - Every value passes through 32 bits. Of 10 million 3-D float64 points, about
//     10,000 are exact repeats.
//   - A float32 is a multiple of 2⁻²³, so it falls below 1e-8 about ten times too often.
//   - It has uniform values only, and no named draws.
//
// Values keyed on handles change after World.Reset; [Dice] says what to key on instead.
type Rand struct {
	key uint64 // generated kernels read it, so the layout is fixed
}

// NewRand returns the Rand for one step of a run. New code should use [NewDice];
// [Rand] says why.
func NewRand(seed, step uint64) Rand { return Rand{}.Draw(seed).Draw(step) }

// Draw returns the n-th of any number of Rands that are independent of r and of
// each other. Use one for each value that an entity needs in a step.
func (r Rand) Draw(n uint64) Rand { return Rand{mix64(mix64(r.key+goldenRatio) + n)} }

const goldenRatio = 0x9e3779b97f4a7c15

// mix64 is the output function of SplitMix64.
func mix64(h uint64) uint64 {
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return h ^ h>>31
}

func (r Rand) counter(entity uint64) uint32 { return maths.Counter(r.key, entity) }

// Random sets dst[i] to the value of r for entities[i]: a point drawn uniformly
// from the box from lo to hi. Elements have 1 to 4 lanes, which are independent.
// A lane is lo + u*(hi-lo) with 0 <= u < 1, so only rounding can make it hi, and
// with lo = 0 nothing can. The slices must not overlap.
func Random[T any, E ~uint64](dst []T, r Rand, entities []E, lo, hi T) {
	sameLength("Random", len(dst), len(entities))
	apart("Random", "dst and entities", dst, entities)
	if ids := in[uint64](entities); narrowAxes[T]("Random", 1, maxAxes) {
		switch from, size := box[float32](&lo, &hi); lanesIn[float32, T]() {
		case 1:
			columns.Random1x32(out[[1]float32](dst), r.key, ids, &from, &size)
		case 2:
			columns.Random2x32(out[[2]float32](dst), r.key, ids, &from, &size)
		case 3:
			columns.Random3x32(out[[3]float32](dst), r.key, ids, &from, &size)
		default:
			columns.Random4x32(out[[4]float32](dst), r.key, ids, &from, &size)
		}
	} else {
		switch from, size := box[float64](&lo, &hi); lanesIn[float64, T]() {
		case 1:
			columns.Random1x64(out[[1]float64](dst), r.key, ids, &from, &size)
		case 2:
			columns.Random2x64(out[[2]float64](dst), r.key, ids, &from, &size)
		case 3:
			columns.Random3x64(out[[3]float64](dst), r.key, ids, &from, &size)
		default:
			columns.Random4x64(out[[4]float64](dst), r.key, ids, &from, &size)
		}
	}
}

func box[F float, T any](lo, hi *T) (from, size [maxAxes]F) {
	for axis, end := range axesOf[F](hi) {
		from[axis] = axesOf[F](lo)[axis]
		size[axis] = end - from[axis]
	}
	return from, size
}

// RandomOf is [Random] for one entity, with the same bits.
func RandomOf[T any, E ~uint64](r Rand, entity E, lo, hi T) T {
	counter := r.counter(uint64(entity))
	if narrowAxes[T]("RandomOf", 1, maxAxes) {
		x, end := axesOf[float32](&lo), axesOf[float32](&hi)
		for axis := range x {
			x[axis] = randomLane(counter, axis, x[axis], end[axis])
		}
	} else {
		x, end := axesOf[float64](&lo), axesOf[float64](&hi)
		for axis := range x {
			x[axis] = randomLane(counter, axis, x[axis], end[axis])
		}
	}
	return lo
}

// randomLane is one axis of RandomOf. simdgen knows it, and Rand.counter, by name.
func randomLane[F float](counter uint32, axis int, lo, hi F) F {
	if sizeOf[F]() == 4 {
		return lo + F(F(maths.Unit32(counter, axis))*(hi-lo))
	}
	return lo + F(F(maths.Unit64(counter, axis))*(hi-lo))
}

// RandomInt returns the value of r for entity as an integer from 0 to n-1. It
// panics unless n is positive.
func RandomInt[E ~uint64](r Rand, entity E, n int) int {
	if n <= 0 {
		refuse("RandomInt", "needs a positive n, not %d", n)
	}
	i, _ := bits.Mul64(maths.TwoWords(r.counter(uint64(entity))), uint64(n))
	return int(i)
}

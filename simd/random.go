package simd

import (
	"math/bits"

	"github.com/basalt/basalt/asm"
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
type Rand struct{ key uint64 }

// NewRand returns the Rand for one step of a run. New code should use [NewDice];
// [Rand] says why.
func NewRand(seed, step uint64) Rand { return Rand{}.Draw(seed).Draw(step) }

// Draw returns the n-th of any number of Rands that are independent of r and of
// each other. Use one for each value that an entity needs in a step.
func (r Rand) Draw(n uint64) Rand { return Rand{mix64(mix64(r.key+goldenRatio) + n)} }

const (
	goldenRatio = 0x9e3779b97f4a7c15
	wordSalt    = goldenRatio >> 32
)

// mix64 is the output function of SplitMix64.
func mix64(h uint64) uint64 {
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return h ^ h>>31
}

// mix32 is the finaliser of MurmurHash3. AVX2 has no wider multiply.
func mix32(h uint32) uint32 {
	h = (h ^ h>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	return h ^ h>>16
}

// counter starts an entity's sequence: word n of it is mix32(counter + n*wordSalt).
func (r Rand) counter(entity uint64) uint32 {
	keyed := entity ^ r.key
	return mix32(uint32(keyed)) ^ uint32(keyed>>32)
}

// twoWords is the next 64 bits of a sequence.
func twoWords(counter uint32) uint64 {
	return uint64(mix32(counter)) | uint64(mix32(counter+wordSalt))<<32
}

// Random sets dst[i] to the value of r for entities[i]: a point drawn uniformly
// from the box from lo to hi. Elements have 1 to 4 lanes, which are independent.
// A lane is lo + u*(hi-lo) with 0 <= u < 1, so only rounding can make it hi, and
// with lo = 0 nothing can. The slices must not overlap.
func Random[T any, E ~uint64](dst []T, r Rand, entities []E, lo, hi T) {
	sameLength("Random", len(dst), len(entities))
	apart("Random", "dst and entities", dst, entities)
	if narrowAxes[T]("Random", 1, maxAxes) {
		random(out[float32](dst), r, in[uint64](entities), axesOf[float32](&lo), axesOf[float32](&hi))
	} else {
		random(out[float64](dst), r, in[uint64](entities), axesOf[float64](&lo), axesOf[float64](&hi))
	}
}

func random[F float](dst []F, r Rand, entities []uint64, lo, hi []F) {
	size := hi // the caller's copy
	for axis := range size {
		size[axis] -= lo[axis]
	}
	words := len(lo) * sizeOf[F]() / 4
	done := asm.Random(first(dst), first(entities), repeat(new(asm.Axes[F]), lo), repeat(new(asm.Axes[F]), size), &wordMaps[words].row[0], &wordMaps[words].salt[0],
		words, uint32(r.key), uint32(r.key>>32), vectorRows(len(entities)))
	dst = dst[done*len(lo):]
	for row, entity := range entities[done:] {
		counter := r.counter(entity)
		for axis, from := range lo {
			var u F
			if sizeOf[F]() == 4 {
				u, counter = F(unit32(counter)), counter+wordSalt
			} else {
				u, counter = F(unit64(counter)), counter+wordSalt+wordSalt
			}
			dst[row*len(lo)+axis] = F(u*size[axis]) + from
		}
	}
}

func unit32(counter uint32) float32 { return float32(int32(mix32(counter)>>9)) * 0x1p-23 }
func unit64(counter uint32) float64 { return float64(int64(twoWords(counter)>>12)) * 0x1p-52 }

// RandomOf is [Random] for one entity, with the same bits.
func RandomOf[T any, E ~uint64](r Rand, entity E, lo, hi T) T {
	counter := r.counter(uint64(entity))
	if narrowAxes[T]("RandomOf", 1, maxAxes) {
		x, end := axesOf[float32](&lo), axesOf[float32](&hi)
		for axis := range x {
			x[axis] += float32(unit32(counter+uint32(axis)*wordSalt) * (end[axis] - x[axis]))
		}
	} else {
		x, end := axesOf[float64](&lo), axesOf[float64](&hi)
		for axis := range x {
			x[axis] += float64(unit64(counter+uint32(2*axis)*wordSalt) * (end[axis] - x[axis]))
		}
	}
	return lo
}

// RandomInt returns the value of r for entity as an integer from 0 to n-1. It
// panics unless n is positive.
func RandomInt[E ~uint64](r Rand, entity E, n int) int {
	if n <= 0 {
		refuse("RandomInt", "needs a positive n, not %d", n)
	}
	i, _ := bits.Mul64(twoWords(r.counter(uint64(entity))), uint64(n))
	return int(i)
}

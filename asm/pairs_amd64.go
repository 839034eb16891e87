//go:build !purego

package asm

import (
	"math/bits"

	"github.com/basalt/basalt/internal/isa"
)

// These compress and scatter, which the kernel compiler cannot, so they are not generated.

// HasPairs reports whether the instruction set in use has [NearPairs] and [AddPairs].
func HasPairs() bool { return isa.Lanes() != 0 }

// NearPairs appends the pairs within the limit to A and B, in ascending order, and returns the
// index of the first point that it has not done. There is at least one point.
func NearPairs(s *PairSearch) (next int) {
	switch flat := s.Own[2] == nil; {
	case isa.Lanes() == 16 && flat:
		return nearFlat512(s)
	case isa.Lanes() == 16:
		return nearSolid512(s)
	case !flat:
		return nearSolid256(s, &setBits)
	case s.Dense:
		return nearFlatDense256(s, &setBits)
	}
	return nearFlat256(s, &setBits)
}

// setBits has, for each mask, the places of its set bits, a byte each.
var setBits = func() (table [256]uint64) {
	for mask := 1; mask < len(table); mask++ {
		table[mask] = table[mask&(mask-1)]<<8 | uint64(bits.TrailingZeros(uint(mask)))
	}
	return table
}()

// AddPairs adds the first 8 or 16 bytes of each value, which are float32s or float64s, to the
// totals. It stops at a pair with a bad index. There is at least one pair.
func AddPairs(s *PairSum, bytes, laneBytes uintptr) (done int) {
	switch {
	case laneBytes == 8 && bytes == 16:
		return addTwo64(s)
	case laneBytes == 8:
		return addOne64(s)
	case bytes == 16:
		return addFour32(s)
	}
	return addTwo32(s)
}

//go:noescape
func nearFlat512(s *PairSearch) int

//go:noescape
func nearSolid512(s *PairSearch) int

//go:noescape
func nearFlat256(s *PairSearch, table *[256]uint64) int

//go:noescape
func nearFlatDense256(s *PairSearch, table *[256]uint64) int

//go:noescape
func nearSolid256(s *PairSearch, table *[256]uint64) int

//go:noescape
func addTwo64(s *PairSum) int

//go:noescape
func addOne64(s *PairSum) int

//go:noescape
func addFour32(s *PairSum) int

//go:noescape
func addTwo32(s *PairSum) int

//go:build !purego

package asm

import (
	"math/bits"

	"github.com/basalt/basalt/internal/isa"
)

// These compress and scatter, which the kernel compiler cannot, so they are not generated.

// HasPairs reports whether the instruction set in use has [NearPairs] and [AddPairs].
func HasPairs() bool { return isa.Lanes() != 0 }

// NearPairs lists the pairs within the limit, in ascending order, for one or more of the points,
// and moves Next past those.
func NearPairs(s *PairSearch) {
	switch wide := isa.Lanes() == 16; {
	case wide && s.Solid:
		nearSolid512(s, &masks)
	case wide && s.Dense:
		nearFlat512(s, &masks)
	case s.Solid:
		nearSolid256(s, &masks)
	case s.Dense:
		nearFlatDense256(s, &masks)
	default:
		nearFlat256(s, &masks)
	}
}

type maskTables struct {
	// setBits has, for each mask, the places of its set bits, a byte each.
	setBits [256]uint64
	// firstLanes has, at n+8, the mask of the first n lanes, if there are so many.
	firstLanes [8 + MostCandidates + 1]uint16
}

var masks = func() (t maskTables) {
	for mask := 1; mask < len(t.setBits); mask++ {
		t.setBits[mask] = t.setBits[mask&(mask-1)]<<8 | uint64(bits.TrailingZeros(uint(mask)))
	}
	for n := range MostCandidates + 1 {
		t.firstLanes[n+8] = 1<<n - 1
	}
	return t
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
func nearFlat512(s *PairSearch, tables *maskTables)

//go:noescape
func nearSolid512(s *PairSearch, tables *maskTables)

//go:noescape
func nearFlat256(s *PairSearch, tables *maskTables)

//go:noescape
func nearFlatDense256(s *PairSearch, tables *maskTables)

//go:noescape
func nearSolid256(s *PairSearch, tables *maskTables)

//go:noescape
func addTwo64(s *PairSum) int

//go:noescape
func addOne64(s *PairSum) int

//go:noescape
func addFour32(s *PairSum) int

//go:noescape
func addTwo32(s *PairSum) int

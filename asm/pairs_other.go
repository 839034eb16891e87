//go:build !amd64 || purego

package asm

// HasPairs reports whether the instruction set in use has [NearPairs] and [AddPairs].
func HasPairs() bool { return false }

// NearPairs lists pairs, on amd64.
func NearPairs(s *PairSearch) {}

// AddPairs adds some lanes, on amd64.
func AddPairs(s *PairSum, bytes, laneBytes uintptr) (done int) { return 0 }

// Package asm holds the assembly behind packages simd and spatial. It is not a stable API: it
// checks nothing, and may change in any release. Use simd.
//
// Every kernel takes pointers to the first row of its columns, and a number of
// rows. It does as many as fill whole vectors and returns that count, leaving
// the rest to its twin in Go. On the Go path the count is always zero.
package asm

//go:generate go run ../internal/cmd/asmgen

// Float is a lane type.
type Float interface{ float32 | float64 }

// Axes is one value per axis, repeated to fill twelve lanes, so that one
// kernel serves rows of 1, 2, 3 and 4 lanes.
type Axes[F Float] [12]F

// SumBytes is the size of the partial sums of [Sum].
const SumBytes = 192

package asm

import "unsafe"

const (
	// MostPoints and MostCandidates are how many a [PairSearch] holds.
	MostPoints, MostCandidates = 256, 1024

	enoughPairs = 1024 // after which no further point is begun
	overrun     = 16   // how far vectors reach past the ends
)

// PairSearch is a run of points in one line of a grid, and their candidates in another or the same.
type PairSearch struct {
	Points     [3][MostPoints]float32
	Candidates [3][MostCandidates + overrun]float32
	// Pairs has a point's place in the high half of each, and a candidate's in the low.
	Pairs [enoughPairs + MostCandidates + overrun]uint32

	// Cells has the points' cells. A point's candidates start at Starts[cell+Low], and end at
	// Starts[cell+High], which are both less FirstCandidate.
	Cells, Starts             *int32
	Low, High, FirstCandidate int
	// After is added to a point's place to give the least place of a candidate that it takes.
	After int
	// Next and End are the places of the points to do. Count is the number of Pairs.
	Next, End, Count int
	// Limit is the greatest squared distance.
	Limit float32
	// Solid means three dimensions, and Dense that a point has about eight candidates or more.
	Solid, Dense bool
}

// PairSum is a column of values for each end of some pairs, and the totals to add them to.
type PairSum struct {
	// A pair starts with two int32s, which are indices into Totals.
	Pairs, ToA, ToB, Totals unsafe.Pointer
	PairSize, ValueSize     uintptr
	PairCount, TotalCount   int
}

package asm

import "unsafe"

// Overrun is how far past their ends [NearPairs] reads the candidates and writes the output.
const Overrun = 16

// PairSearch is a run of points in one line of a grid, and the line to pair them with.
type PairSearch struct {
	// Own has the coordinates of the points, and Others those of the candidates from the index
	// FirstOther on. The third is nil in two dimensions.
	Own, Others [3]*float32
	// Cells has the points' cells. Less FirstCell, each is an index into Starts.
	Cells *int32
	// Starts has the index of the first candidate in each of LineLen cells, and then their end.
	Starts *int32
	A, B   *int32

	First, End                int // the indices of the points
	FirstOther                int
	FirstCell, LineLen, Reach int
	// Ahead is 1 if a point takes only the candidates after it, and otherwise 0.
	Ahead int
	// Count is how many pairs A and B have. No point is begun once it is past Enough.
	Count, Enough int
	// Limit is the greatest squared distance.
	Limit float32
	// Dense says that a point has about eight candidates or more.
	Dense bool
}

// PairSum is a column of values for each end of some pairs, and the totals to add them to.
type PairSum struct {
	// A pair starts with two int32s, which are indices into Totals.
	Pairs, ToA, ToB, Totals unsafe.Pointer
	PairSize, ValueSize     uintptr
	PairCount, TotalCount   int
}

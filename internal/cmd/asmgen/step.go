package main

import (
	"slices"
	"strings"

	"github.com/basalt/basalt/internal/simdgen/num"
	"github.com/basalt/basalt/internal/simdgen/ssa"
)

// As in package asm.
const axesLanes, sumBytes = 12, 192

// step builds a kernel for one kind of lane.
type step struct {
	*ssa.Builder
	kind   num.Kind
	params []string // pointers come first
}

func (s *step) offset(name string) (offset int) {
	for _, param := range s.params[:slices.IndexFunc(s.params, func(p string) bool { return strings.HasPrefix(p, name+" ") })] {
		if offset += s.kind.Size(); strings.Contains(param, "*") {
			offset += 8 - s.kind.Size()
		}
	}
	return offset
}

func (s *step) pointer(name string) *ssa.Value { return s.Param(num.Int64, s.offset(name)) }
func (s *step) scalar(name string) *ssa.Value  { return s.Param(s.kind, s.offset(name)) }
func (s *step) load(name string) *ssa.Value    { return s.loadRow(name, 1)[0] }

func (s *step) axes(name string) *ssa.Value {
	return s.Load(ssa.Cycle, s.kind, s.pointer(name), 0, axesLanes*s.kind.Size())
}

func (s *step) rows(name string, lanes int) *ssa.Value {
	return s.Address(s.pointer(name), s.Leaf(ssa.Base), lanes*s.kind.Size())
}

func (s *step) loadRow(name string, lanes int) (row []*ssa.Value) {
	for i := range lanes {
		row = append(row, s.Load(ssa.LoadRows, s.kind, s.rows(name, lanes), i*s.kind.Size(), lanes*s.kind.Size()))
	}
	return row
}

func (s *step) store(name string, row ...*ssa.Value) {
	var offsets []int
	for i := range row {
		offsets = append(offsets, i*s.kind.Size())
	}
	s.StoreRows(s.rows(name, len(row)), len(row)*s.kind.Size(), offsets, row...)
}

// These say how many vectors a step takes, for vectors of so many 32-bit words and lanes of a size.

func single(_, _ int) []int     { return []int{1} }
func paired(_, _ int) []int     { return []int{2, 1} }
func unrolled(_, _ int) []int   { return []int{4, 1} }
func sixVectors(_, _ int) []int { return []int{6} } // which hides the latency of the instruction that updates them

func wholeAxes(words, size int) []int { return []int{max(3, axesLanes*size/(4*words))} }

// partialSums fills SumBytes exactly, which fixes the order of a sum.
func partialSums(words, _ int) []int { return []int{sumBytes / (4 * words)} }

// rowsOf is for kernels with masks, where 64-bit lanes take twice the registers.
func rowsOf(rows int) func(int, int) []int {
	return func(words, _ int) []int { return []int{rows / words} }
}

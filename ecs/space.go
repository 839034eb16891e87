package ecs

import (
	"fmt"
	"iter"

	"github.com/basalt/basalt/internal/space"
	"github.com/basalt/basalt/simd"
)

// Space is a box of at most 2³⁰ cells, for a [Lattice] or a [Field].
type Space struct {
	// X, Y and Z are the numbers of cells along the axes. Z is 0 in two dimensions.
	X, Y, Z int
	// Periodic joins each side to the opposite one, so that every cell stands for one inside.
	Periodic bool
	// CellSize and Origin place the cells among positions: they are the side of a cell, which is 1
	// if this is 0, and the low corner of the first.
	CellSize float64
	Origin   [3]float64
}

// Cell is a place in a [Space], counted from 0. Z is 0 in two dimensions.
type Cell struct{ X, Y, Z int }

// Nowhere returns the one cell that no space has, even a periodic one. Nothing can be placed there,
// and nothing is in it or around it.
func Nowhere() Cell { return Cell{X: space.Nowhere} }

// Neighbourhood is the cells near a centre, without the centre itself. In a small periodic
// space it has no cell twice.
type Neighbourhood struct{ cells space.Neighbourhood }

// Moore is a square or cube: the cells that are at most radius away along each axis.
func Moore(radius int) Neighbourhood {
	return Neighbourhood{space.Neighbourhood{Radius: max(radius, 0)}}
}

// VonNeumann is a diamond: the cells that are at most radius steps away, each along one axis.
func VonNeumann(radius int) Neighbourhood {
	return Neighbourhood{space.Neighbourhood{Radius: max(radius, 0), Diamond: true}}
}

func (s *Space) shape() *space.Shape { return (*space.Shape)(s) }

// Len returns the number of cells.
func (s Space) Len() int { return s.shape().Len() }

// Index returns a cell's place among a field's values, where x changes fastest and z slowest.
// It is -1 outside a bounded space.
func (s Space) Index(c Cell) int { return s.shape().Index(space.Cell(c)) }

// Cell undoes [Space.Index]. It panics unless index is from 0 up to [Space.Len].
func (s Space) Cell(index int) Cell {
	if uint(index) >= uint(s.Len()) {
		panic(fmt.Sprintf("ecs: there is no cell %d among %d", index, s.Len()))
	}
	return Cell(s.shape().Cell(index))
}

// Around yields the cells of a neighbourhood that lie in the space. A centre outside a bounded
// space has none.
func (s Space) Around(centre Cell, hood Neighbourhood) iter.Seq[Cell] {
	return func(yield func(Cell) bool) {
		var few [16]space.Run
		for _, run := range s.shape().AppendRuns(few[:0], space.Cell(centre), hood.cells) {
			for i := run.First; i < run.End; i++ {
				if !yield(Cell(s.shape().Cell(int(i)))) {
					return
				}
			}
		}
	}
}

// RandomAround returns one of the cells of [Space.Around], each as likely as any other, or the
// centre if there is none.
func (s Space) RandomAround(centre Cell, hood Neighbourhood, dice simd.Dice, id uint64) Cell {
	return Cell(s.shape().PickAround(space.Cell(centre), hood.cells, dice, id))
}

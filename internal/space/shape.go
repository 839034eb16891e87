// Package space has what lattices and fields share: the shape of a box of cells, its
// neighbourhoods, and a block of memory of that shape.
package space

import (
	"fmt"
	"math"
)

// MaxCells keeps a cell's index within 32 bits, with room to count.
const MaxCells = 1 << 30

// Nowhere is the X of a cell that is never wrapped.
const Nowhere = math.MinInt

// Shape has the fields of ecs.Space. The zero Shape has no cells.
type Shape struct {
	X, Y, Z  int
	Periodic bool
	CellSize float64
	Origin   [3]float64
}

// Cell has the fields of ecs.Cell.
type Cell struct{ X, Y, Z int }

// Layers is the number of cells along z.
func (s *Shape) Layers() int { return max(s.Z, 1) }

// Len is the number of cells of a valid shape.
func (s *Shape) Len() int { return s.X * s.Y * s.Layers() }

// Side is that of a cell.
func (s *Shape) Side() float64 {
	if s.CellSize == 0 {
		return 1
	}
	return s.CellSize
}

// Check says why the shape is not valid.
func (s *Shape) Check() error {
	switch {
	case s.X < 1 || s.Y < 1 || s.Z < 0:
		return fmt.Errorf("a space needs X and Y of at least 1 and Z of at least 0, unlike %v", s)
	case float64(s.X)*float64(s.Y)*float64(s.Layers()) > MaxCells:
		return fmt.Errorf("a space has at most %d cells, unlike %v", MaxCells, s)
	case s.CellSize < 0 || !finite(s.Side()+1/s.Side()) || !finite(s.Origin[0]) || !finite(s.Origin[1]) || !finite(s.Origin[2]):
		return fmt.Errorf("a space needs a positive, finite cell size and a finite origin, not %v and %v", s.CellSize, s.Origin)
	}
	return nil
}

func finite(x float64) bool { return x-x == 0 }

func (s *Shape) String() string {
	text := fmt.Sprintf("%d by %d", s.X, s.Y)
	if s.Z != 0 {
		text += fmt.Sprintf(" by %d", s.Z)
	}
	if s.Periodic {
		text += " periodic"
	}
	if text += " cells"; s.Side() != 1 || s.Origin != [3]float64{} {
		text += fmt.Sprintf(" of size %v from %v", s.Side(), s.Origin)
	}
	return text
}

// Equal is == but for the two ways to write a cell size of 1.
func (s Shape) Equal(other Shape) bool {
	s.CellSize, other.CellSize = s.Side(), other.Side()
	return s == other
}

func (s *Shape) holds(c Cell) bool {
	return uint(c.X) < uint(s.X) && uint(c.Y) < uint(s.Y) && uint(c.Z) < uint(s.Layers())
}

// Wrap returns the cell inside the space that c stands for, and whether there is one.
func (s *Shape) Wrap(c Cell) (Cell, bool) {
	if s.holds(c) {
		return c, true
	}
	if !s.Periodic || c.X == Nowhere || s.X < 1 || s.Y < 1 || s.Z == 0 && c.Z != 0 {
		return c, false
	}
	return Cell{wrap(c.X, s.X), wrap(c.Y, s.Y), wrap(c.Z, s.Layers())}, true
}

func wrap(x, n int) int {
	if x %= n; x < 0 {
		x += n
	}
	return x
}

// Index returns the place of any cell, with x changing fastest, or -1.
func (s *Shape) Index(c Cell) int {
	if !s.holds(c) {
		var ok bool
		if c, ok = s.Wrap(c); !ok {
			return -1
		}
	}
	return (c.Z*s.Y+c.Y)*s.X + c.X
}

// Cell undoes Index.
func (s *Shape) Cell(index int) Cell {
	x, y, z := uint32(index)%uint32(s.X), uint32(index)/uint32(s.X), uint32(0)
	if s.Z != 0 {
		y, z = y%uint32(s.Y), y/uint32(s.Y)
	}
	return Cell{int(x), int(y), int(z)}
}

// Beside returns the cell at most one step outside an axis of n cells as one inside. A bounded
// space repeats its edge.
func (s *Shape) Beside(x, n int) int {
	switch {
	case uint(x) < uint(n):
		return x
	case s.Periodic == (x < 0):
		return n - 1
	}
	return 0
}

// Locate returns the cell along an axis for a coordinate in cells, or -1 if that is not finite.
// Outside a bounded space it is the nearest.
func (s *Shape) Locate(x float64, n int) int {
	switch {
	case x >= 0 && x < float64(n):
		return int(x)
	case !finite(x):
		return -1
	case s.Periodic:
		return wrap(int(math.Mod(math.Floor(x), float64(n))), n)
	}
	return int(min(max(x, 0), float64(n-1)))
}

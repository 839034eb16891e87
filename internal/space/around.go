package space

import "github.com/basalt/basalt/simd"

// Neighbourhood is the cells within a radius, without the centre.
type Neighbourhood struct {
	Radius int
	// Diamond measures by the sum of the steps along the axes, and not by the largest.
	Diamond bool
}

// Run is the cells with the indices from First up to End.
type Run struct{ First, End int32 }

// steps returns how far a neighbourhood reaches from x along an axis, with no cell twice.
func (s *Shape) steps(x, n, radius int) (lo, hi int) {
	if s.Periodic {
		return -min(radius, (n-1)>>1), min(radius, n>>1)
	}
	return -min(radius, x), min(radius, n-1-x)
}

// turned wraps an x that is less than n outside the axis.
func turned(x, n int) int {
	if x < 0 {
		return x + n
	} else if x >= n {
		return x - n
	}
	return x
}

func abs(x int) int { return max(x, -x) }

// HoldsSquare reports whether a neighbourhood is a square that touches no edge. That is the usual
// case, and has quicker paths.
func (s *Shape) HoldsSquare(c Cell, hood Neighbourhood) bool {
	r := hood.Radius
	return !hood.Diamond && s.Z|c.Z == 0 && c.X >= r && c.Y >= r && c.X < s.X-r && c.Y < s.Y-r
}

// AppendRuns appends the cells around any centre, by z, y and x from the lowest offset.
func (s *Shape) AppendRuns(runs []Run, c Cell, hood Neighbourhood) []Run {
	c, ok := s.Wrap(c)
	if !ok {
		return runs
	}
	z0, z1 := s.steps(c.Z, s.Layers(), hood.Radius)
	for dz := z0; dz <= z1; dz++ {
		left := hood.Radius
		if hood.Diamond {
			left -= abs(dz)
		}
		y0, y1 := s.steps(c.Y, s.Y, left)
		x0, x1 := s.steps(c.X, s.X, left)
		layer := turned(c.Z+dz, s.Layers()) * s.Y
		for dy := y0; dy <= y1; dy++ {
			if hood.Diamond {
				x0, x1 = s.steps(c.X, s.X, left-abs(dy))
			}
			row, first, end := (layer+turned(c.Y+dy, s.Y))*s.X, c.X+x0, c.X+x1+1
			if first < 0 {
				runs, first = append(runs, Run{int32(row + first + s.X), int32(row + s.X)}), 0
			}
			if dy|dz == 0 {
				runs, first = append(runs, Run{int32(row + first), int32(row + c.X)}), c.X+1
			}
			if runs = append(runs, Run{int32(row + first), int32(row + min(end, s.X))}); end > s.X {
				runs = append(runs, Run{int32(row), int32(row + end - s.X)})
			}
		}
	}
	return runs
}

// PickAround returns one of the cells of AppendRuns, or the centre if there is none.
func (s *Shape) PickAround(centre Cell, hood Neighbourhood, dice simd.Dice, id uint64) Cell {
	if hood.Radius == 1 && s.HoldsSquare(centre, hood) {
		step := &kingsMoves[dice.Uint64(id)>>61] // which is what IntN gives
		return Cell{X: centre.X + int(step[0]), Y: centre.Y + int(step[1])}
	}
	return s.pickAnywhere(centre, hood, dice, id)
}

var kingsMoves = [8][2]int8{{-1, -1}, {0, -1}, {1, -1}, {-1, 0}, {1, 0}, {-1, 1}, {0, 1}, {1, 1}}

func (s *Shape) pickAnywhere(centre Cell, hood Neighbourhood, dice simd.Dice, id uint64) Cell {
	c, ok := s.Wrap(centre)
	if !ok {
		return centre
	}
	if !hood.Diamond {
		x0, x1 := s.steps(c.X, s.X, hood.Radius)
		y0, y1 := s.steps(c.Y, s.Y, hood.Radius)
		z0, z1 := s.steps(c.Z, s.Layers(), hood.Radius)
		box := Shape{X: x1 - x0 + 1, Y: y1 - y0 + 1}
		if z0 != z1 {
			box.Z = z1 - z0 + 1
		}
		if box.Len() == 1 {
			return c
		}
		k, past := dice.IntN(id, box.Len()-1), 0
		if k >= -((z0*box.Y+y0)*box.X + x0) {
			past = 1
		}
		d := box.Cell(k + past)
		return Cell{turned(c.X+x0+d.X, s.X), turned(c.Y+y0+d.Y, s.Y), turned(c.Z+z0+d.Z, s.Layers())}
	}
	var few [16]Run
	runs, count := s.AppendRuns(few[:0], c, hood), 0
	for _, run := range runs {
		count += int(run.End - run.First)
	}
	if count == 0 {
		return c
	}
	k := int32(dice.IntN(id, count))
	for ; k >= runs[0].End-runs[0].First; runs = runs[1:] {
		k -= runs[0].End - runs[0].First
	}
	return s.Cell(int(runs[0].First + k))
}

package spatial

import (
	"math"

	"github.com/basalt/basalt/internal/columns"
)

// axis is how one dimension is cut into cells. A 2D grid has one cell along z.
// Products are converted before they are added, so that no platform fuses them.
type axis struct {
	min, max float64
	width    float64 // of a cell
	period   float64 // 0 if the axis is bounded
	cells    int

	perUnit float64 // 1/width
	half    float64 // of the period, or +Inf
	slack   float64 // more than rounding can move a position by, in cells
}

// finish works out the rest from the fields above.
func (a *axis) finish() columns.Ruler {
	a.perUnit, a.half, a.slack = 1/a.width, math.Inf(1), float64(a.cells)*0x1p-46
	if a.period > 0 {
		a.half = a.period / 2
	}
	return columns.Ruler{Min: a.min, PerUnit: a.perUnit, High: float64((a.max-a.min)*a.perUnit) - a.slack, Clear: 0.5 - float64(2*a.slack), Cells: int32(a.cells)}
}

// atTop reports whether x is within rounding of the top of its cell.
func (a *axis) atTop(x float64) bool {
	return a.holds(x) && (x-a.min)/a.width-float64(a.cellInside(x)) > 1-a.slack
}

func finite(x, y, z float64) bool { return (x-x)+(y-y)+(z-z) == 0 }

func (a *axis) holds(x float64) bool { return x >= a.min && x < a.max }

func (a *axis) far(x float64) bool { return x < a.min-(a.max-a.min) || x > a.max+(a.max-a.min) }

// cellInside returns the cell of an x that the axis holds.
func (a *axis) cellInside(x float64) int { return min(int((x-a.min)/a.width), a.cells-1) }

// cell returns the cell nearest to x, which is not NaN.
func (a *axis) cell(x float64) int {
	if x >= a.max {
		return a.cells - 1
	} else if x < a.min {
		return 0
	}
	return a.cellInside(x)
}

// wrap moves a finite x into a periodic axis.
func (a *axis) wrap(x float64) float64 {
	if a.period == 0 || a.holds(x) {
		return x
	}
	x = math.Mod(math.Mod(x, a.period)-a.min, a.period)
	if x < 0 {
		x += a.period
	}
	if x += a.min; x < a.max {
		return x
	}
	return a.min
}

// shortest returns the shorter way round for an offset between wrapped positions.
func (a *axis) shortest(d float64) float64 {
	if d > a.half {
		return d - a.period
	} else if d < -a.half {
		return d + a.period
	}
	return d
}

// interval is the coordinates from lo to hi. If lo > hi, it runs over the seam
// of a periodic axis.
type interval struct{ lo, hi float64 }

func (v interval) contains(x float64) bool {
	if v.lo <= v.hi {
		return x >= v.lo && x <= v.hi
	}
	return x >= v.lo || x <= v.hi
}

// between returns the wrapped interval for lo <= hi.
func (a *axis) between(lo, hi float64) interval {
	if a.period == 0 {
		return interval{lo, hi}
	}
	if hi-lo < a.period {
		// If the ends of a long interval meet, rounding has closed its gap.
		if v := (interval{a.wrap(lo), a.wrap(hi)}); hi-lo < a.period/2 || v.lo > v.hi || v.hi-v.lo > a.period/4 {
			return v
		}
	}
	return interval{math.Inf(-1), math.Inf(1)}
}

// cover is the cells from first up to gap, and then those from resume up to end.
type cover struct{ first, gap, resume, end int }

func (c *cover) after(cell int) int {
	if cell++; cell == c.gap {
		return c.resume
	}
	return cell
}

func (a *axis) covers(c *cover) bool { return c.gap-c.first+c.end-c.resume == a.cells }

// cover returns the cells that v touches.
func (a *axis) cover(v interval) cover {
	first, end := a.cell(v.lo), a.cell(v.hi)+1
	if v.lo <= v.hi {
		return cover{first, end, end, end}
	}
	return cover{0, end, max(first, end), a.cells}
}

// around returns the cells of every coordinate within radius of a wrapped x, however the
// distance is rounded.
func (a *axis) around(x, radius float64) (_ cover, seam bool) {
	if first, end := a.inside(x, radius); first < end {
		return cover{first, end, end, end}, false
	}
	return a.aroundEdge(float64((x-a.min)*a.perUnit), float64(radius*a.perUnit)+a.slack), a.period > 0
}

// inside is around if that reaches no edge, and otherwise returns no cells.
func (a *axis) inside(x, radius float64) (first, end int) {
	t, r := float64((x-a.min)*a.perUnit), float64(radius*a.perUnit)+a.slack
	if t-r >= 0 && t+r < float64(a.cells) {
		return int(t - r), int(t+r) + 1
	}
	return 0, 0
}

func (a *axis) aroundEdge(t, r float64) cover {
	r += float64((math.Abs(t) + r) * 0x1p-48)
	lo, hi, n := t-r, t+r, float64(a.cells)
	switch {
	case a.period == 0 && lo <= hi:
		end := int(min(max(hi, 0), n-1)) + 1
		return cover{int(min(max(lo, 0), n-1)), end, end, end}
	case !(hi-lo < n-1):
		return cover{0, a.cells, a.cells, a.cells}
	case lo < 0:
		return cover{0, int(hi) + 1, min(int(lo+n), a.cells-1), a.cells}
	case hi >= n:
		return cover{0, int(hi-n) + 1, int(lo), a.cells}
	}
	return cover{int(lo), int(hi) + 1, int(hi) + 1, int(hi) + 1}
}

// reach returns how many cells apart two positions within radius can be. If that is a whole
// number of cells, rounding can put them one further, but only if the lower is atTop.
func (a *axis) reach(radius float64, anyAtTop bool) int {
	cells := radius / a.width
	if anyAtTop {
		cells += a.slack
	}
	if cells = math.Ceil(cells); cells < float64(a.cells) {
		return int(cells)
	} else if a.period == 0 {
		return a.cells - 1
	}
	return a.cells
}

// image returns the cell that stands for one up to a period outside the axis,
// what to add to its positions, and whether there is such a cell.
func (a *axis) image(cell int) (real int, shift float64, ok bool) {
	if cell < 0 {
		return cell + a.cells, -a.period, a.period > 0
	} else if cell >= a.cells {
		return cell - a.cells, a.period, a.period > 0
	}
	return cell, 0, true
}

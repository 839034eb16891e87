package cluster

import (
	"encoding/binary"
	"fmt"
	"math"
)

const maxTiles = 1 << 20

var le = binary.LittleEndian

// point is a position. In two dimensions its third number is 0.
type point [3]float64

// geometry is what a checkpoint must agree on.
type geometry struct {
	Dimensions, Bits int
	Min, Max         point
	Tiles            [3]int
	Periodic         bool
	Reach            float64
}

// tiling cuts the space up. Each edge is a number that a position can hold, so it is clear who is on which side.
type tiling struct {
	geometry
	edges [3][]float64
}

func newTiling(g geometry) (*tiling, error) {
	t, count := &tiling{geometry: g}, 1
	if g.Dimensions == 2 {
		if t.Tiles[2], t.edges[2] = 1, []float64{0, 0}; uint(g.Tiles[2]) > 1 {
			return nil, fmt.Errorf("a position has two numbers, but there are %d tiles along z", g.Tiles[2])
		}
	}
	for axis, n := range t.Tiles[:g.Dimensions] {
		side := g.Max[axis] - g.Min[axis]
		if n < 1 || n > maxTiles/count {
			return nil, fmt.Errorf("Config.Tiles is %v, and must have at least 1 on each axis and at most %d in all", g.Tiles, maxTiles)
		} else if !(side > 0 && t.round(side) <= math.MaxFloat64) {
			return nil, fmt.Errorf("Config.Min and Max must be finite, with Min below Max on each axis, unlike %v and %v", g.Min[axis], g.Max[axis])
		} else if width := side / float64(n); !(g.Reach >= 0 && g.Reach <= width) {
			return nil, fmt.Errorf("Config.Reach is %v, and must be from 0 to the width of a tile, %v; use fewer tiles", g.Reach, width)
		}
		for i := range n {
			t.edges[axis] = append(t.edges[axis], t.round(g.Min[axis]+side*float64(i)/float64(n)))
		}
		t.edges[axis], count = append(t.edges[axis], g.Max[axis]), count*n
		for i := range n {
			if t.edges[axis][i] >= t.edges[axis][i+1] {
				return nil, fmt.Errorf("the tiles are too narrow for a float%d to tell apart near %v", g.Bits, t.edges[axis][i])
			}
		}
	}
	return t, nil
}

func (g *geometry) round(x float64) float64 {
	if g.Bits == 32 {
		return float64(float32(x))
	}
	return x
}

func (g *geometry) load(position []byte) (p point) {
	for axis := range g.Dimensions {
		if g.Bits == 32 {
			p[axis] = float64(math.Float32frombits(le.Uint32(position[4*axis:])))
		} else {
			p[axis] = math.Float64frombits(le.Uint64(position[8*axis:]))
		}
	}
	return p
}

func (g *geometry) store(position []byte, p point) {
	for axis := range g.Dimensions {
		if g.Bits == 32 {
			le.PutUint32(position[4*axis:], math.Float32bits(float32(p[axis])))
		} else {
			le.PutUint64(position[8*axis:], math.Float64bits(p[axis]))
		}
	}
}

func (p point) finite() bool { return p[0]-p[0]+(p[1]-p[1])+(p[2]-p[2]) == 0 }

func (t *tiling) count() int { return t.Tiles[0] * t.Tiles[1] * t.Tiles[2] }

func (t *tiling) index(at [3]int) int { return at[0] + t.Tiles[0]*(at[1]+t.Tiles[1]*at[2]) }

func (t *tiling) place(index int) [3]int {
	return [3]int{index % t.Tiles[0], index / t.Tiles[0] % t.Tiles[1], index / t.Tiles[0] / t.Tiles[1]}
}

// wrap brings a finite point into a periodic space.
func (t *tiling) wrap(p point) point {
	for axis := 0; t.Periodic && axis < t.Dimensions; axis++ {
		lo, hi := t.Min[axis], t.Max[axis]
		if p[axis] >= lo && p[axis] < hi {
			continue
		}
		offset := math.Mod(p[axis]-lo, hi-lo)
		if offset < 0 {
			offset += hi - lo
		}
		if p[axis] = t.round(lo + offset); !(p[axis] < hi) {
			p[axis] = lo
		}
	}
	return p
}

// locate returns the place of the tile that holds a finite point, or else of the nearest.
func (t *tiling) locate(p point) (at [3]int) {
	for axis := range t.Dimensions {
		edges, last := t.edges[axis], t.Tiles[axis]-1
		i := int(min(max((p[axis]-t.Min[axis])/(t.Max[axis]-t.Min[axis])*float64(last+1), 0), float64(last)))
		for i > 0 && p[axis] < edges[i] {
			i--
		}
		for i < last && p[axis] >= edges[i+1] {
			i++
		}
		at[axis] = i
	}
	return at
}

// beside returns the tile that is one on or back along an axis, and what to add to a position to see it from there.
func (t *tiling) beside(axis, i, by int) (next int, shift float64, ok bool) {
	switch next, side := i+by, t.Max[axis]-t.Min[axis]; {
	case next < 0:
		return t.Tiles[axis] - 1, side, t.Periodic
	case next == t.Tiles[axis]:
		return 0, -side, t.Periodic
	default:
		return next, 0, true
	}
}

// image is a point as some tile sees it.
type image struct {
	tile int
	point
}

// appendImages appends those of a wrapped point for each tile within reach, starting with the one that it is in.
func (t *tiling) appendImages(dst []image, p point) []image {
	at, start := t.locate(p), len(dst)
	dst = append(dst, image{t.index(at), p})
	for axis, stride := 0, 1; axis < t.Dimensions; axis, stride = axis+1, stride*t.Tiles[axis] {
		i, sofar := at[axis], dst[start:]
		for side, gap := range [2]float64{p[axis] - t.edges[axis][i], t.edges[axis][i+1] - p[axis]} {
			if next, shift, ok := t.beside(axis, i, 2*side-1); ok && gap <= t.Reach {
				for _, im := range sofar {
					im.tile, im.point[axis] = im.tile+(next-i)*stride, im.point[axis]+shift
					dst = append(dst, im)
				}
			}
		}
	}
	return dst
}

// lapsApart tells two images of a point from one that wrapping has only rounded.
func (t *tiling) lapsApart(a, b point) bool {
	for axis := range t.Dimensions {
		if math.Abs(a[axis]-b[axis]) > (t.Max[axis]-t.Min[axis])/2 {
			return true
		}
	}
	return false
}

// box is a tile's heart: what lies strictly within it stays, and has no ghost.
type box struct{ lo, hi point }

func (t *tiling) heart(at [3]int) (b box) {
	for axis, i := range at {
		b.lo[axis], b.hi[axis] = math.Inf(-1), math.Inf(1)
		if axis < t.Dimensions && (t.Periodic || i > 0) {
			b.lo[axis] = t.edges[axis][i] + t.Reach
		}
		if axis < t.Dimensions && (t.Periodic || i < t.Tiles[axis]-1) {
			b.hi[axis] = t.edges[axis][i+1] - t.Reach
		}
	}
	return b
}

func (b *box) holds(p point) bool {
	return p[0] > b.lo[0] && p[0] < b.hi[0] && p[1] > b.lo[1] && p[1] < b.hi[1] && p[2] > b.lo[2] && p[2] < b.hi[2]
}

// outside appends the rows of a column of positions that a box does not hold.
func outside[L float32 | float64](dst []int32, lanes []L, dimensions int, b box) []int32 {
	x0, x1, y0, y1 := b.lo[0], b.hi[0], b.lo[1], b.hi[1]
	for row := int32(0); dimensions == 2 && len(lanes) >= 2; row, lanes = row+1, lanes[2:] {
		if x, y := float64(lanes[0]), float64(lanes[1]); !(x > x0 && x < x1 && y > y0 && y < y1) {
			dst = append(dst, row)
		}
	}
	for row := int32(0); len(lanes) >= 3; row, lanes = row+1, lanes[3:] {
		if !b.holds(point{float64(lanes[0]), float64(lanes[1]), float64(lanes[2])}) {
			dst = append(dst, row)
		}
	}
	return dst
}

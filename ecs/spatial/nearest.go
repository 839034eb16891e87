package spatial

import (
	"fmt"
	"math"
)

// Nearest returns the index of the nearest entity within radius of center that accept takes, or -1.
// Of two that are as near, it takes the lower index. radius may be infinite.
//
// accept may be nil, to take any. It is asked only about some of the entities, and may be asked twice.
func (g *Grid[P]) Nearest(center P, radius float64, accept func(index int) bool) int {
	nearest := [1]int32{-1}
	g.KNearest(nearest[:], center, radius, accept)
	return int(nearest[0])
}

// KNearest is [Grid.Nearest] for as many entities as dst has room for. It returns those that it
// found, the nearest first, and sets the rest of dst to -1.
func (g *Grid[P]) KNearest(dst []int32, center P, radius float64, accept func(index int) bool) []int32 {
	g.checkOpen()
	if accept == nil {
		return g.kNearest(dst, &center, radius, filter{})
	}
	return g.kNearest(dst, &center, radius, filter{all: func(_, index int) bool { return accept(index) }})
}

// KNearestAll is [Grid.KNearest] for each of some centres, on the world's workers. dst has the same
// number of places for each, one centre after another: for the nearest alone, one.
func (g *Grid[P]) KNearestAll(dst []int32, centers []P, radius float64, accept func(row, index int) bool) {
	g.checkOpen()
	if len(centers) == 0 {
		return
	}
	k := len(dst) / len(centers)
	if k == 0 || k*len(centers) != len(dst) {
		panic(fmt.Sprintf("spatial: KNearestAll needs the same number of places for each of %d centres, not %d in all", len(centers), len(dst)))
	}
	g.query.World().ParallelRange(len(centers), searchesPerTask, func(start, end int) {
		if k == 1 && !is3D((*P)(nil)) {
			var net dragnet
			for ; start < end; start += netRows {
				g.nearestOfEach(&net, dst[start:min(start+netRows, end)], centers[start:], radius, accept, start)
			}
		}
		for row := start; row < end; row++ {
			g.kNearest(dst[row*k:][:k], &centers[row], radius, filter{all: accept, row: row})
		}
	})
}

const searchesPerTask = 512

// filter is the accept function of a search, or nil, and the row to call it with.
type filter struct {
	all func(row, index int) bool
	row int
}

func (f *filter) accepts(index int) bool {
	return f.all == nil || f.all(f.row, index)
}

// kNearest searches a box that doubles until it has enough, and then, if one of those lies beyond
// what that box was sure to hold, a last box that reaches it.
func (g *Grid[P]) kNearest(dst []int32, center *P, radius float64, accept filter) []int32 {
	if len(dst) == 1 && !is3D(center) {
		if index, sure := g.nearestInside(get(center, 0), get(center, 1), radius, &accept); sure {
			dst[0] = int32(index)
			return dst[:1+min(index, 0)]
		}
	}
	x, y, z, ok := g.center(center, radius)
	s := shortlist[P]{grid: g, x: x, y: y, z: z, bound: radius * radius}
	var r runs
	for reach, last := min(radius, g.x.width*0.99), false; ok && len(dst) > 0; {
		s.found = 0
		for g.around(&r, x, y, z, reach); r.next(); {
			for i := s.nextWithin(r.start, r.end); i < r.end; i = s.nextWithin(i+1, r.end) {
				// Indices ascend, so a later one loses a tie.
				if (s.found < len(dst) || s.squared < s.bound) && accept.accepts(i) {
					s.add(dst, i)
				}
			}
		}
		full := s.found == len(dst)
		if last || reach >= radius || full && s.bound <= reach*reach || g.x.covers(&r.xs) && g.y.covers(&r.ys) && g.z.covers(&r.zs) {
			break
		}
		if reach, last = min(2*reach+math.SmallestNonzeroFloat64, radius), full; full {
			reach = math.Sqrt(s.bound)
		}
	}
	for n := s.found - 1; n > 0; n-- {
		dst[0], dst[n] = dst[n], dst[0]
		s.sink(dst[:n])
	}
	for i := s.found; i < len(dst); i++ {
		dst[i] = -1
	}
	return dst[:s.found]
}

// nearestInside is kNearest for the usual case: one entity, in two dimensions, near by and away
// from the edges.
func (g *Grid[P]) nearestInside(x, y, radius float64, accept *filter) (index int, sure bool) {
	// Just beyond the radius, so that one strict comparison also gives a tie to the lower index.
	bound := math.Float64frombits(math.Float64bits(radius*radius) + 1)
	index = -1
	for reach, round := min(radius, g.x.width*0.99), 0; round < 2 && reach >= 0 && bound < math.MaxFloat64; round++ {
		left, right := g.x.inside(x, reach+g.drift)
		bottom, top := g.y.inside(y, reach+g.drift)
		if left == right || bottom == top {
			break
		}
		for row := bottom * g.x.cells; row < top*g.x.cells; row += g.x.cells {
			positions := g.positions.items[:g.starts.items[row+right]]
			for i := uint(g.starts.items[row+left]); i < uint(len(positions)); i++ {
				dx, dy := get(&positions[i], 0)-x, get(&positions[i], 1)-y
				if squared := float64(dx*dx) + float64(dy*dy); squared < bound && accept.accepts(int(i)) {
					index, bound = int(i), squared
				}
			}
		}
		if round == 1 || reach >= radius || bound <= reach*reach {
			return index, true
		}
		if reach = min(math.Sqrt(bound), radius); reach > 3*g.x.width {
			break
		}
		if index >= 0 {
			bound = math.Float64frombits(math.Float64bits(bound) + 1)
		}
	}
	return -1, false
}

// A shortlist keeps the nearest entities so far in a heap, with the furthest on top.
type shortlist[P any] struct {
	grid    *Grid[P]
	x, y, z float64
	bound   float64 // no entity with a greater squared distance is wanted
	squared float64 // that of the entity from nextWithin
	found   int
}

// nextWithin returns the first index from start on that is within the bound, or end.
func (s *shortlist[P]) nextWithin(start, end int) int {
	g := s.grid
	for i, positions := start, g.positions.items[:end]; i < len(positions); i++ {
		p := &positions[i]
		x, y := g.x.shortest(get(p, 0)-s.x), g.y.shortest(get(p, 1)-s.y)
		squared := float64(x*x) + float64(y*y)
		if is3D(p) {
			z := g.z.shortest(get(p, 2) - s.z)
			squared += float64(z * z)
		}
		if squared <= s.bound {
			s.squared = squared
			return i
		}
	}
	return end
}

func (s *shortlist[P]) distance(index int32) float64 {
	g := s.grid
	x, y, z := load(&g.positions.items[index])
	x, y, z = g.x.shortest(x-s.x), g.y.shortest(y-s.y), g.z.shortest(z-s.z)
	return float64(x*x) + float64(y*y) + float64(z*z)
}

func (s *shortlist[P]) further(a, b int32) bool {
	toA, toB := s.distance(a), s.distance(b)
	return toA > toB || toA == toB && a > b
}

func (s *shortlist[P]) add(heap []int32, index int) {
	if len(heap) == 1 {
		heap[0], s.found, s.bound = int32(index), 1, s.squared
		return
	}
	if at := s.found; at == len(heap) {
		heap[0] = int32(index)
		s.sink(heap)
	} else {
		for heap[at] = int32(index); at > 0 && s.further(heap[at], heap[(at-1)/2]); at = (at - 1) / 2 {
			heap[at], heap[(at-1)/2] = heap[(at-1)/2], heap[at]
		}
		s.found++
	}
	if s.found == len(heap) {
		s.bound = s.distance(heap[0])
	}
}

// sink moves the top of a heap down to its place.
func (s *shortlist[P]) sink(heap []int32) {
	for at, child := 0, 1; child < len(heap); at, child = child, 2*child+1 {
		if child+1 < len(heap) && s.further(heap[child+1], heap[child]) {
			child++
		}
		if !s.further(heap[child], heap[at]) {
			return
		}
		heap[at], heap[child] = heap[child], heap[at]
	}
}

package spatial

import "math"

// A dragnet does many small searches of a flat grid together, as a finder does pairs: it lists the
// candidates of them all, sieves those without a branch, and only then looks at the rest. One search
// at a time would mostly wait for mispredicted branches and, between them, for memory.
type dragnet struct {
	count      int
	fetched    int32                                // keeps the loads of fetch from being dropped
	candidates [netRows*netCatch + netStride]uint64 // a search in the high half, an index in the low
}

const (
	netRows   = 64 // searches at once; a power of two, so that a mask does for a bounds check
	netCatch  = 32 // the most candidates of one search; with more, it does better alone
	netStride = 8  // candidates written at once
)

// box is the cells from left up to right, in the lines from bottom up to top.
type box struct{ left, right, bottom, top int }

// fetch loads the starts of the boxes' outer lines, so that those cache misses overlap.
func (d *dragnet) fetch(boxes []box, starts []int32, lineLen int) {
	sum := int32(0)
	for i := range boxes {
		b := &boxes[i]
		sum += starts[b.bottom*lineLen+b.left] + starts[max(b.top-1, 0)*lineLen+b.left]
	}
	d.fetched = sum
}

// cast lists the entities in a box for a search, in ascending order, or none if they are too many.
func (d *dragnet) cast(search int, b box, starts []int32, lineLen int) bool {
	n, most := d.count, d.count+netCatch
	for line := b.bottom * lineLen; line < b.top*lineLen; line += lineLen {
		start := starts[line+b.left]
		next := n + int(starts[line+b.right]-start)
		if next > most {
			return false
		}
		for c := uint64(search)<<32 | uint64(start); ; c += netStride {
			out := (*[netStride]uint64)(d.candidates[n:])
			out[0], out[1], out[2], out[3], out[4], out[5], out[6], out[7] = c, c+1, c+2, c+3, c+4, c+5, c+6, c+7
			if n += netStride; n >= next {
				break
			}
		}
		n = next
	}
	d.count = n
	return true
}

// haul returns the candidates, and empties the net.
func (d *dragnet) haul() []uint64 {
	n := d.count
	d.count = 0
	return d.candidates[:n]
}

func searchOf(candidate uint64) uint64 { return candidate >> 32 & (netRows - 1) }

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

// firstHits is firstHit for at most netRows rows, of which the first has a number.
func (g *Grid[P]) firstHits(net *dragnet, dst []Hit, from, to []P, radius float64, accept func(row, index int) bool, first int) {
	var ways [netRows]way
	var boxes [netRows]box
	for i := range dst {
		if b, short := g.shortWay(&ways[i], &from[i], &to[i], radius); short {
			boxes[i] = b
		}
	}
	net.fetch(boxes[:len(dst)], g.starts.items, g.x.cells)
	for i, b := range boxes[:len(dst)] {
		if dst[i] = (Hit{Index: -1}); b.top == 0 || !net.cast(i, b, g.starts.items, g.x.cells) {
			dst[i] = g.firstHit(&from[i], &to[i], radius, filter{accept, first + i})
		}
	}
	s := sweep{limit: radius * radius, scale: 1, filter: filter{all: accept}}
	for _, c := range keepInReach(net.haul(), g.positions.items, &ways, s.limit) {
		i, index := int(searchOf(c)), int(uint32(c))
		s.way, s.best, s.row = ways[i], dst[i], first+i
		g.sweepRun(&s, index, index+1, false)
		dst[i] = s.best
	}
}

// keepInReach drops the candidates that are too far from the start of their way to be hit.
//
//go:noinline
func keepInReach[P any](candidates []uint64, positions []P, ways *[netRows]way, limit float64) []uint64 {
	kept := 0
	for _, c := range candidates {
		p, w := &positions[uint32(c)], &ways[searchOf(c)]
		x, y := get(p, 0)-w.x, get(p, 1)-w.y
		candidates[kept] = c
		// (a+b)² is at most 2(a²+b²), and the rest is for rounding.
		kept += oneIf(float64(x*x)+float64(y*y) <= 2.1*(w.length+limit))
	}
	return candidates[:kept]
}

// nearestOfEach is kNearest with one place, for at most netRows centres, of which the first has a
// number. It tries the cells next to each, then a wider box, and leaves the rest to kNearest.
func (g *Grid[P]) nearestOfEach(net *dragnet, dst []int32, centers []P, radius float64, accept func(row, index int) bool, first int) {
	var (
		at    [netRows][2]float64
		least [netRows]uint64 // the bits of a squared distance, which order as it does
		list  [netRows]uint8
	)
	alone := func(i uint8) { g.kNearest(dst[i:i+1], &centers[i], radius, filter{accept, first + int(i)}) }
	open := list[:len(dst)]
	for i := range open {
		open[i], dst[i], least[i] = uint8(i), -1, math.MaxUint64
		at[i] = [2]float64{get(&centers[i], 0), get(&centers[i], 1)}
	}
	for _, cells := range [...]float64{0.99, 2} {
		reach, cast := min(radius, cells*g.x.width), open[:0]
		if !(reach >= 0 && reach*reach < math.MaxFloat64) {
			break
		}
		for _, i := range open {
			var b box
			b.left, b.right = g.x.inside(at[i][0], reach+g.drift)
			b.bottom, b.top = g.y.inside(at[i][1], reach+g.drift)
			if b.left < b.right && b.bottom < b.top && net.cast(int(i), b, g.starts.items, g.x.cells) {
				cast = append(cast, i)
			} else {
				alone(i)
			}
		}
		for _, c := range keepWithin(net.haul(), g.positions.items, &at, reach*reach) {
			i, index := searchOf(c), int32(c)
			refused := -uint64(oneIf(accept != nil && !accept(first+int(i), int(index))))
			p := &g.positions.items[index]
			squared := math.Float64bits(squaredTo(get(p, 0), get(p, 1), &at[i])) | refused
			// Indices ascend, so a later one loses a tie.
			dst[i] ^= (dst[i] ^ index) & -int32(oneIf(squared < least[i]))
			least[i] = min(least[i], squared)
		}
		if reach == radius {
			return
		}
		n := 0
		for _, i := range cast {
			open[n] = i
			n += oneIf(dst[i] < 0)
		}
		open = open[:n]
	}
	for _, i := range open {
		alone(i)
	}
}

func squaredTo(x, y float64, center *[2]float64) float64 {
	x, y = x-center[0], y-center[1]
	return float64(x*x) + float64(y*y)
}

//go:noinline
func keepWithin[P any](candidates []uint64, positions []P, centers *[netRows][2]float64, limit float64) []uint64 {
	kept := 0
	for _, c := range candidates {
		p := &positions[uint32(c)]
		candidates[kept] = c
		kept += oneIf(squaredTo(get(p, 0), get(p, 1), &centers[searchOf(c)]) <= limit)
	}
	return candidates[:kept]
}

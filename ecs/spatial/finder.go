package spatial

import "github.com/basalt/basalt/asm"

// A finder lists candidates first and measures them afterwards. With a few
// entities to a cell, one loop that did both would spend most of its time on
// mispredicted branches.
type finder[P any] struct {
	*pairSearch[P]
	shift        [3]float64 // what the candidates' B must be moved by
	firstCell    int        // of the line at hand
	count, found int
	candidates   [batch + stride]uint64 // A in the high half, B in the low
	pairs        [batch]Pair[P]
	mesh         *asm.PairSearch
}

const (
	batch  = MaxPairs // a power of two, so that a mask does for a bounds check
	stride = 4        // candidates written at once
)

// searchRow pairs a line of cells with itself and with the lines ahead of it.
func (f *finder[P]) searchRow(y, z int) {
	g := f.grid
	own := g.row(y, z)
	if own[0] == own[g.x.cells] {
		return
	}
	f.firstCell = (z*g.y.cells + y) * g.x.cells
	for dz := 0; dz <= f.reachZ; dz++ {
		for dy := -f.reachY * min(dz, 1); dy <= f.reachY; dy++ {
			otherY, shiftY, okY := g.y.image(y + dy)
			otherZ, shiftZ, okZ := g.z.image(z + dz)
			if okY && okZ {
				f.searchRows(own, g.row(otherY, otherZ), dy == 0 && dz == 0, shiftY, shiftZ)
			}
		}
	}
}

func (f *finder[P]) searchRows(own, other []int32, same bool, shiftY, shiftZ float64) {
	x, reach := &f.grid.x, f.reachX
	if f.sieve.usable && shiftY == 0 && shiftZ == 0 {
		f.sift(own, other, same)
	} else {
		f.list(own[0], own[x.cells], other, 0, same, [3]float64{0, shiftY, shiftZ})
	}
	if x.period == 0 {
		return
	}
	f.list(own[x.cells-reach], own[x.cells], other, -x.cells, false, [3]float64{x.period, shiftY, shiftZ})
	if !same {
		f.list(own[0], own[reach], other, x.cells, false, [3]float64{-x.period, shiftY, shiftZ})
	}
}

// list adds the candidates of the entities from start up to end: those of the
// other line within reach of their cell plus turn, and if ahead is set, only
// those that follow them.
func (f *finder[P]) list(start, end int32, other []int32, turn int, ahead bool, shift [3]float64) {
	if start == end || other[0] == other[len(other)-1] {
		return
	}
	if shift != f.shift {
		f.measure()
		f.shift = shift
	}
	cells := f.grid.cellOfAll.items[:end]
	turn -= f.firstCell
	for a := int(start); a < len(cells); {
		a = f.listShort(a, cells, other, turn, ahead)
		if a < len(cells) {
			b, end := candidatesOf(a, int(cells[a])+turn, f.reachX, other, ahead)
			f.listLong(a, b, end)
			a++
		}
	}
}

func candidatesOf(a, cell, reach int, other []int32, ahead bool) (start, end int) {
	if start = a + 1; !ahead {
		start = int(other[max(cell-reach, 0)])
	}
	return start, int(other[min(cell+reach+1, len(other)-1)])
}

// listShort lists entities from a on, until the candidates of one do not fit, and
// returns that one. It makes no call, which keeps its variables in registers.
func (f *finder[P]) listShort(a int, cells, other []int32, turn int, ahead bool) int {
	n, reach := f.count, f.reachX
	for ; a < len(cells); a++ {
		b, end := candidatesOf(a, int(cells[a])+turn, reach, other, ahead)
		next := n + end - b
		if next >= batch {
			break
		}
		for pair := uint64(a)<<32 | uint64(b); ; pair += stride {
			out := (*[stride]uint64)(f.candidates[n&(batch-1):])
			out[0], out[1], out[2], out[3] = pair, pair+1, pair+2, pair+3
			if n += stride; n >= next {
				break
			}
		}
		n = next
	}
	f.count = n
	return a
}

func (f *finder[P]) listLong(a, b, end int) {
	for ; b < end; b++ {
		f.candidates[f.count] = uint64(a)<<32 | uint64(b)
		if f.count++; f.count == batch {
			f.measure()
		}
	}
}

// measure keeps the candidates that are near enough.
func (f *finder[P]) measure() {
	for rest := f.candidates[:f.count]; len(rest) > 0; {
		n := min(len(rest), batch-f.found)
		if f.keepNear(rest[:n]); f.found == batch {
			f.deliver()
		}
		rest = rest[n:]
	}
	f.count = 0
}

// keepNear has room for all the candidates. It defines which pairs are near.
func (f *finder[P]) keepNear(candidates []uint64) {
	positions, limit, found := f.grid.positions.items, f.limit, f.found
	shiftX, shiftY, shiftZ := f.shift[0], f.shift[1], f.shift[2]
	for _, c := range candidates {
		a, b := &positions[c>>32], &positions[uint32(c)]
		pair := &f.pairs[found&(batch-1)]
		pair.A, pair.B = int32(c>>32), int32(c)
		x, y := get(b, 0)-get(a, 0)+shiftX, get(b, 1)-get(a, 1)+shiftY
		set(&pair.Offset, 0, x)
		set(&pair.Offset, 1, y)
		squared := float64(x*x) + float64(y*y)
		if is3D(a) {
			z := get(b, 2) - get(a, 2) + shiftZ
			set(&pair.Offset, 2, z)
			squared += float64(z * z)
		}
		near := 0
		if squared <= limit {
			near = 1
		}
		found += near
	}
	f.found = found
}

// deliver is called for a full batch and at the end of a band, however the pairs were found.
func (f *finder[P]) deliver() {
	if found := f.found; found > 0 {
		f.found = 0
		f.visit(f.pairs[:found:found])
	}
}

package spatial

import (
	"math"
	"unsafe"

	"github.com/basalt/basalt/asm"
)

// On the vector paths, each entity is tested against a vector of candidates at once, in float32 and
// with a margin. Nearly all that pass are near. Those at the margin go to finder.keepNear, so every
// path finds the same pairs.

type sieve struct {
	usable bool
	scale  float64 // of float64 coordinates
	pass   float32 // no near pair has a greater squared distance in the test
	sure   float64 // any pair with less in the position's own type is near
}

func (g *Grid[P]) sieveFor(radius float64) sieve {
	if isNarrow((*P)(nil)) {
		return sieve{asm.HasPairs() && radius > 1e-15 && radius < 1e15, 1, float32(radius * radius * (1 + 0x1p-20)), radius * radius * (1 - 0x1p-20)}
	}
	// Scaled coordinates are from -1 to 2, so the difference of two is out by under 2⁻²².
	scale := 1 / max(g.x.max-g.x.min, g.y.max-g.y.min)
	if is3D((*P)(nil)) {
		scale = min(scale, 1/(g.z.max-g.z.min))
	}
	pass := float64(radius*scale) + 0x1p-21
	return sieve{asm.HasPairs() && !g.far && radius > 1e-100 && radius < 1e100 && pass < 8 && scale > 0, scale, float32(pass * pass * (1 + 0x1p-20)), radius * radius * (1 - 0x1p-40)}
}

// A mesh is the room in which a finder sifts.
type mesh struct {
	own    [3][mostOwn]float32
	others [3][mostOthers + asm.Overrun]float32
	a, b   [batch + mostOthers + asm.Overrun]int32
	line   [2]int32
	search asm.PairSearch
}

const mostOwn, mostOthers = 256, 1024

// sift is list for a whole line with no shift.
func (f *finder[P]) sift(own, other []int32, ahead bool) {
	if f.mesh == nil {
		f.mesh = new(mesh)
	}
	cells := f.grid.cellOfAll.items
	for first, last := int(own[0]), int(own[len(own)-1]); first < last; {
		from, _ := candidatesOf(first, int(cells[first])-f.firstCell, f.reachX, other, ahead)
		end, to := 0, math.MaxInt
		for n := min(mostOwn, last-first); to-from > mostOthers && n > 0; n /= 2 {
			end = first + n
			_, to = candidatesOf(end-1, int(cells[end-1])-f.firstCell, f.reachX, other, ahead)
		}
		if f.measure(); to-from > mostOthers {
			f.siftCrowd(first, from, to)
		} else if from < to {
			f.siftRun(first, end, from, to, other, ahead)
		}
		first = end
	}
}

// siftCrowd pairs one entity with more candidates than the mesh holds, by taking each part of
// them as a line of one cell.
func (f *finder[P]) siftCrowd(a, from, to int) {
	firstCell := f.firstCell
	f.firstCell = int(f.grid.cellOfAll.items[a])
	for ; from < to; from += mostOthers {
		f.mesh.line = [2]int32{int32(from), int32(min(from+mostOthers, to))}
		f.siftRun(a, a+1, from, int(f.mesh.line[1]), f.mesh.line[:], false)
	}
	f.firstCell = firstCell
}

func (f *finder[P]) siftRun(first, end, from, to int, other []int32, ahead bool) {
	m, g := f.mesh, f.grid
	f.split(m.own[0][:], m.own[1][:], m.own[2][:], g.positions.items[first:end])
	f.split(m.others[0][:], m.others[1][:], m.others[2][:], g.positions.items[from:to])
	s := &m.search
	*s = asm.PairSearch{
		Starts: &other[0], A: &m.a[0], B: &m.b[0], End: end, FirstOther: from, FirstCell: f.firstCell,
		LineLen: len(other) - 1, Reach: f.reachX, Enough: batch, Limit: f.pass,
		Dense: (to-from)*(2*f.reachX+1) > 5*(int(g.cellOfAll.items[end-1]-g.cellOfAll.items[first])+2*f.reachX+1),
	}
	if ahead {
		s.Ahead = 1
	}
	for next := first; next < end; {
		for axis := range 2 {
			s.Own[axis], s.Others[axis] = &m.own[axis][next-first], &m.others[axis][0]
		}
		if is3D((*P)(nil)) {
			s.Own[2], s.Others[2] = &m.own[2][next-first], &m.others[2][0]
		}
		s.First, s.Cells, s.Count = next, &g.cellOfAll.items[next], 0
		next = asm.NearPairs(s)
		f.keepSifted(m.a[:s.Count], m.b[:s.Count])
	}
}

func (f *finder[P]) split(x, y, z []float32, positions []P) {
	switch n, flat, narrow := len(positions), !is3D((*P)(nil)), isNarrow((*P)(nil)); {
	case flat && narrow:
		splitFlat32(x[:n], y[:n], view[[2]float32](positions))
	case flat:
		splitFlat64(x[:n], y[:n], view[[2]float64](positions), &f.grid.rulers, f.scale)
	case narrow:
		splitSolid32(x[:n], y[:n], z[:n], view[[3]float32](positions))
	default:
		splitSolid64(x[:n], y[:n], z[:n], view[[3]float64](positions), &f.grid.rulers, f.scale)
	}
}

func (f *finder[P]) keepSifted(a, b []int32) {
	for len(a) > 0 {
		n := min(len(a), batch-f.found)
		var sure int
		if isNarrow((*P)(nil)) {
			sure = fillSure(f.pairs[f.found:][:n], a, b, f.grid.positions.items, float32(f.sure))
		} else {
			sure = fillSure(f.pairs[f.found:][:n], a, b, f.grid.positions.items, f.sure)
		}
		if f.found += sure; sure < n {
			f.shift = [3]float64{}
			f.keepNear([]uint64{uint64(a[sure])<<32 | uint64(b[sure])})
			sure++
		}
		if a, b = a[sure:], b[sure:]; f.found == batch {
			f.deliver()
		}
	}
}

// fillSure fills pairs until it meets one that may not be near. P is made of Ls, and a and b are
// indices of positions. The offsets have keepNear's bits: rounding a difference twice changes
// nothing, and adding 0 turns -0 into 0.
//
//go:noinline
func fillSure[P any, L float32 | float64](pairs []Pair[P], a, b []int32, positions []P, sure L) int {
	base, size := unsafe.Pointer(&positions[0]), unsafe.Sizeof(positions[0])
	a, b = a[:len(pairs)], b[:len(pairs)]
	for i := range pairs {
		pair, indexA, indexB := &pairs[i], a[i], b[i]
		from, to := unsafe.Add(base, uintptr(uint32(indexA))*size), unsafe.Add(base, uintptr(uint32(indexB))*size)
		x, y := (*[2]L)(to)[0]-(*[2]L)(from)[0]+0, (*[2]L)(to)[1]-(*[2]L)(from)[1]+0
		offset := (*[2]L)(unsafe.Pointer(&pair.Offset))
		pair.A, pair.B, offset[0], offset[1] = indexA, indexB, x, y
		squared := x*x + y*y
		if size%12 == 0 {
			z := (*[3]L)(to)[2] - (*[3]L)(from)[2] + 0
			(*[3]L)(unsafe.Pointer(&pair.Offset))[2] = z
			squared += z * z
		}
		if !(squared < sure) {
			return i
		}
	}
	return len(pairs)
}

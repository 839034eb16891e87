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

// sift is list for a whole line with no shift.
func (f *finder[P]) sift(own, other []int32, ahead bool) {
	if f.mesh == nil {
		f.mesh = new(asm.PairSearch)
	}
	// The vector code takes the cells that reach no further than the line does.
	cells, lineLen := f.grid.cellOfAll.items, len(own)-1
	inner, outer := own[min(f.reachX, lineLen)], own[max(lineLen-f.reachX, min(f.reachX, lineLen))]
	f.list(own[0], inner, other, 0, ahead, [3]float64{})
	for first, end := int(inner), 0; first < int(outer); first = end {
		from, to := int(other[int(cells[first])-f.firstCell-f.reachX]), math.MaxInt
		for n := min(asm.MostPoints, int(outer)-first); to-from > asm.MostCandidates && n > 0; n /= 2 {
			end = first + n
			to = int(other[int(cells[end-1])-f.firstCell+f.reachX+1])
		}
		if to-from > asm.MostCandidates { // a crowd
			f.list(int32(first), int32(end), other, 0, ahead, [3]float64{})
		} else if from < to {
			f.measure()
			f.siftRun(first, end, from, to, other, ahead)
		}
	}
	f.list(outer, own[lineLen], other, 0, ahead, [3]float64{})
}

func (f *finder[P]) siftRun(first, end, from, to int, other []int32, ahead bool) {
	m, positions, cells := f.mesh, f.grid.positions.items, f.grid.cellOfAll.items
	f.split(m.Candidates[0][:], m.Candidates[1][:], m.Candidates[2][:], positions[from:to])
	if m.After = -asm.MostPoints; !ahead {
		f.split(m.Points[0][:], m.Points[1][:], m.Points[2][:], positions[first:end])
	} else {
		m.After = first + 1 - from
		for axis := range m.Points {
			copy(m.Points[axis][:], m.Candidates[axis][first-from:end-from])
		}
	}
	m.Cells, m.Starts, m.Low, m.High = &cells[first], &other[0], -f.reachX-f.firstCell, f.reachX+1-f.firstCell
	m.FirstCandidate, m.Limit, m.Solid = from, f.pass, is3D((*P)(nil))
	width, each := float64(2*f.reachX+1), 5.0
	if ahead {
		each *= 2
	}
	m.Dense = float64(to-from)*width > each*(float64(cells[end-1]-cells[first])+width)
	for m.Next, m.End = 0, end-first; m.Next < m.End; {
		asm.NearPairs(m)
		f.keepSifted(m.Pairs[:m.Count], uint32(first), uint32(from))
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

func (f *finder[P]) keepSifted(sifted []uint32, firstA, firstB uint32) {
	for positions := f.grid.positions.items; len(sifted) > 0; {
		n := min(len(sifted), batch-f.found)
		var sure int
		if isNarrow((*P)(nil)) {
			sure = fillSure(f.pairs[f.found:][:n], sifted, &positions[0], firstA, firstB, float32(f.sure))
		} else {
			sure = fillSure(f.pairs[f.found:][:n], sifted, &positions[0], firstA, firstB, f.sure)
		}
		if f.found += sure; sure < n {
			f.shift = [3]float64{}
			f.keepNear([]uint64{uint64(firstA+sifted[sure]>>16)<<32 | uint64(firstB+sifted[sure]&0xffff)})
			sure++
		}
		if sifted = sifted[sure:]; f.found == batch {
			f.deliver()
		}
	}
}

// fillSure fills pairs until it meets one that may not be near. P is made of Ls, and sifted is
// within positions. The offsets have keepNear's bits: rounding a difference twice changes
// nothing, and adding 0 turns -0 into 0.
//
//go:noinline
func fillSure[P any, L float32 | float64](pairs []Pair[P], sifted []uint32, positions *P, firstA, firstB uint32, sure L) int {
	base, size := unsafe.Pointer(positions), unsafe.Sizeof(*positions)
	for i, places := range sifted[:len(pairs)] {
		pair, a, b := &pairs[i], firstA+places>>16, firstB+places&0xffff
		from, to := unsafe.Add(base, uintptr(a)*size), unsafe.Add(base, uintptr(b)*size)
		x, y := (*[2]L)(to)[0]-(*[2]L)(from)[0]+0, (*[2]L)(to)[1]-(*[2]L)(from)[1]+0
		offset := (*[2]L)(unsafe.Pointer(&pair.Offset))
		pair.A, pair.B, offset[0], offset[1] = int32(a), int32(b), x, y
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

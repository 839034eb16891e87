package spatial

import (
	"fmt"
	"math"
)

// Hit is where a moving circle or ball first touches an entity.
type Hit struct {
	// Index is the entity's, or -1 if there is none.
	Index int
	// Along is how far it had come, from 0 at the start to 1 at the end.
	Along float64
}

// FirstHit returns the first entity that comes within radius of a point which moves in a straight
// line, among those that accept takes. Of two at once, it takes the lower index. accept is as in
// [Grid.Nearest].
//
// In a periodic grid the point goes the shortest way round, and it panics unless radius is under a
// quarter of each side.
func (g *Grid[P]) FirstHit(from, to P, radius float64, accept func(index int) bool) Hit {
	g.checkHitRadius(radius)
	return g.firstHit(&from, &to, radius, filter{one: accept})
}

// FirstHitAll is [Grid.FirstHit] for each row of from and to, on the world's workers. It panics if
// the three slices differ in length.
func (g *Grid[P]) FirstHitAll(dst []Hit, from, to []P, radius float64, accept func(row, index int) bool) {
	if g.checkHitRadius(radius); len(from) != len(dst) || len(to) != len(dst) {
		panic(fmt.Sprintf("spatial: FirstHitAll needs slices of one length, not %d, %d and %d", len(dst), len(from), len(to)))
	}
	g.query.World().ParallelRange(len(dst), searchesPerTask, func(start, end int) {
		for row := start; row < end; row++ {
			dst[row] = g.firstHit(&from[row], &to[row], radius, filter{all: accept, row: row})
		}
	})
}

func (g *Grid[P]) checkHitRadius(radius float64) {
	if g.checkOpen(); g.x.period > 0 && 2*radius >= min(g.x.half, g.y.half, g.z.half) {
		panic(fmt.Sprintf("spatial: FirstHit needs a radius under a quarter of each side of a periodic grid, not %v", radius))
	}
}

// firstHit searches the segment in pieces a few cells long, until it has a hit that no later
// piece can better. A hit is worked out from the whole segment, so it does not depend on them.
func (g *Grid[P]) firstHit(from, to *P, radius float64, accept filter) Hit {
	x, y, z, okFrom := g.center(from, radius)
	dx, dy, dz, okTo := g.center(to, radius)
	dx, dy, dz = g.x.shortest(dx-x), g.y.shortest(dy-y), g.z.shortest(dz-z)
	length, limit := float64(dx*dx)+float64(dy*dy)+float64(dz*dz), radius*radius
	best := Hit{-1, math.Inf(1)}
	if !okFrom || !okTo || length > math.MaxFloat64 {
		return Hit{Index: -1}
	}
	pieces, share := 1, 1.0
	if longest := 2*g.x.width + radius; length > longest*longest {
		pieces = int(min(math.Ceil(math.Sqrt(length)/longest), float64(max(g.x.cells, g.y.cells, g.z.cells))))
		share = 1 / float64(pieces)
	}
	var r runs
	for piece := 0; piece < pieces && best.Along >= float64(piece-1)*share; piece++ {
		middle, reach := (float64(piece)+0.5)*share, radius+g.drift
		r.xs, r.ys, r.zs = g.x.swept(x, dx, middle, share, reach), g.y.swept(y, dy, middle, share, reach), cover{0, 1, 1, 1}
		if is3D(from) {
			r.zs = g.z.swept(z, dz, middle, share, reach)
		}
		for g.begin(&r); r.next(); {
			for i, positions := r.start, g.positions.items[:r.end]; i < len(positions); i++ {
				p := &positions[i]
				ox, oy, oz := g.x.beside(get(p, 0)-x, dx), g.y.beside(get(p, 1)-y, dy), 0.0
				if is3D(p) {
					oz = g.z.beside(get(p, 2)-z, dz)
				}
				// The distance from the line rules out most, with one branch that is easy to predict.
				ahead, squared := float64(ox*dx)+float64(oy*dy)+float64(oz*dz), float64(ox*ox)+float64(oy*oy)+float64(oz*oz)
				chord := float64(ahead*ahead) - float64(length*(squared-limit))
				if chord < 0 {
					continue
				}
				along := 0.0
				if squared > limit {
					along = (ahead - math.Sqrt(chord)) / length
				}
				if (squared <= limit || ahead > 0 && along <= 1) && (along < best.Along || along == best.Along && i < best.Index) && accept.accepts(i) {
					best = Hit{i, max(along, 0)}
				}
			}
		}
	}
	if best.Index < 0 {
		return Hit{Index: -1}
	}
	return best
}

// swept returns the cells within radius of a piece of the way from x to x+d. The margin is for the
// rounding of chord, which loses half of its digits.
func (a *axis) swept(x, d, middle, share, radius float64) cover {
	if x += float64(d * middle); a.period > 0 {
		x = a.wrap(x)
	}
	return a.around(x, float64(math.Abs(d)*(float64(share*0.5)+0x1p-20))+float64(radius*(1+0x1p-20)))
}

// beside returns the image of an offset that is nearest to the middle of the way d.
func (a *axis) beside(offset, d float64) float64 {
	if past := offset - float64(d*0.5); math.Abs(past) > a.half {
		return offset - math.Copysign(a.period, past)
	}
	return offset
}

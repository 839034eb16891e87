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
	if accept == nil {
		return g.firstHit(&from, &to, radius, filter{})
	}
	return g.firstHit(&from, &to, radius, filter{all: func(_, index int) bool { return accept(index) }})
}

// FirstHitAll is [Grid.FirstHit] for each row of from and to, on the world's workers. It panics if
// the three slices differ in length.
func (g *Grid[P]) FirstHitAll(dst []Hit, from, to []P, radius float64, accept func(row, index int) bool) {
	if g.checkHitRadius(radius); len(from) != len(dst) || len(to) != len(dst) {
		panic(fmt.Sprintf("spatial: FirstHitAll needs slices of one length, not %d, %d and %d", len(dst), len(from), len(to)))
	}
	g.query.World().ParallelRange(len(dst), searchesPerTask, func(start, end int) {
		if !is3D((*P)(nil)) {
			var net dragnet
			for ; start < end; start += netRows {
				g.firstHits(&net, dst[start:min(start+netRows, end)], from[start:], to[start:], radius, accept, start)
			}
		}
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
	s := sweep{limit: radius * radius, scale: 1, best: Hit{Index: -1}, filter: accept}
	if !is3D(from) {
		if b, short := g.shortWay(&s.way, from, to, radius); short {
			for row := b.bottom * g.x.cells; row < b.top*g.x.cells; row += g.x.cells {
				g.sweepRun(&s, int(g.starts.items[row+b.left]), int(g.starts.items[row+b.right]), false)
			}
			return s.best
		}
	}
	x, y, z, okFrom := g.center(from, radius)
	dx, dy, dz, okTo := g.center(to, radius)
	dx, dy, dz = g.x.shortest(dx-x), g.y.shortest(dy-y), g.z.shortest(dz-z)
	if !okFrom || !okTo || !finite(dx, dy, dz) {
		return s.best
	}
	if max(math.Abs(dx), math.Abs(dy), math.Abs(dz)) > 0x1p300 {
		s.scale = 0x1p-750
	}
	s.x, s.y, s.z, s.dx, s.dy, s.dz = x, y, z, dx*s.scale, dy*s.scale, dz*s.scale
	s.length = float64(s.dx*s.dx) + float64(s.dy*s.dy) + float64(s.dz*s.dz)
	pieces := 1
	if way, longest := math.Sqrt(s.length)/s.scale, 2*g.x.width+radius; way > longest {
		pieces = int(min(math.Ceil(way/longest), float64(max(g.x.cells, g.y.cells, g.z.cells))))
	}
	var r runs
	for piece, share := 0, 1/float64(pieces); piece < pieces && (s.best.Index < 0 || s.best.Along >= float64(piece-1)*share); piece++ {
		middle, reach := (float64(piece)+0.5)*share, radius+g.drift
		r.xs, r.ys, r.zs = g.x.swept(x, dx, middle, share, reach), g.y.swept(y, dy, middle, share, reach), cover{0, 1, 1, 1}
		if is3D(from) {
			r.zs = g.z.swept(z, dz, middle, share, reach)
		}
		for g.begin(&r); r.next(); {
			g.sweepRun(&s, r.start, r.end, g.x.period > 0)
		}
	}
	return s.best
}

// shortWay sets a flat way and returns its cells, in the usual case that it is short and clear of the edges.
func (g *Grid[P]) shortWay(w *way, from, to *P, radius float64) (b box, short bool) {
	w.x, w.y = get(from, 0), get(from, 1)
	w.dx, w.dy = get(to, 0)-w.x, get(to, 1)-w.y
	w.length = float64(w.dx*w.dx) + float64(w.dy*w.dy)
	reach := float64((radius + g.drift) * (1 + 0x1p-20))
	b.left, b.right = g.x.inside(w.x+float64(w.dx*0.5), float64(math.Abs(w.dx)*(0.5+0x1p-20))+reach)
	b.bottom, b.top = g.y.inside(w.y+float64(w.dy*0.5), float64(math.Abs(w.dy)*(0.5+0x1p-20))+reach)
	return b, radius >= 0 && b.left < b.right && b.bottom < b.top &&
		w.length <= 4*g.x.width*g.x.width && w.length <= g.x.half*g.x.half && w.length <= g.y.half*g.y.half
}

// way leads by d from a point.
type way struct {
	x, y, z, dx, dy, dz float64
	length              float64 // squared
}

// sweep is a search along a way.
type sweep struct {
	way
	limit float64 // the radius, squared
	scale float64 // of d, so that an endless ray does not overflow
	best  Hit
	filter
}

func (g *Grid[P]) sweepRun(s *sweep, start, end int, seam bool) {
	for i, positions := start, g.positions.items[:end]; i < len(positions); i++ {
		p := &positions[i]
		x, y := get(p, 0)-s.x, get(p, 1)-s.y
		if seam {
			x, y = g.x.beside(x, s.dx), g.y.beside(y, s.dy)
		}
		ahead, squared := float64(x*s.dx)+float64(y*s.dy), float64(x*x)+float64(y*y)
		across := float64(x*s.dy) - float64(y*s.dx)
		aside := float64(across * across) // the squared distance from the line, times length
		if is3D(p) {
			z := g.z.beside(get(p, 2)-s.z, s.dz)
			acrossX, acrossY := float64(y*s.dz)-float64(z*s.dy), float64(z*s.dx)-float64(x*s.dz)
			ahead, squared, aside = ahead+float64(z*s.dz), squared+float64(z*z), aside+float64(acrossX*acrossX)+float64(acrossY*acrossY)
		}
		// This rules out most, with one branch that is easy to predict.
		chord := float64(s.length*s.limit) - aside
		if chord < 0 && squared > s.limit {
			continue
		}
		along := 0.0
		if squared > s.limit {
			if along = max(0, (ahead-math.Sqrt(chord))/s.length*s.scale); !(ahead > 0 && along <= 1) {
				continue
			}
		}
		if (s.best.Index < 0 || along < s.best.Along || along == s.best.Along && i < s.best.Index) && s.accepts(i) {
			s.best = Hit{i, along}
		}
	}
}

// swept returns the cells within radius of a piece of the way from x to x+d. The margins are
// for rounding.
func (a *axis) swept(x, d, middle, share, radius float64) cover {
	if x += float64(d * middle); a.period > 0 {
		x = a.wrap(x)
	}
	cells, _ := a.around(x, float64(math.Abs(d)*(float64(share*0.5)+0x1p-20))+float64(radius*(1+0x1p-20)))
	return cells
}

// beside returns the image of an offset that is nearest to the middle of the way d.
func (a *axis) beside(offset, d float64) float64 {
	if past := offset - float64(d*0.5); math.Abs(past) > a.half {
		return offset - math.Copysign(a.period, past)
	}
	return offset
}

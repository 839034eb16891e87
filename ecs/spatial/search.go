package spatial

import "iter"

// InCell returns the indices, from start up to end, of the entities in the cell
// that p belongs to.
func (g *Grid[P]) InCell(p P) (start, end int) {
	g.checkOpen()
	if x, y, z := load(&p); !g.x.holds(x) || !g.y.holds(y) || !g.z.holds(z) {
		if !finite(x, y, z) {
			return 0, 0
		}
		p = g.wrapped(p)
	}
	cell := g.cellOf(p)
	return int(g.starts.items[cell]), int(g.starts.items[cell+1])
}

// InRadius yields, in ascending order, the index of each entity at most radius
// from center, and the offset from center to it. In a periodic grid that is the
// shortest way round. A negative or NaN radius finds nothing.
func (g *Grid[P]) InRadius(center P, radius float64) iter.Seq2[int, P] {
	return func(yield func(int, P) bool) {
		var s radiusSearch[P]
		for s.begin(g, center, radius); s.next(); {
			for k := range s.found {
				if hit := &s.hits[k&(len(s.hits)-1)]; !yield(hit.index, hit.offset) {
					return
				}
			}
		}
	}
}

// A radiusSearch finds some entities at a time, so that it needs no branch on their distance.
type radiusSearch[P any] struct {
	grid    *Grid[P]
	x, y, z float64
	limit   float64
	runs
	found int
	hits  [32]struct {
		index  int
		offset P
	}
}

func (s *radiusSearch[P]) begin(g *Grid[P], center P, radius float64) {
	var ok bool
	if s.x, s.y, s.z, ok = g.center(&center, radius); ok {
		s.grid, s.limit = g, radius*radius
		g.around(&s.runs, s.x, s.y, s.z, radius)
	}
}

func (s *radiusSearch[P]) next() bool {
	g, found, cx, cy, cz, limit := s.grid, 0, s.x, s.y, s.z, s.limit
	for found < len(s.hits)/2 && (s.start < s.end || s.runs.next()) {
		positions := g.positions.items[:min(s.end, s.start+len(s.hits)-found)]
		for i := uint(s.start); i < uint(len(positions)); i++ {
			p, hit := &positions[i], &s.hits[found&(len(s.hits)-1)]
			x, y, z := get(p, 0)-cx, get(p, 1)-cy, 0.0
			if is3D(p) {
				z = g.z.shortest(get(p, 2) - cz)
				set(&hit.offset, 2, z)
			}
			if s.seam {
				x, y = g.x.shortest(x), g.y.shortest(y)
			}
			hit.index = int(i)
			set(&hit.offset, 0, x)
			set(&hit.offset, 1, y)
			squared := float64(x*x) + float64(y*y)
			if is3D(p) {
				squared += float64(z * z)
			}
			near := 0
			if squared <= limit {
				near = 1
			}
			found += near
		}
		s.start = len(positions)
	}
	s.found = found
	return found > 0
}

// center returns the wrapped centre of a search, and whether the search can find anything.
func (g *Grid[P]) center(p *P, radius float64) (x, y, z float64, ok bool) {
	g.checkOpen()
	if x, y, z = get(p, 0), get(p, 1), 0; is3D(p) {
		z = get(p, 2)
	}
	if g.x.holds(x) && g.y.holds(y) && (!is3D(p) || g.z.holds(z)) {
		return x, y, z, radius >= 0
	}
	if !finite(x, y, z) {
		return x, y, z, false
	}
	return g.x.wrap(x), g.y.wrap(y), g.z.wrap(z), radius >= 0
}

// InBox yields, in ascending order, the index of each entity in the box from lo
// to hi, walls included. A wall may be infinite. In a periodic grid the box may
// cross the sides. It is empty unless lo <= hi on every axis.
func (g *Grid[P]) InBox(lo, hi P) iter.Seq[int] {
	return func(yield func(int) bool) { g.inBox(lo, hi, yield) }
}

func (g *Grid[P]) inBox(lo, hi P, yield func(int) bool) {
	g.checkOpen()
	x0, y0, z0 := load(&lo)
	x1, y1, z1 := load(&hi)
	if !(x0 <= x1 && y0 <= y1 && z0 <= z1) {
		return
	}
	xs, ys, zs := g.x.between(x0, x1), g.y.between(y0, y1), g.z.between(z0, z1)
	reached := func(a *axis, lo, hi float64) cover {
		if g.moved {
			margin := g.drift + float64(a.slack*a.width)
			lo, hi = lo-margin, hi+margin
		}
		return a.cover(a.between(lo, hi))
	}
	r := runs{xs: reached(&g.x, x0, x1), ys: reached(&g.y, y0, y1), zs: reached(&g.z, z0, z1)}
	for g.begin(&r); r.next(); {
		for i := r.start; i < r.end; i++ {
			p := &g.positions.items[i]
			if xs.contains(get(p, 0)) && ys.contains(get(p, 1)) && (!is3D(p) || zs.contains(get(p, 2))) && !yield(i) {
				return
			}
		}
	}
}

// runs goes through the cells of a box. Those along x are one run of indices, or two at a seam.
// The zero value has none.
type runs struct {
	start, end int
	xs, ys, zs cover
	seam       bool // the shortest way to some may be over one

	starts           []int32
	lineLen, lines   int
	line, layer, row int  // the next line along y and z, and the first cell of the last
	resuming         bool // the last line has a second run
}

func (g *Grid[P]) begin(r *runs) {
	r.starts, r.lineLen, r.lines, r.line, r.layer = g.starts.items, g.x.cells, g.y.cells, r.ys.first, r.zs.first
}

// around begins the runs of all that may be within radius of a wrapped point.
func (g *Grid[P]) around(r *runs, x, y, z, radius float64) {
	radius += g.drift
	var seamX, seamY, seamZ bool
	r.xs, seamX = g.x.around(x, radius)
	r.ys, seamY = g.y.around(y, radius)
	if r.zs = (cover{0, 1, 1, 1}); is3D((*P)(nil)) {
		r.zs, seamZ = g.z.around(z, radius)
	}
	r.seam = seamX || seamY || seamZ
	g.begin(r)
}

func (r *runs) next() bool {
	if r.resuming {
		r.start, r.end, r.resuming = int(r.starts[r.row+r.xs.resume]), int(r.starts[r.row+r.xs.end]), false
		return true
	}
	if r.layer >= r.zs.end {
		return false
	}
	r.row = (r.layer*r.lines + r.line) * r.lineLen
	r.start, r.end, r.resuming = int(r.starts[r.row+r.xs.first]), int(r.starts[r.row+r.xs.gap]), r.xs.resume < r.xs.end
	if r.line = r.ys.after(r.line); r.line >= r.ys.end {
		r.line, r.layer = r.ys.first, r.zs.after(r.layer)
	}
	return true
}

// row returns the starts of a line of cells along x, and the end of the last.
func (g *Grid[P]) row(y, z int) []int32 {
	return g.starts.items[(z*g.y.cells+y)*g.x.cells:][:g.x.cells+1]
}

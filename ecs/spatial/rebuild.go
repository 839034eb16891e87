package spatial

import (
	"fmt"
	"math"
	"sync"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/columns"
)

// Rebuild reads the positions afresh. If memory runs out, the grid is as it was.
func (g *Grid[P]) Rebuild() error {
	g.checkOpen()
	s, n := &g.sorter, 0
	s.runs = s.runs[:0]
	for c := range g.query.Chunks() {
		s.runs = append(s.runs, run[P]{positions: present(g.position.Read(c), c), entities: c.Entities(), at: n})
		n += c.Len()
	}
	if err := g.resize(n); err != nil {
		return fmt.Errorf("spatial: a grid of %d entities: %w", n, err)
	}
	s.sort()
	g.sortEntities, g.drift, g.moved = sync.Once{}, 0, false
	return nil
}

// SortRows puts the rows of the grid's query in cell order, with [ecs.Sort]. For as long as they
// stay nearly so, Rebuild and the columns go through memory in order and share more of their work
// among the workers. It pays to call it every ten or twenty steps, from about 100,000 entities.
//
// It is a structural change, so Rebuild must follow.
func (g *Grid[P]) SortRows() error {
	g.checkOpen()
	return ecs.Sort(g.query, g.position, func(p *P) int32 {
		if !is3D(p) {
			if cell := columns.LocateFlat(&g.rulers, get(p, 0), get(p, 1)); cell >= 0 {
				return cell
			}
		}
		return int32(g.cellOf(g.wrapped(*p)))
	})
}

// oddities are the kinds of position that take searches off their quickest paths.
type oddities struct {
	outside bool    // some are outside the space
	far     bool    // some are still outside once wrapped, and by more than its size
	atTop   [3]bool // see axis.reach
}

func (o *oddities) add(other oddities) {
	o.outside, o.far = o.outside || other.outside, o.far || other.far
	for i := range o.atTop {
		o.atTop[i] = o.atTop[i] || other.atTop[i]
	}
}

// A sorter is a counting sort by cell. If the rows are nearly in order, each task takes a band of
// cells and reads only the runs that touch it. Otherwise there is one band.
type sorter[P any] struct {
	grid  *Grid[P]
	runs  []run[P]
	cells []int32 // of the matches, in the query's order
	bands int
	first [maxBands + 1]int32 // the index at which each band starts

	locate, count, place func(start, end int)
}

type run[P any] struct {
	positions   []P
	entities    []ecs.Entity
	at          int
	least, most int32 // of their cells
	oddities
}

// rowsPerTask makes light work on rows long enough to share.
const rowsPerTask = 1 << 14

// runsPerTask returns how many runs have about that many rows.
func runsPerTask(runs, rows int) int { return 1 + int(int64(runs)*rowsPerTask/int64(rows+1)) }

func (s *sorter[P]) init(g *Grid[P]) {
	s.grid = g
	s.locate = func(start, end int) {
		for i := start; i < end; i++ {
			s.locateRun(&s.runs[i])
		}
	}
	s.count = func(band, _ int) { s.first[band+1] = s.countBand(s.band(band)) }
	s.place = func(band, _ int) { s.placeBand(band) }
}

func (s *sorter[P]) sort() {
	g, w, n := s.grid, s.grid.query.World(), len(s.grid.positions.items)
	s.cells = view[int32](g.entities.items)[:n] // which are sorted later
	w.ParallelRange(len(s.runs), runsPerTask(len(s.runs), n), s.locate)

	g.oddities, s.bands = oddities{}, max(1, min(4*(w.Workers()-1), maxBands, n/rowsPerTask))
	reads := 0.0
	for i := range s.runs {
		r := &s.runs[i]
		g.oddities.add(r.oddities)
		reads += float64(len(r.positions)) * float64(r.most-r.least) * float64(s.bands) / float64(g.cells())
	}
	if reads > float64(n) {
		s.bands = 1
	}
	w.ParallelRange(s.bands, 1, s.count)
	for band := range s.bands {
		s.first[band+1] += s.first[band]
	}
	w.ParallelRange(s.bands, 1, s.place)
}

func (s *sorter[P]) locateRun(r *run[P]) {
	g, cells := s.grid, s.cells[r.at:][:len(r.positions)]
	copy(g.unsorted.items[r.at:], r.entities)
	r.least, r.most = columns.Locate(cells, r.positions, &g.rulers)
	if r.least >= 0 {
		return
	}
	least, most := int32(math.MaxInt32), r.most
	for i, cell := range cells {
		if cell < 0 {
			cell = int32(g.locateOdd(r.positions[i], &r.oddities))
			cells[i], most = cell, max(most, cell)
		}
		least = min(least, cell)
	}
	r.least, r.most = least, most
}

func (g *Grid[P]) locateOdd(p P, o *oddities) int {
	if !g.holds(&p) {
		p, o.outside = g.wrapped(p), true
	}
	if x, y, z := load(&p); finite(x, y, z) {
		o.add(oddities{far: g.x.far(x) || g.y.far(y) || g.z.far(z), atTop: [3]bool{g.x.atTop(x), g.y.atTop(y), g.z.atTop(z)}})
	}
	return g.cellOf(p)
}

// band returns a band's first cell, and a counter for each of its cells. That of cell c is
// starts[c+1], so placing its entities leaves the start of c+1 there.
func (s *sorter[P]) band(band int) (first int32, counters []int32) {
	cells := int64(s.grid.cells() + 1)
	start, end := cells*int64(band)/int64(s.bands), cells*int64(band+1)/int64(s.bands)
	return int32(start), s.grid.starts.items[start+1 : end+1]
}

func (r *run[P]) touches(first int32, cells int) bool {
	return r.most >= first && int(r.least-first) < cells
}

func (s *sorter[P]) countBand(first int32, counters []int32) (total int32) {
	clear(counters)
	for i := range s.runs {
		if r := &s.runs[i]; r.touches(first, len(counters)) {
			total += count(counters, first, s.cells[r.at:][:len(r.positions)])
		}
	}
	return total
}

//go:noinline
func count(counters []int32, first int32, cells []int32) (total int32) {
	for _, cell := range cells {
		if c := uint(uint32(cell - first)); c < uint(len(counters)) {
			counters[c]++
			total++
		}
	}
	return total
}

func (s *sorter[P]) placeBand(band int) {
	g := s.grid
	first, counters := s.band(band)
	sum := s.first[band]
	for c, count := range counters {
		counters[c], sum = sum, sum+count
	}
	for i := range s.runs {
		r := &s.runs[i]
		if !r.touches(first, len(counters)) {
			continue
		}
		cells, indices := s.cells[r.at:][:len(r.positions)], g.indices.items[r.at:]
		place(g.positions.items, g.cellOfAll.items, indices, counters, first, cells, r.positions)
		for row := 0; r.outside && g.x.period > 0 && row < len(cells); row++ {
			if p := &r.positions[row]; uint32(cells[row]-first) < uint32(len(counters)) && !g.holds(p) {
				g.positions.items[indices[row]] = g.wrapped(*p)
			}
		}
	}
}

// place takes two loops, since stores whose addresses wait for a counter would make one nearly twice as slow.
//
//go:noinline
func place[P any](sorted []P, sortedCells, indices, counters []int32, first int32, cells []int32, positions []P) {
	sortedCells, indices, positions = sortedCells[:len(sorted)], indices[:len(cells)], positions[:len(cells)]
	for row, cell := range cells {
		if c := uint(uint32(cell - first)); c < uint(len(counters)) {
			i := counters[c]
			counters[c], indices[row] = i+1, i
		}
	}
	for row, cell := range cells {
		if uint(uint32(cell-first)) < uint(len(counters)) {
			i := indices[row]
			sorted[i], sortedCells[i] = positions[row], cell
		}
	}
}

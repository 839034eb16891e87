package spatial

import (
	"fmt"
	"sync"
	"sync/atomic"
)

// Pair is two entities that are near each other.
type Pair[P any] struct {
	// A and B are indices in cell order.
	A, B int32
	// Offset leads from A to B, in a periodic grid the shortest way round.
	Offset P
}

// MaxPairs is the most pairs in a batch.
const MaxPairs = 512

// Pairs finds every two entities at most radius apart, once, and hands them to
// visit in batches that are valid during the call. It is much faster than
// [Grid.InRadius] around each entity, and finds the same. A kernel can take a batch,
// which has at most [MaxPairs], and is the same on any CPU and number of workers.
//
// visit runs on the world's workers, as the body of [ecs.Query.Parallel] does.
// Calls that run at the same time share no entity, so visit may write the values
// of both A and B in a [Column]. Each entity meets its pairs in a fixed order.
//
// One goroutine at a time may call Pairs. A negative or NaN radius finds nothing.
// In a periodic grid, it panics unless radius is under half of each side.
func (g *Grid[P]) Pairs(radius float64, visit func(pairs []Pair[P])) {
	g.checkOpen()
	if g.moved {
		panic("spatial: Pairs needs a Rebuild after Move")
	}
	if !(radius >= 0) {
		return
	}
	for _, a := range [...]*axis{&g.x, &g.y, &g.z} {
		if a.period > 0 && radius >= a.period/2 {
			panic(fmt.Sprintf("spatial: Pairs needs a radius under half of the period %v, not %v; use InRadius", a.period, radius))
		}
	}
	if len(g.positions.items) > 1 {
		g.pairs.run(radius, visit)
	}
}

// pairSearch cuts the last axis into bands at least one radius thick. Entities
// look only forwards, into their own band and the next, so all the even bands can
// be searched at once, and then all the odd ones.
type pairSearch[P any] struct {
	grid    *Grid[P]
	search  func(start, end int)
	finders sync.Pool
	running atomic.Bool

	visit                  func([]Pair[P])
	limit                  float64 // the radius squared
	reachX, reachY, reachZ int
	layers, bands, parity  int
	sieve
}

const maxBands = 64

func (s *pairSearch[P]) init(g *Grid[P]) {
	s.grid, s.search = g, s.searchBands
	s.finders.New = func() any { return &finder[P]{pairSearch: s} }
}

func (s *pairSearch[P]) run(radius float64, visit func([]Pair[P])) {
	if s.running.Swap(true) {
		panic("spatial: Pairs is already running on this grid")
	}
	defer s.running.Store(false)
	g := s.grid
	s.visit, s.limit, s.sieve = visit, radius*radius, g.sieveFor(radius)
	s.reachX, s.reachY, s.reachZ = g.x.reach(radius, g.atTop[0]), g.y.reach(radius, g.atTop[1]), g.z.reach(radius, g.atTop[2])
	layers, reach := g.y.cells, s.reachY
	if is3D((*P)(nil)) {
		layers, reach = g.z.cells, s.reachZ
	}
	// An even number, since the last band of a periodic grid looks into the first.
	s.layers, s.bands = layers, max(1, min(maxBands, layers/max(1, reach))&^1)
	for s.parity = range min(2, s.bands) {
		const entitiesPerTask = 1024
		g.query.World().ParallelRange((s.bands+1)/2, 1+s.bands*entitiesPerTask/len(g.positions.items), s.search)
	}
}

func (s *pairSearch[P]) searchBands(start, end int) {
	f, g := s.finders.Get().(*finder[P]), s.grid
	for band := int64(2*start + s.parity); band < int64(2*end); band += 2 {
		for layer := band * int64(s.layers) / int64(s.bands); layer < (band+1)*int64(s.layers)/int64(s.bands); layer++ {
			if !is3D((*P)(nil)) {
				f.searchRow(int(layer), 0)
				continue
			}
			for y := range g.y.cells {
				f.searchRow(y, int(layer))
			}
		}
		f.measure()
		f.deliver()
	}
	s.finders.Put(f)
}

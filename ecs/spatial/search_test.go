package spatial_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/spatial"
	"github.com/basalt/basalt/simd"
)

type (
	vec2  struct{ X, Y float64 }
	point [3]float64 // any position, to the brute-force search
)

// shape converts one type of position to and from a point.
type shape[P any] struct {
	axes int
	to   func(point) P
	from func(P) point
}

var flat = shape[vec2]{2, func(p point) vec2 { return vec2{p[0], p[1]} }, func(p vec2) point { return point{p.X, p.Y} }}

func onEachPath(t *testing.T, test func(t *testing.T)) {
	defer simd.Use(simd.Running())
	for _, path := range simd.Paths() {
		require.NoError(t, simd.Use(path))
		t.Run(path.String(), test)
	}
}

func TestSearchesAgreeWithBruteForce(t *testing.T) { onEachPath(t, allShapesAgree) }

func allShapesAgree(t *testing.T) {
	agrees(t, flat)
	agrees(t, shape[point]{3, func(p point) point { return p }, func(p point) point { return p }})
	agrees(t, shape[[2]float32]{2,
		func(p point) [2]float32 { return [2]float32{float32(p[0]), float32(p[1])} },
		func(p [2]float32) point { return point{float64(p[0]), float64(p[1])} }})
	agrees(t, shape[[3]float32]{3,
		func(p point) [3]float32 { return [3]float32{float32(p[0]), float32(p[1]), float32(p[2])} },
		func(p [3]float32) point { return point{float64(p[0]), float64(p[1]), float64(p[2])} }})
}

// A scene has coordinates in quarters, so brute force is exact and many
// entities lie just on a wall or a radius.
type scene[P any] struct {
	shape[P]
	*rand.Rand
	min, size point
	periodic  bool
	grid      *spatial.Grid[P]
	points    []point // in cell order, not wrapped
}

func (s *scene[P]) anywhere() (p point) {
	periods := []int{0, 0, 0, 0, 0, 0, 1, -1, 3}
	for a := range s.axes {
		p[a] = s.min[a] + float64(s.IntN(4*int(s.size[a])+1))/4 + s.size[a]*float64(periods[s.IntN(len(periods))])
	}
	if s.IntN(20) == 0 {
		p[s.IntN(s.axes)] = []float64{math.NaN(), math.Inf(1), math.Inf(-1)}[s.IntN(3)]
	}
	return p
}

// squared is NaN or +Inf if either point is not finite.
func (s *scene[P]) squared(from, to point) (sum float64) {
	for a := range s.axes {
		d := to[a] - from[a]
		if s.periodic {
			d -= s.size[a] * math.Round(d/s.size[a])
		}
		sum += d * d
	}
	return sum
}

func (s *scene[P]) finite(p point) bool { return s.squared(p, p) == 0 }

func (s *scene[P]) checkOffset(t *testing.T, from, to point, offset P) {
	d := s.from(offset)
	if s.squared(point{from[0] + d[0], from[1] + d[1], from[2] + d[2]}, to) != 0 || d[0]*d[0]+d[1]*d[1]+d[2]*d[2] != s.squared(from, to) {
		t.Errorf("%v is not the shortest way from %v to %v", offset, from, to)
	}
}

func (s *scene[P]) where(test func(point) bool) (indices []int) {
	for i, p := range s.points {
		if s.finite(p) && test(p) {
			indices = append(indices, i)
		}
	}
	return indices
}

func agrees[P any](t *testing.T, sh shape[P]) {
	for seed := range uint64(20) {
		t.Run(fmt.Sprintf("%T/%d", *new(P), seed), func(t *testing.T) {
			s := &scene[P]{shape: sh, Rand: rand.New(rand.NewPCG(seed, 0)), periodic: seed%2 == 0}
			var far point
			for a := range s.axes {
				s.min[a], s.size[a] = float64(s.IntN(20)-10), float64(3+s.IntN(14))
				far[a] = s.min[a] + s.size[a]
			}
			w := newWorld(t)
			pos := ecs.ComponentOf[P](w)
			q := w.Query(pos)
			s.grid = newGrid(t, q, pos, spatial.Config[P]{Min: s.to(s.min), Max: s.to(far), CellSize: []float64{0.5, 1, 1.7, 4, 100}[seed%5], Periodic: s.periodic})
			for _, n := range []int{120, 0, 30} {
				q.Despawn()
				for range n {
					w.Spawn(pos.With(s.to(s.anywhere())))
				}
				require.NoError(t, s.grid.Rebuild())
				require.Len(t, slices.Compact(slices.Sorted(slices.Values(s.grid.Entities()))), n)
				s.points = nil
				for _, e := range s.grid.Entities() {
					s.points = append(s.points, s.from(*pos.Get(e)))
				}
				for range 12 {
					s.checkRadius(t)
					s.checkBox(t)
					s.checkNearest(t)
					s.checkHit(t)
				}
				s.checkCells(t)
				s.checkPairs(t, 0)
				s.checkPairs(t, 1)
				s.checkPairs(t, slices.Min(s.size[:s.axes])/2-0.1)
				if !s.periodic {
					s.checkPairs(t, math.Inf(1))
				}
				for range min(n, 8) {
					s.moveSome()
					s.checkRadius(t)
					s.checkBox(t)
					s.checkNearest(t)
					s.checkHit(t)
				}
			}
		})
	}
}

func (s *scene[P]) checkRadius(t *testing.T) {
	center, radius := s.anywhere(), []float64{0, 1.25, 2, 5, 30, math.Inf(1), -1, math.NaN()}[s.IntN(8)]
	var got []int
	for i, offset := range s.grid.InRadius(s.to(center), radius) {
		got = append(got, i)
		s.checkOffset(t, center, s.points[i], offset)
	}
	require.Equal(t, s.where(func(p point) bool { return s.finite(center) && math.Sqrt(s.squared(center, p)) <= radius }), got, "%v around %v", radius, center)
}

func (s *scene[P]) checkBox(t *testing.T) {
	lo, hi := s.anywhere(), point{}
	for a := range s.axes {
		hi[a] = lo[a] + float64(s.IntN(60)-2)/4
		if math.IsInf(lo[a], 0) {
			lo[a], hi[a] = math.Inf(-1), 2
		}
	}
	require.Equal(t, s.where(func(p point) bool {
		for a := range s.axes {
			if s.periodic { // take the last image that is not past hi
				p[a] += s.size[a] * math.Floor((hi[a]-p[a])/s.size[a])
			}
			if !(p[a] >= lo[a] && p[a] <= hi[a]) {
				return false
			}
		}
		return true
	}), slices.Collect(s.grid.InBox(s.to(lo), s.to(hi))), "%v to %v", lo, hi)
}

func (s *scene[P]) checkCells(t *testing.T) {
	for i, p := range s.points {
		start, end := s.grid.InCell(s.to(p))
		require.Equal(t, s.finite(p), start <= i && i < end, p)
	}
}

func (s *scene[P]) checkPairs(t *testing.T, radius float64) {
	var lock sync.Mutex
	var got, want []int
	s.grid.Pairs(radius, func(pairs []spatial.Pair[P]) {
		lock.Lock()
		defer lock.Unlock()
		for _, p := range pairs {
			got = append(got, int(min(p.A, p.B)<<16|max(p.A, p.B)))
			s.checkOffset(t, s.points[p.A], s.points[p.B], p.Offset)
		}
	})
	for a, from := range s.points {
		for b := a + 1; b < len(s.points); b++ {
			if d := s.squared(from, s.points[b]); d <= radius*radius && !math.IsInf(d, 0) {
				want = append(want, a<<16|b)
			}
		}
	}
	slices.Sort(got)
	require.True(t, slices.Equal(want, got), "radius %v: want %d pairs, got %d", radius, len(want), len(got))
}

// crowd returns a rebuilt periodic grid of several chunks of entities.
func crowd(t testing.TB, workers int) (*ecs.Query, ecs.Component[vec2], *spatial.Grid[vec2]) {
	w := newWorld(t, ecs.WithWorkers(workers))
	pos, r := ecs.ComponentOf[vec2](w), rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		w.Spawn(pos.With(vec2{float64(r.IntN(99_000)) / 1000, float64(r.IntN(99_000)) / 1000}))
	}
	q := w.Query(pos)
	grid := newGrid(t, q, pos, spatial.Config[vec2]{Max: vec2{99, 99}, CellSize: 1, Periodic: true})
	require.NoError(t, grid.Rebuild())
	return q, pos, grid
}

func TestOrderIsTheSameOnAnyWorkersAndPlatform(t *testing.T) {
	for _, workers := range []int{1, 2, 3, 16} {
		q, pos, grid := crowd(t, workers)
		hashes := make([]uint64, q.Count())
		grid.Pairs(1.5, func(pairs []spatial.Pair[vec2]) {
			for _, p := range pairs {
				hashes[p.A] = 31*hashes[p.A] + uint64(p.B) + math.Float64bits(p.Offset.X)
				hashes[p.B] = 31*hashes[p.B] + uint64(p.A) + math.Float64bits(p.Offset.Y)
			}
		})
		hash := ecs.Reduce(q, 0, func(c ecs.Chunk) (hash uint64) {
			for _, p := range pos.Read(c) {
				for i, offset := range grid.InRadius(p, 0.7) {
					hash = 31*hash + hashes[i] + math.Float64bits(offset.X)
				}
			}
			return hash
		}, func(a, b uint64) uint64 { return 31*a + b })
		assert.Equal(t, "086c51e32f65b695", fmt.Sprintf("%016x", hash), "%d workers", workers)
	}
}

func TestExtremePositionsAreFound(t *testing.T) {
	for _, periodic := range []bool{false, true} {
		w := newWorld(t)
		pos := ecs.ComponentOf[[2]float32](w)
		values := []float32{math.MaxFloat32, -math.MaxFloat32, -1e-30, -1e-8, 0, 0.3, 7.7, 1e20}
		for _, x := range values {
			for _, y := range values {
				w.Spawn(pos.With([2]float32{x, y}))
			}
		}
		grid := newGrid(t, w.Query(pos), pos, spatial.Config[[2]float32]{Max: [2]float32{7.7, 7.7}, CellSize: 0.7, Periodic: periodic})
		require.NoError(t, grid.Rebuild())
		for i, p := range grid.Positions() {
			assert.Contains(t, slices.Collect(grid.InBox(p, p)), i)
			assert.True(t, !periodic || min(p[0], p[1]) >= 0 && max(p[0], p[1]) < 7.7, p)
			found := false
			for j := range grid.InRadius(*pos.Get(grid.Entities()[i]), 1e-5) {
				found = found || j == i
			}
			assert.True(t, found, p)
		}
	}
}

package spatial_test

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs/spatial"
)

func (s *scene[P]) moveSome() {
	for range 10 {
		if i := s.IntN(len(s.points)); s.finite(s.points[i]) {
			s.points[i][s.IntN(s.axes)] += float64(s.IntN(9)-4) / 4
			s.grid.Move(i, s.to(s.points[i]))
		}
	}
}

func (s *scene[P]) checkNearest(t *testing.T) {
	center, radius, k := s.anywhere(), []float64{0, 1.25, 2, 5, math.Inf(1), -1}[s.IntN(6)], []int{1, 1, 2, 7, 200}[s.IntN(5)]
	accept := func(i int) bool { return i%3 != 0 }
	near := s.where(func(p point) bool { return s.finite(center) && math.Sqrt(s.squared(center, p)) <= radius })
	near = slices.DeleteFunc(near, func(i int) bool { return !accept(i) })
	slices.SortStableFunc(near, func(a, b int) int { return cmp.Compare(s.squared(center, s.points[a]), s.squared(center, s.points[b])) })
	want, got := slices.Repeat([]int32{-1}, k), make([]int32, 2*k)
	for i := range min(k, len(near)) {
		want[i] = int32(near[i])
	}
	s.grid.KNearestAll(got, []P{s.to(point{}), s.to(center)}, radius, func(row, i int) bool { return row == 1 && accept(i) })
	require.Equal(t, want, got[k:], "%v around %v", radius, center)
	require.Equal(t, want[:min(k, len(near))], s.grid.KNearest(got[:k], s.to(center), radius, accept))
	require.EqualValues(t, want[0], s.grid.Nearest(s.to(center), radius, accept))
}

func (s *scene[P]) checkHit(t *testing.T) {
	from, radius, reach := s.anywhere(), []float64{0, 0.25, 0.5}[s.IntN(3)], []int{0, 2, 40}[s.IntN(3)]
	to, length := from, 0.0
	var way point
	for a := range s.axes {
		if way[a] = float64(s.IntN(2*reach+1)-reach) / 4; s.periodic {
			way[a] = math.Mod(way[a], s.size[a]/2)
		}
		to[a], length = to[a]+way[a], length+way[a]*way[a]
	}
	want := spatial.Hit{Index: -1}
	for i, p := range s.points {
		var ahead, squared float64
		for a := range s.axes {
			d := p[a] - from[a]
			if s.periodic {
				d -= s.size[a] * math.Round((d-way[a]/2)/s.size[a])
			}
			ahead, squared = ahead+d*way[a], squared+d*d
		}
		along := 0.0
		if !(squared <= radius*radius) {
			along = (ahead - math.Sqrt(ahead*ahead-length*(squared-radius*radius))) / length
		}
		if i%3 != 0 && along >= 0 && along <= 1 && (want.Index < 0 || along < want.Along) {
			want = spatial.Hit{Index: i, Along: along}
		}
	}
	got := make([]spatial.Hit, 1)
	s.grid.FirstHitAll(got, []P{s.to(from)}, []P{s.to(to)}, radius, func(_, i int) bool { return i%3 != 0 })
	require.Equal(t, want, got[0], "%v from %v to %v", radius, from, to)
	require.Equal(t, want, s.grid.FirstHit(s.to(from), s.to(to), radius, func(i int) bool { return i%3 != 0 }))
}

func TestFirstHitOnExactAndEndlessWays(t *testing.T) {
	grid := gridOf(t, []vec2{{5, 5}}, spatial.Config[vec2]{Max: vec2{10, 10}, CellSize: 1}, 1)
	for i := range 40 {
		x := float64(i) / 10
		require.Zero(t, grid.FirstHit(vec2{x, 5}, vec2{9.7, 5}, 0, nil).Index)
		require.Zero(t, grid.FirstHit(vec2{x, 5}, vec2{math.MaxFloat64, 5}, 0.5, nil).Index)
		require.Zero(t, grid.FirstHit(vec2{x - 1e7, 5.005}, vec2{9, 5.005}, 0.01, nil).Index)
		require.Equal(t, -1, grid.FirstHit(vec2{x - 1e7, 5.02}, vec2{9, 5.02}, 0.01, nil).Index)
	}
}

package spatial_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/spatial"
)

func gridOf[P any](t *testing.T, points []P, config spatial.Config[P], workers int) *spatial.Grid[P] {
	w := newWorld(t, ecs.WithWorkers(workers))
	pos := ecs.ComponentOf[P](w)
	for _, p := range points {
		w.Spawn(pos.With(p))
	}
	grid := newGrid(t, w.Query(pos), pos, config)
	require.NoError(t, grid.Rebuild())
	return grid
}

func countsAsADoubleLoop[L float32 | float64](t *testing.T, points [][2]L, config spatial.Config[[2]L], radius float64) {
	want, got := 0, 0
	for i, a := range points {
		for _, b := range points[:i] {
			if x, y := float64(a[0])-float64(b[0]), float64(a[1])-float64(b[1]); float64(x*x)+float64(y*y) <= radius*radius {
				want++
			}
		}
	}
	gridOf(t, points, config, 1).Pairs(radius, func(pairs []spatial.Pair[[2]L]) { got += len(pairs) })
	require.Equal(t, want, got, "radius %v from %v", radius, config.Min)
}

func atTheCutoff[L float32 | float64](t *testing.T) {
	for _, spacing := range []float64{1, 0.1, 0.02} {
		var points [][2]L
		for i := range 40 * 12 {
			points = append(points, [2]L{L(float64(i%40) * spacing), L(float64(i/40) * spacing)})
		}
		for _, origin := range []L{0, -1, -0.1} {
			for _, radius := range []float64{spacing, 3 * spacing} {
				countsAsADoubleLoop(t, points, spatial.Config[[2]L]{Min: [2]L{origin, origin}, Max: [2]L{L(40 * spacing), L(40 * spacing)}, CellSize: radius}, radius)
			}
		}
	}
	var crowd [][2]L
	for r := rand.New(rand.NewPCG(1, 2)); len(crowd) < 1500; {
		crowd = append(crowd, [2]L{L(4 + r.Float64()*1.2), L(4 + r.Float64()*1.1)})
	}
	countsAsADoubleLoop(t, crowd, spatial.Config[[2]L]{Max: [2]L{9, 9}, CellSize: 1}, 0.2)
}

func TestPairsAtTheCutoffAndInACrowd(t *testing.T) {
	onEachPath(t, atTheCutoff[float32])
	onEachPath(t, atTheCutoff[float64])
}

func sumsAsAPlainLoop[L float32 | float64, V [1]L | [3]L | [7]L](t *testing.T) {
	var points [][3]float32
	for r := rand.New(rand.NewPCG(1, 2)); len(points) < 3000; {
		points = append(points, [3]float32{40 * r.Float32(), 5 * r.Float32(), 8 * r.Float32()})
	}
	config := spatial.Config[[3]float32]{Max: [3]float32{40, 5, 8}, CellSize: 1, Periodic: true}
	// A pair's place in its batch counts, so that the batches must be the same too.
	meet := func(pairs []spatial.Pair[[3]float32], toA, toB []V) {
		for i, p := range pairs {
			for k := range len(toA[i]) {
				toA[i][k] += L(p.Offset[k%3])
				toB[i][k] += L(i+k) / 7
			}
		}
	}
	want := make([]V, len(points))
	gridOf(t, points, config, 1).Pairs(1, func(pairs []spatial.Pair[[3]float32]) {
		toA, toB := make([]V, len(pairs)), make([]V, len(pairs))
		meet(pairs, toA, toB)
		for i, p := range pairs {
			for k := range len(toA[i]) {
				want[p.A][k] += toA[i][k]
				want[p.B][k] += toB[i][k]
			}
		}
	})
	onEachPath(t, func(t *testing.T) {
		grid := gridOf(t, points, config, 3)
		totals, err := spatial.NewColumn[V](grid)
		require.NoError(t, err)
		for range 2 {
			require.True(t, slices.Equal(want, spatial.SumPairs(grid, 1, totals, meet)))
		}
	})
}

func TestSumPairsHasThePlainLoopsBits(t *testing.T) {
	sumsAsAPlainLoop[float32, [1]float32](t)
	sumsAsAPlainLoop[float32, [7]float32](t)
	sumsAsAPlainLoop[float64, [3]float64](t)
}

func TestSortedRowsGiveOneGridOnAnyWorkers(t *testing.T) {
	var want []ecs.Entity
	for _, workers := range []int{1, 4} {
		w := newWorld(t, ecs.WithWorkers(workers))
		pos, r := ecs.ComponentOf[vec2](w), rand.New(rand.NewPCG(1, 2))
		for range 70_000 {
			w.Spawn(pos.With(vec2{300 * r.Float64(), 300 * r.Float64()}))
		}
		q := w.Query(pos)
		grid := newGrid(t, q, pos, spatial.Config[vec2]{Max: vec2{300, 300}, CellSize: 2, Periodic: true})
		require.NoError(t, errors.Join(grid.SortRows(), grid.Rebuild()))
		require.Equal(t, q.Nth(12_345), grid.Entities()[12_345])
		for _, row := range ecs.Rows1(q, pos) {
			row.Get().X += 5 * r.Float64() // some leave the space
			row.Get().Y *= 0.99
		}
		require.NoError(t, grid.Rebuild())
		column, err := spatial.NewColumn[vec2](grid)
		require.NoError(t, err)
		for i, p := range column.Gather(pos) {
			if start, end := grid.InCell(p); p != *pos.Get(grid.Entities()[i]) || i < start || i >= end || grid.Positions()[i].X >= 300 {
				t.Fatalf("%v is out of place at %d", p, i)
			}
		}
		if want == nil {
			want = slices.Clone(grid.Entities())
		}
		require.True(t, slices.Equal(want, grid.Entities()))
	}
}

func TestSystemsThatDeclareAGridAreOrderedByIt(t *testing.T) {
	w := newWorld(t, ecs.WithWorkers(4))
	pos := ecs.ComponentOf[vec2](w)
	grid, other := newGrid(t, w.Query(pos), pos, small), newGrid(t, w.Query(pos), pos, small)
	var seen []int
	count := func(ecs.Step) { seen = append(seen, w.Len()) }
	require.NoError(t, errors.Join(
		w.AddSystemFunc("build", func(s ecs.Step) { s.Fail(grid.Rebuild()); s.Commands.Spawn() }, ecs.Reads(pos), ecs.Writes(grid)),
		w.AddSystemFunc("same stage", count, ecs.Reads(other)),
		w.AddSystemFunc("next stage", count, ecs.Reads(grid)),
		w.Update(1)))
	require.Equal(t, []int{0, 1}, seen)
}

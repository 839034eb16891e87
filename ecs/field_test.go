package ecs_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/simd"
)

func onEachPath(t *testing.T, test func()) {
	defer simd.Use(simd.Running())
	for _, path := range simd.Paths() {
		require.NoError(t, simd.Use(path))
		test()
	}
}

func spreadsLikeHeat[T ~float32 | ~float64](t *testing.T, space ecs.Space, tolerance float64) {
	const rate, steps = 0.15, 12
	var first []T
	onEachPath(t, func() {
		f := ecs.FieldOf[T](newScene(t, ecs.WithWorkers(1+len(first)%2)).World, space)
		centre := ecs.Cell{X: space.X / 2, Y: space.Y / 2, Z: space.Z / 2}
		*f.Get(centre) = 1
		moments := func(steps int, decay float64) (mass, x, y float64) {
			for range steps {
				require.NoError(t, f.Diffuse(rate, decay))
			}
			for i, v := range f.Read() {
				dx, dy := float64(space.Cell(i).X-centre.X), float64(space.Cell(i).Y-centre.Y)
				mass, x, y = mass+float64(v), x+float64(v)*dx*dx, y+float64(v)*dy*dy
			}
			return mass, x, y
		}
		mass, x, y := moments(steps, 0)
		require.InEpsilonSlice(t, []float64{1, 2 * rate * steps, 2 * rate * steps}, []float64{mass, x, y}, tolerance)
		*f.Get(ecs.Cell{}) += 1 // at the edges
		mass, _, _ = moments(5, 0.5)
		require.InEpsilon(t, 2.0/32, mass, tolerance)
		if first == nil {
			first = slices.Clone(f.Read())
		}
		require.True(t, slices.Equal(first, f.Read()))
	})
}

func TestDiffusionKeepsMassAndSpreadsLikeHeat(t *testing.T) {
	spreadsLikeHeat[float32](t, ecs.Space{X: 301, Y: 131}, 1e-5)
	spreadsLikeHeat[float64](t, ecs.Space{X: 31, Y: 27, Periodic: true}, 1e-13)
	spreadsLikeHeat[float32](t, ecs.Space{X: 27, Y: 25, Z: 9, Periodic: true}, 1e-5)
	spreadsLikeHeat[float64](t, ecs.Space{X: 27, Y: 25, Z: 3}, 1e-13)

	f := ecs.FieldOf[spot](newScene(t).World, ecs.Space{X: 20, Y: 1})
	f.Write()[9] = spot{8, 16}
	require.NoError(t, f.Diffuse(0.125, 0))
	require.Equal(t, []spot{{1, 2}, {6, 12}, {1, 2}}, f.Read()[8:11])
	require.Contains(t, panicOf(func() { _ = f.Diffuse(0.3, 0) }), "a rate from 0 to 1/4")
}

func TestAStencilSeesItsBordersAndAPanicChangesNothing(t *testing.T) {
	for periodic, want := range map[bool][]int16{false: {4, 4, 5, 4, 4, 5}, true: {6, 4, 5, 3, 1, 2}} {
		f := ecs.FieldOf[int16](newScene(t).World, ecs.Space{X: 3, Y: 2, Periodic: periodic})
		copy(f.Write(), []int16{1, 2, 3, 4, 5, 6})
		require.NoError(t, f.Stencil(func(row ecs.FieldRow[int16]) { copy(row.Next, row.Old(1, 0)) }))
		require.Contains(t, panicOf(func() { _ = f.Stencil(func(row ecs.FieldRow[int16]) { clear(row.Next); row.Old(2, 0) }) }), "one line each way")
		require.Equal(t, want, f.Read())
	}
}

func positionsAgreeWithCells[L float32 | float64, P [2]L | [3]L](t *testing.T) {
	for seed := range uint64(8) {
		s, r := newScene(t, ecs.WithWorkers(1+int(seed/4))), rand.New(rand.NewPCG(seed, 0))
		dimensions, side := len(*new(P)), []float64{0.5, 3}[seed/2%2]
		space := ecs.Space{X: 9, Y: 7, Z: 5 * (dimensions - 2), Periodic: seed%2 == 0, CellSize: side, Origin: [3]float64{-1, 2, 0.5}}
		f, pos, sizes := ecs.FieldOf[float32](s.World, space), ecs.ComponentOf[P](s.World), [3]int{space.X, space.Y, space.Z}
		for i := range f.Write() {
			f.Write()[i] = r.Float32()
		}
		old := slices.Clone(f.Read())
		index := func(c [3]int) int {
			for k := 0; k < dimensions && !space.Periodic; k++ {
				c[k] = min(max(c[k], 0), sizes[k]-1)
			}
			return space.Index(ecs.Cell{X: c[0], Y: c[1], Z: c[2]})
		}
		n := []int{300, 17_000}[seed/7]
		positions, levels, slopes, sums := make([]P, n), make([]float32, n), make([]P, n), slices.Clone(old)
		for i := range positions {
			var c [3]int
			for k := range dimensions {
				quarters := r.IntN(4*sizes[k]+16) - 8
				positions[i][k], c[k] = L(space.Origin[k]+float64(quarters)/4*side), quarters>>2
			}
			if i%50 == 0 {
				positions[i][1] = L(math.Inf(1) * float64(i%100))
			} else {
				at := space.Cell(index(c))
				levels[i] = old[index(c)]
				sums[index(c)] += float32(positions[i][0])
				for k := range dimensions {
					before, after := [3]int{at.X, at.Y, at.Z}, [3]int{at.X, at.Y, at.Z}
					before[k]--
					after[k]++
					slopes[i][k] = L(float64(old[index(after)]-old[index(before)]) * (0.5 / side))
				}
			}
			s.Spawn(pos.With(positions[i]))
		}
		onEachPath(t, func() {
			copy(f.Write(), old)
			gotLevels, gotSlopes := slices.Repeat([]float32{9}, n), slices.Clone(positions)
			ecs.SampleField(gotLevels, f, positions)
			ecs.SampleGradient(gotSlopes, f, positions)
			ecs.Deposit(f, s.Query(pos), pos, func(c ecs.Chunk, amounts []float32) {
				for i, p := range pos.Read(c) {
					amounts[i] = float32(p[0])
				}
			})
			require.Equal(t, [3]bool{true, true, true}, [3]bool{slices.Equal(levels, gotLevels), slices.Equal(slopes, gotSlopes), slices.Equal(sums, f.Read())}, "seed %d", seed)
		})
	}
}

func TestSampleGradientAndDepositAgreeWithAPlainLoop(t *testing.T) {
	positionsAgreeWithCells[float32, [2]float32](t)
	positionsAgreeWithCells[float32, [3]float32](t)
	positionsAgreeWithCells[float64, [2]float64](t)
	positionsAgreeWithCells[float64, [3]float64](t)
}

func TestParallelRangeCoversEachNumberOnce(t *testing.T) {
	for _, workers := range []int{1, 3} {
		s := newScene(t, ecs.WithWorkers(workers))
		var counts [1000]atomic.Int32
		s.ParallelRange(len(counts), 64, func(start, end int) {
			for i := start; i < end && start%64 == 0; i++ {
				counts[i].Add(1)
			}
		})
		for i := range counts {
			require.EqualValues(t, 1, counts[i].Load())
		}
		s.ParallelRange(-1, 1, nil)
		require.Contains(t, panicOf(func() { s.ParallelRange(9, 1, func(_, _ int) { s.Spawn() }) }), "Commands")
	}
}

func TestEveryShuffledOrderIsAsLikely(t *testing.T) {
	s, orders := newScene(t), map[[3]ecs.Entity]int{}
	s.fill(t, 2, s.pos)
	s.fill(t, 1, s.pos, s.vel)
	for q, step := s.Query(s.pos), uint64(0); step < 3000; step++ {
		orders[[3]ecs.Entity(slices.Collect(q.Shuffled(simd.NewDice(1, step))))]++
	}
	require.Len(t, orders, 6)
	for _, n := range orders {
		require.InDelta(t, 500, n, 80)
	}
}

func TestDiffComparesFieldsThatOnlyOneWorldHasOrThatDifferInShape(t *testing.T) {
	a, b := newScene(t), newScene(t)
	*ecs.FieldOf[float32](a.World, ecs.Space{X: 3, Y: 2}).Get(ecs.Cell{X: 2, Y: 1}) = 5
	other := ecs.FieldOf[float32](b.World, ecs.Space{X: 4, Y: 4})
	require.Contains(t, ecs.Diff(a.World, b.World).String(), "5 against 0")
	require.Contains(t, ecs.Diff(b.World, a.World).String(), "0 against 5")
	*other.Get(ecs.Cell{}) = 1
	require.Regexp(t, "3.*2.* against 4.*4", ecs.Diff(a.World, b.World).String())
}

package spatial_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs/spatial"
)

// The points thin out from a crowd to empty cells, and lie on quarters so that many tie.
func TestManySearchesAgreeWithOneAtATime(t *testing.T) {
	for seed := range uint64(8) {
		r := rand.New(rand.NewPCG(seed, 0))
		quarters := func(n int) float64 { return float64(r.IntN(4*n+1)) / 4 }
		points, from, to := make([]vec2, 3000), make([]vec2, 1100), make([]vec2, 1100)
		for i := range points {
			side := []int{12, 30, 100}[i%3]
			points[i] = vec2{quarters(side), quarters(side)}
		}
		for i := range from {
			side := []int{30, 104}[i%2]
			from[i] = vec2{quarters(side) - 2, quarters(side) - 2}
			to[i] = vec2{from[i].X + quarters(6) - 3, from[i].Y + quarters(6) - 3}
		}
		from[7].X, to[9].Y, to[11] = math.NaN(), math.Inf(1), from[11]
		grid := gridOf(t, points, spatial.Config[vec2]{Max: vec2{100, 100}, CellSize: 2, Periodic: seed&1 != 0}, 2)
		for i := 0; seed&2 != 0 && i < len(points); i += 5 {
			p := grid.Positions()[i]
			grid.Move(i, vec2{p.X + quarters(1), p.Y - quarters(1)})
		}
		var accept func(row, index int) bool
		if seed&4 != 0 {
			accept = func(row, index int) bool { return (row+index)%3 == 0 }
		}
		nearest, hits := make([]int32, len(from)), make([]spatial.Hit, len(from))
		for _, radius := range []float64{0, 0.5, 1.25, 3, 4, 9, -1, math.NaN()} {
			grid.KNearestAll(nearest, from, radius, accept)
			grid.FirstHitAll(hits, from, to, radius, accept)
			for row := range from {
				one := func(index int) bool { return accept == nil || accept(row, index) }
				require.EqualValues(t, grid.Nearest(from[row], radius, one), nearest[row], "seed %d, %v around %v", seed, radius, from[row])
				require.Equal(t, grid.FirstHit(from[row], to[row], radius, one), hits[row], "seed %d, %v from %v", seed, radius, from[row])
			}
		}
	}
}

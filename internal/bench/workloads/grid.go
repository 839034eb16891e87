package workloads

import (
	"math"
	"math/rand/v2"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/spatial"
	"github.com/basalt/basalt/internal/bench/timing"
)

// A crowd is points at random in a square, with a grid whose cells have a side of 1.
type crowd struct {
	*Motion
	grid *spatial.Grid[Position]
}

func onCrowd(name string, perCell float64, periodic bool, newRun func(c crowd) func()) Form {
	return onWorkers(name, 1, func(m *Motion) timing.Trial {
		side, r := float32(math.Sqrt(float64(m.Len())/perCell)), rand.New(rand.NewPCG(1, 2))
		for _, row := range ecs.Rows1(m.Movers, m.Pos) {
			*row.Get() = Position{r.Float32() * side, r.Float32() * side}
		}
		grid, err := spatial.New(m.Movers, m.Pos, spatial.Config[Position]{Max: Position{side, side}, CellSize: 1, Periodic: periodic})
		check(err)
		check(grid.Rebuild())
		return timing.Trial{Run: newRun(crowd{m, grid}), Close: func() { check(grid.Close()) }}
	})
}

// inBothOrders runs on points with 12 neighbours each, before and after SortRows.
func inBothOrders(newRun func(c crowd) func()) []Form {
	const perCell = 12 / math.Pi
	return []Form{onCrowd("scattered", perCell, true, newRun), onCrowd("sorted", perCell, true, func(c crowd) func() {
		check(c.grid.SortRows())
		return newRun(c)
	})}
}

func (c crowd) rebuild() func() { return func() { check(c.grid.Rebuild()) } }

func (c crowd) force() func() {
	pushes, err := spatial.NewColumn[Velocity](c.grid)
	check(err)
	return func() {
		check(c.grid.Rebuild())
		spatial.SumPairs(c.grid, 1, pushes, Repel)
		pushes.Scatter(c.Vel)
	}
}

// searches are made from every point, for points of the other of two sides.
func searches(newRun func(c crowd, isEnemy func(row, index int) bool) func()) []Form {
	return []Form{onCrowd("all", 1, false, func(c crowd) func() {
		sides, r := make([]uint8, len(c.grid.Positions())), rand.New(rand.NewPCG(3, 4))
		for i := range sides {
			sides[i] = uint8(r.IntN(2))
		}
		return newRun(c, func(row, index int) bool { return sides[row] != sides[index] })
	})}
}

func (c crowd) nearest(isEnemy func(row, index int) bool) func() {
	from := c.grid.Positions()
	found := make([]int32, len(from))
	return func() { c.grid.KNearestAll(found, from, 2, isEnemy) }
}

func (c crowd) hits(isEnemy func(row, index int) bool) func() {
	const step, radius = 1.0 / 12, 1.0 / 12
	from, r := c.grid.Positions(), rand.New(rand.NewPCG(5, 6))
	to, found := make([]Position, len(from)), make([]spatial.Hit, len(from))
	for i, p := range from {
		sin, cos := math.Sincos(2 * math.Pi * r.Float64())
		to[i] = Position{p.X + float32(step*cos), p.Y + float32(step*sin)}
	}
	return func() { c.grid.FirstHitAll(found, from, to, radius, isEnemy) }
}

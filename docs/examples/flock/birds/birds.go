// Package birds has the model that the examples flock and swarm share.
package birds

import (
	"math"

	"github.com/basalt/basalt/docs/examples/internal/demo"
	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/spatial"
	"github.com/basalt/basalt/simd"
)

// SideFor returns the side of the square space for a number of birds.
func SideFor(n int) float64 { return max(4*Sight, math.Sqrt(float64(n)*areaPerBird)) }

// Hatch spawns birds at random in a box, with any further components.
func Hatch(w *ecs.World, n int, lo, hi Position, dice simd.Dice, more ...ecs.Term) error {
	pos, vel := ecs.ComponentOf[Position](w), ecs.ComponentOf[Velocity](w)
	x, y, vx, vy := dice.Named("x"), dice.Named("y"), dice.Named("vx"), dice.Named("vy")
	return w.Archetype(append(more, pos, vel)...).SpawnN(n, func(c ecs.Chunk) {
		pos, vel := pos.Write(c), vel.Write(c)
		for i, e := range c.Entities() {
			id := uint64(e)
			// The conversions keep Go from fusing the product with the sum, as it does on some CPUs.
			pos[i] = Position{lo.X + float64(x.Float64(id)*(hi.X-lo.X)), lo.Y + float64(y.Float64(id)*(hi.Y-lo.Y))}
			vel[i] = Velocity{vx.Float64(id) - 0.5, vy.Float64(id) - 0.5}
		}
		simd.Normalize(vel)
	})
}

// Steering returns the system that turns each of some birds, by those of them that it sees.
func Steering(birds *ecs.Query, space spatial.Config[Position]) ecs.System {
	space.CellSize = Sight
	return &steering{birds: birds, space: space}
}

// steering's grid and columns are scratch space, filled in each step.
type steering struct {
	birds    *ecs.Query
	space    spatial.Config[Position]
	vel      ecs.Component[Velocity]
	grid     *spatial.Grid[Position]
	headings *spatial.Column[Velocity]
	pulls    *spatial.Column[Pull]
}

func (f *steering) Init(w *ecs.World) (err error) {
	f.vel = ecs.ComponentOf[Velocity](w)
	if f.grid, err = spatial.New(f.birds, ecs.ComponentOf[Position](w), f.space); err != nil {
		return err
	}
	if f.headings, err = spatial.NewColumn[Velocity](f.grid); err == nil {
		f.pulls, err = spatial.NewColumn[Pull](f.grid)
	}
	return err
}

func (f *steering) Teardown(*ecs.World) { f.grid.Close() }

// Update works in cell order, where neighbours are close in memory.
func (f *steering) Update(s ecs.Step) {
	if s.Number%32 == 0 {
		s.Fail(f.grid.SortRows())
	}
	if err := f.grid.Rebuild(); err != nil {
		s.Fail(err)
		return
	}
	headings := f.headings.Gather(f.vel)
	pulls := spatial.SumPairs(f.grid, Sight, f.pulls, func(pairs []spatial.Pair[Position], toA, toB []Pull) {
		Meet(pairs, toA, toB, headings)
	})
	s.World.ParallelRange(len(pulls), 16_384, func(start, end int) { Steer(headings[start:end], pulls[start:end]) })
	f.headings.Scatter(f.vel)
}

// Flying returns the update that moves some birds, in a periodic space from the origin to a corner.
func Flying(birds *ecs.Query, corner Position) func(ecs.Step) {
	pos, vel := ecs.ComponentOf[Position](birds.World()), ecs.ComponentOf[Velocity](birds.World())
	return func(s ecs.Step) {
		birds.Parallel(func(c ecs.Chunk) {
			simd.Integrate(pos.Write(c), vel.Read(c), s.DT)
			simd.Wrap(pos.Write(c), Position{}, corner)
		})
	}
}

// Draw shows a corner of a square, with eastbound birds in orange.
func Draw(canvas *demo.Canvas, birds *ecs.Query, side float64) {
	w, view := birds.World(), min(side, 300)
	for _, row := range ecs.Rows2(birds, ecs.ComponentOf[Position](w).ReadOnly(), ecs.ComponentOf[Velocity](w).ReadOnly()) {
		p, v := row.Get()
		hue := demo.Blue
		if v.X > 0 {
			hue = demo.Orange
		}
		for tail := range 3 {
			canvas.Dot((p.X-v.X*float64(tail))/view, (p.Y-v.Y*float64(tail))/view, 0, hue)
		}
	}
}

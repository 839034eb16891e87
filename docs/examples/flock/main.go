// Flock runs birds in a periodic space, at 200 to each 100 by 100. A bird flies
// towards those in sight, matches their heading and shuns any that are too near.
//
// The rules are those of the flocking model in JuliaDynamics/ABMFrameworksComparison,
// but where that moves birds one by one in random order, here all steer at once
// from the previous state. The example flocking is the other form.
package main

import (
	"errors"
	"math"

	"github.com/basalt/basalt/docs/examples/internal/demo"
	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/spatial"
	"github.com/basalt/basalt/simd"
)

var program = demo.Program{Name: "flock", N: 100_000, Steps: 300, DT: 1, Build: build}

func main() { program.Main() }

// flock is a system. Its grid and columns are scratch space, filled in each step.
type flock struct {
	pos      ecs.Component[Position]
	vel      ecs.Component[Velocity]
	birds    *ecs.Query
	side     float64
	grid     *spatial.Grid[Position]
	headings *spatial.Column[Velocity]
	pulls    *spatial.Column[Pull]
}

func sideFor(n int) float64 { return max(4*sight, math.Sqrt(float64(n)*areaPerBird)) }

func build(w *ecs.World, n int, seed uint64) (func(*demo.Canvas), error) {
	f := &flock{pos: ecs.ComponentOf[Position](w), vel: ecs.ComponentOf[Velocity](w), side: sideFor(n)}
	f.birds = w.Query(f.pos, f.vel)
	dice := simd.NewDice(seed, 0)
	x, y, vx, vy := dice.Named("x"), dice.Named("y"), dice.Named("vx"), dice.Named("vy")
	err := w.Archetype(f.pos, f.vel).SpawnN(n, func(c ecs.Chunk) {
		pos, vel := f.pos.Write(c), f.vel.Write(c)
		for i, e := range c.Entities() {
			id := uint64(e)
			pos[i] = Position{x.Float64(id) * f.side, y.Float64(id) * f.side}
			vel[i] = Velocity{vx.Float64(id) - 0.5, vy.Float64(id) - 0.5}
		}
		simd.Normalize(vel)
	})
	if err != nil {
		return nil, err
	}
	return f.draw, errors.Join(w.AddSystem("steer", f), w.AddSystemFunc("move", f.move))
}

func (f *flock) Init(*ecs.World) (err error) {
	f.grid, err = spatial.New(f.birds, f.pos, spatial.Config[Position]{Max: Position{f.side, f.side}, CellSize: sight, Periodic: true})
	if err != nil {
		return err
	}
	if f.headings, err = spatial.NewColumn[Velocity](f.grid); err == nil {
		f.pulls, err = spatial.NewColumn[Pull](f.grid)
	}
	return err
}

func (f *flock) Teardown(*ecs.World) { f.grid.Close() }

// Update steers. It works in cell order, where neighbours are close in memory.
func (f *flock) Update(s ecs.Step) {
	if s.Number%32 == 0 {
		s.Fail(f.grid.SortRows())
	}
	if err := f.grid.Rebuild(); err != nil {
		s.Fail(err)
		return
	}
	headings := f.headings.Gather(f.vel)
	pulls := spatial.SumPairs(f.grid, sight, f.pulls, func(pairs []spatial.Pair[Position], toA, toB []Pull) {
		Meet(pairs, toA, toB, headings)
	})
	s.World.ParallelRange(len(pulls), 16_384, func(start, end int) { Steer(headings[start:end], pulls[start:end]) })
	f.headings.Scatter(f.vel)
}

func (f *flock) move(s ecs.Step) {
	f.birds.Parallel(func(c ecs.Chunk) {
		simd.Integrate(f.pos.Write(c), f.vel.Read(c), s.DT)
		simd.Wrap(f.pos.Write(c), Position{}, Position{f.side, f.side})
	})
}

// draw shows a corner of the space, with eastbound birds in orange.
func (f *flock) draw(canvas *demo.Canvas) {
	view := min(f.side, 300)
	for _, row := range ecs.Rows2(f.birds, f.pos.ReadOnly(), f.vel.ReadOnly()) {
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

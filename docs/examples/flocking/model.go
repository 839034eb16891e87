package main

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/spatial"
	"github.com/basalt/basalt/simd"
)

// Each product that is added is converted first, so that no platform fuses the two.

type (
	Position struct{ X, Y float64 }
	Velocity struct{ X, Y float64 } // of length 1
	Bird     struct{ Speed, Sight, Separation, Cohere, Match, Separate float64 }
)

type flock struct {
	pos      ecs.Component[Position]
	vel      ecs.Component[Velocity]
	bird     ecs.Component[Bird]
	grid     *spatial.Grid[Position]
	headings *spatial.Column[Velocity]
	seed     uint64
}

func populate(w *ecs.World, n int, side float64, kind Bird, seed uint64) (err error) {
	f := &flock{pos: ecs.ComponentOf[Position](w), vel: ecs.ComponentOf[Velocity](w), bird: ecs.ComponentOf[Bird](w), seed: seed}
	dice := simd.NewDice(seed, 0)
	x, y, vx, vy := dice.Named("x"), dice.Named("y"), dice.Named("vx"), dice.Named("vy")
	for id := range uint64(n) {
		at := Position{x.Float64(id) * side, y.Float64(id) * side}
		w.Spawn(f.pos.With(at), f.vel.With(unit(vx.Float64(id)-0.5, vy.Float64(id)-0.5)), f.bird.With(kind))
	}
	space := spatial.Config[Position]{Max: Position{side, side}, CellSize: kind.Sight / 2, Periodic: true}
	if f.grid, err = spatial.New(w.Query(f.pos, f.vel, f.bird), f.pos, space); err != nil {
		return err
	}
	if f.headings, err = spatial.NewColumn[Velocity](f.grid); err != nil {
		return errors.Join(err, f.grid.Close())
	}
	return w.AddSystem("fly", f)
}

func (f *flock) Teardown(*ecs.World) { f.grid.Close() }

// Update moves the birds one by one. Each sees where those before it have gone.
func (f *flock) Update(s ecs.Step) {
	if err := f.grid.Rebuild(); err != nil {
		s.Fail(err)
		return
	}
	birds, at, headings := f.grid.Entities(), f.grid.Positions(), f.headings.Gather(f.vel)
	for _, i := range rand.New(simd.NewDice(f.seed, s.Number).Source(0)).Perm(len(birds)) {
		b := f.bird.Get(birds[i])
		v := f.steer(i, b, at[i], headings)
		headings[i] = v
		*f.pos.Get(birds[i]) = f.grid.Move(i, Position{at[i].X + float64(v.X*b.Speed), at[i].Y + float64(v.Y*b.Speed)})
	}
	f.headings.Scatter(f.vel)
}

func (f *flock) steer(self int, b *Bird, at Position, headings []Velocity) Velocity {
	var x, y, neighbours float64
	for other, d := range f.grid.InRadius(at, b.Sight) {
		if other == self {
			continue
		}
		pull := b.Cohere
		if float64(d.X*d.X)+float64(d.Y*d.Y) < b.Separation*b.Separation {
			pull -= b.Separate
		}
		x += float64(d.X*pull) + float64(headings[other].X*b.Match)
		y += float64(d.Y*pull) + float64(headings[other].Y*b.Match)
		neighbours++
	}
	neighbours = max(neighbours, 1)
	return unit(headings[self].X+x/neighbours, headings[self].Y+y/neighbours)
}

func unit(x, y float64) Velocity {
	length := math.Sqrt(float64(x*x) + float64(y*y))
	return Velocity{x / length, y / length}
}

// Sprites turns sprites, and rebuilds the transform of only those that turned. A
// tag that is switched on and off marks them.
package main

import (
	"errors"
	"flag"
	"fmt"
	"math"

	"github.com/basalt/basalt/docs/examples/internal/demo"
	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/simd"
)

//go:generate go run github.com/basalt/basalt/simd/simdgen

type (
	Position struct{ X, Y float32 }
	Angle    float32
	Spin     float32 // radians a second, 0 or more
	Shape    struct{ Scale, AnchorX, AnchorY float32 }
	// Transform scales and turns a sprite about its anchor.
	Transform struct{ Cos, Sin, X, Y float32 }
	Dirty     struct{}
)

func main() { program().Main() }

func program() demo.Program {
	var turning float64
	return demo.Program{
		Name: "sprites", N: 10_000, Steps: 60_000, DT: 1.0 / 60,
		Flags: func(f *flag.FlagSet) {
			f.Float64Var(&turning, "turning", 1, "share of the sprites that turn, from 0 to 1")
		},
		Build: func(w *ecs.World, n int, seed uint64) (func(*demo.Canvas), error) {
			m, err := newModel(w, n, seed, turning)
			return m.draw, err
		},
	}
}

type model struct {
	pos       ecs.Component[Position]
	angle     ecs.Component[Angle]
	spin      ecs.Component[Spin]
	shape     ecs.Component[Shape]
	transform ecs.Component[Transform]
	dirty     ecs.Component[Dirty]
	all       *ecs.Query
}

func newModel(w *ecs.World, n int, seed uint64, turning float64) (*model, error) {
	if !(turning >= 0 && turning <= 1) {
		return nil, fmt.Errorf("-turning must be from 0 to 1, not %v", turning)
	}
	m := &model{
		pos: ecs.ComponentOf[Position](w), angle: ecs.ComponentOf[Angle](w), spin: ecs.ComponentOf[Spin](w),
		shape: ecs.ComponentOf[Shape](w), transform: ecs.ComponentOf[Transform](w), dirty: ecs.ComponentOf[Dirty](w),
	}
	m.all = w.Query(m.angle, m.spin, m.shape, m.transform)

	err := w.Archetype(m.pos, m.angle, m.spin, m.shape, m.transform, m.dirty).SpawnN(n, func(c ecs.Chunk) {
		Scatter(m.pos.Write(c), m.angle.Write(c), m.spin.Write(c), m.shape.Write(c), c.Entities(), simd.NewDice(seed, 0), turning)
	})
	m.rebuild(ecs.Step{}) // a new sprite is dirty
	return m, errors.Join(err,
		w.AddSystemFunc("turn", m.turn, ecs.Reads(m.spin), ecs.Writes(m.angle, m.dirty)),
		w.AddSystemFunc("rebuild", m.rebuild, ecs.Reads(m.angle, m.shape, m.dirty), ecs.Writes(m.transform)))
}

//simd:kernel Scatter
func scatter(pos []Position, angles []Angle, spins []Spin, shapes []Shape, ids []ecs.Entity, dice simd.Dice, turning float64) {
	for i, e := range ids {
		id := uint64(e)
		pos[i] = Position{dice.Named("x").Float32(id), dice.Named("y").Float32(id)}
		angles[i] = Angle(2 * math.Pi * dice.Named("angle").Float32(id))
		shapes[i] = Shape{0.5 + dice.Named("scale").Float32(id), dice.Named("anchor x").Float32(id), 0.25 * dice.Named("anchor y").Float32(id)}
		if dice.Named("turns").Bernoulli(id, turning) {
			spins[i] = Spin(0.5 + 2.5*dice.Named("spin").Float32(id))
		}
	}
}

// turn leaves Dirty switched on for exactly the sprites that turned.
func (m *model) turn(s ecs.Step) {
	m.all.Parallel(func(c ecs.Chunk) {
		simd.Integrate(m.angle.Write(c), m.spin.Read(c), s.DT)
		m.markTurned(c)
	})
}

func (m *model) markTurned(c ecs.Chunk) {
	var buffer [ecs.MaxChunkLen / 64]uint64
	turned := simd.Compare(buffer[:], m.spin.Read(c), simd.Greater, 0)
	every := turned.Count() == c.Len()
	if m.dirty.SetChunkEnabled(c, every); !every {
		for row := range turned.Rows() {
			m.dirty.SetEnabled(c.Entities()[row], true)
		}
	}
}

func (m *model) rebuild(ecs.Step) {
	for c := range m.all.Chunks() {
		var buffer [ecs.MaxChunkLen / 64]uint64
		Place(m.transform.Write(c), m.shape.Read(c), m.angle.Read(c), m.dirty.EnabledRows(c, buffer[:]))
	}
}

// place is plain Go. go generate makes Place of it, which jumps over runs of rows that are not dirty.
//
//simd:kernel Place
func place(transforms []Transform, shapes []Shape, angles []Angle, dirty simd.Mask) {
	for i := range transforms {
		if dirty.Has(i) {
			sin, cos := simd.SinCosOf(float32(angles[i]))
			transforms[i].set(&shapes[i], sin, cos)
		}
	}
}

func (t *Transform) set(shape *Shape, sin, cos float32) {
	c, s, x, y := shape.Scale*cos, shape.Scale*sin, shape.AnchorX, shape.AnchorY
	t.Cos, t.Sin, t.X, t.Y = c, s, s*y-c*x, -s*x-c*y
}

// draw shows the first few hundred sprites, each as a needle along its own x.
func (m *model) draw(canvas *demo.Canvas) {
	const size, most = 0.05, 300
	drawn := 0
	for e, row := range ecs.Rows2(m.all, m.pos.ReadOnly(), m.transform.ReadOnly()) {
		p, t := row.Get()
		hue := demo.Blue
		if m.dirty.Enabled(e) {
			hue = demo.Orange
		}
		for x := float32(0); x < 1; x += 0.04 {
			canvas.Dot(float64(p.X+size*(t.X+t.Cos*x)), float64(p.Y+size*(t.Y+t.Sin*x)), 0, hue)
		}
		if drawn++; drawn == most {
			return
		}
	}
}

// Particles runs three fountains, whose drops fall, bounce and expire. -n is the
// population at which births and deaths balance.
package main

import (
	"errors"
	"fmt"

	"github.com/basalt/basalt/docs/examples/internal/demo"
	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/simd"
)

//go:generate go run github.com/basalt/basalt/simd/simdgen

type (
	Position struct{ X, Y float32 }
	Velocity struct{ X, Y float32 }
	Expiry   float32 // the time of death, which unlike a countdown needs no writing
)

const (
	side              = 100
	drag, restitution = 0.1, 0.6
	minLife, maxLife  = 2, 6
	stepsPerSecond    = 60
	meanLifeInSteps   = (minLife + maxLife) / 2 * stepsPerSecond
)

var gravity = Velocity{0, -40}

var emitters = []emitter{
	{at: Position{8, 2}, slow: Velocity{14, 58}, fast: Velocity{24, 72}},
	{at: Position{50, 2}, slow: Velocity{-5, 72}, fast: Velocity{5, 92}},
	{at: Position{98, 60}, slow: Velocity{-30, 8}, fast: Velocity{-18, 20}},
}

var program = demo.Program{Name: "particles", N: 1_000_000, Steps: 1200, DT: 1.0 / stepsPerSecond, Build: build}

func main() { program.Main() }

type model struct {
	pos    ecs.Component[Position]
	vel    ecs.Component[Velocity]
	expiry ecs.Component[Expiry]
	kind   *ecs.Archetype
	all    *ecs.Query
	seed   uint64
}

func build(w *ecs.World, n int, seed uint64) (func(*demo.Canvas), error) {
	m := &model{pos: ecs.ComponentOf[Position](w), vel: ecs.ComponentOf[Velocity](w), expiry: ecs.ComponentOf[Expiry](w), seed: seed}
	m.kind, m.all = w.Archetype(m.pos, m.vel, m.expiry), w.Query(m.pos, m.vel, m.expiry)

	err := errors.Join(m.kind.Reserve(n), w.AddSystemFunc("fly", m.update, ecs.Writes(m.pos, m.vel), ecs.Reads(m.expiry)))
	for i, e := range emitters {
		e.model, e.population = m, uint64(n+i)/3
		err = errors.Join(err, w.AddSystem(fmt.Sprint("emitter ", i), &e))
	}
	return m.draw, err
}

func timeAt(step uint64) Expiry { return Expiry(step) / stepsPerSecond }

// fly is plain Go. go generate makes Fly of it, which does the same with vector instructions.
//
//simd:kernel Fly
func fly(pos []Position, vel []Velocity, dt float32) {
	keep := 1 / (1 + drag*dt)
	for i := range pos {
		p, v := &pos[i], &vel[i]
		p.X, v.X = move(p.X, (v.X+gravity.X*dt)*keep, dt)
		p.Y, v.Y = move(p.Y, (v.Y+gravity.Y*dt)*keep, dt)
	}
}

// move goes along one axis, and bounces off its walls.
func move(x, speed, dt float32) (float32, float32) {
	if x += speed * dt; x < 0 || x > side {
		return min(max(x, 0), side), -speed * restitution
	}
	return x, speed
}

func (m *model) update(s ecs.Step) {
	m.all.ParallelCommands(s.Commands, func(c ecs.Chunk, cmd *ecs.Commands) {
		Fly(m.pos.Write(c), m.vel.Write(c), float32(s.DT))
		var expired [ecs.MaxChunkLen / 64]uint64
		cmd.DespawnRows(c, simd.Compare(expired[:], m.expiry.Read(c), simd.LessEqual, timeAt(s.Number)))
	})
}

// An emitter is a system that declares no access, so it runs alone and may spawn.
type emitter struct {
	*model
	at         Position
	slow, fast Velocity
	population uint64
}

// births returns how many particles a step must add to sustain a population.
func births(step, population uint64) int {
	return int((step+1)*population/meanLifeInSteps - step*population/meanLifeInSteps)
}

func (e *emitter) Update(s ecs.Step) {
	s.Fail(e.kind.SpawnN(births(s.Number, e.population), func(c ecs.Chunk) {
		simd.Fill(e.pos.Write(c), e.at)
		e.Launch(e.vel.Write(c), e.expiry.Write(c), c.Entities(), s.Number)
	}))
}

//simd:kernel Launch
func (e *emitter) launch(vel []Velocity, expiry []Expiry, ids []ecs.Entity, step uint64) {
	dice := simd.NewDice(e.seed, step)
	x, y, life := dice.Named("x"), dice.Named("y"), dice.Named("life")
	for i, id := range ids {
		vel[i].X = e.slow.X + (e.fast.X-e.slow.X)*x.Float32(uint64(id))
		vel[i].Y = e.slow.Y + (e.fast.Y-e.slow.Y)*y.Float32(uint64(id))
		expiry[i] = timeAt(step) + minLife + (maxLife-minLife)*Expiry(life.Float32(uint64(id)))
	}
}

func (m *model) draw(canvas *demo.Canvas) {
	for _, row := range ecs.Rows2(m.all, m.pos.ReadOnly(), m.vel.ReadOnly()) {
		p, v := row.Get()
		hue := demo.Blue
		if v.Y > 0 {
			hue = demo.Orange
		}
		canvas.Dot(float64(p.X)/side, float64(p.Y)/side, 0, hue)
	}
}

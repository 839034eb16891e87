package main

import (
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/basalt/basalt/docs/examples/internal/demotest"
	"github.com/basalt/basalt/ecs"
)

func TestProgram(t *testing.T) {
	demotest.Check(t, program, "327c4d883f065187", "-n", "20000", "-steps", "200")
}

const warmUp = maxLife * stepsPerSecond

func TestPopulationSettlesInsideTheBox(t *testing.T) {
	const n = 5000
	w, plain := demotest.World(t, program, n), newPlain(n)
	for range 2 * warmUp {
		demotest.Step(program, w)
		plain.step()
	}
	assert.InEpsilon(t, n, w.Len(), 0.03)
	assert.InEpsilon(t, n, len(plain.particles), 0.03)
	var height, plainHeight float32
	pos := ecs.ComponentOf[Position](w)
	for _, row := range ecs.Rows1(w.Query(pos), pos) {
		p := row.Get()
		assert.True(t, min(p.X, p.Y) >= 0 && max(p.X, p.Y) <= side, p)
		height += p.Y
	}
	for _, p := range plain.particles {
		plainHeight += p.pos.Y
	}
	assert.InEpsilon(t, plainHeight, height, 0.05)
}

// plain is the model in one slice of structs, with no entities to keep track of.
type plain struct {
	particles []particle
	n, steps  uint64
	random    rand.PCG
}

type particle struct {
	pos    Position
	vel    Velocity
	expiry Expiry
}

func newPlain(n int) *plain { return &plain{n: uint64(n), particles: make([]particle, 0, n+n/8)} }

func (m *plain) step() {
	const dt = 1.0 / stepsPerSecond
	const keep = 1 / (1 + drag*dt)
	all, now := m.particles, timeAt(m.steps)
	for i := 0; i < len(all); {
		p := &all[i]
		if p.expiry <= now {
			*p, all = all[len(all)-1], all[:len(all)-1]
			continue
		}
		p.pos.X, p.vel.X = move(p.pos.X, (p.vel.X+gravity.X*dt)*keep, dt)
		p.pos.Y, p.vel.Y = move(p.pos.Y, (p.vel.Y+gravity.Y*dt)*keep, dt)
		i++
	}
	for i, e := range emitters {
		for range births(m.steps, (m.n+uint64(i))/3) {
			all = append(all, particle{e.at, Velocity{m.between(e.slow.X, e.fast.X), m.between(e.slow.Y, e.fast.Y)}, now + Expiry(m.between(minLife, maxLife))})
		}
	}
	m.particles = all
	m.steps++
}

func (m *plain) between(lo, hi float32) float32 {
	return lo + float32(int32(m.random.Uint64()>>40))*0x1p-24*(hi-lo)
}

func BenchmarkParticles(b *testing.B) {
	const n = 1_000_000
	measure := func(b *testing.B, step func()) {
		for range warmUp {
			step()
		}
		var before, after runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&before)
		for b.Loop() {
			step()
		}
		runtime.ReadMemStats(&after)
		b.ReportMetric(float64(after.NumGC-before.NumGC), "GC-cycles")
	}
	b.Run("impl=basalt", func(b *testing.B) {
		w := demotest.World(b, program, n)
		measure(b, func() { demotest.Step(program, w) })
	})
	b.Run("impl=plain", func(b *testing.B) { measure(b, newPlain(n).step) })
}

package main

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/docs/examples/internal/demotest"
	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/simd"
)

func TestProgram(t *testing.T) {
	demotest.Check(t, program, "51cd945d729559eb", "-n", "20000", "-steps", "2")
	demotest.RollsBack(t, program, 300, 33)
}

func TestCrowdsAreThoseOfADoubleLoop(t *testing.T) {
	const n, side = 400, 20
	w := demotest.World(t, program, n)
	pos, heading, crowd := ecs.ComponentOf[Position](w), ecs.ComponentOf[Heading](w), ecs.ComponentOf[Crowd](w)
	want := map[ecs.Entity][4]float64{}
	for a, own := range ecs.Rows1(w.Query(pos), pos) {
		for b, other := range ecs.Rows2(w.Query(pos), pos, heading) {
			p, h := other.Get()
			x, y := math.Remainder(float64(own.Get().X-p.X), side), math.Remainder(float64(own.Get().Y-p.Y), side)
			if d, sum := math.Hypot(x, y), want[a]; a != b && d <= cutoff {
				k := repulsion * math.Exp((diameter-d)/repulsionRange) / d
				want[a] = [4]float64{sum[0] + k*x, sum[1] + k*y, sum[2] + float64(h.X), sum[3] + float64(h.Y)}
			}
		}
	}
	demotest.Step(program, w)
	require.Greater(t, len(want), n*9/10)
	for e, sum := range want {
		c := crowd.Get(e)
		assert.InDeltaSlice(t, sum[:], []float32{c.Push.X, c.Push.Y, c.Headings.X, c.Headings.Y}, 0.01)
	}
	assert.InEpsilon(t, n*dt*(1-fadeOut), float32(simd.Sum(ecs.FieldOf[Chemical](w, ecs.Space{}).Read())), 1e-4)
}

func BenchmarkChemotaxis(b *testing.B) { demotest.BenchmarkRun(b, program, nil) }

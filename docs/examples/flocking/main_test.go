package main

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/docs/examples/internal/demotest"
	"github.com/basalt/basalt/ecs"
)

func TestProgram(t *testing.T) {
	demotest.Check(t, program, "cfc584f514b0e17e", "-n", "200", "-steps", "10")
	demotest.RollsBack(t, program, 100, 5)
}

func TestBirdsAlignAsInPlainSlices(t *testing.T) {
	const n, side, steps = 40, 45, 60
	demotest.Alike(t, 30, func(seed uint64) float64 {
		w := ecs.NewWorld()
		defer w.Close()
		require.NoError(t, populate(w, n, side, starling, seed))
		for range steps {
			demotest.Step(program, w)
		}
		vel, sum := ecs.ComponentOf[Velocity](w), Velocity{}
		for _, row := range ecs.Rows1(w.Query(vel), vel) {
			sum = Velocity{sum.X + row.Get().X, sum.Y + row.Get().Y}
		}
		return math.Hypot(sum.X, sum.Y) / n
	}, func(seed uint64) float64 { return runPlain(n, side, starling, seed, steps) })
}

func BenchmarkFlocking(b *testing.B) {
	demotest.BenchmarkRun(b, program, func(seed uint64) { runPlain(program.N, 150, starling, seed, program.Steps) })
}

package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/docs/examples/internal/demotest"
	"github.com/basalt/basalt/ecs"
)

func TestProgram(t *testing.T) {
	demotest.Check(t, program, "47591c57c7957203", "-n", "300", "-steps", "20")
	demotest.RollsBack(t, program, 200, 10)
}

func TestAsManyLiveAsInPlainSlices(t *testing.T) {
	rules := rulesFor(250)
	demotest.Alike(t, 30, func(seed uint64) float64 {
		w := ecs.NewWorld()
		defer w.Close()
		require.NoError(t, populate(w, rules, seed))
		for range 15 {
			demotest.Step(program, w)
		}
		return float64(w.Len())
	}, func(seed uint64) float64 {
		sheep, wolves := runPlain(rules, seed, 15)
		return float64(sheep + wolves)
	})
}

func BenchmarkWolfSheepGrass(b *testing.B) {
	demotest.BenchmarkRun(b, program, func(seed uint64) { runPlain(rulesFor(program.N), seed, program.Steps) })
}

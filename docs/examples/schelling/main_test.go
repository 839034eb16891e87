package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/docs/examples/internal/demotest"
	"github.com/basalt/basalt/ecs"
)

func TestProgram(t *testing.T) {
	demotest.Check(t, program, "a27ac7dd61b833e0", "-n", "1000", "-steps", "10")
	demotest.RollsBack(t, program, 500, 5)
}

func TestAsManyAreHappyAsInPlainSlices(t *testing.T) {
	small := Rules{Side: 40, Agents: 1000, Radius: 1, MinSame: 3}
	demotest.Alike(t, 30, func(seed uint64) (share float64) {
		w := ecs.NewWorld()
		defer w.Close()
		require.NoError(t, populate(w, small, seed))
		for range 3 {
			demotest.Step(program, w)
		}
		happy := ecs.ComponentOf[Happy](w)
		for _, row := range ecs.Rows1(w.Query(happy), happy) {
			if *row.Get() {
				share += 1 / float64(small.Agents)
			}
		}
		return share
	}, func(seed uint64) float64 { return runPlain(small, seed, 3) })
}

func BenchmarkSchelling(b *testing.B) {
	demotest.BenchmarkRun(b, program, func(seed uint64) { runPlain(Rules{100, 8000, 2, 8}, seed, program.Steps) })
}

package main

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/docs/examples/internal/demotest"
	"github.com/basalt/basalt/ecs"
)

func TestProgram(t *testing.T) {
	demotest.Check(t, program(), "7bf52c2860b25e86", "-n", "10000", "-steps", "20")
	demotest.RollsBack(t, program(), 10_000, 20)
}

// The share that one day infects follows from the rules: everyone else in a household and a
// workplace is infectious here.
func TestTheRiskOfADay(t *testing.T) {
	w := ecs.NewWorld()
	defer w.Close()
	m, err := newModel(w, 1, usualBeta)
	require.NoError(t, err)
	const groups = 5000
	for range groups {
		home, work, well := w.Spawn(), w.Spawn(), w.Spawn(m.health.With(Health{}), m.age.With(0))
		ill := w.Spawn(m.health.With(Health{Infectious, 9}), m.age.With(0))
		for _, e := range []ecs.Entity{well, ill} {
			m.livesIn.Link(e, home, LivesIn{})
			m.worksAt.Link(e, work, WorksAt{})
		}
		m.knows.Link(well, ill, Knows{})
	}
	require.NoError(t, w.Update(1))
	escapes := math.Exp(-usualBeta*(0.5+1.0/2)) * (1 - usualBeta*0.1)
	assert.InDelta(t, groups*(1-escapes), m.tally.Value()[Exposed], 4*math.Sqrt(groups*escapes*(1-escapes)))
	assert.EqualValues(t, groups, m.tally.Value()[Infectious])
}

func BenchmarkEpidemic(b *testing.B) { demotest.BenchmarkRun(b, program(), nil) }

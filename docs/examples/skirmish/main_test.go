package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/docs/examples/internal/demotest"
	"github.com/basalt/basalt/ecs"
)

func TestProgram(t *testing.T) {
	demotest.RollsBack(t, program(), 2000, 100)
	needUDP(t)
	demotest.Check(t, program(), "95882b9a4cfa05ad", "-n", "5000", "-steps", "100")
}

func TestABattleStaysInOrder(t *testing.T) {
	const n = 3000
	g := emptyGame(t, n)
	g.populate()
	assert.Equal(t, 3, g.Query(g.name).Count())
	assert.Equal(t, 99+2*2*99, g.owns.Len(), "all but the first hero's followers have two owners")
	run(t, g, 200)

	tally := g.tally.Value()
	assert.Equal(t, n, g.units.Count())
	assert.Equal(t, n+tally.Deaths, tally.Recruits)
	assert.Greater(t, tally.Deaths, uint64(n/10))
	assert.InDelta(t, n*slowShare, g.Query(g.slow).Count(), 40)
	parts := 0
	for e, row := range ecs.Rows2(g.units, g.kind, g.enemy) {
		kind, enemy := row.Get()
		parts += map[Kind]int{Archer: 1, Tank: 2}[*kind]
		if target := g.targets.Target(e); target != 0 || g.Alive(enemy.Unit) {
			require.Equal(t, enemy.Unit, target)
		}
	}
	assert.Equal(t, parts, g.parts.Count())
}

// BenchmarkTick times a step on one worker, once the battle is under way.
func BenchmarkTick(b *testing.B) {
	p := program()
	w := demotest.World(b, p, p.N)
	for range 100 {
		demotest.Step(p, w)
	}
	tally := newComponents(w).tally
	before := tally.Value()
	b.ReportAllocs()
	for b.Loop() {
		demotest.Step(p, w)
	}
	after, n := tally.Value(), float64(b.N)
	b.ReportMetric(float64(after.Shots-before.Shots)/n, "shots/op")
	b.ReportMetric(float64(after.Hits-before.Hits)/n, "hits/op")
	b.ReportMetric(float64(after.Deaths-before.Deaths)/n, "deaths/op")
}

package main

import (
	"testing"

	"github.com/basalt/basalt/docs/examples/internal/demotest"
)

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

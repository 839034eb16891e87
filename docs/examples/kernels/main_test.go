package main

import (
	"testing"

	"github.com/basalt/basalt/simd/simdtest"
)

func Example() {
	run()
	// Output: 10 {-197 0}
}

func BenchmarkHeal(b *testing.B) {
	health, damage := make([]Health, 4096), make([]float32, 4096)
	simdtest.Compare(b, len(health), func() { heal(health, damage, 0.1) }, func() { Heal(health, damage, 0.1) })
}

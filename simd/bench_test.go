package simd_test

import (
	"fmt"
	"testing"

	"github.com/basalt/basalt/internal/bench/kernels"
	"github.com/basalt/basalt/simd"
)

func benchPaths(b *testing.B, name string, bench func(*testing.B)) {
	onEachPath(func(p simd.Path) { b.Run(fmt.Sprintf("%s/path=%v", name, p), bench) })
}

func BenchmarkKernel(b *testing.B) {
	for _, c := range append(kernels.Cases(), kernels.Maths()...) {
		bench := func(run func()) func(*testing.B) {
			return func(b *testing.B) {
				c.Digest()
				b.SetBytes(int64(c.Bytes))
				for b.Loop() {
					run()
				}
			}
		}
		name := c.Name + "/type=" + c.Lane
		benchPaths(b, name, bench(c.Run))
		if c.Baseline != nil {
			b.Run(name+"/path=math", bench(c.Baseline))
		}
	}
}

// The smallest sizes show the fixed cost of a call, and the largest the speed of memory.
func BenchmarkIntegrate(b *testing.B) {
	for _, n := range []int{1, 8, 100, 500, 16 << 10, 1_000_000, 10_000_000} {
		pos, vel := make([]Position, n), make([]Velocity, n)
		simd.Fill(pos, Position{1, 2})
		simd.Fill(vel, Velocity{3, 4})
		benchPaths(b, fmt.Sprint("n=", n), func(b *testing.B) {
			b.SetBytes(int64(24 * n))
			for b.Loop() {
				simd.Integrate(pos, vel, 0.01)
			}
		})
	}
}

func BenchmarkSinCosOf(b *testing.B) {
	for angle := float32(0); b.Loop(); angle = float32(int(angle+1) % 1000) {
		simd.SinCosOf(angle)
	}
}

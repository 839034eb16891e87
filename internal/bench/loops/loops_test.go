package loops_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/internal/bench/loops"
	"github.com/basalt/basalt/simd"
	"github.com/basalt/basalt/simd/simdtest"
)

// Only where the compiler never fuses a product with a sum do the sources have the kernels' bits.
var factor, addend float32 = 1 + 0x1p-13, -1

func fuses() bool { return factor*factor+addend != float32(factor*factor)+addend }

// The longest length takes several calls of the assembly.
func TestKernelsHaveTheBitsOfTheirSource(t *testing.T) {
	defer simd.Use(simd.Running())
	for _, rows := range []int{0, 1, 7, 8, 31, 33, 100, 17_001} {
		for _, c := range loops.Cases(rows) {
			require.NoError(t, simd.Use(simd.Go))
			want := c.Digest(c.Kernel)
			if !fuses() {
				assert.Equal(t, c.Digest(c.Source), want, "%s, %d rows", c.Name, rows)
			}
			for _, path := range simd.Paths()[1:] {
				require.NoError(t, simd.Use(path))
				assert.Equal(t, want, c.Digest(c.Kernel), "%s, %d rows, %v", c.Name, rows, path)
			}
		}
	}
}

func TestKernelsDoNotAllocate(t *testing.T) {
	for _, c := range loops.Cases(100) {
		assert.Zero(t, testing.AllocsPerRun(2, c.Kernel), c.Name)
	}
}

func BenchmarkLoops(b *testing.B) {
	for _, rows := range []int{1, 4, 8, 16, 32, 256, 16384} {
		for _, c := range loops.Cases(rows) {
			b.Run(fmt.Sprintf("%s/rows=%d", c.Name, rows), func(b *testing.B) { simdtest.Compare(b, rows, c.Source, c.Kernel) })
		}
	}
}

package arena_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/arena"
)

func BenchmarkAllocFree(b *testing.B) {
	a := open(b, 0)
	for size := 64; size < mib; size *= 2 { // as many classes as a world has
		alloc(b, a, size)
	}
	b.ReportAllocs()
	for b.Loop() {
		block, _, _ := a.AllocDirty(32 * kib)
		a.Free(block)
	}
}

func BenchmarkCheck(b *testing.B) {
	a := open(b, 0)
	for b.Loop() {
		_ = a.Check(kib)
	}
}

// BenchmarkFirstTouch opens an arena, writes to each page of its blocks, and closes it.
func BenchmarkFirstTouch(b *testing.B) {
	for _, total := range []int{kib, 512 * kib, 32 * mib, 320 * mib} {
		b.Run(fmt.Sprintf("KiB=%d", total/kib), func(b *testing.B) {
			b.ReportAllocs()
			size := min(total, 32*kib)
			for b.Loop() {
				a := arena.New(0)
				for range total / size {
					block, _, _ := a.AllocDirty(size)
					for i := 0; i < size; i += 4 * kib {
						block[i] = 1
					}
				}
				_ = a.Close()
			}
		})
	}
}

// BenchmarkGrow doubles a block whose pages are all resident. Filling the block takes far longer, so that
// counts towards the length of the run, and only not towards the figure.
func BenchmarkGrow(b *testing.B) {
	for _, size := range []int{80 * mib, 512 * mib} {
		b.Run(fmt.Sprintf("MiB=%d", size/mib), func(b *testing.B) {
			var growing time.Duration
			for b.Loop() {
				a := arena.New(0)
				block, start := allocFilled(b, a, 1, size)[0], time.Now()
				_, err := a.Grow(block, 2*size)
				growing += time.Since(start)
				require.NoError(b, err)
				require.NoError(b, a.Close())
			}
			b.ReportMetric(float64(growing)/float64(b.N), "ns/op")
		})
	}
}

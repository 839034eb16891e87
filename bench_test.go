// Package basalt_test holds the headline benchmarks. Names are key=value pairs, so
// that benchstat can compare along any of them, as with -col /path.
package basalt_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/bench/timing"
	"github.com/basalt/basalt/internal/bench/workloads"
	"github.com/basalt/basalt/simd"
)

// eachSize runs a sub-benchmark for each size, or with -short for those up to 16k.
func eachSize(b *testing.B, sizes []int, run func(b *testing.B, n int)) {
	for _, n := range sizes {
		if n <= 16_000 || !testing.Short() {
			b.Run(fmt.Sprintf("n=%d", n), func(b *testing.B) { run(b, n) })
		}
	}
}

// measure reports the time of a trial that covers some entities, without its Prepare.
func measure(b *testing.B, name string, entities int, newTrial func() timing.Trial) {
	b.Run(name, func(b *testing.B) {
		trial := newTrial()
		defer trial.End()
		trial.Time(1)
		b.ResetTimer()
		perRun := float64(trial.Time(b.N)) / float64(b.N)
		b.StopTimer()
		b.ReportMetric(perRun, "ns/op")
		b.ReportMetric(perRun/float64(entities), "ns/entity")
	})
}

func just(run func()) func() timing.Trial {
	return func() timing.Trial { return timing.Trial{Run: run} }
}

func motion(b *testing.B, n int, options ...ecs.Option) *workloads.Motion {
	m, err := workloads.NewMotion(n, options...)
	require.NoError(b, err)
	b.Cleanup(func() { require.NoError(b, m.Close()) })
	return m
}

func BenchmarkIntegrate(b *testing.B) {
	eachSize(b, []int{1_000, 16_000, 1_000_000, 10_000_000}, func(b *testing.B, n int) {
		m, flat := motion(b, n), workloads.NewSlices(n)
		running := simd.Running()
		for _, path := range simd.Paths() {
			require.NoError(b, simd.Use(path))
			measure(b, "path="+path.String(), n, just(m.Kernel))
		}
		require.NoError(b, simd.Use(running))
		measure(b, "path=rows", n, just(m.Rows))
		measure(b, "path=slice-loop", n, just(flat.Loop))
		measure(b, "path=slice-kernel", n, just(flat.Kernel))
	})
}

func BenchmarkWorkloads(b *testing.B) {
	for _, w := range workloads.All {
		b.Run(w.Name, func(b *testing.B) {
			eachSize(b, []int{1, 4, 16, 64, 256, 1_024, 16_000, 256_000, 1_000_000}, func(b *testing.B, n int) {
				copies := max(1, 64/n)
				for _, form := range w.Forms {
					measure(b, "form="+form.Name, copies*n, func() timing.Trial {
						return timing.Together(copies, func() timing.Trial { return form.New(n) })
					})
				}
			})
		})
	}
	measure(b, "new_world", 1, workloads.NewWorld)
}

func BenchmarkMemoryPerEntity(b *testing.B) {
	eachSize(b, []int{16_000, 1_000_000}, func(b *testing.B, n int) {
		for b.Loop() {
			m, err := workloads.NewMotion(n)
			require.NoError(b, err)
			b.ReportMetric(float64(m.Stats().Memory.InUse)/float64(n), "B/entity")
			require.NoError(b, m.Close())
		}
	})
}

// BenchmarkGrowth reports the slowest step of growing by 1,000 entities at a time.
func BenchmarkGrowth(b *testing.B) {
	eachSize(b, []int{16_000, 10_000_000}, func(b *testing.B, n int) {
		var worst []float64
		for b.Loop() {
			m, err := workloads.NewMotion(0)
			require.NoError(b, err)
			movers, slowest := m.Archetype(m.Pos, m.Vel), time.Duration(0)
			for m.Len() < n {
				start := time.Now()
				err := movers.SpawnN(1000, m.Integrate)
				slowest = max(slowest, time.Since(start))
				require.NoError(b, err)
			}
			worst = append(worst, float64(slowest))
			require.NoError(b, m.Close())
		}
		b.ReportMetric(timing.Median(worst), "ns/worst-step")
	})
}

// BenchmarkChurn iterates after 1,000 steps that each replace a random 1%.
func BenchmarkChurn(b *testing.B) {
	eachSize(b, []int{16_000, 1_000_000}, func(b *testing.B, n int) {
		fresh, churned := motion(b, n), motion(b, n)
		step := churned.Churn(rand.New(rand.NewPCG(1, 2)))
		for range 1000 {
			step()
		}
		measure(b, "world=fresh", n, just(fresh.Kernel))
		measure(b, "world=churned", n, just(churned.Kernel))
		measure(b, "step", n/100, just(step))
	})
}

func BenchmarkTenThousandArchetypes(b *testing.B) {
	m := motion(b, 0)
	for p := range ecs.Partition(10_000) {
		m.Spawn(m.Pos.With(workloads.Position{}), m.Vel.With(workloads.Velocity{X: 1}), m.Partitions().With(p))
	}
	measure(b, "query=all", 10_000, just(m.Kernel))
	one := *m
	one.Movers = m.Query(m.Pos, m.Vel, m.Partitions().With(7))
	measure(b, "query=one", 1, just(one.Kernel))
}

var garbage []byte

// BenchmarkGC times a collection beside an allocating goroutine, with and without
// a large world.
func BenchmarkGC(b *testing.B) {
	eachSize(b, []int{0, 10_000_000}, func(b *testing.B, n int) {
		motion(b, n)
		stop := make(chan struct{})
		go func() {
			for {
				select {
				case <-stop:
					return
				default:
					garbage = make([]byte, 1024)
				}
			}
		}()
		for b.Loop() {
			runtime.GC()
		}
		stop <- struct{}{}
	})
}

// BenchmarkFeatures times each feature beside what it is held against.
func BenchmarkFeatures(b *testing.B) {
	for _, f := range workloads.Features {
		b.Run(f.Name, func(b *testing.B) {
			eachSize(b, f.Sizes, func(b *testing.B, n int) {
				for _, form := range f.Forms {
					measure(b, "form="+form.Name, n, func() timing.Trial { return form.New(n) })
				}
			})
		})
	}
}

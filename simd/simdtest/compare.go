package simdtest

import (
	"testing"
	"time"

	"github.com/basalt/basalt/internal/bench/timing"
	"github.com/basalt/basalt/internal/isa"
)

// Compare is a benchmark of a kernel against its source, on every path that the CPU
// has. Each function makes one call, on so many rows. They take turns, so that a noisy
// machine slows them alike. It reports the median time per row of each, and the
// speed-up of each path over the source.
//
// It switches the path of the whole process while it runs.
func Compare(b *testing.B, rows int, source, kernel func()) {
	b.Helper()
	if rows <= 0 {
		b.Fatalf("simdtest.Compare needs a positive number of rows, not %d", rows)
	}
	defer isa.Use(isa.InUse())
	sets := isa.Available()
	samples := make([][]float64, len(sets)+1)
	sample := func(side int, run func()) {
		samples[side] = append(samples[side], timing.Medians(1, time.Millisecond, timing.Trial{Run: run})[0]/float64(rows))
	}
	for b.Loop() {
		for side, set := range sets {
			if err := isa.Use(set); err != nil {
				b.Fatal(err)
			}
			sample(side, kernel)
		}
		sample(len(sets), source)
	}
	plain := timing.Median(samples[len(sets)])
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(plain, "source-ns/row")
	for side, set := range sets {
		b.ReportMetric(timing.Median(samples[side]), set.String()+"-ns/row")
		b.ReportMetric(plain/timing.Median(samples[side]), set.String()+"-speedup")
	}
}

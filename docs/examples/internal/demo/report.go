package demo

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/basalt/basalt/simd"
)

// Timings keeps the worst step time, and an even sample of them for the median.
type Timings struct {
	sample       []time.Duration
	worst        time.Duration
	every, count int
	cycles       uint32
}

func newTimings(steps int) *Timings {
	every := steps>>16 + 1
	return &Timings{sample: make([]time.Duration, 0, steps/every+1), every: every}
}

func (t *Timings) add(d time.Duration) {
	if t.count%t.every == 0 {
		t.sample = append(t.sample, d)
	}
	t.worst, t.count = max(t.worst, d), t.count+1
}

func (t *Timings) median() time.Duration {
	if len(t.sample) == 0 {
		return 0
	}
	slices.Sort(t.sample)
	return t.sample[len(t.sample)/2]
}

// Report prints the closing lines.
func (t *Timings) Report(out io.Writer, entities int, steps, checksum uint64) error {
	_, err := fmt.Fprintf(out, "%d entities after %d steps, %v kernels\nstep time: median %v, worst %v\nGC cycles: %d\nchecksum %016x\n",
		entities, steps, simd.Running(), t.median(), t.worst, t.cycles, checksum)
	return err
}

func gcCycles() uint32 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.NumGC
}

// progress rewrites one line of a terminal, and is silent on anything else.
type progress struct {
	terminal io.Writer
	steps    int
	shown    time.Time
}

func newProgress(out io.Writer, steps int) *progress {
	p := &progress{steps: steps}
	if file, ok := out.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
			p.terminal = out
		}
	}
	return p
}

func (p *progress) show(step int) {
	if p.terminal != nil && time.Since(p.shown) > 100*time.Millisecond {
		fmt.Fprintf(p.terminal, "\rstep %d of %d", step+1, p.steps)
		p.shown = time.Now()
	}
}

func (p *progress) erase() {
	if p.terminal != nil {
		fmt.Fprintf(p.terminal, "\r%50s\r", "")
	}
}

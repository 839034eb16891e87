package sweep

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/basalt/basalt/internal/ranks"
)

// meter rewrites one line of a terminal, and gives anything else a line now and then.
type meter struct {
	*plan
	out          io.Writer
	terminal     bool
	runs         int // to be made now
	start, shown time.Time
	lastEnded    int
}

func newMeter(p *plan, g *ranks.Group, runs int) *meter {
	m := &meter{plan: p, out: p.Progress, runs: runs, start: time.Now(), lastEnded: -1}
	if g.Rank > 0 {
		m.out = io.Discard
	}
	if file, ok := m.out.(*os.File); ok {
		info, err := file.Stat()
		m.terminal = err == nil && info.Mode()&os.ModeCharDevice != 0
	}
	return m
}

func (m *meter) show(s status, failed int) {
	interval, format := min(max(time.Second, time.Since(m.start)/4), time.Minute), "%s\n"
	if m.terminal {
		interval, format = 200*time.Millisecond, "\r%-70s"
	}
	if justEnded := s.Ended == m.runs && m.lastEnded != s.Ended; !justEnded && time.Since(m.shown) < interval {
		return
	}
	m.shown, m.lastEnded = time.Now(), s.Ended
	steps, all := float64(max(m.Steps, 1)), m.plan.runs()
	done := min(float64(s.Ended)+s.Steps/steps, float64(m.runs))
	line := fmt.Sprintf("%d of %d runs, %d%%", all-m.runs+s.Ended, all, int(100*(float64(all-m.runs)+done)/float64(all)))
	if failed > 0 {
		line += fmt.Sprintf(", %d failed", failed)
	}
	if made := done - s.Resumed/steps; made > 0 && s.Ended < m.runs {
		left := min(time.Since(m.start).Seconds()*(float64(m.runs)-done)/made, 1e9)
		line += fmt.Sprintf(", about %v left", time.Duration(left+1)*time.Second)
	}
	fmt.Fprintf(m.out, format, line)
}

func (m *meter) end() {
	if m.terminal {
		fmt.Fprintln(m.out)
	}
}

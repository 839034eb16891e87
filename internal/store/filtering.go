package store

import "github.com/basalt/basalt/internal/race"

// Filtering counts the passes that match by one component. Like holds, those of row loops
// are left behind by a panic, and are dropped with them.
type Filtering struct {
	passes, rowLoops race.Counter
	listed           bool
}

// FilterBy must come before the first Add to c's Filtering.
func (g *guard) FilterBy(c *Component) {
	g.deciding.Lock()
	defer g.deciding.Unlock()
	if f := &c.Filtering; !f.listed {
		f.listed, g.filterings = true, append(g.filterings, f)
	}
}

// BeginFilter counts a pass that matches by c. In a shared stage it first waits for an earlier
// system that writes c, whose changes the count would refuse.
func (c *Component) BeginFilter(rowLoop bool) {
	c.AwaitSwitches()
	c.Filtering.Add(1, rowLoop)
}

// Add adds 1 or -1.
func (f *Filtering) Add(n int64, rowLoop bool) {
	if rowLoop {
		f.rowLoops.Add(n)
	} else {
		f.passes.Add(n)
	}
}

// Any reports whether Filtered must look closer.
func (f *Filtering) Any() bool { return f.passes.Load()|f.rowLoops.Load() != 0 }

// Filtered reports whether a pass that matches by c is under way.
func (c *Component) Filtered() bool {
	return c.Filtering.passes.Load() != 0 || c.Filtering.rowLoops.Load() != 0 && !c.World.dropRowHolds(c.World.rowLoopsOver)
}

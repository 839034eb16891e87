package ecs

import (
	"fmt"
	"strings"
	"time"

	"github.com/basalt/basalt/arena"
	"github.com/basalt/basalt/internal/schedule"
)

// Stats describes a world at one moment.
type Stats struct {
	Entities int
	// Components is the number of component types, shared ones included.
	Components int
	// Archetypes is the number of distinct sets of components and shared values
	// that entities have, and Chunks that of the storage chunks that hold them.
	Archetypes, Chunks int
	// Buffers is the number of allocated Texts and Lists.
	Buffers int
	// Memory is the off-heap memory, which Go's own statistics do not see.
	Memory arena.Stats
	// Systems are in the order they were added.
	Systems []SystemStats
	// Stages are in the order they run. There are none from a change of the systems until the next update.
	Stages []StageStats
}

// StageStats names the systems that may run at once, and says how long applying their commands has taken.
type StageStats struct {
	Systems                     []string
	LastCommands, TotalCommands time.Duration
}

// SystemStats is how long a system has taken, without applying its commands.
type SystemStats struct {
	Name        string
	Enabled     bool
	Runs        uint64
	Last, Total time.Duration
}

// Stats returns the world's current figures. It must not run beside other systems.
func (w *World) Stats() Stats {
	s := Stats{Entities: w.Len(), Buffers: w.store.Heap.Len(), Memory: w.store.Arena.Stats()}
	s.Archetypes, s.Chunks = w.store.Census()
	for _, c := range w.store.Components() {
		if c.Kind.InTables() && !c.Builtin() {
			s.Components++
		}
	}
	for _, sys := range w.schedule.Systems {
		s.Systems = append(s.Systems, SystemStats{sys.Name, !sys.Off, sys.Runs, sys.Last, sys.Total})
	}
	w.schedule.EachStage(func(systems []*schedule.System, last, total time.Duration) {
		stage := StageStats{LastCommands: last, TotalCommands: total}
		for _, sys := range systems {
			stage.Systems = append(stage.Systems, sys.Name)
		}
		s.Stages = append(s.Stages, stage)
	})
	return s
}

// String returns the figures as a few lines of text.
func (s Stats) String() string {
	const mib = 1 << 20
	var b strings.Builder
	fmt.Fprintf(&b, "entities %d, components %d, archetypes %d, chunks %d, texts and lists %d\n",
		s.Entities, s.Components, s.Archetypes, s.Chunks, s.Buffers)
	fmt.Fprintf(&b, "off-heap %.2f MiB in use, %.2f MiB mapped", float64(s.Memory.InUse)/mib, float64(s.Memory.Mapped)/mib)
	if s.Memory.Limit > 0 {
		fmt.Fprintf(&b, ", limit %.2f MiB", float64(s.Memory.Limit)/mib)
	}
	for _, sys := range s.Systems {
		fmt.Fprintf(&b, "\nsystem %s: runs %d, last %v, mean %v", sys.Name, sys.Runs, sys.Last, sys.Total/time.Duration(max(sys.Runs, 1)))
		if !sys.Enabled {
			b.WriteString(" (off)")
		}
	}
	return b.String()
}

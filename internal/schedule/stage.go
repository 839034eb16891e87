package schedule

import (
	"context"
	"time"

	"github.com/basalt/basalt/internal/invariants"
	"github.com/basalt/basalt/internal/pool"
	"github.com/basalt/basalt/internal/race"
	"github.com/basalt/basalt/internal/unwind"
)

// stage is systems whose commands are applied together. It ends as if they had run in
// order. Declarations keep their values apart, and for what no declaration covers, such
// as the switches that a query reads, a system waits for those before it.
//
// All of them run even if one panics, as they may have on several workers.
type stage struct {
	systems  []*System
	names    []string
	labels   context.Context
	schedule *Schedule
	alone    bool // see pool.Job.SlowToShare

	lastSync, totalSync time.Duration
}

// runDeclared runs a stage of systems with declared access, starting at the time
// now, and returns the time after.
func (st *stage) runDeclared(now time.Duration) time.Duration {
	s := st.schedule
	s.World.Structural("Update") // clears what a panicking row loop left behind
	s.World.Hold()
	s.running = st
	s.started++
	switch {
	case len(st.systems) == 1:
		now = s.runAlone(st.systems[0], now)
	case st.worthSharing():
		st.share()
		now = pool.Now()
	default:
		unwind.Each(len(st.systems), func(i int) { now = s.runAlone(st.systems[i], now) })
	}
	for _, sys := range st.systems {
		s.Commands.Schedule(sys.Commands)
	}
	st.leave()
	return now
}

// worthSharing reports whether running the systems at once would have saved enough last
// time. They run one at a time in a debug build or a trace, to know whose each access is, and when
// they see different events.
func (st *stage) worthSharing() bool {
	if s := st.schedule; invariants.Debug || s.Workers.Size() == 1 || !s.regular || st.alone || s.Tracer != nil {
		return false
	}
	var total, longest time.Duration
	for _, sys := range st.systems {
		if sys.Off {
			continue
		}
		if sys.Runs == 0 || race.Enabled {
			return true
		}
		total, longest = total+sys.Last, max(longest, sys.Last)
	}
	return total-longest >= pool.Worthwhile/2
}

func (st *stage) share() {
	s := st.schedule
	s.labels = st.labels
	for i, sys := range st.systems {
		sys.panicked = nil
		for _, c := range sys.Writes {
			c.Writer = i + 1
		}
	}
	s.World.ShareStage(&s.job)
	defer func() {
		s.World.ShareStage(nil)
		for _, sys := range st.systems {
			for _, c := range sys.Writes {
				c.Writer = 0
			}
		}
	}()
	s.Workers.Run(&s.job, st, 0, len(st.systems), st.labels)
	st.alone = s.job.SlowToShare()
	for _, sys := range st.systems {
		if sys.panicked != nil {
			s.Workers.Raise(sys.panicked)
		}
	}
}

// Run runs one system for the pool.
func (st *stage) Run(_, task int) {
	s, sys := st.schedule, st.systems[task]
	defer func() {
		if value := recover(); value != nil {
			sys.panicked = s.Workers.Catch(value, sys.labels)
		}
	}()
	s.runSystem(sys, pool.Now())
}

// notePanic records the place of the first system's panic, which is under way.
func (st *stage) notePanic() {
	noted := false
	for _, sys := range st.systems {
		if sys.active && !noted {
			st.schedule.Workers.NotePanic(sys.labels)
			noted = true
		}
		sys.active = false
	}
}

func (st *stage) leave() {
	s := st.schedule
	if s.running = nil; st.systems[0].Declared {
		s.World.Release()
		s.World.Access = nil
	}
}

// failure returns that of the stage's first system to have one.
func (st *stage) failure() error {
	for _, sys := range st.systems {
		if sys.Failure != nil && !sys.Off {
			return sys.Failure
		}
	}
	return nil
}

// Package schedule orders systems and runs them, stage by stage.
package schedule

import (
	"context"
	"errors"
	"runtime/pprof"
	"runtime/trace"
	"strings"
	"time"

	"github.com/basalt/basalt/internal/command"
	"github.com/basalt/basalt/internal/event"
	"github.com/basalt/basalt/internal/invariants"
	"github.com/basalt/basalt/internal/pool"
	"github.com/basalt/basalt/internal/store"
	"github.com/basalt/basalt/internal/unwind"
)

// Schedule is a world's systems. Set the exported pointers before use.
type Schedule struct {
	World    *store.World
	Commands *command.Queue
	Workers  *pool.Pool

	Roster
	// Updating is set while Update runs.
	Updating bool
	// Tracer may be nil.
	Tracer interface {
		Start()
		AfterSystem(name string)
		AfterCommands(systems []string)
	}

	stages  []stage
	missing error

	// The update under way.
	dt      float64
	started int // stages
	regular bool
	running *stage
	labels  context.Context // of what is running

	job    pool.Job
	queues []*event.Queue
	known  int // how much of World.Stateful is in queues
}

// Add adds a system that passes Check.
func (s *Schedule) Add(sys *System) {
	sys.labels = labelled(sys.Name)
	s.add(sys)
	s.stages = nil
}

// Remove removes a system, if it was added, and tears it down.
func (s *Schedule) Remove(sys *System) {
	s.remove(sys)
	if s.stages = nil; sys.Teardown != nil {
		defer sys.Teardown()
	}
	if sys.Commands != nil {
		s.Commands.Detach(sys.Commands)
	}
}

// RemoveAll removes the systems, last added first, and any that their teardowns add.
func (s *Schedule) RemoveAll() {
	for len(s.Systems) > 0 {
		unwind.Each(len(s.Systems), func(int) {
			if n := len(s.Systems); n > 0 {
				s.Remove(s.Systems[n-1])
			}
		})
	}
}

func labelled(name string) context.Context {
	return pprof.WithLabels(context.Background(), pprof.Labels(pool.SystemLabel, name))
}

// Labels returns the profiler labels for work that a running system hands out.
func (s *Schedule) Labels() context.Context {
	if s.World.Stage != nil {
		if task := s.Workers.TaskIn(&s.job); task >= 0 {
			return s.running.systems[task].labels
		}
	}
	if s.labels == nil {
		return context.Background()
	}
	return s.labels
}

// Crowded reports whether the running stage has more than one system.
func (s *Schedule) Crowded() bool { return s.running != nil && len(s.running.systems) > 1 }

func (s *Schedule) plan() {
	var ordered []*System
	ordered, s.missing, _ = order(s.Systems) // Check has ruled out cycles
	s.stages = []stage{}
	for _, systems := range stages(ordered) {
		var names []string
		for _, sys := range systems {
			names = append(names, sys.Name)
		}
		name := strings.Join(names, "+")
		s.stages = append(s.stages, stage{systems: systems, names: names, labels: labelled(name), schedule: s})
	}
}

// Update runs every stage, with a sync point before the first and after each.
// Once the first stage starts, the step counts, however it ends.
func (s *Schedule) Update(dt float64) error {
	if s.stages == nil {
		s.plan()
	}
	if s.missing != nil {
		return s.missing
	}
	w := s.World
	if !s.Commands.Idle() {
		if err := s.Commands.Sync(); err != nil {
			return err
		}
	}
	s.Updating, s.dt, s.started = true, dt, 0
	s.openBookmarks()
	defer s.endUpdate()
	if s.Tracer != nil {
		s.Tracer.Start()
	}
	now := pool.Now()
	for i := range s.stages {
		w.Expiry = store.Moment{Step: w.Steps + 1, Stage: int32(i)}
		w.From, w.Until = store.Moment{Step: w.Steps, Stage: int32(i)}, w.Expiry
		st := &s.stages[i]
		var err error
		if sys := st.systems[0]; sys.Declared {
			now = st.runDeclared(now)
			err = st.failure()
		} else if s.started++; !sys.Off {
			s.running = st
			now = s.runAlone(sys, now)
			s.running, err = nil, sys.Failure
		}
		if w.ShowFrom(store.Moment{Step: w.Steps, Stage: int32(i + 1)}); s.regular && len(w.Stateful) > 0 {
			s.expire(w.From)
		}
		if st.lastSync = 0; !s.Commands.Idle() {
			before := now
			err, now = errors.Join(err, s.Commands.Sync()), pool.Now()
			st.lastSync, st.totalSync = now-before, st.totalSync+now-before
			if s.Tracer != nil {
				s.Tracer.AfterCommands(st.names)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Schedule) endUpdate() {
	w := s.World
	if st := s.running; st != nil { // a system panicked, so all that its stage recorded is dropped
		st.notePanic()
		st.leave()
		w.EndRowLoops()
		defer s.Commands.Discard()
	}
	if s.labels != nil {
		pprof.SetGoroutineLabels(context.Background())
	}
	s.Updating, s.labels = false, nil
	w.SetSteps(w.Steps + 1)
	w.SettleAll()
	s.closeBookmarks(s.started)
}

// runAlone runs a system while no other runs.
func (s *Schedule) runAlone(sys *System, start time.Duration) time.Duration {
	if s.labels = sys.labels; !s.regular {
		s.World.From = sys.next
	}
	if invariants.Debug && sys.Declared {
		s.World.Access = sys.vet
	}
	traced := s.Tracer != nil && !sys.Off // it may switch itself off
	end := s.runSystem(sys, start)
	if traced && s.Tracer != nil {
		s.World.Access = nil
		s.Tracer.AfterSystem(sys.Name)
		return pool.Now()
	}
	return end
}

// EachStage visits the stages as they were last run, with the times of their sync points.
func (s *Schedule) EachStage(visit func(systems []*System, last, total time.Duration)) {
	for i := range s.stages {
		visit(s.stages[i].systems, s.stages[i].lastSync, s.stages[i].totalSync)
	}
}

func (s *Schedule) runSystem(sys *System, start time.Duration) time.Duration {
	if sys.Off {
		return start
	}
	pprof.SetGoroutineLabels(sys.labels)
	if sys.Failure, sys.active = nil, true; trace.IsEnabled() {
		trace.WithRegion(sys.labels, sys.Name, func() { sys.Run(s.dt) })
	} else {
		sys.Run(s.dt)
	}
	end := pool.Now()
	sys.Runs++
	sys.Last, sys.active = end-start, false
	sys.Total += sys.Last
	return end
}

package ecs

import (
	"fmt"

	"github.com/basalt/basalt/internal/schedule"
	"github.com/basalt/basalt/internal/store"
)

// System is a part of a simulation's step. It may also have the methods
//
//	Init(w *World) error // called by AddSystem
//	Teardown(w *World)   // called by RemoveSystem or Close
type System interface{ Update(s Step) }

// Step is what a system is given each time that it runs.
type Step struct {
	World *World
	// Commands are the system's own. They are applied at the end of its stage.
	Commands *Commands
	DT       float64
	// Number is [World.Steps]: 0 in the first update.
	Number uint64

	system *schedule.System
}

// Fail makes [World.Update] return err, under the system's name, once this stage has
// ended and its commands are applied. Later stages do not run. A nil err is ignored,
// and so is any after the first. Call it from the system's own goroutine.
func (s Step) Fail(err error) {
	if err != nil && s.system.Failure == nil {
		s.system.Failure = fmt.Errorf("ecs: system %q: %w", s.system.Name, err)
	}
}

// SystemOption orders a system, or declares what it touches.
type SystemOption func(*systemConfig)

type systemConfig struct {
	*schedule.System
	world *store.World
}

// Priority runs a system before those of lower priority, as far as [Before] and
// [After] allow. The default is 0, and equals run in the order they were added.
func Priority(priority int) SystemOption {
	return func(s *systemConfig) { s.Priority = priority }
}

// Before runs a system, and applies its commands, before the named ones start.
// They must have been added by the next update.
func Before(names ...string) SystemOption {
	return func(s *systemConfig) { s.Before = append(s.Before, names...) }
}

// After is the reverse of [Before].
func After(names ...string) SystemOption {
	return func(s *systemConfig) { s.After = append(s.After, names...) }
}

// Reads declares what a system reads. A system with Reads or [Writes] promises to
// touch nothing else, which -tags basalt_debug checks, and makes structural
// changes only through its [Step]'s Commands.
//
// Consecutive systems that declare their access, do not conflict and are not
// ordered against each other form a stage, and may run at the same time. A
// system that declares nothing is a stage by itself and may do anything.
//
// The terms of a query need no declaration, except that the components in [Changed] are
// read. A system waits for the earlier ones of its stage if they may switch or link a term
// of its query, if it switches or links something itself, or if its query has a Changed term.
func Reads(data ...Data) SystemOption {
	return func(s *systemConfig) { s.Declared, s.Reads = true, declare(s.world, s.Reads, data) }
}

// Writes declares what a system writes, and may also read. See [Reads].
func Writes(data ...Data) SystemOption {
	return func(s *systemConfig) { s.Declared, s.Writes = true, declare(s.world, s.Writes, data) }
}

// External stands, in [Reads] and [Writes], for something outside the world that systems share,
// such as an index or a file. A type that embeds one can be declared itself. Nothing checks that a
// system declares it.
type External struct{ view *store.View }

// NewExternal returns an External that is like no other.
func (w *World) NewExternal() External {
	w.store.CheckOpen()
	return External{w.store.Unregistered(typeOf[External]())}
}

func (x External) storage() *store.View { return x.view }

func declare(w *store.World, list []*store.Component, data []Data) []*store.Component {
	for _, d := range data {
		list = append(list, componentOf(w, d))
	}
	return list
}

// AddSystem adds a system under a name of its own. It returns an error, and adds
// nothing, if the name is taken, the order would have a cycle, or Init fails.
func (w *World) AddSystem(name string, system System, options ...SystemOption) error {
	w.betweenUpdates("AddSystem")
	sys := &schedule.System{Name: name}
	for _, option := range options {
		option(&systemConfig{sys, w.store})
	}
	if f, isFunc := system.(systemFunc); system == nil || isFunc && f == nil {
		return fmt.Errorf("ecs: system %q is nil", name)
	}
	if err := w.schedule.Check(sys); err != nil {
		return err
	}
	if s, ok := system.(interface{ Init(*World) error }); ok {
		if err := s.Init(w); err != nil {
			return fmt.Errorf("ecs: system %q: %w", name, err)
		}
	}
	if s, ok := system.(interface{ Teardown(*World) }); ok {
		sys.Teardown = func() { s.Teardown(w) }
	}
	if err := w.schedule.Check(sys); err != nil { // Init may have added systems
		w.schedule.Remove(sys)
		return err
	}
	cmd := &w.commands
	if sys.Declared {
		cmd = w.newCommands(false)
	}
	sys.Commands = cmd.buffer
	update, isFunc := system.(systemFunc) // spares a function one indirect call
	if !isFunc {
		update = system.Update
	}
	sys.Run = func(dt float64) { update(Step{w, cmd, dt, w.store.Steps, sys}) }
	w.schedule.Add(sys)
	return nil
}

// AddSystemFunc is [World.AddSystem] for a plain function.
func (w *World) AddSystemFunc(name string, update func(s Step), options ...SystemOption) error {
	return w.AddSystem(name, systemFunc(update), options...)
}

type systemFunc func(Step)

func (f systemFunc) Update(s Step) { f(s) }

// RemoveSystem removes and tears down a system, and reports whether there was one.
func (w *World) RemoveSystem(name string) bool {
	w.betweenUpdates("RemoveSystem")
	sys := w.schedule.Find(name)
	if sys != nil {
		w.schedule.Remove(sys)
	}
	return sys != nil
}

// SetSystemEnabled switches a system on or off, and reports whether there is one.
// A system that is off keeps its place in the order, and misses events. The switch
// is not part of a snapshot.
func (w *World) SetSystemEnabled(name string, on bool) bool {
	w.store.Structural("SetSystemEnabled")
	sys := w.schedule.Find(name)
	if sys != nil {
		sys.Off = !on
	}
	return sys != nil
}

// Update runs each system once, stage by stage, applying commands before the
// first stage and after each. It stops at an error of [World.Flush] or [Step.Fail].
//
// If a system panics, the others of its stage still run, and then Update panics with the
// first one's value. The stage's commands are dropped, the step counts as made, and the
// world stays usable.
//
// Each system runs in a trace region and under the profiler label "system". The
// calling goroutine has no profiler labels afterwards.
func (w *World) Update(dt float64) error {
	w.betweenUpdates("Update")
	err := w.schedule.Update(dt)
	for _, fn := range w.onUpdate {
		(*fn)()
	}
	return err
}

// LastPanic returns the system and the stack of the last panic in a system or on a worker,
// or "". A panic on a worker is raised again on the caller, whose stack does not show
// where it began: log this after recovering. Without a recover, the runtime prints both.
func (w *World) LastPanic() string { return w.workers.LastPanic() }

// Steps returns the number of updates made. Snapshots and checkpoints include it.
func (w *World) Steps() uint64 {
	w.store.CheckOpen()
	return w.store.Steps
}

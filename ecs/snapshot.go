package ecs

import (
	"errors"
	"fmt"
	"weak"

	"github.com/basalt/basalt/internal/store"
)

// Snapshot is a copy of a world's state, off the Go heap and outside the world's
// memory limit. The zero Snapshot is empty and ready for [World.Snapshot], which
// reuses its memory each time. Close it when done, and do not copy it.
//
// The state is the entities with their order and the ids to come, all kinds of
// component, hierarchies, links, switches, lattices, fields, resources, delivered events, the step count,
// and what [Changed] terms and the systems have seen. Systems, their own fields and observers
// are not state: keep what must roll back in components and resources.
type Snapshot struct {
	_      [0]func() // not comparable
	store  *store.Snapshot
	source weak.Pointer[World]
}

var errEmptySnapshot = errors.New("ecs: the snapshot is nil, empty or closed; fill it with World.Snapshot")

func (s *Snapshot) full() bool { return s != nil && s.store.State() != nil }

// Close frees the snapshot, running the destructors of its values, and leaves it empty.
func (s *Snapshot) Close() error {
	shadow := s.store
	*s = Snapshot{}
	if shadow == nil {
		return nil
	}
	return shadow.Close()
}

// settled vets a call that captures the state, of which queued commands are no part.
func (w *World) settled(call string) error {
	w.store.AtRest(call)
	if w.checkNotUpdating(call); !w.queue.Idle() {
		return fmt.Errorf("ecs: %s with commands or events still queued; call Flush first", call)
	}
	return nil
}

// Snapshot copies the world's state into s, replacing what s held. It fails if
// commands are queued, or a type lacks a Clone function that its [Definition] says
// it needs. If s held an earlier state of this world, it still does then.
func (w *World) Snapshot(s *Snapshot) error {
	if err := w.settled("Snapshot"); err != nil {
		return err
	}
	if s.source.Value() != w {
		if err := s.Close(); err != nil {
			return err
		}
		s.store, s.source = store.NewSnapshot(), weak.Make(w)
	}
	w.store.HoldToCopy()
	defer w.store.ReleaseCopy()
	return s.store.Take(w.store)
}

// Restore gives the world the state in s, which may be of another world, and drops
// queued commands. What follows is bit for bit what followed the snapshot. After
// an error the world is as it was.
//
// Component handles, queries, systems and observers go on working. Observers are
// not told: watch [World.Restores]. Entity handles from after the snapshot will be
// handed out again, so do not keep them. In another world, queries with a
// [Changed] term are matched by the order they were built in; see [World.NamedQuery].
func (w *World) Restore(s *Snapshot) error {
	w.betweenUpdates("Restore")
	if !s.full() {
		return errEmptySnapshot
	}
	return s.store.Restore(w.store, w.abandon)
}

// abandon is called when the state is certain to be replaced.
func (w *World) abandon() {
	w.restores++
	w.queue.Discard()
}

// Restores counts the times that the world's state has been replaced, by Restore,
// Load or ApplyDelta. Code outside the simulation, such as a renderer, starts
// afresh when it changes.
func (w *World) Restores() uint64 {
	w.store.CheckOpen()
	return w.restores
}

// Fork returns an independent world with this one's state and definitions, and
// its options unless others are given. It has no systems or observers, and needs
// its own handles and queries. It fails as [World.Snapshot] does.
//
// Many goroutines may fork, snapshot, save and checksum a world that nothing else uses.
func (w *World) Fork(options ...Option) (_ *World, err error) {
	if err := w.settled("Fork"); err != nil {
		return nil, err
	}
	w.store.HoldToCopy()
	defer w.store.ReleaseCopy()
	fork, made := newWorld(w.config, options), false
	defer func() {
		if !made {
			err = errors.Join(err, fork.Close())
		}
	}()
	if err := store.Fork(fork.store, w.store); err != nil {
		return nil, err
	}
	made = true
	return fork, nil
}

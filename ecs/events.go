package ecs

import (
	"unsafe"

	"github.com/basalt/basalt/internal/event"
	"github.com/basalt/basalt/internal/store"
)

// Events is the handle of a world's queue of events of type T.
//
// An event is delivered at the sync point of the Commands that it was sent through. Each
// system that is switched on sees it exactly once: later stages in this update, and the
// others the next time that they run. Code outside the systems uses an [EventReader].
//
// A sender that declares its access names the handle in [Writes], and a reader in
// [Reads], which puts them in different stages.
type Events[T any] struct {
	_    only[Events[T]]
	view *store.View
}

// EventsOf returns the world's queue of events of type T, which may hold pointers but
// no [Text] or [List].
func EventsOf[T any](w *World) Events[T] { return Events[T]{view: register[T](w, event.Kind)} }

// Send queues an event in cmd.
func (e Events[T]) Send(cmd *Commands, value T) {
	leak(&value)
	open(e.view).Touch(true)
	cmd.buffer.Send(store.Value{Of: e.view.Of, Data: hide(unsafe.Pointer(&value))})
}

// Read returns the events that the running system has not seen, oldest first. Between
// updates it returns those that were delivered by the last one's systems, or since. The slice is
// valid until the next sync point; do not modify it.
func (e Events[T]) Read() []T {
	open(e.view).Touch(false)
	first, n := e.queue().Visible()
	return unsafe.Slice((*T)(first), n)
}

func (e Events[T]) queue() *event.Queue { return e.view.Of.State.(*event.Queue) }

// EventReader gives code outside the systems, such as a renderer, each event exactly once,
// however many updates there are between two reads. It keeps copies of the events until
// they are read, so close one that is no longer read.
//
// It is no part of the world's state. After a rollback, it gets the events of the repeated
// steps again.
type EventReader[T any] struct {
	_      only[EventReader[T]]
	world  *store.World
	reader *event.Reader
}

// NewReader returns a reader of the events that are delivered from now on. It panics if T
// has a destructor and no Clone function.
func (e Events[T]) NewReader() *EventReader[T] {
	c := open(e.view).Of
	if c.World.Structural("NewReader"); c.Destroy != nil {
		must(0, c.Copyable())
	}
	return &EventReader[T]{world: c.World, reader: e.queue().NewReader()}
}

// Read returns the events that have come since the last call, oldest first. The slice is
// valid until the next call. It must not run beside a sync point.
func (r *EventReader[T]) Read() []T {
	r.world.CheckOpen()
	first, n := r.reader.Read()
	return unsafe.Slice((*T)(first), n)
}

// Close drops the reader's events, and it gets no more. Closing the world closes it too.
func (r *EventReader[T]) Close() { r.reader.Close() }

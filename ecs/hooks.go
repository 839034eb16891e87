package ecs

import "slices"

// hooks is never changed in place, so one may be cancelled while they are being called.
type hooks[F any] []*F

// add's cancel puts idle in the place of fn, for a round of calls that is under way.
func (h *hooks[F]) add(fn, idle F) (cancel func()) {
	*h = append(slices.Clip(*h), &fn)
	return func() {
		fn, *h = idle, slices.DeleteFunc(slices.Clone(*h), func(other *F) bool { return other == &fn })
	}
}

// OnUpdate calls fn at the end of each [World.Update] that does not panic, until cancel is called. The update is
// over by then, so fn may do all that its caller may. It is for tools, such as an inspector.
func (w *World) OnUpdate(fn func()) (cancel func()) {
	w.checkNotUpdating("OnUpdate")
	return w.onUpdate.add(func() {
		if !w.store.Closed() { // by an earlier hook
			fn()
		}
	}, func() {})
}

// OnClose calls fn in [World.Close], after the systems are torn down and while the world can still be read, unless
// cancel is called first. The last added is called first. It is for closing a grid or a table with its world.
func (w *World) OnClose(fn func()) (cancel func()) {
	w.store.CheckOpen()
	return w.onClose.add(fn, func() {})
}

func (w *World) callOnClose() {
	all := w.onClose
	w.onClose = nil
	for _, fn := range all {
		defer (*fn)()
	}
}

// Tracer has the functions that [World.Trace] calls during each update. Any may be nil. They may read any
// value and take a checksum. They must change nothing, and cannot save, snapshot or fork the world: see [World.OnUpdate].
type Tracer struct {
	// Start is called before the first system.
	Start func()
	// AfterSystem is called after each system that is switched on.
	AfterSystem func(name string)
	// AfterCommands is called once the commands of a stage, if it has any, are applied. Do not modify the slice.
	AfterCommands func(systems []string)
}

// Trace lets a tool look at the world between systems, until cancel is called. Meanwhile the systems of a
// stage run one at a time, with the same results.
func (w *World) Trace(t Tracer) (cancel func()) {
	w.checkNotUpdating("Trace")
	remove := w.tracers.add(t, Tracer{})
	w.schedule.Tracer = tracing{w}
	return func() {
		if remove(); len(w.tracers) == 0 {
			w.schedule.Tracer = nil
		}
	}
}

// tracing passes what the schedule tells on to a world's tracers.
type tracing struct{ *World }

func (w tracing) Start() {
	for _, t := range w.tracers {
		if t.Start != nil {
			t.Start()
		}
	}
}

func (w tracing) AfterSystem(name string) {
	for _, t := range w.tracers {
		if t.AfterSystem != nil {
			t.AfterSystem(name)
		}
	}
}

func (w tracing) AfterCommands(systems []string) {
	for _, t := range w.tracers {
		if t.AfterCommands != nil {
			t.AfterCommands(systems)
		}
	}
}

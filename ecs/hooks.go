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

// OnSystem calls fn after each system, until cancel is called. fn may read anything, and must change nothing.
// Meanwhile the systems of a stage run one at a time, with the same results.
//
// fn is also called, with commands true, once a stage's commands have been applied. The name is then those of
// its systems, joined by "+". At the start of an update the name is "".
func (w *World) OnSystem(fn func(name string, commands bool)) (cancel func()) {
	w.checkNotUpdating("OnSystem")
	remove := w.onSystem.add(fn, func(string, bool) {})
	w.schedule.Traced = func(name string, commands bool) {
		for _, fn := range w.onSystem {
			(*fn)(name, commands)
		}
	}
	return func() {
		if remove(); len(w.onSystem) == 0 {
			w.schedule.Traced = nil
		}
	}
}

package ecs_test

import (
	"io"
	"slices"
	"strconv"

	"github.com/basalt/basalt/ecs"
	"github.com/stretchr/testify/require"
)

// modelSystem is a system that sends an event whenever it runs, and notes those it sees.
type modelSystem struct {
	name     string
	priority int
	declared bool
	off      bool
	// next is the place in delivered of the first event that it must see, or -1 if it is
	// new or was off.
	next int
}

// modelUpdate is what the systems are to do in one update, and what they did.
type modelUpdate struct {
	failing, panicking int // the places of systems
	sent               [8]modelEvent
	seen               [8][]modelEvent
	ran                [8]bool
}

// installSystems gives the world the model's systems, which are no part of its state.
func (r *modelRun) installSystems() {
	for _, s := range r.Stats().Systems {
		r.RemoveSystem(s.Name)
	}
	for i, s := range r.systems {
		options := []ecs.SystemOption{ecs.Priority(s.priority)}
		if s.declared {
			options = append(options, ecs.Reads(r.events, r.pair))
		}
		require.NoError(r.t, r.AddSystemFunc(s.name, func(step ecs.Step) {
			u := &r.updating
			u.seen[i], u.ran[i] = slices.Clone(r.events.Read()), true
			if !s.declared {
				r.events.Send(step.Commands, u.sent[i])
			}
			switch i {
			case u.failing:
				step.Fail(io.EOF)
			case u.panicking:
				for range ecs.Rows1(r.Query(r.pair), r.pair.ReadOnly()) {
					panic(blownFuse)
				}
				panic(blownFuse)
			}
		}, options...))
		r.SetSystemEnabled(s.name, !s.off)
	}
}

func (r *modelRun) changeSchedule() {
	name := strconv.Itoa(r.choose(len(r.updating.ran)))
	switch i := slices.IndexFunc(r.systems, func(s modelSystem) bool { return s.name == name }); {
	case i < 0:
		r.systems = append(r.systems, modelSystem{name: name, priority: r.choose(3), declared: r.choose(2) == 0, next: -1})
	case r.choose(3) == 0:
		r.systems = slices.Delete(r.systems, i, i+1)
	case r.choose(3) == 0:
		r.systems[i].off, r.systems[i].next = !r.systems[i].off, -1
	default:
		r.systems[i].priority = r.choose(3)
	}
	r.installSystems()
}

func (r *modelRun) newEvent() modelEvent {
	r.nextEvent++
	return r.nextEvent
}

func (r *modelRun) update() {
	var want []modelEvent
	for range r.choose(3) {
		want = append(want, r.newEvent())
		r.events.Send(r.Commands(), want[len(want)-1])
	}
	before, u := len(r.delivered)+len(want), &r.updating
	*u = modelUpdate{failing: r.choose(24), panicking: r.choose(24)}
	for i := range r.systems {
		u.sent[i] = r.newEvent()
	}
	var err error
	panicked := panicOf(func() { err = r.Update(1) })
	require.Contains(r.t, []string{"", blownFuse}, panicked)

	arrived := r.outside.Read()
	for i, s := range r.systems {
		if u.ran[i] && !s.declared && (i != u.panicking || i == u.failing) {
			want = append(want, u.sent[i])
		}
	}
	require.ElementsMatch(r.t, want, arrived, "what a reader got at byte %d", r.at)
	r.delivered = append(r.delivered, arrived...)
	for i := range r.systems {
		s, seen := &r.systems[i], u.seen[i]
		if s.next < 0 && len(seen) > 0 {
			s.next = slices.Index(r.delivered, seen[0])
		}
		if s.next >= 0 {
			r.expect(slices.Equal(seen, r.delivered[s.next:][:len(seen)]), "the events that system "+s.name+" saw", 0)
			s.next += len(seen)
			r.expect(!u.ran[i] || s.next >= before, "the events that system "+s.name+" missed", 0)
		}
		r.expect(u.ran[i] == !s.off || !s.off && (err != nil || panicked != ""), "whether system "+s.name+" ran", 0)
	}
}

func (r *modelRun) forgetEvents() {
	r.delivered = nil
	for i := range r.systems {
		r.systems[i].next = 0
		if r.systems[i].off {
			r.systems[i].next = -1
		}
	}
}

func (r *modelRun) replaceResource() {
	r.ledger.add(r.hookedResource, -1)
	r.hookedResource = r.seed()
	*r.hooked.Get() = r.ledger.add(r.hookedResource, 1)
}

package replica

import (
	"sync"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/layout"
	"github.com/basalt/basalt/simd"
)

// Component lists the component T, with its switch.
func Component[T any](options ...Option) Part {
	return Part{componentRole, layout.Of[T](), options, func(w *ecs.World, p *part) access {
		return &component[T]{part: p, handle: ecs.ManagedOf[T](w)}
	}}
}

// Shared lists the shared component T.
func Shared[T any](options ...Option) Part {
	return Part{sharedRole, layout.Of[T](), options, func(w *ecs.World, p *part) access {
		return &shared[T]{part: p, handle: ecs.SharedOf[T](w)}
	}}
}

// Resource lists the resource T. Every client gets it.
func Resource[T any](options ...Option) Part {
	return Part{resourceRole, layout.Of[T](), options, func(w *ecs.World, p *part) access {
		return &resource[T]{part: p, handle: ecs.ResourceOf[T](w)}
	}}
}

// A spawnable part can be given to a new entity at once.
type spawnable interface {
	with(c *Client, g *ghost) ecs.Value
	// discard follows with, and frees what the world has not taken of the value.
	discard(c *Client)
}

// spares lends out scratch memory to peers that send at the same time. Unlike a sync.Pool, it keeps it.
type spares[T any] struct {
	mu   sync.Mutex
	free []*T
}

func (s *spares[T]) get() *T {
	s.mu.Lock()
	defer s.mu.Unlock()
	last := len(s.free) - 1
	if last < 0 {
		return new(T)
	}
	v := s.free[last]
	s.free = s.free[:last]
	return v
}

func (s *spares[T]) put(v *T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.free = append(s.free, v)
}

// roomIn returns the first n places of a buffer, which it makes long enough.
func roomIn[T any](buffer *[]T, n int) []T {
	if len(*buffer) < n {
		*buffer = make([]T, n)
	}
	return (*buffer)[:n]
}

// sampleWith has fill read n values, and their states.
func sampleWith[T any](s *sampler, p *part, buffers *spares[[]T], n int, fill func(values []T)) {
	buffer := buffers.get()
	defer buffers.put(buffer)
	values := roomIn(buffer, n)
	fill(values)
	sampleValues(s, p, values)
}

type component[T any] struct {
	*part
	handle  ecs.Component[T]
	buffers spares[[]T]
	next    T
}

func (a *component[T]) sample(s *sampler, entities []ecs.Entity) {
	sampleWith(s, a.part, &a.buffers, len(entities), func(values []T) {
		found, off := a.gather(values, entities, s.found[:]), a.handle.GatherOff(entities, s.off[:])
		for i := range entities {
			s.states[i] = found[i>>6]>>(i&63)&1 + off[i>>6]>>(i&63)&1
		}
	})
}

// A scout brings entities' records into the cache, many at a time, where Alive would wait for each.
type scout interface{ prefetch(entities []ecs.Entity) }

func (a *component[T]) prefetch(entities []ecs.Entity) {
	buffer := a.buffers.get()
	defer a.buffers.put(buffer)
	a.handle.Gather(roomIn(buffer, len(entities)), entities)
}

// gather spends no time on zeroing a bulky value that is absent.
func (a *component[T]) gather(values []T, entities []ecs.Entity, found simd.Mask) simd.Mask {
	if !a.bulky() {
		return a.handle.GatherFound(values, entities, found)
	}
	clear(found)
	for i, e := range entities {
		if value := a.handle.ReadOnly().Get(e); value != nil {
			values[i] = *value
			found[i/64] |= 1 << (i % 64)
		}
	}
	return found
}

func (a *component[T]) with(c *Client, g *ghost) ecs.Value {
	decodeValue(&a.next, a.part, c, g)
	if g.words[a.first] == switchedOff {
		return a.handle.With(a.next).Off()
	}
	return a.handle.With(a.next)
}

func (a *component[T]) discard(c *Client) { discardValue(&a.next, a.part, c) }

func (a *component[T]) write(c *Client, g *ghost) bool {
	state := g.words[a.first]
	if state == absent {
		if a.handle.Has(g.local) {
			a.handle.Remove(g.local)
		}
		return true
	}
	defer a.discard(c)
	decodeValue(&a.next, a.part, c, g)
	if old := a.handle.ReadOnly().Get(g.local); old == nil || !sameValue(a.part, old, &a.next) {
		a.handle.Set(g.local, a.next)
	}
	if on := state == present; a.handle.Enabled(g.local) != on {
		a.handle.SetEnabled(g.local, on)
	}
	return true
}

type shared[T any] struct {
	*part
	handle  ecs.Shared[T]
	buffers spares[[]T]
	next    T
}

func (a *shared[T]) sample(s *sampler, entities []ecs.Entity) {
	sampleWith(s, a.part, &a.buffers, len(entities), func(values []T) {
		for i, e := range entities {
			var has bool
			values[i], has = a.handle.Value(e)
			s.states[i] = stateOf(has)
		}
	})
}

func stateOf(has bool) uint64 {
	if has {
		return present
	}
	return absent
}

func (a *shared[T]) with(c *Client, g *ghost) ecs.Value {
	decodeValue(&a.next, a.part, c, g)
	return a.handle.With(a.next)
}

func (a *shared[T]) discard(*Client) {}

func (a *shared[T]) write(c *Client, g *ghost) bool {
	if g.words[a.first] == absent {
		a.handle.Remove(g.local)
	} else {
		decodeValue(&a.next, a.part, c, g)
		a.handle.Set(g.local, a.next)
	}
	return true
}

type resource[T any] struct {
	*part
	handle  ecs.Resource[T]
	buffers spares[[]T]
}

func (a *resource[T]) sample(s *sampler, _ []ecs.Entity) {
	sampleWith(s, a.part, &a.buffers, 1, func(values []T) { values[0], s.states[0] = a.handle.Value(), present })
}

func (a *resource[T]) write(c *Client, g *ghost) bool {
	decodeValue(a.handle.Get(), a.part, c, g)
	return true
}

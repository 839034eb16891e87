package store

import (
	"slices"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
)

// Occasion is what an Observer is told of.
type Occasion uint8

const (
	OnAdd Occasion = iota
	OnSet
	OnRemove
)

// Observer is called with an entity and the address of its value.
type Observer func(e entity.Handle, p unsafe.Pointer)

// Observe adds an observer and returns the function that removes it.
func (c *Component) Observe(when Occasion, fn Observer) (cancel func()) {
	// The list is replaced, never changed, since it may be running.
	replace := func(list []*Observer) {
		c.World.mu.Lock()
		defer c.World.mu.Unlock()
		c.observers[when] = list
		c.refreshViews()
		c.reclassify()
	}
	replace(append(slices.Clip(c.observers[when]), &fn))
	return func() {
		replace(slices.DeleteFunc(slices.Clone(c.observers[when]), func(o *Observer) bool { return o == &fn }))
	}
}

func (w *World) notify(when Occasion, c *Component, s Stretch) {
	if len(c.observers[when]) == 0 || s.Len == 0 {
		return
	}
	w.Hold()
	defer w.Release()
	if c.HasBuffers {
		defer c.Settle(s.Values(c), s.Len)
	}
	for row := s.Start; row < s.Start+s.Len; row++ {
		for _, observer := range c.observers[when] {
			(*observer)(s.Chunk.Handles[row], c.Value(s.Chunk, row))
		}
	}
}

// notifyAll tells the observers of each of the members.
func (w *World) notifyAll(when Occasion, members []*Component, s Stretch) {
	for _, c := range members {
		w.notify(when, c, s)
	}
}

package replica

import (
	"fmt"
	"slices"

	"github.com/basalt/basalt/ecs"
)

// Track keeps the last values of a component that the server has sent for each entity, so that a
// client can draw the entity a little in the past, moving smoothly.
type Track[T any] struct {
	client *Client
	*samples
}

// NewTrack returns a track of the last n values, from 2 to 1,024, that arrive from now on. T must be
// one of the client's components, with at most 64 numbers (8-byte ones count twice) and no string, Text or List.
func NewTrack[T any](c *Client, n int) (*Track[T], error) {
	i := slices.IndexFunc(c.entities.parts, func(p *part) bool { _, ok := p.access.(*component[T]); return ok })
	switch {
	case i < 0:
		return nil, fmt.Errorf("replica: %T cannot be tracked, as it is not listed with Component", *new(T))
	case c.entities.parts[i].blob >= 0:
		return nil, fmt.Errorf("replica: %T cannot be tracked, as it has too many numbers, or a string, Text or List", *new(T))
	case n < 2 || n > 1024:
		return nil, fmt.Errorf("replica: a track keeps from 2 to 1024 values, not %d", n)
	}
	t := &Track[T]{c, &samples{part: c.entities.parts[i], depth: n}}
	c.tracks = append(c.tracks, t.samples)
	return t, nil
}

// At returns e's values from just before and just after a server step, which may have a fraction,
// and how far the step is from the one to the other, from 0 to 1. Outside what the track has, both
// are the nearest value. ok is false if it has none.
func (t *Track[T]) At(e ecs.Entity, step float64) (before, after T, along float64, ok bool) {
	g := t.client.ghostOf(e)
	if g == nil || g.slot >= len(t.bySlot) || len(t.bySlot[g.slot]) == 0 {
		return before, after, 0, false
	}
	kept := t.bySlot[g.slot]
	next := len(kept)
	for next > 0 && float64(kept[next-1].step) > step {
		next--
	}
	from, to := kept[max(next-1, 0)], kept[min(next, len(kept)-1)]
	if to.step > from.step {
		along = (step - float64(from.step)) / float64(to.step-from.step)
	}
	decodeNumbers(&before, t.part, from.words, t.client.toLocal)
	decodeNumbers(&after, t.part, to.words, t.client.toLocal)
	return before, after, along, true
}

type samples struct {
	part   *part
	depth  int
	bySlot [][]sample // the oldest first
}

type sample struct {
	step  uint64
	words []uint32 // of the part alone
}

func (s *samples) clear(slot int) {
	if slot < len(s.bySlot) {
		s.bySlot[slot] = s.bySlot[slot][:0]
	}
}

func (s *samples) add(g *ghost) {
	if g.words[s.part.first] == absent {
		s.clear(g.slot)
		return
	}
	take(&s.bySlot, max(0, g.slot+1-len(s.bySlot)))
	kept := s.bySlot[g.slot]
	for len(kept) > 0 && kept[len(kept)-1].step >= g.step { // the server stood still, or rolled back
		kept = kept[:len(kept)-1]
	}
	if len(kept) == s.depth {
		oldest := kept[0]
		kept[copy(kept, kept[1:])] = oldest
	} else {
		kept = slices.Grow(kept, 1)[:len(kept)+1]
	}
	newest := &kept[len(kept)-1]
	*newest = sample{g.step, append(newest.words[:0], g.words[s.part.first:s.part.last]...)}
	s.bySlot[g.slot] = kept
}

package ecs

import (
	"errors"
	"fmt"

	"github.com/basalt/basalt/internal/unwind"
)

// History keeps snapshots of a world's last steps, for rollback.
type History struct {
	world *World
	ring  []Snapshot // by step, modulo the length
	steps []uint64   // the step of each, plus one; 0 if there is none
}

// NewHistory returns a history of up to n steps of w, from 1 to 65,536. Close it
// when done.
func NewHistory(w *World, n int) *History {
	if n < 1 || n > 1<<16 {
		panic(fmt.Sprintf("ecs: NewHistory(%d): the length must be from 1 to 65536", n))
	}
	return &History{w, make([]Snapshot, n), make([]uint64, n)}
}

// Record takes a snapshot of the present [World.Steps], in place of any from
// n steps before.
func (h *History) Record() error {
	step := h.world.Steps()
	i := step % uint64(len(h.ring))
	err := h.world.Snapshot(&h.ring[i])
	if err == nil {
		h.steps[i] = step + 1
	}
	return err
}

// At returns the snapshot of a step, or nil if the history does not hold it. The
// history still owns it, and overwrites it when the step is recorded again, so after a
// rollback it is not the base that a replica has.
func (h *History) At(step uint64) *Snapshot {
	if i := step % uint64(len(h.ring)); h.steps[i] != 0 && h.steps[i]-1 == step && h.ring[i].full() {
		return &h.ring[i]
	}
	return nil
}

// Rollback restores the world to a recorded step, and forgets the later ones.
func (h *History) Rollback(step uint64) error {
	s := h.At(step)
	if s == nil {
		return fmt.Errorf("ecs: step %d is not in the history, which holds up to %d steps; the world is at step %d",
			step, len(h.ring), h.world.Steps())
	}
	if err := h.world.Restore(s); err != nil {
		return err
	}
	for i, held := range h.steps {
		if held > step+1 {
			h.steps[i] = 0
		}
	}
	return nil
}

// Close frees the snapshots.
func (h *History) Close() (err error) {
	clear(h.steps)
	unwind.Each(len(h.ring), func(i int) { err = errors.Join(err, h.ring[i].Close()) })
	return err
}

package main

import (
	"fmt"
	"io"
	"math"
	"time"

	"github.com/basalt/basalt/ecs"
)

// verify goes on sending while the world stands still, until each client has the server's view or
// the time is up.
func (s *server) verify(out io.Writer, patience time.Duration) error {
	sent, seen := s.socket.sent, 0
	deadline := time.Now().Add(patience)
	for i, p := range s.players {
		for {
			n, err := s.compare(p)
			if seen += n; err == nil {
				break
			} else if time.Now().After(deadline) {
				return fmt.Errorf("client %d: %w", i+1, err)
			} else if err := s.send(); err != nil {
				return err
			}
			time.Sleep(2 * time.Millisecond)
		}
	}
	n := max(1, len(s.players))
	_, err := fmt.Fprintf(out, "%d clients match the server, with %d entities in view and %d bytes a step each\n",
		len(s.players), seen/n, sent/n/max(1, int(s.Steps())))
	return err
}

// compare returns the size of a player's view, or the first thing that its client has wrong.
func (s *server) compare(p *player) (seen int, err error) {
	c := p.client
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err != nil {
		return 0, c.err
	}
	for e := range s.view(p) {
		want := describe(s.World, s.components, e, func(follower ecs.Entity) bool { return c.copies.CopyOf(follower) != 0 })
		if got := describe(c.World, c.components, c.copies.CopyOf(e), func(ecs.Entity) bool { return true }); got != want {
			return 0, fmt.Errorf("%v is %+v, but %+v on the server", e, got, want)
		}
		seen++
	}
	if c.Len() != seen {
		return 0, fmt.Errorf("%d entities, but %d in view", c.Len(), seen)
	}
	return seen, nil
}

// description is what a client knows of an entity, in the steps that it is sent in.
type description struct {
	Kind                 Kind
	Faction              Faction
	X, Y, VX, VY, Health float64
	Moves                bool
	Name                 string
	Followers            int
}

func describe(w *ecs.World, of components, e ecs.Entity, inView func(ecs.Entity) bool) description {
	steps := func(x float32, step float64) float64 { return math.RoundToEven(float64(x) / step) }
	kind, _ := of.kind.Value(e)
	faction, _ := of.faction.Value(e)
	p, _ := of.position.Value(e)
	v, _ := of.velocity.Value(e)
	health, _ := of.health.Value(e)
	name, _ := of.name.Value(e)
	d := description{kind, faction, steps(p.X, positionStep), steps(p.Y, positionStep), steps(v.X, velocityStep),
		steps(v.Y, velocityStep), steps(float32(health), 1), of.velocity.Enabled(e), name.Text.Value(w), 0}
	for follower := range of.owns.From(e) {
		if inView(follower) {
			d.Followers++
		}
	}
	return d
}

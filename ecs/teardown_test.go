package ecs_test

import (
	"bytes"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
)

func TestAPanicInADestructorLeavesNoEndHalfDone(t *testing.T) {
	for name, end := range map[string]func(s scene, root ecs.Entity){
		"Despawn": func(s scene, root ecs.Entity) { s.Despawn(root) },
		"Reset":   func(s scene, _ ecs.Entity) { s.Reset() },
	} {
		s, destroyed := newScene(t), 0
		ecs.Define(s.World, ecs.Definition[ticket]{Destroy: func(*ticket) {
			if destroyed++; destroyed == 1 {
				panic("first")
			}
		}})
		tickets := ecs.ComponentOf[ticket](s.World)
		root := s.Spawn(tickets.With(ticket{}))
		for _, child := range []ecs.Entity{s.Spawn(tickets.With(ticket{})), s.Spawn(s.pos.With(spot{}))} {
			_, err := s.SetParent(child, root)
			require.NoError(t, err)
		}
		require.Equal(t, "first", panicOf(func() { end(s, root) }), name)
		require.Equal(t, [2]int{0, 2}, [2]int{s.Len(), destroyed}, name)
	}
}

func TestADestructorFindsANeighbourWholeOrNotAtAll(t *testing.T) {
	type body struct{ Mass *int }
	type joint struct{ Of ecs.Entity }
	for _, how := range []string{"Despawn", "Restore", "Load", "Close"} {
		w, calls := ecs.NewWorld(), 0
		var bodies ecs.Component[body]
		ecs.Define(w, ecs.Definition[body]{Destroy: func(b *body) { b.Mass = nil }})
		ecs.Define(w, ecs.Definition[joint]{Destroy: func(j *joint) {
			b, found := bodies.Value(j.Of)
			assert.Equal(t, found, b.Mass != nil, how)
			calls++
		}})
		bodies = ecs.ManagedOf[body](w)
		empty, saved := takeSnapshot(t, w), savedBytes(t, w)
		e := w.Spawn(bodies.With(body{new(7)}))
		ecs.ComponentOf[joint](w).Set(e, joint{e})
		switch how {
		case "Despawn":
			w.Despawn(e)
		case "Restore":
			require.NoError(t, w.Restore(empty))
		case "Load":
			require.NoError(t, w.Load(bytes.NewReader(saved)))
		}
		require.NoError(t, w.Close())
		require.Equal(t, 1, calls, how)
	}
}

func TestForksMadeAtOnceMayCloneTheirTexts(t *testing.T) {
	w := savedWorld(t)
	ecs.Define(w, ecs.Definition[badge]{Clone: func(b badge) badge { return badge{ecs.NewText(w, b.Name.Value(w))} }})
	badges := ecs.ComponentOf[badge](w)
	for i := range 20 {
		w.Spawn(badges.With(badge{ecs.NewText(w, strings.Repeat("x", 40_000+i))}))
	}
	want := w.Checksum()
	var forkers sync.WaitGroup
	for range 4 {
		forkers.Go(func() {
			for range 5 {
				if fork, err := w.Fork(); assert.NoError(t, err) {
					assert.Equal(t, want, fork.Checksum())
					assert.Equal(t, 20, fork.Stats().Buffers)
					assert.NoError(t, fork.Close())
				}
			}
		})
	}
	forkers.Wait()
}

package ecs_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/simd"
)

func TestDespawnFollowsALongCycleOfLinks(t *testing.T) {
	s := newScene(t)
	needs := ecs.RelationOf[carries](s.World, ecs.DespawnWithTarget())
	ring, apart := s.fill(t, 100_000, s.pos), s.Spawn()
	for i, e := range ring {
		needs.Link(e, ring[(i+1)%len(ring)], carries{})
	}
	needs.Link(ring[0], apart, carries{})
	s.Despawn(ring[17])
	require.Equal(t, []ecs.Entity{apart}, matchesOf(s.Query()))
	require.Zero(t, needs.Len())
}

func TestAHubKeepsItsLinksThroughUnlinkingAndSaving(t *testing.T) {
	s, loaded := newScene(t), newScene(t)
	r, same := ecs.RelationOf[carries](s.World), ecs.RelationOf[carries](loaded.World)
	hub, spokes := s.Spawn(), s.fill(t, 6000, s.pos)
	for i, e := range spokes {
		r.Link(hub, e, carries{uint8(i)})
		r.Link(e, hub, carries{uint8(i + 1)})
	}
	for i := 0; i < len(spokes); i += 3 {
		require.True(t, r.Unlink(hub, spokes[i]))
		s.Despawn(spokes[i+1])
	}
	require.NoError(t, loaded.Load(bytes.NewReader(savedBytes(t, s.World))))
	for _, r := range []ecs.Relation[carries]{r, same} {
		require.Equal(t, [2]int{2000, 4000}, [2]int{r.CountFrom(hub), r.CountTo(hub)})
		for i, e := range spokes {
			data, linked := r.Value(hub, e)
			require.Equal(t, i%3 == 2, linked)
			require.True(t, !linked || data.Weight == uint8(i))
		}
	}
}

func TestARelationRefusesChangesWhileItIsInUse(t *testing.T) {
	s := newScene(t)
	r := ecs.RelationOf[carries](s.World)
	es := s.fill(t, 3, s.pos)
	r.Link(es[0], es[1], carries{})
	link := func() { r.Link(es[0], es[2], carries{}) }
	for name, loop := range map[string]func(){
		"From": func() {
			for range r.From(es[0]) {
				link()
			}
		},
		"a pass": func() {
			for range s.Query(r).Chunks() {
				link()
			}
		},
	} {
		require.Contains(t, panicOf(loop), "Commands", name)
		require.Equal(t, 1, r.Len(), name)
	}
	for range s.Query(s.pos).Chunks() {
		link()
	}
	require.Equal(t, 2, r.Len())
}

func TestAddToTargetsHasThePlainLoopsBits(t *testing.T) {
	for _, workers := range []int{1, 4} {
		s := newScene(t, ecs.WithWorkers(workers))
		r := ecs.RelationOf[carries](s.World, ecs.OneTarget())
		targets, want := s.fill(t, 7, s.vel), [7]float32{}
		for i, e := range s.fill(t, 30_000, s.pos) {
			if i%11 != 0 {
				r.Link(e, targets[i%7], carries{})
				want[i%7] += float32(i) / 3
			}
		}
		ecs.AddToTargets(s.Query(s.pos), r, s.vel, func(c ecs.Chunk, values []float32) {
			for i, p := range s.pos.Read(c) {
				values[i] = p.X / 3
			}
		}, func(total *drift, value float32) { total.X += value })
		for i, e := range targets {
			require.Equal(t, want[i], s.vel.Get(e).X)
		}
		c, sums := firstChunk(s.Query(s.pos)), make([]drift, 4096)
		found := ecs.GatherTargets(sums, c, r, s.vel, make([]uint64, 64))
		for i := range c.Len() {
			require.Equal(t, i%11 != 0, found.Has(i))
			require.True(t, i%11 == 0 || sums[i].X == want[i%7])
		}
	}
}

func TestAPassWaitsForAnEarlierSystemThatLinks(t *testing.T) {
	for name, pass := range map[string]func(s scene, q *ecs.Query) int{
		"Chunks": func(_ scene, q *ecs.Query) int { return len(matchesOf(q)) },
		"Rows1": func(s scene, q *ecs.Query) (n int) {
			for range ecs.Rows1(q, s.pos) {
				n++
			}
			return n
		},
		"ParentsFirst": func(_ scene, q *ecs.Query) (n int) {
			for range q.ParentsFirst() {
				n++
			}
			return n
		},
	} {
		s, seen := newScene(t, ecs.WithWorkers(2)), 0
		r, e := ecs.RelationOf[carries](s.World), s.fill(t, 1, s.pos)[0]
		q := s.Query(s.pos, r)
		require.NoError(t, s.AddSystemFunc("link", func(ecs.Step) {
			time.Sleep(20 * time.Millisecond) // so that the pass begins first
			r.Link(e, e, carries{})
		}, ecs.Writes(r)))
		require.NoError(t, s.AddSystemFunc("pass", func(ecs.Step) { seen = pass(s, q) }, ecs.Writes(s.pos)))
		require.NoError(t, s.Update(1))
		require.Equal(t, 1, seen, name)
	}
}

func TestAnObserversPanicLeavesNoNewsQueued(t *testing.T) {
	s, told := newScene(t), 0
	first, second := ecs.RelationOf[carries](s.World), ecs.RelationOf[ticket](s.World)
	a, b := s.Spawn(), s.Spawn()
	first.Link(a, b, carries{})
	second.Link(a, b, ticket{})
	first.OnUnlink(func(_, _ ecs.Entity, _ carries) { panic("first") })
	second.OnUnlink(func(_, _ ecs.Entity, _ ticket) { told++; panic("second") })
	require.Equal(t, "first", panicOf(func() { s.Despawn(b) }))
	require.Equal(t, 1, told)
	second.Link(a, a, ticket{})
	require.Equal(t, 1, told)
}

func TestPickingMeetsEachLink(t *testing.T) {
	s := newScene(t)
	r, e := ecs.RelationOf[carries](s.World, ecs.Symmetric()), s.fill(t, 4, s.pos)
	for _, pair := range [][2]int{{0, 0}, {0, 1}, {2, 0}, {3, 0}} {
		r.Link(e[pair[0]], e[pair[1]], carries{})
	}
	picked := map[ecs.Entity]int{}
	for id := range uint64(1000) {
		picked[r.PickSource(e[0], simd.Dice{}, id)]++
	}
	for _, other := range e {
		require.InDelta(t, 250, picked[other], 55)
	}
	require.Equal(t, []ecs.Entity{e[0], 0}, []ecs.Entity{r.PickTarget(e[1], simd.Dice{}, 0), r.PickTarget(0, simd.Dice{}, 0)})
}

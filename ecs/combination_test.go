package ecs_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/simd"
)

func TestSetEnabledRowsWaitsForTheEarlierSystemsOfItsStage(t *testing.T) {
	s := newScene(t, ecs.WithWorkers(2))
	s.fill(t, 10, s.pos, s.vel)
	moving, placed := s.Query(s.vel), s.Query(s.pos)
	seen, switched := 0, make(chan struct{})
	require.NoError(t, s.AddSystemFunc("count", func(ecs.Step) {
		select { // gives the later system time to overtake
		case <-switched:
		case <-time.After(100 * time.Millisecond):
		}
		seen = moving.Count()
	}, ecs.Reads(s.pos)))
	require.NoError(t, s.AddSystemFunc("stop", func(ecs.Step) {
		defer close(switched)
		for c := range placed.Chunks() {
			s.vel.SetEnabledRows(c, simd.Mask{0})
		}
	}, ecs.Writes(s.vel)))

	require.NoError(t, s.Update(1))
	require.Equal(t, 10, seen)
	require.Zero(t, moving.Count())
}

func TestASkippedSpawnPrefabDestroysItsOverrides(t *testing.T) {
	s := newScene(t)
	var destroyed []int
	ecs.Define(s.World, ecs.Definition[ticket]{Destroy: func(v *ticket) { destroyed = append(destroyed, v.Number) }})
	tickets := ecs.ComponentOf[ticket](s.World)
	prefab, err := s.NewPrefab(s.Spawn(s.pos.With(spot{})))
	require.NoError(t, err)
	s.Commands().SpawnPrefab(prefab, tickets.With(ticket{7}), s.badge.With(badge{ecs.NewText(s.World, "Ada")}))
	prefab.Close()

	require.ErrorContains(t, s.Flush(), "prefab was closed")
	require.Equal(t, []int{7}, destroyed)
	require.Zero(t, s.Stats().Buffers)
}

func TestATextThatShrinkMovesIsStillTakenOverWhenStored(t *testing.T) {
	for _, size := range []int{100, 100_000} { // in a shared page, and in its own
		s := newScene(t)
		name := ecs.NewText(s.World, strings.Repeat("x", size))
		name.Set(s.World, "Ada")
		s.Shrink()

		e := s.Spawn(s.badge.With(badge{name}))
		require.Equal(t, "Ada", s.badge.Get(e).Name.Value(s.World))
		s.Despawn(e)
		require.Zero(t, s.Stats().Buffers, "size %d", size)
		require.True(t, name.Stale(s.World), "size %d", size)
	}
}

func TestAReleasedQueryLeavesNothingInACheckpoint(t *testing.T) {
	s := newScene(t)
	e := s.fill(t, 3, s.pos, s.vel)[0]
	s.vel.SetEnabled(e, false)
	var before, after bytes.Buffer
	require.NoError(t, s.Save(&before))
	for _, q := range []*ecs.Query{s.Query(ecs.Changed(s.pos), s.vel), s.NamedQuery("moved", ecs.Changed(s.pos), s.vel)} {
		matchesOf(q)
		q.Close()
	}
	s.vel.SetEnabled(e, true) // a change that the queries would have yet to see
	s.vel.SetEnabled(e, false)

	require.NoError(t, s.Save(&after))
	require.Equal(t, before.Bytes(), after.Bytes())
}

func TestARelationIsGuardedAsBeforeOnceAnotherRowLoopHasPanicked(t *testing.T) {
	type follows struct{}
	s := newScene(t)
	links := ecs.RelationOf[follows](s.World)
	made := s.fill(t, 3, s.pos)
	links.Link(made[0], made[1], follows{})
	all, followers := s.Query(s.pos), s.Query(s.pos, links)
	require.Equal(t, "boom", panicOf(func() {
		for range ecs.Rows1(all, s.pos) {
			panic("boom")
		}
	}))
	s.Spawn() // finds that the loop is over

	var refusal string
	for e := range ecs.Rows1(followers, s.pos) {
		refusal = panicOf(func() { links.Link(e, made[2], follows{}) })
	}
	require.Contains(t, refusal, "record the change in Commands")
	for e := range ecs.Rows1(all, s.pos) {
		refusal = panicOf(func() { links.Unlink(e, made[1]) })
	}
	require.Empty(t, refusal)
	require.Zero(t, links.Len())
}

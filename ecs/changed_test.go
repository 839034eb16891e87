package ecs_test

import (
	"testing"

	"github.com/basalt/basalt/ecs"
	"github.com/stretchr/testify/require"
)

func TestChangedReportsEveryChunkWhoseRowsChange(t *testing.T) {
	const full = ecs.MaxChunkLen
	for name, change := range map[string]func(s scene, e ecs.Entity){
		"Despawn":    func(s scene, e ecs.Entity) { s.Despawn(e) },
		"Set":        func(s scene, e ecs.Entity) { s.vel.Set(e, drift{}) },
		"Remove":     func(s scene, e ecs.Entity) { s.asleep.Remove(e) },
		"Strip":      func(s scene, e ecs.Entity) { s.Strip(e) },
		"Shared.Set": func(s scene, e ecs.Entity) { s.Partitions().Set(e, 1) },
	} {
		s := newScene(t)
		all, q := s.fill(t, 2*full+9, s.pos, s.asleep), s.Query(ecs.Changed(s.pos), s.asleep, ecs.Without(s.vel, s.Partitions()))
		for i := range 3 { // the later rounds take the short paths
			matchesOf(q)
			change(s, all[i])
			require.Equal(t, full+8-i, q.Count(), "%s: the chunk with the hole, and the one that filled it", name)
		}
		matchesOf(q)
		s.Archetype(s.pos, s.asleep).Spawn()
		require.Equal(t, 7, len(matchesOf(q)))
		s.Spawn(s.pos.With(spot{}), s.asleep.With(asleep{}))
		require.Equal(t, 8, len(matchesOf(q)))
	}
}

func TestChangedReportsARowThatASwitchLetsIn(t *testing.T) {
	for _, excluded := range []bool{false, true} {
		build := func(s scene) *ecs.Query {
			if excluded {
				return s.Query(ecs.Changed(s.pos), ecs.Without(s.asleep))
			}
			return s.Query(ecs.Changed(s.pos), ecs.AnyOf(s.asleep, s.vel))
		}
		s, loaded := newScene(t), newScene(t)
		e, q, other, loadedQ := s.fill(t, 1, s.pos, s.asleep)[0], build(s), s.Query(ecs.Changed(s.pos)), build(loaded)
		s.asleep.SetEnabled(e, excluded)
		require.Empty(t, matchesOf(q))
		matchesOf(other)
		s.asleep.SetEnabled(e, !excluded)
		savedLoad(t, loaded.World, savedBytes(t, s.World))
		require.Equal(t, []ecs.Entity{e}, matchesOf(q))
		require.Equal(t, []ecs.Entity{e}, matchesOf(loadedQ))
		s.asleep.SetEnabled(e, !excluded)
		require.Empty(t, append(matchesOf(q), matchesOf(other)...), "nothing was turned, and the other query has no such term")
	}
}

func TestChangedNoticesANewParent(t *testing.T) {
	s := newScene(t)
	child, first, second := s.fill(t, 1, s.pos)[0], s.Spawn(), s.Spawn()
	q := s.Query(ecs.Changed(s.pos, ecs.Parents()))
	for _, step := range []struct {
		parent  ecs.Entity
		changed int
	}{{first, 1}, {second, 1}, {second, 0}, {0, 1}, {0, 0}} {
		matchesOf(q)
		_, err := s.SetParent(child, step.parent)
		require.NoError(t, err)
		require.Equal(t, step.changed, q.Count())
	}
	require.Contains(t, panicOf(func() { s.Query(ecs.Parents()) }), "for Changed only")
}

func TestNamedQueriesFindTheirPlaceInAnyOrder(t *testing.T) {
	s := newScene(t)
	e := s.fill(t, 1, s.pos)[0]
	behind, current := s.NamedQuery("behind", ecs.Changed(s.pos)), s.NamedQuery("current", ecs.Changed(s.pos))
	matchesOf(behind)
	s.pos.Get(e)
	matchesOf(current)
	fork, err := s.Fork()
	require.NoError(t, err)
	defer fork.Close()
	loaded, restored := newScene(t), newScene(t)
	savedLoad(t, loaded.World, savedBytes(t, s.World))
	require.NoError(t, restored.Restore(takeSnapshot(t, s.World)))
	for _, other := range []scene{sceneOf(fork), loaded, restored} {
		savedSame(t, s.World, other.World)
		require.Equal(t, 1, other.Query(ecs.Changed(other.pos)).Count())
		require.Equal(t, 0, other.NamedQuery("current", ecs.Changed(other.pos)).Count())
		require.Equal(t, 1, other.NamedQuery("behind", ecs.Changed(other.pos)).Count())
	}
	require.Contains(t, panicOf(func() { s.NamedQuery("behind") }), "already a query named")
	current.Close()
	require.Equal(t, 1, s.NamedQuery("current", ecs.Changed(s.pos)).Count())
}

func TestReleasedQueriesLeaveNothing(t *testing.T) {
	s := newScene(t)
	e := s.fill(t, 1, s.pos, s.vel)[0]
	before := savedBytes(t, s.World)
	var q *ecs.Query
	for range 100 {
		q = s.Query(ecs.Changed(s.pos), s.vel)
		require.Len(t, matchesOf(q), 1)
		require.Empty(t, matchesOf(q))
		s.pos.Get(e)
		q.Close()
	}
	q.Close()
	require.Equal(t, before, savedBytes(t, s.World))
	require.Contains(t, panicOf(func() { q.Count() }), "was closed")
}

func TestChangedReportsARowThatItsOwnPassSwitchedOn(t *testing.T) {
	s := newScene(t)
	es := s.fill(t, 3, s.pos)
	s.pos.SetEnabled(es[1], false)
	q := s.Query(ecs.Changed(s.pos))
	for e := range ecs.Rows1(q, s.pos.ReadOnly()) {
		if e == es[2] {
			s.pos.SetEnabled(es[1], true)
		}
	}
	require.Contains(t, matchesOf(q), es[1])
}

func TestChangedParentsReportsANewRoot(t *testing.T) {
	s := newScene(t)
	s.fill(t, 1, s.pos)
	q := s.Query(s.pos, ecs.Changed(ecs.Parents()))
	matchesOf(q)
	e := s.Spawn(s.pos.With(spot{}))
	require.Contains(t, matchesOf(q), e)
}

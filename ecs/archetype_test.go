package ecs_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
)

func TestArchetypesOfTheSameTermsAreEqual(t *testing.T) {
	s := newScene(t)
	parts := s.Partitions()
	name := func() []*ecs.Archetype {
		return []*ecs.Archetype{
			s.Archetype(), s.Archetype(s.pos), s.Archetype(s.pos, s.vel),
			s.Archetype(s.pos, ecs.StartsOff(s.vel)), s.Archetype(ecs.StartsOff(s.pos), s.vel),
			s.Archetype(s.pos, parts.With(1)), s.Archetype(s.pos, parts.With(2)),
		}
	}
	first := name()
	for _, when := range []string{"before use", "after use"} {
		for i, a := range name() {
			for k, b := range first {
				require.Equal(t, i == k, *a == *b, "%d and %d, %s", i, k, when)
				require.NotSame(t, a, b)
			}
			a.Spawn()
		}
	}
	require.True(t, *s.Archetype(s.vel, s.pos) == *first[2])
}

func TestArchetypeOutlivesItsTable(t *testing.T) {
	s := newScene(t)
	parts := s.Partitions()
	on, off := s.Archetype(s.pos, s.vel, parts.With(7)), s.Archetype(s.pos, ecs.StartsOff(s.vel), parts.With(7))
	for range 3 {
		on.Spawn()
		off.Spawn()
		require.Equal(t, 2, s.Query(s.pos, parts.With(7)).Count())
		require.Equal(t, 1, s.Query(s.vel).Count())
		require.NoError(t, s.Audit())
		s.Query().Despawn()
		s.Shrink()
	}
}

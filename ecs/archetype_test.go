package ecs_test

import (
	"math"
	"runtime"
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

func TestArchetypesStayEqualThroughSweeps(t *testing.T) {
	s := newScene(t)
	parts := s.Partitions()
	held := make([]*ecs.Archetype, 3000)
	for p := range held {
		if held[p] = s.Archetype(parts.With(ecs.Partition(p))); p%2 == 0 {
			held[p].Spawn()
		}
	}
	for _, sweep := range []func(){runtime.GC, s.Shrink, s.Reset, s.Shrink} {
		sweep()
		for p, a := range held {
			require.True(t, *a == *s.Archetype(parts.With(ecs.Partition(p))), "partition %d", p)
		}
	}
}

func TestArchetypesThatNoOneHoldsAreForgotten(t *testing.T) {
	w := savedWorld(t)
	var parts [15]ecs.Component[int32]
	for i := range parts {
		parts[i] = ecs.NewInt32Type(w)
	}
	before := goHeap()
	for pattern := range 1 << len(parts) {
		var terms []ecs.Term
		for i, c := range parts {
			if terms = append(terms, c); pattern>>i&1 != 0 {
				terms[i] = ecs.StartsOff(c)
			}
		}
		if e := w.Archetype(terms...).Spawn(); pattern > 0 { // the first keeps the table
			w.Despawn(e)
		}
		if pattern%2048 == 0 {
			runtime.GC()
		}
	}
	require.Less(t, goHeap()-before, int64(1500<<10))
}

func TestNamingAnArchetypeDecidesNoOthersNaN(t *testing.T) {
	w := savedWorld(t)
	level := ecs.SharedOf[float32](w)
	unused := w.Archetype(level.With(math.Float32frombits(0x7fc00001)))
	got, _ := level.Value(w.Archetype(level.With(math.Float32frombits(0x7fc00002))).Spawn())
	require.Equal(t, uint32(0x7fc00002), math.Float32bits(got))
	runtime.KeepAlive(unused)
}

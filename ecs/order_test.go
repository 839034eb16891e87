package ecs_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
)

func sortsLikeSlices[K cmp.Ordered](t *testing.T, keyOf func(bits uint64) K) {
	for _, n := range []int{0, 1, 40, 9_000} {
		s, r := newScene(t), rand.New(rand.NewPCG(1, uint64(n)))
		want, keys := s.fill(t, n, s.pos), make([]K, n)
		for i := range keys {
			keys[i] = keyOf(r.Uint64() >> (r.IntN(2) * 62)) // half of them tie
		}
		q, key := s.Query(s.pos), func(p *spot) K { return keys[int(p.X)] }
		slices.SortStableFunc(want, func(a, b ecs.Entity) int { return cmp.Compare(key(s.pos.Get(a)), key(s.pos.Get(b))) })
		require.True(t, slices.Equal(want, slices.Collect(ecs.Sorted(q, s.pos, key))), "%d of %T", n, keys)
		require.NoError(t, ecs.Sort(q, s.pos, key))
		require.True(t, slices.Equal(want, matchesOf(q)), "%d of %T", n, keys)
	}
}

func TestSortIsStableForEveryKindOfKey(t *testing.T) {
	odd := []float64{math.NaN(), 0, math.Copysign(0, -1), math.Inf(-1)}
	float := func(bits uint64) float64 {
		if bits < 4 {
			return odd[bits]
		}
		return float64(int64(bits))
	}
	sortsLikeSlices(t, func(bits uint64) int8 { return int8(bits) })
	sortsLikeSlices(t, func(bits uint64) uint16 { return uint16(bits) })
	sortsLikeSlices(t, func(bits uint64) int32 { return int32(bits) })
	sortsLikeSlices(t, func(bits uint64) int { return int(bits) })
	sortsLikeSlices(t, func(bits uint64) uint64 { return bits })
	sortsLikeSlices(t, float)
	sortsLikeSlices(t, func(bits uint64) float32 { return float32(float(bits)) })
	sortsLikeSlices(t, func(bits uint64) string { return strconv.FormatUint(bits, 36) })
}

func TestExactlyAndOff(t *testing.T) {
	s := newScene(t)
	bare, sleepers := s.fill(t, 2, s.pos), s.fill(t, 70, s.pos, ecs.StartsOff(s.asleep))
	require.Equal(t, bare, matchesOf(s.Query(ecs.Exactly(s.pos))))
	require.Zero(t, s.Query(s.asleep).Count())
	require.True(t, s.asleep.SetEnabled(sleepers[65], true))
	require.Equal(t, sleepers[65:66], matchesOf(s.Query(ecs.Exactly(s.pos, s.asleep))))
}

func TestListInsertAndDelete(t *testing.T) {
	s, r := newScene(t), rand.New(rand.NewPCG(1, 2))
	lists := ecs.ComponentOf[ecs.List[int16]](s.World)
	list, want := lists.Get(s.Spawn(lists.With(ecs.List[int16]{}))), []int16{}
	for step := range 300 {
		switch i := r.IntN(len(want) + 1); step % 3 {
		case 0:
			list.Insert(s.World, i, int16(step), 1, 2)
			want = slices.Insert(want, i, int16(step), 1, 2)
		case 1:
			n := min(3, len(want))
			list.Insert(s.World, i, list.Items(s.World)[:n]...)
			want = slices.Insert(want, i, slices.Clone(want[:n])...)
		default:
			j := min(i+r.IntN(5), len(want))
			list.Delete(s.World, i, j)
			want = slices.Delete(want, i, j)
		}
		require.Equal(t, len(want), list.Len(s.World))
		require.Equal(t, want, list.Items(s.World))
	}
	require.NotEmpty(t, panicOf(func() { list.Delete(s.World, 0, len(want)+1) }))
	require.Equal(t, want, list.Items(s.World))
}

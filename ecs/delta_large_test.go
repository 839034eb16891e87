package ecs_test

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/simd"
)

// These worlds have whole chunks that a delta leaves alone.

type (
	gapped struct {
		Flag bool
		Size float64
	}
	satchel struct {
		Weight float32
		Name   ecs.Text
		Marks  ecs.List[float32]
	}
)

// stillScene has many chunks, a hierarchy, switches, free ids, and a few lists and NaNs.
func stillScene(t *testing.T, n int) (scene, []ecs.Entity) {
	s, nan := newScene(t), float32(math.NaN())
	satchels := ecs.ComponentOf[satchel](s.World)
	all := append(s.fill(t, n, s.pos, s.vel), s.fill(t, n/2, s.pos, ecs.ComponentOf[gapped](s.World), satchels)...)
	s.Despawn(s.Spawn())
	for i := 0; i < n/2; i += 1 + i%97 {
		s.vel.SetEnabled(all[i], false)
		b := satchels.Get(all[n+i])
		if b.Weight = nan; i%3 > 0 {
			b.Marks.Set(s.World, 1, nan)
		} else {
			b.Name.Set(s.World, "sack")
		}
	}
	s.pos.Get(all[n/3]).Y = nan
	s.SetParent(all[1], all[0])
	s.SetParent(all[2], all[0])
	return s, all
}

func replicaOf(t *testing.T, source scene, options ...ecs.Option) scene {
	r := newScene(t, options...)
	ecs.ComponentOf[gapped](r.World)
	ecs.ComponentOf[satchel](r.World)
	savedLoad(t, r.World, savedBytes(t, source.World))
	return r
}

func TestChecksumOfALargeWorldHasItsRecordedValue(t *testing.T) {
	s, _ := stillScene(t, 21_001)
	defer simd.Use(simd.Running())
	for _, path := range simd.Paths() {
		require.NoError(t, simd.Use(path))
		require.Equal(t, uint64(0x4de434986c2144e9), s.Checksum(), path)
	}
}

func TestReplicaFollowsSparseDeltas(t *testing.T) {
	const n = 13_000
	s, all := stillScene(t, n)
	replica, r := replicaOf(t, s, ecs.WithIncrementalSnapshots()), rand.New(rand.NewPCG(1, 2))
	satchels, before := ecs.ComponentOf[satchel](s.World), takeSnapshot(t, replica.World)
	changes := []func(e ecs.Entity){
		func(ecs.Entity) {},
		func(e ecs.Entity) { s.pos.Set(e, spot{Y: r.Float32()}) },
		func(e ecs.Entity) { s.pos.SetEnabled(e, false) },
		func(e ecs.Entity) { s.Despawn(e) },
		func(ecs.Entity) { s.Despawn(s.Spawn()) },
		func(ecs.Entity) { s.fill(t, 3, s.pos, s.vel) },
		func(e ecs.Entity) { s.vel.Remove(e) },
		func(ecs.Entity) { s.SetParent(all[1+r.IntN(2)], all[0]) },
		func(ecs.Entity) { satchels.Get(all[n]).Marks.Set(s.World, r.Float32()) },
		func(ecs.Entity) { require.NoError(t, s.asleep.AddAll(s.Query(s.vel), asleep{})) },
		func(ecs.Entity) { s.Shrink() },
	}
	for step := range 4 * len(changes) / min(savedStride(), 4) {
		delta := savedDelta(t, s.World, func() { changes[step%len(changes)](all[3+r.IntN(n-3)]) })
		sum, memory := replica.Checksum(), replica.Stats().Memory.InUse
		require.NoError(t, replica.Snapshot(before))

		body := savedBody(delta)
		require.ErrorIs(t, replica.ApplyDelta(bytes.NewReader(savedMessage(savedForms[1].letter, body[:len(body)-1], 1<<20))), ecs.ErrCorrupt)
		require.Equal(t, memory, replica.Stats().Memory.InUse)
		require.NoError(t, errors.Join(replica.Audit(), replica.ApplyDelta(bytes.NewReader(delta))))
		savedSame(t, s.World, replica.World)
		require.Equal(t, replicaOf(t, s).Stats().Memory.InUse, replica.Stats().Memory.InUse)

		if step%3 == 0 {
			require.NoError(t, replica.Restore(before))
			require.Equal(t, sum, replica.Checksum())
			require.NoError(t, replica.ApplyDelta(bytes.NewReader(delta)))
		}
	}
}

func TestEditedSparseDeltaIsRefusedOrSound(t *testing.T) {
	s, all := stillScene(t, 8400)
	r, start := replicaOf(t, s), savedBytes(t, s.World)
	body := savedBody(savedDelta(t, s.World, func() { s.SetParent(all[1], all[0]) }))
	sum, memory := r.Checksum(), r.Stats().Memory.InUse
	for i := 0; i < len(body); i += savedStride() {
		old := body[i]
		for _, body[i] = range []byte{old + 1, old ^ 0x20} {
			err := r.ApplyDelta(bytes.NewReader(savedMessage(savedForms[1].letter, body, 1<<20)))
			if require.NoError(t, r.Audit()); err == nil {
				savedLoad(t, r.World, start)
			}
			require.Equal(t, sum, r.Checksum())
			require.Equal(t, memory, r.Stats().Memory.InUse)
		}
		body[i] = old
	}
}

func TestADestructorCannotWriteToWhatADeltaKeeps(t *testing.T) {
	s, r := newScene(t), newScene(t)
	e := s.fill(t, 10, s.pos)[0]
	s.Spawn(ecs.ComponentOf[ticket](s.World).With(ticket{}))
	ecs.Define(r.World, ecs.Definition[ticket]{Destroy: func(*ticket) { r.pos.Get(e).Y++ }})
	ecs.ComponentOf[ticket](r.World)
	savedLoad(t, r.World, savedBytes(t, s.World))
	require.NoError(t, r.ApplyDelta(bytes.NewReader(savedDelta(t, s.World, func() {}))))
	savedSame(t, s.World, r.World)
}

func TestRowsAfterADeltaStartAsZero(t *testing.T) {
	s := newScene(t)
	all := s.fill(t, 4000, s.pos)
	r := replicaOf(t, s)
	require.NoError(t, r.ApplyDelta(bytes.NewReader(savedDelta(t, s.World, func() { s.Despawn(all[3999]) }))))
	require.NoError(t, r.Archetype(r.pos).SpawnN(50, func(c ecs.Chunk) { require.Equal(t, make([]spot, 50), r.pos.Read(c)) }))
}

func TestChecksumFindsANaNAtAnyPlaceInAChunk(t *testing.T) {
	type wide float64
	s := newScene(t)
	wides := ecs.ComponentOf[wide](s.World)
	all := s.fill(t, 4096+1001, s.pos, wides)
	for i := 0; i < len(all); i += 1 + i/40 {
		for _, e := range []ecs.Entity{all[i], all[len(all)-1-i]} {
			var sums [2]uint64
			for kind := range uint32(2) {
				nan := math.Float32frombits(0x7f800001 + kind<<31)
				*s.pos.Get(e) = [...]spot{{X: nan}, {Y: nan}}[i/16%2]
				*wides.Get(e) = wide(math.Float64frombits(0x7ff0000000000001 + uint64(kind)<<63))
				sums[kind] = s.Checksum()
			}
			require.Equal(t, sums[0], sums[1], e)
			*s.pos.Get(e), *wides.Get(e) = spot{}, 0
		}
	}
}

func TestADeltaKeepsColumnsOfEmptyAndFullTexts(t *testing.T) {
	s := newScene(t)
	all := s.fill(t, 3*4096, s.pos, s.badge)
	r := replicaOf(t, s)
	for _, i := range []int{4095, 0, 8192, 8193} {
		delta := savedDelta(t, s.World, func() { s.badge.Get(all[i]).Name.Set(s.World, all[i].String()) })
		require.NoError(t, r.ApplyDelta(bytes.NewReader(delta)))
		savedSame(t, s.World, r.World)
	}
}

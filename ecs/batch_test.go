package ecs_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/simd"
)

// Jobs of many megabytes write past the cache, by other code than small ones.
func TestHugeSpawnAndRestore(t *testing.T) {
	type row [25]uint32
	const n = 330_001
	w := ecs.NewWorld()
	defer w.Close()
	rows := ecs.ComponentOf[row](w)
	a, all := w.Archetype(rows), w.Query(rows)
	require.NoError(t, a.SpawnN(n, func(c ecs.Chunk) {
		for i, e := range c.Entities() {
			rows.Write(c)[i] = row{0: uint32(e), 24: 1}
		}
	}))
	var s ecs.Snapshot
	defer s.Close()
	require.NoError(t, w.Snapshot(&s))
	want := w.Checksum()

	all.Despawn()
	a.Spawn()
	require.NoError(t, a.SpawnN(n, nil))
	requireZeroThenSoil := func() {
		for e, r := range ecs.Rows1(all, rows) {
			if *r.Get() != (row{}) {
				t.Fatalf("%v holds old bytes", e)
			}
			r.Get()[24] = 1
		}
	}
	requireZeroThenSoil()
	require.NoError(t, rows.RemoveAll(all))
	require.NoError(t, rows.AddAll(w.Query(), row{}))
	requireZeroThenSoil()
	require.NoError(t, w.Restore(&s))
	require.Equal(t, want, w.Checksum())
	require.NoError(t, w.Audit())
}

func TestGatherAndScatter(t *testing.T) {
	type score int64
	w := ecs.NewWorld()
	defer w.Close()
	scores := ecs.ComponentOf[score](w)
	var entities []ecs.Entity
	var values, want []score
	for i := range score(1000) {
		e, stored := w.Spawn(scores.With(-1)), i
		switch i % 10 {
		case 1:
			w.Despawn(e)
			stored = 0
		case 2:
			scores.Remove(e)
			stored = 0
		case 3:
			e, stored = ecs.Entity(i)<<40|ecs.Entity(i)<<20, 0
		}
		entities, values, want = append(entities, e), append(values, i), append(want, stored)
	}
	changed := w.Query(ecs.Changed(scores))
	for range changed.Chunks() {
	}
	got := append([]score(nil), values...)
	require.Equal(t, 700, scores.Gather(got, entities))
	require.Zero(t, changed.Count(), "Gather is a read")
	require.Equal(t, 700, scores.Scatter(entities, values))
	require.NotZero(t, changed.Count(), "Scatter is a write")
	require.Equal(t, 700, scores.ReadOnly().Gather(got, entities))
	require.Equal(t, want, got)

	require.PanicsWithValue(t, "ecs: Gather was given 1 values for 1000 entities", func() { scores.Gather(got[:1], entities) })
	require.Equal(t, 700, scores.GatherFound(got, entities, slices.Repeat(simd.Mask{1<<64 - 1}, 20)).Count())
	require.PanicsWithValue(t, "ecs: GatherFound needs a buffer of 16 words for 1000 rows, not 15", func() { scores.GatherFound(got, entities, make(simd.Mask, 15)) })
	require.PanicsWithValue(t, "ecs: AsEntities needs elements that are one Entity and nothing else, not ecs_test.score", func() { ecs.AsEntities(values) })
	require.Panics(t, func() { scores.Scatter(entities[:1], values) })
	require.Panics(t, func() { scores.ReadOnly().Scatter(entities, values) })
}

func TestEnabledRowsAgreesWithEnabled(t *testing.T) {
	type (
		mark   struct{}
		gate   struct{}
		absent struct{}
	)
	w := ecs.NewWorld()
	defer w.Close()
	marks, gates := ecs.ComponentOf[mark](w), ecs.ComponentOf[gate](w)
	i := 0
	require.NoError(t, w.Archetype(marks, gates).SpawnN(9000, func(c ecs.Chunk) {
		for _, e := range c.Entities() {
			marks.SetEnabled(e, i%3 == 0 || i > 8191)
			gates.SetEnabled(e, i%701 != 0) // so that runs start anywhere in a word
			i++
		}
	}))
	var buffer [ecs.MaxChunkLen / 64]uint64
	for c := range w.Query(gates).Chunks() {
		want := make(simd.Mask, (c.Len()+63)/64)
		require.Equal(t, want, ecs.ComponentOf[absent](w).EnabledRows(c, buffer[:]))
		for row, e := range c.Entities() {
			if marks.Enabled(e) {
				want[row/64] |= 1 << (row % 64)
			}
		}
		require.Equal(t, want, marks.EnabledRows(c, buffer[:]))
		require.Panics(t, func() { marks.EnabledRows(c, nil) })
	}
}

// A large world prefetches, by other code than a small one.
func TestGatherAndScatterInALargeWorld(t *testing.T) {
	type score int64
	w := ecs.NewWorld()
	defer w.Close()
	scores := ecs.ComponentOf[score](w)
	var entities []ecs.Entity
	require.NoError(t, w.Archetype(scores).SpawnN(70_003, func(c ecs.Chunk) { entities = append(entities, c.Entities()...) }))
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(entities), func(i, j int) { entities[i], entities[j] = entities[j], entities[i] })
	values := make([]score, len(entities))
	for i := range values {
		values[i] = score(i + 1)
	}
	w.Despawn(entities[9])
	entities[300] = ^ecs.Entity(0)
	require.Equal(t, len(entities)-2, scores.Scatter(entities, values))
	got := make([]score, len(entities))
	require.Equal(t, len(entities)-2, scores.Gather(got, entities))
	values[9], values[300] = 0, 0
	require.True(t, slices.Equal(values, got))
	require.Equal(t, score(70_003), *scores.Get(entities[70_002]))
}

// A second core faults in the columns of a huge spawn, beside rows that are in use.
func TestHugeSpawnInFreshMemoryLeavesOtherRowsAlone(t *testing.T) {
	type row [16]int64
	w := ecs.NewWorld(ecs.WithWorkers(2))
	defer w.Close()
	rows := ecs.ComponentOf[row](w)
	first := w.Spawn(rows.With(row{-1}))
	require.NoError(t, w.Archetype(rows).SpawnN(300_000, nil))
	for e, r := range ecs.Rows1(w.Query(rows), rows) {
		if (*r.Get() != row{}) != (e == first) {
			t.Fatalf("%v holds %v", e, *r.Get())
		}
	}
	require.Equal(t, row{-1}, *rows.Get(first))
}

func TestGatherOffMarksOnlyWhatIsSwitchedOff(t *testing.T) {
	w := ecs.NewWorld()
	defer w.Close()
	type lamp struct{}
	lamps := ecs.ComponentOf[lamp](w)
	entities := []ecs.Entity{w.Spawn(lamps.With(lamp{})), 0, w.Spawn(), w.Spawn(lamps.With(lamp{}))}
	require.Equal(t, simd.Mask{0}, lamps.GatherOff(entities, simd.Mask{7, 7}))
	lamps.SetEnabled(entities[3], false)
	require.Equal(t, simd.Mask{8}, lamps.GatherOff(entities, simd.Mask{7}))
}

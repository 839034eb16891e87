package ecs_test

import (
	"math"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/arena"
	"github.com/basalt/basalt/ecs"
)

func TestRestoreBringsBackWhatIsNotAnEntity(t *testing.T) {
	s := newStage(t)
	added := 0
	s.vel.OnAdd(func(ecs.Entity, *drift) { added++ })
	require.NoError(t, s.AddSystemFunc("step", func(step ecs.Step) {
		*s.score.Get() += 1 + len(s.pings.Read())
		s.bounds.Write(firstChunk(s.q)).X++
		s.pings.Send(step.Commands, int(step.Number))
		step.Commands.Spawn(s.vel.With(drift{}))
	}))
	require.NoError(t, s.Restore(s.saved))
	require.NoError(t, s.Update(1))
	require.NoError(t, s.Snapshot(s.saved))
	var sums [2]uint64
	for i := range sums {
		require.NoError(t, s.Update(1))
		sums[i] = s.Checksum()
		late := ecs.ResourceOf[memo](s.World)
		late.Get().Text = "from the future"
		ecs.ChunkValueOf[drift](s.World).Write(firstChunk(s.q)).X = 1
		s.cmd.Despawn(s.e)

		require.NoError(t, s.Restore(s.saved))
		require.Equal(t, []int{0}, s.pings.Read())
		require.Equal(t, 1, s.score.Value())
		require.Equal(t, spot{X: 1}, s.bounds.Read(firstChunk(s.q)))
		require.Zero(t, late.Value())
		require.EqualValues(t, 1, s.Steps())
	}
	require.Equal(t, sums[0], sums[1])
	require.Equal(t, 3, added, "observers go on working, and a restore calls none")
	require.EqualValues(t, 3, s.Restores())
}

func TestSnapshotRefusals(t *testing.T) {
	s := newStage(t)
	before := s.Checksum()
	require.ErrorContains(t, s.Restore(new(ecs.Snapshot)), "empty")
	ecs.Define(s.World, ecs.Definition[ticket]{Destroy: func(*ticket) {}})
	for _, c := range []struct {
		want  string
		spoil func()
	}{
		{"call Flush first", func() { s.cmd.Spawn() }},
		{"holds pointers", func() { ecs.ManagedOf[[]int](s.World).Set(s.e, nil) }},
		{"has a destructor", func() { ecs.ComponentOf[ticket](s.World).Set(s.e, ticket{}) }},
		{"the resource *int", func() { ecs.ResourceOf[*int](s.World) }},
	} {
		c.spoil()
		require.ErrorContains(t, s.Snapshot(s.saved), c.want)
		_, err := s.Fork()
		require.ErrorContains(t, err, c.want)
		if c.want != "the resource *int" {
			require.NoError(t, s.Restore(s.saved))
			require.Equal(t, before, s.Checksum())
		}
	}
}

func TestForkIsIndependentAndTakesOptions(t *testing.T) {
	s := newScene(t)
	e := s.fill(t, 5000, s.pos)[7]
	_, err := s.Fork(ecs.WithMemoryLimit(1000))
	require.ErrorIs(t, err, arena.ErrOutOfMemory)
	fork, err := s.Fork()
	require.NoError(t, err)
	defer fork.Close()
	s.pos.Get(e).X = -1
	require.NoError(t, s.Close())
	require.Equal(t, spot{X: 7}, *sceneOf(fork).pos.Get(e))
}

func TestHistory(t *testing.T) {
	s := newScene(t)
	require.NoError(t, s.AddSystemFunc("grow", func(ecs.Step) { s.Spawn() }))
	h := ecs.NewHistory(s.World, 4)
	require.Nil(t, h.At(0))
	for range 10 {
		require.NoError(t, h.Record())
		require.NoError(t, s.Update(1))
	}
	require.ErrorContains(t, h.Rollback(5), "step 5 is not in the history")
	require.ErrorContains(t, h.Rollback(math.MaxUint64), "not in the history")
	require.NoError(t, h.Rollback(7))
	require.Equal(t, 7, s.Len())
	require.Nil(t, h.At(8), "the abandoned future is forgotten")
	require.NoError(t, h.Rollback(6))
	require.NoError(t, h.Close())
	require.Nil(t, h.At(6))
}

func TestHooksOfResourcesAndEventsRunOncePerValue(t *testing.T) {
	s, ledger := newScene(t), modelLedger{}
	defineModelTypes(s.World, ledger, new(modelFuse))
	ecs.ResourceOf[modelHooked](s.World)
	events := ecs.EventsOf[modelHooked](s.World)
	send := func(seed uint32) { events.Send(s.Commands(), ledger.add(seed, 1)) }
	send(1)
	require.NoError(t, s.Flush())
	snapshot := takeSnapshot(t, s.World)
	require.Equal(t, modelLedger{initSeed: 2, 1: 2}, ledger)
	require.NoError(t, s.Update(1))
	require.Equal(t, modelLedger{initSeed: 2, 1: 1}, ledger)
	send(2)
	require.NoError(t, s.Restore(snapshot))
	require.NoError(t, snapshot.Close())
	require.Equal(t, modelLedger{initSeed: 1, 1: 1}, ledger)
	send(3)
	require.NoError(t, s.Close())
	require.Empty(t, ledger)
}

func checksumOf[T any](t *testing.T, v T) uint64 {
	s := newScene(t)
	s.Spawn(ecs.ManagedOf[T](s.World).With(v))
	return s.Checksum()
}

func TestChecksumIgnoresPaddingAndKindsOfNaN(t *testing.T) {
	type gappy struct {
		A uint8
		F float32
		D float64
		U uint
	}
	a := gappy{1, float32(math.NaN()), math.NaN(), 2}
	b := gappy{1, math.Float32frombits(0xffc00123), math.Float64frombits(0xfff8000000000123), 2}
	(*[2]byte)(unsafe.Pointer(&b))[1] = 0xaa
	require.Equal(t, checksumOf(t, a), checksumOf(t, b))
	s := newScene(t)
	shared := ecs.SharedOf[gappy](s.World)
	s.Spawn(shared.With(a))
	require.Equal(t, 1, s.Query(shared.With(b)).Count())
	b.D = math.Inf(1)
	require.NotEqual(t, checksumOf(t, a), checksumOf(t, b))
}

func TestChecksumFollowsManagedValues(t *testing.T) {
	type node struct {
		next    *node
		flag    bool
		numbers [2]complex64
		list    []int
		byName  map[string]uint
		byFloat map[float64]int
		boxed   any
		world   *ecs.World
	}
	build := func(change func(*node)) uint64 {
		n := &node{list: []int{1}, byName: map[string]uint{"a": 1, "b": 2, "c": 3}, boxed: 1, world: newScene(t).World}
		n.next, n.byFloat = n, map[float64]int{math.NaN(): 1, -math.NaN(): 2}
		change(n)
		return checksumOf(t, n)
	}
	seen := map[uint64]bool{}
	for i, change := range []func(*node){
		func(*node) {}, func(n *node) { n.next = nil }, func(n *node) { n.flag = true }, func(n *node) { n.numbers[1] = 1i },
		func(n *node) { n.list[0]++ }, func(n *node) { n.byName["b"]++ }, func(n *node) { n.boxed = int64(1) },
	} {
		sum := build(change)
		require.Equal(t, sum, build(change), "change %d", i)
		require.False(t, seen[sum], "change %d", i)
		seen[sum] = true
	}
}

func TestChecksumSeesEveryPartOfTheState(t *testing.T) {
	s := newStage(t)
	other := s.Clone(s.e)
	seen := map[uint64]bool{s.Checksum(): true}
	for i, change := range []func(){
		func() { s.pos.Get(s.e).Y++ },
		func() { s.pos.SetEnabled(s.e, false) },
		func() { s.badge.Get(s.e).Name.Set(s.World, "nama") },
		func() { *s.score.Get()++ },
		func() { ecs.ResourceOf[memo](s.World).Get().Text = "a" },
		func() { s.bounds.Write(firstChunk(s.q)).X++ },
		func() { s.pings.Send(s.cmd, 0); require.NoError(t, s.Flush()) },
		func() { s.parts.Set(other, 2) },
		func() { s.parts.Set(other, 3) },
		func() { s.asleep.Set(other, asleep{}) },
		func() { _, _ = s.SetParent(other, s.e) },
		func() { _, _ = s.SetParent(other, 0) },
	} {
		change()
		require.False(t, seen[s.Checksum()], "change %d", i)
		seen[s.Checksum()] = true
	}
}

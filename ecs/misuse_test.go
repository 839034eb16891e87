package ecs_test

import (
	"maps"
	"math"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
)

// stage is a scene with one of everything, for calls that should be refused.
type stage struct {
	scene
	e      ecs.Entity
	q      *ecs.Query
	chunk  ecs.Chunk
	shape  *ecs.Archetype
	cmd    *ecs.Commands
	parts  ecs.Shared[ecs.Partition]
	bounds ecs.ChunkValue[spot]
	score  ecs.Resource[int]
	pings  ecs.Events[int]
	raw    ecs.Raw
	text   ecs.Text
	saved  *ecs.Snapshot
}

func newStage(t *testing.T) *stage {
	s := &stage{scene: newScene(t)}
	s.parts, s.bounds, s.score, s.pings = s.Partitions(), ecs.ChunkValueOf[spot](s.World), ecs.ResourceOf[int](s.World), ecs.EventsOf[int](s.World)
	s.text = ecs.NewText(s.World, "name")
	s.e = s.Spawn(s.pos.With(spot{1, 2}), s.badge.With(badge{s.text}), s.parts.With(1))
	s.q, s.shape, s.cmd = s.Query(s.pos), s.Archetype(s.pos), s.Commands()
	s.chunk, s.saved = firstChunk(s.q), takeSnapshot(t, s.World)
	s.raw, _ = s.Raw(s.pos.ID())
	s.cmd.Despawn(0) // so that the buffer has memory
	require.NoError(t, s.Flush())
	return s
}

var structuralCalls = map[string]func(s *stage){
	"Spawn":            func(s *stage) { s.Spawn() },
	"Despawn":          func(s *stage) { s.Despawn(s.e) },
	"Strip":            func(s *stage) { s.Strip(s.e) },
	"Clone":            func(s *stage) { s.Clone(s.e) },
	"Archetype.Spawn":  func(s *stage) { s.shape.Spawn() },
	"SpawnN":           func(s *stage) { _ = s.shape.SpawnN(1, nil) },
	"Reserve":          func(s *stage) { _ = s.shape.Reserve(1) },
	"Set that adds":    func(s *stage) { s.vel.Set(s.e, drift{}) },
	"Remove":           func(s *stage) { s.pos.Remove(s.e) },
	"AddAll":           func(s *stage) { _ = s.vel.AddAll(s.q, drift{}) },
	"RemoveAll":        func(s *stage) { _ = s.pos.RemoveAll(s.q) },
	"Query.Despawn":    func(s *stage) { s.q.Despawn() },
	"Shared.Set":       func(s *stage) { s.parts.Set(s.e, 2) },
	"Shared.Remove":    func(s *stage) { s.parts.Remove(s.e) },
	"Raw.Remove":       func(s *stage) { s.raw.Remove(s.e) },
	"SetParent":        func(s *stage) { _, _ = s.SetParent(s.e, 0) },
	"Flush":            func(s *stage) { _ = s.Flush() },
	"DiscardCommands":  func(s *stage) { s.DiscardCommands() },
	"Reset":            func(s *stage) { s.Reset() },
	"Shrink":           func(s *stage) { s.Shrink() },
	"Snapshot":         func(s *stage) { _ = s.Snapshot(s.saved) },
	"Restore":          func(s *stage) { _ = s.Restore(s.saved) },
	"Fork":             func(s *stage) { _, _ = s.Fork() },
	"Update":           func(s *stage) { _ = s.Update(1) },
	"AddSystem":        func(s *stage) { _ = s.AddSystemFunc("new", func(ecs.Step) {}) },
	"RemoveSystem":     func(s *stage) { s.RemoveSystem("old") },
	"SetSystemEnabled": func(s *stage) { s.SetSystemEnabled("old", false) },
	"Define":           func(s *stage) { ecs.Define(s.World, ecs.Definition[ticket]{}) },
	"OnAdd":            func(s *stage) { s.pos.OnAdd(func(ecs.Entity, *spot) {}) },
}

var otherCalls = map[string]func(s *stage){
	"Len":              func(s *stage) { s.Len() },
	"Alive":            func(s *stage) { s.Alive(s.e) },
	"Checksum":         func(s *stage) { s.Checksum() },
	"Stats":            func(s *stage) { s.Stats() },
	"Steps":            func(s *stage) { s.Steps() },
	"Restores":         func(s *stage) { s.Restores() },
	"Resolve":          func(s *stage) { s.Resolve(s.e) },
	"Commands":         func(s *stage) { s.Commands() },
	"Archetype":        func(s *stage) { s.Archetype(s.asleep) },
	"Query":            func(s *stage) { s.Query() },
	"ComponentOf":      func(s *stage) { ecs.ComponentOf[ticket](s.World) },
	"Get":              func(s *stage) { s.pos.Get(s.e) },
	"Value":            func(s *stage) { s.pos.Value(s.e) },
	"Has":              func(s *stage) { s.pos.Has(s.e) },
	"Set":              func(s *stage) { s.pos.Set(s.e, spot{1, 2}) },
	"ReadOnly":         func(s *stage) { s.pos.ReadOnly() },
	"Read":             func(s *stage) { s.pos.Read(s.chunk) },
	"SetEnabled":       func(s *stage) { s.pos.SetEnabled(s.e, true) },
	"SetChunkEnabled":  func(s *stage) { s.pos.SetChunkEnabled(s.chunk, true) },
	"Enabled":          func(s *stage) { s.pos.Enabled(s.e) },
	"Count":            func(s *stage) { s.q.Count() },
	"Chunks":           func(s *stage) { matchesOf(s.q) },
	"Rows1":            func(s *stage) { ecs.Rows1(s.q, s.pos)(func(ecs.Entity, ecs.Row1[spot]) bool { return true }) },
	"Parallel":         func(s *stage) { s.q.Parallel(func(ecs.Chunk) {}) },
	"ParallelCommands": func(s *stage) { s.q.ParallelCommands(s.cmd, func(ecs.Chunk, *ecs.Commands) {}) },
	"Reduce":           func(s *stage) { ecs.Reduce(s.q, 0, ecs.Chunk.Len, func(a, b int) int { return a + b }) },
	"Parent":           func(s *stage) { s.Parent(s.e) },
	"Children":         func(s *stage) { _ = slices.Collect(s.Children(s.e)) },
	"Descendants":      func(s *stage) { _ = slices.Collect(s.Descendants(s.e)) },
	"ParentsFirst":     func(s *stage) { _ = maps.Collect(s.q.ParentsFirst()) },
	"Shared.Value":     func(s *stage) { s.parts.Value(s.e) },
	"Shared.Read":      func(s *stage) { s.parts.Read(s.chunk) },
	"ChunkValue.Value": func(s *stage) { s.bounds.Read(s.chunk) },
	"Resource.Get":     func(s *stage) { s.score.Get() },
	"Resource.Value":   func(s *stage) { s.score.Value() },
	"Events.Send":      func(s *stage) { s.pings.Send(s.cmd, 1) },
	"Events.Read":      func(s *stage) { s.pings.Read() },
	"Raw":              func(s *stage) { s.Raw(0) },
	"Components":       func(s *stage) { s.Components(s.e) },
	"Raw.Bytes":        func(s *stage) { s.raw.Bytes(s.e) },
	"Raw.SetBytes":     func(s *stage) { _, _ = s.raw.SetBytes(s.e, s.raw.Bytes(s.e)) },
	"NewText":          func(s *stage) { ecs.NewText(s.World, "") },
	"Text.String":      func(s *stage) { s.text.Value(s.World) },
	"Text.Set":         func(s *stage) { s.text.Set(s.World, "name") },
	"Text.Stale":       func(s *stage) { s.text.Stale(s.World) },
	"queued Spawn":     func(s *stage) { s.cmd.Spawn() },
	"queued Despawn":   func(s *stage) { s.cmd.Despawn(s.e) },
	"queued Set":       func(s *stage) { s.cmd.Set(s.e, s.pos.With(spot{})) },
	"queued Remove":    func(s *stage) { s.cmd.Remove(s.e, s.pos) },
	"queued SetParent": func(s *stage) { s.cmd.SetParent(s.e, 0) },
	"DespawnRows":      func(s *stage) { s.cmd.DespawnRows(s.chunk, []uint64{0}) },
}

func TestEveryCallPanicsAfterClose(t *testing.T) {
	s := newStage(t)
	require.NoError(t, s.Close())
	require.NoError(t, s.Close())
	for _, calls := range []map[string]func(*stage){structuralCalls, otherCalls} {
		for name, call := range calls {
			assert.Contains(t, panicOf(func() { call(s) }), "the world is closed", name)
		}
	}
}

// loops each run a body at least once, at a time when the structure must hold still.
var loops = map[string]func(s *stage, body func()){
	"Chunks": func(s *stage, body func()) {
		for range s.q.Chunks() {
			body()
		}
	},
	"Rows1": func(s *stage, body func()) {
		for range ecs.Rows1(s.q, s.pos) {
			body()
		}
	},
	"Rows2, deep in the stack": func(s *stage, body func()) {
		for range ecs.Rows2(s.q, s.pos, s.badge) {
			atDepth(200, body)
		}
	},
	"ParentsFirst": func(s *stage, body func()) {
		for range s.q.ParentsFirst() {
			body()
		}
	},
	"Children": func(s *stage, body func()) {
		_, _ = s.SetParent(s.Spawn(), s.e)
		s.chunk = firstChunk(s.q)
		for range s.Children(s.e) {
			body()
		}
	},
	"Parallel": func(s *stage, body func()) { s.q.Parallel(func(ecs.Chunk) { body() }) },
	"SpawnN":   func(s *stage, body func()) { _ = s.Archetype().SpawnN(1, func(ecs.Chunk) { body() }) },
	"OnAdd": func(s *stage, body func()) {
		defer s.asleep.OnAdd(func(ecs.Entity, *asleep) { body() })()
		s.Spawn(s.asleep.With(asleep{}))
	},
	"OnRemove in bulk": func(s *stage, body func()) {
		defer s.asleep.OnRemove(func(ecs.Entity, *asleep) { body() })()
		s.Spawn(s.asleep.With(asleep{}))
		_ = s.asleep.RemoveAll(s.Query())
	},
	"Destroy": func(s *stage, body func()) {
		ecs.Define(s.World, ecs.Definition[ticket]{Destroy: func(*ticket) { body() }})
		s.Despawn(s.Spawn(ecs.ComponentOf[ticket](s.World).With(ticket{})))
	},
	"a declared system": func(s *stage, body func()) {
		_ = s.AddSystemFunc("old", func(ecs.Step) { body() }, ecs.Writes(s.pos, s.vel, s.badge, s.parts, s.bounds, s.score, s.pings))
		_ = s.Update(1)
	},
}

func TestLoopsRefuseStructuralCallsAndAllowTheRest(t *testing.T) {
	for name, loop := range loops {
		t.Run(name, func(t *testing.T) {
			s, ran := newStage(t), false
			loop(s, func() {
				before := s.Checksum()
				for name, call := range structuralCalls {
					assert.Contains(t, panicOf(func() { call(s) }), "Commands", name)
				}
				assert.Contains(t, panicOf(func() { _ = s.Close() }), "Commands")
				for name, call := range otherCalls {
					assert.Empty(t, panicOf(func() { call(s) }), name)
				}
				assert.Equal(t, before, s.Checksum())
				ran = true
			})
			require.True(t, ran)
		})
	}
}

func TestWorldIsUsableAfterAPanicOutOfALoop(t *testing.T) {
	for name, loop := range loops {
		t.Run(name, func(t *testing.T) {
			s := newStage(t)
			require.Equal(t, "out", panicOf(func() { loop(s, func() { panic("out") }) }))
			require.NoError(t, s.Audit())
			require.True(t, s.Alive(s.Spawn()))
			for range ecs.Rows1(s.q, s.pos) {
				require.Contains(t, panicOf(func() { s.Spawn() }), "Commands", "the guard still works")
			}
		})
	}
}

func TestCloseInADeferWhileARowLoopPanics(t *testing.T) {
	s := newStage(t)
	require.Equal(t, "out", panicOf(func() {
		defer s.Close()
		loops["Rows1"](s, func() { panic("out") })
	}))
}

func TestMisusePanicsWithTheWayOut(t *testing.T) {
	s, other := newStage(t), newStage(t)
	var zero ecs.Component[spot]
	stale := s.Spawn(s.vel.With(drift{}))
	staleChunk := firstChunk(s.Query(s.vel))
	s.Despawn(stale)
	before := s.Checksum()
	for want, calls := range map[string][]func(){
		"another world": {
			func() { s.Spawn(other.pos.With(spot{})) },
			func() { s.Archetype(other.pos) },
			func() { s.Query(other.pos) },
			func() { s.Query(ecs.Without(other.parts.With(1))) },
			func() { other.pos.Read(s.chunk) },
			func() { other.bounds.Write(s.chunk) },
			func() { _ = other.vel.AddAll(s.q, drift{}) },
			func() { _ = other.pos.RemoveAll(s.q) },
			func() { ecs.Rows1(s.q, other.pos)(nil) },
			func() { s.cmd.Spawn(other.pos.With(spot{})) },
			func() { s.cmd.Set(s.e, other.pos.With(spot{})) },
			func() { s.cmd.Remove(s.e, other.pos) },
			func() { s.cmd.DespawnRows(other.chunk, []uint64{1}) },
			func() { other.pings.Send(s.cmd, 1) },
			func() { s.q.ParallelCommands(other.cmd, nil) },
			func() { _ = s.AddSystemFunc("a", func(ecs.Step) {}, ecs.Reads(other.score)) },
			func() { other.text.Value(s.World) },
			func() { s.badge.Set(s.e, badge{other.text}) },
			func() { s.Spawn(s.badge.With(badge{other.text})) },
		},
		"zero handle": {
			func() { s.Spawn(ecs.Value{}) },
			func() { s.Query(zero) },
			func() { s.Query(nil) },
			func() { zero.Remove(s.e) },
			func() { zero.Read(s.chunk) },
			func() { s.cmd.Set(s.e, ecs.Value{}) },
			func() { ecs.Resource[int]{}.Get() },
			func() { ecs.Events[int]{}.Read() },
			func() { ecs.Raw{}.Name() },
		},
		// The calls that must inline have no room for a message of their own.
		"nil pointer": {func() { zero.Get(s.e) }, func() { zero.With(spot{}) }},
		"read-only": {
			func() { s.pos.ReadOnly().Set(s.e, spot{}) },
			func() { s.pos.ReadOnly().Remove(s.e) },
			func() { s.pos.ReadOnly().SetEnabled(s.e, false) },
			func() { _ = s.vel.ReadOnly().AddAll(s.q, drift{}) },
		},
		"named twice": {
			func() { s.Spawn(s.pos.With(spot{}), s.pos.With(spot{})) },
			func() { s.Spawn(s.parts.With(1), s.parts.With(2)) },
			func() { s.Archetype(s.pos, s.vel, s.pos.ReadOnly()) },
			func() { s.cmd.Spawn(s.pos.With(spot{}), s.pos.With(spot{})) },
		},
		"only inside its loop":  {func() { ecs.Chunk{}.Entities() }, func() { s.vel.Write(staleChunk) }},
		"needs a value":         {func() { s.Archetype(s.parts) }},
		"not Without":           {func() { s.Archetype(ecs.Without(s.pos)) }, func() { s.Query(ecs.AnyOf(ecs.Without(s.pos))) }},
		"not a value":           {func() { s.Query(s.pos.With(spot{})) }},
		"cannot watch":          {func() { s.Query(ecs.Changed(s.parts)) }},
		"in Optional":           {func() { ecs.Rows1(s.q, s.vel)(nil) }},
		"a mask of 1 words":     {func() { s.cmd.DespawnRows(s.chunk, nil) }},
		"cannot be negative":    {func() { ecs.WithMemoryLimit(-1) }},
		"must be from":          {func() { ecs.WithWorkers(-1) }, func() { ecs.WithWorkers(4097) }, func() { ecs.NewHistory(s.World, 0) }},
		"the limit is 16777216": {func() { ecs.ComponentOf[[17][1 << 20]byte](s.World) }},
		"used for shared":       {func() { ecs.SharedOf[memo](s.World) }, func() { ecs.SharedOf[badge](s.World) }},
		"only a pointer-free":   {func() { ecs.ResourceOf[badge](s.World) }, func() { ecs.EventsOf[badge](s.World) }},
		"elements of a List": {
			func() { ecs.NewList(s.World, "a") },
			func() { ecs.NewList(s.World, asleep{}) },
			func() { ecs.ComponentOf[struct{ L ecs.List[ecs.Text] }](s.World) },
		},
	} {
		for i, call := range calls {
			assert.Contains(t, panicOf(call), want, "call %d", i)
		}
	}
	require.NoError(t, s.Flush())
	require.Equal(t, before, s.Checksum())
}

func requireRefusedOffHeap[T any](t *testing.T, w *ecs.World) {
	type inner struct{ Culprit T }
	type outer struct {
		N     int
		Items [2]inner
	}
	text := panicOf(func() { ecs.ComponentOf[outer](w) })
	require.Regexp(t, `Items.*Culprit.*ManagedOf`, text)
	require.True(t, ecs.ManagedOf[outer](w).Set(w.Spawn(), outer{}))
}

func TestPointersAreRefusedOffHeapByPath(t *testing.T) {
	for _, check := range []func(*testing.T, *ecs.World){
		requireRefusedOffHeap[string], requireRefusedOffHeap[[]int], requireRefusedOffHeap[map[int]int], requireRefusedOffHeap[error],
		requireRefusedOffHeap[func()], requireRefusedOffHeap[chan int], requireRefusedOffHeap[*int], requireRefusedOffHeap[unsafe.Pointer],
	} {
		check(t, newScene(t).World)
	}
}

func TestHandlesThatAreNotAliveAreOrdinaryData(t *testing.T) {
	s := newStage(t)
	handles := []ecs.Entity{0, 1, 2, math.MaxUint64, math.MaxUint32, 1 << 63, s.e, s.cmd.Spawn()}
	s.Reset()
	s.Shrink()
	recycled := s.Spawn(s.pos.With(spot{}))
	s.Despawn(recycled)
	live := s.Spawn(s.pos.With(spot{}), s.parts.With(1))
	handles = append(handles, recycled)
	for bit := range 64 {
		handles = append(handles, live^1<<bit)
	}
	before := s.Checksum()
	for _, e := range handles {
		_, valued := s.pos.Value(e)
		_, shared := s.parts.Value(e)
		adopted, err := s.SetParent(e, live)
		require.NoError(t, err)
		require.NotContains(t, []bool{
			s.Alive(e), s.pos.Get(e) != nil, valued, shared, adopted, s.pos.Has(e), s.pos.Set(e, spot{1, 1}), s.pos.Remove(e),
			s.pos.SetEnabled(e, false), s.pos.Enabled(e), s.parts.Set(e, 2), s.Strip(e), s.Clone(e) != 0, s.Despawn(e),
			s.Parent(e) != 0, slices.Collect(s.Descendants(e)) != nil, s.Components(e) != nil, s.raw.Bytes(e) != nil,
		}, true, "%#x", uint64(e))
		s.cmd.Set(e, s.vel.With(drift{}))
		s.cmd.SetParent(e, live)
		s.cmd.Despawn(e)
	}
	require.NoError(t, s.Flush())
	require.Equal(t, before, s.Checksum())
}

package ecs_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/arena"
	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/faults"
)

// brink is a world in which the records and most chunks are exactly full, so that
// each change needs memory.
type brink struct {
	scene
	e, other ecs.Entity
	owner    ecs.Entity // of a List
	wide     ecs.Component[modelWide]
	notes    ecs.Component[memo]
	later    *ecs.Snapshot // of a larger world
}

func newBrink(t *testing.T, later *ecs.Snapshot) *brink {
	b := &brink{scene: sceneOf(ecs.NewWorld(ecs.WithWorkers(2))), later: later}
	b.wide, b.notes = ecs.ComponentOf[modelWide](b.World), ecs.ManagedOf[memo](b.World)
	b.other = b.fill(t, 4096+16, b.pos, b.vel)[0]
	b.fill(t, 8, b.pos)
	b.fill(t, 8, b.pos, b.vel, b.notes)
	b.e = b.fill(t, 8, b.pos, b.badge, b.Partitions().With(1))[0]
	b.badge.Get(b.e).Name.Set(b.World, strings.Repeat("x", 70_000))
	owners := ecs.ComponentOf[modelOwner](b.World)
	b.owner = b.fill(t, 8, owners)[0]
	owners.Get(b.owner).Items.Set(b.World, 1, 2, 3)
	b.fill(t, 2*(4096+16)+2-1-b.Len()-8, b.asleep)
	b.fill(t, 8, b.asleep, b.vel)
	return b
}

func (b *brink) long() ecs.Value { return b.badge.With(*b.badge.ReadOnly().Get(b.e)) }

func (b *brink) links() ecs.Relation[carries] { return ecs.RelationOf[carries](b.World) }

// faultyOps either return their error or panic with it.
var faultyOps = map[string]func(b *brink) error{
	"Spawn":            func(b *brink) error { b.Spawn(b.pos.With(spot{}), b.vel.With(drift{}), b.long()); return nil },
	"Archetype.Spawn":  func(b *brink) error { b.Archetype(b.pos).Spawn(); return nil },
	"SpawnN":           func(b *brink) error { return b.Archetype(b.pos).SpawnN(9000, nil) },
	"SpawnN, managed":  func(b *brink) error { return b.Archetype(b.notes, b.wide).SpawnN(3000, nil) },
	"Reserve":          func(b *brink) error { return b.Archetype(b.pos).Reserve(9000) },
	"Clone":            func(b *brink) error { b.Clone(b.e); return nil },
	"Strip":            func(b *brink) error { b.Strip(b.e); return nil },
	"Set":              func(b *brink) error { b.vel.Set(b.e, drift{}); return nil },
	"Set of a Text":    func(b *brink) error { b.badge.Set(b.other, *b.badge.Get(b.e)); return nil },
	"Remove":           func(b *brink) error { b.vel.Remove(b.other); return nil },
	"Remove of a Text": func(b *brink) error { b.badge.Remove(b.e); return nil },
	"Shared.Set":       func(b *brink) error { b.Partitions().Set(b.e, 2); return nil },
	"Shared.Remove":    func(b *brink) error { b.Partitions().Remove(b.e); return nil },
	"SetParent":        func(b *brink) error { _, err := b.SetParent(b.e, b.other); return err },
	"AddAll":           func(b *brink) error { return b.vel.AddAll(b.Query(), drift{1, 1}) },
	"AddAll, wide":     func(b *brink) error { return b.wide.AddAll(b.Query(b.pos), modelWide{1}) },
	"AddAll, managed":  func(b *brink) error { return b.notes.AddAll(b.Query(b.pos), memo{"a"}) },
	"AddAll of a Text": func(b *brink) error {
		return b.badge.AddAll(b.Query(ecs.Without(b.vel, b.asleep)), *b.badge.Get(b.e))
	},
	"RemoveAll": func(b *brink) error { return b.vel.RemoveAll(b.Query()) },
	"RemoveAll, filtered": func(b *brink) error {
		b.pos.SetEnabled(b.other, false)
		defer b.pos.SetEnabled(b.other, true)
		return b.vel.RemoveAll(b.Query(b.pos))
	},
	"Text.Set": func(b *brink) error { b.badge.Get(b.e).Name.Set(b.World, strings.Repeat("y", 200_000)); return nil },
	"List.Insert": func(b *brink) error {
		ecs.ComponentOf[modelOwner](b.World).Get(b.owner).Items.Insert(b.World, 1, make([]uint32, 50_000)...)
		return nil
	},
	"queued Spawn": func(b *brink) error {
		b.Commands().Spawn(b.long())
		b.DiscardCommands()
		return nil
	},
	"Flush": func(b *brink) error {
		defer b.DiscardCommands()
		b.Commands().Set(b.other, b.long())
		return b.Flush()
	},
	"ParallelCommands": func(b *brink) error {
		b.Query(b.pos).ParallelCommands(b.Commands(), func(c ecs.Chunk, cmd *ecs.Commands) { cmd.Set(c.Entities()[0], b.long()) })
		return nil
	},
	"Link": func(b *brink) error { b.links().Link(b.e, b.other, carries{1}); return nil },
	"LinkPairs": func(b *brink) error {
		sources := matchesOf(b.Query(b.pos))
		_, err := b.links().LinkPairs(sources, slices.Repeat([]ecs.Entity{b.e}, len(sources)), nil)
		return err
	},
	"CloneTree": func(b *brink) error { b.CloneTree(b.e); return nil },
	"SpawnJSON": func(b *brink) error {
		b.links()
		_, err := b.SpawnJSON([]byte(`{"components": {"spot": {}, "badge": {"Name": "a"}},
			"children": [{"components": {"drift": {}}, "links": {"carries": "parent"}}]}`))
		return err
	},
	"Prefab.SpawnN": func(b *brink) error {
		p, err := b.NewPrefab(b.e)
		if err != nil {
			return err
		}
		defer p.Close()
		return p.SpawnN(3, nil)
	},
	"Sort":    func(b *brink) error { return ecs.Sort(b.Query(b.pos), b.pos, func(p *spot) float32 { return -p.X }) },
	"Restore": func(b *brink) error { return b.Restore(b.later) },
	"Snapshot": func(b *brink) error {
		var s ecs.Snapshot
		defer s.Close()
		return b.Snapshot(&s)
	},
	"Fork": func(b *brink) error {
		fork, err := b.Fork()
		if err != nil {
			return err
		}
		return fork.Close()
	},
}

// errorOf returns the error that op returns or panics with.
func errorOf(op func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = r.(error)
		}
	}()
	return op()
}

func TestFailingEachAllocation(t *testing.T) {
	larger := newBrink(t, nil)
	defer larger.Close()
	for _, name := range []string{"SpawnN", "Clone", "SetParent", "Text.Set", "AddAll", "Link"} {
		require.NoError(t, faultyOps[name](larger))
	}
	later, points, absorbed := takeSnapshot(t, larger.World), 0, 0
	// finish returns what shows the state, the ids to come and any leak.
	finish := func(b *brink) [3]uint64 {
		b.DiscardCommands()
		require.NoError(t, b.Audit())
		sum, next := b.Checksum(), b.Spawn()
		buffers := b.Stats().Buffers
		b.Reset()
		b.Shrink()
		require.Equal(t, 1, b.Stats().Memory.Blocks, "only the records may be left")
		require.NoError(t, b.Close())
		return [3]uint64{sum, uint64(next), uint64(buffers)}
	}
	unchanged := finish(newBrink(t, later))
	for name, op := range faultyOps {
		t.Run(name, func(t *testing.T) {
			b := newBrink(t, later)
			require.NoError(t, op(b))
			done := finish(b)
			for n := 1; ; n++ {
				b := newBrink(t, later)
				var err error
				if !faults.FailAllocation(n, func() { err = errorOf(func() error { return op(b) }) }) {
					require.Greater(t, n, 1, "the operation allocates")
					require.NoError(t, b.Close())
					return
				}
				if points++; err == nil { // it made do with less
					absorbed++
					require.Equal(t, done, finish(b), "allocation %d", n)
					continue
				}
				require.ErrorIs(t, err, arena.ErrOutOfMemory)
				require.Equal(t, unchanged, finish(b), "allocation %d", n)
			}
		})
	}
	t.Logf("%d operations, %d failure points, of which %d were absorbed", len(faultyOps), points, absorbed)
}

func TestShrinkMakesDoWithoutMemory(t *testing.T) {
	for n, failed := 1, true; failed; n++ {
		s := newScene(t)
		for _, e := range slices.Backward(s.fill(t, 4000, s.pos)[3:]) {
			s.Despawn(e)
		}
		before := s.Checksum()
		failed = faults.FailAllocation(n, s.Shrink)
		require.Equal(t, before, s.Checksum())
		require.True(t, failed || n > 3)
	}
}

func TestFlushGoesOnWhereMemoryRanOut(t *testing.T) {
	var sums []uint64
	for n, failed := 1, true; failed; n++ {
		s := newScene(t)
		require.NoError(t, s.AddSystemFunc("queue", func(step ecs.Step) {
			cmd := step.Commands
			parent := cmd.Spawn(s.badge.With(badge{ecs.NewText(s.World, "parent")}))
			for range 10 {
				child := cmd.Spawn(s.pos.With(spot{}))
				cmd.SetParent(child, parent)
				cmd.Set(child, s.badge.With(badge{ecs.NewText(s.World, "child")}))
				cmd.Remove(child, s.pos)
			}
		}, ecs.Reads()))
		require.NoError(t, s.Update(1))
		s.Query().Despawn()
		s.Commands().Despawn(0)
		keep := s.Spawn(s.badge.With(badge{ecs.NewText(s.World, "keeps the heap's pages")}))
		s.Shrink()
		var err, recording error
		failed = faults.FailAllocation(n, func() { recording = errorOf(func() error { err = s.Update(1); return nil }) })
		if recording != nil {
			require.ErrorIs(t, recording, arena.ErrOutOfMemory)
			require.Equal(t, []ecs.Entity{keep}, matchesOf(s.Query()))
			continue
		}
		require.Equal(t, failed, errors.Is(err, arena.ErrOutOfMemory))
		require.NoError(t, s.Flush())
		require.Equal(t, 12, s.Stats().Buffers)
		sums = append(sums, s.Checksum())
	}
	require.Greater(t, len(sums), 5)
	require.Len(t, slices.Compact(sums), 1)
}

func TestFailedSnapshotKeepsTheEarlierState(t *testing.T) {
	for n, failed := 1, true; failed; n++ {
		s := newStage(t)
		want := s.Checksum()
		s.fill(t, 5000, s.pos, s.vel)
		s.badge.Get(s.e).Name.Set(s.World, strings.Repeat("x", 70_000))
		failed = faults.FailAllocation(n, func() {
			if s.Snapshot(s.saved) == nil {
				want = s.Checksum()
			}
		})
		require.NoError(t, s.Restore(s.saved))
		require.Equal(t, want, s.Checksum())
	}
}

package ecs_test

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/basalt/basalt/ecs"
	"github.com/stretchr/testify/require"
)

func TestATextHasOneOwnerHoweverItWasStored(t *testing.T) {
	fresh := func(s scene) badge { return badge{ecs.NewText(s.World, "elm")} }
	stores := map[string]func(s scene) ecs.Entity{
		"Init": func(s scene) ecs.Entity {
			ecs.Define(s.World, ecs.Definition[badge]{Init: func(b *badge) { *b = fresh(s) }})
			defer ecs.Define(s.World, ecs.Definition[badge]{})
			return s.Archetype(s.badge).Spawn()
		},
		"SpawnN": func(s scene) (e ecs.Entity) {
			require.NoError(t, s.Archetype(s.badge).SpawnN(1, func(c ecs.Chunk) { e, s.badge.Write(c)[0] = c.Entities()[0], fresh(s) }))
			return e
		},
		"an observer": func(s scene) ecs.Entity {
			defer s.badge.OnAdd(func(_ ecs.Entity, b *badge) { *b = fresh(s) })()
			return s.Archetype(s.badge).Spawn()
		},
		"Get": func(s scene) ecs.Entity {
			e := s.Archetype(s.badge).Spawn()
			*s.badge.Get(e) = fresh(s)
			return e
		},
		"Get, and then a move": func(s scene) ecs.Entity {
			e := s.Archetype(s.badge).Spawn()
			*s.badge.Get(e) = fresh(s)
			s.pos.Set(e, spot{})
			return e
		},
		"Scatter": func(s scene) ecs.Entity {
			e := s.Archetype(s.badge).Spawn()
			s.badge.Scatter([]ecs.Entity{e}, []badge{fresh(s)})
			return e
		},
	}
	copies := map[string]func(s scene, from, spare ecs.Entity) ecs.Entity{
		"Clone": func(s scene, from, _ ecs.Entity) ecs.Entity { return s.Clone(from) },
		"Value": func(s scene, from, _ ecs.Entity) ecs.Entity {
			b, _ := s.badge.Value(from)
			return s.Spawn(s.badge.With(b))
		},
		"a pointer": func(s scene, from, spare ecs.Entity) ecs.Entity {
			s.badge.Set(spare, *s.badge.ReadOnly().Get(from))
			return spare
		},
		"a command": func(s scene, from, _ ecs.Entity) ecs.Entity {
			e := s.Commands().Spawn(s.badge.With(*s.badge.ReadOnly().Get(from)))
			require.NoError(t, s.Flush())
			return s.Resolve(e)
		},
	}
	for how, store := range stores {
		for by, duplicate := range copies {
			s := newScene(t)
			for range 5000 {
				s.Spawn(s.badge.With(fresh(s)))
			}
			spare := s.Archetype(s.badge).Spawn()
			original := store(s)
			twin := duplicate(s, original, spare)
			s.badge.Get(twin).Name.Set(s.World, "oak")
			s.Despawn(twin)
			require.Equal(t, "elm", s.badge.Get(original).Name.Value(s.World), "stored by %s, copied by %s", how, by)
			require.Equal(t, 5001, s.Stats().Buffers, "stored by %s, copied by %s", how, by)
		}
	}
}

func TestCallbacksReachTheirOwnTextInEveryCopy(t *testing.T) {
	w, alive := ecs.NewWorld(), map[string]int{}
	count := func(b *badge, n int) {
		if alive[b.Name.Value(w)] += n; alive[b.Name.Value(w)] == 0 {
			delete(alive, b.Name.Value(w))
		}
	}
	ecs.Define(w, ecs.Definition[badge]{
		Init:    func(b *badge) { b.Name = ecs.NewText(w, "new"); count(b, 1) },
		Clone:   func(b badge) badge { b.Name.Set(w, b.Name.Value(w)+", copied at some length"); count(&b, 1); return b },
		Destroy: func(b *badge) { count(b, -1) },
	})
	s := sceneOf(w)
	e := s.Archetype(s.badge).Spawn()
	var saved ecs.Snapshot
	require.NoError(t, w.Snapshot(&saved))
	forked, err := w.Fork()
	require.NoError(t, err)
	fork := sceneOf(forked)
	require.Equal(t, "new", s.badge.Get(e).Name.Value(w))
	require.Equal(t, "new, copied at some length", fork.badge.Get(e).Name.Value(forked))
	require.Equal(t, "new", fork.badge.Get(fork.Archetype(fork.badge).Spawn()).Name.Value(forked))
	require.Equal(t, []int{1, 2}, []int{w.Stats().Buffers, fork.Stats().Buffers})
	require.NoError(t, errors.Join(fork.Audit(), w.Close(), fork.Close(), saved.Close()))
	require.Empty(t, alive)
}

func TestNoCallbackFindsADestroyedValue(t *testing.T) {
	type guest struct {
		Name ecs.Text
		Left bool
	}
	for name, end := range map[string]func(w *ecs.World, guests ecs.Component[guest]){
		"RemoveAll": func(w *ecs.World, guests ecs.Component[guest]) { require.NoError(t, guests.RemoveAll(w.Query())) },
		"Despawn":   func(w *ecs.World, _ ecs.Component[guest]) { w.Query().Despawn() },
		"Reset":     func(w *ecs.World, _ ecs.Component[guest]) { w.Reset() },
	} {
		w := savedWorld(t)
		guests, destroyed := ecs.ComponentOf[guest](w), 0
		var watched []ecs.Entity
		look := func() {
			for _, e := range watched {
				if g, ok := guests.Value(e); ok && (g.Left || g.Name.Value(w) != "guest") {
					require.Fail(t, "a destroyed value was found", name)
				}
			}
		}
		ecs.Define(w, ecs.Definition[guest]{Destroy: func(g *guest) { look(); g.Left = true; destroyed++ }})
		guests.OnRemove(func(ecs.Entity, *guest) { look() })
		for i := range ecs.MaxChunkLen + 2 {
			if e := w.Spawn(guests.With(guest{Name: ecs.NewText(w, "guest")})); i%(ecs.MaxChunkLen/2) < 2 {
				watched = append(watched, e)
			}
		}
		end(w, guests)
		require.Equal(t, []int{ecs.MaxChunkLen + 2, 0}, []int{destroyed, w.Stats().Buffers}, name)
	}
}

// Each hook in turn panics, in calls that the model test cannot follow.
func TestEveryValueIsDestroyedOnceWhicheverHookPanics(t *testing.T) {
	type rig struct {
		*ecs.World
		saved *ecs.Snapshot
		file  []byte
	}
	for name, call := range map[string]func(r rig){
		"Restore": func(r rig) { _ = r.Restore(r.saved) },
		"Load":    func(r rig) { _ = r.Load(bytes.NewReader(r.file)) },
		"Reset":   func(r rig) { r.Reset() },
		"Close":   func(r rig) { _ = r.Close() },
		"Update":  func(r rig) { _ = r.Update(1) },
	} {
		for n, blown := 1, true; blown; n++ {
			ledger, fuse := modelLedger{}, new(modelFuse)
			r := rig{defineModelTypes(ecs.NewWorld(), ledger, fuse), new(ecs.Snapshot), savedBytes(t, savedWorld(t))}
			hooked, events := ecs.ComponentOf[modelHooked](r.World), ecs.EventsOf[modelHooked](r.World)
			ecs.ResourceOf[modelHooked](r.World)
			for seed := range uint32(3) {
				r.Spawn(hooked.With(ledger.add(seed+1, 1)), r.Partitions().With(ecs.Partition(seed%2)))
				events.Send(r.Commands(), ledger.add(seed+10, 1))
			}
			require.NoError(t, errors.Join(r.Flush(), r.Snapshot(r.saved)))
			r.Commands().Spawn(hooked.With(ledger.add(20, 1)))
			*fuse = modelFuse(n)
			blown, *fuse = panicOf(func() { call(r) }) != "", 0
			if name != "Close" {
				require.NoError(t, r.Audit())
			}
			require.NoError(t, errors.Join(r.Close(), r.saved.Close()))
			require.Empty(t, ledger, "%s, hook %d", name, n)
			require.True(t, blown || n > 2)
		}
	}
}

func TestAFailedLoadDestroysWhatItsMigrationsMade(t *testing.T) {
	type older struct{ Text ecs.Text }
	source, w, alive := savedWorld(t), savedWorld(t), 0
	savedName[older](source, "badge")
	for _, text := range []string{"good", "good", "bad"} {
		source.Spawn(ecs.ComponentOf[older](source).With(older{ecs.NewText(source, text)}))
	}
	ecs.Define(w, ecs.Definition[badge]{
		Name:    "badge",
		Destroy: func(b *badge) { alive -= len(b.Name.Value(w)) },
		Migrations: []ecs.Migration[badge]{ecs.Migrate(func(old older) (badge, error) {
			if old.Text.Value(w) == "bad" {
				return badge{}, io.EOF
			}
			alive += len(old.Text.Value(w))
			return badge{old.Text}, nil
		})},
	})
	ecs.ComponentOf[badge](w)
	require.ErrorIs(t, w.Load(bytes.NewReader(savedBytes(t, source))), io.EOF)
	_, err := w.Import(bytes.NewReader(savedExport(t, source.Query())))
	require.ErrorIs(t, err, io.EOF)
	require.Equal(t, []int{0, 0}, []int{alive, w.Stats().Buffers})
}

func TestDiscardFreesOnlyWhatWasNotStored(t *testing.T) {
	type label struct{ Text ecs.Text }
	w := ecs.NewWorld()
	defer w.Close()
	labels := ecs.ComponentOf[label](w)
	stored, queued, unused := ecs.NewText(w, "stored"), ecs.NewText(w, "queued"), ecs.NewText(w, "unused")
	a, b := w.Spawn(labels.With(label{stored})), w.Spawn()
	w.Commands().Set(b, labels.With(label{queued}))
	for _, text := range []ecs.Text{stored, queued, unused, unused, {}} {
		text.Discard(w)
	}
	require.NoError(t, w.Flush())
	require.True(t, unused.Stale(w))
	require.Equal(t, "storedqueued", labels.Get(a).Text.Value(w)+labels.Get(b).Text.Value(w))
	require.Equal(t, 2, w.Stats().Buffers)
}

package ecs_test

import (
	"bytes"
	"math/rand/v2"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/basalt/basalt/arena"
	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/race"
	"github.com/stretchr/testify/require"
)

func goHeap() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

func TestEmptyArchetypesAreReclaimedOnEveryPath(t *testing.T) {
	type part = ecs.Component[int32]
	for name, toggle := range map[string]func(w *ecs.World, e ecs.Entity, c part){
		"Set and Remove": func(_ *ecs.World, e ecs.Entity, c part) { _ = c.Remove(e) || c.Set(e, 1) },
		"bulk": func(w *ecs.World, e ecs.Entity, c part) {
			if c.Has(e) {
				require.NoError(t, c.RemoveAll(w.Query()))
			} else {
				require.NoError(t, c.AddAll(w.Query(), 1))
			}
		},
		"Archetype": func(w *ecs.World, e ecs.Entity, c part) {
			w.Despawn(w.Archetype(c, w.Partitions().With(ecs.Partition(rand.Uint64()))).Spawn())
		},
	} {
		w, r := savedWorld(t), rand.New(rand.NewPCG(1, 2))
		parts := make([]part, 20)
		for i := range parts {
			parts[i] = ecs.NewInt32Type(w)
		}
		e, before := w.Spawn(), goHeap()
		for range scaled(30_000, 15_000) {
			toggle(w, e, parts[r.IntN(len(parts))])
		}
		require.Less(t, goHeap()-before, int64(4<<20), name)
		require.Less(t, w.Stats().Memory.InUse, int64(1<<20), name)
		require.NoError(t, w.Audit())
	}
}

func TestShrinkPacksTheTextsThatAreLeft(t *testing.T) {
	s := newScene(t)
	text := func(i int) string { return strings.Repeat(strconv.Itoa(i), 1+i%50) }
	kept := map[ecs.Entity]string{}
	for round := range 2 {
		for i := range 30_000 {
			e := s.Spawn(s.badge.With(badge{ecs.NewText(s.World, text(i))}))
			if i%100 == 0 && (i < 4000 || i > 20_000) {
				kept[e] = text(i)
			} else {
				s.asleep.Set(e, asleep{})
			}
		}
		long := s.Spawn(s.badge.With(badge{ecs.NewText(s.World, strings.Repeat("x", 2<<20))}))
		kept[long] = "short now"
		s.badge.Get(long).Name.Set(s.World, kept[long])
		s.Query(s.asleep).Despawn()
		s.Shrink()
		require.Less(t, s.Stats().Memory.InUse, int64(1<<20), "round %d", round)
		require.NoError(t, s.Restore(takeSnapshot(t, s.World)))
		for e, want := range kept {
			require.Equal(t, want, s.badge.Get(e).Name.Value(s.World))
		}
	}
}

func TestShrinkFreesTheRecordsOfChunksThatAreGone(t *testing.T) {
	s, before := newScene(t), goHeap()
	var last ecs.Entity
	for p := range ecs.Partition(20_000) {
		last = s.Spawn(s.pos.With(spot{X: float32(p)}), s.asleep.With(asleep{}), s.Partitions().With(p))
	}
	s.asleep.Remove(last)
	totals := ecs.ChunkValueOf[int](s.World)
	*totals.Write(firstChunk(s.Query(ecs.Without(s.asleep)))) = 7
	s.Query(s.asleep).Despawn()
	s.Shrink()
	if !race.Enabled && runtime.GOARCH != "wasm" { // where arenas are on the Go heap
		require.Less(t, goHeap()-before, int64(600<<10))
	}
	require.Equal(t, spot{X: 19_999}, *s.pos.Get(last))
	require.Equal(t, 7, totals.Read(firstChunk(s.Query())))
}

func loadWider[Old, New any](t *testing.T, fill func(w *ecs.World, n int), register func(w *ecs.World)) {
	source, w := savedWorld(t), savedWorld(t, ecs.WithMemoryLimit(8<<20))
	savedName[Old](source, "grown")
	savedName[New](w, "grown")
	register(w)
	fill(source, 10)
	savedLoad(t, w, savedBytes(t, source))
	fill(source, 2000)
	require.ErrorIs(t, w.Load(bytes.NewReader(savedBytes(t, source))), arena.ErrOutOfMemory)
}

func TestWhatALoadMakesOnTheGoHeapIsBounded(t *testing.T) {
	type small struct{ ID uint16 }
	type large struct {
		ID   uint16
		Rest [64 << 10]byte
	}
	loadWider[small, large](t, func(w *ecs.World, n int) {
		for range n {
			ecs.EventsOf[small](w).Send(w.Commands(), small{})
		}
		require.NoError(t, w.Flush())
	}, func(w *ecs.World) { ecs.EventsOf[large](w) })
	loadWider[small, large](t, func(w *ecs.World, n int) {
		for i := range n {
			w.Spawn(ecs.SharedOf[small](w).With(small{uint16(i)}))
		}
	}, func(w *ecs.World) { ecs.SharedOf[large](w) })
}

func TestAddingSystemsTakesWorkInProportion(t *testing.T) {
	for name, order := range map[string]func(i int) []ecs.SystemOption{
		"after the next": func(i int) []ecs.SystemOption { return []ecs.SystemOption{ecs.After(strconv.Itoa(i + 1))} },
		"between two others": func(i int) []ecs.SystemOption {
			return []ecs.SystemOption{ecs.After(strconv.Itoa(i - 1)), ecs.Before("0.5")}
		},
	} {
		allocated := func(n int) uint64 {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			s := sceneOf(ecs.NewWorld())
			s.addSystem(t, "0.5", func(ecs.Step) {})
			for i := range n {
				s.addSystem(t, strconv.Itoa(i), func(ecs.Step) {}, order(i)...)
			}
			require.NoError(t, s.Close())
			runtime.ReadMemStats(&after)
			return after.TotalAlloc - before.TotalAlloc
		}
		require.Less(t, allocated(2000), 20*allocated(200), name)
	}
}

func TestCyclesAreFoundInRandomSchedules(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		const n = 8
		w := savedWorld(t)
		var present [n]bool
		var declared [n][][2]int // the pairs that each system puts in order
		for range 30 {
			i := r.IntN(n)
			if present[i] {
				present[i] = !w.RemoveSystem(strconv.Itoa(i))
				continue
			}
			a, b := r.IntN(n), r.IntN(n)
			present[i], declared[i] = true, [][2]int{{a, i}, {i, b}}
			var precedes [n][n]bool
			for range n {
				for j := range n {
					for _, pair := range declared[j] {
						for k := 0; k < n && present[j] && present[pair[0]] && present[pair[1]]; k++ {
							precedes[k][pair[1]] = precedes[k][pair[1]] || k == pair[0] || precedes[k][pair[0]]
						}
					}
				}
			}
			err := w.AddSystemFunc(strconv.Itoa(i), func(ecs.Step) {}, ecs.After(strconv.Itoa(a)), ecs.Before(strconv.Itoa(b)))
			require.Equal(t, precedes[i][i], err != nil)
			present[i] = err == nil
		}
	}
}

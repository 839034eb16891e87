package ecs_test

import (
	"errors"
	"io"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/basalt/basalt/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// In these tests the earlier system or chunk is the slower, so any that is not waited
// for is overtaken.

func dawdle() { time.Sleep(3 * time.Millisecond) }

// sameOnAnyWorkers requires run to give want on one worker and on several.
func sameOnAnyWorkers[T any](t *testing.T, want T, run func(s scene) T, options ...ecs.Option) {
	t.Helper()
	for _, workers := range []int{1, 2, 4} {
		require.Equal(t, want, run(newScene(t, append(options, ecs.WithWorkers(workers))...)), "%d workers", workers)
	}
}

func (s scene) addSystem(t testing.TB, name string, update func(ecs.Step), options ...ecs.SystemOption) {
	require.NoError(t, s.AddSystemFunc(name, update, options...))
}

func TestAQuerySeesTheSwitchesOfEarlierSystemsOnly(t *testing.T) {
	counts := map[string]func(s scene, q *ecs.Query) int{
		"Count":  func(_ scene, q *ecs.Query) int { return q.Count() },
		"Chunks": func(_ scene, q *ecs.Query) int { return len(matchesOf(q)) },
		"inside a parallel pass": func(s scene, q *ecs.Query) int {
			return ecs.Reduce(s.Query(s.vel), 0, func(ecs.Chunk) int { dawdle(); return q.Count() }, func(a, b int) int { return max(a, b) })
		},
	}
	for name, count := range counts {
		t.Run(name, func(t *testing.T) {
			sameOnAnyWorkers(t, [2]int{0, 1}, func(s scene) (seen [2]int) {
				e, awake := s.fill(t, 1, s.pos, s.asleep)[0], s.Query(s.pos, ecs.Without(s.asleep))
				s.fill(t, 3*ecs.MaxChunkLen, s.vel)
				awake.Count()
				s.addSystem(t, "before", func(ecs.Step) { dawdle(); dawdle(); seen[0] = count(s, awake) }, ecs.Reads())
				s.addSystem(t, "wake", func(ecs.Step) { dawdle(); s.asleep.SetEnabled(e, false) }, ecs.Writes(s.asleep))
				s.addSystem(t, "after", func(ecs.Step) { seen[1] = count(s, awake) }, ecs.Reads())
				require.NoError(t, s.Update(1))
				return seen
			})
		})
	}
}

func TestTheFirstSystemConsumesASharedChangedQuery(t *testing.T) {
	sameOnAnyWorkers(t, [2]int{5, 0}, func(s scene) (seen [2]int) {
		s.fill(t, 5, s.pos)
		moved := s.Query(ecs.Changed(s.pos))
		s.addSystem(t, "first", func(ecs.Step) { dawdle(); seen[0] = len(matchesOf(moved)) }, ecs.Reads(s.pos))
		s.addSystem(t, "second", func(ecs.Step) { seen[1] = len(matchesOf(moved)) }, ecs.Reads(s.pos))
		require.NoError(t, s.Update(1))
		return seen
	})
}

func TestTypesAreNumberedInTheOrderOfSystems(t *testing.T) {
	sameOnAnyWorkers(t, true, func(s scene) bool {
		var first, second ecs.ComponentID
		s.addSystem(t, "first", func(ecs.Step) { dawdle(); first = ecs.ComponentOf[int8](s.World).ID() }, ecs.Reads())
		s.addSystem(t, "second", func(ecs.Step) { second = ecs.ComponentOf[int16](s.World).ID() }, ecs.Reads())
		require.NoError(t, s.Update(1))
		return first < second
	})
}

func TestAStageRunsWholeAndRaisesItsFirstPanic(t *testing.T) {
	sameOnAnyWorkers(t, "first, then third", func(s scene) string {
		ran := ""
		s.addSystem(t, "slow", func(ecs.Step) { dawdle(); panic("first") }, ecs.Reads())
		s.addSystem(t, "quick", func(ecs.Step) { panic("second") }, ecs.Reads())
		s.addSystem(t, "sound", func(ecs.Step) { ran = "third" }, ecs.Reads())
		failure := panicOf(func() { _ = s.Update(1) })
		require.Contains(t, s.LastPanic(), `system "slow"`)
		return failure + ", then " + ran
	})
}

func TestTheMemoryLimitFallsAlikeOnAnyWorkers(t *testing.T) {
	type outcome struct {
		failed bool
		inUse  int64
	}
	jobs := map[string]func(s scene, size int){
		"commands in a pass": func(s scene, size int) {
			s.Query(s.pos).ParallelCommands(s.Commands(), func(c ecs.Chunk, cmd *ecs.Commands) {
				dawdle()
				for range size / 100 {
					cmd.Despawn(0)
				}
			})
		},
		"commands in a stage": func(s scene, size int) {
			for i := range 3 {
				s.addSystem(t, strconv.Itoa(i), func(step ecs.Step) {
					for range 2 - i {
						dawdle()
					}
					for range size / 40 << i {
						step.Commands.Despawn(0)
					}
				}, ecs.Reads())
			}
			require.NoError(t, s.Update(1))
		},
		"texts in a pass": func(s scene, size int) {
			s.Query(s.badge).Parallel(func(c ecs.Chunk) {
				if name := &s.badge.Write(c)[0].Name; s.pos.Read(c)[0].X == 0 {
					dawdle()
					name.Set(s.World, strings.Repeat("x", size))
				} else {
					name.Set(s.World, strings.Repeat("x", 100_000))
				}
			})
		},
	}
	for name, job := range jobs {
		var outcomes []outcome
		for _, size := range []int{200_000, 500_000, 1_000_000, 3_000_000} {
			run := func(s scene) outcome {
				s.fill(t, 4*ecs.MaxChunkLen, s.pos, s.badge)
				failed := panicOf(func() { job(s, size) }) != ""
				if failed && name == "texts in a pass" {
					return outcome{failed: true} // which other chunks were visited is not defined
				}
				return outcome{failed, s.Stats().Memory.InUse}
			}
			limit := ecs.WithMemoryLimit(1800 << 10)
			outcomes = append(outcomes, run(newScene(t, limit, ecs.WithWorkers(1))))
			t.Run(name, func(t *testing.T) { sameOnAnyWorkers(t, outcomes[len(outcomes)-1], run, limit) })
		}
		require.True(t, !outcomes[0].failed && outcomes[3].failed, "%s: %v", name, outcomes)
	}
}

func TestAPassThatPanicsRecordsNothing(t *testing.T) {
	sameOnAnyWorkers(t, 1, func(s scene) int {
		all := s.fill(t, 3*ecs.MaxChunkLen, s.pos)
		s.Commands().Spawn(s.vel.With(drift{}))
		require.Equal(t, "last", panicOf(func() {
			s.Query(s.pos).ParallelCommands(s.Commands(), func(c ecs.Chunk, cmd *ecs.Commands) {
				if cmd.Spawn(s.badge.With(badge{ecs.NewText(s.World, "x")})); c.Entities()[0] == all[2*ecs.MaxChunkLen] {
					panic("last")
				}
			})
		}))
		require.NoError(t, s.Flush())
		return s.Len() - len(all) + s.Stats().Buffers
	})
}

func TestNamingAnArchetypeIsARead(t *testing.T) {
	s := newScene(t)
	parts := s.Partitions()
	s.Spawn(parts.With(1))
	var others sync.WaitGroup
	for range 4 {
		others.Go(func() {
			for p := range ecs.Partition(3000) {
				s.Archetype(s.pos, parts.With(p))
				assert.Equal(t, p == 1, s.Query(parts.With(p)).Count() == 1)
			}
		})
	}
	others.Wait()
}

func TestManyGoroutinesCopyAnIdleWorld(t *testing.T) {
	r := savedFurnished(t)
	require.NoError(t, r.Archetype(r.pos).SpawnN(50_000, nil))
	ecs.Define(r.World, ecs.Definition[savedNote]{Name: "note", Clone: func(n savedNote) savedNote { return n },
		Encode: func(*savedNote) ([]byte, error) { return nil, nil }, Decode: func(*savedNote, []byte) error { return nil }})
	want := r.Checksum()
	var copiers sync.WaitGroup
	for range 6 {
		copiers.Go(func() {
			for range 5 {
				var s ecs.Snapshot
				fork, err := r.Fork()
				assert.NoError(t, errors.Join(err, r.Snapshot(&s), r.Save(io.Discard), fork.Restore(&s)))
				assert.Equal(t, []uint64{want, want}, []uint64{r.Checksum(), fork.Checksum()})
				assert.NoError(t, errors.Join(s.Close(), fork.Close()))
			}
		})
	}
	copiers.Wait()
}

func observeAs[T any](w *ecs.World, name string, log *string) ecs.Value {
	savedName[T](w, name)
	ecs.ComponentOf[T](w).OnAdd(func(ecs.Entity, *T) { *log += name })
	return ecs.ComponentOf[T](w).With(*new(T))
}

func TestTypesOfOneGoNameAreObservedByTheirStoredNames(t *testing.T) {
	for _, names := range []string{"abc", "cba", "bca"} {
		w, log := savedWorld(t), ""
		type same int8
		values := []ecs.Value{observeAs[same](w, names[:1], &log)}
		{
			type same int8
			values = append(values, observeAs[same](w, names[1:2], &log))
		}
		{
			type same int8
			values = append(values, observeAs[same](w, names[2:], &log))
		}
		w.Spawn(values...)
		require.Equal(t, "abc", log)
	}
}

func TestReleaseWaitsForEarlierSystems(t *testing.T) {
	sameOnAnyWorkers(t, 5, func(s scene) (seen int) {
		s.fill(t, 5, s.pos)
		moved := s.Query(ecs.Changed(s.pos))
		s.addSystem(t, "use", func(ecs.Step) { dawdle(); dawdle(); seen = len(matchesOf(moved)) }, ecs.Reads(s.pos))
		s.addSystem(t, "release", func(ecs.Step) { moved.Close() }, ecs.Reads())
		require.NotPanics(t, func() { require.NoError(t, s.Update(1)) })
		return seen
	})
}

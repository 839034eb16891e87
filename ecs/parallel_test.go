package ecs_test

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/invariants"
	"github.com/basalt/basalt/internal/launch"
	"github.com/basalt/basalt/internal/race"
)

// rendezvous holds up its callers until two are there at once. That proves that
// work is shared, and makes it slow enough to be worth sharing.
type rendezvous struct {
	inside atomic.Int32
	met    atomic.Bool
}

// linger stays for a moment, and lets other goroutines run meanwhile.
func (r *rendezvous) linger() {
	defer r.inside.Add(-1)
	if r.inside.Add(1) > 1 {
		r.met.Store(true)
	}
	for start := time.Now(); time.Since(start) < 100*time.Microsecond; {
		runtime.Gosched()
	}
}

// wait gives up after a while, since the first chunk of a pass is run alone.
func (r *rendezvous) wait() {
	for start := time.Now(); !r.met.Load() && time.Since(start) < 20*time.Millisecond; {
		r.linger()
	}
}

// colony is a simulation with births, deaths, events and systems that share a stage.
type colony struct {
	scene
	chunks, systems rendezvous
	meet            bool
}

func newColony(t testing.TB, workers int) *colony {
	c := &colony{scene: newScene(t, ecs.WithWorkers(workers))}
	parts, births, total := c.Partitions(), ecs.EventsOf[ecs.Entity](c.World), ecs.ResourceOf[float32](c.World)
	for part := range ecs.Partition(16) {
		c.fill(t, 20, c.pos, c.vel, c.badge, parts.With(part))
	}
	all, moved := c.Query(c.pos), c.Query(ecs.Changed(c.pos))
	meet := func(r *rendezvous) {
		if c.meet {
			r.linger()
		}
	}
	live := func(step ecs.Step) {
		crowded := all.Count() > 320
		all.ParallelCommands(step.Commands, func(ch ecs.Chunk, cmd *ecs.Commands) {
			meet(&c.chunks)
			spots := c.pos.Write(ch)
			for i, e := range ch.Entities() {
				spots[i].X += 0.1
				switch fate := (uint64(e) + step.Number<<20) * 0x9e3779b97f4a7c15 >> 33; {
				case fate%32 == 0 && crowded:
					cmd.Despawn(e)
				case fate%64 == 1:
					child := cmd.Spawn(c.pos.With(spots[i]), c.badge.With(badge{ecs.NewText(c.World, e.String())}), parts.With(ecs.Partition(fate>>8%16)))
					cmd.Set(child, c.vel.With(drift{}))
					births.Send(cmd, child)
				}
			}
		})
	}
	steer := func(step ecs.Step) {
		meet(&c.systems)
		for _, e := range births.Read() {
			c.vel.Get(e).X = float32(step.Number)
			step.Commands.Set(e, c.asleep.With(asleep{}))
		}
	}
	tally := func(step ecs.Step) {
		meet(&c.systems)
		*total.Get() = ecs.Reduce(moved, total.Value()/2, func(ch ecs.Chunk) float32 { return c.pos.Read(ch)[0].X }, func(a, b float32) float32 { return a + b })
		step.Commands.Despawn(step.Commands.Spawn())
	}
	require.NoError(t, errors.Join(
		c.AddSystemFunc("live", live, ecs.Writes(c.pos, births)),
		c.AddSystemFunc("steer", steer, ecs.Reads(births), ecs.Writes(c.vel)),
		c.AddSystemFunc("tally", tally, ecs.Reads(c.pos), ecs.Writes(total))))
	return c
}

func TestOneChecksumForAnyNumberOfWorkers(t *testing.T) {
	for _, workers := range []int{1, 2, 3, 16} {
		c, shared := newColony(t, workers), 0
		for step := range 1000 {
			// Meetings come in stretches, since the cost of a body is measured only now and then.
			c.meet = workers > 1 && step%500 < 50
			c.chunks.met.Store(false)
			require.NoError(t, c.Update(1))
			if c.chunks.met.Load() {
				shared++
			}
		}
		require.Equal(t, "1989484bb59190eb", fmt.Sprintf("%016x", c.Checksum()), "%d workers", workers)
		require.Equal(t, workers > 1, shared > 0, "passes were shared")
		require.Equal(t, workers > 1 && !invariants.Debug, c.systems.met.Load(), "systems ran side by side")
		t.Logf("%d workers: two met in %d passes", workers, shared)
	}
}

func newCrowd(t *testing.T, workers int) (scene, *ecs.Query) {
	s := newScene(t, ecs.WithWorkers(workers))
	for part := range ecs.Partition(12) {
		s.fill(t, 2, s.pos, s.Partitions().With(part))
	}
	return s, s.Query(s.pos)
}

func TestPanicInAParallelBodyReachesTheCaller(t *testing.T) {
	s, q := newCrowd(t, 4)
	var meeting rendezvous
	require.Equal(t, "out", panicOf(func() {
		q.ParallelCommands(s.Commands(), func(_ ecs.Chunk, cmd *ecs.Commands) {
			cmd.Spawn(s.badge.With(badge{ecs.NewText(s.World, "dropped")}))
			if meeting.wait(); meeting.met.Load() {
				panic("out")
			}
		})
	}))
	require.NoError(t, s.Flush())
	require.Equal(t, 24, s.Len())
	require.Zero(t, s.Stats().Buffers)
}

func TestNestedParallelPasses(t *testing.T) {
	_, q := newCrowd(t, 3)
	var meeting rendezvous
	var rows atomic.Int64
	q.Parallel(func(ecs.Chunk) {
		q.Parallel(func(c ecs.Chunk) { meeting.wait(); rows.Add(int64(c.Len())) })
	})
	require.EqualValues(t, 12*24, rows.Load())
}

func TestReduceCombinesRunsInOrder(t *testing.T) {
	s, q := newCrowd(t, 4)
	s.pos.SetEnabled(s.fill(t, 5, s.pos)[2], false)
	var meeting rendezvous
	require.Equal(t, matchesOf(q), ecs.Reduce(q, nil,
		func(c ecs.Chunk) []ecs.Entity { meeting.wait(); return slices.Clone(c.Entities()) },
		func(a, b []ecs.Entity) []ecs.Entity { return append(a, b...) }))
}

// requireGoroutines allows ended goroutines a moment to leave the count.
func requireGoroutines(t *testing.T, most int) {
	for i := 0; i < 1000 && runtime.NumGoroutine() > most; i++ {
		time.Sleep(time.Millisecond)
	}
	require.LessOrEqual(t, runtime.NumGoroutine(), most)
}

func TestCloseLeavesNoGoroutine(t *testing.T) {
	before := runtime.NumGoroutine()
	s, q := newCrowd(t, 16)
	require.LessOrEqual(t, runtime.NumGoroutine(), before, "workers start on first use")
	var meeting rendezvous
	q.Parallel(func(ecs.Chunk) { meeting.wait() })
	require.Greater(t, runtime.NumGoroutine(), before)
	require.NoError(t, s.Close())
	requireGoroutines(t, before)
}

const childVariable = "BASALT_TEST_CHILD"

// inChild reports whether this process was started by runInChild for t.
func inChild(t *testing.T) bool { return os.Getenv(childVariable) == t.Name() }

// runInChild runs t alone in a new process, and returns its output.
func runInChild(t *testing.T, environment ...string) (string, error) {
	if os.Getenv("BASALT_TEST_EMULATED") != "" || runtime.GOARCH == "wasm" {
		t.Skip("cannot start a process here")
	}
	output, err := launch.Again(t, append(environment, childVariable+"="+t.Name())...).CombinedOutput()
	return string(output), err
}

// isolate has t run in a process of its own, and reports whether this is that one.
func isolate(t *testing.T, environment ...string) bool {
	if inChild(t) {
		return true
	}
	output, err := runInChild(t, environment...)
	require.NoError(t, err, output)
	require.Contains(t, output, "--- PASS")
	t.Log(output)
	return false
}

func TestRaceDetectorReportsMisuse(t *testing.T) {
	if !race.Enabled {
		t.Skip("needs -race")
	}
	write := func(s *stage) { s.pos.Write(s.chunk)[0].X++ }
	for name, calls := range map[string][2]func(*stage){
		"two_spawns":        {structuralCalls["Spawn"], structuralCalls["Archetype.Spawn"]},
		"despawn_and_loop":  {otherCalls["Chunks"], structuralCalls["Despawn"]},
		"two_writers":       {write, write},
		"writer_and_reader": {write, otherCalls["Value"]},
		"one_Commands":      {otherCalls["queued Despawn"], otherCalls["queued Despawn"]},
	} {
		t.Run(name, func(t *testing.T) {
			if !inChild(t) {
				output, _ := runInChild(t, "GORACE=halt_on_error=1")
				require.Contains(t, output, "DATA RACE")
				return
			}
			// The calls take turns, in a way that the detector cannot see.
			s := newStage(t)
			var turn race.Counter
			var both sync.WaitGroup
			for i, call := range calls {
				both.Go(func() {
					for turn.Load() != int64(i) {
						runtime.Gosched()
					}
					call(s)
					turn.Add(1)
				})
			}
			both.Wait()
		})
	}
}

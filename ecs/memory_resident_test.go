//go:build linux && !race

package ecs_test

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/invariants"
	"github.com/basalt/basalt/internal/launch"
)

// residentOffHeap returns the process's anonymous memory, less what the Go runtime holds.
func residentOffHeap(t *testing.T) (bytes int64) {
	debug.FreeOSMemory()
	text, err := os.ReadFile("/proc/self/smaps_rollup")
	require.NoError(t, err)
	_, rest, _ := strings.Cut(string(text), "Anonymous:")
	_, err = fmt.Sscan(rest, &bytes)
	require.NoError(t, err)
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return bytes<<10 - int64(m.Sys-m.HeapReleased)
}

// inOwnProcess runs fn where no other test has left memory behind.
func inOwnProcess(t *testing.T, name string, fn func(t *testing.T)) {
	t.Run(name, func(t *testing.T) {
		if os.Getenv("BASALT_TEST_CHILD") != "" {
			fn(t)
			return
		}
		out, err := launch.Again(t, "BASALT_TEST_CHILD=1", "GODEBUG=disablethp=1").CombinedOutput()
		require.NoError(t, err, "%s", out)
	})
}

func TestResidentMemoryFollowsWhatIsInUse(t *testing.T) {
	if os.Getenv("BASALT_TEST_EMULATED") != "" || invariants.Debug || os.Getpagesize() != 4096 {
		t.Skip("needs its own process, 4 KiB pages and no poison")
	}
	type place struct{ X, Y, Z, W float32 }
	type load struct{ Cargo [24]float32 }
	bulk := func(t *testing.T, n int) *ecs.World {
		w := ecs.NewWorld()
		p := ecs.ComponentOf[place](w)
		require.NoError(t, w.Archetype(p).SpawnN(n, func(c ecs.Chunk) { clear(p.Write(c)) }))
		return w
	}
	// Each form makes some worlds of n entities, and returns the bytes in use.
	forms := map[string]func(t *testing.T, worlds, n int) (inUse int64){
		"bulk": func(t *testing.T, worlds, n int) (inUse int64) {
			for range worlds {
				inUse += bulk(t, n).Stats().Memory.InUse
			}
			return inUse
		},
		"single": func(_ *testing.T, worlds, n int) (inUse int64) {
			for range worlds {
				w := ecs.NewWorld()
				p := ecs.ComponentOf[place](w)
				for range n {
					w.Spawn(p.With(place{X: 1}))
				}
				inUse += w.Stats().Memory.InUse
			}
			return inUse
		},
		"partitions": func(_ *testing.T, worlds, n int) (inUse int64) {
			for range worlds / 2 {
				w := ecs.NewWorld()
				l := ecs.ComponentOf[load](w)
				for i := range n {
					w.Spawn(l.With(load{}), w.Partitions().With(ecs.Partition(i%32)))
				}
				inUse += w.Stats().Memory.InUse
			}
			return inUse
		},
		"snapshots": func(t *testing.T, worlds, n int) (inUse int64) {
			w := bulk(t, n)
			history := ecs.NewHistory(w, worlds)
			for range worlds {
				require.NoError(t, w.Update(1))
				require.NoError(t, history.Record())
			}
			return int64(worlds+1) * w.Stats().Memory.InUse
		},
	}
	for name, form := range forms {
		for _, n := range []int{1_000, 2_000, 9_000, 20_000, 100_000} {
			inOwnProcess(t, fmt.Sprint(name, n), func(t *testing.T) {
				before := residentOffHeap(t)
				inUse := form(t, min(200, 2_000_000/n), n)
				require.LessOrEqual(t, residentOffHeap(t)-before, inUse*3/2)
			})
		}
	}
}

package osmem_test

import (
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/arena"
	"github.com/basalt/basalt/internal/launch"
	"github.com/basalt/basalt/internal/osmem"
)

const mib = 1 << 20

// files holds, by path, a text, a number of MiB, or a function that gives a number of bytes.
type files map[string]any

func (f files) Open(name string) (fs.File, error) {
	var text string
	switch content := f[name].(type) {
	case string:
		text = content
	case int:
		text = fmt.Sprintln(int64(content) * mib)
	case func() int64:
		text = fmt.Sprintln(content())
	default:
		return nil, fs.ErrNotExist
	}
	return fstest.MapFS{name: {Data: []byte(text)}}.Open(name)
}

// onDisk writes the files to a temporary folder.
func (f files) onDisk(t *testing.T) fs.FS {
	dir := t.TempDir()
	for name := range f {
		text, err := fs.ReadFile(f, name)
		require.NoError(t, err)
		require.NoError(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), text, 0o600))
	}
	return os.DirFS(dir)
}

func meminfo(ram, swap, swapFree int) string {
	return fmt.Sprintf("MemTotal: %d kB\nMemAvailable: %[1]d kB\nSwapTotal: %d kB\nSwapFree: %d kB\n", ram<<10, swap<<10, swapFree<<10)
}

func TestLimitsOfAControlGroup(t *testing.T) {
	const v1, v2 = "sys/fs/cgroup/memory/", "sys/fs/cgroup/"
	for name, c := range map[string]struct {
		files          files
		capacity, room int64 // in MiB; room is before the margin, and -1 for no limit
	}{
		"no group": {nil, 1100, -1},
		"version 1, no limit": {files{
			"proc/self/cgroup":           "4:memory:/\n",
			v1 + "memory.limit_in_bytes": "9223372036854771712\n",
		}, 1100, -1},
		"version 2, limit on an ancestor": {files{
			"proc/self/cgroup":             "0::/a/b\n",
			v2 + "a/b/memory.max":          "max\n",
			v2 + "a/memory.max":            512,
			v2 + "a/memory.current":        400,
			v2 + "a/memory.stat":           "file 209715200\nshmem 104857600\ninactive_file 62914560\nactive_file 41943040\n",
			v2 + "a/b/memory.swap.max":     32,
			v2 + "a/b/memory.swap.current": 2,
		}, 544, 242},
		"version 2, a fuller ancestor with a higher limit": {files{
			"proc/self/cgroup":      "0::/a\n",
			v2 + "a/memory.max":     320,
			v2 + "a/memory.current": 10,
			v2 + "memory.max":       800,
			v2 + "memory.current":   700,
		}, 420, 150},
		"version 1, in a container that sees only its own group": {files{
			"proc/self/cgroup":                 "5:cpu:/\n4:blkio,memory:/docker/x\n",
			v1 + "memory.limit_in_bytes":       512,
			v1 + "memory.usage_in_bytes":       400,
			v1 + "memory.stat":                 "inactive_file 1048576\ntotal_inactive_file 62914560\ntotal_active_file 41943040\n",
			v1 + "memory.memsw.limit_in_bytes": 544,
			v1 + "memory.memsw.usage_in_bytes": 420,
		}, 544, 224},
	} {
		t.Run(name, func(t *testing.T) {
			sys := files{"proc/meminfo": meminfo(1000, 100, 50)}
			maps.Copy(sys, c.files)
			osmem.UseFiles(t, sys.onDisk(t))
			want := c.room*mib - c.capacity*mib/32
			if c.room < 0 {
				want = math.MaxInt64
			}
			assert.Equal(t, want, osmem.GroupRoom(0, 0))
			assert.Equal(t, c.capacity*mib, osmem.Capacity())
		})
	}
}

func TestMissingFilesSetNoLimit(t *testing.T) {
	osmem.UseFiles(t, files{})
	assert.EqualValues(t, int64(math.MaxInt64), osmem.GroupRoom(0, 0))
	assert.Greater(t, osmem.Capacity(), int64(1<<30))
}

// inChild runs the test in a process that has no regions yet, and reports whether
// this is it.
func inChild(t *testing.T) bool {
	if !osmem.Mapped || os.Getenv("BASALT_TEST_EMULATED") != "" {
		t.Skip("needs mapped memory, in a process of its own")
	}
	if os.Getenv("BASALT_TEST_CHILD") != "" {
		return true
	}
	out, err := launch.Again(t, "BASALT_TEST_CHILD=1").CombinedOutput()
	require.NoError(t, err, "%s", out)
	return false
}

// container has a limit of 256 MiB, of which other programs use 160.
func container(t *testing.T) (sys files, reads *int) {
	reads = new(int)
	sys = files{
		"proc/meminfo":             meminfo(4000, 0, 0),
		"proc/self/cgroup":         "0::/\n",
		"sys/fs/cgroup/memory.max": 256,
	}
	sys["sys/fs/cgroup/memory.current"] = func() int64 {
		*reads++
		return 160*mib + osmem.ResidentBytes()
	}
	osmem.UseFiles(t, sys)
	return sys, reads
}

func exhaust(t *testing.T, a *arena.Arena, size int, touch bool) int64 {
	for {
		b, _, err := a.AllocDirty(size)
		if err != nil {
			require.ErrorIs(t, err, arena.ErrOutOfMemory)
			return a.Stats().InUse / mib
		}
		if touch {
			clear(b)
		}
	}
}

func TestArenasStopAtWhatTheGroupHasLeft(t *testing.T) {
	if !inChild(t) {
		return
	}
	container(t)
	for _, size := range []int{32 << 10, 2 * mib, 20 * mib} {
		for _, touch := range []bool{false, true} {
			a := arena.New(0)
			// The margin leaves 88 MiB. Earlier arenas' warm pages take a little over 8, and the last block does not fit.
			got := exhaust(t, a, size, touch)
			assert.True(t, got <= 88 && got >= int64(88-9-size/mib), "%d MiB in blocks of %d, touch %v", got, size, touch)
			require.NoError(t, a.Close())
		}
	}
}

func TestArenasFollowALimitThatChanges(t *testing.T) {
	if !inChild(t) {
		return
	}
	sys, _ := container(t)
	a := arena.New(0)
	assert.ErrorIs(t, a.Check(300*mib), arena.ErrOutOfMemory)
	sys["sys/fs/cgroup/memory.max"] = 1024
	assert.NoError(t, a.Check(300*mib))
	sys["sys/fs/cgroup/memory.max"] = 200
	osmem.AgeReading()
	assert.InDelta(t, 32, exhaust(t, a, 2*mib, true), 8)
	sys["sys/fs/cgroup/memory.max"] = 256
	assert.InDelta(t, 88, exhaust(t, a, 2*mib, true), 8)
}

func TestBriefArenasDoNotConsultTheGroup(t *testing.T) {
	if !inChild(t) {
		return
	}
	_, reads := container(t)
	kept := arena.New(0)
	defer kept.Close()
	_, _, err := kept.AllocDirty(20 * mib)
	require.NoError(t, err)
	*reads = 0
	for range 100 {
		a := arena.New(0)
		for _, size := range []int{100, mib, 3 * mib} {
			_, _, err := a.AllocDirty(size)
			require.NoError(t, err)
		}
		require.NoError(t, a.Close())
	}
	assert.LessOrEqual(t, *reads, 1)
}

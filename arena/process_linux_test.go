//go:build !race

package arena_test

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/basalt/basalt/arena"
	"github.com/basalt/basalt/internal/invariants"
	"github.com/basalt/basalt/internal/launch"
)

// These tests look at the whole process as the kernel sees it.

func skipIfEmulated(t *testing.T) {
	if os.Getenv("BASALT_TEST_EMULATED") != "" {
		t.Skip("the process is the emulator's")
	}
}

func readProc(t *testing.T, name string) string {
	skipIfEmulated(t)
	b, err := os.ReadFile("/proc/self/" + name)
	require.NoError(t, err)
	return string(b)
}

func procBytes(t *testing.T, file, field string) (n int64) {
	_, text, _ := strings.Cut(readProc(t, file), field+":")
	_, err := fmt.Sscan(text, &n)
	require.NoError(t, err)
	return n * kib
}

// resident leaves out the Go heap's garbage, whose size depends on GOGC.
func resident(t *testing.T) int64 {
	debug.FreeOSMemory()
	return procBytes(t, "smaps_rollup", "Rss")
}

func mappings(t *testing.T) int { return strings.Count(readProc(t, "maps"), "\n") }

func TestColumnsWasteLittleAndTrimReturnsThem(t *testing.T) {
	a := open(t, 0)
	start := resident(t)
	var blocks [][]byte
	for range 400 {
		for _, width := range []int{8, 12, 20} {
			blocks = append(blocks, allocFilled(t, a, 1, 4096*width)...)
		}
	}
	full := resident(t)
	assert.Less(t, full-start, a.Stats().InUse*101/100+3*mib) // the last huge page is part filled

	for i, b := range blocks {
		if i%100 != 0 { // the slabs stay in use
			a.Free(b)
		}
	}
	a.Trim()
	assert.Greater(t, full-resident(t), int64(50*mib))
	for i := 0; i < len(blocks); i += 100 {
		assert.True(t, allEqual(blocks[i], 1))
	}
}

func TestManyTinyArenas(t *testing.T) {
	start := resident(t)
	for range 1000 {
		allocFilled(t, open(t, 0), 8, 256)
	}
	assert.Less(t, resident(t)-start, int64(20*mib))
}

func TestOpenAndCloseStaysFlat(t *testing.T) {
	cycles := func(n int) {
		for i := range n {
			a := arena.New(0)
			allocFilled(t, a, 2, 256)
			if i%5000 == 0 {
				allocFilled(t, a, 50, 200*kib)
				_, err := a.Grow(allocFilled(t, a, 1, 3*mib)[0], 9*mib)
				require.NoError(t, err)
			}
			require.NoError(t, a.Close())
		}
	}
	n := 100_000
	if invariants.Debug {
		n /= 10 // each Close poisons a slab
	}
	skipIfEmulated(t)
	cycles(10_000)
	rss, maps := resident(t), mappings(t)
	cycles(n)
	assert.Less(t, resident(t)-rss, int64(8*mib))
	assert.LessOrEqual(t, mappings(t)-maps, 8) // the runtime may add threads
}

func TestLargeBlocksGrowWithoutCopying(t *testing.T) {
	var host unix.Utsname
	var major, minor int
	require.NoError(t, unix.Uname(&host))
	_, err := fmt.Sscanf(unix.ByteSliceToString(host.Release[:]), "%d.%d", &major, &minor)
	require.NoError(t, err)
	if major*100+minor < 507 {
		t.Skip("needs MREMAP_DONTUNMAP")
	}
	hugeBytes := func() int64 { return procBytes(t, "smaps_rollup", "AnonHugePages") }

	a := open(t, 0)
	b := alloc(t, a, 32*mib)
	fill(b[:16*mib], 1) // a copy would make the other half resident too
	rss, huge := resident(t), hugeBytes()
	for _, size := range []int{40 * mib, 100 * mib, 200 * mib} {
		b, err = a.Grow(b, size)
		require.NoError(t, err)
	}
	assert.Less(t, resident(t)-rss, int64(8*mib))
	assert.Greater(t, hugeBytes()-huge, int64(-8*mib))
	assert.True(t, allEqual(b[:16*mib], 1))
}

// inChild runs the test in a process of its own, and reports whether this is it.
func inChild(t *testing.T) bool {
	skipIfEmulated(t)
	if os.Getenv("BASALT_TEST_CHILD") != "" {
		return true
	}
	out, err := launch.Again(t, "BASALT_TEST_CHILD=1").CombinedOutput()
	require.NoError(t, err, "%s", out)
	return false
}

// advised counts the blocks that start in a mapping with the flag: "hg" if it wants
// huge pages, and "nh" if it refuses them even where they are always on.
func advised(t *testing.T, flag string, blocks ...[]byte) (count int) {
	var start, end uintptr
	for line := range strings.Lines(readProc(t, "smaps")) {
		var from, to uintptr
		if n, _ := fmt.Sscanf(line, "%x-%x", &from, &to); n == 2 {
			start, end = from, to
		} else if strings.HasPrefix(line, "VmFlags:") && slices.Contains(strings.Fields(line), flag) {
			for _, b := range blocks {
				if start <= address(b) && address(b) < end {
					count++
				}
			}
		}
	}
	return count
}

func skipWithoutHugePages(t *testing.T) {
	size, _ := os.ReadFile("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size")
	if string(size) != "2097152\n" {
		t.Skip("needs huge pages of 2 MiB")
	}
}

func TestFewSmallArenasAndEveryLargeOneGetHugePages(t *testing.T) {
	if skipWithoutHugePages(t); !inChild(t) {
		return
	}
	assert.Equal(t, 14, advised(t, "nh", allocFilled(t, open(t, 0), 14, 32*kib)...))

	var arenas []*arena.Arena
	var last [][]byte
	for range 20 {
		a := open(t, 0)
		arenas, last = append(arenas, a), append(last, allocFilled(t, a, 32, 32*kib)[31])
	}
	assert.Equal(t, 4, advised(t, "hg", last...))
	assert.Equal(t, 16, advised(t, "nh", last...))

	grown := allocFilled(t, open(t, 0), 1024, 32*kib)
	assert.Equal(t, 700, advised(t, "hg", grown[324:]...))
	announced := open(t, 0)
	require.NoError(t, announced.Check(32*mib))
	assert.Equal(t, 1000, advised(t, "hg", allocFilled(t, announced, 1024, 32*kib)[24:]...))

	a := open(t, 0)
	b := alloc(t, a, mib+1)
	assert.Equal(t, 1, advised(t, "nh", b))
	for _, size := range []int{16*mib - 1, 40 * mib} {
		var err error
		b, err = a.Grow(b, size)
		require.NoError(t, err)
		assert.Equal(t, 2, advised(t, "hg", b, b[size-1:]))
	}

	require.NoError(t, arenas[0].Close())
	assert.Equal(t, 1, advised(t, "hg", allocFilled(t, open(t, 0), 32, 32*kib)[31]))
}

// The kernel refills, over minutes, any part-filled huge page that is still wanted.
func TestWhatIsGivenBackRefusesHugePages(t *testing.T) {
	if skipWithoutHugePages(t); !inChild(t) {
		return
	}
	a := open(t, 0)
	blocks, large := allocFilled(t, a, 2048, 32*kib), allocFilled(t, a, 1, 16*mib)[0]
	var freed [][]byte
	for i, b := range blocks[:1536] {
		if i < 512 && i%32 != 0 || i >= 512 && i%512 != 0 {
			a.Free(b)
			freed = append(freed, b)
		}
	}
	a.Trim()
	assert.Equal(t, len(freed), advised(t, "nh", freed...))
	assert.Equal(t, 256, advised(t, "hg", blocks[1664:1920]...), "full pages stay huge")

	again := allocFilled(t, a, len(freed), 32*kib)
	assert.Greater(t, advised(t, "hg", again...), len(again)/2)

	require.NoError(t, a.Close())
	assert.Equal(t, 1024, advised(t, "nh", blocks[1024:]...))
	assert.Equal(t, 1, advised(t, "nh", large))
}

func TestTrimReturnsTheRestOfAHugePage(t *testing.T) {
	if skipWithoutHugePages(t); !inChild(t) {
		return
	}
	a := open(t, 0)
	allocFilled(t, a, 24, 32*kib)
	if procBytes(t, "smaps_rollup", "AnonHugePages") == 0 {
		t.Skip("the kernel gave no huge page")
	}
	before := resident(t)
	a.Trim()
	assert.Greater(t, before-resident(t), int64(mib))
}

func TestAddressSpaceLimit(t *testing.T) {
	if !inChild(t) { // the limit is for good
		return
	}
	limit := uint64(procBytes(t, "status", "VmSize") + 1000*mib)
	require.NoError(t, unix.Setrlimit(unix.RLIMIT_AS, &unix.Rlimit{Cur: limit, Max: limit}))

	exhaust := func(size int) int64 {
		a := arena.New(0)
		defer a.Close()
		for {
			if _, _, err := a.AllocDirty(size); err != nil {
				require.ErrorIs(t, err, arena.ErrOutOfMemory)
				return a.Stats().InUse
			}
		}
	}
	a := open(t, 0)
	assert.ErrorIs(t, a.Check(1100*mib), arena.ErrOutOfMemory)
	b := allocFilled(t, a, 1, 3*mib)[0]
	for {
		grown, err := a.Grow(b, len(b)+20*mib)
		if err != nil {
			require.ErrorIs(t, err, arena.ErrOutOfMemory)
			break
		}
		b = grown
	}
	assert.True(t, allEqual(b[:3*mib], 1))
	a.Free(b)

	// Pooled addresses serve again, whatever they held before.
	assert.Greater(t, exhaust(32*kib), int64(500*mib))
	assert.Greater(t, exhaust(48*kib), int64(500*mib))
	assert.Positive(t, exhaust(5*mib))
	runtime.KeepAlive(make([]byte, 32*mib)) // the Go heap can still grow
}

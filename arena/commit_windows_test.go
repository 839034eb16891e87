//go:build !race

package arena_test

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/windows"
)

// committedAfter returns the bytes that are committed from the end of b on.
func committedAfter(t *testing.T, b []byte) int {
	var info windows.MemoryBasicInformation
	end := address(b) + uintptr(len(b))
	require.NoError(t, windows.VirtualQuery(end-1, &info, unsafe.Sizeof(info)))
	require.EqualValues(t, windows.MEM_COMMIT, info.State)
	return int(info.BaseAddress + info.RegionSize - end)
}

// A pooled region stays committed, so these tests take sizes that no earlier one has.

func TestCommitFollowsALargeBlock(t *testing.T) {
	a := open(t, 0)
	var b []byte
	for _, size := range []int{64*mib + 1, 80*mib + 1, 128*mib + 1} {
		var err error
		b, err = a.Grow(b, size)
		require.NoError(t, err)
		b[size-1] = 1
		assert.Less(t, committedAfter(t, b), 64*kib)
	}
}

func TestCommitFollowsTheBlocksOfASlab(t *testing.T) {
	a := open(t, 0)
	var b []byte
	for a.Stats().Mapped < 64*mib {
		b = allocFilled(t, a, 1, 40*kib)[0]
	}
	assert.Less(t, committedAfter(t, b), 64*kib)
	a.Trim()
	assert.True(t, allEqual(b, 1))
}

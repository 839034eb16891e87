//go:build !race

package arena_test

import (
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/windows"

	"github.com/basalt/basalt/arena"
)

// committedAfter returns the bytes that are committed from the end of b on.
func committedAfter(t *testing.T, b []byte) int {
	var info windows.MemoryBasicInformation
	end := address(b) + uintptr(len(b))
	require.NoError(t, windows.VirtualQuery(end-1, &info, unsafe.Sizeof(info)))
	require.EqualValues(t, windows.MEM_COMMIT, info.State)
	return int(info.BaseAddress + info.RegionSize - end)
}

// allocNew passes over pooled regions, which stay committed.
func allocNew(t *testing.T, a *arena.Arena, size int) []byte {
	for {
		b, zero, err := a.AllocDirty(size)
		require.NoError(t, err)
		if zero {
			return b
		}
	}
}

func TestCommitFollowsALargeBlock(t *testing.T) {
	a := open(t, 0)
	b := allocNew(t, a, 16*mib+1)
	assert.Less(t, committedAfter(t, b), 64*kib)
	b, err := a.Grow(b, 20*mib+1)
	require.NoError(t, err)
	assert.Less(t, committedAfter(t, b), 64*kib)
	b, err = a.Grow(b, 32*mib+1)
	require.NoError(t, err)
	assert.True(t, allEqual(b, 0))
}

func TestCommitFollowsTheBlocksOfASlab(t *testing.T) {
	a := open(t, 0)
	var b []byte
	for range 300 {
		b = allocNew(t, a, 40*kib)
		fill(b, 1)
		require.Less(t, committedAfter(t, b), 64*kib)
	}
	a.Trim()
	assert.True(t, allEqual(b, 1))
}

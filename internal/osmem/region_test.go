package osmem_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/internal/osmem"
)

func ones(b []byte) int { return bytes.Count(b, []byte{1}) }

func take(t *testing.T, size int, huge bool) osmem.Region {
	r, err := osmem.Take(size, huge)
	require.NoError(t, err)
	require.NoError(t, r.Commit(size))
	require.Len(t, r.Bytes, size)
	require.True(t, !r.Zero || ones(r.Bytes) == 0, "an old region was called zero")
	return r
}

func takeOnes(t *testing.T, size int) osmem.Region {
	r := take(t, size, true)
	copy(r.Bytes, bytes.Repeat([]byte{1}, size))
	return r
}

func TestOnlyTheNewestSmallRegionsStayWarm(t *testing.T) {
	regions := []osmem.Region{takeOnes(t, osmem.MaxWarm), takeOnes(t, osmem.MaxWarm), takeOnes(t, osmem.MaxWarm)}
	for _, r := range regions {
		osmem.PutWarm(r)
	}
	for _, want := range [][]byte{regions[2].Bytes, regions[1].Bytes} {
		r := take(t, osmem.MaxWarm, true)
		assert.Same(t, &want[0], &r.Bytes[0])
		assert.False(t, r.Zero)
		assert.Equal(t, len(want), ones(r.Bytes))
	}
	assert.Equal(t, osmem.Mapped, &regions[0].Bytes[0] == &takeOnes(t, osmem.MaxWarm).Bytes[0])
}

func TestWarmHugePagesGoOnlyToThoseWhoAsk(t *testing.T) {
	huge := takeOnes(t, osmem.HugePage)
	osmem.PutWarm(huge)
	assert.NotSame(t, &huge.Bytes[0], &take(t, osmem.HugePage, false).Bytes[0])
	assert.Same(t, &huge.Bytes[0], &take(t, osmem.HugePage, true).Bytes[0])
}

func TestLargeRegionsKeepTheirAddresses(t *testing.T) {
	old := takeOnes(t, 11*osmem.HugePage)
	osmem.PutWarm(old)
	_, ok := osmem.TakeAtLeast(1 << 30)
	assert.False(t, ok)
	r, ok := osmem.TakeAtLeast(len(old.Bytes) - 1)
	require.Equal(t, osmem.Mapped, ok)
	if ok {
		assert.Same(t, &old.Bytes[0], &r.Bytes[0])
		assert.True(t, !r.Zero || ones(old.Bytes) == 0)
	}
}

func TestDiscardSparesPartPages(t *testing.T) {
	r, page := takeOnes(t, 1<<20), os.Getpagesize()
	b := r.Bytes
	r.Discard(b[1 : 3*page-1])
	r.Discard(b[4*page+1 : 4*page+2])
	assert.Equal(t, len(b)-page, ones(b[:page])+ones(b[2*page:]))
}

func TestMoveAgainAndAgain(t *testing.T) {
	const size = osmem.HugePage + 5
	from := takeOnes(t, 2*osmem.HugePage)
	for _, pages := range []int{3, 5, 7} {
		to := take(t, pages*osmem.HugePage, pages != 5)
		require.NoError(t, osmem.Move(&to, &from, len(from.Bytes)))
		from.Bytes[0] = 2 // still mapped, and no longer the same memory
		from = to
		assert.Equal(t, size, ones(from.Bytes[:size]))
	}
}

func TestCapacity(t *testing.T) {
	assert.Greater(t, osmem.Capacity(), int64(64<<20))
	assert.Positive(t, osmem.Available())
}

// QEMU says that it has dropped the pages of a range that was moved, and keeps them.
func TestAMovedRegionIsNotCalledZeroWhileItHasOldBytes(t *testing.T) {
	const size = 8 * osmem.HugePage
	from, to := takeOnes(t, size), take(t, size, true)
	require.NoError(t, osmem.Move(&to, &from, size))
	for range 2 {
		osmem.PutCold(from)
		osmem.PutCold(to)
		from, to = takeOnes(t, size), takeOnes(t, size)
	}
	osmem.PutCold(from)
	osmem.PutCold(to)
}

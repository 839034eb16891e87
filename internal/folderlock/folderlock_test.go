//go:build !wasm

package folderlock_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/internal/folderlock"
	"github.com/basalt/basalt/internal/testdir"
)

func TestAFolderHasOneHolderAtATime(t *testing.T) {
	dir := testdir.New(t)
	for range 2 {
		unlock, ok := folderlock.Try(dir)
		require.True(t, ok)
		_, ok = folderlock.Try(dir)
		require.False(t, ok)
		unlock()
		require.Empty(t, testdir.Files(t, dir))
	}
}

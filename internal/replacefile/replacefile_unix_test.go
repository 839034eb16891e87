//go:build unix

package replacefile_test

import (
	"errors"
	"io"
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/internal/replacefile"
)

func write(path, text string) error {
	return replacefile.Write(path, func(file io.Writer) error {
		_, err := io.WriteString(file, text)
		return err
	})
}

func TestLinksAreFollowedToAFileThatIsNotThereYet(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, errors.Join(os.MkdirAll("disk/saves", 0o777), os.Symlink("disk/saves", "saves"),
		os.Symlink("../world", "saves/latest"), os.Symlink("saves/latest", "link"), os.Symlink("loop", "loop")))
	for _, text := range []string{"first", "second"} {
		require.NoError(t, write("link", text))
		saved, err := os.ReadFile("disk/world")
		require.NoError(t, err)
		require.Equal(t, text, string(saved))
	}
	require.ErrorContains(t, write("loop", ""), "too many symbolic links")
}

func TestTheOwnerStays(t *testing.T) {
	path := t.TempDir() + "/world"
	require.NoError(t, write(path, ""))
	if os.Chown(path, 1234, 5678) != nil {
		t.Skip("only root can give a file away")
	}
	require.NoError(t, write(path, "again"))
	info, err := os.Stat(path)
	require.NoError(t, err)
	require.Equal(t, []uint32{1234, 5678}, []uint32{info.Sys().(*syscall.Stat_t).Uid, info.Sys().(*syscall.Stat_t).Gid})
}

// The folder cannot be opened to be synced.
func TestAReplacedFileIsNoFailure(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Chmod(dir, 0o300))
	defer os.Chmod(dir, 0o700)
	require.NoError(t, write(dir+"/world", "saved"))
}

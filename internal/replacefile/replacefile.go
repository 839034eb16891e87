// Package replacefile writes a file whole or not at all.
package replacefile

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// maxLinks is how many symbolic links may lead to a file, as on Linux.
const maxLinks = 40

// Write replaces the file at path, or the one that it links to, with what fill writes.
// After an error, the file is as it was.
func Write(path string, fill func(io.Writer) error) error {
	path, err := followLinks(path)
	if err != nil {
		return err
	}
	previous, err := os.Stat(path)
	if err == nil && !previous.Mode().IsRegular() {
		return errors.New("it is not a regular file, so it cannot be replaced")
	}
	// Not os.CreateTemp, whose mode ignores the umask.
	dir, _ := filepath.Split(path)
	file, err := os.OpenFile(dir+"basalt-"+rand.Text()+".tmp", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name()) // nothing has that name after the rename
	defer file.Close()
	if previous != nil {
		copyOwner(file, previous)
		_ = file.Chmod(previous.Mode().Perm()) // some file systems have no modes
	}
	if err := fill(file); err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	// The file is replaced now, so a folder that cannot be read or synced is no failure.
	if folder, err := os.Open(dir + "."); err == nil {
		_, _ = folder.Sync(), folder.Close()
	}
	return nil
}

// IsLeftover reports whether a name is that of a file which a process that died in Write has left.
func IsLeftover(name string) bool {
	return strings.HasPrefix(name, "basalt-") && strings.HasSuffix(name, ".tmp")
}

// RemoveLeftovers removes such files from a folder that no one else is writing to.
func RemoveLeftovers(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if IsLeftover(entry.Name()) {
			err = errors.Join(err, os.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}

// followLinks never cleans a path, since ".." after a link is not the folder before it.
func followLinks(path string) (string, error) {
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			return path, nil
		}
		if dir, _ := filepath.Split(path); !filepath.IsAbs(target) {
			target = dir + target
		}
		path = target
	}
	return "", errors.New("too many symbolic links lead to it")
}

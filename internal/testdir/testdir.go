// Package testdir stands in for testing.T.TempDir, whose clean-up needs a way to
// delete files that Wine lacks.
package testdir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// New returns an empty directory that is removed, with all in it, when the test ends.
func New(t testing.TB) string {
	dir, err := os.MkdirTemp("", "basalt")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		var paths []string
		_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error { paths = append(paths, path); return nil })
		for _, path := range slices.Backward(paths) {
			if err := os.Remove(path); err != nil {
				t.Error(err)
			}
		}
	})
	return dir
}

// NeedRemoveAll skips a test where os.RemoveAll does not work, as under Wine.
func NeedRemoveAll(t testing.TB) {
	inner := filepath.Join(New(t), "a", "b")
	if err := os.MkdirAll(inner, 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.RemoveAll(filepath.Dir(inner)); err != nil {
		t.Skip(err)
	}
}

// Files returns the contents of all files under a directory, by their paths within it.
func Files(t testing.TB, dir string) map[string]string {
	files := map[string]string{}
	if err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, path))
		files[path] = string(data)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return files
}

// Write undoes Files.
func Write(t testing.TB, dir string, files map[string]string) {
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
}

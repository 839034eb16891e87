package simdgen

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// change is a generated file that differs from what is there. With no content, it is to go.
type change struct {
	path    string
	content []byte
}

func changes(dir string) (list []change, err error) {
	files, err := compile(dir)
	if err != nil {
		return nil, err
	}
	for i, name := range outputs {
		c := change{path: filepath.Join(dir, name)}
		if files != nil {
			c.content = files[i]
		}
		old, err := os.ReadFile(c.path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		// A checkout on Windows may have changed the line ends, and a merge may have put its markers first.
		if old = bytes.ReplaceAll(old, []byte("\r\n"), []byte("\n")); len(old) > 0 && !bytes.Contains(old, []byte(strings.TrimSpace(header))) {
			return nil, fmt.Errorf("%s: simdgen did not write this file, and needs its name; rename it", c.path)
		}
		if !bytes.Equal(old, c.content) {
			list = append(list, c)
		}
	}
	if files == nil && list == nil {
		return nil, fmt.Errorf("%s: no function is marked; put a line like //simd:kernel Seek directly above one", dir)
	}
	return list, nil
}

// Check returns an error if [Generate] would change a file.
func Check(dir string) error {
	list, err := changes(dir)
	for _, c := range list {
		err = errors.Join(err, fmt.Errorf("%s: out of date; run go generate", c.path))
	}
	return err
}

// Generate brings the generated files of the package in dir up to date. It writes
// them all under other names first, so that a full disk leaves the old ones whole.
func Generate(dir string) error {
	list, err := changes(dir)
	if err != nil {
		return err
	}
	const draft = ".tmp"
	for _, c := range list {
		defer os.Remove(c.path + draft)
		if err := os.WriteFile(c.path+draft, c.content, 0o666); err != nil {
			return err
		}
	}
	for _, c := range list {
		if c.content == nil {
			err = errors.Join(err, os.Remove(c.path))
		} else {
			err = errors.Join(err, os.Rename(c.path+draft, c.path))
		}
	}
	return err
}

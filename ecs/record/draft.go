package record

import (
	"errors"
	"fmt"
	"io"
	"os"
)

// draft is a file that gets its real name only once it is whole.
type draft struct {
	file   *os.File
	writer Writer
	span
	steps       int
	size, whole int64 // now, and after the last whole step
}

func newDraft(path string, format Format, fields []ColumnInfo) (d *draft, err error) {
	d = new(draft)
	if d.file, err = os.Create(path); err != nil {
		return nil, err
	}
	if d.writer, err = format.NewWriter(d, fields); err != nil {
		d.discard()
		return nil, err
	}
	return d, nil
}

func (d *draft) Write(p []byte) (int, error) {
	n, err := d.file.Write(p)
	d.size += int64(n)
	return n, err
}

// publish gives the file its name, unless writing it has failed.
func (d *draft) publish(path string, failure error) error {
	defer d.discard()
	if failure == nil {
		failure = d.writer.Close()
	}
	if failure != nil {
		return failure
	}
	if err := errors.Join(d.file.Sync(), d.file.Close()); err != nil {
		return err
	}
	return os.Rename(d.file.Name(), path)
}

func (d *draft) discard() { _, _ = d.file.Close(), os.Remove(d.file.Name()) }

// copyFiles is Writer.Copy for some files in turn.
func copyFiles(dst Writer, paths []string, limit uint64) (last uint64, err error) {
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return 0, err
		}
		size, err := file.Seek(0, io.SeekEnd)
		if err == nil {
			last, err = dst.Copy(io.NewSectionReader(file, 0, size), limit)
		}
		if file.Close(); err != nil {
			return 0, fmt.Errorf("copying %s: %w", path, err)
		}
	}
	return last, nil
}

package ecs

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/basalt/basalt/internal/replacefile"
	"github.com/basalt/basalt/internal/wire"
)

// ErrCorrupt is wrapped by the error for a checkpoint, delta or export that is
// damaged, cut short or something else altogether. If the input had already ended,
// the error wraps [io.EOF] too.
var ErrCorrupt = wire.ErrCorrupt

// fileBuffer spares two system calls a column, and stays in the L2 cache.
const fileBuffer = 256 << 10

// Save writes a checkpoint: the state that a [Snapshot] holds, in a form that every
// platform and every later release can load. One state always gives the same bytes.
//
// It fails, before it writes anything, if commands are queued, if a type in use cannot
// be told from another by its name, or if a type with pointers lacks the codec of its [Definition]. It
// also fails at a [Text] or [List] that is stale, or that two values hold.
func (w *World) Save(dst io.Writer) error {
	if err := w.settled("Save"); err != nil {
		return err
	}
	w.store.HoldToCopy()
	defer w.store.ReleaseCopy()
	return wire.Save(dst, w.store)
}

// Load replaces the world's state with a checkpoint's, as [World.Restore] does with
// a snapshot's. It reads no further than the checkpoint's end. After an error the
// world is as it was, so the memory limit must hold the old state and the new at once.
//
// Get the handle of each saved type first. Build the queries with a [Changed] term in
// the order that the saved world did, or name them with [World.NamedQuery].
//
// Types are matched by name and their fields by name: a saved field that is gone is
// dropped, and a new one is zero or as Init leaves it. So a renamed field loses its
// value, which [World.DroppedFields] shows. That, and any other change to a type, needs
// a [Migration].
func (w *World) Load(src io.Reader) error {
	w.betweenUpdates("Load")
	return w.reader().Load(src, w.abandon)
}

func (w *World) reader() wire.Reader {
	w.Partitions() // the library's own types need no introduction
	return wire.Reader{World: w.store, Kinds: kinds, Dropped: &w.dropped}
}

// DroppedFields returns the saved fields that the last successful [World.Load] or
// [World.Import] left out because their types no longer have them. Each is a type's name
// and a path, as in "main.Unit.Legs[].Length".
func (w *World) DroppedFields() []string {
	w.store.CheckOpen()
	return slices.Clone(w.dropped)
}

// SaveFile is [World.Save] to a file. It writes a new file, syncs it to disk, and puts it
// in place with [os.Rename], which is atomic on Unix but need not be on Windows. After an
// error the previous file is as it was. A process that dies may leave a file beside it
// with a name that ends in ".tmp".
//
// It follows symbolic links, also to a file that is not there yet, and keeps the previous
// file's mode, and its owner where it may.
func (w *World) SaveFile(path string) error {
	if err := w.settled("SaveFile"); err != nil {
		return err
	}
	var refusal error // Save's errors name their cause already
	err := replacefile.Write(path, func(file io.Writer) error {
		buffered := bufio.NewWriterSize(file, fileBuffer)
		if refusal = w.Save(buffered); refusal != nil {
			return refusal
		}
		return buffered.Flush()
	})
	if err != nil && refusal == nil {
		return fmt.Errorf("ecs: saving %s: %w", path, err)
	}
	return refusal
}

// LoadFile is [World.Load] from a file.
func (w *World) LoadFile(path string) error {
	w.betweenUpdates("LoadFile")
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("ecs: loading: %w", err)
	}
	defer file.Close()
	if err := w.Load(bufio.NewReaderSize(file, fileBuffer)); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

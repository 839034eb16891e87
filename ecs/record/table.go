package record

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
	"reflect"

	"github.com/basalt/basalt/ecs"
)

// Config says what a table's rows are, and how they are stored.
type Config struct {
	// Every is the number of steps from one record to the next. 0 means 1.
	Every uint64
	// Query, if it is not nil, gives the table a row for each of its matches, with a column "entity".
	// It may have no [ecs.Changed] term.
	Query *ecs.Query
	// Sample is the share of the matches to record, up to 1. 0 means all. An entity is in the sample
	// or out of it for life.
	Sample float64
	// Format is [CSV] if it is nil.
	Format Format
	// RecordsPerFile is the number of recorded steps in a file. 0 means 100 with a Query, and 10,000 without.
	RecordsPerFile uint64
}

// Run is what a table follows: an [*ecs.World], or for values of the whole model, a simulation of package cluster.
type Run interface {
	Steps() uint64
	Restores() uint64
}

// Table is a folder of recorded rows. One goroutine at a time may use it, while nothing writes the world.
type Table struct {
	run      Run
	source   *rowSource
	folder   *folder
	open     *draft // the rows that no closed file has yet, or nil
	recorded bool   // since Open
	restores uint64 // at the last Record
	closed   bool
}

// Open starts a table in a folder, or continues the one that is there. It fails if that has other
// columns or settings. The first column is "step".
func Open(run Run, dir string, config Config, columns ...Column) (*Table, error) {
	t, err := open(run, dir, config, columns)
	return t, named(dir, err)
}

func named(dir string, err error) error {
	if err != nil {
		err = fmt.Errorf("record: %s: %w", dir, err)
	}
	return err
}

func open(run Run, dir string, config Config, columns []Column) (t *Table, err error) {
	w, _ := run.(*ecs.World)
	part := uint64(10_000)
	switch q := config.Query; {
	case !(config.Sample >= 0 && config.Sample <= 1):
		return nil, fmt.Errorf("Config.Sample is %v, and must be from 0 to 1", config.Sample)
	case q == nil:
	case q.World() != w:
		return nil, errors.New("Config.Query is of another world")
	case q.WatchesChanges():
		return nil, errors.New("Config.Query has a Changed term, so recording would change the world")
	default:
		part = 100
	}
	t = &Table{run: run}
	if t.source, err = newRowSource(w, config, columns); err != nil {
		return nil, err
	}
	if config.Format == nil {
		config.Format = CSV()
	}
	t.folder, err = openFolder(dir, config.Format, settings{
		Version: version, Format: config.Format.Extension(), Every: max(config.Every, 1), Part: cmp.Or(config.RecordsPerFile, part),
		Sample: cmp.Or(config.Sample, 1), Fields: t.source.fields,
	})
	return t, err
}

// Record adds the rows of the world's step, if [ecs.World.Steps] is a multiple of Config.Every. First it
// drops any rows of this step or a later one, which a rollback or an earlier run has left. So call it
// after every update, also when steps are repeated.
//
// It fails if a step that was due has no record. After an error, such as a full disk, the closed
// files are whole and readable, and so is all that could be kept of the open one.
func (t *Table) Record() error { return t.record(t.run.Steps()%t.folder.Every == 0) }

// RecordNow is [Table.Record] for a step that may not be due, such as the last of a run.
func (t *Table) RecordNow() error { return t.record(true) }

func (t *Table) record(due bool) (err error) {
	defer func() { err = named(t.folder.dir, err) }()
	if t.closed {
		return errors.New("the table is closed")
	}
	step := t.run.Steps()
	if err := errors.Join(t.checkNoGap(step), t.dropFrom(step)); err != nil {
		return err
	}
	t.recorded, t.restores = true, t.run.Restores()
	if last, ok := t.last(); ok && t.folder.partOf(last) != t.folder.partOf(step) {
		if err := t.closePart(); err != nil {
			return err
		}
	}
	if !due {
		return nil
	}
	return t.write(step)
}

// last returns the last step that has a record.
func (t *Table) last() (step uint64, ok bool) {
	if t.open != nil {
		return t.open.last, true
	}
	return t.folder.last()
}

func (t *Table) checkNoGap(step uint64) error {
	missing, started := t.folder.First, t.folder.described
	if last, ok := t.last(); ok {
		missing = t.folder.dueAfter(last)
	}
	if started && missing < step {
		return fmt.Errorf("the world is at step %d, but step %d has no record; call Record after every update, and Sync before each checkpoint", step, missing)
	}
	return nil
}

func (t *Table) dropFrom(step uint64) error {
	if t.open != nil && t.open.last >= step {
		if err := t.closeFile(); err != nil {
			return err
		}
	}
	return t.folder.dropFrom(step)
}

func (t *Table) write(step uint64) (err error) {
	if t.open == nil {
		if t.open, err = t.folder.begin(step); err != nil {
			return err
		}
	}
	whole := false
	defer func() {
		if !whole { // also after a panic in a user's function
			t.folder.salvage(t.open)
			t.open = nil
		}
	}()
	if err := t.source.write(t.open.writer, step); err != nil {
		return err
	}
	t.open.last, t.open.whole, t.open.steps, whole = step, t.open.size, t.open.steps+1, true
	return nil
}

func (t *Table) closeFile() error {
	d := t.open
	if t.open = nil; d == nil {
		return nil
	}
	return t.folder.add(d)
}

func (t *Table) closePart() error {
	if err := t.closeFile(); err != nil {
		return err
	}
	return t.folder.mergeLastPart()
}

// dropUndone drops what a rollback since the last Record has undone.
func (t *Table) dropUndone() error {
	if !t.recorded || t.restores == t.run.Restores() {
		return nil
	}
	return t.dropFrom(t.run.Steps() + 1)
}

// Sync puts all rows so far on the disk, in closed files. Call it before each checkpoint. The pieces that
// this makes of a part are joined when the part ends.
func (t *Table) Sync() error {
	if t.closed {
		return nil
	}
	return named(t.folder.dir, errors.Join(t.dropUndone(), t.closeFile(), t.folder.sync()))
}

// Close ends the last file. Call it before the world is closed. A second Close does nothing.
func (t *Table) Close() error {
	if t.closed {
		return nil
	}
	t.closed = true
	return named(t.folder.dir, errors.Join(t.closeFile(), t.dropUndone(), t.closePart()))
}

// Latest yields the names and numbers in the newest row that this Table has written, step first, for a
// progress line or a plot. It yields nothing for a table with a Query.
func (t *Table) Latest() iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		for i, f := range t.source.fields {
			if bits := t.source.batch[i].Bits; t.source.query == nil && len(bits) > 0 && !yield(f.Name, numberOf(f.Kind, bits[0])) {
				return
			}
		}
	}
}

func numberOf(kind reflect.Kind, bits uint64) float64 {
	switch {
	case kind == reflect.Float32:
		return float64(math.Float32frombits(uint32(bits)))
	case kind == reflect.Float64:
		return math.Float64frombits(bits)
	case kind <= reflect.Int64:
		return float64(int64(bits))
	}
	return float64(bits)
}

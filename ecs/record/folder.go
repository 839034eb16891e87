package record

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/basalt/basalt/internal/replacefile"
)

// A folder holds closed files, each named by the first and last steps that it covers, and a description.
// Readers of Parquet folders skip names that start with a dot or an underscore.
//
// A file is replaced by writing the new one first. If the process dies in between, one's steps lie within
// the other's. Either has the right rows, so the shorter is dropped.

const (
	version         = 1
	descriptionName = "_table.json"
	openName        = ".open.tmp"
	copyName        = ".copy.tmp"
)

type settings struct {
	Version     int
	Format      string
	Every, Part uint64
	Sample      float64
	Fields      []ColumnInfo
}

type description struct {
	settings
	First uint64 // the step at which the table starts, so that the loss of all its rows is noticed
}

type folder struct {
	dir    string
	format Format
	description
	described bool
	files     []span // ascending
}

type span struct{ first, last uint64 }

func (f *folder) name(s span) string { return fmt.Sprintf("%010d-%010d%s", s.first, s.last, f.Format) }
func (f *folder) path(s span) string { return filepath.Join(f.dir, f.name(s)) }

func (f *folder) partOf(step uint64) uint64 { return step / f.Every / f.Part }

func (f *folder) dueAfter(step uint64) uint64 {
	due := step - step%f.Every
	return due + min(f.Every, math.MaxUint64-due)
}

func (f *folder) last() (step uint64, ok bool) {
	if len(f.files) == 0 {
		return 0, false
	}
	return f.files[len(f.files)-1].last, true
}

// readFolder changes nothing. It also returns the files that a longer one has replaced.
func readFolder(dir string, format Format) (f *folder, replaced []span, err error) {
	f = &folder{dir: dir, format: format}
	text, err := os.ReadFile(filepath.Join(dir, descriptionName))
	if err != nil {
		return f, nil, err
	}
	if err := json.Unmarshal(text, &f.description); err != nil {
		return f, nil, fmt.Errorf("%s is damaged: %w", descriptionName, err)
	} else if f.Version != version {
		return f, nil, fmt.Errorf("its table has version %d, and this program reads version %d", f.Version, version)
	} else if f.Format != format.Extension() {
		return f, nil, fmt.Errorf("it holds a table of %s files, not %s", f.Format, format.Extension())
	} else if f.Every == 0 || f.Part == 0 || len(f.Fields) == 0 {
		return f, nil, fmt.Errorf("%s is damaged: it lacks a setting", descriptionName)
	}
	f.described = true
	entries, err := os.ReadDir(dir)
	var found []span
	for _, entry := range entries {
		var s span
		if _, _ = fmt.Sscanf(entry.Name(), "%d-%d", &s.first, &s.last); f.name(s) == entry.Name() {
			found = append(found, s)
		}
	}
	slices.SortFunc(found, func(a, b span) int { return cmp.Or(cmp.Compare(a.first, b.first), cmp.Compare(b.last, a.last)) })
	for _, s := range found {
		if last, ok := f.last(); ok && s.last <= last {
			replaced = append(replaced, s)
		} else {
			f.files = append(f.files, s)
		}
	}
	return f, replaced, err
}

func openFolder(dir string, format Format, want settings) (*folder, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	f, replaced, err := readFolder(dir, format)
	if errors.Is(err, fs.ErrNotExist) {
		f.settings = want
		entries, err := os.ReadDir(dir)
		if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return filepath.Ext(e.Name()) == want.Format }); i >= 0 {
			err = fmt.Errorf("it holds %s, which is no part of a table; choose another folder", entries[i].Name())
		}
		return f, err
	} else if err != nil {
		return nil, err
	}
	if !slices.Equal(f.Fields, want.Fields) {
		return nil, fmt.Errorf("it holds a table with other columns, %s; choose another folder, or delete this one", difference(f.Fields, want.Fields))
	} else if !reflect.DeepEqual(f.settings, want) {
		return nil, fmt.Errorf("it holds a table with Every %d, RecordsPerFile %d and Sample %v; choose another folder, or delete this one", f.Every, f.Part, f.Sample)
	} else if err := f.checkWhole(); err != nil {
		return nil, err
	}
	_, _ = os.Remove(filepath.Join(dir, openName)), os.Remove(filepath.Join(dir, copyName)) // a killed process leaves them
	return f, f.remove(replaced...)
}

func difference(found, wanted []ColumnInfo) string {
	for i := range min(len(found), len(wanted)) {
		if a, b := found[i], wanted[i]; a != b {
			return fmt.Sprintf("%s (%v) in place of %s (%v)", a.Name, a.Kind, b.Name, b.Kind)
		}
	}
	return fmt.Sprintf("%d in place of %d", len(found), len(wanted))
}

// checkWhole notices a file that was deleted from before others.
func (f *folder) checkWhole() error {
	due := f.First
	for _, s := range f.files {
		if due < s.first {
			return fmt.Errorf("the file with step %d is missing", due)
		}
		due = f.dueAfter(s.last)
	}
	return nil
}

// remove goes from the last to the first, so that the files that remain at any moment have no gap.
func (f *folder) remove(files ...span) error {
	for _, s := range slices.Backward(files) {
		if err := os.Remove(f.path(s)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// sync makes the names of the files last. Not every system can.
func (f *folder) sync() error {
	dir, err := os.Open(f.dir)
	if err != nil {
		return err
	}
	_ = dir.Sync()
	return dir.Close()
}

func (f *folder) describe(first uint64) error {
	if err := replacefile.RemoveLeftovers(f.dir); err != nil {
		return err
	}
	err := replacefile.Write(filepath.Join(f.dir, descriptionName), func(dst io.Writer) error {
		return json.NewEncoder(dst).Encode(description{f.settings, first})
	})
	if err == nil {
		f.First, f.described = first, true
	}
	return err
}

func (f *folder) begin(step uint64) (*draft, error) {
	if len(f.files) == 0 && (!f.described || f.First != step) {
		if err := f.describe(step); err != nil {
			return nil, err
		}
	}
	d, err := newDraft(filepath.Join(f.dir, openName), f.format, f.Fields)
	if err == nil {
		d.span = span{step, step}
	}
	return d, err
}

func (f *folder) add(d *draft) error {
	err := d.publish(f.path(d.span), nil)
	if err == nil {
		f.files = append(f.files, d.span)
	}
	return err
}

// salvage keeps the whole steps of a draft that has failed within a step, if it can.
func (f *folder) salvage(d *draft) {
	defer d.discard()
	if _, isCSV := d.writer.(*csvWriter); d.steps == 0 {
		return
	} else if isCSV { // this needs no room on the disk
		if d.file.Truncate(d.whole) == nil {
			_ = f.add(d)
		}
	} else if d.writer.Close() == nil {
		if s, err := f.copyRows([]string{d.file.Name()}, d.first, d.last, true); err == nil {
			f.files = append(f.files, s)
		}
	}
}

// copyRows makes a file of the rows in some others, from a first step up to a limit. If the limit
// may not be a recorded step, the new file ends at the last that is.
func (f *folder) copyRows(paths []string, first, limit uint64, recorded bool) (span, error) {
	d, err := newDraft(filepath.Join(f.dir, copyName), f.format, f.Fields)
	if err != nil {
		return span{}, err
	}
	last, err := copyFiles(d.writer, paths, limit)
	s := span{first, limit}
	if !recorded {
		s.last = max(first, last, limit-limit%f.Every)
	}
	return s, errors.Join(d.publish(f.path(s), err), f.sync())
}

func (f *folder) dropFrom(step uint64) error {
	for len(f.files) > 0 && f.files[len(f.files)-1].last >= step {
		old, kept := f.files[len(f.files)-1], []span(nil)
		if old.first < step {
			s, err := f.copyRows([]string{f.path(old)}, old.first, step-1, false)
			if err != nil {
				return err
			}
			kept = []span{s}
		}
		if err := f.remove(old); err != nil {
			return err
		}
		f.files = append(f.files[:len(f.files)-1], kept...)
	}
	return nil
}

func (f *folder) mergeLastPart() error {
	last, _ := f.last()
	start := len(f.files)
	for start > 0 && f.partOf(f.files[start-1].first) == f.partOf(last) {
		start--
	}
	pieces := slices.Clone(f.files[start:])
	if len(pieces) < 2 {
		return nil
	}
	s, err := f.copyRows(f.paths(pieces), pieces[0].first, last, true)
	if err != nil {
		return err
	}
	f.files = append(f.files[:start], s)
	return f.remove(pieces...)
}

func (f *folder) paths(files []span) (paths []string) {
	for _, s := range files {
		paths = append(paths, f.path(s))
	}
	return paths
}

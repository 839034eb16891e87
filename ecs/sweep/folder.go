package sweep

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strconv"

	"github.com/basalt/basalt/ecs/record"
	"github.com/basalt/basalt/internal/folderlock"
	"github.com/basalt/basalt/internal/ranks"
	"github.com/basalt/basalt/internal/replacefile"
)

// A sweep's folder has experiment.json, and while there is work left, a table for each run under "runs".
// A run's folder is renamed when it is finished, and "runs" when the result is. So a kill leaves no doubt.
// A result that lacks failed runs has the file "incomplete" beside it, in case "runs" is deleted.

const version = 1

// identity is what experiment.json holds.
type identity struct {
	Version    int
	Name       string
	Params     string
	Replicates int
	Steps      uint64
	DT         string
	Every      uint64 // 0 for only the last step
	Format     string
	Seed       uint64 `json:",omitempty"`
}

func (p *plan) path(names ...string) string { return filepath.Join(p.dir, filepath.Join(names...)) }
func (p *plan) finishedPath(run int) string { return p.path("runs", strconv.Itoa(run)) }
func (p *plan) resultPath() string          { return p.path("results" + p.Format) }

// open returns the runs that are still to be made, or nil if the result is there and complete.
func (p *plan) open(g *ranks.Group, err error) (unfinished []int, _ error) {
	type share struct {
		Identity identity
		Finished []byte // by run
	}
	own := share{Identity: p.identity}
	if err == nil && g.Rank == 0 {
		own.Finished, err = p.survey()
	}
	text, _ := json.Marshal(own) // it has only plain values
	all, err := g.Gather(ranks.Sweep, text, err)
	if err != nil {
		return nil, err
	}
	var first share
	if err = json.Unmarshal(all[0], &first); err == nil {
		err = p.differsFrom(first.Identity, "process 0 has")
	}
	if _, missing := os.Stat(p.path("experiment.json")); err == nil && missing != nil {
		err = fmt.Errorf("the processes must share the folder: %w", missing)
	}
	if err = g.Agree(ranks.Sweep, err); err != nil || first.Finished == nil {
		return nil, err
	}
	unfinished = []int{}
	for run, finished := range first.Finished {
		if finished == 0 {
			unfinished = append(unfinished, run)
		}
	}
	return unfinished, nil
}

func (p *plan) differsFrom(other identity, where string) error {
	own, theirs := reflect.ValueOf(p.identity), reflect.ValueOf(other)
	for i := range own.NumField() {
		if !own.Field(i).Equal(theirs.Field(i)) {
			return fmt.Errorf("%s a different experiment, whose %s is \"%v\" and not \"%v\"; choose another folder", where, own.Type().Field(i).Name, theirs.Field(i), own.Field(i))
		}
	}
	return nil
}

// claim makes sure that the folder is this experiment's.
func (p *plan) claim() error {
	if err := os.MkdirAll(p.dir, 0o777); err != nil {
		return err
	}
	unlock, ok := folderlock.Try(p.dir)
	if !ok {
		return errors.New("another sweep is at work in it; wait for it to end, or choose another folder")
	}
	p.unlock = unlock
	text, err := os.ReadFile(p.path("experiment.json"))
	if err == nil {
		var found identity
		if err := json.Unmarshal(text, &found); err != nil {
			return fmt.Errorf("experiment.json is damaged: %w", err)
		}
		return p.differsFrom(found, "it holds")
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	entries, err := os.ReadDir(p.dir)
	for _, entry := range entries {
		if name := entry.Name(); name[0] != '.' && !replacefile.IsLeftover(name) {
			return fmt.Errorf("it holds %s and no experiment; choose an empty folder", name)
		}
	}
	if err != nil {
		return err
	}
	return replacefile.Write(p.path("experiment.json"), func(dst io.Writer) error {
		out := json.NewEncoder(dst)
		out.SetIndent("", "  ")
		return out.Encode(p.identity)
	})
}

// survey marks the runs that are finished. It returns nil if the whole sweep is.
func (p *plan) survey() (finished []byte, err error) {
	if err := p.claim(); err != nil {
		return nil, err
	}
	if err := errors.Join(replacefile.RemoveLeftovers(p.dir), os.RemoveAll(p.path("runs.done"))); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(p.path("runs"))
	if errors.Is(err, fs.ErrNotExist) {
		if exists(p.resultPath()) && !exists(p.path("incomplete")) {
			return nil, nil
		}
		err = os.Mkdir(p.path("runs"), 0o777)
	}
	finished = make([]byte, p.runs())
	for _, entry := range entries {
		if run, err := strconv.Atoi(entry.Name()); err == nil && run >= 0 && run < len(finished) {
			finished[run] = 1
		}
	}
	return finished, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// conclude writes the result, and if no run is missing from it, clears the rest away.
func (p *plan) conclude(failures map[int]error) error {
	var tables []string
	for run := range p.runs() {
		if failures[run] == nil {
			tables = append(tables, p.finishedPath(run))
		}
	}
	if tables == nil {
		return nil
	}
	if len(failures) > 0 {
		if err := os.WriteFile(p.path("incomplete"), nil, 0o666); err != nil {
			return err
		}
	}
	if err := record.Join(p.resultPath(), p.format, tables...); err != nil || len(failures) > 0 {
		return err
	}
	if err := os.Remove(p.path("incomplete")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(p.path("runs"), p.path("runs.done")); err != nil {
		return err
	}
	return os.RemoveAll(p.path("runs.done"))
}

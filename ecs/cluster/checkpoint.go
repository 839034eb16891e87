package cluster

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/basalt/basalt/internal/ranks"
	"github.com/basalt/basalt/internal/replacefile"
)

// A checkpoint is a folder of the tiles' own checkpoints, and a manifest that names it. Each Save fills a new
// folder and then replaces the manifest, so that one rename completes it.

const (
	version      = 1
	manifestName = "cluster.json"
	folderPrefix = "basalt-tiles-"
)

type manifest struct {
	Version    int
	Generation uint64
	Step       uint64
	Space      geometry
	Entities   []uint64         // by tile
	Switched   map[int]switches `json:",omitempty"` // likewise
}

func (m *manifest) folder() string { return folderPrefix + strconv.FormatUint(m.Generation, 10) }

func (m *manifest) tilePath(dir string, t *tile) string {
	return filepath.Join(dir, m.folder(), strconv.Itoa(t.number))
}

// readManifest has the first process read it for all. The error wraps fs.ErrNotExist in each, if there is none.
func (s *engine) readManifest(call ranks.Call, dir string) (m manifest, err error) {
	var text []byte
	if s.group.Rank == 0 {
		if text, err = os.ReadFile(filepath.Join(dir, manifestName)); err == nil {
			text = append(text, ' ')
		} else if errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
	}
	all, err := s.group.Gather(call, text, err)
	if err != nil {
		return m, err
	} else if len(all[0]) == 0 {
		return m, fmt.Errorf("it has no checkpoint: %s: %w", manifestName, fs.ErrNotExist)
	} else if err := json.Unmarshal(all[0], &m); err != nil {
		return m, fmt.Errorf("%s is damaged: %w", manifestName, err)
	} else if m.Version != version {
		return m, fmt.Errorf("%s has version %d, and this program reads version %d", manifestName, m.Version, version)
	}
	return m, nil
}

// removeFolders removes those of all checkpoints but one.
func removeFolders(dir string, kept *manifest) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, folderPrefix) && name != kept.folder() {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, name)))
		}
	}
	return errors.Join(err, replacefile.RemoveLeftovers(dir))
}

func (s *engine) save(dir string) error {
	old, err := s.readManifest(ranks.Save, dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	m := manifest{Version: version, Generation: old.Generation + 1, Step: s.steps, Space: s.geometry, Switched: map[int]switches{}}
	if err = nil; s.group.Rank == 0 {
		err = errors.Join(os.MkdirAll(dir, 0o777), removeFolders(dir, &old), os.Mkdir(filepath.Join(dir, m.folder()), 0o777))
	}
	if err := s.group.Agree(ranks.Save, err); err != nil {
		return err
	}
	notes, err := s.gatherTiles(ranks.Save, func(t *tile) ([]byte, error) {
		if t.world.Steps() != s.steps || t.world.Restores() != t.restores {
			return nil, errTampered
		}
		note, err := t.appendSwitches(appendNumbers(nil, t.world.Len()))
		return note, errors.Join(err, t.world.SaveFile(m.tilePath(dir, t)))
	})
	if err != nil {
		return err
	}
	for number, note := range notes {
		r := reader(note)
		m.Entities = append(m.Entities, uint64(r.number()))
		if switched := r.switches(); len(switched) > 0 {
			m.Switched[number] = switched
		}
	}
	if s.group.Rank == 0 {
		if err = replacefile.Write(filepath.Join(dir, manifestName), func(dst io.Writer) error { return json.NewEncoder(dst).Encode(m) }); err == nil {
			_ = removeFolders(dir, &m) // the checkpoint is complete, and the next Save tries again
		}
	}
	return s.group.Agree(ranks.Save, err)
}

func (s *engine) load(dir string) error {
	m, err := s.readManifest(ranks.Load, dir)
	if err != nil {
		return err
	} else if m.Space != s.geometry || len(m.Entities) != s.count() {
		return fmt.Errorf("its %d tiles are of the space %+v, and not %+v", len(m.Entities), m.Space, s.geometry)
	}
	costs := make([]float64, s.count())
	for number, size := range m.Entities {
		costs[number] = float64(size) + 1
	}
	owners := s.deal(costs, s.group.Size)
	tiles, err := s.buildTiles(ownedBy(owners, s.group.Rank), func(t *tile) error {
		if err := t.world.LoadFile(m.tilePath(dir, t)); errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%w: %s is missing", errIncomplete, m.tilePath(dir, t)) // unlike having no checkpoint
		} else if err != nil {
			return err
		} else if t.world.Steps() != m.Step || t.ledger.Value().Tile != uint64(t.number) {
			return fmt.Errorf("%w: %s is of another tile or step", errIncomplete, m.tilePath(dir, t))
		}
		m.Switched[t.number].apply(t.world)
		t.reportNewcomers()
		return nil
	})
	if err = s.group.Agree(ranks.Load, err); err != nil {
		return errors.Join(err, closeTiles(tiles))
	}
	old := s.tiles
	s.hold(tiles)
	s.loads++
	s.owners, s.steps, s.broken, s.addresses, s.wait, s.waited = owners, m.Step, nil, map[ID]int32{}, 0, 0
	return s.group.Agree(ranks.Load, closeTiles(old))
}

var errIncomplete = errors.New("the checkpoint is damaged")

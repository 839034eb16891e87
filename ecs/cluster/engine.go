package cluster

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/basalt/basalt/internal/ranks"
)

// engine is a Simulation without its type.
type engine struct {
	*tiling
	group   *ranks.Group
	workers int
	build   func(number int) (*tile, error)
	steps   uint64
	loads   uint64
	broken  error // after a step that failed

	tiles    []*tile // this process's, ascending
	byNumber map[int]*tile
	balancer

	mail      bool
	addresses map[ID]int32
	out       [][]byte // by rank
	migrated  uint64   // from tiles that have gone
}

// eachNumber runs a job for 0 up to n on the workers, and returns the first error in that order.
func (s *engine) eachNumber(n int, job func(i int) error) error {
	errs := make([]error, n)
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			if errs[i] = job(i); errs[i] != nil {
				next.Store(int64(n))
			}
		}
	}
	var others sync.WaitGroup
	for range min(s.workers, n) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return errs[i]
	}
	return nil
}

func inTile(number int, job func() error) error {
	if err := ranks.Catch(job); err != nil {
		return fmt.Errorf("tile %d: %w", number, err)
	}
	return nil
}

func (s *engine) eachTile(tiles []*tile, job func(t *tile) error) error {
	return s.eachNumber(len(tiles), func(i int) error {
		t, start := tiles[i], time.Now()
		defer func() { t.cost += time.Since(start) }()
		return inTile(t.number, func() error { return job(t) })
	})
}

// buildTiles makes some tiles, all or none. Setup is called for one at a time, and fill for several at once.
func (s *engine) buildTiles(numbers []int, fill func(t *tile) error) (tiles []*tile, err error) {
	for i := 0; i < len(numbers) && err == nil; i++ {
		err = inTile(numbers[i], func() error {
			t, err := s.build(numbers[i])
			if err == nil {
				tiles = append(tiles, t)
			}
			return err
		})
	}
	if err == nil && fill != nil {
		err = s.eachTile(tiles, func(t *tile) error {
			err := fill(t)
			if t.restores = t.world.Restores(); t.found.own != nil { // a load calls no observer
				t.buildIndex()
			}
			return err
		})
	}
	if err != nil {
		return nil, errors.Join(err, closeTiles(tiles))
	}
	return tiles, nil
}

func closeTiles(tiles []*tile) (err error) {
	for _, t := range tiles {
		err = errors.Join(err, inTile(t.number, t.world.Close))
	}
	return err
}

func (s *engine) hold(tiles []*tile) {
	slices.SortFunc(tiles, func(a, b *tile) int { return a.number - b.number })
	s.tiles, s.byNumber = tiles, map[int]*tile{}
	for _, t := range tiles {
		s.byNumber[t.number], t.cost = t, 0
	}
}

// outline is what every tile must have alike.
func (t *tile) outline() []byte {
	text := fmt.Appendf(nil, "%+v, mail of", t.geometry)
	for _, m := range t.mailboxes {
		text = fmt.Appendf(text, " %v(%x)", m.value.Go, m.value.Fingerprint())
	}
	text = append(text, ", fields of"...)
	for _, b := range t.borders {
		text = fmt.Appendf(text, " %v(%x, %d cells, border %d)", b.value.Go, b.value.Fingerprint(), b.hi[0]-b.lo[0], b.width)
	}
	return text
}

// start builds the first tiles, and checks that all processes mean the same simulation.
func (s *engine) start(err error) error {
	var tiles []*tile
	var own []byte
	if err == nil {
		s.out, s.addresses = make([][]byte, s.group.Size), map[ID]int32{}
		s.balancer.start(s.tiling, s.group.Size)
		tiles, err = s.buildTiles(ownedBy(s.owners, s.group.Rank), nil)
	}
	if s.hold(tiles); s.group.Rank == 0 && err == nil {
		own = append(appendNumbers(nil, len(tiles[0].mailboxes)), tiles[0].outline()...)
	}
	all, err := s.group.Gather(ranks.New, own, err)
	if err == nil {
		first := reader(all[0])
		s.mail = first.number() > 0
		if !bytes.HasPrefix(first, fmt.Appendf(nil, "%+v,", s.geometry)) {
			err = fmt.Errorf("this process has %+v, but the first has %s", s.geometry, []byte(first))
		}
		for _, t := range tiles {
			if err == nil && !bytes.Equal(t.outline(), first) {
				err = fmt.Errorf("tile %d has %s, but tile 0 has %s", t.number, t.outline(), []byte(first))
			}
		}
		err = s.group.Agree(ranks.New, err)
	}
	if err != nil {
		return errors.Join(err, closeTiles(tiles))
	}
	return nil
}

// gatherTiles returns some bytes for every tile of the simulation, by its number.
func (s *engine) gatherTiles(call ranks.Call, value func(t *tile) ([]byte, error)) ([][]byte, error) {
	values := make([][]byte, len(s.tiles))
	err := s.eachNumber(len(s.tiles), func(i int) error {
		return inTile(s.tiles[i].number, func() (err error) {
			values[i], err = value(s.tiles[i])
			return err
		})
	})
	var own []byte
	for i, t := range s.tiles {
		own = appendSized(appendNumbers(own, t.number), values[i])
	}
	messages, err := s.group.Gather(call, own, err)
	if err != nil {
		return nil, err
	}
	all := make([][]byte, s.count())
	for _, message := range messages {
		for r := reader(message); len(r) > 0; {
			number := r.number()
			all[number] = r.sized()
		}
	}
	return all, nil
}

package store

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/basalt/basalt/internal/entity"
)

// Draft is a world that a decoder fills from outside data, on the arena of the world that
// it will Replace or Join. It has no definitions, so no callback ever sees a value that
// is half read. Its rows come first and its index last.
type Draft struct {
	*World
	borrowed *borrowed
}

// NewDraft returns an empty draft for w.
func NewDraft(w *World) Draft { return Draft{newWorld(w.Arena), new(borrowed)} }

// Discard gives the draft's memory back to the arena. It must not be used again.
func (d Draft) Discard() {
	d.giveBack()
	for _, c := range d.Stateful {
		c.State.Clear()
	}
	d.releaseTables()
	d.Heap.Clear()
	d.setRecords(nil)
}

// Afford reports whether n more rows of t are certain not to fit.
func (d Draft) Afford(t *Table, n int) error { return d.Arena.Check(int64(n) * t.rowBytes) }

// Extend adds n rows to the draft's table, out of the promised that are still to
// come, and appends where they are. Their handles and flat values hold anything.
// Memory at most doubles, so a promise alone costs little.
func (d Draft) Extend(rows []Stretch, t *Table, n, promised int) ([]Stretch, error) {
	if n > t.room() {
		if err := d.reserveRows(t, min(promised, max(n, t.Rows, t.Len()))); err != nil {
			return rows, err
		}
	}
	return d.addStretches(rows, t, n), nil
}

// ReserveIndex gives the draft that many records, counting record 0. The others hold
// anything until BuildIndex or Renumber writes every one.
func (d Draft) ReserveIndex(used int) error {
	if used == 1 {
		return nil
	}
	if used > math.MaxInt/8 {
		return d.growRecords(used) // for its error
	}
	block, _, err := d.Arena.AllocDirty(8 * used)
	if err == nil {
		d.useRecords(words[uint64](block))
		d.Index.Records[0] = 0
	}
	return err
}

// BuildIndex makes the draft's reserved index from the handles in its rows, those to
// be handed out, in order, and the retired indices, ascending. It fails unless
// they account for every index below fresh exactly once.
func (d Draft) BuildIndex(fresh entity.Handle, free []entity.Handle, retired []uint32) error {
	x := &d.Index
	x.Fresh, x.Retired = fresh, len(retired)
	for t := range d.Live.All {
		x.Live += t.Len()
	}
	if !wellFormed(fresh) || x.Used() != 1+x.Live+len(free)+len(retired) {
		return errors.New("the entities do not add up to the ids in use")
	}
	taken := indexSet{make([]uint64, x.Used()/64+1), uint32(x.Used())}
	taken.add(0)
	for t := range d.Live.All {
		for _, ch := range t.Chunks {
			if err := d.placeRows(ch, taken); err != nil {
				return err
			}
		}
	}
	for _, e := range slices.Backward(free) {
		if !wellFormed(e) || !taken.add(uint32(e)) {
			return fmt.Errorf("the free id %#x is malformed, out of range or in use", e)
		}
		x.PushFree(e)
	}
	for i, index := range retired {
		if !taken.add(index) || i > 0 && index < retired[i-1] {
			return fmt.Errorf("the retired index %d is out of order, out of range or in use", index)
		}
		x.Records[index] = 0
	}
	return nil
}

func (d Draft) placeRows(ch *Chunk, taken indexSet) error {
	handles := ch.Handles[:ch.Len]
	if first := handles[0]; wellFormed(first) && entity.Consecutive(handles) && taken.addRun(uint32(first), uint32(ch.Len)) {
		d.Index.PlaceConsecutive(first, ch.Len, ch.slot(0))
		return nil
	}
	for row, e := range handles {
		if !wellFormed(e) || !taken.add(uint32(e)) {
			return fmt.Errorf("the entity %#x is malformed, out of range or there twice", e)
		}
		d.Index.Place(e, ch.slot(row))
	}
	return nil
}

// indexSet is a set of indices below a limit. Adding reports whether they were in
// range and new.
type indexSet struct {
	bits  []uint64
	limit uint32
}

func (s indexSet) add(i uint32) bool {
	if i >= s.limit || s.bits[i/64]>>(i%64)&1 != 0 {
		return false
	}
	s.bits[i/64] |= 1 << (i % 64)
	return true
}

// addRun may have added some if it fails.
func (s indexSet) addRun(i, n uint32) bool {
	if i >= s.limit || n > s.limit-i {
		return false
	}
	for end := i + n; i < end; i += n {
		n = min(end-i, 64-i%64)
		run := ^uint64(0) >> (64 - n) << (i % 64)
		if s.bits[i/64]&run != 0 {
			return false
		}
		s.bits[i/64] |= run
	}
	return true
}

func wellFormed(e entity.Handle) bool { return e >= entity.Generation && e < entity.Provisional }

// Renumber gives the draft's rows the indices from 1 on, in iteration order, in its
// reserved index.
func (d Draft) Renumber() {
	for t := range d.Live.All {
		for _, ch := range t.Chunks {
			d.Index.TakeRun(ch.Handles[:ch.Len], ch.slot(0))
		}
	}
}

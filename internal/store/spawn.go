package store

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/stream"
)

// The caller of each structural operation in this package has called Structural.

func (w *World) spawnSlow(t *Table) (entity.Handle, error) {
	if err := w.reserveOne(t); err != nil {
		return 0, err
	}
	e, ch, row := w.spawnRow(t)
	ch.zeroRows(row, 1, false)
	if t.special {
		w.constructRows(Stretch{ch, row, 1})
		w.notifyAll(OnAdd, t.Ordered, Stretch{ch, row, 1})
	}
	return e, nil
}

func (w *World) reserveOne(t *Table) error {
	if t.hasRoom() && w.Index.Room() > 0 {
		return nil
	}
	return w.reserveSpawn(t, 1)
}

// spawnRow makes an entity whose values are yet to be written.
func (w *World) spawnRow(t *Table) (entity.Handle, *Chunk, int) {
	ch, row, _ := w.addRows(t, 1)
	e := w.Index.Take(ch.slot(row))
	ch.Handles[row] = e
	return e, ch, row
}

// constructRows runs Init on the last rows of a table. After a panic the rows are gone.
func (w *World) constructRows(s Stretch) {
	members, made := s.Chunk.Table.Ordered, 0
	constructed := func(c *Component) bool { return c.Init != nil && c.Kind == PerEntity }
	defer func() {
		if made >= 0 {
			w.undoSpawn(s, constructed, made)
		}
	}()
	for _, c := range members {
		for i := 0; constructed(c) && i < s.Len; i++ {
			c.Construct(c.At(s.Values(c), i))
			made++
		}
	}
	made = -1
}

// undoSpawn takes back the last rows of a table after a panic in a callback. It was run
// column by column on the members that called selects, and had made so many values.
func (w *World) undoSpawn(s Stretch, called func(*Component) bool, made int) {
	t := s.Chunk.Table
	defer func() {
		freeBuffersOf(t.Members, s)
		w.dropTail(t, s.Len)
	}()
	var runs []valueRun
	for _, c := range t.Ordered {
		if n := min(made, s.Len); called(c) && n > 0 {
			runs, made = append(runs, valueRun{Value{Of: c, Data: s.Values(c)}, n, nil}), made-n
		}
	}
	destroyRuns(runs)
}

func (w *World) spawnWithSlow(values []Value) (entity.Handle, error) {
	w.tidy()
	return w.spawnValues(w.TableOf(values), values, nil)
}

// spawnValues calls finish, if any, before the observers. Reserving may move
// the values if they lie in t; the caller sees to it that it does not.
func (w *World) spawnValues(t *Table, values []Value, finish func(*Chunk, int)) (entity.Handle, error) {
	if err := w.reserveOne(t); err != nil {
		return 0, err
	}
	var few [8]Claim
	claims := few[:0]
	for _, v := range values {
		var err error
		if claims, err = w.ClaimBuffers(claims, v, nil, true); err != nil {
			return 0, err
		}
	}
	e, ch, row := w.spawnRow(t)
	for _, v := range values {
		if v.Of.hasColumn() {
			claims = v.put(v.Of.Value(ch, row), claims)
		}
	}
	switchOff(values, Stretch{ch, row, 1})
	if finish != nil {
		finish(ch, row)
	}
	if t.special {
		w.notifyAll(OnAdd, t.Ordered, Stretch{ch, row, 1})
	}
	return e, nil
}

// SpawnN makes n entities in t, with those of the members switched off that ask for it. It calls init, if any, for each chunk's new rows
// while they are in cache, and then the observers.
func (w *World) SpawnN(t *Table, members []Value, n int, init func(ch *Chunk, start, end int)) error {
	if n > t.room() || n > w.Index.Room() {
		if err := w.reserveSpawn(t, n); err != nil {
			return err
		}
	}
	cold := init == nil && !t.special && int64(n)*t.rowBytes >= stream.Worthwhile
	if cold && w.Workers.Size() > 1 {
		defer t.prefault(n)()
	}
	for n > 0 {
		ch, start, count := w.addRows(t, n)
		w.Index.TakeRun(ch.Handles[start:start+count], ch.slot(start))
		ch.zeroRows(start, count, cold)
		switchOff(members, Stretch{ch, start, count})
		if t.special {
			w.constructRows(Stretch{ch, start, count})
		}
		if init != nil {
			w.initRows(init, Stretch{ch, start, count})
		}
		if t.special {
			w.notifyAll(OnAdd, t.Ordered, Stretch{ch, start, count})
		}
		n -= count
	}
	return nil
}

// prefault touches, on another goroutine, the untouched columns that n new rows will
// have. Their page faults take as long as making the handles, which goes on
// meanwhile, and would otherwise fall on the first pass.
//
// finish takes what is left from the other end, and then waits for one chunk at
// most. So a second core that is slow or busy cannot hold the caller up.
func (t *Table) prefault(n int) (finish func()) {
	const page = 4096
	chunks := slices.Clone(t.spares[max(0, len(t.spares)-n/t.Rows):])
	var claimed atomic.Int64
	touch := func(at, step int) {
		for ; claimed.Add(1) <= int64(len(chunks)); at += step {
			for ch, i := chunks[at], 0; ch.pristine && i < len(t.columns); i++ {
				for block, k := t.columns[i].Memory(ch.blocks[i], t.Rows), 0; k < len(block); k += page {
					block[k] = 0
				}
			}
		}
	}
	var helper sync.WaitGroup
	helper.Go(func() { touch(len(chunks)-1, -1) })
	return func() {
		touch(0, 1)
		helper.Wait()
	}
}

func (w *World) initRows(init func(ch *Chunk, start, end int), s Stretch) {
	w.Hold()
	defer w.Release()
	init(s.Chunk, s.Start, s.Start+s.Len)
	for _, c := range w.withBuffers {
		if c.Data(s.Chunk) != nil {
			c.Settle(s.Values(c), s.Len)
		}
	}
}

// SpawnOff is SpawnN of one entity.
func (w *World) SpawnOff(t *Table, members []Value) (entity.Handle, error) {
	e := w.Index.Next()
	return e, w.SpawnN(t, members, 1, nil)
}

package store

import "github.com/basalt/basalt/internal/entity"

// CloneEntity makes an entity like e, as the last of its siblings and without
// its children. It returns 0 if e is not alive.
func (w *World) CloneEntity(e entity.Handle) (clone entity.Handle, err error) {
	src, from := w.Locate(e)
	if src == nil {
		return 0, nil
	}
	t := src.Table
	w.CheckAttached("Clone")
	if err := w.reserveOne(t); err != nil {
		return 0, err
	}
	defer func() {
		for i := 0; clone == 0 && i < len(w.attached); i++ {
			w.attached[i].Unreserve()
		}
	}()
	for _, state := range w.attached {
		if err := state.ReserveClone(w.Index.Next(), e); err != nil {
			return 0, err
		}
	}
	var few [16]Value
	values := few[:0]
	for _, c := range t.columns {
		values = append(values, Value{Of: c.Component, Data: c.Value(src, from)})
		c.Settle(c.Value(src, from), 1)
	}
	defer w.announce()
	return w.spawnValues(t, values, func(ch *Chunk, row int) {
		for _, c := range t.Members {
			if c.Kind == PerEntity {
				c.Column(ch).copyOff(row, c.Column(src), from, 1)
			}
		}
		if links := w.Tree.find(ch.Handles[row]); links != nil {
			*links = Links{}
		}
		w.deepenRow(ch, row)
		w.Tree.link(ch.Handles[row], w.Tree.Of(e).Parent)
		w.Tree.moved(ch.Handles[row], w.Tree.Of(e).Parent)
		for _, state := range w.attached {
			state.CloneEntity(ch.Handles[row], e)
		}
	})
}

// deepenRow runs Clone on the last row of a table. After a panic the row is gone.
func (w *World) deepenRow(ch *Chunk, row int) {
	made := 0
	defer func() {
		if made >= 0 {
			w.undoSpawn(Stretch{ch, row, 1}, (*Component).cloned, made)
		}
	}()
	for _, c := range ch.Table.Ordered {
		if c.cloned() {
			c.Deepen(c.Value(ch, row))
			made++
		}
	}
	made = -1
}

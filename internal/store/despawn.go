package store

import (
	"slices"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/unwind"
)

// detach takes an entity out of all attached state and locals, unless that needs despawnSlow.
func (w *World) detach(e entity.Handle) (done bool) {
	for _, state := range w.loud {
		if state.CheckUnused("Despawn"); state.Holds(e) {
			return false
		}
	}
	for _, state := range w.quiet {
		state.Leave(e)
	}
	for _, l := range w.locals {
		l.Leave(e)
	}
	return true
}

// CheckAttached panics if a loop is under way over state that the named call may change.
func (w *World) CheckAttached(call string) {
	for _, state := range w.attached {
		state.CheckUnused(call)
	}
}

// Doom has entities despawned before the despawn that is under way returns.
func (w *World) Doom(entities []entity.Handle) { w.doomed = append(w.doomed, entities...) }

func (w *World) despawnSlow(e entity.Handle) {
	if len(w.attached) > 0 {
		w.CheckAttached("Despawn")
		defer w.finishDespawn()
		if ch, row := w.Locate(e); !ch.Table.special {
			w.despawnPlain(ch, row)
			return
		}
	}
	unwind.While(func() bool { return w.Index.At(uint32(e)) == e }, func() { w.despawnTree(e) })
}

// finishDespawn ends the doomed entities, with no recursion, and tells the observers of
// attached state.
func (w *World) finishDespawn() {
	defer w.announce()
	unwind.While(func() bool { return len(w.doomed) > 0 }, func() {
		for len(w.doomed) > 0 {
			last := len(w.doomed) - 1
			switch ch, row := w.Locate(w.doomed[last]); {
			case ch == nil:
				w.doomed = w.doomed[:last]
			case ch.Table.special:
				w.despawnTree(w.doomed[last])
			default:
				w.doomed = w.doomed[:last]
				w.despawnPlain(ch, row)
			}
		}
	})
}

// despawnPlain ends an entity that has attached state in a plain table. It runs no callback.
func (w *World) despawnPlain(ch *Chunk, row int) {
	w.dropAttached(ch.Handles[row : row+1])
	w.Despawn(ch.Handles[row]) // by the short path, now
}

// announce reaches every state even if an observer panics, as news that stayed queued would be
// told after some later change. It is unwind.Each without the closures, for Despawn's sake.
func (w *World) announce() {
	next := 0
	defer func() {
		for ; next < len(w.attached); next++ {
			unwind.IgnorePanic(w.attached[next].Announce)
		}
	}()
	for next < len(w.attached) {
		next++
		w.attached[next-1].Announce()
	}
}

// despawnTree despawns children before their parents, with no stack, so that
// any depth will do and the tree is sound whenever a callback runs.
func (w *World) despawnTree(root entity.Handle) {
	for e := root; ; {
		links := w.Tree.find(e)
		if links != nil && links.First != 0 {
			e = links.First
			continue
		}
		if e == root {
			w.despawnLeaf(e)
			return
		}
		parent := links.Parent
		w.despawnLeaf(e)
		e = parent
	}
}

func (w *World) despawnLeaf(e entity.Handle) {
	ch, row := w.Locate(e)
	defer func() {
		w.Tree.unlink(e)
		w.dropAttached(ch.Handles[row : row+1])
		w.Index.Release(e)
		w.erase(ch, row)
	}()
	w.depart(ch.Table.Ordered, ch, row)
}

func (w *World) dropAttached(entities []entity.Handle) {
	for _, state := range w.attached {
		state.Drop(entities)
	}
	for _, l := range w.locals {
		for _, e := range entities {
			l.Leave(e)
		}
	}
}

// DespawnTable ends every entity of t, and their descendants. It goes backwards, so that
// ids and blocks are handed out again in their old order.
func (w *World) DespawnTable(t *Table) {
	if len(w.attached) > 0 {
		w.CheckAttached("Despawn")
		defer w.finishDespawn()
	}
	if !t.special {
		for t.Rank != 0 {
			w.dropTail(t, t.tail.Len)
		}
		return
	}
	unwind.While(func() bool { return t.Rank != 0 }, func() {
		if t.Linked {
			w.despawnTree(t.tail.Handles[t.tail.Len-1])
		} else {
			w.despawnSpecialTail(t)
		}
	})
}

func (w *World) despawnSpecialTail(t *Table) {
	rows := Stretch{t.tail, 0, t.tail.Len}
	defer func() {
		if !slices.ContainsFunc(t.Members, (*Component).destroyed) {
			freeBuffersOf(t.Members, rows)
			w.dropTail(t, rows.Len)
			return
		}
		// One by one, so that no destructor finds an entity whose values are destroyed.
		unwind.Each(rows.Len, func(int) {
			defer w.dropTail(t, 1)
			w.destroyRow(t.Ordered, rows.Chunk, rows.Chunk.Len-1)
		})
	}()
	w.notifyAll(OnRemove, t.Ordered, rows)
}

// dropTail ends the last n entities of t's last chunk, with no regard for callbacks,
// buffers or hierarchies.
func (w *World) dropTail(t *Table, n int) {
	ch := t.tail
	doomed := ch.Handles[ch.Len-n : ch.Len]
	w.dropAttached(doomed)
	w.Tree.rowsMoved(t)
	w.Index.ReleaseRun(doomed)
	if ch.vacate(ch.Len - n); ch.Len == 0 {
		w.closeTail(t)
	} else {
		w.noteRows(ch)
	}
}

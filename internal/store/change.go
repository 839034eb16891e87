package store

import (
	"slices"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
)

// addTo gives the entity in a row a value of a per-entity component that it lacks.
func (w *World) addTo(e entity.Handle, ch *Chunk, row int, v Value) error {
	x := &v.Of.Adding
	if err := w.openEdge(x, ch.Table, v.Of); err != nil {
		return err
	}
	if x.to.special {
		return w.addSpecial(ch, row, x.to, v)
	}
	w.openChunk(x.to)
	w.Cross(e, ch, row, x, v.Data)
	return nil
}

// Remove takes c from e and reports whether it was there.
func (w *World) Remove(e entity.Handle, c *Component) (bool, error) {
	ch, row := w.Locate(e)
	if ch == nil {
		return false, nil
	}
	x := &c.Removing
	if !x.Open(ch) {
		if c.Data(ch) == nil {
			return false, nil
		}
		if err := w.openEdge(x, ch.Table, c); err != nil {
			return false, err
		}
		if ch.Table.special {
			w.removeMembers([]*Component{c}, ch, row, x.to)
			return true, nil
		}
		w.openChunk(x.to)
	}
	w.Cross(e, ch, row, x, nil)
	return true, nil
}

// openEdge points one of c's edges away from t, and makes room for a row there.
func (w *World) openEdge(x *Edge, t *Table, c *Component) error {
	if x.from != t {
		w.tidy()
		w.pointEdge(x, t, c)
	}
	if x.to.hasRoom() {
		return nil
	}
	return w.reserveRows(x.to, 1)
}

func (w *World) pointEdge(x *Edge, t *Table, c *Component) {
	wider := t
	if x == &c.Adding {
		wider = w.tableWith(t, Value{Of: c})
		*x = Edge{from: t, to: wider, step: 1, size: uintptr(c.Size)}
	} else {
		*x = Edge{from: t, to: w.tableWithout(t, c), step: -1}
	}
	for x.at < len(wider.columns) && wider.columns[x.at].Component != c {
		x.at++
	}
}

func (w *World) addSpecial(ch *Chunk, row int, dst *Table, v Value) error {
	var few [8]Claim
	claims, err := w.ClaimBuffers(few[:0], v, nil, true)
	if err != nil {
		return err
	}
	ch, row = w.relocate(ch, row, dst)
	v.put(v.Of.Value(ch, row), claims)
	w.notify(OnAdd, v.Of, Stretch{ch, row, 1})
	return nil
}

// overwrite replaces a row's value. It is a write, not a structural change.
func (w *World) overwrite(ch *Chunk, row int, v Value) error {
	c, p := v.Of, v.Of.Value(ch, row)
	var few [8]Claim
	claims, err := w.ClaimBuffers(few[:0], v, p, false)
	if err != nil {
		return err
	}
	c.stampWatched(ch)
	w.replace(p, v, claims)
	w.notify(OnSet, c, Stretch{ch, row, 1})
	return nil
}

func (w *World) replace(p unsafe.Pointer, v Value, claims []Claim) {
	defer func() {
		for _, f := range v.Of.Refs {
			if old := *f.In(p); !keeps(claims, old) {
				w.Heap.Free(old)
			}
		}
		v.put(p, claims)
	}()
	if c := v.Of; c.destroyed() {
		w.Hold()
		defer w.Release()
		w.Call(c.Destroy, c.Definition, c.Type, p)
	}
}

// Set adds or overwrites a per-entity or shared value, and reports whether e is alive.
// It calls Structural itself, as overwriting is no structural change.
func (w *World) Set(e entity.Handle, v Value) (bool, error) {
	ch, row := w.Locate(e)
	if ch == nil {
		return false, nil
	}
	c := v.Of
	if c.Adding.Open(ch) && !w.Busy() {
		w.Cross(e, ch, row, &c.Adding, v.Data)
		return true, nil
	}
	switch block := c.Data(ch); {
	case c.Kind == Shared:
		w.Structural("Set of a shared component")
		return true, w.regroup(ch, row, v)
	case block == nil:
		w.Structural("Set of a component that the entity lacks")
		return true, w.addTo(e, ch, row, v)
	case !c.Assignable:
		return true, w.overwrite(ch, row, v)
	case ch.Table.special:
		c.Copy(unsafe.Add(block, row*c.Size), v.Data, 1)
	default:
		CopyValue(unsafe.Add(block, row*c.Size), v.Data, uintptr(c.Size))
	}
	c.Stamp(ch)
	return true, nil
}

// SetOff is Set that also switches the component off, even if an observer panics.
func (w *World) SetOff(e entity.Handle, v Value) (alive bool, err error) {
	defer func() {
		if err == nil {
			v.Of.SwitchEntity(e, false)
		}
	}()
	return w.Set(e, v)
}

// regroup moves a row to the table with another shared value.
func (w *World) regroup(ch *Chunk, row int, v Value) error {
	w.tidy()
	dst := ch.Table
	if dst.Has(v.Of) {
		dst = w.tableWithout(dst, v.Of)
	}
	if dst = w.tableWith(dst, v); dst == ch.Table {
		return nil
	}
	err := w.reserveRows(dst, 1)
	if err == nil {
		w.relocate(ch, row, dst)
	}
	return err
}

func (w *World) removeMembers(members []*Component, ch *Chunk, row int, dst *Table) {
	defer w.relocate(ch, row, dst)
	w.depart(members, ch, row)
}

// Strip takes every component from e, which keeps its place in a hierarchy, and
// reports whether it is alive.
func (w *World) Strip(e entity.Handle) (bool, error) {
	ch, row := w.Locate(e)
	if ch == nil {
		return false, nil
	}
	w.tidy()
	members, kept := ch.Table.Ordered, []Value(nil)
	if ch.Table.Linked {
		members, kept = slices.DeleteFunc(slices.Clone(members), (*Component).Builtin), []Value{{Of: w.Tree.links}}
	}
	if len(members) == 0 {
		return true, nil
	}
	dst := w.TableOf(kept)
	err := w.reserveRows(dst, 1)
	if err == nil {
		w.removeMembers(members, ch, row, dst)
	}
	return true, err
}

// Package relation is the kind of state that is links between entities, each with a value.
// Links move no row, so changing them is a write and not a structural change.
package relation

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/schema"
	"github.com/basalt/basalt/internal/store"
	"github.com/basalt/basalt/simd"
)

// Kind is that of relations. A chunk is stamped when the links of one of its rows change.
var Kind = &store.Kind{
	Code: 5, Noun: "relation", Registrar: "RelationOf", EveryChunk: true,
	New: func(c *store.Component) store.State {
		return &Links{Of: c, lists: lists{arena: c.World.Arena, size: c.Size}}
	},
}

// Rules say how a relation behaves.
type Rules uint8

const (
	// OneTarget makes a new link replace the source's old one.
	OneTarget Rules = 1 << iota
	// Symmetric makes a link go both ways. It is stored the way that it was first made.
	Symmetric
	// Cascade despawns a source with its target.
	Cascade
)

// Links is one relation in one world.
type Links struct {
	Of *store.Component
	lists
	Rules Rules
	// ruled means that the Rules are set, by the program or by the world that this is a copy of.
	ruled bool
	count int
	// keeping means that room was reserved, so lists keep their blocks when they are emptied.
	keeping bool
	// Version changes with every link that is made or ended, and when memory moves.
	Version uint64

	// fetched keeps a load from being dropped, so that its cache miss overlaps with others.
	fetched uint64

	renamed [][2]entity.Handle // in a draft that is being imported; see Remap

	news
	walks
}

// Of returns the world's relation of a type. It panics if that has other rules, unless none
// are given.
func Of(w *store.World, t *schema.Type, rules Rules, loopFile string) *Links {
	r := w.Register(t, Kind).State.(*Links)
	r.named.Do(func() {
		if r.loopFile, r.workers = loopFile, w.Workers; !r.ruled {
			r.Rules, r.ruled = rules, true
		}
	})
	if rules != 0 && rules != r.Rules {
		panic(fmt.Sprintf("ecs: the relation %v exists with other options; give them all in the first call of RelationOf", t.Go))
	}
	return r
}

// Len returns the number of links.
func (r *Links) Len() int { return r.count }

func (r *Links) alive(e entity.Handle) bool {
	_, alive := r.Of.World.Index.Slot(e)
	return alive
}

// Sides returns the lists that make up an entity's links on one side.
func (r *Links) Sides(side Side) (first, last Side) {
	if r.Rules&Symmetric != 0 {
		return Out, In
	}
	return side, side
}

// Degree counts the links of any entity on one side.
func (r *Links) Degree(e entity.Handle, side Side) int {
	if !r.alive(e) {
		return 0
	}
	if r.Rules&Symmetric == 0 {
		return len(r.list(e, side))
	}
	n := len(r.list(e, Out)) + len(r.list(e, In))
	if r.find(e, Out, e) >= 0 {
		n--
	}
	return n
}

// First returns the other end of a live entity's first link on one side, or 0.
func (r *Links) First(e entity.Handle, side Side) entity.Handle {
	for side, last := r.Sides(side); side <= last; side++ {
		if others := r.list(e, side); len(others) > 0 {
			return others[0]
		}
	}
	return 0
}

// Pick returns the other end of a random link of any entity on one side, or 0.
func (r *Links) Pick(e entity.Handle, side Side, dice simd.Dice, id uint64) entity.Handle {
	n := r.Degree(e, side)
	if n == 0 {
		return 0
	}
	side, _ = r.Sides(side)
	first, k := r.list(e, side), dice.IntN(id, n)
	if k < len(first) {
		return first[k]
	}
	rest := r.list(e, In)
	if other := rest[k-len(first)]; other != e {
		return other
	}
	return rest[len(rest)-1] // in place of the link to itself, which is in both lists
}

// Others yields the other ends of a live entity's links on one side. In a symmetric relation
// a link to itself comes twice.
func (r *Links) Others(e entity.Handle, side Side) iter.Seq[entity.Handle] {
	return func(yield func(entity.Handle) bool) {
		for side, last := r.Sides(side); side <= last; side++ {
			for _, other := range r.list(e, side) {
				if !yield(other) {
					return
				}
			}
		}
	}
}

// locate returns how the link from a live entity to any other is stored: its source, and its
// place in that one's list, which is -1 if there is none.
func (r *Links) locate(a, b entity.Handle) (source entity.Handle, place int) {
	if place = r.find(a, Out, b); place >= 0 || r.Rules&Symmetric == 0 || r.find(a, In, b) < 0 {
		return a, place
	}
	return b, r.find(b, Out, a)
}

// Has reports whether a live entity has a link to any other.
func (r *Links) Has(a, b entity.Handle) bool {
	return r.find(a, Out, b) >= 0 || r.Rules&Symmetric != 0 && r.find(a, In, b) >= 0
}

// Data returns the address of a link's data, or nil if there is no such link.
func (r *Links) Data(a, b entity.Handle) unsafe.Pointer {
	if !r.alive(a) {
		return nil
	}
	source, place := r.locate(a, b)
	if place < 0 {
		return nil
	}
	return r.dataAt(source, place)
}

var noData uint64

func (r *Links) dataAt(source entity.Handle, place int) unsafe.Pointer {
	if r.size == 0 {
		return unsafe.Pointer(&noData)
	}
	return unsafe.Add(r.data(*r.head(source, Out)), place*r.size)
}

// Link makes or overwrites a link, and reports whether both entities are alive. data may be
// nil for zero, and must not lie in the relation.
func (r *Links) Link(a, b entity.Handle, data unsafe.Pointer) (bool, error) {
	if r.begin("Link"); r.covers(b) {
		r.fetched = *r.head(b, In)
	}
	if !r.alive(a) || !r.alive(b) {
		return false, nil
	}
	err := r.link(a, b, data)
	r.Announce()
	return true, err
}

func (r *Links) link(a, b entity.Handle, data unsafe.Pointer) error {
	if r.overwrite(a, b, data) {
		return nil
	}
	r.Version++
	if !r.hasRoom(a, Out) {
		if err := r.reserve(a, Out, r.roomFor(a, Out, 1)); err != nil {
			return err
		}
	}
	if !r.hasRoom(b, In) {
		if err := r.reserve(b, In, r.roomFor(b, In, 1)); err != nil {
			return err
		}
	}
	if r.Rules&OneTarget != 0 && (*r.head(a, Out) != 0 || r.Rules&Symmetric != 0) {
		kept := r.keeping
		r.keeping = true
		if r.cut(a, Out); r.Rules&Symmetric != 0 {
			r.cut(b, Out)
		}
		r.keeping = kept
	}
	r.push(r.head(a, Out), Out, b, data)
	r.push(r.head(b, In), In, a, nil)
	r.count++
	r.changed(Linked, a, b, data)
	return nil
}

// roomFor returns the room that a list needs to take more links.
func (r *Links) roomFor(e entity.Handle, side Side, more int) int {
	if r.Rules&OneTarget != 0 && (side == Out || r.Rules&Symmetric != 0) {
		return 1
	}
	return len(r.list(e, side)) + more
}

func (r *Links) overwrite(a, b entity.Handle, data unsafe.Pointer) bool {
	source, place := r.locate(a, b)
	if place >= 0 && r.size > 0 {
		r.setData(*r.head(source, Out), place, data)
		r.stamp(a, b)
	}
	return place >= 0
}

// changed follows the making or ending of a link.
func (r *Links) changed(how Change, a, b entity.Handle, data unsafe.Pointer) {
	if r.Version++; r.Of.Clock != 0 {
		r.stamp(a, b)
	}
	if len(r.observers[how]) > 0 {
		r.note(how, a, b, data)
	}
}

func (r *Links) stamp(a, b entity.Handle) {
	for _, e := range [...]entity.Handle{a, b} {
		if ch, _ := r.Of.World.Locate(e); ch != nil && r.Of.Clock != 0 {
			r.Of.Stamp(ch)
		}
	}
}

// Unlink ends a link, and reports whether there was one.
func (r *Links) Unlink(a, b entity.Handle) bool {
	r.begin("Unlink")
	found := r.unlink(a, b)
	r.Announce()
	return found
}

func (r *Links) unlink(a, b entity.Handle) bool {
	if !r.alive(a) {
		return false
	}
	source, place := r.locate(a, b)
	if place < 0 {
		return false
	}
	if source != a {
		b = a
	}
	r.count--
	r.changed(Unlinked, source, b, r.dataAt(source, place))
	r.take(source, Out, place)
	r.take(b, In, r.find(b, In, source))
	return true
}

func (r *Links) take(e entity.Handle, side Side, place int) {
	head := r.head(e, side)
	if r.remove(head, side, place); *head>>32&MaxDegree == 0 && !r.keeping {
		r.release(head, side)
	}
}

// cut ends a live entity's links on one side, and returns how many there were.
func (r *Links) cut(e entity.Handle, side Side) (n int) {
	for side, last := r.Sides(side); side <= last && r.covers(e); side++ {
		n += r.cutList(e, side)
	}
	return n
}

func (r *Links) cutList(e entity.Handle, side Side) int {
	head := r.head(e, side)
	others := r.items(head)
	for i, other := range others {
		place := r.find(other, In-side, e)
		if side == Out {
			r.changed(Unlinked, e, other, r.dataAt(e, i))
		} else {
			r.changed(Unlinked, other, e, r.dataAt(other, place))
		}
		r.take(other, In-side, place)
	}
	if r.count -= len(others); *head >= inBlock && r.keeping {
		*head &^= MaxDegree << 32
		clear(r.table(*head, side))
	} else {
		r.release(head, side)
	}
	return len(others)
}

// All returns a world's relations, by name.
func All(w *store.World) (all []*Links) {
	for _, c := range w.Components() {
		if r, ok := c.State.(*Links); ok {
			all = append(all, r)
		}
	}
	slices.SortStableFunc(all, func(a, b *Links) int { return cmp.Compare(a.Of.Label(), b.Of.Label()) })
	return all
}

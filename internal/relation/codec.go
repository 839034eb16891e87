package relation

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/store"
)

// Encode lists entities with both their lists, by index. A delta has only those whose lists
// differ from the base's. An export has only the links with both ends in it.
func (r *Links) Encode(e store.Encoder, base store.State) {
	e.Number(uint64(r.Rules & Symmetric / Symmetric))
	old, _ := base.(*Links)
	heads, previous := len(r.heads), uint32(0)
	if old != nil {
		heads = max(heads, len(old.heads))
	}
	for i := range uint32(heads / 2) {
		index := entity.Handle(i)
		if old != nil && r.sameLists(old, index) || old == nil && len(r.list(index, Out))+len(r.list(index, In)) == 0 {
			continue
		}
		if old == nil && !e.Includes(r.Of.World.Index.At(i)) {
			continue
		}
		e.Number(uint64(i - previous))
		previous = i
		r.encodeList(e, index, Out)
		r.encodeList(e, index, In)
	}
	e.Number(0)
}

func (r *Links) sameLists(old *Links, e entity.Handle) bool {
	targets := r.list(e, Out)
	if !slices.Equal(targets, old.list(e, Out)) || !slices.Equal(r.list(e, In), old.list(e, In)) {
		return false
	}
	return r.size == 0 || len(targets) == 0 ||
		bytes.Equal(r.Of.Memory(r.TargetData(e), len(targets)), r.Of.Memory(old.TargetData(e), len(targets))) ||
		bytes.Equal(r.Of.Pack(nil, r.TargetData(e), len(targets)), r.Of.Pack(nil, old.TargetData(e), len(targets)))
}

func (r *Links) encodeList(e store.Encoder, owner entity.Handle, side Side) {
	others, n := r.list(owner, side), 0
	for _, other := range others {
		if e.Includes(other) {
			n++
		}
	}
	e.Number(uint64(n))
	for i, other := range others {
		if n == len(others) || e.Includes(other) {
			if e.Number(uint64(uint32(other))); side == Out {
				e.Values(r.dataAt(owner, i), 1)
			}
		}
	}
}

// Decode takes each index to mean the entity that has it in the draft.
func (r *Links) Decode(d store.Decoder, base store.State) {
	own := d.Current().(*Links)
	symmetric := Rules(d.Count("whether a relation is symmetric", 0, 1)) * Symmetric
	if r.Rules = own.Rules; symmetric != r.Rules&Symmetric {
		d.Check(fmt.Errorf("ecs: the relation %v is symmetric in the data or in this world, and not in both", r.Of.Go))
	}
	old, _ := base.(*Links)
	data, kept := r.Of.Alloc(1), 0
	keepUpTo := func(end int) {
		for ; old != nil && kept < min(2*end, len(old.heads)); kept++ {
			d.Check(r.copyList(entity.Handle(kept/2), Side(kept&1), &old.lists, &old.heads[kept]))
		}
	}
	for index := 0; ; kept = 2*index + 2 {
		step := d.Count("the distance to a linked entity", 0, entity.Max-index)
		if index += step; step == 0 {
			break
		}
		keepUpTo(index)
		// A delta also empties the lists of entities that have ended.
		e := d.Entity(uint32(index))
		r.decodeList(d, e, Out, data)
		r.decodeList(d, e, In, data)
	}
	keepUpTo(math.MaxInt / 2)
	for i := 0; i < len(r.heads); i += 2 {
		r.count += len(r.items(&r.heads[i]))
	}
	if err := r.Audit(); err != nil {
		d.Corrupt("%w", err)
	}
}

func (r *Links) decodeList(d store.Decoder, e entity.Handle, side Side, data unsafe.Pointer) {
	n := d.Count("a number of links", 0, MaxDegree)
	for i := range n {
		other := d.Entity(uint32(d.Count("a linked entity's index", 1, entity.Max)))
		if side == Out {
			d.Values(data, 1)
		}
		if e == 0 || other == 0 || r.find(e, side, other) >= 0 {
			d.Corrupt("a link in %v is there twice, or its entity is not", r.Of.Go)
		}
		if !r.covers(e) || i >= r.capacity(*r.head(e, side), side) { // memory follows the links that arrive
			d.Check(r.reserve(e, side, min(n, max(longest, 2*i))))
		}
		r.push(r.head(e, side), side, other, data)
	}
}

// Remap leaves each list under its index in the draft. Absorb puts it under the new one.
func (r *Links) Remap(own, stored func(entity.Handle) entity.Handle) {
	for e := range r.linked {
		r.renamed = append(r.renamed, [2]entity.Handle{e, own(e)})
	}
	for _, names := range r.renamed {
		for side := Out; side <= In; side++ {
			others := r.List(names[0], side)
			for i, other := range others {
				others[i] = own(other)
				for j := 0; side == Out && j < len(r.Of.Entities); j++ {
					field := (*entity.Handle)(unsafe.Add(r.dataAt(names[0], i), r.Of.Entities[j]))
					*field = stored(*field)
				}
			}
		}
	}
}

func (r *Links) ReserveAbsorb(draft store.State) error {
	from := draft.(*Links)
	r.Version++
	for _, names := range from.renamed {
		for side := Out; side <= In; side++ {
			if err := r.reserve(names[1], side, len(from.List(names[0], side))); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Links) Absorb(draft store.State) {
	from := draft.(*Links)
	for _, names := range from.renamed {
		for side := Out; side <= In; side++ {
			_ = r.copyList(names[1], side, &from.lists, from.head(names[0], side)) // it has the room
		}
		for i, target := range r.List(names[1], Out) {
			r.changed(Linked, names[1], target, r.dataAt(names[1], i))
		}
	}
	r.count += from.count
}

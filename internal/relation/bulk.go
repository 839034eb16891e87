package relation

import (
	"iter"
	"maps"
	"slices"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/stream"
)

// Pairs yields the links that are about to be made, as source and target. Either may be an
// entity that is about to be spawned.
type Pairs = iter.Seq2[entity.Handle, entity.Handle]

// ReserveLinks makes room for about n links, for Add.
func (r *Links) ReserveLinks(n int, pairs Pairs) error {
	r.Version++
	// How many more each list gets, by the place of its head.
	var dense []int32
	var sparse map[int]int32
	if used := r.Of.World.Index.Used(); n > used/16 {
		dense = make([]int32, 2*used)
	}
	more := func(e entity.Handle, side Side, add int32) int32 {
		i := 2*int(uint32(e)) + int(side)
		if i < len(dense) {
			dense[i] += add
			return dense[i]
		}
		if sparse == nil {
			sparse = map[int]int32{}
		}
		sparse[i] += add
		return sparse[i]
	}
	for a, b := range pairs {
		more(a, Out, 1)
		more(b, In, 1)
	}
	for i, count := range dense { // in order, so that neighbours' lists are neighbours
		if e, side := entity.Handle(i/2), Side(i&1); count > 0 {
			if err := r.reserve(e, side, r.roomFor(e, side, int(count))); err != nil {
				return err
			}
		}
	}
	for _, i := range slices.Sorted(maps.Keys(sparse)) {
		e, side := entity.Handle(i/2), Side(i&1)
		if err := r.reserve(e, side, r.roomFor(e, side, int(sparse[i]))); err != nil {
			return err
		}
	}
	return nil
}

// Add is Link between live entities, for a link that was reserved. Announce must follow. It
// panics if a callback has used up the room since, and there is no memory for more.
func (r *Links) Add(a, b entity.Handle, data unsafe.Pointer) {
	if err := r.link(a, b, data); err != nil {
		panic(err)
	}
}

// LinkPairs is Link for each pair, or for none if memory runs out. It returns how many pairs
// were alive. data is nil, or holds a value for each.
func (r *Links) LinkPairs(sources, targets []entity.Handle, data unsafe.Pointer) (n int, err error) {
	r.begin("LinkPairs")
	err = r.ReserveLinks(len(sources), func(yield func(a, b entity.Handle) bool) {
		for i, a := range sources {
			if r.alive(a) && r.alive(targets[i]) {
				yield(a, targets[i])
			}
		}
	})
	for i := 0; i < len(sources) && err == nil; i++ {
		if i%Ahead == 0 {
			r.fetchTargets(targets[i:])
		}
		if a, b := sources[i], targets[i]; r.alive(a) && r.alive(b) {
			if n++; data == nil {
				r.Add(a, b, nil)
			} else {
				r.Add(a, b, r.Of.At(data, i))
			}
		}
	}
	r.Announce()
	return n, err
}

// fetchTargets starts to load what linking to the coming targets needs: the records and heads of
// the later ones, and the lists of those whose heads were asked for the time before.
func (r *Links) fetchTargets(targets []entity.Handle) {
	if len(r.words) < cachedWords || len(targets) < 3*Ahead {
		return
	}
	address := func(words []uint64, i uint64) uint64 {
		return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(words)))) + 8*i
	}
	var lines [3 * Ahead]uint64
	for i := range Ahead {
		if e := targets[Ahead+i]; r.covers(e) {
			head := *r.head(e, In)
			lines[3*i] = address(r.words, (uint64(uint32(head))+head>>32&MaxDegree)&-(head>>63))
		}
		index := uint64(uint32(targets[2*Ahead+i]))
		lines[3*i+1], lines[3*i+2] = address(r.heads, 2*index+1), address(r.Of.World.Index.Records, index)
	}
	stream.Prefetch(lines[:])
}

// UnlinkPairs is Unlink for each pair, and returns how many were linked.
func (r *Links) UnlinkPairs(sources, targets []entity.Handle) (n int) {
	r.begin("UnlinkPairs")
	for i, a := range sources {
		if r.unlink(a, targets[i]) {
			n++
		}
	}
	r.Announce()
	return n
}

// Cut ends the links on one side of each of the entities, and returns how many there were.
func (r *Links) Cut(entities []entity.Handle, side Side) (n int) {
	r.begin([...]string{Out: "UnlinkFrom", In: "UnlinkTo"}[side])
	for _, e := range entities {
		if r.alive(e) {
			n += r.cut(e, side)
		}
	}
	r.Announce()
	return n
}

// Retarget makes the links to one entity lead to another, and returns how many there were.
func (r *Links) Retarget(old, target entity.Handle) (int, error) {
	r.begin("Retarget")
	if !r.alive(old) || !r.alive(target) || old == target {
		return 0, nil
	}
	sources, data := r.Gather(old, In)
	if err := r.ReserveLinks(len(sources), func(yield func(a, b entity.Handle) bool) {
		for _, a := range sources {
			yield(a, target)
		}
	}); err != nil {
		return 0, err
	}
	r.keeping = true
	r.cut(old, In)
	for i, a := range sources {
		r.Add(a, target, r.Of.At(data, i))
	}
	r.keeping = false
	for side, last := r.Sides(In); side <= last && r.covers(old); side++ {
		if len(r.list(old, side)) == 0 {
			r.release(r.head(old, side), side)
		}
	}
	r.Announce()
	return len(sources), nil
}

// Gather returns a copy of a live entity's links on one side: their other ends and their data.
func (r *Links) Gather(e entity.Handle, side Side) (others []entity.Handle, data unsafe.Pointer) {
	self := false
	for other := range r.Others(e, side) {
		if other != e || !self {
			others, self = append(others, other), self || other == e
		}
	}
	if len(others) == 0 {
		return nil, nil
	}
	data = r.Of.Alloc(len(others))
	for i, other := range others {
		if side == Out {
			r.Of.Copy(r.Of.At(data, i), r.Data(e, other), 1)
		} else {
			r.Of.Copy(r.Of.At(data, i), r.Data(other, e), 1)
		}
	}
	return others, data
}

// Targets stores the first target of each of some live entities, or 0.
func (r *Links) Targets(dst, entities []entity.Handle) {
	heads, symmetric := r.heads, r.Rules&Symmetric != 0
	for i, e := range entities {
		var head uint64
		if at := 2 * uint(uint32(e)); at < uint(len(heads)) {
			head = heads[at]
		}
		if dst[i] = entity.Handle(head); head >= inBlock || symmetric {
			dst[i] = r.First(e, Out)
		}
	}
}

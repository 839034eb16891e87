package relation

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/store"
)

// This file makes Links a store.EntityState.

func (r *Links) Values() (unsafe.Pointer, int) { return nil, 0 }
func (r *Links) Start()                        {}
func (r *Links) Close()                        {}
func (r *Links) Unreserve()                    {} // the room stays, as that of links that have ended does
func (r *Links) InUse() bool                   { return r.count > 0 }

// Reset follows the despawn of every entity.
func (r *Links) Reset() {
	if r.count == 0 {
		clear(r.heads)
		r.space = space{}
	}
}

func (r *Links) Shrink() {
	r.compact()
	r.Version, r.log = r.Version+1, nil
}

func (r *Links) Clear() {
	r.close()
	r.Version, r.count = r.Version+1, 0
}

func (r *Links) Reserve(src store.State) error {
	from := src.(*Links)
	if r.ruled && from.count > 0 && (r.Rules^from.Rules)&(Symmetric|OneTarget) != 0 {
		return fmt.Errorf("ecs: the relation %v has other options in the snapshot than in this world", r.Of.Go)
	}
	r.Version++
	return cmp.Or(r.grow(&r.heads, int64(len(from.heads))), r.grow(&r.words, int64(min(from.top+1, len(from.words)))))
}

func (r *Links) CopyFrom(src store.State) {
	from := src.(*Links)
	if !r.ruled {
		r.Rules, r.ruled = from.Rules, from.ruled
	}
	clear(r.heads[copy(r.heads, from.heads):])
	copy(r.words, from.words[:from.top])
	r.space, r.count, r.Version = from.space, from.count, r.Version+1
}

func (r *Links) Adopt(draft store.State) {
	r.Clear()
	r.lists, r.count = draft.(*Links).lists, draft.(*Links).count
}

// linked yields the entities that have a link, by index.
func (r *Links) linked(yield func(entity.Handle) bool) {
	for i := 0; i < len(r.heads); i += 2 {
		if len(r.items(&r.heads[i]))+len(r.items(&r.heads[i+1])) > 0 && !yield(r.Of.World.Index.At(uint32(i/2))) {
			return
		}
	}
}

func (r *Links) Hash(h store.Hasher) bool {
	const piece = 2048
	words, data := make([]uint64, 0, piece), []byte(nil)
	flush := func() {
		h.Bytes(bytesOf(words))
		if len(data) > 0 {
			h.Values(unsafe.Pointer(&data[0]), len(data)/r.size)
		}
		words, data = words[:0], data[:0]
	}
	for e := range r.linked {
		targets, sources := r.List(e, Out), r.List(e, In)
		words = append(words, uint64(e), uint64(len(targets))<<32|uint64(len(sources)))
		for _, list := range [...][]entity.Handle{targets, sources} {
			words = append(words, unsafe.Slice((*uint64)(unsafe.SliceData(list)), len(list))...)
		}
		if r.size > 0 && len(targets) > 0 {
			data = append(data, r.Of.Memory(r.TargetData(e), len(targets))...)
		}
		if len(words) > piece*3/4 {
			flush()
		}
	}
	flush()
	return r.InUse()
}

func (r *Links) Diff(other store.State, c store.Comparer) *store.Difference {
	theirs := other.(*Links)
	for i := range uint32(max(len(r.heads), len(theirs.heads)) / 2) {
		for side, name := range [...]string{Out: "targets", In: "sources"} {
			own, others := r.list(entity.Handle(i), Side(side)), theirs.list(entity.Handle(i), Side(side))
			if !slices.Equal(own, others) {
				return &store.Difference{Entity: r.Of.World.Index.At(i), Detail: fmt.Sprintf("the %s %s against %s", name, text(own), text(others))}
			}
			if Side(side) == Out && r.size > 0 && len(own) > 0 {
				if j, found := c.Values(r.TargetData(entity.Handle(i)), theirs.TargetData(entity.Handle(i)), len(own)); found != nil {
					found.Entity, found.Detail = r.Of.World.Index.At(i), fmt.Sprintf("in the link to %s, %s", own[j].Text(), found.Detail)
					return found
				}
			}
		}
	}
	return nil
}

func text(list []entity.Handle) string {
	const most = 8
	var names []string
	for _, e := range list[:min(len(list), most)] {
		names = append(names, e.Text())
	}
	if len(list) > most {
		names = append(names, fmt.Sprintf("and %d more", len(list)-most))
	}
	return fmt.Sprint(names)
}

// Audit checks that each link is between live entities, once in each of their lists, and
// within the rules.
func (r *Links) Audit() error {
	var count [2]int
	for i := range r.heads {
		others, side := r.items(&r.heads[i]), Side(i&1)
		if len(others) == 0 {
			continue
		}
		e := r.Of.World.Index.At(uint32(i / 2))
		for place, other := range others {
			if !r.alive(e) || !r.alive(other) || r.find(e, side, other) != place || r.find(other, In-side, e) < 0 {
				return fmt.Errorf("a link of %s and %s in %v is there twice, has one end, or has a dead one", e.Text(), other.Text(), r.Of.Go)
			}
			if r.Rules&Symmetric != 0 && other != e && r.find(e, In-side, other) >= 0 {
				return fmt.Errorf("%s and %s are linked twice in the symmetric %v", e.Text(), other.Text(), r.Of.Go)
			}
		}
		if count[side] += len(others); r.Rules&OneTarget != 0 && r.Degree(e, Out) > 1 {
			return fmt.Errorf("%s has several targets in %v, which allows one", e.Text(), r.Of.Go)
		}
	}
	if count != [2]int{r.count, r.count} {
		return fmt.Errorf("%v has %d links, and lists %d", r.Of.Go, r.count, count)
	}
	return nil
}

func (r *Links) Holds(e entity.Handle) bool {
	return r.covers(e) && *r.head(e, Out)|*r.head(e, In) != 0
}

func (r *Links) Drop(entities []entity.Handle) {
	for _, e := range entities {
		if !r.Holds(e) {
			continue
		}
		for side, last := r.Sides(In); side <= last && r.Rules&Cascade != 0; side++ {
			r.Of.World.Doom(r.List(e, side))
		}
		r.cutList(e, Out)
		r.cutList(e, In)
	}
}

// Exclusive reports whether each entity has at most one partner.
func (r *Links) Exclusive() bool { return r.Rules&(Symmetric|OneTarget) == Symmetric|OneTarget }

// Stores reports whether a live entity has a link that is stored with it as the source.
func (r *Links) Stores(a, b entity.Handle) bool { return r.find(a, Out, b) >= 0 }

// copied returns the links that a copy of a live entity gets: their targets and their data.
// It gets none that would take a partner away from the original.
func (r *Links) copied(e entity.Handle) ([]entity.Handle, unsafe.Pointer) {
	if r.Exclusive() && r.First(e, Out) != e {
		return nil, nil
	}
	return r.Gather(e, Out)
}

func (r *Links) ReserveClone(clone, original entity.Handle) error {
	targets, _ := r.copied(original)
	if len(targets) == 0 {
		return nil
	}
	return r.ReserveLinks(len(targets), func(yield func(a, b entity.Handle) bool) {
		for _, target := range targets {
			yield(clone, insteadOf(original, clone, target))
		}
	})
}

func insteadOf(original, clone, e entity.Handle) entity.Handle {
	if e == original {
		return clone
	}
	return e
}

func (r *Links) CloneEntity(clone, original entity.Handle) {
	targets, data := r.copied(original)
	for i, target := range targets {
		r.Add(clone, insteadOf(original, clone, target), r.Of.At(data, i))
	}
}

package ecs

import (
	"fmt"
	"maps"
	"slices"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/store"
)

// Labels is a kind of state that the store knows nothing of: a number for some entities.
// It is all that docs/architecture.md says a new kind needs.
type Labels struct {
	store.Defaults
	of map[entity.Handle]uint64
}

var labelKind = &store.Kind{
	Code: 1000, Noun: "label", Registrar: "LabelsOf",
	New: func(*store.Component) store.State { return &Labels{of: map[entity.Handle]uint64{}} },
}

func init() { kinds = append(kinds, labelKind) }

func LabelsOf(w *World) *Labels { return register[uint64](w, labelKind).Of.State.(*Labels) }

func (l *Labels) Set(e Entity, label uint64) { l.of[entity.Handle(e)] = label }
func (l *Labels) Get(e Entity) uint64        { return l.of[entity.Handle(e)] }
func (l *Labels) Len() int                   { return len(l.of) }

func (l *Labels) Clear()                   { clear(l.of) }
func (l *Labels) InUse() bool              { return len(l.of) > 0 }
func (l *Labels) CopyFrom(src store.State) { l.of = maps.Clone(src.(*Labels).of) }
func (l *Labels) Adopt(draft store.State)  { l.of = draft.(*Labels).of }
func (l *Labels) Absorb(draft store.State) { maps.Copy(l.of, draft.(*Labels).of) }

func (l *Labels) ReserveAbsorb(store.State) error       { return nil }
func (l *Labels) ReserveClone(_, _ entity.Handle) error { return nil }
func (l *Labels) CheckUnused(string)                    {}
func (l *Labels) Announce()                             {}
func (l *Labels) Holds(e entity.Handle) bool            { return l.of[e] != 0 }

func (l *Labels) Hash(h store.Hasher) bool {
	h.Bytes(fmt.Append(nil, l.of))
	return l.InUse()
}

func (l *Labels) Diff(other store.State, _ store.Comparer) *store.Difference {
	if maps.Equal(l.of, other.(*Labels).of) {
		return nil
	}
	return &store.Difference{Detail: "the labels differ"}
}

func (l *Labels) Encode(e store.Encoder, _ store.State) {
	for _, h := range slices.Sorted(maps.Keys(l.of)) {
		if e.Includes(h) {
			e.Number(uint64(uint32(h)))
			e.Number(l.of[h])
		}
	}
	e.Number(0)
}

func (l *Labels) Decode(d store.Decoder, _ store.State) {
	for h := d.Number(); h != 0; h = d.Number() {
		l.of[d.Entity(uint32(h))] = d.Number()
	}
}

func (l *Labels) Drop(entities []entity.Handle) {
	for _, e := range entities {
		delete(l.of, e)
	}
}

func (l *Labels) CloneEntity(clone, original entity.Handle) {
	if label, ok := l.of[original]; ok {
		l.of[clone] = label
	}
}

func (l *Labels) Remap(to, _ func(entity.Handle) entity.Handle) {
	remapped := map[entity.Handle]uint64{}
	for e, label := range l.of {
		remapped[to(e)] = label
	}
	l.of = remapped
}

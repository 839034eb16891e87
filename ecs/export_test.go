package ecs

import (
	"strconv"

	"github.com/basalt/basalt/internal/entity"
)

// Audit checks the storage's invariants.
func (w *World) Audit() error { return w.store.Audit() }

// ArchetypeOf names the table of a live entity.
func (w *World) ArchetypeOf(e Entity) string {
	ch, _ := w.store.Locate(entity.Handle(e))
	return strconv.FormatUint(ch.Table.Rank, 10)
}

// Size counts the entities in the index.
func (x *Index[K]) Size() (n int) {
	for key := range x.byKey {
		n += x.Count(key)
	}
	return n
}

package ecs

import (
	"iter"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/store"
)

// ErrCycle refuses to make an entity its own ancestor.
var ErrCycle = store.ErrCycle

// SetParent makes child the last child of parent, or a root if parent is 0.
// Despawning an entity despawns its descendants. It is a structural change.
//
// ok is false if either entity is dead. The error is [ErrCycle], or one for lack
// of memory. In each of those cases nothing changes.
func (w *World) SetParent(child, parent Entity) (ok bool, err error) {
	w.store.Structural("SetParent")
	ok, err = w.store.Tree.SetParent(entity.Handle(child), entity.Handle(parent))
	return ok && err == nil, err
}

// Parent returns the parent of e, or 0.
func (w *World) Parent(e Entity) Entity {
	w.store.CheckOpen()
	return Entity(w.store.Tree.Of(entity.Handle(e)).Parent)
}

// Children yields the children of e, in the order that they became so.
func (w *World) Children(e Entity) iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		w.store.Hold()
		defer w.store.Release()
		for child := w.store.Tree.Of(entity.Handle(e)).First; child != 0 && yield(Entity(child)); {
			child = w.store.Tree.Of(child).Next
		}
	}
}

// Descendants yields everything below e, depth first, each parent before its
// children.
func (w *World) Descendants(e Entity) iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		w.store.Hold()
		defer w.store.Release()
		root := entity.Handle(e)
		for next := w.store.Tree.Successor(root, root); next != 0 && yield(Entity(next)); {
			next = w.store.Tree.Successor(root, next)
		}
	}
}

// ParentsFirst yields each match with its parent, or 0, after any of its
// ancestors that match. It is not a pass for [Changed]. To hand values down, [ByDepth] is
// faster.
func (q *Query) ParentsFirst() iter.Seq2[Entity, Entity] {
	return func(yield func(e, parent Entity) bool) {
		q.query.Hold()
		defer q.query.Unhold()
		q.query.ParentsFirst(func(e, parent entity.Handle) bool { return yield(Entity(e), Entity(parent)) })
	}
}

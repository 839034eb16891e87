package ecs

import (
	"iter"
	"runtime"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/invariants"
	"github.com/basalt/basalt/internal/relation"
)

// Package relation knows that a loop over links is under way by this file in the call stack,
// so only the iterators belong here.

var linkLoopFile = func() string {
	_, file, _, _ := runtime.Caller(0)
	return file
}()

// From yields the targets of an entity, each with a pointer to its link's value. The pointer
// is valid until the relation next changes, and a system that writes through it declares so.
//
// Links come in the order they were made, except that the last takes the place of one that
// ends. In a symmetric relation, those made from the entity come before those made to it.
func (r Relation[T]) From(source Entity) iter.Seq2[Entity, *T] { return r.walk(source, relation.Out) }

// To is [Relation.From] for the sources of the links to an entity. If T has a size, it is
// slower, as each value lies with its source.
func (r Relation[T]) To(target Entity) iter.Seq2[Entity, *T] { return r.walk(target, relation.In) }

func (r Relation[T]) walk(of Entity, side relation.Side) iter.Seq2[Entity, *T] {
	return func(yield func(Entity, *T) bool) {
		links, e := r.links, entity.Handle(of)
		if invariants.Debug || !links.Live(e) {
			if !r.use(false).Live(e) {
				return
			}
		}
		if e%relation.Ahead == 0 {
			links.FetchAhead(e, side)
		}
		flagged, version := beginWalk(links), links.Version
		side, last := sidesOf(links, side)
	sides:
		for seen := entity.Handle(0); ; side, seen = side+1, e { // a link to itself is on both sides
			for i, other := range links.List(e, side) {
				if other == seen {
					continue
				}
				var data *T
				if size := unsafe.Sizeof(*data); size == 0 {
					data = (*T)(unsafe.Pointer(links)) // any address will do
				} else if side == relation.Out {
					data = (*T)(unsafe.Add(targetData(links, e), uintptr(i)*size))
				} else {
					data = (*T)(links.SourceData(other, e))
				}
				more := yield(Entity(other), data)
				if links.Version != version {
					panic(relation.ErrChanged)
				}
				if !more {
					break sides
				}
			}
			if side == last {
				break
			}
		}
		if flagged {
			endWalk(links)
		}
	}
}

// Generic code is compiled in the user's package, which can inline a function of package
// relation only if this package has done so.

func beginWalk(links *relation.Links) bool { return links.BeginWalk() }
func endWalk(links *relation.Links)        { links.EndWalk() }

func sidesOf(links *relation.Links, side relation.Side) (first, last relation.Side) {
	return links.Sides(side)
}

func targetData(links *relation.Links, e entity.Handle) unsafe.Pointer { return links.TargetData(e) }

package ecs

import (
	"fmt"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/relation"
	"github.com/basalt/basalt/internal/store"
	"github.com/basalt/basalt/simd"
)

// Relation is the handle of a world's links of one type. A link goes from a source entity to
// a target, carries a pointer-free value, and ends when either entity does. Two entities have
// at most one link each way.
//
// Links move no row, so changing them is a write to the relation and not a structural change.
// It panics inside a loop over the relation's links, a pass that matches by it, or one of its
// observers: use [Relation.QueueLink] and [Relation.QueueUnlink] there.
//
// As a [Term] the handle matches the entities that have a link to some target.
type Relation[T any] struct {
	_     only[Relation[T]]
	links *relation.Links
}

// RelationOption is a rule for [RelationOf].
type RelationOption struct{ rules relation.Rules }

// OneTarget gives each source at most one target: a new link replaces its old one.
func OneTarget() RelationOption { return RelationOption{relation.OneTarget} }

// Symmetric makes each link go both ways, with one value. With [OneTarget], entities form pairs.
func Symmetric() RelationOption { return RelationOption{relation.Symmetric} }

// DespawnWithTarget despawns an entity when any of its targets is despawned, just after it.
// Chains may have any length, and cycles.
func DespawnWithTarget() RelationOption { return RelationOption{relation.Cascade} }

// RelationOf returns the world's relation whose links carry a T, which may be an empty struct.
// The first call sets the options. A later one may leave them out, and panics if it has others.
func RelationOf[T any](w *World, options ...RelationOption) Relation[T] {
	var rules relation.Rules
	for _, option := range options {
		rules |= option.rules
	}
	return Relation[T]{links: relation.Of(w.store, typeOf[T](), rules, linkLoopFile)}
}

// HasOption reports whether the relation was made with an option.
func (r Relation[T]) HasOption(option RelationOption) bool {
	return r.use(false).Rules&option.rules != 0
}

func (r Relation[T]) storage() *store.View {
	if r.links == nil {
		return nil
	}
	return &r.links.Of.View
}

// use returns the links of an open world.
func (r Relation[T]) use(write bool) *relation.Links {
	open(r.storage()).Touch(write)
	return r.links
}

// Link makes a link, or overwrites its value, and reports whether both entities are alive.
func (r Relation[T]) Link(source, target Entity, data T) bool {
	return must(r.use(true).Link(entity.Handle(source), entity.Handle(target), hide(unsafe.Pointer(&data))))
}

// PickSource returns one of the entities that link to a target, each as likely as any other, or 0.
func (r Relation[T]) PickSource(target Entity, dice simd.Dice, id uint64) Entity {
	return Entity(r.use(false).Pick(entity.Handle(target), relation.In, dice, id))
}

// PickTarget is [Relation.PickSource] for the entities that a source links to.
func (r Relation[T]) PickTarget(source Entity, dice simd.Dice, id uint64) Entity {
	return Entity(r.use(false).Pick(entity.Handle(source), relation.Out, dice, id))
}

// Unlink ends a link, and reports whether there was one.
func (r Relation[T]) Unlink(source, target Entity) bool {
	return r.use(true).Unlink(entity.Handle(source), entity.Handle(target))
}

// Value returns a link's value, and whether there is such a link.
func (r Relation[T]) Value(source, target Entity) (data T, ok bool) {
	if p := r.use(false).Data(entity.Handle(source), entity.Handle(target)); p != nil {
		return *(*T)(p), true
	}
	return data, false
}

// Target returns the first target of an entity, or 0 if it has none.
func (r Relation[T]) Target(source Entity) Entity {
	if links := r.use(false); links.Live(entity.Handle(source)) {
		return Entity(links.First(entity.Handle(source), relation.Out))
	}
	return 0
}

// Len returns the number of links.
func (r Relation[T]) Len() int { return r.use(false).Len() }

// CountFrom returns the number of links that [Relation.From] yields.
func (r Relation[T]) CountFrom(source Entity) int {
	return r.use(false).Degree(entity.Handle(source), relation.Out)
}

// CountTo returns the number of links that [Relation.To] yields.
func (r Relation[T]) CountTo(target Entity) int {
	return r.use(false).Degree(entity.Handle(target), relation.In)
}

// LinkPairs is [Relation.Link] for the entities in the same places, or for none if memory runs
// out. It returns how many pairs were alive. data may be nil, for zero values. It panics unless
// the slices have one length.
func (r Relation[T]) LinkPairs(sources, targets []Entity, data []T) (int, error) {
	if len(targets) != len(sources) || data != nil && len(data) != len(sources) {
		panic(fmt.Sprintf("ecs: LinkPairs was given %d sources, %d targets and %d values", len(sources), len(targets), len(data)))
	}
	return r.use(true).LinkPairs(handlesOf(sources), handlesOf(targets), unsafe.Pointer(unsafe.SliceData(data)))
}

// UnlinkPairs is [Relation.Unlink] for the entities in the same places, and returns how many
// links ended. It panics unless the slices have one length.
func (r Relation[T]) UnlinkPairs(sources, targets []Entity) int {
	if len(targets) != len(sources) {
		panic(fmt.Sprintf("ecs: UnlinkPairs was given %d sources and %d targets", len(sources), len(targets)))
	}
	return r.use(true).UnlinkPairs(handlesOf(sources), handlesOf(targets))
}

// UnlinkFrom ends all links from the entities, and returns how many there were.
func (r Relation[T]) UnlinkFrom(sources ...Entity) int {
	return r.use(true).Cut(handlesOf(sources), relation.Out)
}

// UnlinkTo ends all links to the entities, and returns how many there were.
func (r Relation[T]) UnlinkTo(targets ...Entity) int {
	return r.use(true).Cut(handlesOf(targets), relation.In)
}

// Retarget makes all links to one entity lead to another, with their values, and returns how
// many there were. It does nothing if either is dead, or if memory runs out.
func (r Relation[T]) Retarget(old, target Entity) (int, error) {
	return r.use(true).Retarget(entity.Handle(old), entity.Handle(target))
}

// QueueLink queues [Relation.Link]. The entities may be provisional.
func (r Relation[T]) QueueLink(cmd *Commands, source, target Entity, data T) {
	cmd.buffer.Link(entity.Handle(source), entity.Handle(target), store.Value{Of: open(r.storage()).Of, Data: hide(unsafe.Pointer(&data))})
}

// QueueUnlink queues [Relation.Unlink].
func (r Relation[T]) QueueUnlink(cmd *Commands, source, target Entity) {
	cmd.buffer.Link(entity.Handle(source), entity.Handle(target), store.Value{Of: open(r.storage()).Of})
}

// OnLink calls fn for each new link, until cancel is called. It runs once the call that made
// the link is complete, and as [Component.OnAdd] does otherwise. Overwriting makes no new link.
func (r Relation[T]) OnLink(fn func(source, target Entity, data T)) (cancel func()) {
	return r.observe(relation.Linked, fn)
}

// OnUnlink is [Relation.OnLink] for each link that ends. If it ended with one of its entities,
// that one is dead by then. An observer from [Component.OnRemove] still sees its links.
func (r Relation[T]) OnUnlink(fn func(source, target Entity, data T)) (cancel func()) {
	return r.observe(relation.Unlinked, fn)
}

func (r Relation[T]) observe(how relation.Change, fn func(source, target Entity, data T)) func() {
	open(r.storage()).World.Structural("adding an observer")
	return r.links.Observe(how, func(source, target entity.Handle, p unsafe.Pointer) { fn(Entity(source), Entity(target), *(*T)(p)) })
}

// LinksTo is a [Term] that matches the entities with a link to target. As one of a query's
// required terms, it takes time in proportion to those links and to the number of chunks.
func (r Relation[T]) LinksTo(target Entity) Term {
	return linkTerm{r.storage(), relation.Out, entity.Handle(target), true}
}

// IsTarget is a [Term] that matches the entities that some link leads to.
func (r Relation[T]) IsTarget() Term { return linkTerm{view: r.storage(), side: relation.In} }

func (Relation[T]) isTerm() {}

// linkTerm is a condition on an entity's links.
type linkTerm struct {
	view     *store.View
	side     relation.Side
	target   entity.Handle
	targeted bool
}

func (linkTerm) isTerm() {}

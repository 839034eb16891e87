package ecs_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/basalt/basalt/ecs"
	"github.com/stretchr/testify/require"
)

type (
	modelBond   struct{ Seed uint32 }
	modelOwned  struct{}
	modelFriend struct{ Seed [3]uint32 }
	modelSpouse struct{ Seed uint16 }
)

const (
	bondRelation   = iota
	ownedRelation  // one target, and despawned with it
	friendRelation // symmetric
	spouseRelation // symmetric, with one target
	modelRelations
)

// modelLink has the lower handle as its source if it is symmetric.
type modelLink struct {
	relation       int
	source, target ecs.Entity
}

func symmetric(relation int) bool { return relation >= friendRelation }

func linkOf(relation int, a, b ecs.Entity) modelLink {
	if symmetric(relation) {
		a, b = min(a, b), max(a, b)
	}
	return modelLink{relation, a, b}
}

// modelRelation is a relation with its type erased.
type modelRelation struct {
	untypedRelation
	link      func(a, b ecs.Entity, seed uint32) bool
	linkAll   func(a, b []ecs.Entity, seed uint32) (int, error)
	queueLink func(cmd *ecs.Commands, a, b ecs.Entity, seed uint32)
	holds     func(a, b ecs.Entity, seed uint32) bool
	// others returns the other ends of an entity's links, after checking their values.
	others func(e ecs.Entity, from bool) []ecs.Entity
}

type untypedRelation interface {
	ecs.Term
	Unlink(a, b ecs.Entity) bool
	UnlinkPairs(a, b []ecs.Entity) int
	UnlinkFrom(...ecs.Entity) int
	UnlinkTo(...ecs.Entity) int
	QueueUnlink(cmd *ecs.Commands, a, b ecs.Entity)
	Retarget(a, b ecs.Entity) (int, error)
	CountFrom(ecs.Entity) int
	CountTo(ecs.Entity) int
	Len() int
	LinksTo(ecs.Entity) ecs.Term
	IsTarget() ecs.Term
}

func addRelation[T comparable](t testing.TB, r *modelRig, id int, build func(uint32) T, options ...ecs.RelationOption) {
	links := ecs.RelationOf[T](r.World, options...)
	r.relations[id] = modelRelation{
		untypedRelation: links,
		link:            func(a, b ecs.Entity, seed uint32) bool { return links.Link(a, b, build(seed)) },
		linkAll: func(a, b []ecs.Entity, seed uint32) (int, error) {
			return links.LinkPairs(a, b, slices.Repeat([]T{build(seed)}, len(a)))
		},
		queueLink: func(cmd *ecs.Commands, a, b ecs.Entity, seed uint32) { links.QueueLink(cmd, a, b, build(seed)) },
		holds: func(a, b ecs.Entity, seed uint32) bool {
			v, ok := links.Value(a, b)
			return ok && v == build(seed)
		},
		others: func(e ecs.Entity, from bool) (list []ecs.Entity) {
			walk := links.To(e)
			if from {
				walk = links.From(e)
			}
			for other, data := range walk {
				v, _ := links.Value(other, e)
				if list = append(list, other); from {
					v, _ = links.Value(e, other)
				}
				if v != *data {
					require.Fail(t, "a walk gave another link's value")
				}
			}
			return list
		},
	}
	if r.observedLinks == nil {
		return
	}
	note := func(now bool) func(a, b ecs.Entity, _ T) {
		return func(a, b ecs.Entity, _ T) {
			if r.observedLinks[linkOf(id, a, b)] == now {
				require.Fail(t, "an observer of links was called out of turn")
			}
			if r.observedLinks[linkOf(id, a, b)] = true; !now {
				delete(r.observedLinks, linkOf(id, a, b))
			}
		}
	}
	links.OnLink(note(true))
	links.OnUnlink(note(false))
}

func (r *modelRig) addRelations(t testing.TB, observe bool) {
	if observe {
		r.observedLinks = map[modelLink]bool{}
	}
	addRelation(t, r, bondRelation, func(s uint32) modelBond { return modelBond{s} })
	addRelation(t, r, ownedRelation, func(uint32) modelOwned { return modelOwned{} }, ecs.OneTarget(), ecs.DespawnWithTarget())
	addRelation(t, r, friendRelation, func(s uint32) modelFriend { return modelFriend{[3]uint32{2: s}} }, ecs.Symmetric())
	addRelation(t, r, spouseRelation, func(s uint32) modelSpouse { return modelSpouse{uint16(s)} }, ecs.Symmetric(), ecs.OneTarget())
}

// modelLinkTerm asks for a link from an entity, to the target if there is one, or else with
// incoming for a link to the entity.
type modelLinkTerm struct {
	relation          int // plus one
	target            ecs.Entity
	incoming, negated bool
}

func (r *modelRun) someLinkTerm() modelLinkTerm {
	term := modelLinkTerm{relation: 1 + r.choose(modelRelations), negated: r.choose(4) == 1}
	if choice := r.choose(3); choice == 0 {
		term.target = r.linkedEntity()
	} else {
		term.incoming = choice == 1
	}
	return term
}

func (r *modelRig) linkTerm(l modelLinkTerm) ecs.Term {
	relation := r.relations[l.relation-1].untypedRelation
	term := ecs.Term(relation)
	if l.target != 0 {
		term = relation.LinksTo(l.target)
	} else if l.incoming {
		term = relation.IsTarget()
	}
	if l.negated {
		return ecs.Without(term)
	}
	return term
}

func (s modelState) meets(e ecs.Entity, term modelLinkTerm) bool {
	if _, linked := s.links[linkOf(term.relation-1, e, term.target)]; term.target != 0 {
		return linked
	}
	return len(s.others(term.relation-1, e, !term.incoming)) > 0
}

// others returns the other ends of an entity's links, sorted.
func (s modelState) others(relation int, e ecs.Entity, from bool) (list []ecs.Entity) {
	if s.live[e] == nil || !s.live[e].linked {
		return nil
	}
	for l := range s.links {
		if l.relation == relation && l.source == e && (from || symmetric(relation)) {
			list = append(list, l.target)
		} else if l.relation == relation && l.target == e && (!from || symmetric(relation)) {
			list = append(list, l.source)
		}
	}
	slices.Sort(list)
	return list
}

func (s modelState) cut(relation int, e ecs.Entity, from bool) int {
	others := s.others(relation, e, from)
	for _, other := range others {
		if from {
			delete(s.links, linkOf(relation, e, other))
		} else {
			delete(s.links, linkOf(relation, other, e))
		}
	}
	return len(others)
}

func (s modelState) addLink(relation int, a, b ecs.Entity, seed uint32) bool {
	if s.live[a] == nil || s.live[b] == nil {
		return false
	}
	if relation == ownedRelation || relation == spouseRelation {
		s.cut(relation, a, true)
	}
	if relation == spouseRelation {
		s.cut(relation, b, true)
	}
	s.links[linkOf(relation, a, b)], s.live[a].linked, s.live[b].linked = seed, true, true
	return true
}

// dropLinks returns the entities that go with e.
func (s modelState) dropLinks(e ecs.Entity) (doomed []ecs.Entity) {
	if doomed = s.others(ownedRelation, e, false); s.live[e].linked {
		maps.DeleteFunc(s.links, func(l modelLink, _ uint32) bool { return l.source == e || l.target == e })
	}
	return doomed
}

// copyLinks gives copies the links among their originals, and if asked those that lead out.
func (s modelState) copyLinks(copies map[ecs.Entity]ecs.Entity, outward bool) {
	for l, seed := range maps.Clone(s.links) {
		a, b := copies[l.source], copies[l.target]
		switch {
		case a != 0 && b != 0:
			s.addLink(l.relation, a, b, seed)
		case !outward || l.relation == spouseRelation:
		case a != 0:
			s.addLink(l.relation, a, l.target, seed)
		case b != 0 && symmetric(l.relation):
			s.addLink(l.relation, b, l.source, seed)
		}
	}
}

// linkedEntity favours a few entities, so that they get many links.
func (r *modelRun) linkedEntity() ecs.Entity {
	if i := r.choose(8); i < 4 && i < len(r.known) && r.live[r.known[i]] != nil {
		return r.known[i]
	}
	return r.entity()
}

func (r *modelRun) changeLinks() {
	id, a, b, seed := r.choose(modelRelations), r.entity(), r.linkedEntity(), r.seed()
	relation := &r.relations[id]
	var sources, targets []ecs.Entity
	someLinks := func() {
		spread := r.choose(2)
		for i := range min(r.choose(80), len(r.known)) {
			sources, targets = append(sources, r.known[len(r.known)-1-i]), append(targets, []ecs.Entity{b, r.known[i*i%len(r.known)]}[spread])
		}
		if r.choose(2) == 0 {
			sources, targets = targets, sources
		}
	}
	want, got := 0, 0
	switch choice := r.choose(12); {
	case choice == 0 && len(r.links) < 300:
		someLinks()
		for i := range sources {
			if r.addLink(id, sources[i], targets[i], seed) {
				want++
			}
		}
		n, err := relation.linkAll(sources, targets, seed)
		require.NoError(r.t, err)
		got = n
	case choice <= 1:
		someLinks()
		want = len(r.links)
		for i := range sources {
			delete(r.links, linkOf(id, sources[i], targets[i]))
		}
		want, got = want-len(r.links), relation.UnlinkPairs(sources, targets)
	case choice == 2:
		want, got = r.cut(id, a, true), relation.UnlinkFrom(a)
	case choice == 3:
		want, got = r.cut(id, b, false), relation.UnlinkTo(b)
	case choice == 4:
		if r.live[a] != nil && a != b {
			sources = r.others(id, b, false)
		}
		seeds := maps.Clone(r.links)
		if want = len(sources); want > 0 {
			r.cut(id, b, false)
		}
		for _, source := range sources {
			r.addLink(id, source, a, seeds[linkOf(id, source, b)])
		}
		n, err := relation.Retarget(b, a)
		require.NoError(r.t, err)
		got = n
	case choice <= 6:
		if others := r.others(id, b, false); len(others) > 0 {
			a = others[r.choose(256)%len(others)]
		}
		_, linked := r.links[linkOf(id, a, b)]
		delete(r.links, linkOf(id, a, b))
		r.expect(relation.Unlink(a, b) == linked, "Unlink", a)
	default:
		r.expect(relation.link(a, b, seed) == r.addLink(id, a, b, seed), "Link", a)
	}
	r.expect(got == want, "the count of a bulk change", b)
	for _, e := range []ecs.Entity{a, b} {
		from, to := relation.others(e, true), relation.others(e, false)
		r.passes = slices.Concat(r.passes, from, to)
		r.expect(relation.CountFrom(e) == len(from) && relation.CountTo(e) == len(to), "the degree", e)
		slices.Sort(from)
		slices.Sort(to)
		r.expect(slices.Equal(from, r.others(id, e, true)) && slices.Equal(to, r.others(id, e, false)), "the links", e)
	}
}

func (r *modelRun) checkLinks() {
	total := 0
	for i := range r.relations {
		total += r.relations[i].Len()
	}
	r.expect(total == len(r.links) && (r.observedLinks == nil || len(r.observedLinks) == total), "the number of links", 0)
	for l, seed := range r.links {
		r.expect(r.relations[l.relation].holds(l.source, l.target, seed) && (r.observedLinks == nil || r.observedLinks[l]), "a link", l.source)
	}
}

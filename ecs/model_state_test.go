package ecs_test

import (
	"maps"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/simd"
)

// modelEntity is what an entity should be.
type modelEntity struct {
	modelShape
	off      kindSet
	seeds    [modelKinds]uint32
	parent   ecs.Entity
	children []ecs.Entity // replaced, never changed, so that copies may share it
	written  bool         // its modelPair, since the last Changed pass
	linked   bool         // it has or had a link
	places   [2]modelPlace
	adopted  bool // likewise its parent
}

// modelState is what a world should be.
type modelState struct {
	live  map[ecs.Entity]*modelEntity
	known []ecs.Entity // handles to choose from, some of them dead
	ever  map[ecs.Entity]bool

	links          map[modelLink]uint32 // to their seeds
	hookedResource uint32
	heat           [24]modelHeat
	arrivals       int
	systems        []modelSystem
	delivered      []modelEvent // since the last Reset
	nextEvent      modelEvent
}

func (s modelState) clone() modelState {
	live := make(map[ecs.Entity]*modelEntity, len(s.live))
	for e, m := range s.live {
		live[e] = new(*m)
	}
	s.live, s.known, s.ever = live, slices.Clone(s.known), maps.Clone(s.ever)
	s.links = maps.Clone(s.links)
	s.systems, s.delivered = slices.Clone(s.systems), slices.Clip(s.delivered)
	return s
}

func (m *modelEntity) set(kind int, seed uint32) {
	m.kinds, m.seeds[kind], m.written = m.kinds|1<<kind, seed, m.written || kind == pairKind
}

func (m *modelEntity) turn(kind int, on bool) {
	was := m.off
	if m.off &^= 1 << kind; !on {
		m.off |= m.kinds & (1 << kind)
	}
	m.written = m.written || kind == pairKind && was != m.off
}

func (m *modelEntity) remove(kind int) bool {
	had := m.kinds.has(kind)
	m.kinds, m.off = m.kinds&^(1<<kind), m.off&^(1<<kind)
	return had
}

func (s modelState) matches(e ecs.Entity, f modelFilter) bool {
	m := s.live[e]
	if f.link != (modelLinkTerm{}) && s.meets(e, f.link) == f.link.negated {
		return false
	}
	named := f.all.kinds | f.none | f.anyOf | 1<<pairKind
	if f.exact && (m.kinds&^named != 0 || m.partition != f.all.partition || m.colour != f.all.colour) {
		return false
	}
	on := m.kinds &^ m.off
	return on&f.all.kinds == f.all.kinds && on&f.none == 0 && (f.anyOf == 0 || on&f.anyOf != 0) &&
		(f.all.partition == 0 || f.all.partition == m.partition) && (f.all.colour == 0 || f.all.colour == m.colour)
}

// matching returns the matches in no particular order.
func (s modelState) matching(f modelFilter) (list []ecs.Entity) {
	for e := range s.live {
		if s.matches(e, f) {
			list = append(list, e)
		}
	}
	return list
}

func (s modelState) despawn(e ecs.Entity) (ended int) {
	if s.live[e] == nil {
		return 0
	}
	var doomed []ecs.Entity
	var fell func(e ecs.Entity)
	fell = func(e ecs.Entity) {
		for _, child := range s.live[e].children {
			fell(child)
		}
		doomed = append(doomed, s.dropLinks(e)...)
		s.link(e, 0)
		delete(s.live, e)
		ended++
	}
	fell(e)
	for _, e := range doomed {
		ended += s.despawn(e)
	}
	return ended
}

func (s modelState) link(child, parent ecs.Entity) {
	if old := s.live[s.live[child].parent]; old != nil {
		old.children = slices.DeleteFunc(slices.Clone(old.children), func(e ecs.Entity) bool { return e == child })
	}
	if s.live[child].parent = parent; parent != 0 {
		s.live[parent].children = append(slices.Clip(s.live[parent].children), child)
	}
}

func (s modelState) setParent(child, parent ecs.Entity) (ok, cycle bool) {
	if s.live[child] == nil || parent != 0 && s.live[parent] == nil {
		return false, false
	}
	for e := parent; e != 0; e = s.live[e].parent {
		if e == child {
			return false, true
		}
	}
	s.live[child].adopted = s.live[child].adopted || s.live[child].parent != parent
	s.link(child, parent)
	return true, false
}

// count enters n copies of the state's modelHooked values in a ledger.
func (s modelState) count(ledger modelLedger, n int) {
	ledger.add(s.hookedResource, n)
	for _, m := range s.live {
		if m.kinds.has(hookedKind) {
			ledger.add(m.seeds[hookedKind], n)
		}
	}
}

// expect is require.True without its cost, for loops over every entity.
func (r *modelRun) expect(ok bool, what string, e ecs.Entity) {
	if !ok {
		require.Fail(r.t, "the world differs from the model", "%s of %v, at byte %d after %s", what, e, r.at, r.last)
	}
}

func (r *modelRun) checkEntity(e ecs.Entity) {
	m := r.live[e]
	if r.expect(r.Alive(e) == (m != nil), "life", e); m == nil {
		m = &modelEntity{}
	}
	for k := range r.kinds {
		kind := &r.kinds[k]
		r.expect(kind.has(e) == m.kinds.has(k), "the components", e)
		if m.kinds.has(k) {
			r.expect(kind.holds(e, m.seeds[k]), "a value", e)
			r.expect(kind.enabled(e) != m.off.has(k), "a switch", e)
		}
	}
	colour, _ := r.colour.Value(e)
	partition, _ := r.Partitions().Value(e)
	r.expect(colour == m.colour && partition == m.partition, "a shared value", e)
	r.expect(r.Parent(e) == m.parent && slices.Equal(slices.Collect(r.Children(e)), m.children), "the family", e)
	r.expect(r.observed == nil || r.observed[e] == m.kinds.has(oddKind), "what observers saw", e)
}

// checkKnown looks up all the handles at once, the dead among them.
func (r *modelRun) checkKnown() {
	references, pairs := make([]modelTarget, len(r.known)), make([]modelPair, len(r.known))
	copy(ecs.AsEntities(references), r.known)
	found := r.pair.GatherFound(pairs, ecs.AsEntities(references), slices.Repeat(simd.Mask{0x55}, len(pairs)/64+1))
	for i, e := range r.known {
		m := r.live[e]
		r.expect(r.Alive(e) == (m != nil) && references[i].Of == e, "life", e)
		has := m != nil && m.kinds.has(pairKind)
		r.expect(found.Has(i) == has && (has && pairs[i] == pairOfSeed(m.seeds[pairKind]) || !has && pairs[i] == modelPair{}), "what was gathered", e)
	}
}

func (r *modelRun) checkAll() {
	require.NoError(r.t, r.Audit(), "at byte %d after %s", r.at, r.last)
	buffers := 0
	for e, m := range r.live {
		if r.checkEntity(e); m.kinds.has(ownerKind) && m.seeds[ownerKind] != 0 {
			buffers += 2
		}
	}
	r.checkKnown()
	r.checkLinks()
	r.checkSpaces()
	r.checkLocals()
	r.checkClient()
	r.checkCatalog()
	r.checkTable()
	r.expect(r.hooked.Value().Seed == r.hookedResource, "the resource", 0)
	require.Equal(r.t, buffers, r.Stats().Buffers, "buffers at byte %d", r.at)
	want := maps.Clone(r.elsewhere)
	r.count(want, 1)
	require.Equal(r.t, want, r.ledger, "values alive according to their hooks, at byte %d", r.at)
}

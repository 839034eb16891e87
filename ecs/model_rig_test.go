package ecs_test

import (
	"encoding/binary"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
)

// The model test's components. Each value follows from a seed, and seed 0 gives
// the zero value, so the model keeps only seeds.
type (
	modelPair   struct{ X, Y float32 }
	modelOdd    [3]byte
	modelTriple [3]uint32
	modelPadded struct {
		A uint8
		B int64
		C int
	}
	modelWide    [150]uint32 // 1,024 rows to a chunk
	modelTag     struct{}
	modelMark    struct{}
	modelManaged struct {
		Text string
		Seed *uint32
	}
	modelHooked struct{ Seed uint32 }
	modelOwner  struct {
		Name  ecs.Text
		Items ecs.List[uint32]
	}
	modelColour uint16
	modelTarget struct{ Of ecs.Entity }
	modelEvent  uint32
	modelTotal  struct{ X float64 }
)

const (
	pairKind = iota
	oddKind
	tripleKind
	paddedKind
	wideKind
	tagKind
	markKind
	managedKind
	hookedKind
	ownerKind
	modelKinds

	initSeed = 7       // what Init gives a modelHooked
	longSeed = 1 << 20 // its list has a page to itself
)

// modelKind is a component with its type erased.
type modelKind struct {
	ecs.AnyComponent
	with      func(seed uint32) ecs.Value
	set       func(e ecs.Entity, seed uint32) bool
	addAll    func(q *ecs.Query, seed uint32) error
	holds     func(e ecs.Entity, seed uint32) bool
	has       func(ecs.Entity) bool
	remove    func(ecs.Entity) bool
	removeAll func(*ecs.Query) error
	enable    func(ecs.Entity, bool) bool
	enabled   func(ecs.Entity) bool
}

func kindOf[T any](c ecs.Component[T], build func(uint32) T, is func(*T, uint32) bool) modelKind {
	return modelKind{
		AnyComponent: c,
		with:         func(seed uint32) ecs.Value { return c.With(build(seed)) },
		set:          func(e ecs.Entity, seed uint32) bool { return c.Set(e, build(seed)) },
		addAll:       func(q *ecs.Query, seed uint32) error { return c.AddAll(q, build(seed)) },
		holds:        func(e ecs.Entity, seed uint32) bool { return is(c.ReadOnly().Get(e), seed) },
		has:          c.Has, remove: c.Remove, removeAll: c.RemoveAll, enable: c.SetEnabled, enabled: c.Enabled,
	}
}

func plainKindOf[T comparable](w *ecs.World, build func(uint32) T) modelKind {
	return kindOf(ecs.ComponentOf[T](w), build, func(v *T, seed uint32) bool { return *v == build(seed) })
}

func pairOfSeed(seed uint32) modelPair { return modelPair{float32(seed), float32(2 * seed)} }

func textOfSeed(seed uint32) string {
	if seed == 0 {
		return ""
	}
	return strconv.Itoa(int(seed))
}

func itemsOfSeed(seed uint32) []uint32 {
	switch seed {
	case 0:
		return nil
	case longSeed:
		return slices.Repeat([]uint32{seed}, 20_000)
	}
	return slices.Repeat([]uint32{seed}, 1+int(seed%9))
}

func managedOfSeed(seed uint32) modelManaged {
	if seed == 0 {
		return modelManaged{}
	}
	return modelManaged{textOfSeed(seed), &seed}
}

func (m modelManaged) seed() uint32 {
	if m.Seed == nil {
		return 0
	}
	return *m.Seed
}

// modelLedger counts the modelHooked values that are alive, by seed.
type modelLedger map[uint32]int

func (l modelLedger) add(seed uint32, n int) modelHooked {
	if l[seed] += n; l[seed] == 0 {
		delete(l, seed)
	}
	return modelHooked{seed}
}

// modelFuse counts down the hooks that run, and makes the last one panic.
type modelFuse int

const blownFuse = "a hook panicked"

func (f *modelFuse) burn() {
	if *f--; *f == 0 {
		panic(blownFuse)
	}
}

// modelRig is a world with its handles and kept queries.
type modelRig struct {
	*ecs.World
	kinds         [modelKinds]modelKind
	pair          ecs.Component[modelPair]
	target        ecs.Component[modelTarget]
	colour        ecs.Shared[modelColour]
	queries       map[modelFilter]*ecs.Query
	shapes        map[modelShape]*ecs.Archetype
	hooked        ecs.Resource[modelHooked]
	events        ecs.Events[modelEvent]
	outside       *ecs.EventReader[modelEvent]
	total         ecs.ChunkValue[modelTotal]
	keptLocals    map[ecs.Entity]string
	follower      *modelClient
	lattices      [2]ecs.Lattice
	heatField     ecs.Field[modelHeat]
	relations     [modelRelations]modelRelation
	observedLinks map[modelLink]bool  // nil like observed
	byX           *ecs.Index[float32] // built when first needed, like byName
	byName        *ecs.Index[string]
	totals        *ecs.Query // named, and built when first needed
	adopted       *ecs.Query
	changes       *ecs.Query          // nil, like adopted, in runs that watch nothing
	observed      map[ecs.Entity]bool // who has a modelOdd, according to observers; likewise
}

func defineModelTypes(w *ecs.World, ledger modelLedger, fuse *modelFuse) *ecs.World {
	ecs.Define(w, ecs.Definition[modelHooked]{
		Init:    func(v *modelHooked) { fuse.burn(); *v = ledger.add(initSeed, 1) },
		Clone:   func(v modelHooked) modelHooked { fuse.burn(); return ledger.add(v.Seed, 1) },
		Destroy: func(v *modelHooked) { ledger.add(v.Seed, -1); fuse.burn() },
	})
	ecs.Define(w, ecs.Definition[modelManaged]{
		Clone:  func(v modelManaged) modelManaged { return managedOfSeed(v.seed()) },
		Encode: func(v *modelManaged) ([]byte, error) { return binary.LittleEndian.AppendUint32(nil, v.seed()), nil },
		Decode: func(v *modelManaged, data []byte) error {
			*v = managedOfSeed(binary.LittleEndian.Uint32(data))
			return nil
		},
	})
	return w
}

func newModelRig(t testing.TB, w *ecs.World, ledger modelLedger, watch, observe bool) *modelRig {
	r := &modelRig{
		World: w, pair: ecs.ComponentOf[modelPair](w), target: ecs.ComponentOf[modelTarget](w), colour: ecs.SharedOf[modelColour](w),
		queries: map[modelFilter]*ecs.Query{}, shapes: map[modelShape]*ecs.Archetype{},
	}
	w.Partitions()
	r.hooked, r.events, r.total = ecs.ResourceOf[modelHooked](w), ecs.EventsOf[modelEvent](w), ecs.ChunkValueOf[modelTotal](w)
	r.addRelations(t, observe)
	r.addSpaces()
	r.outside = r.events.NewReader()
	hooked := ecs.ComponentOf[modelHooked](w)
	r.kinds = [modelKinds]modelKind{
		pairKind:   plainKindOf(w, pairOfSeed),
		oddKind:    plainKindOf(w, func(s uint32) modelOdd { return modelOdd{byte(s), byte(s >> 8), byte(3 * s)} }),
		tripleKind: plainKindOf(w, func(s uint32) modelTriple { return modelTriple{s, 2 * s, 3 * s} }),
		paddedKind: plainKindOf(w, func(s uint32) modelPadded { return modelPadded{uint8(s), int64(s) << 33, -int(s)} }),
		wideKind:   plainKindOf(w, func(s uint32) modelWide { return modelWide{0: s, 75: s, 149: s} }),
		tagKind:    plainKindOf(w, func(uint32) modelTag { return modelTag{} }),
		markKind:   plainKindOf(w, func(uint32) modelMark { return modelMark{} }),
		managedKind: kindOf(ecs.ManagedOf[modelManaged](w), managedOfSeed,
			func(v *modelManaged, s uint32) bool { return v.Text == textOfSeed(s) && v.seed() == s }),
		hookedKind: kindOf(hooked, func(s uint32) modelHooked { return ledger.add(s, 1) },
			func(v *modelHooked, s uint32) bool { return v.Seed == s }),
		ownerKind: kindOf(ecs.ComponentOf[modelOwner](w),
			func(s uint32) modelOwner {
				return modelOwner{ecs.NewText(w, textOfSeed(s)), ecs.NewList(w, itemsOfSeed(s)...)}
			},
			func(v *modelOwner, s uint32) bool {
				return v.Name.Value(w) == textOfSeed(s) && slices.Equal(v.Items.Items(w), itemsOfSeed(s))
			}),
	}
	// AddAll stores clones, and the value itself stays the caller's.
	r.kinds[hookedKind].addAll = func(q *ecs.Query, s uint32) error { return hooked.AddAll(q, modelHooked{s}) }
	if watch {
		r.changes, r.adopted = w.Query(ecs.Changed(r.pair)), w.Query(ecs.Changed(ecs.Parents()))
	}
	if observe {
		r.observed = map[ecs.Entity]bool{}
		note := func(before, after bool) func(ecs.Entity, *modelOdd) {
			return func(e ecs.Entity, v *modelOdd) {
				if r.observed[e] != before || v != ecs.ComponentOf[modelOdd](w).ReadOnly().Get(e) {
					require.Fail(t, "an observer was called out of turn or with another's value", "%v", e)
				}
				if r.observed[e] = true; !after {
					delete(r.observed, e)
				}
			}
		}
		ecs.ComponentOf[modelOdd](w).OnAdd(note(false, true))
		ecs.ComponentOf[modelOdd](w).OnSet(note(true, true))
		ecs.ComponentOf[modelOdd](w).OnRemove(note(true, false))
	}
	return r
}

// kindSet has a bit for each kind.
type kindSet uint16

func (s kindSet) has(kind int) bool { return s>>kind&1 != 0 }

func (r *modelRig) terms(s kindSet) (terms []ecs.Term) {
	for k, kind := range r.kinds {
		if s.has(k) {
			terms = append(terms, kind.AnyComponent)
		}
	}
	return terms
}

// modelShape is a set of components. A partition or colour of 0 means none.
type modelShape struct {
	kinds     kindSet
	partition ecs.Partition
	colour    modelColour
}

func (r *modelRig) sharedValues(s modelShape) (values []ecs.Value) {
	if s.partition != 0 {
		values = append(values, r.Partitions().With(s.partition))
	}
	if s.colour != 0 {
		values = append(values, r.colour.With(s.colour))
	}
	return values
}

func (r *modelRig) shapeTerms(s modelShape) []ecs.Term {
	terms := r.terms(s.kinds)
	for _, v := range r.sharedValues(s) {
		terms = append(terms, v)
	}
	return terms
}

func (r *modelRig) archetype(s modelShape) *ecs.Archetype {
	if r.shapes[s] == nil {
		r.shapes[s] = r.Archetype(r.shapeTerms(s)...)
	}
	return r.shapes[s]
}

type modelFilter struct {
	all         modelShape
	none, anyOf kindSet
	link        modelLinkTerm
	exact       bool
}

func (r *modelRig) query(f modelFilter) *ecs.Query {
	if r.queries[f] == nil {
		terms := append(r.shapeTerms(f.all), ecs.Without(r.terms(f.none)...), ecs.Optional(r.pair))
		if f.exact { // the model does not know who has a modelTarget
			terms = []ecs.Term{ecs.Exactly(r.shapeTerms(f.all)...), ecs.Without(r.terms(f.none)...), ecs.Optional(r.pair, r.target)}
		}
		if f.anyOf != 0 {
			terms = append(terms, ecs.AnyOf(r.terms(f.anyOf)...))
		}
		if f.link != (modelLinkTerm{}) {
			terms = append(terms, r.linkTerm(f.link))
		}
		r.queries[f] = r.Query(terms...)
	}
	return r.queries[f]
}

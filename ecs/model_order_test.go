package ecs_test

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/simd"
	"github.com/stretchr/testify/require"
)

// copyTree copies a tree in one of the ways that go through a prefab.
func (r *modelRun) copyTree() {
	root, way := r.entity(), r.choose(5)
	if r.live[root] == nil {
		r.expect(r.CloneTree(root) == 0, "CloneTree", root)
		return
	}
	for way > 0 && r.live[root].parent != 0 {
		root = r.live[root].parent
	}
	originals := slices.AppendSeq([]ecs.Entity{root}, r.Descendants(root))
	if len(originals) > 50 || len(r.links) > 300 {
		return
	}
	var copies []ecs.Entity
	top, override := *r.live[root], r.seed()
	switch way {
	case 0:
		copies = append(copies, r.CloneTree(root))
	case 1:
		for _, e := range originals {
			if m := r.live[e]; m.kinds.has(hookedKind) { // JSON changes the value that Init makes
				r.ledger.add(initSeed, -1)
				r.ledger.add(m.seeds[hookedKind], 1)
			}
			if r.live[e].linked && len(r.others(spouseRelation, e, true)) > 0 { // which would take the partner
				r.cut(spouseRelation, e, true)
				r.relations[spouseRelation].UnlinkFrom(e)
			}
		}
		text, err := r.EntityJSON(root)
		require.NoError(r.t, err)
		e, err := r.SpawnJSON(text)
		require.NoError(r.t, err, "%s", text)
		copies = append(copies, e)
	default:
		prefab, err := r.NewPrefab(root)
		require.NoError(r.t, err)
		defer prefab.Close()
		top.set(ownerKind, override)
		top.off &^= 1 << ownerKind
		switch value := r.kinds[ownerKind].with(override); way {
		case 2:
			copies = append(copies, prefab.Spawn(value))
		case 3:
			require.NoError(r.t, prefab.SpawnN(3, func(c ecs.Chunk) { copies = append(copies, c.Entities()...) }, value))
		default:
			e := r.Commands().SpawnPrefab(prefab, value)
			require.NoError(r.t, r.Flush())
			copies = append(copies, r.Resolve(e))
		}
	}
	before := maps.Clone(r.links)
	for _, copied := range copies {
		made, renamed := slices.AppendSeq([]ecs.Entity{copied}, r.Descendants(copied)), map[ecs.Entity]ecs.Entity{}
		require.Len(r.t, made, len(originals))
		for i, e := range originals {
			m := *r.live[e]
			if renamed[e] = made[i]; i == 0 {
				m = top
			}
			parent := cmp.Or(renamed[m.parent], m.parent)
			m.parent, m.children, m.adopted = 0, nil, false
			r.born(made[i], m)
			r.link(made[i], parent)
		}
		added := r.links
		r.links = maps.Clone(before)
		r.copyLinks(renamed, true)
		maps.Copy(r.links, added)
	}
	for _, e := range copies {
		r.checkEntity(e)
	}
}

// descend gives each match its parent's pair plus one.
func (r *modelRun) descend() {
	f, parallel := r.filter(), r.choose(2) == 0
	depth := func(e ecs.Entity) (n int) {
		for e = r.live[e].parent; e != 0; e = r.live[e].parent {
			n++
		}
		return n
	}
	want := slices.DeleteFunc(r.matching(f), func(e ecs.Entity) bool {
		parent := r.live[r.live[e].parent]
		return parent == nil || !parent.kinds.has(pairKind)
	})
	var visited sync.Map
	body := func(level ecs.Level[modelPair]) {
		pairs := r.pair.Write(level.Chunk)
		for i := range level.Rows.Rows() {
			if _, twice := visited.Swap(level.Chunk.Entities()[i], level.Depth); twice {
				visited.Store(level.Chunk.Entities()[i], -1)
			}
			if pairs != nil {
				pairs[i] = pairOfSeed(uint32(level.Parents[i].X) + 1)
			}
		}
	}
	if parallel {
		ecs.ParallelByDepth(r.query(f), r.pair, body)
	} else {
		for level := range ecs.ByDepth(r.query(f), r.pair) {
			body(level)
		}
	}
	slices.SortFunc(want, func(a, b ecs.Entity) int { return depth(a) - depth(b) })
	for _, e := range want {
		got, _ := visited.LoadAndDelete(e)
		if r.expect(got == depth(e), "the depth", e); r.live[e].kinds.has(pairKind) {
			r.live[e].set(pairKind, uint32(pairOfSeed(r.live[r.live[e].parent].seeds[pairKind]).X)+1)
		}
	}
	for e := range visited.Range {
		r.expect(false, "a visit", e.(ecs.Entity))
	}
}

func (r *modelRun) sort() {
	f, modulus := r.filter(), 1+r.choose(200)
	f.all.kinds |= 1 << pairKind
	q, key := r.query(f), func(p *modelPair) int16 { return int16(int(p.X)%modulus - 50) }
	keyOf := func(e ecs.Entity) int16 { return key(new(pairOfSeed(r.live[e].seeds[pairKind]))) }
	everyone, want := matchesOf(r.query(modelFilter{})), matchesOf(q)
	sorted := slices.SortedStableFunc(slices.Values(want), func(a, b ecs.Entity) int { return cmp.Compare(keyOf(a), keyOf(b)) })
	r.expect(slices.Equal(sorted, slices.Collect(ecs.Sorted(q, r.pair, key))), "the order across archetypes", 0)

	require.NoError(r.t, ecs.Sort(q, r.pair, key))
	place := map[ecs.Entity]int{}
	for i, e := range sorted {
		place[e] = i + 1
	}
	last := map[string]int{} // by archetype
	for i, e := range matchesOf(r.query(modelFilter{})) {
		r.expect(e == everyone[i] || place[e] > 0 && place[everyone[i]] > 0, "the place of a row that does not match", e)
		if place[e] > 0 {
			archetype := r.ArchetypeOf(e)
			r.expect(place[e] > last[archetype], "the order within an archetype", e)
			last[archetype] = place[e]
		}
	}
}

func (r *modelRun) lookUp() {
	if !r.watch {
		return
	}
	if w := r.World; r.byX == nil {
		r.byX = ecs.NewIndex(r.pair, func(p *modelPair) float32 { return p.X })
		r.byName = ecs.NewIndex(ecs.ComponentOf[modelOwner](w), func(o *modelOwner) string { return o.Name.Value(w) })
	}
	byX, byName := map[float32][]ecs.Entity{0: nil, 1: nil}, map[string][]ecs.Entity{"": nil}
	for _, e := range slices.Sorted(maps.Keys(r.live)) {
		m := r.live[e]
		if x := pairOfSeed(m.seeds[pairKind]).X; m.kinds.has(pairKind) {
			byX[x] = append(byX[x], e)
		}
		if name := textOfSeed(m.seeds[ownerKind]); m.kinds.has(ownerKind) {
			byName[name] = append(byName[name], e)
		}
	}
	checkIndex(r, r.byX, byX)
	checkIndex(r, r.byName, byName)
}

func checkIndex[K comparable](r *modelRun, index *ecs.Index[K], want map[K][]ecs.Entity) {
	total := 0
	for key, entities := range want {
		r.expect(slices.Equal(index.AppendMatches(nil, key), entities) && index.Count(key) == len(entities), "an index's entities", 0)
		r.expect(index.Find(key) == append(entities, 0)[0], "an index's first entity", 0)
		total += len(entities)
	}
	r.expect(index.Size() == total, "the size of an index", 0)
}

// maskedPass switches a component on in the matches, and off in the rest of their chunks.
func (r *modelRun) maskedPass() {
	f, parallel := r.filter(), r.choose(2) == 0
	want, tag := matchesOf(r.query(f)), ecs.ComponentOf[modelTag](r.World)
	var mu sync.Mutex
	var got []ecs.Entity
	body := func(c ecs.Chunk, rows simd.Mask) {
		mu.Lock()
		defer mu.Unlock()
		for i := range rows.Rows() {
			got = append(got, c.Entities()[i])
		}
		if r.switchable.has(tagKind) && tag.SetEnabledRows(c, rows) {
			for i, e := range c.Entities() {
				r.live[e].turn(tagKind, rows.Has(i))
			}
		}
	}
	if parallel {
		r.query(f).ParallelMasked(body)
		slices.Sort(got)
		slices.Sort(want)
	} else {
		for c, rows := range r.query(f).Masked() {
			body(c, rows)
		}
	}
	r.expect(slices.Equal(got, want), "the marked rows", 0)
}

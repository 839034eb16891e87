package ecs_test

import (
	"bytes"
	"errors"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
)

// blowFuse makes a call in which a hook may panic. A call that makes values then has no
// effect, and one that destroys them is completed. The ledger shows any value that is
// destroyed twice or never.
func (r *modelRun) blowFuse() {
	e, f, seed, shape := r.entity(), r.filter(), r.seed(), r.shape()
	shape.kinds |= 1 << hookedKind
	hooked, m := r.kinds[hookedKind], r.live[e]
	blows := func(most int, call func()) bool {
		r.fuse = modelFuse(1 + r.choose(most))
		panicked := panicOf(call)
		r.fuse = 0
		require.Contains(r.t, []string{"", blownFuse}, panicked, "at byte %d", r.at)
		return panicked != ""
	}
	switch choice := r.choose(8); {
	case choice == 0:
		r.last = "SpawnN with a panic"
		blows(12, func() {
			require.NoError(r.t, r.archetype(shape).SpawnN(9, func(c ecs.Chunk) {
				for _, e := range c.Entities() {
					r.born(e, defaultEntity(shape))
				}
			}))
		})
	case choice == 1 && m != nil && m.kinds.has(hookedKind):
		r.last = "Clone with a panic"
		r.expect(blows(1, func() { r.Clone(e) }), "the panic in the Clone", e)
	case choice == 2:
		r.last = "AddAll with a panic"
		if gaining := r.matching(f); !blows(9, func() { require.NoError(r.t, hooked.addAll(r.query(f), seed)) }) {
			for _, e := range gaining {
				if !r.live[e].kinds.has(hookedKind) {
					r.live[e].set(hookedKind, seed)
				}
			}
		}
	case choice == 3:
		r.last = "RemoveAll with a panic"
		for _, e := range r.matching(f) {
			r.live[e].remove(hookedKind)
		}
		blows(9, func() { require.NoError(r.t, hooked.removeAll(r.query(f))) })
	case choice == 4 && m != nil:
		r.last = "Set with a panic"
		m.set(hookedKind, seed)
		blows(1, func() { hooked.set(e, seed) })
	case choice == 5:
		r.last = "Query.Despawn with a panic"
		f.all.kinds |= 1 << hookedKind
		for _, e := range r.matching(f) {
			r.despawn(e)
		}
		blows(9, func() { r.query(f).Despawn() })
	case choice == 6:
		r.last = "a copy with a panic"
		var s ecs.Snapshot
		blows(9, func() { require.NoError(r.t, errors.Join(r.Snapshot(&s), r.Snapshot(&s), s.Close())) })
		require.NoError(r.t, s.Close())
		blows(9, func() {
			fork, err := r.Fork()
			require.NoError(r.t, errors.Join(err, fork.Close()))
		})
	default:
		r.last = "DiscardCommands with a panic"
		for range 3 {
			r.Commands().Spawn(r.kinds[ownerKind].with(seed), hooked.with(seed))
		}
		blows(3, r.DiscardCommands)
	}
	r.checkAll()
}

// exportAndImport doubles the matches, unless that would cut a tree.
func (r *modelRun) exportAndImport() {
	f, cut := r.filter(), false
	originals := r.matching(f)
	for _, e := range originals {
		for _, relative := range append(slices.Clip(r.live[e].children), r.live[e].parent) {
			cut = cut || relative != 0 && !r.matches(relative, f)
		}
	}
	var file bytes.Buffer
	if r.expect(cut == (r.query(f).Export(&file) != nil), "the error of Export", 0); cut || len(r.live) > max(r.crowd, 60) {
		return
	}
	leaving := 0
	for l := range r.links {
		if r.matches(l.source, f) != r.matches(l.target, f) {
			leaving++
		}
	}
	require.Len(r.t, r.query(f).CutLinks(), leaving)
	places := r.vacateSeats(originals)
	renamed, err := r.Import(&file)
	require.NoError(r.t, err)
	require.Len(r.t, renamed, len(originals))
	slices.Sort(originals)
	for _, e := range originals {
		m := *r.live[e]
		m.parent, m.children, m.adopted = renamed[m.parent], nil, false
		for _, child := range r.live[e].children {
			m.children = append(m.children, renamed[child])
		}
		if r.born(renamed[e], m); m.kinds.has(hookedKind) {
			r.ledger.add(m.seeds[hookedKind], 1) // loaded values come through no hook
		}
	}
	r.copyLinks(renamed, false)
	r.placeImports(renamed, places)
}

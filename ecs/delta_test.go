package ecs_test

import (
	"bytes"
	"io"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
)

func TestReplicaFollowsDeltas(t *testing.T) {
	for seed := range uint64(6 / savedStride()) {
		source, replica := newSavedRig(t, seed), newSavedRig(t, seed+100)
		for step := range uint64(12) {
			delta := savedDelta(t, source.World, func() { source.churn(t, 100*seed+step, int(step%4)*40) })
			require.NoError(t, replica.ApplyDelta(bytes.NewReader(delta)))
			savedSame(t, source.World, replica.World)
		}
		require.Equal(t, source.churn(t, seed, 100), replica.churn(t, seed, 100))
	}
}

func TestDeltaNeedsItsOwnBase(t *testing.T) {
	source := newSavedRig(t, 1)
	source.furnish(t)
	delta := savedDelta(t, source.World, func() { savedAdvance(source) })
	for name, stray := range map[string]func(r *savedRig){
		"a value":       func(r *savedRig) { r.clock.Get().Ticks++ },
		"the free list": func(r *savedRig) { r.Despawn(r.Spawn()) },
	} {
		r := newSavedRig(t, 2)
		r.furnish(t)
		stray(r)
		before := savedBytes(t, r.World)
		require.ErrorIs(t, r.ApplyDelta(bytes.NewReader(delta)), ecs.ErrWrongBase, name)
		require.Equal(t, before, savedBytes(t, r.World))
	}
}

func TestDeltaRefusals(t *testing.T) {
	source, _ := savedAs(t, func(*ecs.World) savedPos { return savedPos{} })
	other, _ := savedAs(t, func(*ecs.World) savedBounds { return savedBounds{} })
	require.ErrorContains(t, other.ApplyDelta(bytes.NewReader(savedDelta(t, source, func() {}))), "other fields")
	var a, b ecs.Snapshot
	defer a.Close()
	defer b.Close()
	require.NoError(t, source.Snapshot(&a))
	require.ErrorContains(t, ecs.WriteDelta(io.Discard, &a, &b), "empty")
	require.NoError(t, other.Snapshot(&b))
	require.ErrorContains(t, ecs.WriteDelta(io.Discard, &a, &b), "differently")
}

func TestSmallChangesMakeSmallDeltas(t *testing.T) {
	const n = 50_000
	rng := rand.New(rand.NewPCG(1, 2))
	for name, change := range map[string]func(r *savedRig, e ecs.Entity){
		"values":   func(r *savedRig, e ecs.Entity) { *r.pos.Get(e) = savedPos{rng.Float32(), rng.Float32()} },
		"text":     func(r *savedRig, e ecs.Entity) { r.bag.Get(e).Name.Set(r.World, "named") },
		"switches": func(r *savedRig, e ecs.Entity) { r.pos.SetEnabled(e, !r.pos.Enabled(e)) },
		"despawns": func(r *savedRig, e ecs.Entity) { r.Despawn(e) },
	} {
		r := newSavedRig(t, 1)
		terms := []ecs.Term{r.pos}
		if name == "text" {
			terms = append(terms, r.bag)
		}
		require.NoError(t, r.Archetype(terms...).SpawnN(n, nil))
		require.NoError(t, r.Archetype(r.tag).SpawnN(n/10, nil))
		r.Query(r.tag).Despawn() // a long free list
		all := savedEntities(r.Query())
		delta := savedDelta(t, r.World, func() {
			for _, i := range rng.Perm(n)[:n/100] {
				change(r, all[i])
			}
		})
		require.Less(t, 100*len(delta), 3*len(savedBytes(t, r.World)), name)
	}
}

func TestDiffNamesTheFirstDifference(t *testing.T) {
	type change = func(r *savedRig, king, page ecs.Entity)
	for want, change := range map[string]change{
		"no difference": func(r *savedRig, _, page ecs.Entity) {
			r.pos.Get(page).X = float32(math.NaN())
			ecs.ResourceOf[int](r.World)
			ecs.EventsOf[int](r.World)
		},
		"4v1, pos, field X: 1 against 2.5": func(r *savedRig, king, page ecs.Entity) { r.pos.Get(page).Y, r.pos.Get(king).X = 0, 2.5 },

		"4v1, mixed, field Small: -4 against 4":            func(r *savedRig, king, _ ecs.Entity) { r.mixed.Get(king).Small = 4 },
		"4v1, mixed, field Flag: true against false":       func(r *savedRig, king, _ ecs.Entity) { r.mixed.Get(king).Flag = false },
		"4v1, mixed, field hidden: 2.5 against 0":          func(r *savedRig, king, _ ecs.Entity) { r.mixed.Get(king).hidden = 0 },
		"4v1, mixed, field Wave: (6+7i) against (0+0i)":    func(r *savedRig, king, _ ecs.Entity) { r.mixed.Get(king).Wave = 0 },
		"4v1, bag, field Name: a length of 5 against 3":    func(r *savedRig, king, _ ecs.Entity) { r.bag.Get(king).Name.Set(r.World, "hat") },
		"4v1, bag, field Items[1].Owner: 6v1 against none": func(r *savedRig, king, _ ecs.Entity) { r.bag.Get(king).Items.Items(r.World)[1].Owner = 0 },
		"5v1, note, field Words: the values differ":        func(r *savedRig, _, page ecs.Entity) { r.note.Get(page).Words[1] = "once" },
		"5v1, tag: switched off only in the first world":   func(r *savedRig, _, page ecs.Entity) { r.tag.SetEnabled(page, true) },
		"5v1, team, field Leader: 4v1 against none":        func(r *savedRig, _, page ecs.Entity) { r.team.Set(page, savedTeam{}) },
		"4v1, mixed: only in the first world":              func(r *savedRig, king, _ ecs.Entity) { r.mixed.Remove(king) },
		"1v2: only in the second world":                    func(r *savedRig, _, _ ecs.Entity) { r.Spawn() },
		"clock, field Grid[39]: 12 against 0":              func(r *savedRig, _, _ ecs.Entity) { r.clock.Get().Grid[39] = 0 },
		"int: 0 against 1":                                 func(r *savedRig, _, _ ecs.Entity) { *ecs.ResourceOf[int](r.World).Get() = 1 },
		"hit, field Hard: in event 0, true against false":  func(r *savedRig, _, _ ecs.Entity) { r.hits.Read()[0].Hard = false },
		"hit: 1 events against 0":                          func(r *savedRig, _, _ ecs.Entity) { _ = r.Update(1) },
		"4v1: at another place in the iteration order":     func(r *savedRig, king, _ ecs.Entity) { r.tag.Set(king, savedTag{}); r.tag.Remove(king) },
		"4v1, bounds, field Low: in the chunk's value, -1 against 0": func(r *savedRig, _, _ ecs.Entity) {
			for c := range r.Query(r.mixed).Chunks() {
				r.bounds.Write(c).Low = 0
			}
		},
	} {
		a, b := newSavedRig(t, 1), newSavedRig(t, 2)
		a.furnish(t)
		king, page := b.furnish(t)
		change(b, king, page)
		d := ecs.Diff(a.World, b.World)
		require.Equal(t, want, d.String())
		require.Equal(t, d == nil, a.Checksum() == b.Checksum(), want)
	}
}

func TestDiffAgreesWithChecksum(t *testing.T) {
	a, b := newSavedRig(t, 1), newSavedRig(t, 2)
	a.churn(t, 1, 150)
	data := savedBytes(t, a.World)
	for seed := range uint64(100 / savedStride()) {
		savedLoad(t, b.World, data)
		b.churn(t, seed, 1)
		same := a.Checksum() == b.Checksum() && a.Steps() == b.Steps()
		require.Equal(t, same, ecs.Diff(a.World, b.World) == nil, "seed %d", seed)
	}
}

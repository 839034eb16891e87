package ecs_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
)

func TestHiddenEntitiesMatchOnlyQueriesThatNameThem(t *testing.T) {
	type asleep struct{}
	w := ecs.NewWorld(ecs.WithHidden[asleep]())
	defer w.Close()
	pos, tag := ecs.ComponentOf[spot](w), ecs.ComponentOf[asleep](w)
	w.Spawn(pos.With(spot{}))
	w.Spawn(pos.With(spot{}), tag.With(asleep{}))
	woken := w.Spawn(pos.With(spot{}), tag.With(asleep{}))
	counts := func() []int {
		return []int{w.Query().Count(), w.NamedQuery(t.Name()+string(rune(w.Steps())), ecs.Changed(pos)).Count(), w.Query(tag).Count(), w.Query(pos, ecs.Optional(tag)).Count()}
	}
	require.Equal(t, []int{1, 1, 2, 3}, counts())
	tag.SetEnabled(woken, false)
	require.NoError(t, w.Update(1))
	require.Equal(t, []int{2, 2, 1, 3}, counts())

	fork, err := w.Fork()
	require.NoError(t, err)
	defer fork.Close()
	require.Equal(t, 2, fork.Query().Count())
}

func TestRawColumnsAndSwitches(t *testing.T) {
	type level uint8
	type label struct{ Text ecs.Text }
	w := ecs.NewWorld()
	defer w.Close()
	levels, teams, labels, notes := ecs.ComponentOf[level](w), ecs.SharedOf[uint8](w), ecs.ComponentOf[label](w), ecs.ManagedOf[string](w)
	raw, team := w.RawOf(levels.ReadOnly()), w.RawOf(teams)
	seven, err := team.With([]byte{7})
	require.NoError(t, err)
	require.NoError(t, w.Archetype(raw, seven, labels, notes).SpawnN(3, func(c ecs.Chunk) {
		copy(raw.Write(c), []byte{1, 2, 3})
		require.Equal(t, []byte{7}, team.Read(c))
		require.Nil(t, team.Write(c))
		require.Nil(t, w.RawOf(labels).Write(c))
		require.Nil(t, w.RawOf(notes).Read(c))
	}))
	first, changed := w.Query().Nth(0), w.Query(ecs.Changed(levels))
	require.True(t, raw.SetEnabled(first, false) && raw.Has(first) && !raw.Enabled(first) && team.Enabled(first))
	require.Panics(t, func() { team.SetEnabled(first, false) })
	for c := range changed.Chunks() {
		require.Equal(t, []byte{2, 3}, raw.Read(c))
	}
	require.Zero(t, changed.Count())
	for c := range w.Query().Chunks() {
		raw.Write(c)[1] = 9
	}
	require.Equal(t, 2, changed.Count())
}

func TestTheCatalogReachesEveryKind(t *testing.T) {
	type tuning struct{ Rate, Limit int32 }
	type likes struct{ Much bool }
	type warmth uint8
	w := ecs.NewWorld()
	defer w.Close()
	ecs.ComponentOf[spot](w)
	ecs.Define(w, ecs.Definition[tuning]{Name: "a"})
	ecs.Define(w, ecs.Definition[[]int]{Name: "b"})
	tuned, liking := ecs.ResourceOf[tuning](w), ecs.RelationOf[likes](w, ecs.Symmetric())
	*ecs.ResourceOf[[]int](w).Get(), tuned.Get().Limit = []int{4}, 5
	ecs.FieldOf[warmth](w, ecs.Space{X: 2, Y: 1}).Write()[1] = 3
	ecs.LatticeOf[likes](w, ecs.Space{X: 3, Y: 3})
	a, b := w.Spawn(), w.Spawn()
	liking.Link(a, a, likes{})
	liking.Link(b, a, likes{true})

	all := w.Catalog()
	require.Len(t, all.Components, 1)
	require.Equal(t, all.Relations[0].Name(), all.Lattices[0].Name())
	require.Equal(t, []byte{0, 3}, all.Fields[0].Read())
	require.Equal(t, ecs.Space{X: 2, Y: 1}, all.Fields[0].Space())
	require.Contains(t, all.Fields[0].Name(), all.Fields[0].Layout().Go.Name())

	links := all.Relations[0]
	require.Equal(t, []ecs.Entity{a, b}, slices.Collect(links.From(a)))
	require.Equal(t, []ecs.Entity{a}, slices.Collect(links.To(b)))
	require.Empty(t, slices.Collect(links.From(99)))
	require.Equal(t, []int{2, 1}, []int{links.Len(), links.Layout().Size})
	text, err := links.JSON(a, b)
	require.NoError(t, err)
	require.JSONEq(t, `{"Much": true}`, string(text))
	text, _ = links.JSON(b, b)
	require.Nil(t, text)
	require.Panics(t, func() {
		for other := range links.From(a) {
			liking.Unlink(a, other)
		}
	})

	plain, managed := all.Resources[0], all.Resources[1]
	require.Error(t, plain.SetJSON([]byte(`{"Limit": 1, "Rate": "fast"}`)))
	require.NoError(t, plain.SetJSON([]byte(`{"Rate": 2}`)))
	require.Equal(t, tuning{2, 5}, tuned.Value())
	require.Len(t, plain.Bytes(), plain.Layout().Size)
	require.ErrorContains(t, managed.SetJSON([]byte(`[]`)), "pointers")
	text, err = managed.JSON()
	require.NoError(t, err)
	require.Equal(t, "b [4] ", managed.Name()+" "+string(text)+" "+string(managed.Bytes()))
}

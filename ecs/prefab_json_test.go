package ecs_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/arena"
	"github.com/basalt/basalt/ecs"
)

type carries struct{ Weight uint8 }

const typedPrefabs = `{
  "base": {"components": {"spot": {"x": 1, "Y": 2}, "badge": {"Name": "größe"}, "asleep": {}}, "off": ["asleep"]},
  "porter": {
    "extends": "base",
    "components": {"spot": {"Y": 5}},
    "children": [{"name": "sack", "components": {"drift": null}}],
    "links": {"carries": {"to": "sack", "data": {"Weight": 9}}}
  }
}
`

func TestAPrefabFileLoadsHoweverItWasSaved(t *testing.T) {
	windows := strings.ReplaceAll(typedPrefabs, "\n", "\r\n")
	for _, text := range []string{typedPrefabs, windows, "\ufeff" + windows, strings.ReplaceAll(typedPrefabs, "  ", "\t")} {
		s := newScene(t)
		load := ecs.RelationOf[carries](s.World)
		prefabs, err := s.LoadPrefabs([]byte(text))
		require.NoError(t, err)
		require.Zero(t, s.Len())
		a, b := prefabs["porter"].Spawn(), prefabs["porter"].Spawn()
		s.badge.Get(b).Name.Set(s.World, "another")
		require.Equal(t, spot{1, 5}, *s.pos.Get(a))
		require.Equal(t, "größe", s.badge.Get(a).Name.Value(s.World))
		require.True(t, s.asleep.Has(a))
		require.Zero(t, s.Query(s.asleep).Count())
		data, _ := load.Value(a, load.Target(a))
		require.Equal(t, carries{9}, data)
		require.NotEqual(t, load.Target(a), load.Target(b))
	}
}

func TestABadPrefabFileNamesItsFaultAndMakesNothing(t *testing.T) {
	var doubling strings.Builder
	for i := range 60 {
		fmt.Fprintf(&doubling, `"p%d": {"children": [{"extends": "p%d"}, {"extends": "p%[2]d"}]},`, i, i+1)
	}
	edit := func(old, typed string) string { return strings.Replace(typedPrefabs, old, typed, 1) }
	for _, c := range []struct{ text, place, cause string }{
		{edit(`"drift"`, `"drfit"`), "line 6", `no component "drfit"`},
		{edit(`"Y": 5`, `"Z": 5`), "line 5", `no field "Z"`},
		{edit(`"Y": 5`, `"Y": "five"`), "line 5", "float32"},
		{edit(`9}`, `256}`), "line 7", "from 0 to 255"},
		{edit(`"to": "sack"`, `"to": "bag"`), "line 7", `no entity has the name "bag"`},
		{edit(`"extends": "base"`, `"extends": "porter"`), "line 4", "cycle"},
		{edit(`"name": "sack"`, `"name": "sack", "extends": "porter"`), "line 6", "cycle"},
		{edit(`"name": "sack"`, `"name": "root"`), "line 6", "reserved"},
		{edit(`"name": "sack"`, `"name": "self"`), "line 6", "reserved"},
		{edit(`"name": "sack"`, `"name": "parent"`), "line 6", "reserved"},
		{edit(`"base",`, `"base"`), "line 5", ""},
		{"\xff\xfe{\x00}\x00", "line 1", "UTF-8"},
		{strings.Repeat("[", 100_000), "line 1", "5000"},
		{"{" + doubling.String() + `"p60": {}}`, "line 1", "too large"},
	} {
		if c.cause == "too large" && savedStride() > 1 {
			continue
		}
		s := newScene(t)
		ecs.RelationOf[carries](s.World)
		prefabs, err := s.LoadPrefabs([]byte(c.text))
		require.ErrorContains(t, err, c.place)
		require.ErrorContains(t, err, c.cause)
		require.Nil(t, prefabs)
		require.Zero(t, s.Len()+s.Stats().Buffers)
	}
}

// FuzzPrefabs checks that what loads can be spawned, and written in a form that reads back.
func FuzzPrefabs(f *testing.F) {
	f.Add([]byte(typedPrefabs))
	f.Add([]byte(`{"a": {"name": "a", "components": {"spot": {"X": "NaN"}}, "links": {"carries": ["self", "root"]}}}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		s := newScene(t)
		ecs.RelationOf[carries](s.World)
		prefabs, err := s.LoadPrefabs(text)
		require.Zero(t, s.Len())
		require.True(t, err == nil || prefabs == nil)
		for _, p := range prefabs {
			written, err := s.EntityJSON(p.Spawn())
			require.NoError(t, err)
			_, err = s.SpawnJSON(written)
			require.NoError(t, err, "%s", written)
		}
	})
}

func TestSetJSONChangesAllOrNothing(t *testing.T) {
	s := newScene(t)
	e := s.Spawn(s.pos.With(spot{1, 2}))
	raw, _ := s.Raw(s.pos.ID())
	_, err := raw.SetJSON(e, []byte(`{"X": 7, "Y": "eight"}`))
	require.ErrorContains(t, err, "float32")
	require.Equal(t, spot{1, 2}, *s.pos.Get(e))
	alive, err := raw.SetJSON(e, []byte(`{"X": 7, "Y": 8}`))
	require.True(t, alive && err == nil, err)
	text, err := raw.JSON(e)
	require.NoError(t, err)
	require.JSONEq(t, `{"X": 7, "Y": 8}`, string(text))
}

func TestExtendingKeepsTheNameOfTheBasesRoot(t *testing.T) {
	s := newScene(t)
	r := ecs.RelationOf[carries](s.World)
	prefabs, err := s.LoadPrefabs([]byte(`{
		"tank": {"name": "hull", "children": [{"links": {"carries": "hull"}}]},
		"heavy": {"extends": "tank", "name": "body"},
		"ship": {"children": [{"extends": "tank"}, {"extends": "heavy", "name": "aft"}, {"name": "hull"}]}}`))
	require.NoError(t, err)
	tanks := slices.Collect(s.Children(prefabs["ship"].Spawn()))[:2]
	for _, tank := range append(tanks, prefabs["heavy"].Spawn()) {
		require.Equal(t, tank, r.Target(slices.Collect(s.Children(tank))[0]))
	}
}

func TestADeadHandleDoesNotComeToMeanANewEntity(t *testing.T) {
	type aims struct {
		At  ecs.Entity
		All ecs.List[ecs.Entity]
	}
	s := newScene(t)
	r, one, many := ecs.RelationOf[modelTarget](s.World), ecs.ComponentOf[modelTarget](s.World), ecs.ComponentOf[aims](s.World)
	e, err := s.SpawnJSON([]byte(`{"children": [{}],
		"components": {"modelTarget": {"Of": "2v1"}, "aims": {"At": "2v1", "All": ["2v1", "9v1"]}},
		"links": {"modelTarget": ["2v1", {"to": "self", "data": {"Of": "2v1"}}]}}`))
	require.NoError(t, err)
	require.Equal(t, "[2v1]", fmt.Sprint(slices.Collect(s.Children(e))))
	data, linked := r.Value(e, e)
	require.True(t, linked && r.Len() == 1)
	all := many.Get(e).All.Items(s.World)
	require.Zero(t, data.Of|one.Get(e).Of|many.Get(e).At|all[0])
	require.Equal(t, "9v1", all[1].String())
}

func TestAFailedSpawnNChangesNothing(t *testing.T) {
	s := newScene(t, ecs.WithMemoryLimit(1<<20))
	prefabs, err := s.LoadPrefabs([]byte(`{"a": {"children": [{}, {}, {"components": {"badge": {"Name": "` + strings.Repeat("x", 50_000) + `"}}}]}}`))
	require.NoError(t, err)
	name := s.badge.With(badge{ecs.NewText(s.World, "bob")})
	for _, n := range []int{100, math.MaxInt/2 + 1, math.MaxInt} {
		require.ErrorIs(t, prefabs["a"].SpawnN(n, nil, name), arena.ErrOutOfMemory)
		require.Zero(t, s.Len())
	}
	require.NoError(t, prefabs["a"].SpawnN(1, nil, name))
	require.Equal(t, 2, s.Stats().Buffers)
}

func TestJSONTakesNoPartnerAway(t *testing.T) {
	s := newScene(t)
	r, a, b := ecs.RelationOf[carries](s.World, ecs.Symmetric(), ecs.OneTarget()), s.Spawn(), s.Spawn()
	r.Link(a, b, carries{})
	text, err := s.EntityJSON(a)
	require.NoError(t, err)
	_, err = s.SpawnJSON(text)
	require.NoError(t, err)
	require.Equal(t, b, r.Target(a))

	_, err = s.SpawnJSON([]byte(`{"children": [{"links": {"carries": "root"}},
		{"links": {"carries": "root"}}]}`))
	require.ErrorContains(t, err, "line 2")
	require.ErrorContains(t, err, "one partner")
	_, err = s.SpawnJSON([]byte(`{"links": {"carries": "c"}, "children": [{"name": "c", "links": {"carries": "root"}}]}`))
	require.NoError(t, err)
	require.Equal(t, 2, r.Len())
}

type letters int

func (l *letters) UnmarshalText(text []byte) error {
	*l = letters(len(text))
	return nil
}

func TestATypeWithOnlyUnmarshalTextIsReadInBothForms(t *testing.T) {
	s := newScene(t)
	c := ecs.ComponentOf[letters](s.World)
	for _, value := range []string{`"red"`, `3`} {
		e, err := s.SpawnJSON([]byte(`{"components": {"letters": ` + value + `}}`))
		require.NoError(t, err)
		require.Equal(t, letters(3), *c.Get(e))
	}
}

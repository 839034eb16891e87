package ecs_test

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
)

// savedAs returns a world whose one entity has a component named "thing".
func savedAs[T any](t *testing.T, value func(w *ecs.World) T) (*ecs.World, ecs.Entity) {
	w := savedWorld(t)
	savedName[T](w, "thing")
	return w, w.Spawn(ecs.ComponentOf[T](w).With(value(w)))
}

// savedInto loads a checkpoint of source into a world in which "thing" is a T.
func savedInto[T any](t *testing.T, source *ecs.World, define func(w *ecs.World) ecs.Definition[T]) (*ecs.World, ecs.Component[T], error) {
	w := savedWorld(t)
	var d ecs.Definition[T]
	if define != nil {
		d = define(w)
	}
	d.Name = "thing"
	ecs.Define(w, d)
	c := ecs.ManagedOf[T](w)
	err := w.Load(bytes.NewReader(savedBytes(t, source)))
	require.NoError(t, w.Audit())
	return w, c, err
}

func TestFieldsLoadByName(t *testing.T) {
	type oldLeg struct {
		Length float32
		Scars  ecs.List[uint8]
		Label  ecs.Text
	}
	type old struct {
		Gone  [2]struct{ Name ecs.Text }
		Legs  [2]oldLeg
		Items ecs.List[savedItem]
		Count int
		Motto ecs.Text
	}
	type item struct {
		Worn bool
		Kind uint8
	}
	type now struct {
		Count int
		Title ecs.Text
		Motto ecs.Text
		Items ecs.List[item]
		Legs  [2]struct {
			Label          ecs.Text
			Health, Length float32
		}
	}
	source, e := savedAs(t, func(w *ecs.World) (v old) {
		v.Gone[1].Name = ecs.NewText(w, "dropped")
		v.Legs[1] = oldLeg{2, ecs.NewList[uint8](w, 1), ecs.NewText(w, "left")}
		v.Items, v.Count = ecs.NewList(w, savedItem{Kind: 4}, savedItem{Kind: 5}), -6
		return v
	})
	w, c, err := savedInto(t, source, func(w *ecs.World) ecs.Definition[now] {
		return ecs.Definition[now]{Init: func(v *now) {
			v.Count, v.Legs[1].Health, v.Motto = 1, 100, ecs.NewText(w, "overwritten")
			v.Title.Set(w, "novice")
		}}
	})
	require.NoError(t, err)
	v := c.Get(e)
	require.Equal(t, -6, v.Count)
	require.Equal(t, []float32{0, 100, 2}, []float32{v.Legs[0].Health, v.Legs[1].Health, v.Legs[1].Length})
	require.Equal(t, []string{"novice", "", "left"}, []string{v.Title.Value(w), v.Motto.Value(w), v.Legs[1].Label.Value(w)})
	require.Equal(t, []item{{Kind: 4}, {Kind: 5}}, v.Items.Items(w))
	w.Despawn(e)
	require.Zero(t, w.Stats().Buffers)
}

func TestOtherChangesNameTheField(t *testing.T) {
	source, _ := savedAs(t, func(*ecs.World) (v struct{ Legs [2]struct{ Length float32 } }) { return v })
	_, _, err := savedInto[struct{ Legs [2]struct{ Length float64 } }](t, source, nil)
	require.ErrorContains(t, err, ".Legs[].Length was saved as float32 and is now float64")
	_, _, err = savedInto[struct{ Legs ecs.List[ecs.Entity] }](t, source, nil)
	require.ErrorContains(t, err, ".Legs was saved as [2]struct and is now List[Entity]")
	_, _, err = savedInto[string](t, source, nil)
	require.ErrorContains(t, err, "string was saved as struct and is now a type with pointers")
}

func TestMigrations(t *testing.T) {
	type old struct{ Age ecs.Text }
	type now struct {
		Age       int
		Was, Kept ecs.Text
	}
	define := func(w *ecs.World) ecs.Definition[now] {
		return ecs.Definition[now]{Migrations: []ecs.Migration[now]{
			ecs.Migrate(func(int8) (now, error) { return now{}, errors.New("the wrong migration") }),
			ecs.Migrate(func(v old) (now, error) {
				age, err := strconv.Atoi(v.Age.Value(w))
				return now{age, ecs.NewText(w, "text"), v.Age}, err
			}),
		}}
	}
	source, e := savedAs(t, func(w *ecs.World) old { return old{ecs.NewText(w, "41")} })
	w, c, err := savedInto(t, source, define)
	require.NoError(t, err)
	require.Equal(t, []any{41, "text", "41"}, []any{c.Get(e).Age, c.Get(e).Was.Value(w), c.Get(e).Kept.Value(w)})

	renamed, err := w.Import(bytes.NewReader(savedExport(t, source.Query())))
	require.NoError(t, err)
	require.Equal(t, "41", c.Get(renamed[e]).Kept.Value(w))
	require.Equal(t, 4, w.Stats().Buffers)

	w, managed, err := savedInto(t, source, func(w *ecs.World) ecs.Definition[string] {
		return ecs.Definition[string]{Migrations: []ecs.Migration[string]{
			ecs.Migrate(func(v old) (string, error) { return v.Age.Value(w), nil }),
		}}
	})
	require.NoError(t, err)
	require.Equal(t, "41", *managed.Get(e))
	require.Zero(t, w.Stats().Buffers)

	ecs.ComponentOf[old](source).Get(e).Age.Set(source, "old")
	w, _, err = savedInto(t, source, define)
	require.ErrorIs(t, err, strconv.ErrSyntax)
	require.Zero(t, w.Stats().Buffers)
}

func TestGrownTypeIsChunkedAfresh(t *testing.T) {
	type narrow struct{ N int32 }
	type wide struct {
		Room [700]byte
		N    int32
	}
	source, _ := savedAs(t, func(*ecs.World) narrow { return narrow{} })
	c := ecs.ComponentOf[narrow](source)
	for i := range int32(5000) {
		c.SetEnabled(source.Spawn(c.With(narrow{i + 1})), i != 2999)
	}
	for ch := range source.Query(ecs.Changed(c)).Chunks() {
		*ecs.ChunkValueOf[int](source).Write(ch) = 1
	}
	var changed *ecs.Query
	w, grown, err := savedInto(t, source, func(w *ecs.World) (d ecs.Definition[wide]) {
		changed = w.Query(ecs.Changed(ecs.ComponentOf[wide](w)))
		ecs.ChunkValueOf[int](w)
		return d
	})
	require.NoError(t, err)
	require.Equal(t, savedEntities(source.Query(c)), savedEntities(w.Query(grown)))
	for i, e := range savedEntities(w.Query()) {
		require.Equal(t, int32(i), grown.ReadOnly().Get(e).N)
	}
	require.GreaterOrEqual(t, changed.Count(), 4095)
}

func TestSharedValuesThatBecomeEqualMerge(t *testing.T) {
	type narrow struct{ X float32 }
	source, w := savedWorld(t), savedWorld(t)
	savedName[savedPos](source, "place")
	savedName[narrow](w, "place")
	for y := range 3 {
		require.NoError(t, source.Archetype(ecs.SharedOf[savedPos](source).With(savedPos{1, float32(y)})).SpawnN(3000, nil))
	}
	place := ecs.SharedOf[narrow](w)
	savedLoad(t, w, savedBytes(t, source))
	require.Equal(t, 9000, w.Query(place.With(narrow{1})).Count())
}

func TestIntsMustFitThePlatform(t *testing.T) {
	type counts struct {
		Signed   [2]int
		Unsigned uint
	}
	source, e := savedAs(t, func(*ecs.World) counts { return counts{[2]int{0, 0x0a0b0c0d}, 0x01020304} })
	for field, pattern := range map[string][]byte{"Signed[1]": {0xd, 0xc, 0xb, 0xa}, "Unsigned": {4, 3, 2, 1}} {
		body := savedBody(savedBytes(t, source))
		body[bytes.Index(body, pattern)+4] = 1
		err := source.Load(bytes.NewReader(savedMessage("C\x02", body, 1000)))
		if v := ecs.ComponentOf[counts](source).Get(e); math.MaxInt == math.MaxInt32 {
			require.ErrorContains(t, err, "counts."+field+" does not fit in 32 bits")
		} else {
			require.NoError(t, err)
			require.NotZero(t, (uint64(v.Signed[1])|uint64(v.Unsigned))>>32)
		}
	}
}

func TestAChangedTypeKeepsEachTextOfAnArrayOfStructs(t *testing.T) {
	type pair struct{ A, B ecs.Text }
	type old struct{ Pairs [2]pair }
	type wider struct {
		Pairs [2]pair
		Extra int32
	}
	source, e := savedAs(t, func(w *ecs.World) old {
		return old{[2]pair{{ecs.NewText(w, "a"), ecs.NewText(w, "b")}, {ecs.NewText(w, "c"), ecs.NewText(w, "d")}}}
	})
	w, things, err := savedInto[wider](t, source, nil)
	require.NoError(t, err)
	var texts []string
	for _, p := range things.Get(e).Pairs {
		texts = append(texts, p.A.Value(w), p.B.Value(w))
	}
	require.Equal(t, []string{"a", "b", "c", "d"}, texts)
}

package ecs_test

import (
	"bytes"
	"io"
	"math"
	"reflect"
	"testing"

	"github.com/basalt/basalt/ecs"
	"github.com/stretchr/testify/require"
)

func TestSetBytesRefusesABoolThatLoadWould(t *testing.T) {
	type doors struct {
		Code uint8
		Open [2]bool
	}
	w := savedWorld(t)
	raw, _ := w.Raw(ecs.ComponentOf[doors](w).ID())
	e := w.Spawn()
	_, err := raw.SetBytes(e, []byte{9, 1, 2})
	require.ErrorContains(t, err, "must be the byte 0 or 1")
	_, err = raw.SetBytes(e, []byte{9, 1, 0})
	require.NoError(t, err)
	savedLoad(t, w, savedBytes(t, w))
}

func TestADeltaReplacesTheWholeOfAnyNaN(t *testing.T) {
	type gauge struct {
		Pad   uint8
		Short float32
		Long  [2]float64
	}
	nan := func(bits uint64) gauge {
		return gauge{1, math.Float32frombits(uint32(bits >> 32)), [2]float64{2, math.Float64frombits(bits)}}
	}
	for _, target := range []gauge{{1, float32(math.Inf(-1)), [2]float64{2, math.Inf(-1)}}, {1, -1, [2]float64{2, 0}}} {
		server, replica := savedWorld(t), savedWorld(t)
		sent, received := ecs.ComponentOf[gauge](server), ecs.ComponentOf[gauge](replica)
		e := server.Spawn(sent.With(nan(0xfff8 << 48)))
		replica.Spawn(received.With(nan(0x7ff8<<48 | 0x1234_5678_9abc)))
		*ecs.ResourceOf[gauge](server).Get(), *ecs.ResourceOf[gauge](replica).Get() = *sent.Get(e), *received.Get(e)
		delta := savedDelta(t, server, func() { *sent.Get(e), *ecs.ResourceOf[gauge](server).Get() = target, target })
		require.NoError(t, replica.ApplyDelta(bytes.NewReader(delta)))
		require.Equal(t, []gauge{target, target}, []gauge{*received.Get(e), ecs.ResourceOf[gauge](replica).Value()})
	}
}

type boxOf[T any] struct{ Item T }

func TestStoredNamesHoldNoCounterOrModulePath(t *testing.T) {
	type local int8
	w := savedWorld(t)
	w.Spawn(ecs.ComponentOf[boxOf[local]](w).With(boxOf[local]{}), ecs.ComponentOf[ecs.List[ecs.Entity]](w).With(ecs.List[ecs.Entity]{}), w.Partitions().With(1))
	file := string(savedBytes(t, w))
	require.NotContains(t, file, "·")
	require.Contains(t, file, "\x10basalt.Partition")
	require.Contains(t, file, "basalt.List[basalt.Entity]")
	_, found := w.RawNamed(reflect.TypeFor[ecs.Partition]().PkgPath() + ".Partition")
	require.True(t, found, "the name of the first release")
}

func TestTypesOfOneNameLoadOrAreRefusedBySave(t *testing.T) {
	w := savedWorld(t)
	type twin int8
	e := w.Spawn(ecs.ComponentOf[twin](w).With(1), ecs.ComponentOf[boxOf[twin]](w).With(boxOf[twin]{2}))
	{
		type twin int16
		ecs.ComponentOf[twin](w)
		ecs.ComponentOf[boxOf[twin]](w).Set(e, boxOf[twin]{3})
	}
	sum := w.Checksum()
	savedLoad(t, w, savedBytes(t, w))
	require.Equal(t, sum, w.Checksum())
	{
		type twin int8
		ecs.ComponentOf[twin](w)
	}
	require.ErrorContains(t, w.Save(io.Discard), "give each a Name")
}

type owner ecs.Entity

func (owner) IsEntity() {}

func TestADeclaredEntityTypeIsRewritten(t *testing.T) {
	type deed struct {
		Owners [2]owner
		Heirs  ecs.List[owner]
	}
	w := savedWorld(t)
	deeds := ecs.ComponentOf[deed](w)
	queued := w.Commands().Spawn()
	w.Commands().Set(queued, deeds.With(deed{[2]owner{1: owner(queued)}, ecs.NewList(w, owner(queued))}))
	require.NoError(t, w.Flush())
	e := w.Resolve(queued)
	renamed, err := w.Import(bytes.NewReader(savedExport(t, w.Query())))
	require.NoError(t, err)
	for _, e := range []ecs.Entity{e, renamed[e]} {
		require.Equal(t, []ecs.Entity{0, e}, ecs.AsEntities(deeds.Get(e).Owners[:]))
		require.Equal(t, []owner{owner(e)}, deeds.Get(e).Heirs.Items(w))
	}
}

func TestDroppedFieldsAreListed(t *testing.T) {
	type leg struct{ Length, Girth int8 }
	type before struct {
		Health int8
		Legs   [2]leg
	}
	type after struct {
		HP   int8
		Legs [2]struct{ Length int8 }
	}
	source, w := savedWorld(t), savedWorld(t)
	savedName[before](source, "unit")
	savedName[after](w, "unit")
	source.Spawn(ecs.ComponentOf[before](source).With(before{}))
	ecs.ComponentOf[after](w)
	want := []string{"unit.Health", "unit.Legs[].Girth"}
	savedLoad(t, w, savedBytes(t, source))
	require.ElementsMatch(t, want, w.DroppedFields())
	savedLoad(t, w, savedBytes(t, w))
	require.Empty(t, w.DroppedFields())
	_, err := w.Import(bytes.NewReader(savedExport(t, source.Query())))
	require.NoError(t, err)
	require.ElementsMatch(t, want, w.DroppedFields())
}

// The release that wrote version 1 hashed this ring differently.
func TestAVersion1DeltaKnowsItsBaseByTheOldChecksum(t *testing.T) {
	type link struct{ Next *link }
	w := savedWorld(t)
	ecs.Define(w, ecs.Definition[link]{Name: "link", Encode: func(*link) ([]byte, error) { return nil, nil }, Decode: func(*link, []byte) error { return nil }})
	ring := make([]link, 300)
	for i := range ring {
		ring[i].Next = &ring[(i+1)%len(ring)]
	}
	*ecs.ResourceOf[link](w).Get() = ring[0]
	require.NoError(t, w.ApplyDelta(bytes.NewReader(savedTestdata(t, "version1-ring.delta"))))
	require.Equal(t, 1, w.Len())
}

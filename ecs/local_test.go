package ecs_test

import (
	"bytes"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
)

func ExampleLocal() {
	type Sprite struct{ Frame int }
	w := ecs.NewWorld()
	defer w.Close()
	sprites, hero := ecs.LocalOf[Sprite](w), w.Spawn()
	var before ecs.Snapshot
	defer before.Close()
	if err := w.Snapshot(&before); err != nil {
		panic(err)
	}

	arrow := w.Spawn()
	sprites.Set(hero, Sprite{Frame: 7})
	sprites.Set(arrow, Sprite{Frame: 1})
	err := w.Restore(&before)
	fmt.Println(*sprites.Get(hero), w.Spawn() == arrow, sprites.Get(arrow), err)
	// Output: {7} true <nil> <nil>
}

func ExampleLocalResource() {
	type Sprite struct{ Frame int }
	type Camera struct{ Zoom float32 }
	w := ecs.NewWorld()
	defer w.Close()
	hero := w.Spawn()
	shared := w.Checksum()

	sprites, camera := ecs.LocalOf[Sprite](w), ecs.LocalResourceOf[Camera](w)
	sprites.Set(hero, Sprite{Frame: 7})
	camera.Get().Zoom = 2
	fmt.Println(*camera.Get(), w.Checksum() == shared)
	// Output: {2} true
}

func TestLocalsAreInNoCopyAndSurviveADelta(t *testing.T) {
	server, client := newScene(t), newScene(t)
	e := server.fill(t, 3, server.pos)
	base := takeSnapshot(t, server.World)
	require.NoError(t, client.Restore(base))
	notes, camera := ecs.LocalOf[memo](client.World), ecs.LocalResourceOf[spot](client.World)
	for _, e := range e {
		require.True(t, notes.Set(e, memo{e.String()}))
	}
	camera.Get().X = 5
	require.Equal(t, server.Checksum(), client.Checksum())
	require.Equal(t, savedBytes(t, server.World), savedBytes(t, client.World))

	server.Despawn(e[0])
	server.vel.Set(e[1], drift{})
	reused := server.Spawn()
	var delta bytes.Buffer
	require.NoError(t, errors.Join(ecs.WriteDelta(&delta, base, takeSnapshot(t, server.World)), client.ApplyDelta(&delta)))
	require.Equal(t, []*memo{nil, {e[1].String()}, nil, nil}, []*memo{notes.Get(e[0]), notes.Get(e[1]), notes.Get(reused), notes.Get(client.Clone(e[1]))})
	require.False(t, notes.Set(e[0], memo{}))
	require.Equal(t, spot{X: 5}, *ecs.LocalResourceOf[spot](client.World).Get())
	require.NoError(t, client.AddSystemFunc("draw", func(ecs.Step) {}, ecs.Reads(camera), ecs.Writes(notes)))

	turns := 0
	for range ecs.LocalOf[memo](client.World).All() {
		turns++
		notes.Clear()
	}
	require.Equal(t, 1, turns)
}

func TestLocalsRefuseTextAndLists(t *testing.T) {
	type bag struct{ Items [2]ecs.List[int32] }
	w := newScene(t).World
	for _, get := range []func(){
		func() { ecs.LocalOf[badge](w) }, func() { ecs.LocalResourceOf[badge](w) },
		func() { ecs.LocalOf[bag](w) }, func() { ecs.LocalResourceOf[bag](w) },
	} {
		require.Contains(t, panicOf(get), "use a string")
	}
}

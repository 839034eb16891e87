// These tests need to be in a package main of their own, as a user's program is. CI also
// runs them with checkptr on for this package alone, and with efence, which makes a stack
// that has moved unreadable.
package main

import (
	"bytes"
	"errors"
	"reflect"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
)

type (
	unit       struct{ A, B uint64 }
	box[T any] struct{ Item T }
)

func TestTypesHaveTheNamesThatTheProgramGivesThem(t *testing.T) {
	w := ecs.NewWorld()
	defer w.Close()
	var names []string
	for _, raw := range w.Components(w.Spawn(ecs.ComponentOf[unit](w).With(unit{}), ecs.ComponentOf[box[unit]](w).With(box[unit]{}))) {
		names = append(names, raw.Name())
	}
	require.Equal(t, []string{"main.box[main.unit]", "main.unit"}, names)
}

func TestNamesFromOtherBuildsLoad(t *testing.T) {
	path := reflect.TypeFor[unit]().PkgPath()
	for _, name := range []string{"main.box[main.unit]", path + ".box[" + path + ".unit]", "main.box[main.unit·7]"} {
		source, w := ecs.NewWorld(), ecs.NewWorld()
		ecs.Define(source, ecs.Definition[box[unit]]{Name: name})
		e := source.Spawn(ecs.ComponentOf[box[unit]](source).With(box[unit]{unit{1, 2}}))
		boxes := ecs.ComponentOf[box[unit]](w)
		var file bytes.Buffer
		require.NoError(t, errors.Join(source.Save(&file), w.Load(&file), source.Close()))
		require.Equal(t, unit{1, 2}, boxes.Get(e).Item)
		require.NoError(t, w.Close())
	}
}

// atDepth calls f with about 32 bytes more of stack in use for each level.
//
//go:noinline
func atDepth(levels int, f func()) {
	if levels == 0 {
		f()
	} else {
		atDepth(levels-1, f)
	}
}

func TestSetSurvivesAStackThatMoves(t *testing.T) {
	w := ecs.NewWorld()
	defer w.Close()
	units, e := ecs.ComponentOf[unit](w), w.Spawn()
	units.OnSet(func(ecs.Entity, *unit) {}) // so that Set goes straight to the store
	for i := range uint64(1000) {
		var fresh sync.WaitGroup
		fresh.Go(func() { atDepth(int(i), func() { units.Set(e, unit{i, ^i}) }) })
		fresh.Wait()
		if *units.Get(e) != (unit{i, ^i}) || !units.Remove(e) {
			t.Fatalf("call %d stored %v", i, *units.Get(e))
		}
	}
}

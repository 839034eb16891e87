package ecs_test

import (
	"iter"
	"testing"

	"github.com/basalt/basalt/ecs"
	"github.com/stretchr/testify/require"
)

const refusal = "record the change in Commands instead"

func (s scene) inRowLoop(body func()) {
	for range ecs.Rows1(s.Query(s.pos), s.pos) {
		body()
	}
}

func oneSpot(t *testing.T) scene {
	s := newScene(t)
	s.fill(t, 1, s.pos)
	return s
}

func TestARowLoopRefusesChangesFromWhereverItIs(t *testing.T) {
	s := oneSpot(t)
	change := func() string { return panicOf(func() { s.Spawn() }) }
	s.inRowLoop(func() {
		result := make(chan string)
		go func() { result <- change() }()
		require.Contains(t, <-result, refusal, "from another goroutine")
	})
	s.inRowLoop(func() {
		defer func() {
			_ = recover()
			require.Contains(t, change(), refusal, "while the body handles a panic of its own")
		}()
		panic("handled")
	})
	next, stop := iter.Pull2(ecs.Rows1(s.Query(s.pos), s.pos))
	next()
	require.Contains(t, change(), refusal, "while the loop is paused")
	stop()
	require.Empty(t, change())
}

func TestAWorldRecoversBesideTheRowLoopsOfOthers(t *testing.T) {
	s, other := oneSpot(t), oneSpot(t)
	fail := func() { s.inRowLoop(func() { panic("out") }) }
	s.addSystem(t, "faulty", func(ecs.Step) { fail() })
	recoveries := func() {
		require.Equal(t, "out", panicOf(fail))
		s.Spawn()
		defer func() {
			require.Equal(t, "out", recover())
			s.Spawn()
		}()
		_ = s.Update(1)
	}
	other.inRowLoop(recoveries)

	next, stop := iter.Pull2(ecs.Rows1(other.Query(other.pos), other.pos))
	defer stop()
	next()
	recoveries()
	defer func() {
		require.Equal(t, "out", recover())
		s.Spawn()
	}()
	fail()
}

// This is the case that cannot be decided: a named function's deferral looks the same inside
// the loop and outside it.
func TestARowLoopThatWasTakenToBeOverStopsAtItsChunk(t *testing.T) {
	s := oneSpot(t)
	require.Contains(t, panicOf(func() {
		s.inRowLoop(func() {
			defer recoverAndSpawn(s)
			panic("handled")
		})
	}), "while a row loop was under way")
	s.Spawn()
}

func recoverAndSpawn(s scene) {
	_ = recover()
	s.Spawn()
}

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
	require.Contains(t, panicOf(func() {
		for e := range ecs.Rows1(s.Query(s.pos), s.pos) {
			s.Despawn(e)
			panic("a body that never returns")
		}
	}), refusal)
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
	other.inRowLoop(func() {
		require.Equal(t, "out", panicOf(func() { _ = s.Update(1) }))
		s.Spawn()
	})
	require.Equal(t, "out", panicOf(fail))
	s.Spawn()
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

func TestAPanickingSystemLeavesTheRowLoopOfAnotherGoroutineGuarded(t *testing.T) {
	s := newScene(t)
	e, all := s.fill(t, 1, s.pos)[0], s.Query(s.pos)
	inside, resume, ended := make(chan bool), make(chan bool), make(chan string)
	s.addSystem(t, "faulty", func(ecs.Step) {
		go func() {
			ended <- panicOf(func() {
				for range ecs.Rows1(all, s.pos.ReadOnly()) {
					inside <- true
					<-resume
				}
			})
		}()
		<-inside
		panic("fault")
	})
	require.Equal(t, "fault", panicOf(func() { _ = s.Update(1) }))
	refusal := panicOf(func() { s.Despawn(e) })
	close(resume)
	failure := <-ended
	require.Contains(t, refusal, "changes the world's structure")
	require.Empty(t, failure)
}

package ecs_test

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/invariants"
	"github.com/basalt/basalt/internal/launch"
	"github.com/stretchr/testify/require"
)

//go:noinline
func faultyHelper() { panic(io.ErrNoProgress) }

func TestAPanicOnAWorkerKeepsItsValueSystemAndStack(t *testing.T) {
	for _, inPass := range []bool{false, true} {
		sameOnAnyWorkers(t, true, func(s scene) bool {
			last := s.fill(t, 8*ecs.MaxChunkLen, s.pos)[7*ecs.MaxChunkLen]
			s.addSystem(t, "bystander", func(ecs.Step) { dawdle() }, ecs.Reads())
			s.addSystem(t, "culprit", func(ecs.Step) {
				s.Query(s.pos).Parallel(func(c ecs.Chunk) {
					if dawdle(); inPass && c.Entities()[0] == last {
						faultyHelper()
					}
				})
				faultyHelper()
			}, ecs.Reads())
			require.Empty(t, s.LastPanic())
			require.PanicsWithValue(t, io.ErrNoProgress, func() { _ = s.Update(1) })
			require.Contains(t, s.LastPanic(), `system "culprit"`)
			return strings.Contains(s.LastPanic(), "faultyHelper")
		})
	}
}

func TestACrashOnAWorkerPrintsItsPlace(t *testing.T) {
	if os.Getenv("BASALT_TEST_CRASH") != "" {
		s := sceneOf(ecs.NewWorld(ecs.WithWorkers(2)))
		s.addSystem(t, "bystander", func(ecs.Step) { dawdle() }, ecs.Reads())
		s.addSystem(t, "culprit", func(ecs.Step) { faultyHelper() }, ecs.Reads())
		_ = s.Update(1)
	}
	if os.Getenv("BASALT_TEST_EMULATED") != "" {
		t.Skip("starts a process")
	}
	output, err := launch.Again(t, "BASALT_TEST_CRASH=1").CombinedOutput()
	require.Error(t, err)
	require.Contains(t, string(output), "faultyHelper")
	require.Contains(t, string(output), "panic: "+io.ErrNoProgress.Error())
}

func TestDebugReportsAProvisionalHandleThatIsNeverResolved(t *testing.T) {
	type leader struct{ Of ecs.Entity }
	s := newScene(t)
	resolved, forgotten := ecs.ResourceOf[leader](s.World), ecs.ComponentOf[leader](s.World)
	spawnAndFlush := func() {
		s.Commands().Spawn()
		require.NoError(t, s.Flush())
	}
	resolved.Get().Of = s.Commands().Spawn()
	spawnAndFlush()
	resolved.Get().Of = s.Resolve(resolved.Get().Of)
	s.Spawn(forgotten.With(leader{s.Commands().Spawn()}))
	spawnAndFlush()
	if report := panicOf(spawnAndFlush); invariants.Debug {
		require.Contains(t, report, "the component ecs_test.leader holds a handle from Commands.Spawn")
	} else {
		require.Empty(t, report)
	}
	spawnAndFlush()
}

func TestADebugBuildReportsAProvisionalHandleInAList(t *testing.T) {
	if !invariants.Debug {
		t.Skip("needs -tags basalt_debug")
	}
	type squad struct{ Members ecs.List[ecs.Entity] }
	s := newScene(t)
	provisional := s.Commands().Spawn()
	s.Spawn(ecs.ComponentOf[squad](s.World).With(squad{ecs.NewList(s.World, provisional)}))
	require.NoError(t, s.Flush())
	s.Commands().Spawn()
	require.Contains(t, panicOf(func() { _ = s.Flush() }), "never resolved")
}

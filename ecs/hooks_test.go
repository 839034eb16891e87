package ecs_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
)

func TestHooksFollowTheSystemsAndTheUpdate(t *testing.T) {
	w := ecs.NewWorld(ecs.WithWorkers(4))
	defer w.Close()
	count, other := ecs.ResourceOf[int](w), ecs.ResourceOf[bool](w)
	require.NoError(t, errors.Join(
		w.AddSystemFunc("a", func(s ecs.Step) { s.Commands.Spawn() }, ecs.Reads(other)),
		w.AddSystemFunc("b", func(ecs.Step) { *count.Get()++ }, ecs.Writes(count)),
		w.AddSystemFunc("off", func(ecs.Step) {})))
	w.SetSystemEnabled("off", false)
	require.Empty(t, w.Stats().Stages)

	var log []string
	note := func(what string) { log = append(log, fmt.Sprint(what, ":", count.Value(), w.Len())) }
	untrace := w.Trace(ecs.Tracer{
		Start:         func() { note("start") },
		AfterSystem:   note,
		AfterCommands: func(systems []string) { note(fmt.Sprint(systems)) },
	})
	w.Trace(ecs.Tracer{})
	var once func()
	once = w.OnUpdate(func() {
		var s ecs.Snapshot
		require.NoError(t, errors.Join(w.Snapshot(&s), w.Restore(&s), s.Close()))
		log = append(log, fmt.Sprint("step ", w.Steps()))
		once()
		untrace()
	})
	require.NoError(t, errors.Join(w.Update(1), w.Update(1)))
	require.Equal(t, []string{"start:0 0", "a:0 0", "b:1 0", "[a b]:1 1", "step 1"}, log)

	stages := w.Stats().Stages
	require.Equal(t, [][]string{{"a", "b"}, {"off"}}, [][]string{stages[0].Systems, stages[1].Systems})
	require.GreaterOrEqual(t, stages[0].TotalCommands, stages[0].LastCommands)
	require.Zero(t, stages[1].TotalCommands)
}

func TestOnCloseRunsLastFirstAndAfterAPanic(t *testing.T) {
	w, log := ecs.NewWorld(), ""
	w.Spawn()
	w.OnClose(func() { log += fmt.Sprint("a", w.Len()) })
	w.OnClose(func() { log += "cancelled" })()
	w.OnClose(func() { log += "b"; panic("b") })
	require.Panics(t, func() { _ = w.Close() })
	require.NoError(t, w.Close())
	require.Equal(t, "ba1", log)
}

func TestAHookIsNotCalledOnceAnotherHasEndedIt(t *testing.T) {
	w := ecs.NewWorld()
	var cancel func()
	w.OnUpdate(func() { cancel() })
	cancel = w.OnUpdate(func() { t.Error("called after cancel") })
	w.OnUpdate(func() { require.NoError(t, w.Close()) })
	w.OnUpdate(func() { t.Error("called after Close") })
	require.NoError(t, w.Update(1))
}

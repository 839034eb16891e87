package ecs_test

import (
	"errors"
	"io"
	"testing"

	"github.com/basalt/basalt/ecs"
	"github.com/stretchr/testify/require"
)

// post has a system that sends the number of each step, and notes what others see.
type post struct {
	scene
	events ecs.Events[uint64]
	seen   map[string][]uint64
}

func newPost(t *testing.T, w *ecs.World) *post {
	return &post{sceneOf(w), ecs.EventsOf[uint64](w), map[string][]uint64{}}
}

func (p *post) addSender(t *testing.T, options ...ecs.SystemOption) {
	p.addSystem(t, "send", func(s ecs.Step) { p.events.Send(s.Commands, s.Number) }, options...)
}

func (p *post) addReader(t *testing.T, name string, options ...ecs.SystemOption) {
	p.addSystem(t, name, func(ecs.Step) { p.seen[name] = append(p.seen[name], p.events.Read()...) }, options...)
}

func TestEventsOutlastChangesToTheSchedule(t *testing.T) {
	p := newPost(t, savedWorld(t))
	p.addReader(t, "early")
	p.addSystem(t, "filler", func(ecs.Step) {})
	p.addSender(t)
	p.addReader(t, "late")
	for _, change := range []func(){
		func() { p.RemoveSystem("filler") },
		func() { p.addReader(t, "a", ecs.Priority(2)); p.addReader(t, "b", ecs.Priority(2)) },
		func() { p.RemoveSystem("send"); p.addSender(t, ecs.Priority(3)) },
		func() { p.RemoveSystem("late"); p.addReader(t, "late", ecs.Priority(4)) },
		func() { p.SetSystemEnabled("send", false) },
		func() {},
	} {
		require.NoError(t, p.Update(1))
		change()
	}
	require.Equal(t, []uint64{0, 1, 2, 3, 4}, p.seen["early"])
	require.Equal(t, []uint64{0, 1, 2, 3, 4}, p.seen["late"])
	require.Empty(t, p.events.Read())
}

func TestEventsWaitForSystemsThatAnUpdateDidNotReach(t *testing.T) {
	first := newPost(t, savedWorld(t))
	start := func(p *post) {
		p.addSender(t)
		p.addSystem(t, "trouble", func(s ecs.Step) {
			if s.Number == 1 {
				panic("trouble")
			}
			if s.Number == 2 || s.Number == 3 {
				s.Fail(io.EOF)
			}
		})
		p.addReader(t, "read")
	}
	start(first)
	for range 3 {
		panicOf(func() { _ = first.Update(1) })
	}
	loaded := newPost(t, savedWorld(t))
	savedLoad(t, loaded.World, savedBytes(t, first.World))
	start(loaded)
	for _, p := range []*post{first, loaded} {
		require.ErrorIs(t, p.Update(1), io.EOF)
		require.NoError(t, p.Update(1))
		require.Equal(t, []uint64{4}, p.events.Read())
	}
	require.Equal(t, []uint64{0, 1, 2, 3, 4}, first.seen["read"])
	require.Equal(t, []uint64{1, 2, 3, 4}, loaded.seen["read"])
	savedSame(t, first.World, loaded.World)
}

func TestASystemThatFlushesSeesItsEventOnce(t *testing.T) {
	p, seen := newPost(t, savedWorld(t)), 0
	p.addSystem(t, "loner", func(s ecs.Step) {
		if s.Number == 0 {
			p.events.Send(s.Commands, 7)
			s.Fail(s.World.Flush())
		}
		seen += len(p.events.Read())
	})
	for range 3 {
		require.NoError(t, p.Update(1))
	}
	require.Equal(t, 1, seen)
}

func TestAReaderGetsEachEventOnceAtAnyFrameRate(t *testing.T) {
	p := newPost(t, savedWorld(t))
	p.addSender(t)
	reader, clock := p.events.NewReader(), ecs.FixedStep{DT: 1}
	var got []uint64
	for _, elapsed := range []float64{3, 0.5, 0.25, 0.25, 2} {
		_, err := clock.Advance(p.World, elapsed)
		require.NoError(t, err)
		got = append(got, reader.Read()...)
	}
	require.Equal(t, []uint64{0, 1, 2, 3, 4, 5}, got)
	sum := p.Checksum()
	reader.Close()
	require.Equal(t, sum, p.Checksum())
	require.NoError(t, p.Update(1))
	require.Empty(t, reader.Read())
}

func TestAReaderOwnsItsCopies(t *testing.T) {
	ledger := modelLedger{}
	w := defineModelTypes(ecs.NewWorld(), ledger, new(modelFuse))
	events := ecs.EventsOf[modelHooked](w)
	reader, idle := events.NewReader(), events.NewReader()
	events.Send(w.Commands(), ledger.add(5, 1))
	require.NoError(t, errors.Join(w.Update(1), w.Update(1)))
	require.Equal(t, []modelHooked{{5}}, reader.Read())
	require.Equal(t, modelLedger{5: 2}, ledger)
	require.Empty(t, reader.Read())
	require.Equal(t, modelLedger{5: 1}, ledger)
	require.NoError(t, w.Close())
	idle.Close()
	require.Empty(t, ledger)

	w = savedWorld(t)
	ecs.Define(w, ecs.Definition[ticket]{Destroy: func(*ticket) {}})
	require.Contains(t, panicOf(func() { ecs.EventsOf[ticket](w).NewReader() }), "needs a Clone function")
}

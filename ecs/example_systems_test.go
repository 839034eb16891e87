package ecs_test

import (
	"errors"
	"fmt"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/simd"
)

func ExampleCommands() {
	type Follows struct{ Leader ecs.Entity }
	w := ecs.NewWorld()
	defer w.Close()
	follows := ecs.ComponentOf[Follows](w)

	cmd := w.Commands()
	leader := cmd.Spawn()
	follower := cmd.Spawn(follows.With(Follows{leader}))
	fmt.Println(leader, w.Len())
	if err := w.Flush(); err != nil {
		panic(err)
	}
	fmt.Println(follows.Get(w.Resolve(follower)).Leader, w.Len())
	// Output:
	// provisional 0
	// 1v1 2
}

func ExampleWorld_AddSystemFunc() {
	w := ecs.NewWorld()
	defer w.Close()
	pos, vel := ecs.ComponentOf[Position](w), ecs.ComponentOf[Velocity](w)
	e, movers := w.Spawn(pos.With(Position{}), vel.With(Velocity{2, 0})), w.Query(pos, vel)

	report := func(s ecs.Step) { fmt.Println("step", s.Number, *pos.ReadOnly().Get(e)) }
	move := func(s ecs.Step) {
		for c := range movers.Chunks() {
			simd.Integrate(pos.Write(c), vel.Read(c), s.DT)
		}
	}
	if err := errors.Join(
		w.AddSystemFunc("report", report, ecs.After("move"), ecs.Reads(pos)),
		w.AddSystemFunc("move", move, ecs.Reads(vel), ecs.Writes(pos)),
		w.Update(0.5),
		w.Update(0.5),
	); err != nil {
		panic(err)
	}
	// Output:
	// step 0 {1 0}
	// step 1 {2 0}
}

// Emitter is a system with state, which it sets up in Init.
type Emitter struct{ sparks *ecs.Archetype }

func (e *Emitter) Init(w *ecs.World) error {
	e.sparks = w.Archetype(ecs.ComponentOf[Position](w))
	return e.sparks.Reserve(100)
}

func (e *Emitter) Update(ecs.Step)       { e.sparks.Spawn() }
func (e *Emitter) Teardown(w *ecs.World) { fmt.Println("sparks:", w.Len()) }

func ExampleSystem() {
	w := ecs.NewWorld()
	defer w.Close()

	if err := errors.Join(w.AddSystem("emitter", &Emitter{}), w.Update(1)); err != nil {
		panic(err)
	}
	// Output: sparks: 1
}

func ExampleFixedStep() {
	w := ecs.NewWorld()
	defer w.Close()

	clock := ecs.FixedStep{DT: 0.25}
	alpha, err := clock.Advance(w, 0.625)
	fmt.Println(w.Steps(), alpha, err)
	// Output: 2 0.5 <nil>
}

func ExampleResource() {
	type Weather struct{ Wind float32 }
	w := ecs.NewWorld()
	defer w.Close()

	ecs.ResourceOf[Weather](w).Get().Wind = 3
	fmt.Println(ecs.ResourceOf[Weather](w).Value())
	// Output: {3}
}

func ExampleEvents() {
	type Hit struct{ Damage uint64 }
	w := ecs.NewWorld()
	defer w.Close()
	hits := ecs.EventsOf[Hit](w)

	if err := errors.Join(
		w.AddSystemFunc("attack", func(s ecs.Step) { hits.Send(s.Commands, Hit{10 + s.Number}) }, ecs.Writes(hits)),
		w.AddSystemFunc("suffer", func(ecs.Step) { fmt.Println(hits.Read()) }, ecs.Reads(hits)),
		w.Update(1),
		w.Update(1),
	); err != nil {
		panic(err)
	}
	// Output:
	// [{10}]
	// [{11}]
}

func ExampleWorld_Snapshot() {
	w := ecs.NewWorld()
	defer w.Close()
	e := w.Spawn()
	before := w.Checksum()

	var s ecs.Snapshot
	defer s.Close()
	if err := w.Snapshot(&s); err != nil {
		panic(err)
	}
	w.Despawn(e)
	if err := w.Restore(&s); err != nil {
		panic(err)
	}
	fmt.Println(w.Alive(e), w.Checksum() == before, w.Restores())
	// Output: true true 1
}

func ExampleWorld_Fork() {
	w := ecs.NewWorld()
	defer w.Close()
	pos := ecs.ComponentOf[Position](w)
	e := w.Spawn(pos.With(Position{1, 2}))

	whatIf, err := w.Fork()
	if err != nil {
		panic(err)
	}
	defer whatIf.Close()
	forked := ecs.ComponentOf[Position](whatIf)
	forked.Get(e).X = 9
	fmt.Println(*pos.Get(e), *forked.Get(e))
	// Output: {1 2} {9 2}
}

func ExampleHistory() {
	w := ecs.NewWorld()
	defer w.Close()
	history := ecs.NewHistory(w, 4)
	defer history.Close()

	for range 10 {
		if err := errors.Join(history.Record(), w.Update(1)); err != nil {
			panic(err)
		}
		w.Spawn()
	}
	err := history.Rollback(7)
	fmt.Println(w.Steps(), w.Len(), err)
	// Output: 7 7 <nil>
}

func ExampleEventReader() {
	w := ecs.NewWorld()
	defer w.Close()
	ticks := ecs.EventsOf[uint64](w)
	_ = w.AddSystemFunc("tick", func(s ecs.Step) { ticks.Send(s.Commands, s.Number) })

	sounds, clock := ticks.NewReader(), ecs.FixedStep{DT: 1}
	for _, frame := range []float64{2, 0.5, 0.5} {
		_, _ = clock.Advance(w, frame)
		fmt.Println(sounds.Read())
	}
	// Output:
	// [0 1]
	// []
	// [2]
}

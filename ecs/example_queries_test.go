package ecs_test

import (
	"fmt"

	"github.com/basalt/basalt/ecs"
)

func ExampleWorld_Query() {
	w := ecs.NewWorld()
	defer w.Close()
	pos, vel, frozen := ecs.ComponentOf[Position](w), ecs.ComponentOf[Velocity](w), ecs.ComponentOf[Frozen](w)
	w.Archetype(pos).Spawn()
	w.Archetype(pos, vel).Spawn()
	w.Archetype(pos, frozen).Spawn()

	fmt.Println(w.Query(pos).Count())
	fmt.Println(w.Query(pos, ecs.Without(vel, frozen)).Count())
	fmt.Println(w.Query(ecs.AnyOf(vel, frozen)).Count())
	// Output:
	// 3
	// 1
	// 2
}

func ExampleRows2() {
	w := ecs.NewWorld()
	defer w.Close()
	pos, vel := ecs.ComponentOf[Position](w), ecs.ComponentOf[Velocity](w)
	w.Spawn(pos.With(Position{1, 1}), vel.With(Velocity{2, 0}))
	w.Spawn(pos.With(Position{5, 5}))

	for e, row := range ecs.Rows2(w.Query(pos, ecs.Optional(vel)), pos, vel.ReadOnly()) {
		p, v := row.Get()
		if v != nil {
			p.X += v.X
		}
		fmt.Println(e, *p)
	}
	// Output:
	// 1v1 {3 1}
	// 2v1 {5 5}
}

func ExampleComponent_AddAll() {
	w := ecs.NewWorld()
	defer w.Close()
	vel, frozen := ecs.ComponentOf[Velocity](w), ecs.ComponentOf[Frozen](w)
	w.Archetype(vel).Spawn()
	w.Archetype(vel).Spawn()
	w.Spawn()
	still := w.Query(frozen)

	fmt.Println(frozen.AddAll(w.Query(vel), Frozen{}), still.Count())
	fmt.Println(vel.RemoveAll(still), w.Query(vel).Count())
	fmt.Println(still.Despawn(), w.Len())
	// Output:
	// <nil> 2
	// <nil> 0
	// 2 1
}

func ExampleChanged() {
	w := ecs.NewWorld()
	defer w.Close()
	pos := ecs.ComponentOf[Position](w)
	e := w.Spawn(pos.With(Position{1, 2}))
	moved := w.Query(ecs.Changed(pos))
	draw := func(frame int) {
		for c := range moved.Chunks() {
			fmt.Println("frame", frame, pos.Read(c))
		}
	}

	draw(1)
	draw(2)
	pos.Get(e).X++
	draw(3)
	// Output:
	// frame 1 [{1 2}]
	// frame 3 [{2 2}]
}

func ExampleComponent_SetEnabled() {
	w := ecs.NewWorld()
	defer w.Close()
	vel := ecs.ComponentOf[Velocity](w)
	e := w.Spawn(vel.With(Velocity{1, 0}))

	vel.SetEnabled(e, false)
	fmt.Println(w.Query(vel).Count(), vel.Enabled(e), vel.Has(e))
	// Output: 0 false true
}

func ExampleShared() {
	type Material struct{ Texture uint32 }
	w := ecs.NewWorld()
	defer w.Close()
	materials := ecs.SharedOf[Material](w)
	for _, texture := range []uint32{7, 8, 7} {
		w.Spawn(materials.With(Material{texture}))
	}

	for c := range w.Query(materials).Chunks() {
		material, _ := materials.Read(c)
		fmt.Println("texture", material.Texture, c.Entities())
	}
	// Output:
	// texture 7 [1v1 3v1]
	// texture 8 [2v1]
}

func ExamplePartition() {
	w := ecs.NewWorld()
	defer w.Close()
	parts := w.Partitions()
	w.Spawn(parts.With(1))
	traveller := w.Spawn(parts.With(1))

	parts.Set(traveller, 2)
	fmt.Println(w.Query(parts.With(1)).Despawn())
	fmt.Println(parts.Value(traveller))
	// Output:
	// 1
	// 2 true
}

func ExampleChunkValue() {
	type Top float32
	w := ecs.NewWorld()
	defer w.Close()
	pos, tops := ecs.ComponentOf[Position](w), ecs.ChunkValueOf[Top](w)
	w.Spawn(pos.With(Position{0, 9}))
	w.Spawn(pos.With(Position{0, 4}))

	for c := range w.Query(ecs.Changed(pos)).Chunks() {
		top := pos.Read(c)[0].Y
		for _, p := range pos.Read(c) {
			top = max(top, p.Y)
		}
		*tops.Write(c) = Top(top)
	}
	for c := range w.Query(pos).Chunks() {
		fmt.Println(tops.Read(c))
	}
	// Output: 9
}

func ExampleQuery_ParentsFirst() {
	w := ecs.NewWorld()
	defer w.Close()
	pos := ecs.ComponentOf[Position](w)
	rider, horse := w.Spawn(pos.With(Position{0, 2})), w.Spawn(pos.With(Position{10, 0}))
	if _, err := w.SetParent(rider, horse); err != nil {
		panic(err)
	}

	for e, parent := range w.Query(pos).ParentsFirst() {
		origin, _ := pos.Value(parent)
		p := pos.Get(e)
		p.X, p.Y = p.X+origin.X, p.Y+origin.Y
		fmt.Println(e, *p)
	}
	// Output:
	// 2v1 {10 0}
	// 1v1 {10 2}
}

func ExampleQuery_Parallel() {
	w := ecs.NewWorld(ecs.WithWorkers(4))
	defer w.Close()
	pos := ecs.ComponentOf[Position](w)
	if err := w.Archetype(pos).SpawnN(100_000, nil); err != nil {
		panic(err)
	}
	q := w.Query(pos)

	q.Parallel(func(c ecs.Chunk) {
		positions := pos.Write(c)
		for i := range positions {
			positions[i].Y += 0.5
		}
	})
	fmt.Println(ecs.Reduce(q, 0, func(c ecs.Chunk) (sum float32) {
		for _, p := range pos.Read(c) {
			sum += p.Y
		}
		return sum
	}, func(a, b float32) float32 { return a + b }))
	// Output: 50000
}

func ExampleQuery_ParallelCommands() {
	w := ecs.NewWorld()
	defer w.Close()
	pos := ecs.ComponentOf[Position](w)
	w.Spawn(pos.With(Position{0, -1}))
	w.Spawn(pos.With(Position{0, 1}))

	w.Query(pos).ParallelCommands(w.Commands(), func(c ecs.Chunk, cmd *ecs.Commands) {
		for i, p := range pos.Read(c) {
			if p.Y < 0 {
				cmd.Despawn(c.Entities()[i])
			}
		}
	})
	err := w.Flush()
	fmt.Println(w.Len(), err)
	// Output: 1 <nil>
}

func ExampleWorld_NamedQuery() {
	w := ecs.NewWorld()
	defer w.Close()
	health := ecs.ComponentOf[int32](w)
	child, parent := w.Spawn(health.With(1)), w.Spawn()

	stale := w.NamedQuery("stale", ecs.Changed(health, ecs.Parents()))
	defer stale.Close()
	for range stale.Chunks() {
	}
	fmt.Println(stale.Count())
	_, _ = w.SetParent(child, parent)

	fork, _ := w.Fork()
	defer fork.Close()
	fmt.Println(fork.NamedQuery("stale", ecs.Changed(ecs.ComponentOf[int32](fork), ecs.Parents())).Count())
	// Output:
	// 0
	// 1
}

package ecs_test

import (
	"fmt"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/simd"
)

func ExampleLattice() {
	type Town struct{}
	w := ecs.NewWorld()
	defer w.Close()
	town := ecs.LatticeOf[Town](w, ecs.Space{X: 10, Y: 10})
	ann, bob := w.Spawn(), w.Spawn()

	town.Place(ann, ecs.Cell{X: 0, Y: 0})
	fmt.Println(town.Place(bob, ecs.Cell{X: 0, Y: 0}), town.Place(bob, ecs.Cell{X: -1, Y: 0}), town.Place(bob, ecs.Cell{X: 1, Y: 1}))
	for neighbour := range town.Around(town.Cell(ann), ecs.Moore(1)) {
		fmt.Println(neighbour == bob)
	}
	w.Despawn(bob)
	fmt.Println(town.Len())
	// Output:
	// false false true
	// true
	// 1
}

func ExampleField() {
	type Scent float32
	w := ecs.NewWorld()
	defer w.Close()
	pos := ecs.ComponentOf[Position](w)
	w.Spawn(pos.With(Position{5, 5}))
	ants := w.Query(pos)

	scent := ecs.FieldOf[Scent](w, ecs.Space{X: 64, Y: 64, CellSize: 2, Periodic: true})
	ecs.Deposit(scent, ants, pos, func(c ecs.Chunk, amounts []Scent) { simd.Fill(amounts, 8) })
	if err := scent.Diffuse(0.125, 0); err != nil {
		panic(err)
	}

	level, slope, at := make([]Scent, 1), make([]Position, 1), []Position{{3, 5}}
	ecs.SampleField(level, scent, at)
	ecs.SampleGradient(slope, scent, at)
	fmt.Println(level, slope)
	// Output: [1] [{1 0}]
}

func ExampleField_Stencil() {
	type Fire uint8
	w := ecs.NewWorld()
	defer w.Close()
	fire := ecs.FieldOf[Fire](w, ecs.Space{X: 5, Y: 2})
	*fire.Get(ecs.Cell{X: 2}) = 1

	err := fire.Stencil(func(row ecs.FieldRow[Fire]) {
		here, south, north := row.Old(0, 0), row.Old(-1, 0), row.Old(1, 0)
		for x := range row.Next {
			row.Next[x] |= here[x] | here[x+2] | south[x+1] | north[x+1]
		}
	})
	fmt.Println(fire.Read(), err)
	// Output: [0 1 1 1 0 0 0 1 0 0] <nil>
}

func ExampleQuery_Shuffled() {
	w := ecs.NewWorld()
	defer w.Close()
	energy := ecs.ComponentOf[int32](w)
	for _, amount := range []int32{0, 4, 8} {
		w.Spawn(energy.With(amount))
	}

	for e := range w.Query(energy).Shuffled(simd.NewDice(1, w.Steps())) {
		if *energy.Get(e) == 0 {
			w.Despawn(e)
		} else {
			w.Clone(e) // it has its first turn in the next loop
		}
	}
	fmt.Println(w.Len())
	// Output: 4
}

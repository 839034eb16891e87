package ecs_test

import (
	"fmt"

	"github.com/basalt/basalt/ecs"
)

func ExampleComponent_Gather() {
	type Gold int32
	w := ecs.NewWorld()
	defer w.Close()
	gold := ecs.ComponentOf[Gold](w)
	party := []ecs.Entity{w.Spawn(gold.With(5)), w.Spawn(), w.Spawn(gold.With(7))}

	purses := make([]Gold, len(party))
	fmt.Println(gold.Gather(purses, party), purses)
	gold.Scatter(party, []Gold{6, 6, 6})
	fmt.Println(gold.Gather(purses, party), purses)
	// Output:
	// 2 [5 0 7]
	// 2 [6 0 6]
}

func ExampleComponent_GatherFound() {
	type Gold int32
	type Target struct{ Of ecs.Entity }
	w := ecs.NewWorld()
	defer w.Close()
	gold := ecs.ComponentOf[Gold](w)
	targets := []Target{{w.Spawn(gold.With(5))}, {}, {w.Spawn(gold.With(0))}}

	purses := make([]Gold, len(targets))
	var buffer [1]uint64
	found := gold.GatherFound(purses, ecs.AsEntities(targets), buffer[:])
	fmt.Println(purses, found.Has(0), found.Has(1), found.Has(2))
	// Output: [5 0 0] true false true
}

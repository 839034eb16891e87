package ecs_test

import (
	"fmt"
	"log"

	"github.com/basalt/basalt/ecs"
)

func ExampleRelation() {
	type Debt struct{ Coins int }
	w := ecs.NewWorld()
	defer w.Close()
	ann, bob, cat := w.Spawn(), w.Spawn(), w.Spawn()

	owes := ecs.RelationOf[Debt](w)
	owes.Link(ann, bob, Debt{Coins: 5})
	owes.Link(cat, bob, Debt{Coins: 2})
	for debtor, debt := range owes.To(bob) {
		fmt.Println(debtor, debt.Coins)
	}
	w.Despawn(bob)
	fmt.Println(owes.Len())
	// Output:
	// 1v1 5
	// 3v1 2
	// 0
}

func ExampleByDepth() {
	type Offset struct{ X float32 }
	w := ecs.NewWorld()
	defer w.Close()
	pos, local := ecs.ComponentOf[Position](w), ecs.ComponentOf[Offset](w)
	tip := w.Spawn(pos.With(Position{X: 100}))
	for range 3 {
		joint := w.Spawn(pos.With(Position{}), local.With(Offset{2}))
		if _, err := w.SetParent(joint, tip); err != nil {
			log.Fatal(err)
		}
		tip = joint
	}
	attached := w.Query(pos, local)

	for level := range ecs.ByDepth(attached, pos) {
		p, offset := pos.Write(level.Chunk), local.Read(level.Chunk)
		for i := range level.Rows.Rows() {
			p[i].X = level.Parents[i].X + offset[i].X
		}
	}
	fmt.Println(pos.Get(tip).X)
	// Output: 106
}

func ExampleWorld_LoadPrefabs() {
	type Health int
	type Wields struct{}
	w := ecs.NewWorld()
	defer w.Close()
	pos, health, wields := ecs.ComponentOf[Position](w), ecs.ComponentOf[Health](w), ecs.RelationOf[Wields](w)
	text := []byte(`{
	  "soldier": {"components": {"Position": {}, "Health": 100}},
	  "archer": {
	    "extends": "soldier",
	    "components": {"Health": 70},
	    "children": [{"name": "bow", "components": {"Position": {"X": 0.5}}}],
	    "links": {"Wields": "bow"}
	  }
	}`)

	prefabs, err := w.LoadPrefabs(text)
	if err != nil {
		log.Fatal(err)
	}
	archer := prefabs["archer"].Spawn(pos.With(Position{X: 3}))
	fmt.Println(pos.Get(archer).X, *health.Get(archer), pos.Get(wields.Target(archer)).X)
	// Output: 3 70 0.5
}

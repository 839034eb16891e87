package spatial_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/spatial"
)

type Position struct{ X, Y float32 }

func Example() {
	w := ecs.NewWorld()
	defer w.Close()
	pos := ecs.ComponentOf[Position](w)
	for _, p := range []Position{{2, 50}, {99, 50}, {40, 40}} {
		w.Spawn(pos.With(p))
	}

	grid, err := spatial.New(w.Query(pos), pos, spatial.Config[Position]{Max: Position{100, 100}, CellSize: 5, Periodic: true})
	if err != nil {
		log.Fatal(err)
	}
	defer grid.Close()
	if err := grid.Rebuild(); err != nil {
		log.Fatal(err)
	}

	for i, offset := range grid.InRadius(Position{1, 50}, 5) {
		fmt.Println("near:", *pos.Get(grid.Entities()[i]), "at offset", offset)
	}
	for i := range grid.InBox(Position{30, 30}, Position{60, 60}) {
		fmt.Println("in the box:", grid.Positions()[i])
	}
	start, end := grid.InCell(Position{97, 52})
	fmt.Println("in the cell:", grid.Positions()[start:end])
	// Output:
	// near: {2 50} at offset {1 0}
	// near: {99 50} at offset {-2 0}
	// in the box: {40 40}
	// in the cell: [{99 50}]
}

func ExampleGrid_Pairs() {
	type Neighbours int32
	w := ecs.NewWorld()
	defer w.Close()
	pos, neighbours := ecs.ComponentOf[Position](w), ecs.ComponentOf[Neighbours](w)
	for _, x := range []float32{9, 1, 2, 3} {
		w.Spawn(pos.With(Position{X: x}), neighbours.With(0))
	}
	q := w.Query(pos, neighbours)

	grid, err := spatial.New(q, pos, spatial.Config[Position]{Max: Position{10, 10}, CellSize: 1.5})
	if err != nil {
		log.Fatal(err)
	}
	defer grid.Close()
	column, err := spatial.NewColumn[Neighbours](grid)
	if err != nil {
		log.Fatal(err)
	}

	if err := grid.Rebuild(); err != nil {
		log.Fatal(err)
	}
	counts := column.Values()
	clear(counts)
	grid.Pairs(1.5, func(pairs []spatial.Pair[Position]) {
		for _, p := range pairs {
			counts[p.A]++
			counts[p.B]++
		}
	})
	column.Scatter(neighbours)

	for c := range q.Chunks() {
		fmt.Println(neighbours.Read(c))
	}
	// Output: [0 1 2 1]
}

func ExampleSumPairs() {
	type Force struct{ X, Y float32 }
	w := ecs.NewWorld()
	defer w.Close()
	pos := ecs.ComponentOf[Position](w)
	for _, x := range []float32{1, 2, 4} {
		w.Spawn(pos.With(Position{X: x}))
	}
	grid, err := spatial.New(w.Query(pos), pos, spatial.Config[Position]{Max: Position{10, 10}, CellSize: 2})
	if err != nil {
		log.Fatal(err)
	}
	defer grid.Close()
	forces, err := spatial.NewColumn[Force](grid)
	if err = errors.Join(err, grid.Rebuild()); err != nil {
		log.Fatal(err)
	}

	totals := spatial.SumPairs(grid, 2, forces, func(pairs []spatial.Pair[Position], toA, toB []Force) {
		for i, pair := range pairs { // a spring; this loop can be a kernel
			toA[i], toB[i] = Force(pair.Offset), Force{-pair.Offset.X, -pair.Offset.Y}
		}
	})
	fmt.Println(totals)
	fmt.Println(grid.Nearest(Position{3.5, 0}, 5, nil), grid.FirstHit(Position{8, 0}, Position{0, 0}, 2, nil))
	// Output:
	// [{1 0} {1 0} {-2 0}]
	// 2 {2 0.25}
}

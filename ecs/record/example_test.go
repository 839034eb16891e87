package record_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/record"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	dir, err := os.MkdirTemp("", "run")
	check(err)
	defer os.RemoveAll(dir)

	type Position struct{ X, Y float32 }
	w := ecs.NewWorld()
	defer w.Close()
	pos := ecs.ComponentOf[Position](w)
	walker, walkers := w.Spawn(pos.With(Position{0, 1})), w.Query(pos)
	check(w.AddSystemFunc("walk", func(ecs.Step) { pos.Get(walker).X += 0.5 }))

	table, err := record.Open(w, filepath.Join(dir, "walkers"), record.Config{Query: walkers, Every: 2},
		record.Component(pos), record.Value("count", walkers.Count))
	check(err)
	check(table.Record())
	for w.Steps() < 4 {
		check(w.Update(1))
		check(table.Record())
		if w.Steps()%3 == 0 {
			check(table.Sync())
			check(w.SaveFile(filepath.Join(dir, "checkpoint")))
		}
	}
	check(table.Close())

	text, err := os.ReadFile(filepath.Join(dir, "walkers", "0000000000-0000000004.csv"))
	check(err)
	fmt.Print(string(text))
	// Output:
	// "step","entity","Position.X","Position.Y","count"
	// 0,4294967297,0.0,1.0,1
	// 2,4294967297,1.0,1.0,1
	// 4,4294967297,2.0,1.0,1
}

// Systems shows a system whose matches change as entities gain and lose
// components, with default values, a managed component and a tag.
package main

import (
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/basalt/basalt/docs/examples/internal/demo"
	"github.com/basalt/basalt/ecs"
)

type (
	Position struct{ X, Y float64 }
	Name     struct{ Text string }
	Dummy    struct{}
)

func main() {
	demo.ParseFlags()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	w := ecs.NewWorld()
	defer w.Close()

	pos, dummy := ecs.ComponentOf[Position](w), ecs.ComponentOf[Dummy](w)
	name := ecs.ManagedOf[Name](w) // a string must be where the garbage collector sees it
	ecs.Define(w, ecs.Definition[Position]{Init: func(p *Position) { *p = Position{10, 10} }})
	ecs.Define(w, ecs.Definition[Name]{Init: func(n *Name) { n.Text = "default" }})

	named := w.Query(pos, name)
	err := w.AddSystemFunc("drift", func(s ecs.Step) {
		var visits []string
		for _, row := range ecs.Rows2(named, pos, name.ReadOnly()) {
			p, n := row.Get()
			p.X -= 2 * s.DT
			p.Y -= s.DT
			visits = append(visits, fmt.Sprintf("%s: x=%v y=%v", n.Text, p.X, p.Y))
		}
		slices.Sort(visits) // by name; the loop goes archetype by archetype
		fmt.Println(strings.Join(visits, "\n"))
	}, ecs.Writes(pos), ecs.Reads(name))
	if err != nil {
		return err
	}

	e1 := w.Spawn()
	e2 := w.Archetype(pos).Spawn()
	w.Archetype(pos).Spawn()
	e4 := w.Archetype(pos, name, dummy).Spawn()
	e5 := w.Archetype(name).Spawn()

	name.Set(e2, Name{"Entity 2"})
	name.Get(e4).Text = "Entity 4"
	defer demo.Inspect(w)()
	if err := w.Update(1); err != nil {
		return err
	}

	name.Remove(e4)
	w.Strip(e2)
	pos.Set(e1, Position{20, 30})
	name.Set(e1, Name{"Entity 1"})
	pos.Set(e5, Position{50, 60})
	name.Get(e5).Text = "Entity 5"
	if err := w.Update(2); err != nil {
		return err
	}

	fmt.Printf("%s: x=%v\n", "Entity 4", pos.Get(e4).X)
	return nil
}

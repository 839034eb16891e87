package inspect_test

import (
	"fmt"
	"log"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/inspect"
)

func Example() {
	w := ecs.NewWorld()
	defer w.Close()

	inspector, err := inspect.Serve(w, inspect.Config{Edit: true, Rewind: 256 << 20})
	if err != nil {
		log.Fatal(err)
	}
	defer inspector.Close()
	fmt.Println("open", inspector.URL())

	for w.Steps() < 10_000 {
		if err := w.Update(1.0 / 60); err != nil {
			log.Fatal(err)
		}
	}
}

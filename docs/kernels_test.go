package docs_test

import (
	"fmt"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/simd"
)

type (
	Position struct{ X, Y float32 }
	Velocity struct{ X, Y float32 }
	Life     float32
)

// The built-in kernels of kernels.md, with what they need around them.
func Example_kernels() {
	const drag, dt = 0.1, 1.0
	w := ecs.NewWorld()
	defer w.Close()
	pos, vel, life := ecs.ComponentOf[Position](w), ecs.ComponentOf[Velocity](w), ecs.ComponentOf[Life](w)
	particles, cmd := w.Query(pos, vel, life), w.Commands()
	w.Spawn(pos.With(Position{}), vel.With(Velocity{}), life.With(2))
	w.Spawn(pos.With(Position{}), vel.With(Velocity{}), life.With(1))

	for c := range particles.Chunks() {
		p, v, l := pos.Write(c), vel.Write(c), life.Write(c)
		simd.Accelerate(p, v, Velocity{0, -9.8}, drag, dt)
		simd.Bounce(p, v, Position{0, 0}, Position{640, 480}, 0.8)
		simd.AddConst(l, Life(-dt))
		var buffer [64]uint64
		cmd.DespawnRows(c, simd.Compare(buffer[:], l, simd.LessEqual, 0))
	}
	fmt.Println(w.Flush(), w.Len())
	// Output: <nil> 1
}

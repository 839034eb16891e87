// Kernels is the code of docs/kernels.md: two loops that simdgen compiles.
package main

import (
	"fmt"

	"github.com/basalt/basalt/docs/examples/internal/demo"
	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/simd"
)

type (
	Position struct{ X, Y float32 }
	Velocity struct{ X, Y float32 }
	Health   struct{ Points, Regen, Max float32 }
	Target   struct{ Of ecs.Entity }
)

//go:generate go run github.com/basalt/basalt/simd/simdgen

//simd:kernel Heal
func heal(health []Health, damage []float32, dt float32) (fallen int) {
	for i := range health {
		h := &health[i]
		h.Points = min(h.Points-damage[i]+h.Regen*dt, h.Max)
		if h.Points <= 0 {
			h.Points = h.Max
			fallen++
		}
	}
	return fallen
}

//simd:kernel Chase
func chase(vel []Velocity, pos, goals []Position, found simd.Mask) {
	for i, p := range pos {
		if found.Has(i) {
			vel[i] = Velocity{goals[i].X - p.X, goals[i].Y - p.Y}
		}
	}
}

func main() {
	demo.ParseFlags()
	run()
}

func run() {
	const dt = 0.5
	w := ecs.NewWorld()
	defer w.Close()
	pos, vel := ecs.ComponentOf[Position](w), ecs.ComponentOf[Velocity](w)
	health, target := ecs.ComponentOf[Health](w), ecs.ComponentOf[Target](w)
	var last ecs.Entity
	for i := range 100 {
		last = w.Spawn(pos.With(Position{float32(i * i), 0}), vel.With(Velocity{}), health.With(Health{float32(i), 2, 100}), target.With(Target{last}))
	}
	units := w.Query(pos, vel, health, target)
	defer demo.Inspect(w)()

	fallen, damage := 0, make([]float32, ecs.MaxChunkLen)
	simd.Fill(damage, 10)
	for c := range units.Chunks() {
		fallen += Heal(health.Write(c), damage[:c.Len()], dt)
	}

	goals := make([]Position, ecs.MaxChunkLen)
	for c := range units.Chunks() {
		var buffer [ecs.MaxChunkLen / 64]uint64
		found := pos.GatherFound(goals[:c.Len()], ecs.AsEntities(target.Read(c)), buffer[:])
		Chase(vel.Write(c), pos.Read(c), goals, found)
	}
	fmt.Println(fallen, *vel.Get(last))
}

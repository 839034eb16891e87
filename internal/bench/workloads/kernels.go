package workloads

import (
	"math"

	"github.com/basalt/basalt/ecs/spatial"
	"github.com/basalt/basalt/simd"
)

//go:generate go run github.com/basalt/basalt/simd/simdgen

//simd:kernel Attach
func attach(at, parents []Position, offsets []offset, rows simd.Mask) {
	for i := range at {
		if rows.Has(i) {
			at[i] = Position{parents[i].X + offsets[i].X, parents[i].Y + offsets[i].Y}
		}
	}
}

//simd:kernel IntegrateRows
func integrateRows(pos []Position, vel []Velocity, dt float32, rows simd.Mask) {
	for i := range pos {
		if rows.Has(i) {
			pos[i].X += vel[i].X * dt
			pos[i].Y += vel[i].Y * dt
		}
	}
}

//simd:kernel Repel
func repel(pairs []spatial.Pair[Position], toA, toB []Velocity) {
	for i, p := range pairs {
		d := float32(math.Sqrt(float64(p.Offset.X*p.Offset.X + p.Offset.Y*p.Offset.Y)))
		k := (1 - d) / (d + 1e-6)
		x, y := k*p.Offset.X, k*p.Offset.Y
		toA[i], toB[i] = Velocity{-x, -y}, Velocity{x, y}
	}
}

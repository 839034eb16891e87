package workloads

import "github.com/basalt/basalt/simd"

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

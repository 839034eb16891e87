package spatial

import "github.com/basalt/basalt/internal/columns"

//go:generate go run ../../simd/simdgen

// The split kernels make a column of float32s of each coordinate. Those of float64s are first
// moved and scaled, so that they neither overflow nor lose much.

//simd:kernel splitFlat32
func splitFlat32Loop(x, y []float32, positions [][2]float32) {
	for i, p := range positions {
		x[i], y[i] = p[0], p[1]
	}
}

//simd:kernel splitFlat64
func splitFlat64Loop(x, y []float32, positions [][2]float64, axes *[3]columns.Ruler, scale float64) {
	for i, p := range positions {
		x[i] = float32((p[0] - axes[0].Min) * scale)
		y[i] = float32((p[1] - axes[1].Min) * scale)
	}
}

//simd:kernel splitSolid32
func splitSolid32Loop(x, y, z []float32, positions [][3]float32) {
	for i, p := range positions {
		x[i], y[i], z[i] = p[0], p[1], p[2]
	}
}

//simd:kernel splitSolid64
func splitSolid64Loop(x, y, z []float32, positions [][3]float64, axes *[3]columns.Ruler, scale float64) {
	for i, p := range positions {
		x[i] = float32((p[0] - axes[0].Min) * scale)
		y[i] = float32((p[1] - axes[1].Min) * scale)
		z[i] = float32((p[2] - axes[2].Min) * scale)
	}
}

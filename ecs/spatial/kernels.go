package spatial

import "math"

//go:generate go run ../../simd/simdgen

// ruler is an axis as the kernels need it.
type ruler struct {
	min, perUnit float64
	// A position that is further than this from the middle of a cell, in cells, needs a closer look.
	clear float64
	// span is the size of the space, in cells.
	span  float64
	cells int32
}

// cell is quicker than axis.cell, and says whether it may be wrong.
func (r *ruler) cell(x float64) (cell int32, unsure bool) {
	t := (x - r.min) * r.perUnit
	whole := math.Floor(t)
	return int32(whole), !(math.Abs(t-whole-0.5) < r.clear && t > 0 && t < r.span)
}

// The locate kernels store each position's cell, or -1 if they are unsure of it.

//simd:kernel locateFlat32
func locateFlat32Loop(cells []int32, positions [][2]float32, axes *[3]ruler) (least, most int32) {
	least = math.MaxInt32
	for i, p := range positions {
		cells[i] = locateFlat(axes, float64(p[0]), float64(p[1]))
		least, most = min(least, cells[i]), max(most, cells[i])
	}
	return least, most
}

//simd:kernel locateFlat64
func locateFlat64Loop(cells []int32, positions [][2]float64, axes *[3]ruler) (least, most int32) {
	least = math.MaxInt32
	for i, p := range positions {
		cells[i] = locateFlat(axes, p[0], p[1])
		least, most = min(least, cells[i]), max(most, cells[i])
	}
	return least, most
}

//simd:kernel locateSolid32
func locateSolid32Loop(cells []int32, positions [][3]float32, axes *[3]ruler) (least, most int32) {
	least = math.MaxInt32
	for i, p := range positions {
		cells[i] = locateSolid(axes, float64(p[0]), float64(p[1]), float64(p[2]))
		least, most = min(least, cells[i]), max(most, cells[i])
	}
	return least, most
}

//simd:kernel locateSolid64
func locateSolid64Loop(cells []int32, positions [][3]float64, axes *[3]ruler) (least, most int32) {
	least = math.MaxInt32
	for i, p := range positions {
		cells[i] = locateSolid(axes, p[0], p[1], p[2])
		least, most = min(least, cells[i]), max(most, cells[i])
	}
	return least, most
}

func locateFlat(axes *[3]ruler, px, py float64) int32 {
	x, unsureX := axes[0].cell(px)
	y, unsureY := axes[1].cell(py)
	if unsureX || unsureY {
		return -1
	}
	return y*axes[0].cells + x
}

func locateSolid(axes *[3]ruler, px, py, pz float64) int32 {
	inLayer := locateFlat(axes, px, py)
	z, unsure := axes[2].cell(pz)
	if unsure || inLayer < 0 {
		return -1
	}
	return z*(axes[0].cells*axes[1].cells) + inLayer
}

// The split kernels make a column of float32s of each coordinate. Those of float64s are first
// moved and scaled, so that they neither overflow nor lose much.

//simd:kernel splitFlat32
func splitFlat32Loop(x, y []float32, positions [][2]float32) {
	for i, p := range positions {
		x[i], y[i] = p[0], p[1]
	}
}

//simd:kernel splitFlat64
func splitFlat64Loop(x, y []float32, positions [][2]float64, axes *[3]ruler, scale float64) {
	for i, p := range positions {
		x[i] = float32((p[0] - axes[0].min) * scale)
		y[i] = float32((p[1] - axes[1].min) * scale)
	}
}

//simd:kernel splitSolid32
func splitSolid32Loop(x, y, z []float32, positions [][3]float32) {
	for i, p := range positions {
		x[i], y[i], z[i] = p[0], p[1], p[2]
	}
}

//simd:kernel splitSolid64
func splitSolid64Loop(x, y, z []float32, positions [][3]float64, axes *[3]ruler, scale float64) {
	for i, p := range positions {
		x[i] = float32((p[0] - axes[0].min) * scale)
		y[i] = float32((p[1] - axes[1].min) * scale)
		z[i] = float32((p[2] - axes[2].min) * scale)
	}
}

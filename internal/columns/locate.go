package columns

import "math"

// Ruler is one axis of a grid of cells.
type Ruler struct {
	Min, PerUnit float64
	// Low and High bound the positions, in cells, that the kernels are sure of.
	Low, High float64
	// Clear is how far such a position may be from the middle of its cell.
	Clear float64
	Cells int32
}

// cell multiplies where the definition divides, and says whether that may have made a difference.
func (r *Ruler) cell(x float64) (cell float64, sure bool) {
	t := float64((x - r.Min) * r.PerUnit)
	whole := math.Floor(t)
	return whole, math.Abs(t-whole-0.5) < r.Clear && t > r.Low && t < r.High
}

// cellIndex takes a whole number from -1 up to 2³¹ out of the low bits of a sum.
func cellIndex(cell float64, sure bool) int32 {
	if !sure {
		cell = -1
	}
	return int32(math.Float64bits(cell + 0x1.8p52))
}

// LocateFlat returns the index of a position's cell, or -1 if it is not sure of it.
func LocateFlat(axes *[3]Ruler, px, py float64) int32 {
	x, sureX := axes[0].cell(px)
	y, sureY := axes[1].cell(py)
	return cellIndex(y*float64(axes[0].Cells)+x, sureX && sureY)
}

// LocateSolid is LocateFlat in three dimensions.
func LocateSolid(axes *[3]Ruler, px, py, pz float64) int32 {
	x, sureX := axes[0].cell(px)
	y, sureY := axes[1].cell(py)
	z, sureZ := axes[2].cell(pz)
	return cellIndex((z*float64(axes[1].Cells)+y)*float64(axes[0].Cells)+x, sureX && sureY && sureZ)
}

//simd:kernel locateFlat32
func locateFlat32Loop(cells []int32, positions [][2]float32, axes *[3]Ruler) (least, most int32) {
	least = math.MaxInt32
	for i, p := range positions {
		cells[i] = LocateFlat(axes, float64(p[0]), float64(p[1]))
		least, most = min(least, cells[i]), max(most, cells[i])
	}
	return least, most
}

//simd:kernel locateFlat64
func locateFlat64Loop(cells []int32, positions [][2]float64, axes *[3]Ruler) (least, most int32) {
	least = math.MaxInt32
	for i, p := range positions {
		cells[i] = LocateFlat(axes, p[0], p[1])
		least, most = min(least, cells[i]), max(most, cells[i])
	}
	return least, most
}

//simd:kernel locateSolid32
func locateSolid32Loop(cells []int32, positions [][3]float32, axes *[3]Ruler) (least, most int32) {
	least = math.MaxInt32
	for i, p := range positions {
		cells[i] = LocateSolid(axes, float64(p[0]), float64(p[1]), float64(p[2]))
		least, most = min(least, cells[i]), max(most, cells[i])
	}
	return least, most
}

//simd:kernel locateSolid64
func locateSolid64Loop(cells []int32, positions [][3]float64, axes *[3]Ruler) (least, most int32) {
	least = math.MaxInt32
	for i, p := range positions {
		cells[i] = LocateSolid(axes, p[0], p[1], p[2])
		least, most = min(least, cells[i]), max(most, cells[i])
	}
	return least, most
}

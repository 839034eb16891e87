package columns

import (
	"math"
	"unsafe"

	"github.com/basalt/basalt/internal/isa"
)

// Locate stores the cell of each position as LocateFlat does, and returns the least and the
// greatest. P is made of two or three float32s or float64s, so its size tells which.
func Locate[P any](cells []int32, positions []P, axes *[3]Ruler) (least, most int32) {
	p, n := unsafe.Pointer(unsafe.SliceData(positions)), len(positions)
	if isa.Lanes() == 0 {
		return locateOneByOne(cells[:n], positions, axes)
	}
	switch unsafe.Sizeof(positions[0]) {
	case 8:
		return locateFlat32(cells[:n], unsafe.Slice((*[2]float32)(p), n), axes)
	case 12:
		return locateSolid32(cells[:n], unsafe.Slice((*[3]float32)(p), n), axes)
	case 16:
		return locateFlat64(cells[:n], unsafe.Slice((*[2]float64)(p), n), axes)
	}
	return locateSolid64(cells[:n], unsafe.Slice((*[3]float64)(p), n), axes)
}

// locateOneByOne is much quicker than the kernels' twins, which round without converting.
func locateOneByOne[P any](cells []int32, positions []P, axes *[3]Ruler) (least, most int32) {
	least = math.MaxInt32
	for i := range cells {
		p, size := unsafe.Pointer(&positions[i]), unsafe.Sizeof(positions[i])
		at := func(k int) float64 {
			if size < 16 {
				return float64(*(*float32)(unsafe.Add(p, 4*k)))
			}
			return *(*float64)(unsafe.Add(p, 8*k))
		}
		x, y, z := axes[0].whole(at(0)), axes[1].whole(at(1)), int32(0)
		if size%12 == 0 {
			z = axes[2].whole(at(2))
		}
		cell := ((z*axes[1].Cells+y)*axes[0].Cells + x) | (x|y|z)>>31
		cells[i], least, most = cell, min(least, cell), max(most, cell)
	}
	return least, most
}

// whole is Ruler.cell, with -1 if it is not sure.
func (r *Ruler) whole(x float64) int32 {
	t := float64((x - r.Min) * r.PerUnit)
	if off := t - float64(int32(t)) - 0.5; t > r.Low && t < r.High && off < r.Clear && -off < r.Clear {
		return int32(t)
	}
	return -1
}

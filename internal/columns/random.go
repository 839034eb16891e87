package columns

import "github.com/basalt/basalt/internal/maths"

// Each of these fills points of so many axes from lo to lo+size.

func point32[P ~[1]float32 | ~[2]float32 | ~[3]float32 | ~[4]float32](p *P, counter uint32, lo, size *[4]float32) {
	for axis := range len(*p) {
		(*p)[axis] = float32(maths.Unit32(counter, axis)*size[axis]) + lo[axis]
	}
}

func point64[P ~[1]float64 | ~[2]float64 | ~[3]float64 | ~[4]float64](p *P, counter uint32, lo, size *[4]float64) {
	for axis := range len(*p) {
		(*p)[axis] = float64(maths.Unit64(counter, axis)*size[axis]) + lo[axis]
	}
}

//simd:kernel Random1x32
func random1x32(dst [][1]float32, key uint64, entities []uint64, lo, size *[4]float32) {
	for i, entity := range entities {
		point32(&dst[i], maths.Counter(key, entity), lo, size)
	}
}

//simd:kernel Random2x32
func random2x32(dst [][2]float32, key uint64, entities []uint64, lo, size *[4]float32) {
	for i, entity := range entities {
		point32(&dst[i], maths.Counter(key, entity), lo, size)
	}
}

//simd:kernel Random3x32
func random3x32(dst [][3]float32, key uint64, entities []uint64, lo, size *[4]float32) {
	for i, entity := range entities {
		point32(&dst[i], maths.Counter(key, entity), lo, size)
	}
}

//simd:kernel Random4x32
func random4x32(dst [][4]float32, key uint64, entities []uint64, lo, size *[4]float32) {
	for i, entity := range entities {
		point32(&dst[i], maths.Counter(key, entity), lo, size)
	}
}

//simd:kernel Random1x64
func random1x64(dst [][1]float64, key uint64, entities []uint64, lo, size *[4]float64) {
	for i, entity := range entities {
		point64(&dst[i], maths.Counter(key, entity), lo, size)
	}
}

//simd:kernel Random2x64
func random2x64(dst [][2]float64, key uint64, entities []uint64, lo, size *[4]float64) {
	for i, entity := range entities {
		point64(&dst[i], maths.Counter(key, entity), lo, size)
	}
}

//simd:kernel Random3x64
func random3x64(dst [][3]float64, key uint64, entities []uint64, lo, size *[4]float64) {
	for i, entity := range entities {
		point64(&dst[i], maths.Counter(key, entity), lo, size)
	}
}

//simd:kernel Random4x64
func random4x64(dst [][4]float64, key uint64, entities []uint64, lo, size *[4]float64) {
	for i, entity := range entities {
		point64(&dst[i], maths.Counter(key, entity), lo, size)
	}
}

package ecs

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/basalt/basalt/internal/space"
	"github.com/basalt/basalt/internal/store"
	"github.com/basalt/basalt/layout"
)

// Sample stores in dst the value of the cell that each position lies in. dst needs room for them.
//
// A position is made of float32s or of float64s, one for each dimension of the field. One outside a
// bounded space counts as in the nearest cell. One that is not finite has no cell, and gives zero.
func Sample[T, P any](dst []T, f Field[T], positions []P) {
	values, at := f.Read(), locatorOf[P](&f.cells.Shape, "Sample", len(dst), len(positions))
	var buffer [locatedAtOnce]int32
	for done := 0; done < len(positions); done += len(buffer) {
		out := dst[done:]
		for i, cell := range at.cells(buffer[:], positions[done:]) {
			if cell >= 0 {
				out[i] = values[cell]
			} else {
				out[i] = *new(T)
			}
		}
	}
}

// Gradient is [Sample] for the slope of a field: along each axis, the difference between the cells
// on either side, divided by their distance. At the edge of a bounded space, the cell itself stands
// in for the one that is missing. A slope has the same numbers as a position.
func Gradient[G any, T ~float32 | ~float64, P any](dst []G, f Field[T], positions []P) {
	values, at := f.Read(), locatorOf[P](&f.cells.Shape, "Gradient", len(dst), len(positions))
	if layout.LaneOf[G]() != layout.LaneOf[P]() || unsafe.Sizeof(*new(G)) != unsafe.Sizeof(*new(P)) {
		panic(fmt.Sprintf("ecs: Gradient needs slopes with the same numbers as %v, unlike %v", reflect.TypeFor[P](), reflect.TypeFor[G]()))
	}
	s, scale := at.shape, 0.5*at.perUnit
	var buffer [locatedAtOnce][3]int32
	for done := 0; done < len(positions); done += len(buffer) {
		out := dst[done:]
		for i, c := range at.coordinates(buffer[:], positions[done:]) {
			x, y, z, slope := int(c[0]), int(c[1]), int(c[2]), &out[i]
			if x < 0 {
				*slope = *new(G)
				continue
			}
			line, layer := (z*s.Y+y)*s.X, z*s.Y*s.X+x
			setAxis(slope, 0, float64(values[line+s.Beside(x+1, s.X)]-values[line+s.Beside(x-1, s.X)])*scale)
			setAxis(slope, 1, float64(values[layer+s.Beside(y+1, s.Y)*s.X]-values[layer+s.Beside(y-1, s.Y)*s.X])*scale)
			if column := y*s.X + x; unsafe.Sizeof(*slope)%12 == 0 {
				setAxis(slope, 2, float64(values[column+s.Beside(z+1, s.Z)*s.X*s.Y]-values[column+s.Beside(z-1, s.Z)*s.X*s.Y])*scale)
			}
		}
	}
}

// Amount is what [Deposit] can add up.
type Amount interface {
	~float32 | ~float64 | ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Deposit adds an amount for each match of q to the cell that its position lies in, as [Sample]
// finds it, on the world's workers. Each cell gets its amounts in the order of the rows, so a
// floating-point sum has the bits that a plain loop gives.
//
// column fills amounts, which start as zero, for one chunk. It may not read the field. It is not a
// pass for [Changed], and it panics if a match lacks the position.
func Deposit[T Amount, P any](f Field[T], q *Query, position Component[P], column func(c Chunk, amounts []T)) {
	values, at := f.Write(), locatorOf[P](&f.cells.Shape, "Deposit", 0, 0)
	q.query.World.CheckValue(store.Value{Of: f.cells.Of})
	componentOf(q.query.World, position)
	addInOrder(q, func(c Chunk, amounts []T, cells []int32) {
		positions := position.Read(c)
		if positions == nil {
			panic(fmt.Sprintf("ecs: Deposit reads %v, which a match of the query lacks; add it to the query", reflect.TypeFor[P]()))
		}
		clear(amounts)
		column(c, amounts)
		at.cells(cells, positions)
	}, func(lane, lanes int, amounts []T, cells []int32) {
		first, end := int64(len(values))*int64(lane)/int64(lanes), int64(len(values))*int64(lane+1)/int64(lanes)
		own := values[first:end]
		for i, cell := range cells {
			if k := int(cell) - int(first); uint(k) < uint(len(own)) {
				own[k] += amounts[i]
			}
		}
	})
}

const locatedAtOnce = 256

// locator finds the cells of positions. Once it is made, the size of P tells its numbers, which
// makes axis and setAxis sound.
type locator[P any] struct {
	shape   *space.Shape
	perUnit float64
}

func locatorOf[P any](s *space.Shape, call string, room, n int) locator[P] {
	lane, size, dimensions := layout.LaneOf[P](), int(unsafe.Sizeof(*new(P))), 2+min(s.Z, 1)
	if !(lane == layout.Float32 && size == 4*dimensions || lane == layout.Float64 && size == 8*dimensions) {
		panic(fmt.Sprintf("ecs: %s needs positions of %d float32s or float64s, unlike %v", call, dimensions, reflect.TypeFor[P]()))
	}
	if room < n {
		panic(fmt.Sprintf("ecs: %s needs room for %d values, not %d", call, n, room))
	}
	return locator[P]{s, 1 / s.Side()}
}

func axis[P any](p *P, k uintptr) float64 {
	if unsafe.Sizeof(*p) < 16 {
		return float64(*(*float32)(unsafe.Add(unsafe.Pointer(p), 4*k)))
	}
	return *(*float64)(unsafe.Add(unsafe.Pointer(p), 8*k))
}

func setAxis[P any](p *P, k uintptr, v float64) {
	if unsafe.Sizeof(*p) < 16 {
		*(*float32)(unsafe.Add(unsafe.Pointer(p), 4*k)) = float32(v)
	} else {
		*(*float64)(unsafe.Add(unsafe.Pointer(p), 8*k)) = v
	}
}

// coordinates fills the buffer for as many positions as fit. A position with no cell has x = -1.
func (at locator[P]) coordinates(buffer [][3]int32, positions []P) [][3]int32 {
	s, side := at.shape, at.shape.Side()
	buffer = buffer[:min(len(buffer), len(positions))]
	nx, ny, nz := float64(s.X), float64(s.Y), float64(s.Layers())
	for i := range buffer {
		p := &positions[i]
		// Dividing keeps a position at a whole number of cells out of the cell before.
		x, y, z := (axis(p, 0)-s.Origin[0])/side, (axis(p, 1)-s.Origin[1])/side, 0.0
		if unsafe.Sizeof(*p)%12 == 0 {
			z = (axis(p, 2) - s.Origin[2]) / side
		}
		if x >= 0 && x < nx && y >= 0 && y < ny && z >= 0 && z < nz {
			buffer[i][0], buffer[i][1], buffer[i][2] = int32(x), int32(y), int32(z)
		} else if buffer[i] = [3]int32{int32(s.Locate(x, s.X)), int32(s.Locate(y, s.Y)), int32(s.Locate(z, s.Layers()))}; buffer[i][1]|buffer[i][2] < 0 {
			buffer[i][0] = -1
		}
	}
	return buffer
}

// cells is coordinates for indices, with -1 for none.
func (at locator[P]) cells(cells []int32, positions []P) []int32 {
	cells = cells[:min(len(cells), len(positions))]
	nx, ny := int32(at.shape.X), int32(at.shape.Y)
	var buffer [locatedAtOnce][3]int32
	for done := 0; done < len(cells); done += len(buffer) {
		out := cells[done:]
		for i := range at.coordinates(buffer[:], positions[done:len(cells)]) {
			c := &buffer[i]
			out[i] = (c[2]*ny+c[1])*nx + c[0] | c[0]>>31
		}
	}
	return cells
}

package ecs

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/basalt/basalt/internal/columns"
	"github.com/basalt/basalt/internal/space"
	"github.com/basalt/basalt/internal/store"
	"github.com/basalt/basalt/layout"
)

// SampleField stores in dst the value of the cell that each position lies in. dst needs room for them.
//
// A position is made of float32s or of float64s, one for each dimension of the field. One outside a
// bounded space counts as in the nearest cell. One that is not finite has no cell, and gives zero.
func SampleField[T, P any](dst []T, f Field[T], positions []P) {
	values, at := f.Read(), locatorOf[P](&f.cells.Shape, "SampleField", len(dst), len(positions))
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

// SampleGradient is [SampleField] for the slope of a field: along each axis, the difference between the cells
// on either side, divided by their distance. At the edge of a bounded space, the cell itself stands
// in for the one that is missing. A slope has the same numbers as a position.
func SampleGradient[G any, T ~float32 | ~float64, P any](dst []G, f Field[T], positions []P) {
	values, at := f.Read(), locatorOf[P](&f.cells.Shape, "SampleGradient", len(dst), len(positions))
	if layout.LaneOf[G]() != layout.LaneOf[P]() || unsafe.Sizeof(*new(G)) != unsafe.Sizeof(*new(P)) {
		panic(fmt.Sprintf("ecs: SampleGradient needs slopes with the same numbers as %v, unlike %v", reflect.TypeFor[P](), reflect.TypeFor[G]()))
	}
	s, scale := at.shape, 0.5/at.shape.Side()
	inner, line, layer := at.rulers(1), s.X, s.X*s.Y
	var buffer [locatedAtOnce]int32
	for done := 0; done < len(positions); done += len(buffer) {
		some := positions[done:min(done+len(buffer), len(positions))]
		columns.Locate(buffer[:], some, &inner)
		for i, out := 0, dst[done:][:len(some)]; i < len(out); i++ {
			slope, cell := &out[i], int(buffer[i&(len(buffer)-1)])
			if cell < 0 {
				gradientAtEdge(slope, values, at, &some[i])
				continue
			}
			setAxis(slope, 0, float64(values[cell+1]-values[cell-1])*scale)
			setAxis(slope, 1, float64(values[cell+line]-values[cell-line])*scale)
			if unsafe.Sizeof(*slope)%12 == 0 {
				setAxis(slope, 2, float64(values[cell+layer]-values[cell-layer])*scale)
			}
		}
	}
}

func gradientAtEdge[G any, T ~float32 | ~float64, P any](slope *G, values []T, at locator[P], p *P) {
	s, c := at.shape, at.cell(p)
	*slope = *new(G)
	value := func(dx, dy, dz int) T {
		return values[s.Index(space.Cell{X: s.Beside(c.X+dx, s.X), Y: s.Beside(c.Y+dy, s.Y), Z: s.Beside(c.Z+dz, s.Layers())})]
	}
	for k, d := range [][3]int{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}[:2+min(s.Z, 1)] {
		if c.X != space.Nowhere {
			setAxis(slope, uintptr(k), float64(value(d[0], d[1], d[2])-value(-d[0], -d[1], -d[2]))*(0.5/s.Side()))
		}
	}
}

// Number is any integer or float type that can be added up, as by [Deposit].
type Number interface {
	~float32 | ~float64 | ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Deposit adds an amount for each match of q to the cell that its position lies in, as [SampleField]
// finds it, on the world's workers. Each cell gets its amounts in the order of the rows, so a
// floating-point sum has the bits that a plain loop gives.
//
// column fills amounts, which start as zero, for one chunk. It may not read the field. It is not a
// pass for [Changed], and it panics if a match lacks the position.
func Deposit[T Number, P any](f Field[T], q *Query, position Component[P], column func(c Chunk, amounts []T)) {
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

const locatedAtOnce = 1024

// locator finds the cells of positions. Once it is made, the size of P tells its numbers, which
// makes axis and setAxis sound.
type locator[P any] struct{ shape *space.Shape }

func locatorOf[P any](s *space.Shape, call string, room, n int) locator[P] {
	lane, size, dimensions := layout.LaneOf[P](), int(unsafe.Sizeof(*new(P))), 2+min(s.Z, 1)
	if !(lane == layout.Float32 && size == 4*dimensions || lane == layout.Float64 && size == 8*dimensions) {
		panic(fmt.Sprintf("ecs: %s needs positions of %d float32s or float64s, unlike %v", call, dimensions, reflect.TypeFor[P]()))
	}
	if room < n {
		panic(fmt.Sprintf("ecs: %s needs room for %d values, not %d", call, n, room))
	}
	return locator[P]{s}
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

// cell defines the cell of a position. Dividing keeps one at a whole number of cells out of the
// cell before.
func (at locator[P]) cell(p *P) (c space.Cell) {
	s := at.shape
	c.X, c.Y = s.Locate((axis(p, 0)-s.Origin[0])/s.Side(), s.X), s.Locate((axis(p, 1)-s.Origin[1])/s.Side(), s.Y)
	if unsafe.Sizeof(*p)%12 == 0 {
		c.Z = s.Locate((axis(p, 2)-s.Origin[2])/s.Side(), s.Z)
	}
	if c.X|c.Y|c.Z < 0 {
		c.X = space.Nowhere
	}
	return c
}

// rulers are for the cells that are at least so many from the edge.
func (at locator[P]) rulers(margin float64) (r [3]columns.Ruler) {
	s := at.shape
	for k, n := range [...]int{s.X, s.Y, s.Z} {
		r[k] = columns.Ruler{Min: s.Origin[k], PerUnit: 1 / s.Side(), Low: margin, High: float64(n) - margin, Clear: 0.5 - 0x1p-20, Cells: int32(n)}
	}
	return r
}

// cells stores the index of the cell, or -1, of as many positions as fit.
func (at locator[P]) cells(cells []int32, positions []P) []int32 {
	cells = cells[:min(len(cells), len(positions))]
	rulers := at.rulers(0)
	if least, _ := columns.Locate(cells, positions[:len(cells)], &rulers); least < 0 {
		for i, cell := range cells {
			if cell < 0 {
				cells[i] = int32(at.shape.Index(at.cell(&positions[i])))
			}
		}
	}
	return cells
}

package ecs

import (
	"fmt"
	"unsafe"

	"github.com/basalt/basalt/internal/columns"
	"github.com/basalt/basalt/internal/field"
	"github.com/basalt/basalt/internal/space"
	"github.com/basalt/basalt/internal/store"
	"github.com/basalt/basalt/layout"
)

// Field is the handle of a world's value of type T for each cell of a space. Snapshots,
// checkpoints and checksums include it. Pointers and slices into it are valid until the next
// [Field.Stencil], [Field.Diffuse] or [World.Close].
type Field[T any] struct {
	_     only[Field[T]]
	cells *field.Cells
	world *World
}

// FieldOf returns the world's field of a pointer-free type. Its values start as zero, and are zero
// again after [World.Reset].
//
// The first call sets the space, which no restore or load changes. A later one, as in a fork, may
// give the zero Space, and panics if it gives another.
func FieldOf[T any](w *World, s Space) Field[T] {
	return Field[T]{cells: must(field.Of(w.store, typeOf[T](), space.Shape(s))), world: w}
}

func (f Field[T]) storage() *store.View {
	if f.cells == nil {
		return nil
	}
	return &f.cells.Of.View
}

func (f Field[T]) values(write bool) []T {
	open(f.storage()).Touch(write)
	return unsafe.Slice((*T)(f.cells.Data()), len(f.cells.Bytes)/int(unsafe.Sizeof(*new(T))))
}

// Space returns the field's space.
func (f Field[T]) Space() Space {
	open(f.storage())
	return Space(f.cells.Shape)
}

// Read returns all the values, by [Space.Index]. Do not modify them.
func (f Field[T]) Read() []T { return f.values(false) }

// Write is [Field.Read] for values that are to be changed.
func (f Field[T]) Write() []T { return f.values(true) }

// Get returns a pointer to a cell's value, or nil outside a bounded space. It counts as a write.
func (f Field[T]) Get(c Cell) *T {
	values := f.values(true)
	if i := f.cells.Index(space.Cell(c)); i >= 0 {
		return &values[i]
	}
	return nil
}

// Value returns a copy of a cell's value, or zero outside a bounded space.
func (f Field[T]) Value(c Cell) (v T) {
	values := f.values(false)
	if i := f.cells.Index(space.Cell(c)); i >= 0 {
		return values[i]
	}
	return v
}

// FieldRow is a line of cells along x, in a call of [Field.Stencil].
type FieldRow[T any] struct {
	Y, Z int
	// Next takes the line's new values. It starts as a copy of the old ones.
	Next []T

	shape   *space.Shape
	old     []T
	borders []T // room for nine lines
}

// Old returns the old values of this line or of one beside it, with one more cell at each end. So
// cell x is at x+1. The offsets are -1, 0 or 1. Past the edge of a bounded space, the edge is repeated.
func (r FieldRow[T]) Old(dy, dz int) []T {
	if uint(dy+1) > 2 || uint(dz+1) > 2 {
		panic(fmt.Sprintf("ecs: a stencil reaches one line each way, not (%d, %d)", dy, dz))
	}
	s := r.shape
	old := r.beside(dy, dz)
	line := r.borders[(3*dz+dy+4)*(s.X+2):][: s.X+2 : s.X+2]
	copy(line[1:], old)
	line[0], line[s.X+1] = old[s.Beside(-1, s.X)], old[s.Beside(s.X, s.X)]
	return line
}

func (r *FieldRow[T]) beside(dy, dz int) []T {
	s := r.shape
	return r.old[(s.Beside(r.Z+dz, s.Layers())*s.Y+s.Beside(r.Y+dy, s.Y))*s.X:][:s.X]
}

// Stencil computes new values from the old ones, a line at a time, on the world's workers. If
// update panics, the field is as it was.
//
// The first call takes as much memory again as the field has, and can fail for lack of it.
// [World.Shrink] frees that.
func (f Field[T]) Stencil(update func(row FieldRow[T])) error {
	old, s := f.values(true), &f.cells.Shape
	return f.cells.Step(func(p unsafe.Pointer) {
		next := unsafe.Slice((*T)(p), len(old))
		f.world.ParallelRange(s.Y*s.Layers(), 1+cellsPerTask/s.X, func(first, end int) {
			borders := borrow[T](9 * (s.X + 2))
			defer borders.giveBack()
			for line := first; line < end; line++ {
				row := FieldRow[T]{line % s.Y, line / s.Y, next[line*s.X:][:s.X:s.X], s, old, borders.items}
				copy(row.Next, old[line*s.X:])
				update(row)
			}
		})
	})
}

const cellsPerTask = 1 << 15

// Diffuse has each cell give the share rate of its value to each of its 4 or 6 neighbours, and then
// lose the share decay. Nothing crosses the edge of a bounded space. For a diffusion coefficient D,
// rate is D·dt/CellSize². A result under 2⁻¹⁰⁰, or 2⁻⁹⁶⁰ in float64, becomes 0. It is a [Field.Stencil].
//
// T is made of float32s or of float64s, each of which spreads by itself. It panics if decay is not
// from 0 to 1, or rate not from 0 to 1/4, or to 1/6 in three dimensions: take several steps then.
func (f Field[T]) Diffuse(rate, decay float64) error {
	neighbours := 4 + 2*float64(min(f.Space().Z, 1))
	if !(rate >= 0 && rate <= 1/neighbours && decay >= 0 && decay <= 1) {
		panic(fmt.Sprintf("ecs: Diffuse needs a rate from 0 to 1/%v and a decay from 0 to 1, not %v and %v", neighbours, rate, decay))
	}
	switch layout.LaneOf[T]() {
	case layout.Float32:
		return diffuse(f, float32(rate), float32(1-decay), columns.Diffuse2D32, columns.Diffuse3D32)
	case layout.Float64:
		return diffuse(f, rate, 1-decay, columns.Diffuse2D64, columns.Diffuse3D64)
	}
	panic(fmt.Sprintf("ecs: Diffuse needs values made of float32s or of float64s, unlike %v", f.cells.Of.Go))
}

func diffuse[T any, L float32 | float64](f Field[T], rate, keep L,
	flat func(next, here, south, north []L, lanes int, rate, keep L),
	solid func(next, here, south, north, below, above []L, lanes int, rate, keep L),
) error {
	lanes := int(unsafe.Sizeof(*new(T)) / unsafe.Sizeof(rate))
	return f.Stencil(func(r FieldRow[T]) {
		beside := func(dy, dz int) []L { return lanesOf[L](r.beside(dy, dz)) }
		if next, here := lanesOf[L](r.Next), lanesOf[L](r.Old(0, 0)); r.shape.Z == 0 {
			flat(next, here, beside(-1, 0), beside(1, 0), lanes, rate, keep)
		} else {
			solid(next, here, beside(-1, 0), beside(1, 0), beside(0, -1), beside(0, 1), lanes, rate, keep)
		}
	})
}

// lanesOf views values that are known to be made of Ls.
func lanesOf[L float32 | float64, T any](values []T) []L {
	return unsafe.Slice((*L)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(values[0])/unsafe.Sizeof(L(0))))
}

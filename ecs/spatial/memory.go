package spatial

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/basalt/basalt/arena"
	"github.com/basalt/basalt/layout"
)

// buffer is a slice of pointer-free values in an arena.
type buffer[T any] struct {
	items []T // its capacity is that of block
	block []byte
}

// reserve makes room for n items and keeps those there are.
func (b *buffer[T]) reserve(a *arena.Arena, n int) error {
	if n <= cap(b.items) {
		return nil
	}
	size := max(1, uint64(unsafe.Sizeof(*new(T))))
	if uint64(n) > math.MaxInt/size {
		return fmt.Errorf("%w: %d values of %d bytes", arena.ErrOutOfMemory, n, size)
	}
	block, err := a.Grow(b.block, n*int(size))
	if err != nil {
		return err
	}
	// The block is aligned for any type, and holds n values.
	b.block, b.items = block, unsafe.Slice((*T)(unsafe.Pointer(&block[0])), n)[:len(b.items)]
	return nil
}

func checkPosition[P any]() error {
	t := layout.Of[P]()
	lane, err := t.Lane()
	if err != nil {
		return fmt.Errorf("spatial: a position is 2 or 3 float32s or float64s, but %w", err)
	}
	if lane == layout.Float32 && (t.Size == 8 || t.Size == 12) || lane == layout.Float64 && (t.Size == 16 || t.Size == 24) {
		return nil
	}
	return fmt.Errorf("spatial: a position is 2 or 3 float32s or float64s, but %v is %d bytes of %v", t.Go, t.Size, lane)
}

// After checkPosition, the size of P tells its lanes, which makes the casts below
// sound. The size is a constant, so each function compiles to one of its cases.

func is3D[P any](p *P) bool { return unsafe.Sizeof(*p)%12 == 0 }

func isNarrow[P any](p *P) bool { return unsafe.Sizeof(*p) < 16 }

// get returns a coordinate that p has. Unlike load, it inlines.
func get[P any](p *P, axis uintptr) float64 {
	if unsafe.Sizeof(*p) < 16 {
		return float64(*(*float32)(unsafe.Add(unsafe.Pointer(p), 4*axis)))
	}
	return *(*float64)(unsafe.Add(unsafe.Pointer(p), 8*axis))
}

func set[P any](p *P, axis uintptr, v float64) {
	if unsafe.Sizeof(*p) < 16 {
		*(*float32)(unsafe.Add(unsafe.Pointer(p), 4*axis)) = float32(v)
	} else {
		*(*float64)(unsafe.Add(unsafe.Pointer(p), 8*axis)) = v
	}
}

// load returns the coordinates of p. In 2D, z is 0.
func load[P any](p *P) (x, y, z float64) {
	if is3D(p) {
		z = get(p, 2)
	}
	return get(p, 0), get(p, 1), z
}

func store[P any](p *P, x, y, z float64) {
	set(p, 0, x)
	set(p, 1, y)
	if is3D(p) {
		set(p, 2, z)
	}
}

// view returns the memory of values as a pointer-free type that is aligned no more strictly.
func view[To, From any](values []From) []To {
	var to To
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(values))), uintptr(len(values))*unsafe.Sizeof(values[0])/unsafe.Sizeof(to))
}

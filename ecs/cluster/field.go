package cluster

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/leaves"
	"github.com/basalt/basalt/layout"
)

// Field is a tile's part of a field over the whole space, with a border of its neighbours' cells. The border
// is replaced after every step, so writing to it has no lasting effect. There is none at the edge of a bounded space.
type Field[T any] struct {
	ecs.Field[T]
	// The tile's own cells are from Min up to, but without, Max, counted from the corner of the border.
	Min, Max ecs.Cell

	border *border
}

// Diffuse is [ecs.Field.Diffuse]. It fails if the step has used the border up.
func (f Field[T]) Diffuse(rate, decay float64) error {
	if err := f.border.useOneCell(); err != nil {
		return err
	}
	return f.Field.Diffuse(rate, decay)
}

// Stencil is [ecs.Field.Stencil]. It fails if the step has used the border up.
func (f Field[T]) Stencil(update func(row ecs.FieldRow[T])) error {
	if err := f.border.useOneCell(); err != nil {
		return err
	}
	return f.Field.Stencil(update)
}

// useOneCell counts a stencil, which spoils the outermost cells that are still right.
func (b *border) useOneCell() error {
	if b.used == b.width {
		return fmt.Errorf("the field %v needs a border of %d cells, for as many calls of Diffuse or Stencil in a step", b.value.Go, b.width+1)
	}
	b.used++
	return nil
}

// FieldOf gives a tile its part of a field. Make the first call in Config.Setup. A whole number of cells must fill a
// tile. A border of n cells lets each step make n calls of Diffuse or Stencil, with the same values in the
// tile's own cells as one world would have. Deposit before entities move, while they are all in the tile.
func FieldOf[T, P any](t *Tile[P], cellSize float64, border int) (Field[T], error) {
	b, space, err := t.tile.newBorder(layout.Of[T](), cellSize, border)
	if err != nil {
		return Field[T]{}, fmt.Errorf("the field %v: %w", layout.Of[T]().Go, err)
	}
	known := slices.IndexFunc(t.tile.borders, b.sameField)
	if known < 0 {
		t.tile.checkInSetup("the first FieldOf")
	}
	f := ecs.FieldOf[T](t.World, space)
	if known >= 0 {
		b = t.tile.borders[known]
	} else {
		b.read, b.write = func() []byte { return bytesOf(f.Read()) }, func() []byte { return bytesOf(f.Write()) }
		t.tile.borders = append(t.tile.borders, b)
	}
	return Field[T]{f, ecs.Cell{X: b.lo[0], Y: b.lo[1], Z: b.lo[2]}, ecs.Cell{X: b.hi[0], Y: b.hi[1], Z: b.hi[2]}, b}, nil
}

// border exchanges the cells at a field's sides.
type border struct {
	value         *layout.Type
	width, used   int
	lo, hi, cells [3]int // the tile's own, and all
	read, write   func() []byte
}

func (b *border) sameField(other *border) bool { return b.value == other.value }

func (t *tile) newBorder(value *layout.Type, cellSize float64, width int) (b *border, s ecs.Space, err error) {
	if !leaves.ReferencesOf(value).BytesOnly() {
		return nil, s, errors.New("it holds a pointer, an Entity, a Text or a List")
	}
	b, s.CellSize = &border{value: value, width: width, hi: [3]int{1, 1, 1}, cells: [3]int{1, 1, 1}}, cellSize
	for axis, at := 0, t.place(t.number); axis < t.Dimensions; axis++ {
		side := (t.Max[axis] - t.Min[axis]) / float64(t.Tiles[axis])
		own := math.Round(side / cellSize)
		if !(own >= 1 && own <= 1<<28 && math.Abs(side/cellSize-own) <= own*1e-6) {
			return nil, s, fmt.Errorf("cells of %v do not fill a tile's side of %v; those of %v would", cellSize, side, side/max(1, math.Ceil(side/cellSize)))
		} else if width < 0 || width > int(own) {
			return nil, s, fmt.Errorf("its border is %d, and must be from 0 to the %v cells of a tile's side", width, own)
		}
		if _, _, ok := t.beside(axis, at[axis], -1); ok {
			b.lo[axis] = width
		}
		b.hi[axis] = b.lo[axis] + int(own)
		b.cells[axis], s.Origin[axis] = b.hi[axis], t.edges[axis][at[axis]]-float64(float64(b.lo[axis])*cellSize)
		if _, _, ok := t.beside(axis, at[axis], 1); ok {
			b.cells[axis] += width
		}
	}
	if s.X, s.Y = b.cells[0], b.cells[1]; t.Dimensions == 3 {
		s.Z = b.cells[2]
	}
	return b, s, nil
}

// directionOf gives -1, 0 or 1 on each axis for a number under 27.
func directionOf(n int) [3]int { return [3]int{n%3 - 1, n/3%3 - 1, n/9 - 1} }

// eachLine visits the cells that go to the neighbour in a direction, or else those that come from the opposite one.
func (b *border) eachLine(values []byte, direction [3]int, incoming bool, visit func(line []byte)) {
	lo, hi := b.lo, b.hi
	for axis, d := range direction {
		switch {
		case d > 0 && incoming:
			lo[axis], hi[axis] = lo[axis]-b.width, lo[axis]
		case d < 0 && incoming:
			lo[axis], hi[axis] = hi[axis], hi[axis]+b.width
		case d > 0:
			lo[axis] = hi[axis] - b.width
		case d < 0:
			hi[axis] = lo[axis] + b.width
		}
	}
	for z := lo[2]; z < hi[2]; z++ {
		for y := lo[1]; y < hi[1]; y++ {
			start := (z*b.cells[1] + y) * b.cells[0]
			visit(values[(start+lo[0])*b.value.Size : (start+hi[0])*b.value.Size])
		}
	}
}

func (b *border) pack(t *tile, field int) {
	b.used = 0
	for n := 0; n < 27 && b.width > 0; n++ {
		direction, at := directionOf(n), t.place(t.number)
		exists := direction != [3]int{}
		for axis, d := range direction {
			next, _, ok := t.beside(axis, at[axis], d)
			at[axis], exists = next, exists && ok && (d == 0 || axis < t.Dimensions)
		}
		if exists {
			t.slab = appendNumbers(t.slab[:0], field, n)
			b.eachLine(b.read(), direction, false, func(line []byte) { t.slab = append(t.slab, line...) })
			t.to(t.index(at)).section(borderSection, t.slab)
		}
	}
}

func (b *border) unpack(slab reader) {
	b.eachLine(b.write(), directionOf(slab.number()), true, func(line []byte) { copy(line, slab.take(len(line))) })
}

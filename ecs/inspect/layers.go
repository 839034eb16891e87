package inspect

import (
	"cmp"
	"math"
	"slices"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/leaves"
)

const maxCells = 400 // each way in a layer; beyond that, one cell stands for several

// layer is a picture of the cells in view, with a shade for each, from the top row down.
type layer struct {
	Box           box
	Width, Height int
	Scale         *scale // of a field
	shades        []byte
}

func extent(s ecs.Space, x0, y0, x1, y1 int) box {
	size := cmp.Or(s.CellSize, 1)
	return box{s.Origin[0] + float64(x0)*size, s.Origin[1] + float64(y0)*size, s.Origin[0] + float64(x1)*size, s.Origin[1] + float64(y1)*size}
}

func cellOn(s ecs.Space, axis int, at float64) float64 {
	return math.Floor((at - s.Origin[axis]) / cmp.Or(s.CellSize, 1))
}

func (s *scene) depthIn(space ecs.Space) int { return max(0, min(s.Slice, space.Z-1)) }

func (s *scene) cellAt(space ecs.Space, x, y float64) (c ecs.Cell, ok bool) {
	x, y = cellOn(space, 0, x), cellOn(space, 1, y)
	return ecs.Cell{X: int(x), Y: int(y), Z: s.depthIn(space)}, x >= 0 && y >= 0 && x < float64(space.X) && y < float64(space.Y)
}

func (s *scene) lattices() (chosen []ecs.Lattice) {
	for i, label := range labels(s.Catalog.Lattices) {
		if slices.Contains(s.view.Lattices, label) {
			chosen = append(chosen, s.Catalog.Lattices[i])
		}
	}
	return chosen
}

func (s *scene) chosenField() (f ecs.RawField, leaf *leaves.Leaf) {
	for i, label := range labels(s.Fields) {
		for _, l := range offered(s.Fields[i].Layout()) {
			if leaves.Join(label, l.Path) == s.Field {
				return s.Fields[i], &l
			}
		}
	}
	return f, nil
}

func (s *scene) spaces() (spaces []ecs.Space) {
	if f, leaf := s.chosenField(); leaf != nil {
		spaces = append(spaces, f.Space())
	}
	for _, l := range s.lattices() {
		spaces = append(spaces, l.Space())
	}
	return spaces
}

// window returns an empty layer for the cells in view, and a loop over them.
func (s *scene) window(space ecs.Space) (l layer, each func(visit func(i int, c ecs.Cell))) {
	within := func(axis int, at float64, cells int) int {
		return int(min(max(cellOn(space, axis, at), 0), float64(cells-1)))
	}
	x0, x1, y0, y1 := within(0, s.Box.Left, space.X), within(0, s.Box.Right, space.X)+1, within(1, s.Box.Bottom, space.Y), within(1, s.Box.Top, space.Y)+1
	l = layer{Box: extent(space, x0, y0, x1, y1), Width: min(x1-x0, maxCells), Height: min(y1-y0, maxCells)}
	l.shades = make([]byte, l.Width*l.Height)
	return l, func(visit func(int, ecs.Cell)) {
		across, up := float64(x1-x0)/float64(l.Width), float64(y1-y0)/float64(l.Height)
		for row := range l.Height {
			for column := range l.Width {
				visit(row*l.Width+column, ecs.Cell{X: x0 + int(float64(column)*across), Y: y1 - 1 - int(float64(row)*up), Z: s.depthIn(space)})
			}
		}
	}
}

func (s *scene) layers() (all []layer) {
	if f, leaf := s.chosenField(); leaf != nil {
		space, size, cells, values := f.Space(), f.Layout().Size, f.Read(), newScale()
		l, each := s.window(space)
		numbers := make([]float64, len(l.shades))
		each(func(i int, c ecs.Cell) {
			numbers[i] = numberIn(cells[(c.X+space.X*(c.Y+space.Y*c.Z))*size:], leaf)
			values.include(numbers[i])
		})
		r := values.finish(false)
		for i, v := range numbers {
			l.shades[i] = byte(r.shade(v))
		}
		l.Scale = &values
		all = append(all, l)
	}
	for _, lattice := range s.lattices() {
		l, each := s.window(lattice.Space())
		each(func(i int, c ecs.Cell) {
			if e := lattice.At(c); e != 0 {
				if l.shades[i] = plainShade; s.colour != nil {
					if v, ok := s.colour.of(e); ok {
						l.shades[i] = byte(s.ramp.shade(v))
					}
				}
			}
		})
		all = append(all, l)
	}
	return all
}

package inspect

import (
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/leaves"
)

const maxSide = 4000 // pixels, so that a dot can number them

// view is what the page wants a picture of.
type view struct {
	X, Y, Colour  string // names of numbers; any may be empty
	Field         string
	Lattices      []string
	Slice         int
	Width, Height int
	Box           *box // nil asks for all that there is
}

type box struct{ Left, Bottom, Right, Top float64 }

func (v *view) check() error {
	if v.Width < 1 || v.Height < 1 || v.Width > maxSide || v.Height > maxSide || len(v.Lattices) > 16 {
		return errors.New("a picture has from 1 to 4,000 pixels each way, and at most 16 lattices")
	} else if b := v.Box; b != nil && !(b.Left < b.Right && b.Bottom < b.Top) {
		return errors.New("a picture's box is empty")
	}
	return nil
}

func (v *view) lens() lens {
	b := v.Box
	return lens{b.Left, b.Top, float64(v.Width) / (b.Right - b.Left), float64(v.Height) / (b.Top - b.Bottom), float32(v.Width), float32(v.Height)}
}

// scale is what a legend shows. If it has Classes, each whole number has a shade of its own.
type scale struct {
	Least, Most float64
	Classes     bool
}

func newScale() scale { return scale{Least: math.Inf(1), Most: math.Inf(-1)} }

func (s *scale) include(v float64) {
	if math.Abs(v) < 1e300 {
		s.Least, s.Most = min(s.Least, v), max(s.Most, v)
	}
}

func (s *scale) finish(whole bool) ramp {
	if s.Least > s.Most {
		s.Least, s.Most = 0, 1
	}
	if s.Classes = whole && s.Least >= 0 && s.Most < 10; s.Classes {
		return ramp{0, 1}
	} else if s.Least == s.Most {
		return ramp{s.Least, 0}
	}
	return ramp{s.Least, (lastShade - firstShade) / (s.Most - s.Least)}
}

// scene is a view with its names looked up.
type scene struct {
	view
	*types
	x, y, colour *number
	chunks       []ecs.Chunk // that have x and y
	colours      scale
	ramp         ramp
}

func (in *Inspector) sceneOf(v view) (*scene, error) {
	s := &scene{view: v, types: in.typesOf(in.shown())}
	var errs [3]error
	for i, to := range []**number{&s.x, &s.y, &s.colour} {
		if name := [...]string{v.X, v.Y, v.Colour}[i]; name != "" {
			*to = new(number)
			**to, errs[i] = s.number(name)
		}
	}
	if err := errors.Join(v.check(), errs[0], errs[1], errs[2]); err != nil {
		return nil, err
	}
	s.colours = newScale()
	sampled := max(1, s.world.Len()/4096)
	for c := range s.all.Chunks() {
		entities := c.Entities()
		if s.x != nil && s.y != nil && s.x.Has(entities[0]) && s.y.Has(entities[0]) {
			s.chunks = append(s.chunks, c)
		}
		for i := 0; s.colour != nil && i < len(entities); i += sampled {
			if value, ok := s.colour.of(entities[i]); ok {
				s.colours.include(value)
			}
		}
	}
	if s.colour != nil && s.colour.leaf == nil {
		s.colours.Least, s.colours.Most = 0, 1
	}
	if s.ramp = s.colours.finish(s.colour != nil && (s.colour.leaf == nil || s.colour.leaf.Kind != leaves.Float)); s.Box == nil {
		s.Box = s.fit()
	}
	return s, nil
}

// fit returns a box round all that the view shows. Pixels are square unless the axes are of different components.
func (s *scene) fit() *box {
	xs, ys, values := newScale(), newScale(), make([]float64, ecs.MaxChunkLen)
	for _, c := range s.chunks {
		for axis, n := range map[*scale]*number{&xs: s.x, &ys: s.y} {
			n.read(values[:c.Len()], c)
			for _, v := range values[:c.Len()] {
				axis.include(v)
			}
		}
	}
	for _, space := range s.spaces() {
		corners := extent(space, 0, 0, space.X, space.Y)
		xs.include(corners.Left)
		xs.include(corners.Right)
		ys.include(corners.Bottom)
		ys.include(corners.Top)
	}
	half := func(axis *scale) float64 {
		if axis.finish(false); axis.Most-axis.Least > 1e-9*math.Abs(axis.Most) {
			return 0.54 * (axis.Most - axis.Least)
		}
		return max(1, math.Abs(axis.Most)*1e-3)
	}
	across, up, aspect := half(&xs), half(&ys), float64(s.Width)/float64(s.Height)
	if s.x == nil || s.y == nil || s.x.Raw == s.y.Raw {
		across, up = max(across, up*aspect), max(up, across/aspect)
	}
	x, y := (xs.Least+xs.Most)/2, (ys.Least+ys.Most)/2
	return &box{x - across, y - up, x + across, y + up}
}

var scratch = sync.Pool{New: func() any { return new([2][ecs.MaxChunkLen]float64) }}

// place appends a dot for each row of the chunks. It is all that the run waits for, so it is on the workers.
func (s *scene) place(dots []uint32) []uint32 {
	starts := make([]int, len(s.chunks)+1)
	for i, c := range s.chunks {
		starts[i+1] = starts[i] + c.Len()
	}
	dots = slices.Grow(dots, starts[len(s.chunks)])[:starts[len(s.chunks)]]
	s.world.ParallelRange(len(s.chunks), 8, func(first, end int) {
		buffers := scratch.Get().(*[2][ecs.MaxChunkLen]float64)
		defer scratch.Put(buffers)
		for i := first; i < end; i++ {
			s.placeChunk(dots[starts[i]:starts[i+1]], s.chunks[i], buffers)
		}
	})
	return dots
}

func (s *scene) placeChunk(dots []uint32, c ecs.Chunk, buffers *[2][ecs.MaxChunkLen]float64) {
	x, y, xs, ys := s.x.leaf, s.y.leaf, buffers[0][:len(dots)], buffers[1][:len(dots)]
	switch paired := s.x.Raw == s.y.Raw && x != nil && y != nil && x.Kind == leaves.Float && y.Kind == leaves.Float &&
		x.Offset == 0 && y.Offset == x.Size && y.Size == x.Size && s.x.stride == 2*x.Size; {
	case paired && x.Size == 4:
		placePairs32(dots, columnOf[pair32](s.x.Read(c)), s.lens())
	case paired:
		placePairs64(dots, columnOf[pair64](s.x.Read(c)), s.lens())
	default:
		s.x.read(xs, c)
		s.y.read(ys, c)
		placeApart(dots, xs, ys, s.lens())
	}
	if s.colour != nil && s.colour.read(xs, c) {
		shadeDots(dots, xs, s.ramp)
	}
}

type click struct {
	View   view
	At     [2]float64 // in pixels
	Within float64
}

// pick returns the entity that is drawn nearest to a pixel, or else one in the cell there.
func (in *Inspector) pick(c click) (picked handle, err error) {
	s, err := in.sceneOf(c.View)
	if err != nil {
		return 0, err
	}
	l, nearest := s.lens(), c.Within*c.Within
	xs, ys := make([]float64, ecs.MaxChunkLen), make([]float64, ecs.MaxChunkLen)
	for _, chunk := range s.chunks {
		s.x.read(xs[:chunk.Len()], chunk)
		s.y.read(ys[:chunk.Len()], chunk)
		for i, e := range chunk.Entities() {
			if dx, dy := (xs[i]-l.Left)*l.ScaleX-c.At[0], (l.Top-ys[i])*l.ScaleY-c.At[1]; dx*dx+dy*dy < nearest {
				picked, nearest = handle(e), dx*dx+dy*dy
			}
		}
	}
	for _, lattice := range slices.Backward(s.lattices()) {
		if cell, ok := s.cellAt(lattice.Space(), l.Left+c.At[0]/l.ScaleX, l.Top-c.At[1]/l.ScaleY); ok && picked == 0 {
			picked = handle(lattice.At(cell))
		}
	}
	return picked, nil
}

// locate returns where an entity is drawn, or nil.
func (s *scene) locate(e ecs.Entity) *[2]float64 {
	if s.x != nil && s.y != nil {
		x, hasX := s.x.of(e)
		if y, hasY := s.y.of(e); hasX && hasY && math.Abs(x+y) < 1e300 {
			return &[2]float64{x, y}
		}
	}
	for _, l := range s.lattices() {
		if c := l.Cell(e); l.Has(e) {
			b := extent(l.Space(), c.X, c.Y, c.X+1, c.Y+1)
			return &[2]float64{(b.Left + b.Right) / 2, (b.Bottom + b.Top) / 2}
		}
	}
	return nil
}

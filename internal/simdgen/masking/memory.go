package masking

import (
	"math"

	"github.com/basalt/basalt/internal/simdgen/flat"
	"github.com/basalt/basalt/internal/simdgen/num"
	"github.com/basalt/basalt/internal/simdgen/ssa"
)

// view is a slice or an array as the loop sees it.
type view struct {
	span          *Span
	length, start *ssa.Value // start is nil unless the loop has resliced it
	size          int

	within element // for an array inside an element
	offset int
	count  *ssa.Value
}

// element is where a Ref is in each lane.
type element struct {
	span    *Span
	op      num.Op // how its fields are loaded. There is none for the lane's own row
	address *ssa.Value
	size    int
}

// pointed is an element that has been checked for the lanes in hand.
type pointed struct {
	view
	index *ssa.Value
	element
}

func (c *converter) view(m *flat.Memory) view {
	if v, ok := c.views[m]; ok {
		return v
	}
	if e, ok := c.elements[m.Via]; ok {
		return view{span: e.span, length: c.Int(m.Count), size: m.Size, within: e, offset: m.Offset, count: c.Int(m.Count)}
	}
	s := c.span(m)
	return view{span: s, length: s.length, size: m.Size, count: s.length}
}

func (c *converter) reslice(s *flat.Reslice) {
	v := c.view(s.From)
	if s.Low != nil || s.High != nil {
		low, high := c.Int(0), v.length
		if s.Low != nil {
			low = c.As(num.Int64, c.expr(s.Low))
		}
		if s.High != nil {
			high = c.As(num.Int64, c.expr(s.High))
		}
		// Past the length but within the capacity is legal, and left to the twin.
		for _, pair := range [][2]*ssa.Value{{v.length, high}, {high, low}} {
			c.Bail(c.mask, c.Do(num.Lt, c.As(num.Uint64, pair[0]), c.As(num.Uint64, pair[1])))
		}
		if v.length = c.Do(num.Sub, high, low); v.start != nil {
			low = c.Do(num.Add, v.start, low)
		}
		v.start = low
	}
	c.views[s.To] = v
}

// narrowed returns an index as an unsigned number, in 32-bit lanes if that keeps a bad one bad.
func (c *converter) narrowed(index *ssa.Value) *ssa.Value {
	if index.Varying && (index.Below(32) || !index.Kind.Wide() || index.Op == num.Convert && index.Args[0].Kind.Integer() && !index.Args[0].Kind.Wide()) {
		return c.As(num.Uint32, index)
	}
	return c.As(num.Uint64, index)
}

// inside is 0 <= index < length. It may be false for a huge index, which the twin then takes.
func (c *converter) inside(index, length *ssa.Value) *ssa.Value {
	if index = c.narrowed(index); !index.Kind.Wide() {
		length = c.Do(num.Min, length, c.Int(math.MaxInt32))
	}
	return c.Do(num.Lt, index, c.As(index.Kind, length))
}

func (c *converter) point(v view, index *ssa.Value) element {
	for _, p := range c.pointed {
		if p.view == v && p.index == index {
			return p.element
		}
	}
	e := c.locate(v, index)
	c.pointed = append(c.pointed, pointed{v, index, e})
	return e
}

func (c *converter) locate(v view, index *ssa.Value) element {
	if v.start != nil {
		c.Bail(c.mask, c.Not(c.inside(index, v.length)))
		index = c.Do(num.Add, v.start, index)
	}
	s := v.span
	if index.Op == ssa.Row && index.Args[0].IsConst(0) && v.within.span == nil {
		c.useColumn(s)
		return element{span: s, size: v.size}
	}
	if !s.Elsewhere {
		s.Elsewhere, s.elsewhereAt = true, c.at
	}
	switch {
	case v.within.span != nil:
		return c.locateWithin(v, index)
	case index.Op == ssa.Row:
		first := c.Do(num.Add, c.Leaf(ssa.Base), index.Args[0])
		return element{s, ssa.LoadRows, c.guarded(c.Address(s.start, first, v.size), c.inside(first, c.room(s)), v.size), v.size}
	case !index.Varying:
		return element{s, ssa.LoadOne, c.guarded(c.Address(s.start, index, v.size), c.inside(index, v.count), v.size), v.size}
	}
	return element{s, ssa.Gather, c.Element(c.orZeros(s.start, v), c.safeIndex(index, v.count), v.size, v.size), v.size}
}

// room is the number of rows at which a step can start.
func (c *converter) room(s *Span) *ssa.Value {
	return c.Do(num.Max, c.Do(num.Sub, c.Do(num.Add, s.length, c.Int(1)), c.Leaf(ssa.Lanes)), c.Int(0))
}

// guarded gives up if a lane needs an address that is not ok, and returns one that is safe to read.
func (c *converter) guarded(address, ok *ssa.Value, size int) *ssa.Value {
	if c.mask == c.nonEmpty {
		c.Bail(c.Truth(true), c.Not(ok))
		return c.Checked(address)
	}
	c.Bail(c.mask, c.Not(ok))
	return c.Select(ok, address, c.Zeros(size))
}

// orZeros makes element 0 safe to read.
func (c *converter) orZeros(base *ssa.Value, v view) *ssa.Value {
	if base = c.Select(c.Do(num.Eq, v.count, c.Int(0)), c.Zeros(v.size), base); c.mask.IsConst(1) {
		return c.Checked(base)
	}
	return base
}

// safeIndex gives up if a lane needs an index out of range, and makes it 0 in the lanes that do not.
func (c *converter) safeIndex(index, count *ssa.Value) *ssa.Value {
	ok := c.inside(index, count)
	if count.Op != ssa.Const || index.Max >= count.Bits {
		c.Bail(c.mask, c.Not(ok))
	}
	if index = c.narrowed(index); c.mask.IsConst(1) {
		return index
	}
	return c.Select(ok, index, c.Const(index.Kind, 0))
}

// locateWithin finds an element of an array in an element, by its distance in bytes.
func (c *converter) locateWithin(v view, index *ssa.Value) element {
	outer := v.within
	base, distance := outer.address, c.Int(0)
	switch outer.op {
	case "":
		base = outer.span.rows
		fallthrough
	case ssa.LoadRows:
		distance = c.Do(num.Mul, c.Leaf(ssa.Lane), c.Int(outer.size))
	case ssa.Gather:
		base, distance = outer.address.Args[0], c.Do(num.Mul, c.As(num.Int64, outer.address.Args[1]), c.Int(outer.address.Size))
	}
	distance = c.Do(num.Add, distance, c.Do(num.Add, c.Do(num.Mul, c.As(num.Int64, c.safeIndex(index, v.count)), c.Int(v.size)), c.Int(v.offset)))
	if base = c.orZeros(base, v); v.count.IsConst(0) {
		distance = c.Int(0)
	}
	if !distance.Varying {
		return element{v.span, ssa.LoadOne, c.Address(base, distance, 1), v.size}
	}
	return element{v.span, ssa.Gather, c.Element(base, distance, 1, v.size), v.size}
}

func (c *converter) load(f *flat.Field) *ssa.Value {
	e, inLoop := c.elements[f.Ref]
	switch {
	case !inLoop:
		if c.fields[f.Go] == nil {
			c.useRef(f.Ref)
			c.fields[f.Go] = c.param(f)
		}
		return c.fields[f.Go]
	case e.op == "":
		c.readColumn(e.span)
		return c.get(key{column: e.span.Memory, offset: f.Offset, kind: ssa.Fixed(f.Kind)})
	}
	return c.Load(e.op, f.Kind, e.address, f.Offset, e.size)
}

func (c *converter) store(f *flat.Field, v *ssa.Value) {
	e, inLoop := c.elements[f.Ref]
	switch {
	case !inLoop:
		flat.Refuse(c.at, "add up in a local variable, and store or return it after the loop", "the loop writes %s, which all rows share", f.Go)
	case e.span.Memory.Array:
		flat.Refuse(c.at, "pass it to the kernel as a slice", "the loop writes to the array %s", e.span.Memory.Go)
	case e.op != "":
		flat.Refuse(c.at, "have each row compute its own element, and put any loop around the rows in the caller", "the outermost loop writes %s at an index other than its counter", e.span.Memory.Go)
	}
	c.writeColumn(e.span, key{column: e.span.Memory, offset: f.Offset, kind: v.Kind}, v)
}

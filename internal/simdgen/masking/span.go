package masking

import (
	"cmp"
	"slices"

	"github.com/basalt/basalt/internal/simdgen/flat"
	"github.com/basalt/basalt/internal/simdgen/num"
	"github.com/basalt/basalt/internal/simdgen/ssa"
)

// Span is a slice or an array that is passed to the assembly as a kernel.Span.
type Span struct {
	Memory           *flat.Memory
	AtRow, Elsewhere bool // how the loop indexes it
	Written          bool
	Limits           bool // the assembly does not check its length, and must be given no row past it

	readAfter     map[*Span]bool // the spans that a row may have written by the time it reads this one
	start, length *ssa.Value
	rows, fits    *ssa.Value // the address of the step's rows, and whether they all exist
	stored        []key
	elsewhereAt   flat.Site
}

// The layout of a kernel.Span.
const spanSize, spanLength = 24, 8

func (c *converter) span(m *flat.Memory) *Span {
	if c.spans[m] == nil {
		s := &Span{Memory: m, Limits: c.limits[m], readAfter: map[*Span]bool{}}
		offset := c.input(Input{Span: s}, spanSize, 8)
		if s.start, s.length = c.Param(num.Int64, offset), c.Param(num.Int64, offset+spanLength); m.Array {
			s.length = c.Int(m.Count)
		}
		s.rows, s.fits, c.spans[m] = c.Address(s.start, c.Leaf(ssa.Base), m.Size), c.Truth(true), s
	}
	return c.spans[m]
}

// prepareColumns gives each slice that may be absent an address that is safe all through the step.
func (c *converter) prepareColumns() {
	for _, m := range c.columns {
		if s := c.span(m); !s.Limits {
			s.fits = c.inside(c.Leaf(ssa.Base), c.room(s))
			s.rows = c.Select(s.fits, s.rows, c.Zeros(m.Size))
		}
	}
}

func (c *converter) useColumn(s *Span) {
	if s.AtRow = true; !slices.Contains(c.columns, s.Memory) {
		c.columns, c.learned = append(c.columns, s.Memory), true
	}
	if !c.optional && !c.limits[s.Memory] {
		c.limits[s.Memory], c.learned = true, true
	}
	c.Bail(c.mask, c.Not(s.fits))
}

func (c *converter) useRef(r *flat.Ref) {
	if !slices.Contains(c.step.Refs, r) {
		c.step.Refs = append(c.step.Refs, r)
	}
}

func (c *converter) readColumn(s *Span) {
	for _, other := range c.spans {
		s.readAfter[other] = s.readAfter[other] || other.Written
	}
}

func (c *converter) writeColumn(s *Span, k key, v *ssa.Value) {
	if s.Written = true; !slices.Contains(s.stored, k) {
		s.stored = append(s.stored, k)
	}
	c.set(k, v)
}

// Spans returns the spans among the inputs.
func (step *Step) Spans() (spans []*Span) {
	for _, in := range step.Inputs {
		if in.Span != nil {
			spans = append(spans, in.Span)
		}
	}
	return spans
}

// InPlace reports whether the step is right when a written span is exactly another.
func (step *Step) InPlace(written, other *Span) bool {
	return !other.Written && !other.Elsewhere && !other.readAfter[written] && written.Memory.Size == other.Memory.Size && !step.rereads &&
		!slices.ContainsFunc(step.Spans(), func(s *Span) bool { return s.Written && !s.Limits })
}

func (c *converter) checkSpans() {
	const wayOut = "read from a second slice that holds the old values"
	for _, s := range c.step.Spans() {
		if s.Written && s.Elsewhere {
			flat.Refuse(s.elsewhereAt, wayOut, "the loop writes %s, and here reads it at an index other than its counter", s.Memory.Go)
		}
		if s.Written && slices.ContainsFunc(c.step.Refs, func(r *flat.Ref) bool { return r.Of == s.Memory }) {
			flat.Refuse(c.at, "copy the element before the loop", "the loop writes %s, and reads it through a pointer that was taken before", s.Memory.Go)
		}
	}
}

func (c *converter) storeColumns() {
	var guarded []func()
	for _, s := range c.step.Spans() {
		slices.SortFunc(s.stored, func(a, b key) int { return cmp.Compare(a.offset, b.offset) })
		var offsets []int
		var values []*ssa.Value
		for _, k := range s.stored {
			offsets, values = append(offsets, k.offset), append(values, c.get(k))
		}
		switch store := func() { c.StoreRows(s.rows, s.Memory.Size, offsets, values...) }; {
		case s.Written && s.Limits:
			store()
		case s.Written:
			guarded = append(guarded, func() { c.Skip(s.fits, true, store) })
		}
	}
	for _, store := range guarded {
		store()
	}
}

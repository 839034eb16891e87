// Package masking turns the body of a kernel's loop into one step for many rows:
// both sides of a branch are computed, and a mask chooses between them.
package masking

import (
	"github.com/basalt/basalt/internal/simdgen/flat"
	"github.com/basalt/basalt/internal/simdgen/num"
	"github.com/basalt/basalt/internal/simdgen/ssa"
)

// MaxLanes is the most rows that a step with a [Carry] takes.
const MaxLanes = 16

// Step is the vector code of a kernel, and what Go must hand to it.
type Step struct {
	*ssa.Func
	Inputs []Input     // the fields of the arguments, in order
	Refs   []*flat.Ref // what the loop reads outside slices

	rereads bool // an inner loop writes a row, so it may read after it has written
}

// Input is one of a Span, a Value from before the loop, and a Carry.
type Input struct {
	Span  *Span
	Value flat.Expr
	Carry *Carry
}

// facts are what conversion must know before it has found them out. It starts
// with none, and starts again until it learns nothing new.
type facts struct {
	columns []*flat.Memory // indexed by the row
	limits  map[*flat.Memory]bool
	carried map[*flat.Var]bool
	loops   map[*flat.Loop]*loopFacts
	learned bool
}

// converter is one attempt at a Step.
type converter struct {
	*ssa.Builder
	*facts
	*usage
	step Step
	size int // of the arguments
	at   flat.Site

	env      map[key]*ssa.Value
	log      []change
	params   map[flat.Expr]*ssa.Value
	fields   map[string]*ssa.Value
	spans    map[*flat.Memory]*Span
	views    map[*flat.Memory]view
	elements map[*flat.Ref]element
	carries  []*Carry
	guard
}

// guard says which lanes run the code in hand.
type guard struct {
	mask     *ssa.Value
	nonEmpty *ssa.Value // a mask known to have a lane set
	optional bool       // a test of a length or a parameter leads here, so a slice may be absent
	blind    *ssa.Value // the mask at the last test of a carried value that leads here, which it leaves out
	pointed  []pointed
}

// Convert returns the step of a kernel that has a loop.
func Convert(k *flat.Kernel) (step *Step, err error) {
	defer flat.Catch(&err)
	known, used := &facts{limits: map[*flat.Memory]bool{}, carried: map[*flat.Var]bool{}, loops: map[*flat.Loop]*loopFacts{}}, usageOf(k)
	for {
		c := &converter{Builder: ssa.NewBuilder(), facts: known, usage: used, at: k.Loop.At, env: map[key]*ssa.Value{},
			params: map[flat.Expr]*ssa.Value{}, fields: map[string]*ssa.Value{}, spans: map[*flat.Memory]*Span{}, views: map[*flat.Memory]view{}, elements: map[*flat.Ref]element{}}
		c.mask, c.nonEmpty, known.learned = c.Truth(true), c.Truth(true), false
		c.set(key{variable: k.Loop.Row}, c.Row(c.Int(0)))
		c.prepareColumns()
		c.prepareCarries()
		c.statements(k.Loop.Body)
		if c.findCarried(); !known.learned {
			c.finish()
			return &c.step, nil
		}
	}
}

// finish puts what may give up before what cannot be undone.
func (c *converter) finish() {
	c.checkSpans()
	c.refuseReadCarries()
	c.updateCarries()
	c.storeColumns()
	c.step.Func = c.Finish()
}

// input adds a field to the arguments, and returns its offset.
func (c *converter) input(in Input, size, align int) int {
	offset := (c.size + align - 1) / align * align
	c.size, c.step.Inputs = offset+size, append(c.step.Inputs, in)
	return offset
}

func (c *converter) param(e flat.Expr) *ssa.Value {
	if kind := e.Type(); c.params[e] == nil {
		c.params[e] = c.Param(kind, c.input(Input{Value: e}, kind.Size(), kind.Size()))
	}
	return c.params[e]
}

func (c *converter) statements(list []flat.Stmt) {
	for i, s := range list {
		c.statement(s)
		if exits := flat.Exits(s); len(exits) > 0 && i+1 < len(list) {
			c.branch(c.going(exits), false, func() {
				c.clear(exits)
				c.statements(list[i+1:])
			}, func() {})
			return
		}
	}
}

// going is the mask of the lanes that have taken none of the exits.
func (c *converter) going(exits []*flat.Label) *ssa.Value {
	gone := c.Truth(false)
	for _, label := range exits {
		gone = c.Do(num.Or, gone, c.get(key{label: label}))
	}
	return c.Not(gone)
}

func (c *converter) clear(exits []*flat.Label) {
	for _, label := range exits {
		c.set(key{label: label}, c.Truth(false))
	}
}

func (c *converter) statement(s flat.Stmt) {
	switch s := s.(type) {
	case *flat.Assign:
		if v := c.expr(s.Value); s.Var != nil {
			c.set(key{variable: s.Var}, v)
		}
	case *flat.Store:
		c.at = s.At
		c.store(s.To, c.expr(s.Value))
	case *flat.Point:
		c.at = s.At
		c.elements[s.Ref] = c.point(c.view(s.Ref.Of), c.As(num.Int64, c.expr(s.Index)))
	case *flat.Reslice:
		c.at = s.At
		c.reslice(s)
	case *flat.Check:
		if index := c.expr(s.Index); index.Max >= uint64(s.Count) {
			c.Bail(c.mask, c.Not(c.inside(index, c.Int(s.Count))))
		}
	case *flat.Panic:
		if c.at = s.At; c.blind == c.mask {
			c.refuseBlind("a panic")
		}
		c.Bail(c.mask, c.Truth(true))
	case *flat.If:
		c.branch(c.expr(s.Cond), s.Steady, func() { c.statements(s.Then) }, func() { c.statements(s.Else) })
	case *flat.Block:
		c.clear([]*flat.Label{s.Label})
		c.statements(s.Body)
	case *flat.Exit:
		c.set(key{label: s.Label}, c.Truth(true))
	case *flat.Loop:
		c.loop(s)
	}
}

func (c *converter) expr(e flat.Expr) *ssa.Value {
	switch e := e.(type) {
	case flat.Const:
		return c.Const(e.Kind, e.Bits)
	case *flat.Var:
		return c.get(key{variable: e})
	case *flat.Field:
		return c.load(e)
	case flat.Len:
		return c.view(e.Of).length
	}
	a := e.(*flat.Apply)
	var args []*ssa.Value
	for _, arg := range a.Args {
		args = append(args, c.expr(arg))
	}
	switch x, y := args[0], args[len(args)-1]; {
	case a.Op == num.Rotate:
		args[1] = c.Do(num.And, c.As(x.Kind, y), c.Const(x.Kind, uint64(x.Kind.Width()-1)))
	case a.Op == num.Shl || a.Op == num.Shr:
		args[1] = c.shiftCount(y, x.Kind.Bits())
	case (a.Op == num.Div || a.Op == num.Rem) && a.Kind.Integer():
		zero := c.Do(num.Eq, y, c.Const(y.Kind, 0))
		c.Bail(c.mask, zero)
		if y.Op == ssa.Const {
			args[1] = c.Select(zero, c.Const(y.Kind, 1), y)
		}
	}
	return c.Apply(a.Op, a.Kind, args...)
}

func (c *converter) shiftCount(n *ssa.Value, word num.Kind) *ssa.Value {
	if n.Kind.Signed() && !n.Below(63) {
		c.Bail(c.mask, c.Do(num.Lt, n, c.Const(n.Kind, 0)))
	}
	if n.Kind.Wide() && !word.Wide() && !n.Below(32) {
		n = c.Do(num.Min, n, c.Const(n.Kind, 64))
	}
	return c.As(word, n)
}

package vector

import (
	"fmt"
	"slices"

	"github.com/basalt/basalt/internal/simdgen/num"
	"github.com/basalt/basalt/internal/simdgen/ssa"
)

// Where a row's fields all get the same operation, as in pos[i] = pos[i].Add(vel[i].Scale(dt)),
// it can be done on the rows as they lie in memory, with no transpose.

// plan says how to get one value for each field of a row, in the layout of memory.
type plan struct {
	fields []*ssa.Value
	args   []*plan // of their operation, if it is done in that layout
	loaded bool    // they are a whole row of a column
	weaves int     // that must be done in every step
	split  bool    // one of those is of different values, and gives split blocks
}

// spreads reports whether every field gets the same value.
func (p *plan) spreads() bool {
	return !slices.ContainsFunc(p.fields, func(v *ssa.Value) bool { return v != p.fields[0] })
}

// planner plans for fields of one size.
type planner struct {
	*lowering
	size  int
	known map[string]*plan
}

// tooMany weaves make it cheaper to work in lanes, and weave the result.
const tooMany = 2

func (l *planner) plan(fields []*ssa.Value) *plan {
	key := ""
	for _, v := range fields {
		key += fmt.Sprintf("%p", v)
	}
	if l.known[key] == nil {
		l.known[key] = l.leaf(fields)
		if p := l.known[key]; p.weaves > 0 && !p.spreads() && l.alike(fields) {
			l.known[key] = l.deepen(p)
		}
	}
	return l.known[key]
}

func (l *planner) leaf(fields []*ssa.Value) *plan {
	first, p := fields[0], &plan{fields: fields, loaded: true}
	for i, v := range fields {
		if v.Kind != first.Kind || v.Kind.Size() != l.size {
			return &plan{fields: fields, weaves: tooMany}
		}
		p.loaded = p.loaded && v.Op == ssa.LoadRows && v.Floating && v.Args[0] == first.Args[0] && int(v.Bits) == i*l.size && v.Size == len(fields)*l.size
	}
	if !p.loaded && slices.ContainsFunc(fields, func(v *ssa.Value) bool { return !l.vector(v)[0].Invariant() }) {
		p.weaves, p.split = 1, !p.spreads()
	}
	return p
}

// alike reports whether the fields come from one operation that works lane by lane.
func (l *planner) alike(fields []*ssa.Value) bool {
	first := fields[0]
	switch first.Op {
	case num.Add, num.Sub, num.Mul, num.Neg, num.Abs, num.And, num.Or, num.Xor, num.Not, num.Min, num.Max,
		ssa.Least, ssa.Most, num.Eq, num.Lt, num.Le, ssa.Select:
		return !slices.ContainsFunc(fields, func(v *ssa.Value) bool {
			return v.Op != first.Op || v.Kind != first.Kind || v.Leaves || v.Op == ssa.Select && v.Kind == num.Bool
		})
	}
	return false
}

// deepen returns the plan that does the operation in the layout, unless p is better.
func (l *planner) deepen(p *plan) *plan {
	deeper := &plan{fields: p.fields}
	for i := range p.fields[0].Args {
		var operands []*ssa.Value
		for _, v := range p.fields {
			operands = append(operands, v.Args[i])
		}
		arg := l.plan(operands)
		deeper.args, deeper.split, deeper.weaves = append(deeper.args, arg), deeper.split || arg.split, deeper.weaves+arg.weaves
		if deeper.weaves >= tooMany {
			return p
		}
	}
	return deeper
}

// storeInLayout reports whether it has stored the rows.
func (l *lowering) storeInLayout(v *ssa.Value) bool {
	fields := v.Args[1:]
	kind := fields[0].Kind
	if len(fields) == 1 || kind.Size() < 4 || len(fields)*kind.Size() != v.Size || slices.ContainsFunc(fields, func(f *ssa.Value) bool { return f.Kind != kind }) {
		return false
	}
	p := (&planner{l, kind.Size(), map[string]*plan{}}).plan(fields)
	for r := range l.width(kind) {
		l.storeBlocks(l.address(v.Args[0]), r, l.follow(p, kind.Size(), r, p.split || l.anyOrder, map[*plan]vec{}), p.split)
	}
	return true
}

// follow returns the blocks for register r: split as the transposes have them, or else whole.
func (l *lowering) follow(p *plan, unit, r int, split bool, done map[*plan]vec) vec {
	var args []vec
	for _, arg := range p.args {
		if done[arg] == nil {
			done[arg] = l.follow(arg, unit, r, split, done)
		}
		args = append(args, done[arg])
	}
	switch first := p.fields[0]; {
	case args == nil:
		return l.laid(p, unit, r, split)
	case first.Op == ssa.Select:
		return each(func(x ...reg) reg { return l.Select(first.Kind, x[0], x[1], x[2]) }, args...)
	case first.Args[0].Kind == num.Bool:
		return l.apply(first.Op, unsigned(unit).AsSigned(), args...)
	default:
		return l.apply(first.Op, first.Args[0].Kind, args...)
	}
}

// laid is follow for a plan with no operation.
func (l *lowering) laid(p *plan, unit, r int, split bool) vec {
	first, stride := p.fields[0], len(p.fields)
	blocks := make(vec, stride)
	for j, field := range p.fields {
		switch {
		case !p.loaded:
			blocks[j] = l.vector(field)[r]
		case split:
			blocks[j] = l.blocks(l.address(first.Args[0]), first.Size, unit, r)(j)
		default:
			blocks[j] = l.Load(l.address(first.Args[0]).Plus((r*stride + j) * l.bytes()))
		}
	}
	if p.loaded || p.spreads() && (first.Op == ssa.Const || first.Op == ssa.Param) {
		return blocks
	}
	if p.spreads() && !split {
		for j, x := range blocks {
			pattern, words := make([]int, l.Lanes()), unit/4
			for i := range pattern {
				pattern[i] = (j*l.Lanes()+i)/words/stride*words + i%words
			}
			blocks[j] = l.Permute(x, pattern)
		}
		return blocks
	}
	woven := l.weave(unit, blocks, nil)
	if split || l.Group() == l.Lanes() {
		return woven
	}
	for j := range blocks {
		blocks[j] = l.Halves(woven[2*j%stride], 2*j/stride, woven[(2*j+1)%stride], (2*j+1)/stride)
	}
	return blocks
}

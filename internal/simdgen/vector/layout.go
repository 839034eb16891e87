package vector

import (
	"slices"

	"github.com/basalt/basalt/internal/simdgen/num"
	"github.com/basalt/basalt/internal/simdgen/ssa"
)

// Where a row's fields all get the same operation, as in pos[i] = pos[i].Add(vel[i].Scale(dt)),
// it can be done on the rows as they lie in memory, with no transpose.

// layoutDepth is how many such operations in a row are looked for.
const layoutDepth = 6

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

func (l *lowering) plan(fields []*ssa.Value, depth int) *plan {
	first, p := fields[0], &plan{fields: fields, loaded: true}
	for i, v := range fields {
		p.loaded = p.loaded && v.Op == ssa.LoadRows && v.Floating && v.Args[0] == first.Args[0] && int(v.Bits) == i*v.Kind.Size() && v.Size == len(fields)*v.Kind.Size()
	}
	if p.loaded || !slices.ContainsFunc(fields, func(v *ssa.Value) bool { return !l.vector(v)[0].Invariant() }) {
		return p
	}
	p.weaves, p.split = 1, !p.spreads()
	if depth == 0 || !p.split || !slices.Contains([]num.Op{num.Add, num.Sub, num.Mul, num.Neg, num.And, num.Or, num.Xor, num.Min, num.Max, ssa.Least, ssa.Most}, first.Op) ||
		slices.ContainsFunc(fields, func(v *ssa.Value) bool { return v.Op != first.Op }) {
		return p
	}
	deeper := &plan{fields: fields}
	for i := range first.Args {
		var operands []*ssa.Value
		for _, v := range fields {
			operands = append(operands, v.Args[i])
		}
		deeper.args = append(deeper.args, l.plan(operands, depth-1))
		deeper.split = deeper.split || deeper.args[i].split
		if deeper.weaves += deeper.args[i].weaves; deeper.weaves > 1 {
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
	p := l.plan(fields, layoutDepth)
	for r := range l.width(kind) {
		l.storeBlocks(l.address(v.Args[0]), r, l.follow(p, r, p.split || l.anyOrder), p.split)
	}
	return true
}

// follow returns the blocks for register r: split as the transposes have them, or else whole.
func (l *lowering) follow(p *plan, r int, split bool) vec {
	first, stride := p.fields[0], len(p.fields)
	unit, blocks := first.Kind.Size(), make(vec, stride)
	if p.args != nil {
		var args []vec
		for _, arg := range p.args {
			args = append(args, l.follow(arg, r, split))
		}
		return l.apply(first.Op, first.Kind, args...)
	}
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

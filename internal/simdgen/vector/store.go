package vector

import (
	"slices"

	"github.com/basalt/basalt/internal/simdgen/num"
	"github.com/basalt/basalt/internal/simdgen/ssa"
)

func (l *lowering) storeRows(v *ssa.Value) {
	rows, values, unit := l.address(v.Args[0]), v.Args[1:], 8
	if slices.ContainsFunc(values, func(field *ssa.Value) bool { return !field.Kind.Wide() }) {
		unit = 4
	}
	switch {
	case v.Size <= 2:
		for r := range l.copies {
			word := l.words(v, unit, r)[0]
			l.stores = append(l.stores, func() { l.StoreNarrow(v.Size, rows.Plus(r*v.Size*l.Lanes()), word) })
		}
	case !l.transposes(v.Size, unit):
		l.scatter(v)
	case !l.storeInLayout(v):
		for r := range l.width(unsigned(unit)) {
			l.storeBlocks(rows, r, l.weave(unit, l.words(v, unit, r), l.blocks(rows, v.Size, unit, r)), v.Size > unit)
		}
	}
}

// words returns the new units of the rows for register r, with nil for those that do not change.
func (l *lowering) words(v *ssa.Value, unit, r int) []reg {
	words := make([]reg, (v.Size+unit-1)/unit)
	covered := make([]uint64, len(words))
	for i, field := range v.Args[1:] {
		w, at := v.Offsets[i]/unit, 8*(v.Offsets[i]%unit)
		switch x := l.bitsOf(field); {
		case field.Kind.Size() == unit:
			words[w] = x[r]
		case field.Kind.Wide():
			words[w] = l.native(num.Int64, num.Int32, x[2*r:2*r+2])[0]
			words[w+1] = l.native(num.Int64, num.Int32, vec{l.high(x[2*r]), l.high(x[2*r+1])})[0]
		default:
			part := x[r]
			if field.Kind.Signed() && at+field.Kind.Width() < 8*min(v.Size, 4) {
				part = l.with(num.And, num.Uint32, part, field.Kind.Ones())
			}
			if part = l.shift(num.Shl, num.Uint32, part, at); words[w] != nil {
				part = l.op(num.Or, num.Uint32, words[w], part)
			}
			words[w], covered[w] = part, covered[w]|field.Kind.Ones()<<at
		}
	}
	for w, bits := range covered {
		if bits != 0 && bits != unsigned(min(v.Size, 4)).Ones() {
			kept := l.with(num.And, num.Uint32, l.wordAt(l.address(v.Args[0]), v.Size, unit, w*unit, r), ^bits)
			words[w] = l.op(num.Or, num.Uint32, words[w], kept)
		}
	}
	return words
}

// bitsOf returns a value as memory holds it, where a bool is 0 or 1.
func (l *lowering) bitsOf(v *ssa.Value) vec {
	if v.Kind != num.Bool {
		return l.vector(v)
	}
	return l.chooseLanes(num.Uint32, l.vector(v), l.repeat(num.Uint32, l.Const(num.Uint32, 1)), l.repeat(num.Uint32, l.Const(num.Uint32, 0)))
}

// storeBlocks stores the blocks for register r. With split they are as the transposes have them.
func (l *lowering) storeBlocks(rows address, r int, blocks []reg, split bool) {
	rows = rows.Plus(r * len(blocks) * l.bytes())
	if !split || !l.splits() {
		for j, block := range blocks {
			if block != nil {
				l.stores = append(l.stores, func() { l.Store(rows.Plus(j*l.bytes()), block) })
			}
		}
		return
	}
	// Going up through memory lets the CPU merge stores to one line.
	for half := range 2 * len(blocks) {
		if block := blocks[half%len(blocks)]; block != nil {
			l.stores = append(l.stores, func() { l.StoreGroup(rows.Plus(half*l.bytes()/2), block, half/len(blocks)) })
		}
	}
}

// scatter stores row by row. Neighbouring fields of one size go in one piece.
func (l *lowering) scatter(v *ssa.Value) {
	rows, values := l.address(v.Args[0]), v.Args[1:]
	for i := 0; i < len(values); {
		size, unit, run := values[i].Kind.Size(), values[i].Kind.Bits().Size(), 1
		for size >= 4 && 2*run*size <= 16 && i+2*run <= len(values) && v.Offsets[i+2*run-1] == v.Offsets[i]+(2*run-1)*size &&
			!slices.ContainsFunc(values[i:i+2*run], func(field *ssa.Value) bool { return field.Kind.Size() != size }) {
			run *= 2
		}
		for r := range l.width(values[i].Kind) {
			var fields []reg
			for _, field := range values[i : i+run] {
				fields = append(fields, l.bitsOf(field)[r])
			}
			for j, block := range l.weave(unit, fields, nil) {
				slot := l.Stash(block)
				for k, row := range l.rowsOfBlock(unit, run, r, j) {
					from, to, piece := address{Base: slot, Offset: k * run * unit}, rows.Plus(row*v.Size+v.Offsets[i]), run*size
					l.stores = append(l.stores, func() { l.CopyBytes(piece, from, to) })
				}
			}
		}
		i += run
	}
}

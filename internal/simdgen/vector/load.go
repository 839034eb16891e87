package vector

import (
	"cmp"
	"math"
	"slices"

	"github.com/basalt/basalt/internal/simdgen/num"
	"github.com/basalt/basalt/internal/simdgen/ssa"
)

// transposes reports whether rows of a size are read as whole vectors. Longer ones
// are mostly bytes that the kernel does not need, so they go row by row.
func (l *lowering) transposes(size, unit int) bool {
	return size%unit == 0 && (size <= 64 || size%(4*l.Group()) == 0)
}

// blocks returns the blocks of the rows for register r.
func (l *lowering) blocks(rows address, size, unit, r int) func(int) reg {
	stride, group := size/unit, 4*l.Group()
	rows = rows.Plus(r * stride * l.bytes())
	return func(j int) reg {
		if stride == 1 || !l.splits() {
			return l.Load(rows.Plus(j * l.bytes()))
		}
		return l.Collect(group, []address{rows.Plus(j * group), rows.Plus((stride + j) * group)})
	}
}

// wordAt returns the 4 or 8 bytes that hold an offset, for register r. Rows under 4 bytes are extended.
func (l *lowering) wordAt(rows address, size, unit, offset, r int) reg {
	if size < 4 {
		return l.LoadNarrow(unsigned(size), rows.Plus(r*size*l.Lanes()))
	}
	return l.pick(unit, l.blocks(rows, size, unit, r), size/unit, offset/unit)
}

func unsigned(size int) num.Kind {
	return map[int]num.Kind{1: num.Uint8, 2: num.Uint16, 4: num.Uint32, 8: num.Uint64}[size]
}

func (l *lowering) loadRows(v *ssa.Value) vec {
	rows, unit, offset := l.address(v.Args[0]), v.Kind.Bits().Size(), int(v.Bits)
	result := make(vec, l.width(v.Kind))
	if v.Size > 2 && !l.transposes(v.Size, unit) {
		return l.collect(v, v.Kind.Size(), offset, func(row int) address { return rows.Plus(row * v.Size) })
	}
	for r := range result {
		if v.Size <= 2 && v.Size == v.Kind.Size() && v.Kind != num.Bool {
			result[r] = l.LoadNarrow(v.Kind, rows.Plus(r*v.Size*l.Lanes()))
		} else {
			result[r] = l.extract(l.wordAt(rows, v.Size, unit, offset, r), v.Kind, offset%unit)
		}
	}
	return result
}

// extract returns the field at a byte of each word.
func (l *lowering) extract(word reg, kind num.Kind, at int) reg {
	switch {
	case kind.Size() >= 4:
		return word
	case kind == num.Bool:
		return l.with(num.Eq, num.Int32, l.with(num.And, num.Int32, word, 1<<(8*at)), 1<<(8*at))
	case kind.Signed():
		return l.shift(num.Shr, num.Int32, l.shift(num.Shl, num.Int32, word, 32-kind.Width()-8*at), 32-kind.Width())
	case at+kind.Size() == 4:
		return l.shift(num.Shr, num.Uint32, word, 8*at)
	}
	return l.with(num.And, num.Uint32, l.shift(num.Shr, num.Uint32, word, 8*at), kind.Ones())
}

// collect loads a piece from start in each row, and returns the field v, which lies in it.
func (l *lowering) collect(v *ssa.Value, piece, start int, row func(int) address) vec {
	unit, at := v.Kind.Bits().Size(), int(v.Bits)-start
	stride, result := max(piece/unit, 1), make(vec, l.width(v.Kind))
	for r := range result {
		word := l.pick(unit, func(j int) reg {
			var from []address
			for _, n := range l.rowsOfBlock(unit, stride, r, j) {
				from = append(from, row(n).Plus(start))
			}
			return l.Collect(piece, from)
		}, stride, at/unit)
		result[r] = l.extract(word, v.Kind, at%unit)
	}
	return result
}

// rowsOfBlock lists the rows in block j of register r, for a stride that divides a group.
func (l *lowering) rowsOfBlock(unit, stride, r, j int) (rows []int) {
	n := l.units(unit)
	for first := r * l.bytes() / unit; first < (r+1)*l.bytes()/unit; first += n {
		for i := range n / stride {
			rows = append(rows, first+j*n/stride+i)
		}
	}
	return rows
}

// gather loads lane by lane. Fields that are near each other come in one piece.
func (l *lowering) gather(v *ssa.Value) vec {
	element, offset := v.Args[0], int(v.Bits)
	piece, start := v.Kind.Size(), offset
	for size := 2 * piece; size <= 16 && size <= int(element.Bits); size *= 2 {
		from := min(offset/size*size, int(element.Bits)-size)
		if slices.ContainsFunc(l.gathered[element], func(other *ssa.Value) bool {
			at := int(other.Bits)
			return from <= at && at < from+size && (at < start || at >= start+piece)
		}) {
			piece, start = size, from
		}
	}
	base, index := l.scalar(element.Args[0]), element.Args[1]
	indices := l.vector(index)
	return l.collect(v, piece, start, func(row int) address {
		return l.Index(base, l.LoadScalar(index.Kind, l.lane(indices, index.Kind, row)), element.Size)
	})
}

// cycle loads consecutive vectors, starting again after v.Size bytes if that is not 0.
func (l *lowering) cycle(v *ssa.Value) vec {
	result, period := make(vec, l.width(v.Kind)), cmp.Or(v.Size, math.MaxInt32)
	for r := range result {
		var from []address
		for at := r * l.bytes(); at < (r+1)*l.bytes(); at += 16 {
			from = append(from, l.address(v.Args[0]).Plus(at%period))
		}
		if from[len(from)-1] == from[0].Plus(l.bytes()-16) {
			result[r] = l.Load(from[0])
		} else {
			result[r] = l.Collect(16, from)
		}
	}
	return result
}

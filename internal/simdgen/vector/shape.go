package vector

import (
	"slices"

	"github.com/basalt/basalt/internal/simdgen/num"
	"github.com/basalt/basalt/internal/simdgen/ssa"
)

// OnlyWide reports whether every lane of f has 64 bits. A copy of its step is then one
// register of each value, and half as many rows.
func OnlyWide(f *ssa.Func) bool {
	return slices.ContainsFunc(f.Values, func(v *ssa.Value) bool { return v.Varying && v.Kind.Wide() }) && !slices.ContainsFunc(f.Values, func(v *ssa.Value) bool {
		switch v.Op {
		case ssa.FromBits, ssa.StoreBits:
			return true
		case ssa.StoreRows:
			return slices.ContainsFunc(v.Args, func(field *ssa.Value) bool { return !field.Kind.Wide() })
		case ssa.LoadRows, ssa.Gather:
			return !v.Kind.Wide()
		case num.Convert: // to an integer it may pass through 32 bits
			return v.Varying && (!v.Kind.Wide() || !v.Args[0].Kind.Wide() || v.Kind.Integer() && v.Args[0].Kind.Float())
		}
		return v.Varying && v.Kind != num.Bool && !v.Kind.Wide()
	})
}

// anyOrder reports whether f may have its rows in the lanes in any order, and has one shape
// of row that divides a group. Rows are then transposed in each group as they lie.
func anyOrder(f *ssa.Func) bool {
	shapes := map[[2]int]bool{}
	for _, v := range f.Values {
		switch v.Op {
		case ssa.Row, ssa.Lane, ssa.FromBits, ssa.StoreBits, ssa.AddInOrder, ssa.Cycle:
			return false
		case ssa.LoadRows:
			shapes[[2]int{v.Size, v.Kind.Bits().Size()}] = true
		case ssa.StoreRows:
			for _, field := range v.Args[1:] {
				shapes[[2]int{v.Size, field.Kind.Bits().Size()}] = true
			}
		}
	}
	return len(shapes) == 1 && (shapes[[2]int{8, 4}] || shapes[[2]int{16, 4}] || shapes[[2]int{16, 8}])
}

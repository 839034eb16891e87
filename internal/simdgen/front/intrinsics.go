package front

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"strings"

	"github.com/basalt/basalt/internal/simdgen/flat"
	"github.com/basalt/basalt/internal/simdgen/load"
	"github.com/basalt/basalt/internal/simdgen/num"
)

// operations are the functions that are one operation.
var operations = map[string]num.Op{
	"math.Sqrt": num.Sqrt, "math.Abs": num.Abs, "math.Floor": num.Floor, "math.Ceil": num.Ceil, "math.Trunc": num.Trunc,
	"math.Float32bits": num.Bitcast, "math.Float64bits": num.Bitcast, "math.Float32frombits": num.Bitcast, "math.Float64frombits": num.Bitcast,
	"math/bits.RotateLeft32": num.Rotate, "math/bits.RotateLeft64": num.Rotate,
}

// replacements are for functions whose bits differ between platforms.
var replacements = map[string]string{
	"math.Exp": "simd.ExpOf", "math.Log": "simd.LogOf", "math.Pow": "simd.PowOf", "math.Atan2": "simd.Atan2Of", "math.Tanh": "simd.TanhOf",
	"math.Sin": "simd.SinCosOf", "math.Cos": "simd.SinCosOf", "math.Sincos": "simd.SinCosOf", "math.Tan": "simd.SinCosOf and divide",
	"math.Atan": "simd.Atan2Of(x, 1)", "math.Exp2": "simd.PowOf(2, x)", "math.Log2": "simd.LogOf(x) / math.Ln2", "math.Log10": "simd.LogOf(x) / math.Ln10",
	"math.Min": "the built-in min", "math.Max": "the built-in max", "math.Hypot": "math.Sqrt(x*x + y*y)", "math.Mod": "x - y*math.Trunc(x/y)",
	"math.FMA": "x*y + z",
}

func fullName(callee *types.Func) string {
	name, _ := load.NameOf(callee)
	return callee.Pkg().Path() + "." + name
}

// intrinsic handles the functions that are not inlined from their source.
func (f *flattener) intrinsic(callee *types.Func, args []place) ([]place, bool) {
	name := fullName(callee)
	operands := func() (list []flat.Expr) {
		for _, arg := range args {
			list = append(list, f.settle(f.load(arg)[0].number, ""))
		}
		return list
	}
	switch {
	case operations[name] != "":
		t := callee.Signature().Results().At(0).Type()
		return []place{number(t, f.apply(operations[name], f.kind(t), operands()...))}, true
	case name == "math/bits.Mul64":
		t, x := typeOfKind(num.Uint64), operands()
		return []place{number(t, f.apply(num.MulHigh, num.Uint64, x[0], x[1])), number(t, f.apply(num.Mul, num.Uint64, x[0], x[1]))}, true
	case name == load.Module+"/simd.RandomOf":
		return []place{f.randomOf(f.declarationOf(callee).Package, args)}, true
	case replacements[name] != "":
		f.refuse("use "+replacements[name], "a kernel cannot call %s", name)
	case strings.HasPrefix(name, "math/rand"):
		f.refuse("use simd.Dice, whose values do not depend on the order of the rows", "a kernel cannot call %s", name)
	}
	return nil, false
}

// randomOf stands in for simd.RandomOf, which reaches the lanes of its arguments through unsafe.
func (f *flattener) randomOf(simd *load.Package, args []place) place {
	entity, lo, hi := f.convert(args[1], typeOfKind(num.Uint64)), f.load(args[2]), f.load(args[3])
	counter, result := f.inline(simd.Lookup("Rand.counter"), nil, []place{args[0], entity})[0], place{typ: args[2].typ}
	for axis, from := range lo {
		if from.number == nil || !from.number.Type().Float() || from.number.Type() != lo[0].number.Type() || len(lo) > 4 {
			f.refuse("draw each field by itself", "simd.RandomOf needs 1 to 4 floats of one kind")
		}
		t := typeOfKind(from.number.Type())
		lane := f.inline(simd.Lookup("randomLane"), []types.Type{t},
			[]place{counter, number(typeOfKind(num.Int), integer(num.Int, uint64(axis))), number(t, from.number), number(t, hi[axis].number)})
		result.leaves = append(result.leaves, lane[0].leaves...)
	}
	return result
}

// variadic accepts only the function by which package simd panics.
func (f *flattener) variadic(callee *types.Func, e *ast.CallExpr) []place {
	if fullName(callee) != load.Module+"/simd.refuse" {
		f.refuse("do that outside the kernel, or pass a fixed number of arguments", "a kernel cannot call %s, which is variadic", types.ExprString(e.Fun))
	}
	cause, _, _ := strings.Cut(f.load(f.expr(e.Args[1]))[0].text, ", not %")
	f.emit(&flat.Panic{Message: fmt.Sprintf("simd.%s: %s", f.load(f.expr(e.Args[0]))[0].text, cause), At: f.site()})
	return nil
}

func (f *flattener) builtin(name string, e *ast.CallExpr) []place {
	switch name {
	case "len":
		return []place{number(f.typeOf(e), f.length(f.expr(e.Args[0])))}
	case "min", "max":
		var result flat.Expr
		for _, arg := range f.values(e.Args) {
			if kind, x := f.kind(arg.typ), f.load(arg)[0].number; result == nil {
				result = x
			} else {
				result = f.apply(num.Op(name), kind, result, x)
			}
		}
		return []place{number(f.typeOf(e), result)}
	case "Sizeof": // of a type parameter, or else it would be a constant
		t := f.typeOf(e.Args[0])
		if kind, ok := kindOf(t); ok && !kind.Native() {
			return []place{number(f.typeOf(e), integer(num.Uintptr, uint64(kind.Size())))}
		}
	case "panic":
		if value := f.pkg.Info.Types[e.Args[0]].Value; value != nil && value.Kind() == constant.String {
			f.emit(&flat.Panic{Message: constant.StringVal(value), At: f.site()})
			return nil
		}
		f.refuse("panic with a constant string", "a kernel cannot panic with %s", types.ExprString(e.Args[0]))
	}
	f.refuse("do that outside the kernel", "a kernel cannot call %s", types.ExprString(e.Fun))
	return nil
}

package front

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"math"
	"slices"

	"github.com/basalt/basalt/internal/simdgen/flat"
	"github.com/basalt/basalt/internal/simdgen/num"
)

func integer(kind num.Kind, bits uint64) flat.Const {
	return flat.Const{Const: num.Const{Kind: kind, Bits: bits}}
}

func truth(b bool) flat.Const { return flat.Const{Const: num.Truth(b)} }

// constant returns a constant of the source as a value of type t.
func (f *flattener) constant(e ast.Expr, t types.Type, value constant.Value) place {
	if isString(t) {
		return place{typ: t, leaves: []leaf{{text: constant.StringVal(value)}}}
	}
	c := integer(f.kind(t), 0)
	switch {
	case c.Kind == num.Bool:
		c = truth(constant.BoolVal(value))
	case c.Kind == num.Float32:
		x, _ := constant.Float32Val(value)
		c.Bits = c.Kind.FromFloat(float64(x) + 0)
	case c.Kind == num.Float64:
		x, _ := constant.Float64Val(value)
		c.Bits = c.Kind.FromFloat(x + 0)
	case c.Kind.Signed():
		x, _ := constant.Int64Val(constant.ToInt(value))
		c.Bits = uint64(x)
	default:
		c.Bits, _ = constant.Uint64Val(constant.ToInt(value))
	}
	// The ends of int and uint are taken to mean the ends on any platform.
	switch least, most := c.Kind.Range(); {
	case c.Kind.Native() && c.Bits == most && c.Kind.Signed():
		c.Go = "int(^uint(0) >> 1)"
	case c.Kind.Native() && c.Bits == most:
		c.Go = "^" + c.Kind.String() + "(0)"
	case c.Kind == num.Int && c.Bits == least:
		c.Go = "^int(^uint(0) >> 1)"
	default:
		f.requirePortable(e)
	}
	return number(types.Default(t), c)
}

// requirePortable refuses a constant whose value here would be wrong in the twin on 32-bit platforms.
func (f *flattener) requirePortable(e ast.Expr) {
	for node := range ast.Preorder(e) {
		id, _ := node.(*ast.Ident)
		if c, ok := f.pkg.Info.Uses[id].(*types.Const); ok && c.Pkg() != nil &&
			slices.Contains([]string{"math.MaxInt", "math.MinInt", "math.MaxUint", "math/bits.UintSize", "strconv.IntSize"}, c.Pkg().Path()+"."+c.Name()) {
			f.refuse("use a type of a fixed width, or pass the value in", "%s depends on the platform", types.ExprString(e))
		}
	}
}

// portable reports whether c is the same number on 32-bit platforms.
func portable(c num.Const) bool {
	return !c.Kind.Native() || c.Kind.Signed() && int64(c.Bits) == int64(int32(c.Bits)) || c.Kind.Unsigned() && c.Bits <= math.MaxUint32
}

// apply returns an operation, folded if it can be. The result is never a constant
// expression for the Go compiler, whose rules for those are not the rules at run time.
func (f *flattener) apply(op num.Op, kind num.Kind, args ...flat.Expr) flat.Expr {
	f.spend(1)
	if op == num.Convert && args[0].Type() == kind {
		return args[0]
	}
	var constants []num.Const
	foldable := true
	for _, arg := range args {
		if c, ok := arg.(flat.Const); ok {
			constants, foldable = append(constants, c.Const), foldable && c.Go == "" && portable(c.Const)
		}
	}
	if len(constants) == len(args) {
		if result, ok := num.Eval(op, kind, constants...); ok && foldable && portable(result) {
			return flat.Const{Const: result}
		}
		args[0] = f.variable(args[0])
	}
	if simple := f.simplify(op, kind, args); simple != nil {
		return simple
	}
	e := &flat.Apply{Op: op, Kind: kind, Args: args}
	if flat.Panics(e) {
		args[1] = f.variable(args[1])
		return f.define(e, "", true)
	}
	return e
}

// simplify handles constant conditions, and shifts that go vet would report. Otherwise it returns nil.
func (f *flattener) simplify(op num.Op, kind num.Kind, args []flat.Expr) flat.Expr {
	last, constant := args[len(args)-1].(flat.Const)
	switch first, ok := args[0].(flat.Const); {
	case kind == num.Bool && (op == num.And || op == num.Or) && (ok || constant):
		known, other := first, args[1]
		if constant {
			known, other = last, args[0]
		}
		if (known.Bits == 1) == (op == num.Or) {
			return known
		}
		return other
	case op != num.Shl && op != num.Shr, !constant, last.Kind.Signed() && int64(last.Bits) < 0:
	case last.Bits >= uint64(kind.Width()) && op == num.Shr && kind.Signed():
		return f.apply(op, kind, args[0], integer(num.Uint8, uint64(kind.Width()-1)))
	case last.Bits >= uint64(kind.Width()):
		return integer(kind, 0)
	case kind.Native() && last.Bits >= 32:
		args[1] = f.variable(integer(num.Uint8, last.Bits))
	}
	return nil
}

func (f *flattener) not(e flat.Expr) flat.Expr { return f.apply(num.Not, num.Bool, e) }

// operator applies a binary operator other than && and ||.
func (f *flattener) operator(op token.Token, x, y flat.Expr) flat.Expr {
	switch op {
	case token.NEQ:
		return f.not(f.apply(num.Eq, num.Bool, x, y))
	case token.GTR:
		return f.apply(num.Lt, num.Bool, y, x)
	case token.GEQ:
		return f.apply(num.Le, num.Bool, y, x)
	case token.EQL, token.LSS, token.LEQ:
		return f.apply(num.Op(op.String()), num.Bool, x, y)
	}
	return f.apply(num.Op(op.String()), x.Type(), x, y)
}

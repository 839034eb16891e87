package front

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/basalt/basalt/internal/simdgen/flat"
	"github.com/basalt/basalt/internal/simdgen/num"
)

func (f *flattener) typeOf(e ast.Expr) types.Type { return f.substitute(f.pkg.Info.TypeOf(e)) }

// number evaluates an expression of a basic type.
func (f *flattener) number(e ast.Expr) flat.Expr {
	p := f.expr(e)
	f.kind(p.typ)
	return f.load(p)[0].number
}

// position evaluates an index, a bound or a shift count, where an untyped constant is an integer.
func (f *flattener) position(e ast.Expr) flat.Expr {
	if value := f.pkg.Info.Types[e].Value; value != nil {
		if kind, ok := kindOf(f.typeOf(e)); !ok || !kind.Integer() {
			return f.constant(e, typeOfKind(num.Int), value).leaves[0].number
		}
	}
	return f.number(e)
}

func (f *flattener) expr(e ast.Expr) place {
	f.spend(1)
	defer func(at token.Pos) { f.at = at }(f.at)
	f.at = e.Pos()
	if value := f.pkg.Info.Types[e].Value; value != nil {
		return f.constant(e, f.typeOf(e), value)
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return f.expr(e.X)
	case *ast.Ident:
		return f.named(f.pkg.Info.ObjectOf(e))
	case *ast.SelectorExpr:
		return f.selector(e)
	case *ast.IndexExpr:
		if is[*types.Map](f.typeOf(e.X)) {
			f.refuse("use a slice or an array as the table", "a kernel cannot use a map")
		}
		return f.index(f.expr(e.X), f.position(e.Index))
	case *ast.SliceExpr:
		return f.sliceExpr(e)
	case *ast.StarExpr:
		return f.follow(f.expr(e.X))
	case *ast.UnaryExpr:
		return f.unary(e)
	case *ast.BinaryExpr:
		return number(types.Default(f.typeOf(e)), f.binary(e))
	case *ast.CompositeLit:
		return f.literal(e)
	case *ast.CallExpr:
		return f.call(e)[0]
	case *ast.FuncLit:
		f.refuse("declare the function outside, with parameters for what it uses", "a kernel cannot have a function literal")
	}
	f.refuse("do that outside the kernel", "a kernel cannot evaluate %s", types.ExprString(e))
	return place{}
}

func (f *flattener) named(object types.Object) place {
	if p, ok := f.vars[object]; ok {
		return p
	}
	v, ok := object.(*types.Var)
	if _, isNil := object.(*types.Nil); isNil {
		f.refuse("test a slice with len, and a pointer in the caller", "a kernel cannot use nil")
	} else if !ok {
		f.refuse("call it directly", "a kernel cannot use the function %s as a value", object.Name())
	}
	return f.global(v)
}

func (f *flattener) selector(e *ast.SelectorExpr) place {
	selection := f.pkg.Info.Selections[e]
	if selection == nil || selection.Kind() != types.FieldVal {
		return f.named(f.pkg.Info.Uses[e.Sel])
	}
	return f.walk(f.expr(e.X), selection.Index())
}

// walk follows a path of fields, and the pointers between them.
func (f *flattener) walk(p place, path []int) place {
	for _, i := range path {
		if is[*types.Pointer](p.typ) {
			p = f.follow(p)
		}
		p = f.field(p, i)
	}
	return p
}

func (f *flattener) sliceExpr(e *ast.SliceExpr) place {
	p := f.expr(e.X)
	if is[*types.Pointer](p.typ) {
		p = f.follow(p)
	}
	if e.Slice3 || isString(p.typ) {
		f.refuse("do that outside the kernel", "a kernel cannot slice a string, or set a capacity")
	}
	bound := func(e ast.Expr) flat.Expr {
		if e == nil {
			return nil
		}
		return f.variable(f.position(e))
	}
	return place{typ: f.typeOf(e), leaves: []leaf{{slice: f.reslice(f.memoryOf(p), bound(e.Low), bound(e.High), "part")}}}
}

func pointerTo(p place) place {
	return place{typ: types.NewPointer(p.typ), leaves: []leaf{{pointer: &p}}}
}

func (f *flattener) unary(e *ast.UnaryExpr) place {
	switch e.Op {
	case token.AND:
		p := f.expr(e.X)
		if _, ok := ast.Unparen(e.X).(*ast.CompositeLit); ok {
			p = f.declare(p.typ, p.leaves, "")
		}
		return pointerTo(p)
	case token.ARROW:
		f.refuse("receive before the call", "a kernel cannot use a channel")
	case token.ADD:
		return f.expr(e.X)
	}
	x, op := f.number(e.X), num.Not
	if e.Op == token.SUB {
		op = num.Neg
	}
	return number(types.Default(f.typeOf(e)), f.apply(op, x.Type(), x))
}

func (f *flattener) binary(e *ast.BinaryExpr) flat.Expr {
	switch e.Op {
	case token.LAND, token.LOR:
		return f.logical(e.Op, f.number(e.X), func() flat.Expr { return f.number(e.Y) })
	case token.EQL:
		return f.equal(f.expr(e.X), f.expr(e.Y))
	case token.NEQ:
		return f.not(f.equal(f.expr(e.X), f.expr(e.Y)))
	case token.SHL, token.SHR:
		return f.operator(e.Op, f.number(e.X), f.position(e.Y))
	}
	return f.operator(e.Op, f.number(e.X), f.number(e.Y))
}

// logical is x && y or x || y.
func (f *flattener) logical(op token.Token, x flat.Expr, right func() flat.Expr) flat.Expr {
	if x == flat.Expr(truth(op == token.LOR)) {
		return x
	}
	var y flat.Expr
	work := f.capture(func() { y = right() })
	if len(work) == 0 {
		return f.apply(num.Op(op.String()[:1]), num.Bool, x, y)
	}
	result := f.define(x, "holds", false)
	open := flat.Expr(result)
	if op == token.LOR {
		open = f.not(result)
	}
	f.emit(&flat.If{Cond: open, Then: append(work, &flat.Assign{Var: result, Value: y, At: f.site()})})
	return result
}

func (f *flattener) equal(x, y place) flat.Expr {
	if !f.plain(x.typ) || !f.plain(y.typ) {
		f.refuse("compare numbers", "a kernel cannot compare values of type %s", f.describe(x.typ))
	}
	all, right := flat.Expr(truth(true)), f.load(y)
	for i, l := range f.load(x) {
		all = f.apply(num.And, num.Bool, all, f.apply(num.Eq, num.Bool, l.number, right[i].number))
	}
	return all
}

func (f *flattener) literal(e *ast.CompositeLit) place {
	t := f.typeOf(e)
	s, isStruct := t.Underlying().(*types.Struct)
	if !isStruct && !is[*types.Array](t) {
		f.refuse("use an array, or pass it in", "a kernel cannot make a %s", f.describe(t))
	}
	result, next := place{typ: t, leaves: f.zero(t)}, 0
	for _, value := range e.Elts {
		if pair, ok := value.(*ast.KeyValueExpr); ok && isStruct {
			value, next = pair.Value, slices.IndexFunc(slices.Collect(s.Fields()), func(v *types.Var) bool { return v.Name() == pair.Key.(*ast.Ident).Name })
		} else if ok {
			key, _ := constant.Int64Val(constant.ToInt(f.pkg.Info.Types[pair.Key].Value))
			value, next = pair.Value, int(key)
		}
		if leaves := f.load(f.expr(value)); !isStruct {
			copy(f.item(result, next).leaves, leaves)
		} else if s.Field(next).Name() != "_" {
			copy(f.field(result, next).leaves, leaves)
		}
		next++
	}
	f.defined(t, result.leaves)
	return result
}

func (f *flattener) convert(p place, to types.Type) place {
	_, fromNumber := kindOf(p.typ)
	if kind, ok := kindOf(to); ok && fromNumber {
		return number(to, f.apply(num.Convert, kind, f.load(p)[0].number))
	}
	for _, same := range []func(types.Type) bool{is[*types.Struct], is[*types.Array], is[*types.Slice], is[*types.Pointer], isString} {
		if same(p.typ) && same(to) {
			return place{typ: to, leaves: f.load(p)}
		}
	}
	f.refuse("convert it before the call", "a kernel cannot convert %s to %s", f.describe(p.typ), f.describe(to))
	return place{}
}

// length is len of an array, a slice or a constant string.
func (f *flattener) length(p place) flat.Expr {
	t := p.typ.Underlying()
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem().Underlying()
	}
	switch array, ok := t.(*types.Array); {
	case ok:
		if p.ref != nil && is[*types.Array](p.typ) {
			f.assumeArray(p)
		}
		return integer(num.Int, uint64(array.Len()))
	case isString(t):
		return integer(num.Int, uint64(len(f.load(p)[0].text)))
	case !is[*types.Slice](t):
		f.refuse("use a slice, an array or an integer", "a kernel cannot count or range over %s", f.describe(p.typ))
	}
	return flat.Len{Of: f.memoryOf(p)}
}

package front

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/basalt/basalt/internal/simdgen/flat"
	"github.com/basalt/basalt/internal/simdgen/load"
)

// frame is one call of a function.
type frame struct {
	caller   *frame
	calledAt token.Pos // in the caller
	origin   token.Pos // of the call in the kernel that led here
	decl     *load.Declaration
	pkg      *load.Package

	typeArgs   map[*types.TypeParam]types.Type
	localTypes map[*types.Named]*types.Named
	vars       map[types.Object]place
	changes    map[types.Object]bool // the variables that may be assigned again

	signature *types.Signature
	results   []place     // where return puts its values
	end       *flat.Label // and where it goes
	jumps     []jump
	mainLoop  ast.Stmt
}

func newFrame(pkg *load.Package) *frame {
	return &frame{pkg: pkg, vars: map[types.Object]place{}, typeArgs: map[*types.TypeParam]types.Type{}, localTypes: map[*types.Named]*types.Named{}}
}

// enter makes d the function of the current frame.
func (f *flattener) enter(d *load.Declaration) {
	if f.changed[d] == nil {
		f.changed[d] = changedIn(d.Package.Info, d.Node)
	}
	f.decl, f.changes = d, f.changed[d]
}

// push starts a frame for code of another declaration. The function that it returns ends it.
func (f *flattener) push(d *load.Declaration) (pop func()) {
	caller, at, depth := f.frame, f.at, 0
	for c := caller; c != nil; c = c.caller {
		if c.decl == d {
			f.refuse("write it as a loop", "%s is recursive, so it cannot be inlined", d.Name)
		}
		if depth++; depth > maxDepth {
			f.refuse("merge some of the functions", "calls nest more than %d deep", maxDepth)
		}
	}
	f.frame = newFrame(d.Package)
	if f.caller, f.calledAt, f.origin = caller, at, caller.origin; !f.origin.IsValid() {
		f.origin = at
	}
	f.enter(d)
	return func() { f.frame, f.at = caller, at }
}

// call returns the results of a call, a conversion or a built-in function.
func (f *flattener) call(e *ast.CallExpr) []place {
	info, fun := f.pkg.Info, ast.Unparen(e.Fun)
	if info.Types[fun].IsType() {
		return []place{f.convert(f.expr(e.Args[0]), f.typeOf(fun))}
	}
	switch generic := fun.(type) {
	case *ast.IndexExpr:
		fun = generic.X
	case *ast.IndexListExpr:
		fun = generic.X
	}
	name, _ := fun.(*ast.Ident)
	selector, _ := fun.(*ast.SelectorExpr)
	if selector != nil {
		name = selector.Sel
	}
	switch callee := info.Uses[name].(type) {
	case *types.Builtin:
		return f.builtin(callee.Name(), e)
	case *types.Func:
		if callee.Signature().Variadic() {
			return f.variadic(callee, e)
		}
		if callee.Signature().Recv() == nil {
			return f.invoke(callee, f.substituteAll(info.Instances[name].TypeArgs), f.values(e.Args))
		}
		if info.Selections[selector].Kind() == types.MethodExpr {
			args := f.values(e.Args)
			return f.method(args[0], callee, args[1:])
		}
		return f.method(f.expr(selector.X), callee, f.values(e.Args))
	}
	f.refuse("call a function by its name", "a kernel cannot call the value %s", types.ExprString(e.Fun))
	return nil
}

// values evaluates a list of expressions, or one call with any number of results.
func (f *flattener) values(list []ast.Expr) (values []place) {
	for _, e := range list {
		if _, several := f.pkg.Info.TypeOf(e).(*types.Tuple); !several {
			values = append(values, f.expr(e))
		} else if call, ok := ast.Unparen(e).(*ast.CallExpr); ok {
			return f.call(call)
		} else {
			f.refuse("do that outside the kernel", "a kernel cannot use a map, a channel or an interface")
		}
	}
	return values
}

// method looks the method up again, since the receiver's type may have been a parameter.
func (f *flattener) method(receiver place, declared *types.Func, args []place) []place {
	pkg := declared.Pkg()
	if named, ok := types.Unalias(pointee(receiver.typ)).(*types.Named); ok && pkg != nil && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == pkg.Path() {
		pkg = named.Obj().Pkg()
	}
	object, path, _ := types.LookupFieldOrMethod(receiver.typ, true, pkg, declared.Name())
	callee, ok := object.(*types.Func)
	if !ok || is[*types.Interface](callee.Signature().Recv().Type()) {
		f.refuse("use a concrete type, or a type parameter", "a kernel cannot call %s through an interface", declared.Name())
	}
	for _, i := range path[:len(path)-1] {
		// The outer type could gain a method that hides this one.
		if named, ok := types.Unalias(pointee(receiver.typ)).(*types.Named); ok {
			if d, _ := f.Program.Declaration(named.Obj()); d != nil {
				f.rely(d.Package, d.Name+"."+callee.Name())
			}
		}
		receiver = f.walk(receiver, []int{i})
	}
	switch wanted, given := is[*types.Pointer](callee.Signature().Recv().Type()), is[*types.Pointer](receiver.typ); {
	case wanted && !given:
		receiver = pointerTo(receiver)
	case given && !wanted:
		receiver = f.follow(receiver)
	}
	var typeArgs []types.Type
	if named, ok := types.Unalias(pointee(receiver.typ)).(*types.Named); ok {
		typeArgs = slices.Collect(named.TypeArgs().Types())
	}
	return f.invoke(callee, typeArgs, append([]place{receiver}, args...))
}

func pointee(t types.Type) types.Type {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		return pointer.Elem()
	}
	return t
}

func (f *flattener) invoke(callee *types.Func, typeArgs []types.Type, args []place) []place {
	if results, ok := f.intrinsic(callee, args); ok {
		return results
	}
	return f.inline(f.declarationOf(callee), typeArgs, args)
}

// inline flattens a function's body, and returns its results. A receiver is the first argument.
func (f *flattener) inline(d *load.Declaration, typeArgs []types.Type, args []place) (results []place) {
	decl := d.Node.(*ast.FuncDecl)
	if decl.Body == nil || !d.Portable {
		f.refuse("write it in plain Go, or call it before the kernel", "%s.%s has no Go body that is the same on every platform", d.Package.Types.Name(), d.Name)
	}
	defer f.push(d)()
	signature := d.Package.Info.Defs[decl.Name].Type().(*types.Signature)
	for i, param := range slices.Concat(slices.Collect(signature.RecvTypeParams().TypeParams()), slices.Collect(signature.TypeParams().TypeParams())) {
		f.typeArgs[param] = typeArgs[i]
	}
	params := slices.Collect(signature.Params().Variables())
	if signature.Recv() != nil {
		params = slices.Insert(params, 0, signature.Recv())
	}
	for i, param := range params {
		if f.at = param.Pos(); param.Name() != "" && param.Name() != "_" {
			f.bind(param, args[i])
		}
	}

	if last, ok := onlyReturn(decl.Body); ok {
		f.start(signature)
		f.statements(decl.Body.List[:len(decl.Body.List)-1])
		f.at = last.Pos()
		return f.returned(last)
	}
	for v := range signature.Results().Variables() {
		t := f.substitute(v.Type())
		if f.at = v.Pos(); !f.plain(t) {
			f.refuse("return it from one place, at the end", "a function that returns %s may have only one return", f.describe(t))
		}
		f.results = append(f.results, f.declare(t, f.zero(t), "out"))
	}
	f.body(decl.Body, signature)
	return f.results
}

// onlyReturn returns the last statement of body if it is its one return.
func onlyReturn(body *ast.BlockStmt) (last *ast.ReturnStmt, ok bool) {
	for node := range ast.Preorder(body) {
		if r, ok := node.(*ast.ReturnStmt); ok {
			return r, body.List[len(body.List)-1] == ast.Stmt(r)
		}
	}
	return nil, false
}

// start declares the named results.
func (f *flattener) start(signature *types.Signature) {
	f.signature = signature
	for v := range signature.Results().Variables() {
		if t := f.substitute(v.Type()); v.Name() != "" {
			f.at = v.Pos()
			f.vars[v] = f.declare(t, f.defined(t, f.zero(t)), v.Name())
		}
	}
}

// body flattens a function whose returns go to f.results.
func (f *flattener) body(body *ast.BlockStmt, signature *types.Signature) {
	f.start(signature)
	f.end = f.label("end")
	f.block(f.end, func() { f.statements(body.List) })
}

// returned evaluates the values of a return.
func (f *flattener) returned(s *ast.ReturnStmt) []place {
	values := f.values(s.Results)
	for i := range f.signature.Results().Len() {
		v := f.signature.Results().At(i)
		if len(s.Results) == 0 {
			values = append(values, f.vars[v])
		}
		if is[*types.Interface](f.substitute(v.Type())) {
			f.refuse("return a concrete type", "a function in a kernel cannot return an interface")
		}
		values[i] = place{typ: f.substitute(v.Type()), leaves: f.snapshot(f.load(values[i]), "")}
	}
	return values
}

package front

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"slices"

	"github.com/basalt/basalt/internal/simdgen/fingerprint"
	"github.com/basalt/basalt/internal/simdgen/flat"
	"github.com/basalt/basalt/internal/simdgen/load"
)

// targets yields the expressions under root that are assigned, with true, and those whose address is taken.
func targets(info *types.Info, root ast.Node) iter.Seq2[ast.Expr, bool] {
	return func(yield func(ast.Expr, bool) bool) {
		for node := range ast.Preorder(root) {
			var assigned, addressed []ast.Expr
			switch node := node.(type) {
			case *ast.AssignStmt:
				assigned = node.Lhs
			case *ast.IncDecStmt:
				assigned = []ast.Expr{node.X}
			case *ast.RangeStmt:
				assigned = []ast.Expr{node.Key, node.Value}
			case *ast.UnaryExpr:
				if node.Op == token.AND {
					addressed = []ast.Expr{node.X}
				}
			case *ast.SliceExpr:
				if has[*types.Array](info, node.X) {
					addressed = []ast.Expr{node.X}
				}
			case *ast.SelectorExpr:
				if s := info.Selections[node]; s != nil && s.Kind() == types.MethodVal && !has[*types.Pointer](info, node.X) &&
					is[*types.Pointer](s.Obj().(*types.Func).Signature().Recv().Type()) {
					addressed = []ast.Expr{node.X}
				}
			}
			for _, e := range slices.Concat(assigned, addressed) {
				if !yield(e, assigned != nil) {
					return
				}
			}
		}
	}
}

func has[T types.Type](info *types.Info, e ast.Expr) bool {
	t := info.TypeOf(e)
	return t != nil && is[T](t)
}

// rootOf returns the variable that e is a part of. With deep, what a variable refers to is a part of it.
func rootOf(info *types.Info, e ast.Expr, deep bool) types.Object {
	var inner ast.Expr
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return info.Uses[e]
	case *ast.SelectorExpr:
		if inner = e.X; info.Selections[e] == nil {
			return info.Uses[e.Sel]
		}
	case *ast.IndexExpr:
		inner = e.X
	case *ast.StarExpr:
		inner = e.X
	}
	if inner == nil || !deep && (has[*types.Pointer](info, inner) || has[*types.Slice](info, inner)) {
		return nil
	}
	return rootOf(info, inner, deep)
}

// changedIn returns the variables that code under root may change after their declaration.
func changedIn(info *types.Info, root ast.Node) map[types.Object]bool {
	changed := map[types.Object]bool{}
	for e := range targets(info, root) {
		changed[rootOf(info, e, false)] = true
	}
	return changed
}

// global returns a package variable, which must be a table that nothing writes.
func (f *flattener) global(v *types.Var) place {
	if p, ok := f.outside[v]; ok {
		return p
	}
	d, err := f.Program.Declaration(v)
	if err != nil || d == nil {
		f.refuse("pass it to the kernel", "cannot find the source of %s", v.Name())
	}
	if fault, found := d.Fault(); found && v.Type() == types.Typ[types.Invalid] {
		f.at = fault.Pos
		f.refuse("correct it first", "%s", fault.Msg)
	}
	if v.Pkg() != f.Program.Main.Types && (!v.Exported() || !f.Program.Importable(v.Pkg().Path())) {
		f.outside[v] = f.initialValue(v, f.declarationOf(v))
		return f.outside[v]
	}
	for _, pkg := range []*load.Package{d.Package, f.Program.Main} {
		if at := writerOf(pkg, v, false); at.IsValid() {
			f.refuse("pass it to the kernel as a parameter", "the package variable %s is written at %v", v.Name(), f.Program.Fset.Position(at))
		}
	}
	name := v.Name()
	if v.Pkg() != f.Program.Main.Types {
		name = f.Names.Import(v.Pkg().Path(), v.Pkg().Name()) + "." + name
	}
	f.outside[v] = place{typ: v.Type(), ref: &flat.Ref{Go: name}, text: name, path: name}
	return f.outside[v]
}

// writerOf finds a write to v. A variable that the kernel reads when it runs may be
// filled by init, and may have its address taken. One that is copied now may not.
func writerOf(pkg *load.Package, v *types.Var, copied bool) token.Pos {
	for _, file := range pkg.Files {
		for _, decl := range file.Decls {
			if function, ok := decl.(*ast.FuncDecl); ok && !copied && runsAtStart(pkg, function, 0) {
				continue
			}
			for e, assigned := range targets(pkg.Info, decl) {
				if root := rootOf(pkg.Info, e, true); root != nil && (assigned || copied) {
					if name, global := load.NameOf(root); global && name == v.Name() && root.Pkg().Path() == v.Pkg().Path() {
						return e.Pos()
					}
				}
			}
		}
	}
	return token.NoPos
}

// runsAtStart reports whether a function is init, or is named only by such functions and by variables' values.
func runsAtStart(pkg *load.Package, function *ast.FuncDecl, depth int) bool {
	if function.Recv != nil || function.Name.IsExported() || function.Name.Name == "main" || depth > 4 {
		return false
	}
	named := function.Name.Name == "init"
	for _, file := range pkg.Files {
		for _, decl := range file.Decls {
			for node := range ast.Preorder(decl) {
				if id, ok := node.(*ast.Ident); ok && pkg.Info.Uses[id] != nil && pkg.Info.Uses[id] == pkg.Info.Defs[function.Name] {
					if caller, ok := decl.(*ast.FuncDecl); ok && !runsAtStart(pkg, caller, depth+1) {
						return false
					}
					named = true
				}
			}
		}
	}
	return named
}

// initialValue copies a table of another package, which the generated code cannot name.
func (f *flattener) initialValue(v *types.Var, d *load.Declaration) (value place) {
	const wayOut, hidden = "export it, or pass it to the kernel", "the generated code cannot name %s.%s, and cannot copy it, since "
	if at := cmp.Or(writerOf(d.Package, v, true), f.Program.MentionedElsewhere(d.Package, v.Name())); at.IsValid() {
		f.refuse(wayOut, hidden+"it may be written at %v", v.Pkg().Name(), v.Name(), f.Program.Fset.Position(at))
	}
	f.rely(d.Package, fingerprint.Users+d.Name)
	spec := d.Node.(*ast.ValueSpec)
	if i := slices.IndexFunc(spec.Names, func(id *ast.Ident) bool { return id.Name == d.Name }); len(spec.Values) == len(spec.Names) && f.plain(d.Package.Info.TypeOf(spec.Values[i])) {
		pop := f.push(d)
		work := f.capture(func() { value = f.expr(spec.Values[i]) })
		if pop(); len(work) == 0 && value.ref == nil && !slices.ContainsFunc(value.leaves, func(l leaf) bool { return !fixed(l.number) }) {
			return value
		}
	}
	f.refuse(wayOut, hidden+"it is not made of constant numbers", v.Pkg().Name(), v.Name())
	return place{}
}

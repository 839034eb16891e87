package front

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/basalt/basalt/internal/simdgen/flat"
	"github.com/basalt/basalt/internal/simdgen/load"
	"github.com/basalt/basalt/internal/simdgen/num"
)

// jump says where break and continue go in a loop or a switch.
type jump struct {
	name        string
	leave, next *flat.Label // the kernel's loop has no leave, and a switch no next
}

func (f *flattener) label(hint string) *flat.Label { return &flat.Label{Name: f.Names.Local(hint)} }

func (f *flattener) block(label *flat.Label, flatten func()) {
	f.emit(&flat.Block{Label: label, Body: f.capture(flatten)})
}

// within flattens statements that j applies to.
func (f *flattener) within(j jump, list []ast.Stmt) {
	f.jumps = append(f.jumps, j)
	f.statements(list)
	f.jumps = f.jumps[:len(f.jumps)-1]
}

// statements stops at a return that always happens, since what follows may be for other types.
func (f *flattener) statements(list []ast.Stmt) {
	for _, s := range list {
		if f.statement(s, ""); flat.Ends(f.scope.list) {
			return
		}
	}
}

func (f *flattener) statement(s ast.Stmt, name string) {
	if s == nil {
		return
	}
	f.at = s.Pos()
	switch s := s.(type) {
	case *ast.EmptyStmt:
	case *ast.LabeledStmt:
		f.statement(s.Stmt, s.Label.Name)
	case *ast.BlockStmt:
		f.statements(s.List)
	case *ast.ExprStmt:
		if call, ok := ast.Unparen(s.X).(*ast.CallExpr); ok {
			f.call(call)
		} else {
			f.expr(s.X)
		}
	case *ast.DeclStmt:
		f.declaration(s.Decl.(*ast.GenDecl))
	case *ast.AssignStmt:
		f.assignment(s)
	case *ast.IncDecStmt:
		f.update(s.X, s.Tok-token.INC+token.ADD, func(kind num.Kind) flat.Expr { return f.apply(num.Convert, kind, integer(num.Int, 1)) })
	case *ast.IfStmt:
		f.statement(s.Init, "")
		f.branch(f.number(s.Cond), func() { f.statements(s.Body.List) }, func() { f.statement(s.Else, "") })
	case *ast.SwitchStmt:
		f.switchStmt(s, name)
	case *ast.ForStmt:
		f.forStmt(s, name)
	case *ast.RangeStmt:
		f.rangeStmt(s, name)
	case *ast.BranchStmt:
		f.jumpStmt(s)
	case *ast.ReturnStmt:
		if f.mainLoop != nil && f.row != nil {
			f.refuse("count or flag the rows, and decide after the loop", "a kernel cannot return from inside its loop, since rows run side by side")
		}
		for i, value := range f.returned(s) {
			f.store(f.results[i], value.leaves)
		}
		f.emit(&flat.Exit{Label: f.end})
	default:
		f.refuse("do that outside the kernel", "a kernel cannot use go, defer, select, a channel or a type switch")
	}
}

func (f *flattener) branch(cond flat.Expr, then, otherwise func()) {
	switch cond {
	case truth(true):
		then()
	case truth(false):
		otherwise()
	default:
		f.emit(&flat.If{Cond: cond, Then: f.capture(then), Else: f.capture(otherwise), Steady: f.pkg.Types.Path() == load.Module+"/internal/maths"})
	}
}

func (f *flattener) declaration(decl *ast.GenDecl) {
	if decl.Tok != token.VAR {
		return
	}
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ValueSpec)
		values := f.values(spec.Values)
		for i, name := range spec.Names {
			v := f.pkg.Info.Defs[name]
			if t := f.substitute(v.Type()); len(spec.Values) == 0 {
				values = append(values, place{typ: t, leaves: f.defined(t, f.zero(t))})
			}
			f.bind(v, values[i])
		}
	}
}

func (f *flattener) assignment(s *ast.AssignStmt) {
	if s.Tok == token.ASSIGN || s.Tok == token.DEFINE {
		f.assign(s.Lhs, func() []place { return f.values(s.Rhs) })
		return
	}
	op, evaluate := s.Tok-token.ADD_ASSIGN+token.ADD, f.number
	if op == token.SHL || op == token.SHR {
		evaluate = f.position
	}
	f.update(s.Lhs[0], op, func(num.Kind) flat.Expr { return evaluate(s.Rhs[0]) })
}

func (f *flattener) update(target ast.Expr, op token.Token, operand func(num.Kind) flat.Expr) {
	p := f.expr(target)
	y := operand(f.kind(p.typ))
	f.store(p, f.snapshotFor(p, []leaf{{number: f.operator(op, f.load(p)[0].number, y)}}))
}

// snapshotFor evaluates a value first if storing it takes several steps.
func (f *flattener) snapshotFor(target place, value []leaf) []leaf {
	if len(value) > 1 || target.choices != nil {
		return f.snapshot(value, "")
	}
	return value
}

// assign sets or declares each of the targets. A nil one is skipped.
func (f *flattener) assign(targets []ast.Expr, evaluate func() []place) {
	places, declared := make([]*place, len(targets)), make([]types.Object, len(targets))
	for i, target := range targets {
		id, _ := target.(*ast.Ident)
		if declared[i] = f.pkg.Info.Defs[id]; declared[i] == nil && target != nil && (id == nil || id.Name != "_") {
			places[i] = new(f.expr(target))
		}
	}
	values, stored := evaluate(), make([][]leaf, len(targets))
	for i, p := range places {
		switch {
		case declared[i] != nil && declared[i].Name() != "_":
			f.bind(declared[i], values[i])
		case p != nil && len(places) > 1:
			stored[i] = f.snapshot(f.load(values[i]), "")
		case p != nil:
			stored[i] = f.snapshotFor(*p, f.load(values[i]))
		}
	}
	for i, p := range places {
		if p != nil {
			f.store(*p, stored[i])
		}
	}
}

func (f *flattener) switchStmt(s *ast.SwitchStmt, name string) {
	f.statement(s.Init, "")
	matches := f.number
	if s.Tag != nil {
		tag := f.expr(s.Tag)
		tag = place{typ: tag.typ, leaves: f.snapshot(f.load(tag), "tag")}
		matches = func(e ast.Expr) flat.Expr { return f.equal(tag, f.expr(e)) }
	}
	j := jump{name: name, leave: f.label("cases")}
	clause := func(i int) *ast.CaseClause { return s.Body.List[i].(*ast.CaseClause) }
	run := func(i int) {
		for falls := i >= 0; falls && !flat.Ends(f.scope.list); i++ {
			body := clause(i).Body
			last, _ := unlabelled(slices.Concat([]ast.Stmt{nil}, body)[len(body)]).(*ast.BranchStmt)
			f.within(j, body)
			falls = last != nil && last.Tok == token.FALLTHROUGH
		}
	}
	var try func(i int)
	try = func(i int) {
		if i == len(s.Body.List) {
			run(slices.IndexFunc(s.Body.List, func(c ast.Stmt) bool { return c.(*ast.CaseClause).List == nil }))
			return
		}
		cond := flat.Expr(truth(false))
		for _, e := range clause(i).List {
			cond = f.logical(token.LOR, cond, func() flat.Expr { return matches(e) })
		}
		f.branch(cond, func() { run(i) }, func() { try(i + 1) })
	}
	f.block(j.leave, func() { try(0) })
}

func (f *flattener) jumpStmt(s *ast.BranchStmt) {
	switch s.Tok {
	case token.FALLTHROUGH:
		return
	case token.GOTO:
		f.refuse("use if, break or continue", "a kernel cannot use goto")
	}
	for _, j := range slices.Backward(f.jumps) {
		switch {
		case s.Label != nil && s.Label.Name != j.name, s.Tok == token.CONTINUE && j.next == nil:
			continue
		case s.Tok == token.CONTINUE:
			f.emit(&flat.Exit{Label: j.next})
		case j.leave == nil:
			f.refuse("use continue, or shorten the slices", "a kernel cannot break out of its loop, since rows run side by side")
		default:
			f.emit(&flat.Exit{Label: j.leave})
		}
		return
	}
}

package front

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/basalt/basalt/internal/simdgen/flat"
	"github.com/basalt/basalt/internal/simdgen/num"
)

// A loop with a known count is unrolled if that takes no more than this many steps,
// or if its counter indexes an array, which can then stay in registers.
const cheapUnrolling = 600

// loop is an inner loop in the making.
type loop struct {
	jump
	body    *ast.BlockStmt
	counter types.Object
	turns   []flat.Expr     // the counter's values, or nil unless they are known and few
	start   func(flat.Expr) // sets the loop's variables for a value of the counter
	array   bool            // start itself indexes an array
}

func (f *flattener) turn(l loop) {
	l.next = f.label("next")
	f.block(l.next, func() { f.within(l.jump, l.body.List) })
}

// unroll reports whether it has flattened the loop.
func (f *flattener) unroll(l loop) bool {
	if l.turns == nil {
		return false
	}
	before, needed, done := f.steps, l.array || f.indexesArray(l), true
	turns := f.capture(func() {
		for i, value := range l.turns {
			l.start(value)
			if f.turn(l); i == 0 && !needed && (f.steps-before)*len(l.turns) > cheapUnrolling && len(l.turns) > 1 {
				done = false
				return
			}
		}
	})
	if done {
		f.emit(&flat.Block{Label: l.leave, Body: turns})
	}
	return done
}

func (f *flattener) indexesArray(l loop) bool {
	for node := range ast.Preorder(l.body) {
		if e, ok := node.(*ast.IndexExpr); ok && f.pkg.Info.Types[e.X].IsValue() && (is[*types.Array](pointee(f.typeOf(e.X))) || isString(f.typeOf(e.X))) {
			for node := range ast.Preorder(e.Index) {
				if id, ok := node.(*ast.Ident); ok && f.pkg.Info.Uses[id] == l.counter {
					return true
				}
			}
		}
	}
	return false
}

// counterOf returns the variable of a loop that declares one, steps it, and changes it nowhere else.
func (f *flattener) counterOf(s *ast.ForStmt) (counter types.Object, start ast.Expr) {
	first, ok := s.Init.(*ast.AssignStmt)
	if !ok || first.Tok != token.DEFINE || len(first.Lhs) != 1 || s.Cond == nil || s.Post == nil {
		return nil, nil
	}
	counter = f.pkg.Info.Defs[first.Lhs[0].(*ast.Ident)]
	stepped := changedIn(f.pkg.Info, s.Post)
	if counter == nil || len(stepped) != 1 || !stepped[counter] || changedIn(f.pkg.Info, s.Body)[counter] || changedIn(f.pkg.Info, s.Cond)[counter] {
		return nil, nil
	}
	if kind, ok := kindOf(f.substitute(counter.Type())); !ok || !kind.Integer() {
		return nil, nil
	}
	return counter, first.Rhs[0]
}

func (f *flattener) forStmt(s *ast.ForStmt, name string) {
	counter, start := f.counterOf(s)
	if ast.Stmt(s) == f.mainLoop {
		f.countedRows(s, name, counter, start)
		return
	}
	l := loop{jump: jump{name: name, leave: f.label("loop")}, body: s.Body, counter: counter}
	if counter != nil {
		l.start = func(value flat.Expr) { f.vars[counter] = number(f.substitute(counter.Type()), value) }
		if l.turns = f.knownTurns(s, l, start); f.unroll(l) {
			return
		}
	}
	f.statement(s.Init, "")
	f.block(l.leave, func() {
		f.at = s.Pos()
		result := &flat.Loop{Cond: truth(true), At: f.site()}
		if s.Cond != nil {
			result.Test = f.capture(func() { result.Cond = f.number(s.Cond) })
		}
		result.Body, result.Post = f.capture(func() { f.turn(l) }), f.capture(func() { f.statement(s.Post, "") })
		f.emit(result)
	})
}

// knownTurns runs the head of a loop now, if it needs only constants.
func (f *flattener) knownTurns(s *ast.ForStmt, l loop, start ast.Expr) (turns []flat.Expr) {
	var value, cond flat.Expr
	for work := f.capture(func() { value = f.number(start) }); len(work) == 0 && len(turns) <= maxChoices; {
		if _, known := value.(flat.Const); !known {
			break
		}
		l.start(value)
		if work = f.capture(func() { cond = f.number(s.Cond) }); len(work) == 0 && cond == flat.Expr(truth(false)) {
			return append([]flat.Expr{}, turns...)
		} else if len(work) > 0 || cond != flat.Expr(truth(true)) {
			break
		}
		turns = append(turns, value)
		work = f.capture(func() { value = f.stepped(s.Post, value) })
	}
	return nil
}

// stepped returns what a loop's last clause makes of its counter, or nil.
func (f *flattener) stepped(post ast.Stmt, value flat.Expr) flat.Expr {
	switch post := post.(type) {
	case *ast.IncDecStmt:
		return f.operator(post.Tok-token.INC+token.ADD, value, integer(value.Type(), 1))
	case *ast.AssignStmt:
		if post.Tok == token.ADD_ASSIGN || post.Tok == token.SUB_ASSIGN {
			return f.operator(post.Tok-token.ADD_ASSIGN+token.ADD, value, f.number(post.Rhs[0]))
		}
	}
	return nil
}

func (f *flattener) rangeStmt(s *ast.RangeStmt, name string) {
	over, valued := f.expr(s.X), s.Value != nil && types.ExprString(s.Value) != "_"
	indexType, count := typeOfKind(num.Int), flat.Expr(nil)
	if _, ok := kindOf(over.typ); ok {
		indexType, count = over.typ, f.load(over)[0].number
	} else if isString(over.typ) {
		f.refuse("range over its length", "a kernel cannot range over a string")
	} else if count = f.length(over); valued {
		over = f.frozen(over, over.typ, "ranged")
	}
	count = f.settle(count, "count")
	start := func(index flat.Expr) {
		f.assign([]ast.Expr{s.Key, s.Value}, func() []place {
			if valued {
				return []place{number(indexType, index), f.index(over, index)}
			}
			return []place{number(indexType, index), {}}
		})
	}
	if ast.Stmt(s) == f.mainLoop {
		if s.Tok == token.ASSIGN || count.Type() != num.Int {
			f.refuse("write it as for i := range s, or for i := range int(n)", "the loop of a kernel must declare its own counter, of type int")
		}
		f.rows(s.Body, name, integer(num.Int, 0), count, start)
		return
	}

	key, _ := s.Key.(*ast.Ident)
	l := loop{jump: jump{name: name, leave: f.label("loop")}, body: s.Body, counter: f.pkg.Info.Defs[key], start: start, array: valued && is[*types.Array](over.typ) && over.ref == nil}
	if c, ok := count.(flat.Const); ok && c.Bits <= maxChoices {
		l.turns = []flat.Expr{}
		for i := range c.Bits {
			l.turns = append(l.turns, integer(c.Kind, i))
		}
	}
	if f.unroll(l) {
		return
	}
	index := f.define(integer(count.Type(), 0), "turn", false)
	f.block(l.leave, func() {
		f.at = s.Pos()
		f.emit(&flat.Loop{
			At:   f.site(),
			Cond: f.apply(num.Lt, num.Bool, index, count),
			Body: f.capture(func() { start(f.settle(index, "k")); f.turn(l) }),
			Post: []flat.Stmt{&flat.Assign{Var: index, Value: f.apply(num.Add, index.Kind, index, integer(index.Kind, 1))}},
		})
	})
}

// countedRows flattens the kernel's loop in the form for i := a; i < b; i++.
func (f *flattener) countedRows(s *ast.ForStmt, name string, counter types.Object, start ast.Expr) {
	cond, _ := ast.Unparen(s.Cond).(*ast.BinaryExpr)
	if counter == nil || cond == nil || cond.Op != token.LSS && cond.Op != token.LEQ || rootOf(f.pkg.Info, cond.X, false) != counter ||
		f.kind(counter.Type()) != num.Int || f.stepped(s.Post, integer(num.Int, 0)) != flat.Expr(integer(num.Int, 1)) {
		f.refuse("write it as for i := a; i < b; i++, or for i := range s", "the loop of a kernel must count up by one in an int that nothing else changes")
	}
	for node := range ast.Preorder(cond.Y) {
		if id, ok := node.(*ast.Ident); ok && f.pkg.Info.Uses[id] == counter {
			f.refuse("compute it before the loop", "the end of the loop depends on its counter")
		}
	}
	from, mark := f.settle(f.number(start), "from"), len(f.scope.list)
	clear(f.scope.refs)
	to := f.number(cond.Y)
	if cond.Op == token.LEQ {
		to = f.apply(num.Add, num.Int, to, integer(num.Int, 1))
	}
	to = f.settle(to, "to")
	bound := slices.Clone(f.scope.list[mark:])
	f.rows(s.Body, name, from, to, func(row flat.Expr) { f.vars[counter] = number(counter.Type(), row) })
	if f.at = cond.Y.Pos(); dependsOn(bound, f.kernel.Loop.Body) {
		f.refuse("compute it before the loop", "the loop may change its own end")
	}
}

// dependsOn reports whether bound reads a variable or a slice that body writes.
func dependsOn(bound, body []flat.Stmt) bool {
	vars, memories := map[*flat.Var]bool{}, map[*flat.Memory]bool{}
	for s := range flat.All(body...) {
		switch s := s.(type) {
		case *flat.Assign:
			vars[s.Var] = true
		case *flat.Store:
			memories[s.To.Ref.Of] = true
		}
	}
	for s := range flat.All(bound...) {
		for _, e := range flat.Reads(s) {
			v, _ := e.(*flat.Var)
			if field, ok := e.(*flat.Field); v != nil && vars[v] || ok && memories[field.Ref.Of] {
				return true
			}
		}
	}
	return false
}

func (f *flattener) rows(body *ast.BlockStmt, name string, from, to flat.Expr, start func(row flat.Expr)) {
	f.row = &flat.Var{Name: f.Names.Local("i"), Kind: num.Int, Fixed: true}
	f.kernel.Loop = &flat.Rows{Row: f.row, From: from, To: to, At: f.site()}
	clear(f.scope.refs) // an element that the loop names is its own, even if it was named before
	f.kernel.Loop.Body = f.capture(func() {
		start(f.row)
		f.turn(loop{jump: jump{name: name}, body: body})
	})
	f.row = nil
	f.emit(f.kernel.Loop)
}

package gofile

import (
	"slices"
	"strings"

	"github.com/basalt/basalt/internal/simdgen/flat"
)

func (k *kernel) statements(list []flat.Stmt) {
	for i, s := range list {
		if c, ok := s.(*flat.Copy); !ok {
			k.statement(s)
		} else if storesWhileInUse(c.Ref, list[i+1:]) {
			k.printf("%s := new(%s)", c.Ref.Go, strings.TrimPrefix("*"+c.From, "*&"))
		} else {
			k.printf("%s := %s", c.Ref.Go, c.From)
		}
	}
}

// storesWhileInUse reports whether a store might change the original of a copy that is still to be read.
func storesWhileInUse(r *flat.Ref, rest []flat.Stmt) bool {
	stored := false
	for _, s := range rest {
		_, plain := s.(*flat.Store) // which reads before it writes
		stores := slices.ContainsFunc(slices.Collect(flat.All(s)), func(s flat.Stmt) bool { _, ok := s.(*flat.Store); return ok })
		if (stored || stores && !plain) && flat.Uses(s, r) {
			return true
		}
		stored = stored || stores
	}
	return false
}

func (k *kernel) statement(s flat.Stmt) {
	switch s := s.(type) {
	case *flat.Assign:
		switch {
		case s.Var == nil:
			k.printf("_ = %s", k.expr(s.Value))
		case s.Define:
			k.printf("%s := %s", s.Var.Name, k.expr(s.Value))
		default:
			k.printf("%s = %s", s.Var.Name, k.loose(s.Value))
		}
	case *flat.Store:
		if s.To.Named {
			k.printf("*(*%v)(%s) = %s", s.To.Kind, strings.TrimPrefix("&"+s.To.Go, "&*"), k.loose(s.Value))
		} else {
			k.printf("%s = %s", s.To.Go, k.loose(s.Value))
		}
	case *flat.Point:
		k.printf("%s &%s[%s]", target(s.Ref.Go, true, s.Unused), s.Ref.Of.Go, k.loose(s.Index))
	case *flat.Reslice:
		k.printf("%s %s[%s:%s]", target(s.To.Go, s.Define, s.Unused), s.From.Go, k.bound(s.Low), k.bound(s.High))
	case *flat.Check:
		k.printf("_ = [%d]struct{}{}[%s]", s.Count, k.expr(s.Index))
	case *flat.Panic:
		k.printf("panic(%q)", s.Message)
	case *flat.If:
		k.branch(s)
	case *flat.Block:
		k.block(s)
	case *flat.Exit:
		k.printf("break %s", s.Label.Name)
	case *flat.Loop:
		k.loop(s)
	case *flat.Rows:
		k.rows(s)
	}
}

func target(name string, define, unused bool) string {
	switch {
	case unused:
		return "_ ="
	case define:
		return name + " :="
	}
	return name + " ="
}

func (k *kernel) bound(e flat.Expr) string {
	if e == nil {
		return ""
	}
	return k.expr(e)
}

func (k *kernel) branch(s *flat.If) {
	if len(s.Then) == 0 {
		k.printf("if %s {", k.not(s.Cond))
	} else if k.printf("if %s {", k.expr(s.Cond)); len(s.Else) > 0 {
		k.statements(s.Then)
		k.printf("} else {")
	} else {
		k.statements(s.Then)
	}
	k.statements(s.Else)
	k.printf("}")
}

func (k *kernel) block(s *flat.Block) {
	k.printf("%s:", s.Label.Name)
	if loop, ok := s.Body[0].(*flat.Loop); ok && len(s.Body) == 1 {
		k.loop(loop)
		return
	}
	k.printf("switch {\ndefault:")
	k.statements(s.Body)
	k.printf("}")
}

func (k *kernel) loop(s *flat.Loop) {
	c, constant := s.Cond.(flat.Const)
	if always := constant && c.Bits == 1; len(s.Test) == 0 && !always {
		k.printf("for %s {", k.expr(s.Cond))
	} else if k.printf("for {"); always {
		k.statements(s.Test)
	} else {
		k.statements(s.Test)
		k.printf("if %s {\nbreak\n}", k.not(s.Cond))
	}
	k.statements(s.Body)
	k.statements(s.Post)
	k.printf("}")
}

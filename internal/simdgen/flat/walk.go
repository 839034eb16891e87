package flat

import (
	"iter"
	"slices"
)

// children returns the lists of statements in s, in the order that they run.
func children(s Stmt) []*[]Stmt {
	switch s := s.(type) {
	case *If:
		return []*[]Stmt{&s.Then, &s.Else}
	case *Block:
		return []*[]Stmt{&s.Body}
	case *Loop:
		return []*[]Stmt{&s.Test, &s.Body, &s.Post}
	case *Rows:
		return []*[]Stmt{&s.Body}
	}
	return nil
}

// All yields the statements of list, each before those inside it.
func All(list ...Stmt) iter.Seq[Stmt] {
	return func(yield func(Stmt) bool) { walk(list, yield) }
}

func walk(list []Stmt, yield func(Stmt) bool) bool {
	for _, s := range list {
		if !yield(s) {
			return false
		}
		for _, child := range children(s) {
			if !walk(*child, yield) {
				return false
			}
		}
	}
	return true
}

// Reads returns the expressions that s itself evaluates, with all their parts.
func Reads(s Stmt) []Expr {
	switch s := s.(type) {
	case *Assign:
		return Parts(s.Value)
	case *Store:
		return Parts(s.Value)
	case *Point:
		return Parts(s.Index)
	case *Reslice:
		return Parts(s.Low, s.High)
	case *Check:
		return Parts(s.Index)
	case *If:
		return Parts(s.Cond)
	case *Loop:
		return Parts(s.Cond)
	case *Rows:
		return Parts(s.From, s.To)
	}
	return nil
}

// Parts returns the expressions and all that they are made of.
func Parts(roots ...Expr) []Expr {
	parts := slices.DeleteFunc(slices.Clone(roots), func(e Expr) bool { return e == nil })
	for i := 0; i < len(parts); i++ {
		if a, ok := parts[i].(*Apply); ok {
			parts = append(parts, a.Args...)
		}
	}
	return parts
}

// Exits returns the labels of the blocks around list that it may leave.
func Exits(list ...Stmt) (labels []*Label) {
	inside := map[*Label]bool{}
	for s := range All(list...) {
		switch s := s.(type) {
		case *Block:
			inside[s.Label] = true
		case *Exit:
			if !inside[s.Label] && !slices.Contains(labels, s.Label) {
				labels = append(labels, s.Label)
			}
		}
	}
	return labels
}

// Ends reports whether control never runs off the end of list.
func Ends(list []Stmt) bool {
	if len(list) == 0 {
		return false
	}
	switch s := list[len(list)-1].(type) {
	case *Exit, *Panic:
		return true
	case *If:
		return Ends(s.Then) && Ends(s.Else)
	case *Block:
		return Ends(s.Body) && !slices.Contains(Exits(s.Body...), s.Label)
	case *Loop:
		c, constant := s.Cond.(Const)
		return constant && c.Bits == 1 || Ends(s.Test)
	}
	return false
}

// Uses reports whether s, or a statement in it, reaches memory through r.
func Uses(s Stmt, r *Ref) bool {
	t := newTidier()
	for s := range All(s) {
		t.markMemoryOf(s)
	}
	return t.refs[r]
}

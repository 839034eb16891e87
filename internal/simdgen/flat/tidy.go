package flat

import "slices"

// Tidy removes what has no effect: variables that nothing reads, empty branches,
// blocks that nothing leaves, and code that is never reached. Go would refuse some of it.
func Tidy(body []Stmt) []Stmt {
	for {
		t := newTidier()
		t.mark(body)
		if body = t.sweep(body); !t.changed {
			return body
		}
	}
}

// tidier holds what is used.
type tidier struct {
	vars     map[*Var]bool
	refs     map[*Ref]bool
	memories map[*Memory]bool
	labels   map[*Label]bool
	changed  bool
}

func newTidier() *tidier {
	return &tidier{vars: map[*Var]bool{}, refs: map[*Ref]bool{}, memories: map[*Memory]bool{}, labels: map[*Label]bool{}}
}

func (t *tidier) mark(body []Stmt) {
	var needed []Stmt
	assigns := map[*Var][]Stmt{}
	for s := range All(body...) {
		if a, ok := s.(*Assign); ok && !Panics(a.Value) {
			assigns[a.Var] = append(assigns[a.Var], s)
		} else {
			needed = append(needed, s)
		}
	}
	for i := 0; i < len(needed); i++ {
		if exit, ok := needed[i].(*Exit); ok {
			t.labels[exit.Label] = true
		}
		t.markMemoryOf(needed[i])
		for _, e := range Reads(needed[i]) {
			if v, ok := e.(*Var); ok {
				t.vars[v], needed = true, append(needed, assigns[v]...)
				delete(assigns, v)
			}
		}
	}
}

func (t *tidier) markMemoryOf(s Stmt) {
	switch s := s.(type) {
	case *Store:
		t.markRef(s.To.Ref)
	case *Point:
		t.markMemory(s.Ref.Of)
	case *Reslice:
		t.markMemory(s.From)
	}
	for _, e := range Reads(s) {
		switch e := e.(type) {
		case *Field:
			t.markRef(e.Ref)
		case Len:
			t.markMemory(e.Of)
		}
	}
}

func (t *tidier) markRef(r *Ref) {
	for ; r != nil; r = r.Via {
		if t.refs[r] = true; r.Of != nil {
			t.markMemory(r.Of)
		}
	}
}

func (t *tidier) markMemory(m *Memory) {
	t.memories[m] = true
	t.markRef(m.Via)
}

func (t *tidier) sweep(list []Stmt) (kept []Stmt) {
	for i, s := range list {
		for _, child := range children(s) {
			*child = t.sweep(*child)
		}
		replacement := t.replace(s)
		t.changed = t.changed || len(replacement) != 1 || replacement[0] != s
		if kept = append(kept, replacement...); Ends(replacement) {
			t.changed = t.changed || i < len(list)-1
			break
		}
	}
	return kept
}

func (t *tidier) replace(s Stmt) []Stmt {
	switch s := s.(type) {
	case *Assign:
		switch {
		case Panics(s.Value) && !t.vars[s.Var]:
			s.Var = nil
		case !t.vars[s.Var] || s.Value == Expr(s.Var):
			return nil
		}
	case *Store:
		if from, ok := s.Value.(*Field); ok && from.Go == s.To.Go {
			return nil
		}
	case *Point:
		s.Unused = !t.refs[s.Ref]
	case *Copy:
		if !t.refs[s.Ref] {
			return nil
		}
	case *Reslice:
		s.Unused = !t.memories[s.To]
	case *If:
		if len(s.Then)+len(s.Else) == 0 {
			return nil
		}
	case *Loop:
		if Ends(s.Test) {
			return s.Test
		}
		if Ends(s.Body) && len(s.Post) > 0 {
			s.Post, t.changed = nil, true
		}
	case *Block:
		if s.Body = t.withoutLastExit(s.Body, s.Label); !t.labels[s.Label] {
			return s.Body
		}
	}
	return []Stmt{s}
}

// withoutLastExit drops the jumps to the end of list from where control gets there anyway.
func (t *tidier) withoutLastExit(list []Stmt, end *Label) []Stmt {
	// "if c { ...; exit }; rest" is "if c { ...; exit } else { rest }".
	for i, s := range list[:max(len(list)-1, 0)] {
		if branch, ok := s.(*If); ok && len(branch.Else) == 0 && endsIn(branch.Then, end) {
			branch.Else, list, t.changed = slices.Clone(list[i+1:]), list[:i+1], true
			break
		}
	}
	if endsIn(list, end) {
		t.changed = true
		return list[:len(list)-1]
	}
	if len(list) > 0 {
		switch last := list[len(list)-1].(type) {
		case *If:
			last.Then, last.Else = t.withoutLastExit(last.Then, end), t.withoutLastExit(last.Else, end)
		case *Block:
			last.Body = t.withoutLastExit(last.Body, end)
		}
	}
	return list
}

func endsIn(list []Stmt, label *Label) bool {
	if len(list) == 0 {
		return false
	}
	exit, ok := list[len(list)-1].(*Exit)
	return ok && exit.Label == label
}

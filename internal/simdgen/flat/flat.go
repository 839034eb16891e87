// Package flat is a kernel with its calls inlined and its structs taken apart: scalar
// code with Go's control flow. The Go twin is printed from it, and the vector code is
// compiled from it, so the two cannot read the source differently.
package flat

import (
	"fmt"
	"go/token"

	"github.com/basalt/basalt/internal/simdgen/num"
)

// Refusal says why a piece of source cannot be compiled, and what to write instead.
type Refusal struct {
	At            Site
	Cause, WayOut string
}

// Site is a place in the source, and the call in the kernel that led there, if any.
type Site struct{ Pos, Call token.Position }

func (r *Refusal) Error() string {
	text := fmt.Sprintf("%v: %s; %s", r.At.Pos, r.Cause, r.WayOut)
	if r.At.Call.IsValid() {
		text += fmt.Sprintf("\n\t%v: inlined from this call", r.At.Call)
	}
	return text
}

// Refuse unwinds to [Catch].
func Refuse(at Site, wayOut, cause string, args ...any) {
	panic(&Refusal{at, fmt.Sprintf(cause, args...), wayOut})
}

// Catch, when deferred, turns a refusal into an error.
func Catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case *Refusal:
		*err = r
	default:
		panic(r)
	}
}

// Expr is a value of one kind. An expression has no effect and cannot panic, except
// for an [Apply] that is the whole of an [Assign]: see [Panics].
type Expr interface{ Type() num.Kind }

type (
	// Const is a constant. If its value depends on the platform, Go says how to compute it.
	Const struct {
		num.Const
		Go string
	}

	// Var is a local variable.
	Var struct {
		Name   string // unique in the kernel
		Source string // what the source calls it, or the value that it is a part of
		Kind   num.Kind
		Fixed  bool // it is assigned only where it is defined
	}

	// Apply is an operation.
	Apply struct {
		Op   num.Op
		Kind num.Kind
		Args []Expr
	}

	// Field is a number in memory.
	Field struct {
		Ref    *Ref
		Offset int
		Kind   num.Kind
		Go     string
		Named  bool // its type is not Kind itself
	}

	// Len is the length of a slice.
	Len struct{ Of *Memory }
)

// Type implements Expr.
func (c Const) Type() num.Kind { return c.Kind }

// Type implements Expr.
func (v *Var) Type() num.Kind { return v.Kind }

// Type implements Expr.
func (a *Apply) Type() num.Kind { return a.Kind }

// Type implements Expr.
func (f *Field) Type() num.Kind { return f.Kind }

// Type implements Expr.
func (Len) Type() num.Kind { return num.Int }

// Panics reports whether e is a division or a shift that may panic.
func Panics(e Expr) bool {
	a, ok := e.(*Apply)
	if !ok || !a.Kind.Integer() {
		return false
	}
	c, constant := a.Args[len(a.Args)-1].(Const)
	switch a.Op {
	case num.Div, num.Rem:
		return !constant || c.Bits == 0
	case num.Shl, num.Shr:
		return a.Args[1].Type().Signed() && (!constant || int64(c.Bits) < 0)
	}
	return false
}

// Memory is a slice, or an array inside a [Ref].
type Memory struct {
	Go   string
	Size int  // of an element
	Via  *Ref // the array is in it, or the slice's header is
	// For an array:
	Array         bool
	Offset, Count int
}

// Ref is one value in memory: an element that a [Point] chose, a parameter or a package variable.
type Ref struct {
	Go      string
	Pointer bool // Go is a pointer to the value, not the value
	Via     *Ref // the pointer is in it
	Of      *Memory
	Copied  bool // a Copy defines it
}

// Label names a [Block].
type Label struct{ Name string }

// Stmt is a statement.
type Stmt interface{ stmt() }

type (
	// Assign sets a variable, or with none, evaluates for the sake of a panic.
	Assign struct {
		Var    *Var
		Value  Expr
		Define bool
		At     Site
	}

	// Store sets a number in memory.
	Store struct {
		To    *Field
		Value Expr
		At    Site
	}

	// Point defines Ref as element Index of Ref.Of, or panics.
	Point struct {
		Ref    *Ref
		Index  Expr
		Unused bool
		At     Site
	}

	// Copy defines Ref as a copy of a value that is too large for variables.
	Copy struct {
		Ref  *Ref
		From string // Go for the address of the value, which is in Ref.Via
	}

	// Reslice sets To to From[Low:High], or panics. Either bound may be nil.
	Reslice struct {
		To, From       *Memory
		Low, High      Expr
		Define, Unused bool
		At             Site
	}

	// Check panics unless Index suits an array of Count elements.
	Check struct {
		Index Expr
		Count int
	}

	// Panic panics.
	Panic struct {
		Message string
		At      Site
	}

	// If branches.
	If struct {
		Cond       Expr
		Then, Else []Stmt
		Steady     bool // nearly every row goes the same way
	}

	// Block is what an [Exit] leaves.
	Block struct {
		Label *Label
		Body  []Stmt
	}

	// Exit jumps to the end of a block: a break, a continue or a return.
	Exit struct{ Label *Label }

	// Loop runs Test, and while Cond holds, Body, Post and Test again.
	Loop struct {
		Test       []Stmt
		Cond       Expr
		Body, Post []Stmt
		At         Site
	}

	// Rows is the kernel's loop. From and To are evaluated once.
	Rows struct {
		Row      *Var
		From, To Expr
		Body     []Stmt
		At       Site
	}
)

func (*Assign) stmt()  {}
func (*Store) stmt()   {}
func (*Copy) stmt()    {}
func (*Point) stmt()   {}
func (*Reslice) stmt() {}
func (*Check) stmt()   {}
func (*Panic) stmt()   {}
func (*If) stmt()      {}
func (*Block) stmt()   {}
func (*Exit) stmt()    {}
func (*Loop) stmt()    {}
func (*Rows) stmt()    {}

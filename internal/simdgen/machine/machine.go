// Package machine collects instructions on unlimited registers, and prints them on
// real ones. While it collects, it shares equal computations and moves those that
// do not change out of loops. It knows no instruction set.
package machine

import (
	"fmt"
	"slices"
	"strings"
)

// Class is a kind of register.
type Class uint8

// The classes. A Slot is a vector's worth of the stack frame, and there are as many as needed.
const (
	Scalar Class = iota
	Vector
	Mask
	Slot
)

// Reg is a register that is set once, or a variable.
type Reg struct {
	Class Class
	Known bool // every lane holds Bits
	Bits  uint64
	Small bool // its 64-bit lanes are under 2³²

	id       int
	block    *block
	fixed    string
	variable bool
	spilled  bool // it lives in a slot
	brief    bool // it carries a spilled value to or from one instruction
}

// Address is Base + Index*Scale + Offset. Base may be a Slot, and Index may be nil.
type Address struct {
	Base, Index   *Reg
	Scale, Offset int
}

// Plus returns the address so many bytes on.
func (a Address) Plus(bytes int) Address {
	a.Offset += bytes
	return a
}

// Instr is one or more instructions, separated by "; ". In Text, {d} is the result
// and {0} is In[0]. A letter after either asks the target for a view of the register.
type Instr struct {
	Text   string
	In     []*Reg
	Tied   bool   // the result starts as In[0], which Text does not name
	Memory *Reg   // the input that may be in memory
	Swaps  bool   // In[0] and In[1] may change places
	Loads  bool   // it reads memory or makes an address, and is best left until it is needed
	Source string // it loads a whole register from this operand, in Text's notation

	out    *Reg
	effect bool
	copies bool // it is a move from In[0]
	closes *block
	block  *block
}

// block is the whole program, a loop, or code that may be jumped over.
type block struct {
	outer      *block
	depth      int
	loop, done bool
	code       []*Instr
	known      map[string]*Reg
	weight     float64
	start, end int // positions in the finished list
}

// Program is a list of instructions in the making.
type Program struct {
	current *block
	regs    int
	labels  *int
}

// NewProgram numbers its labels by a counter that the programs of a function share.
func NewProgram(labels *int) *Program {
	return &Program{current: &block{known: map[string]*Reg{}, weight: 1}, labels: labels}
}

func (p *Program) newReg(class Class, b *block) *Reg {
	p.regs++
	return &Reg{Class: class, id: p.regs, block: b}
}

// Fixed returns a real register that may change in each turn of the current loop.
func (p *Program) Fixed(name string) *Reg {
	r := p.newReg(Scalar, p.current)
	r.fixed = name
	return r
}

// depth is that of the innermost open block in which r may change.
func (r *Reg) depth() int {
	b := r.block
	for b.done {
		b = b.outer
	}
	return b.depth
}

// Invariant reports whether r is computed before any loop.
func (r *Reg) Invariant() bool { return r.depth() == 0 }

// Pure returns the result of an instruction that depends on its inputs alone and cannot fault.
func (p *Program) Pure(class Class, in Instr) *Reg {
	var key strings.Builder
	key.WriteString(in.Text)
	depth := 0
	for _, r := range in.In {
		fmt.Fprint(&key, " ", r.id)
		depth = max(depth, r.depth())
	}
	home := p.current
	for b := p.current; b != nil; b = b.outer {
		if r := b.known[key.String()]; r != nil {
			return r
		}
		if b.loop && b.depth > depth {
			home = b.outer
		}
	}
	home.known[key.String()] = p.define(home, class, in)
	return home.known[key.String()]
}

func (p *Program) define(b *block, class Class, in Instr) *Reg {
	in.In, in.out, in.block = slices.Clone(in.In), p.newReg(class, b), b
	b.code = append(b.code, &in)
	return in.out
}

// Here is Pure for an instruction that must stay where it is.
func (p *Program) Here(class Class, in Instr) *Reg { return p.define(p.current, class, in) }

// Copy returns a copy of r that is made here.
func (p *Program) Copy(r *Reg) *Reg { return p.Here(r.Class, Instr{In: []*Reg{r}, copies: true}) }

// Effect adds an instruction with no result.
func (p *Program) Effect(in Instr) {
	in.In, in.effect, in.block = slices.Clone(in.In), true, p.current
	p.current.code = append(p.current.code, &in)
}

// Variable returns a register that starts as first, and that [Program.Assign] can change.
func (p *Program) Variable(first *Reg) *Reg {
	v := p.Copy(first)
	v.variable = true
	return v
}

// Assign sets variables all at once. It leaves the flags alone.
func (p *Program) Assign(variables, values []*Reg) {
	values = slices.Clone(values)
	for i, value := range values {
		if value != variables[i] && slices.Contains(variables, value) {
			values[i] = p.Copy(value)
		}
	}
	for i, v := range variables {
		p.current.code = append(p.current.code, &Instr{In: values[i : i+1], out: v, copies: true, effect: true, closes: p.current, block: p.current})
	}
}

// NewLabel returns a name for a place to jump to.
func (p *Program) NewLabel(hint string) string {
	*p.labels++
	return fmt.Sprint(hint, *p.labels)
}

// Label puts a label here.
func (p *Program) Label(name string) { p.Effect(Instr{Text: name + ":"}) }

// OpenBranch starts code that may be jumped over.
func (p *Program) OpenBranch() { p.open(false, 0.5) }

// OpenLoop starts a loop that changes some variables.
func (p *Program) OpenLoop(variables []*Reg) {
	p.open(true, 8)
	for _, v := range variables {
		v.block = p.current
	}
}

func (p *Program) open(loop bool, often float64) {
	p.current = &block{outer: p.current, depth: p.current.depth + 1, loop: loop, known: map[string]*Reg{}, weight: p.current.weight * often}
}

// Close ends the innermost loop or branch.
func (p *Program) Close() {
	b := p.current
	b.done, b.outer.code, p.current = true, append(b.outer.code, b.code...), b.outer
}

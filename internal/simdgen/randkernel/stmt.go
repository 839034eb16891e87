package randkernel

import (
	"fmt"
	"slices"
	"strings"
)

// statements returns about n simple statements, some of them inside compound ones.
func (g *generator) statements(n int) string {
	var text strings.Builder
	for n > 0 {
		size := 1
		if n > 1 && g.chance(40) {
			size = g.between(2, min(n, 10))
			text.WriteString(g.compound(size - 1))
		} else {
			text.WriteString(g.simple())
		}
		text.WriteByte('\n')
		n -= size
	}
	return text.String()
}

// scoped calls write, and then ends the variables that it declared.
func (g *generator) scoped(write func() string) string {
	outer := len(g.vars)
	text := write()
	return text + g.endScope(outer)
}

// endScope drops all but the first variables. It uses the unread ones, so that they
// compile and so that a wrong value in them shows.
func (g *generator) endScope(outer int) string {
	ended := slices.Clone(g.vars[outer:])
	g.vars = g.vars[:outer]
	var text strings.Builder
	for _, v := range ended {
		if v.unread {
			text.WriteString(g.use(g.read(v, (*typ).isScalar, 0)) + "\n")
		}
	}
	return text.String()
}

// use folds a scalar into something that lasts longer.
func (g *generator) use(p place) string {
	v := g.target((*typ).isScalar)
	if v == nil {
		if c := g.findCarry(); c != nil {
			return c.update(g, g.convert(p.text, p.typ, c.typ))
		}
		return "_ = " + p.text
	}
	wanted := (*typ).isScalar
	if v.typ.has(p.typ.is) {
		wanted = p.typ.is
	}
	to := g.write(v, wanted, 0)
	e := g.convert(p.text, p.typ, to.typ)
	if to.typ.kind == boolean {
		return to.text + " = " + to.text + " != " + e
	}
	return to.text + " += " + bare(e)
}

// target returns a variable in which a wanted type can be written, or nil. It favours memory.
func (g *generator) target(wanted func(*typ) bool) *variable {
	ok := g.writable(wanted)
	if v := g.find(func(v *variable) bool { return ok(v) && v.from != nil }); v != nil && g.chance(70) {
		return v
	}
	return g.find(ok)
}

func (g *generator) simple() string {
	canWrite := g.exists(g.writable((*typ).isAny))
	return g.choose(
		option{25, g.declaration},
		option{when(canWrite, 45), func() string { return g.assignment(g.target((*typ).isAny)) }},
		option{when(canWrite, 8), g.tuple},
		option{when(g.findCarry() != nil, 25), g.carryUpdate},
		option{when(g.exists(g.addressable), 7), func() string {
			p := g.read(g.find(g.addressable), (*typ).isAny, g.IntN(2))
			v := g.declare(variable{name: g.local("p"), typ: p.typ, from: p.in.from, pointer: true, writable: p.in.writable, unread: true})
			return v.name + " := &" + p.text
		}},
		option{when(g.calls > 0, 12), g.callStatement},
		option{2, func() string {
			a, b := g.operands(uint64Type, g.depth-1)
			return g.define(call("bits.Mul64", a, b), uint64Type, uint64Type)
		}},
		option{when(g.maths, 6), func() string {
			t := g.scalar(func(t *typ) bool { return t.kind == float })
			return g.define(call("simd.SinCosOf", g.expr(t, g.depth-1)), t, t)
		}},
		option{2, func() string {
			t := g.scalar((*typ).isNumber)
			a, b := g.operands(t, g.depth-1)
			return g.define(call("ordered", a, b), t, t)
		}},
		option{when(g.risky, 6), func() string {
			t := g.scalar((*typ).isNumber)
			return fmt.Sprintf("if %s == %s {\npanic(\"constant\")\n}", g.expr(t, 1), pick(g, "0", "8", "37", g.constant(t)))
		}},
	)
}

// addressable selects rows, what pointers point to, and locals that may be written.
func (g *generator) addressable(v *variable) bool {
	return v.slice && g.hasRow && !v.isTable() || v.pointer || !v.slice && v.writable
}

func (g *generator) declaration() string {
	t := g.anyType(25)
	switch g.IntN(10) {
	case 0:
		return "var " + g.newLocal(t).name + " " + t.name
	case 1:
		e := g.operand(t, g.depth)
		return "var " + g.newLocal(t).name + " " + t.name + " = " + bare(e)
	}
	return g.define(g.expr(t, g.depth), t)
}

// define declares variables for the results of e.
func (g *generator) define(e string, types ...*typ) string {
	names, kept := make([]string, len(types)), g.IntN(len(types))
	for i, t := range types {
		if names[i] = "_"; i == kept || g.chance(80) {
			names[i] = g.newLocal(t).name
		}
	}
	return list(names...) + " := " + bare(e)
}

func (g *generator) assignment(v *variable) string {
	p := g.write(v, (*typ).isAny, g.depth)
	switch {
	case !p.typ.isNumber() || g.chance(50):
		return bare(p.text) + " = " + bare(g.operand(p.typ, g.depth))
	case g.chance(12):
		return p.text + pick(g, "++", "--")
	}
	op, right := g.operation(p.typ, g.depth)
	return either(bare(p.text)+" "+op+"= "+bare(right), p.text+" = "+arithmetic(p.typ, p.text, op, right))
}

// tuple assigns to several places at once. They may be the same.
func (g *generator) tuple() string {
	a := g.write(g.target((*typ).isAny), (*typ).isAny, 1)
	if g.chance(45) {
		b := g.write(g.target(a.typ.is), a.typ.is, 1)
		if g.chance(25) {
			return call("swap", "&"+a.text, "&"+b.text)
		}
		return list(a.text, b.text) + " = " + list(b.text, a.text)
	}
	places, values := []string{a.text}, []string{g.operand(a.typ, g.depth-1)}
	for range g.between(1, 2) {
		p := g.write(g.target((*typ).isAny), (*typ).isAny, 1)
		places, values = append(places, p.text), append(values, g.operand(p.typ, g.depth-1))
	}
	return list(places...) + " = " + list(values...)
}

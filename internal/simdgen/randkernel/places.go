package randkernel

import (
	"fmt"
	"slices"
)

// variable is something in scope that holds a value, or a slice of values.
type variable struct {
	name     string // may be an expression, such as s1[i+1] under its guard
	typ      *typ   // of the element, for slices and pointers
	from     *param // the memory that it refers to, if any
	slice    bool
	pointer  bool
	writable bool
	global   bool
	dull     bool // seldom worth reading
	unread   bool // a local that has yet to be read
}

// place is a variable or a part of one.
type place struct {
	text string
	typ  *typ
	in   *variable
}

func (g *generator) declare(v variable) *variable {
	g.vars = append(g.vars, &v)
	return &v
}

// newLocal declares a variable that must be read before its block ends.
func (g *generator) newLocal(t *typ) *variable {
	return g.declare(variable{name: g.local("v"), typ: t, writable: true, unread: true})
}

// find returns a wanted variable, or nil. It favours those that are unread.
func (g *generator) find(wanted func(*variable) bool) *variable {
	i := g.weighted(len(g.vars), func(i int) int {
		v := g.vars[i]
		return when(wanted(v), 1+when(!v.dull, 5)+when(v.unread, 12)+when(v.slice && g.hasRow, 10))
	})
	if i < 0 {
		return nil
	}
	return g.vars[i]
}

func (g *generator) exists(wanted func(*variable) bool) bool {
	return slices.ContainsFunc(g.vars, wanted)
}

// readable selects the variables from which a wanted type can be read here.
func (g *generator) readable(wanted func(*typ) bool) func(*variable) bool {
	return func(v *variable) bool { return v.typ.has(wanted) && (!v.slice || g.hasRow || v.isTable()) }
}

// writable selects the variables in which a wanted type can be written here.
func (g *generator) writable(wanted func(*typ) bool) func(*variable) bool {
	return func(v *variable) bool { return v.writable && v.typ.has(wanted) && (!v.slice || g.hasRow) }
}

func (v *variable) isTable() bool { return v.slice && v.from.role == roleTable }

// isInput reports whether v is a slice that may be read at any index.
func (v *variable) isInput() bool { return v.slice && !v.writable }

// read returns a wanted part of v.
func (g *generator) read(v *variable, wanted func(*typ) bool, depth int) place {
	v.unread = false
	return g.part(v, wanted, depth)
}

// write returns a wanted part of v, and notes that it is assigned to.
func (g *generator) write(v *variable, wanted func(*typ) bool, depth int) place {
	p := g.part(v, wanted, depth)
	if v.from != nil {
		v.from.written = true
		v.from.loose = v.from.loose || p.typ.padded
	}
	return p
}

func (g *generator) part(v *variable, wanted func(*typ) bool, depth int) place {
	p := place{v.name, v.typ, v}
	if v.slice {
		p.text += "[" + bare(g.sliceIndex(v, depth)) + "]"
	}
	for {
		parts := p.typ.parts
		i := g.weighted(len(parts), func(i int) int { return when(parts[i].has(wanted), 1) })
		switch {
		case i < 0 || wanted(p.typ) && g.chance(35):
			if v.pointer && p.text == v.name {
				p.text = "(*" + p.text + ")"
			}
			return p
		case p.typ.kind == structure:
			p.text += "." + fieldName(i)
		case depth > 0 && g.chance(45):
			p.text += "[" + bare(g.below(len(parts), depth-1)) + "]"
		default:
			p.text += fmt.Sprintf("[%d]", i)
		}
		p.typ = parts[i]
	}
}

// below returns an integer of any type that is from 0 to n-1, unless it is unguarded.
func (g *generator) below(n, depth int) string {
	t := g.scalar((*typ).isInteger)
	e := g.expr(t, depth)
	switch {
	case n > 4 && g.unguarded():
		return e
	case n&(n-1) == 0 && g.chance(70):
		return binary(e, "&", fmt.Sprint(n-1))
	case t.kind == unsigned:
		return pick(g, binary(e, "%", fmt.Sprint(n)), call("min", e, fmt.Sprint(n-1)))
	}
	return pick(g, binary(call("uint32", e), "%", fmt.Sprint(n)), call("max", call("min", e, fmt.Sprint(n-1)), "0"))
}

// sliceIndex returns an index into v, and asks the checker for enough elements.
func (g *generator) sliceIndex(v *variable, depth int) string {
	p, isRows := v.from, !v.isTable()
	if v.writable || isRows && g.chance(80) {
		return "i"
	}
	atLeast := func(n int) int {
		p.least = max(p.least, n)
		return n
	}
	ahead := func(k string, most int) string {
		p.extra = max(p.extra, most)
		return "i + " + k
	}
	return g.choose(
		option{2, func() string { return fmt.Sprint(atLeast(g.between(1, 4)) - 1) }},
		option{when(isRows && !p.leads, 4), func() string {
			k := g.between(1, 5)
			return ahead(fmt.Sprint(k), k)
		}},
		option{when(isRows && !p.leads && !g.isCall && g.hasParam(roleOffset), 8), func() string { return ahead("k", maxOffset) }},
		option{when(isRows, 1), func() string { return pick(g, "len("+v.name+")-1-i", "i/2", "max(i-1, 0)") }},
		option{when(isRows && g.risky, 1), func() string { return pick(g, "i+1", "i-1", "2*i") }},
		option{when(depth > 0, 4), func() string { return g.below(atLeast(g.between(2, tableRows)), depth-1) }},
		option{when(depth > 0, 4), func() string {
			atLeast(1)
			return call("uint", g.expr(g.scalar((*typ).isInteger), depth-1)) + " % uint(len(" + v.name + "))"
		}},
	)
}

// tableRows is as many rows as an index may ask of a table.
const tableRows = 8

// table declares a package-level array or slice.
func (g *generator) table() {
	v := variable{name: g.global("table"), global: true}
	elem := g.anyType(25)
	if v.slice = g.chance(40); v.slice {
		v.typ, v.from = elem, &param{role: roleTable}
		values := g.constants(slices.Repeat([]*typ{elem}, tableRows+g.IntN(3)))
		g.decls = append(g.decls, fmt.Sprintf("var %s = []%s%s\n", v.name, elem.name, values))
	} else {
		v.typ = g.aggregate(array, slices.Repeat([]*typ{elem}, pick(g, 2, 3, 4, 8, 9, 16, when(elem.isScalar(), 28)+5)))
		g.decls = append(g.decls, fmt.Sprintf("var %s = %s\n", v.name, g.constant(v.typ)))
	}
	g.declare(v)
}

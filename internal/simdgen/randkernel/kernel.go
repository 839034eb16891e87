package randkernel

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// The roles of parameters, as the checker names them.
const (
	roleValue   = "Value"
	roleRows    = "Rows"
	roleTable   = "Table"
	roleMask    = "Mask"
	rolePointer = "Pointer"
	roleCount   = "Count"
	roleOffset  = "Offset"

	maxOffset = 5 // check.MaxOffset
)

// param is a parameter of the kernel, with what becomes its check.Param.
type param struct {
	declaration    string
	role           string
	leads          bool // the loop runs over its length
	written, loose bool
	extra, least   int
}

func (g *generator) addParam(role, name, typeName string) *param {
	p := &param{declaration: name + " " + typeName, role: role}
	g.params = append(g.params, p)
	return p
}

func (g *generator) hasParam(role string) bool {
	return slices.ContainsFunc(g.params, func(p *param) bool { return p.role == role })
}

func (g *generator) inputs() string {
	var text strings.Builder
	for _, p := range g.params {
		fmt.Fprintf(&text, "{Role: check.%s, Leads: %t, Written: %t, Loose: %t, Extra: %d, Least: %d},\n", p.role, p.leads, p.written, p.loose, p.extra, p.least)
	}
	return fmt.Sprintf("check.Inputs{Risky: %t, Params: []check.Param{\n%s}}", g.risky, &text)
}

// plan is the size of a kernel.
type plan struct {
	statements int // in the loop, beside those that write its outputs
	live       int // locals that stay live throughout the loop's body, to force spills
	variety    int // the most types, slices and so on of each sort
}

func (g *generator) makePlan() (p plan) {
	switch size := g.IntN(100); {
	case size < 35:
		p, g.depth = plan{variety: 1}, g.between(1, 2)
	case size < 70:
		p, g.depth = plan{statements: g.between(1, 4), variety: 2}, g.between(1, 2)
	case size < 94:
		p, g.depth = plan{statements: g.between(4, 10), variety: 3}, g.between(1, 3)
	case size < 97:
		p, g.depth = plan{statements: g.between(15, 35), variety: 6}, 2
	default:
		p, g.depth = plan{statements: g.between(2, 10), live: g.between(16, 48), variety: 8}, 2
	}
	g.calls = g.IntN(min(p.variety, 4) + 1)
	g.risky, g.maths, g.dice = g.chance(15), g.chance(10), g.chance(6)
	return p
}

// makeParams declares the parameters and tables, and returns the slices with one element to a row.
func (g *generator) makeParams(variety, outputs int) (rows []*variable) {
	sometimes := func(percent int) int { return when(g.chance(percent), g.between(1, (variety+1)/2)) }
	for i := range max(outputs+g.between(when(g.chance(85), 1), variety), 1) {
		v := variable{name: g.local("s"), typ: g.anyType(65), slice: true, writable: i < outputs}
		if i > 0 && g.chance(25) {
			v.typ = pick(g, rows...).typ // so that they can overlap
		}
		v.from = g.addParam(roleRows, v.name, "[]"+v.typ.name)
		rows = append(rows, g.declare(v))
	}
	g.declare(variable{name: "len(" + pick(g, rows...).name + ")", typ: intType, dull: true})
	for range sometimes(10 * variety) {
		v := g.declare(variable{name: g.local("t"), typ: g.anyType(40), slice: true})
		v.from = g.addParam(roleTable, v.name, "[]"+v.typ.name)
	}
	for range sometimes(60) {
		v := g.declare(variable{name: g.local("u"), typ: g.anyType(25)})
		g.addParam(roleValue, v.name, v.typ.name)
	}
	for range when(len(g.aggregates) > 0, sometimes(20)) {
		v := g.declare(variable{name: g.local("q"), typ: g.anyType(100), pointer: true})
		v.from = g.addParam(rolePointer, v.name, "*"+v.typ.name)
	}
	for range sometimes(5 * variety) {
		g.table()
	}
	if g.chance(8) {
		g.addParam(roleMask, "mask", "[]uint64")
	}
	if g.chance(15) {
		g.addParam(roleOffset, "k", "int")
		g.declare(variable{name: "k", typ: intType, dull: true})
	}
	if g.dice {
		g.addParam(roleValue, "dice", "simd.Dice")
	}
	return rows
}

// kernel returns the function itself.
func (g *generator) kernel() string {
	p := g.makePlan()
	g.makeTypes(g.between(1, min(p.variety+1, 5)), g.between(when(g.chance(50), 1), min(p.variety, 4)))
	outputs := when(g.chance(88), g.between(1, p.variety))
	rows := g.makeParams(p.variety, outputs)
	results, carried := g.makeCarried(when(outputs == 0 || g.chance(10*p.variety), g.between(1, min(p.variety, 5))))
	named := g.chance(40)

	body := g.prologue(p, rows, results, named)
	body += g.mainLoop(p, rows, carried) + either("", "\ncheck.Done = true") + "\n"
	ending, heads := g.epilogue(p, results, named)

	g.Shuffle(len(g.params), func(i, j int) { g.params[i], g.params[j] = g.params[j], g.params[i] })
	params := make([]string, len(g.params))
	for i, p := range g.params {
		params[i] = p.declaration
	}
	head := either(fmt.Sprintf("//simd:kernel K%d\nfunc k", g.number), "func ref") + call(fmt.Sprint(g.number), params...)
	return head + " (" + list(heads...) + ") {\n" + body + ending + "}\n\n"
}

// prologue returns the statements before the loop. Their locals are read-only from then on.
func (g *generator) prologue(p plan, rows []*variable, results []result, named bool) (text string) {
	if g.chance(10) {
		values := make([]string, len(results))
		for i, r := range results {
			values[i] = g.constant(r.typ)
		}
		condition := fmt.Sprintf("len(%s) == %d", rows[0].name, pick(g, 0, 0, 8))
		if g.chance(40) {
			condition += " && " + g.condition(1)
		}
		text += "if " + condition + " {\nreturn " + list(values...) + "\n}\n"
	}
	if g.chance(12 * p.variety) {
		text += g.statements(g.between(1, p.variety))
	}
	for _, v := range g.vars {
		v.writable = v.writable && v.slice
	}
	for _, r := range results {
		switch {
		case g.chance(50):
			if !named {
				text += "var " + r.name + " " + r.typ.name + "\n"
			}
		case named:
			text += r.name + " = " + bare(g.operand(r.typ, 1)) + "\n"
		default:
			text += "var " + r.name + " " + r.typ.name + " = " + bare(g.operand(r.typ, 1)) + "\n"
		}
	}
	return text
}

func (g *generator) mainLoop(p plan, rows []*variable, carried []*carry) string {
	lead := pick(g, rows...)
	g.hasRow, g.carried = true, carried
	defer func() { g.hasRow, g.carried = false, nil }()
	loop := g.within(jump{canContinue: true}, func() string {
		return g.scoped(func() string {
			text := g.mainHead(lead) + " {\n" + either("", "check.Row = i\n")
			g.declare(variable{name: "i", typ: intType, dull: true})
			if g.hasParam(roleMask) && g.chance(60) {
				text += "if !" + maskBit + " {\ncontinue\n}\n"
			}

			// These locals are used again where the body ends.
			for range p.live {
				t := g.anyType(5)
				text += g.define(g.expr(t, 1), t) + "\n"
			}
			live := slices.Clone(g.vars[len(g.vars)-p.live:])
			text += g.statements(p.statements)
			for _, v := range rows {
				if v.writable && (!v.from.written || g.chance(30)) {
					text += g.assignment(v) + "\n"
				}
			}
			for _, c := range carried {
				if !strings.Contains(text, c.name) || g.chance(30) {
					text += c.random(g) + "\n"
				}
			}
			for _, v := range live {
				v.unread = true
			}
			return text
		}) + "}"
	})
	source, _ := split(loop)
	if !counterUse.MatchString(source[strings.Index(source, "{"):]) {
		loop = strings.TrimSuffix(loop, "}") + "_ = i\n}"
	}

	// Reslicing is left until it is known which slices are read ahead.
	for _, v := range rows {
		if v != lead && v.from.extra == 0 && v.from.least == 0 && g.chance(12) {
			loop = fmt.Sprintf("%[1]s = %[1]s[:len(%s)]\n", v.name, lead.name) + loop
			v.from.extra, v.from.least = lead.from.extra, lead.from.least
		}
	}
	return loop
}

const maskBit = "(mask[i/64]>>(i%64)&1 != 0)"

var counterUse = regexp.MustCompile(`\bi\b`)

// mainHead returns the loop's clause. The checker gives no extra rows to the slice that it ranges over.
func (g *generator) mainHead(lead *variable) string {
	end := "len(" + lead.name + ")"
	if g.chance(20) {
		end = "n"
		g.addParam(roleCount, "n", "int")
	} else {
		lead.from.leads = true
	}
	return g.choose(
		option{when(end != "n", 10), func() string { return "for i := range " + lead.name }},
		option{when(end != "n", 5), func() string { return "for i, " + g.newLocal(lead.typ).name + " := range " + lead.name }},
		option{1 + when(end == "n", 3), func() string { return "for i := range " + end }},
		option{4, func() string {
			from := pick(g, "0", "0", "1", "3")
			if g.hasParam(roleOffset) {
				from = "k"
			}
			return "for i := " + from + "; i < " + end + pick(g, "", "", "-1") + "; i++"
		}},
	)
}

// epilogue returns the statements after the loop, and the list of results.
func (g *generator) epilogue(p plan, results []result, named bool) (text string, heads []string) {
	var names []string
	for _, r := range results {
		g.declare(variable{name: r.name, typ: r.typ, writable: true})
		if names = append(names, r.name); named {
			heads = append(heads, r.name+" "+r.typ.name)
		} else {
			heads = append(heads, r.typ.name)
		}
	}
	if len(results) > 0 && g.chance(12*p.variety) {
		for _, v := range g.vars {
			v.writable = v.writable || v.pointer && v.from != nil && v.from.role == rolePointer && g.chance(50)
		}
		text += g.scoped(func() string { return g.statements(g.between(1, p.variety)) })
	}
	for _, v := range g.vars {
		if v.unread {
			text += g.use(g.read(v, (*typ).isScalar, 0)) + "\n"
		}
	}
	switch {
	case len(results) == 0:
	case named && g.chance(50):
		text += "return\n"
	default:
		text += "return " + list(names...) + "\n"
	}
	return text, heads
}

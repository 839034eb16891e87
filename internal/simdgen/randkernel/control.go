package randkernel

import (
	"fmt"
	"slices"
	"strings"
)

// jump is a loop or switch around the statement being written.
type jump struct {
	label                 string // set by the first jump that needs it
	canBreak, canContinue bool
}

// within labels the statement that write returns, if something in it names the label.
func (g *generator) within(j jump, write func() string) string {
	g.jumps = append(g.jumps, &j)
	text := write()
	g.jumps = g.jumps[:len(g.jumps)-1]
	if j.label != "" {
		return j.label + ":\n" + text
	}
	return text
}

// exit returns a break, continue or return statement, or nothing if none is possible.
func (g *generator) exit() string {
	if g.leave != nil && (len(g.jumps) == 0 || g.chance(30)) {
		return g.leave() + "\n"
	}
	if len(g.jumps) == 0 {
		return ""
	}
	i := g.IntN(len(g.jumps))
	j, inside := g.jumps[i], g.jumps[i+1:]
	word, hidden := "continue", slices.ContainsFunc(inside, func(j *jump) bool { return j.canContinue })
	if j.canBreak && (!j.canContinue || g.chance(50)) {
		word, hidden = "break", len(inside) > 0
	}
	if !hidden && g.chance(85) {
		return word + "\n"
	}
	if j.label == "" {
		j.label = g.local("label")
	}
	return word + " " + j.label + "\n"
}

// branch returns statements that may end in a jump.
func (g *generator) branch(n int) string {
	text := g.scoped(func() string { return g.statements(n) })
	if n == 0 || g.chance(20) {
		text += g.exit()
	}
	return text
}

func (g *generator) compound(n int) string {
	return g.choose(
		option{45, func() string { return g.ifElse(n) }},
		option{8, func() string {
			return "if " + g.test() + " {\n" + g.branch(0) + "}\n" + strings.TrimSpace(g.statements(n))
		}},
		option{10, func() string {
			guard, t, use := g.guard(g.depth - 1)
			return "if " + bare(guard) + " {\n" + g.scoped(func() string { return g.define(use(), t) + "\n" + g.statements(n-1) }) + "}"
		}},
		option{14, func() string { return g.within(jump{canBreak: true}, func() string { return g.switchOn(n) }) }},
		option{when(g.inner < 2 && (g.hasRow || g.isCall), 23), func() string { return g.innerLoop(n) }},
	)
}

func (g *generator) test() string { return bare(g.condition(g.depth - 1)) }

// initial returns the init statement of an if or switch, whose variable the caller must read.
func (g *generator) initial(t *typ) (statement, name string) {
	statement = g.define(g.expr(t, g.depth), t) + "; "
	v := g.vars[len(g.vars)-1]
	v.unread = false
	return statement, v.name
}

func (g *generator) ifElse(n int) string {
	return g.scoped(func() string {
		text := "if "
		if g.chance(20) {
			t := g.scalar((*typ).isNumber)
			statement, name := g.initial(t)
			text += statement + name + " " + g.comparison() + " " + g.operand(t, 1)
		} else {
			text += g.test()
		}
		first := g.between(1, n)
		text += " {\n" + g.branch(first) + "}"
		switch rest := n - first; {
		case rest > 0 && g.chance(30):
			text += " else " + g.ifElse(rest)
		case rest > 0 || g.chance(25):
			text += " else {\n" + g.branch(max(rest, 1)) + "}"
		}
		return text
	})
}

func (g *generator) switchOn(n int) string {
	return g.scoped(func() string {
		head, value := g.switchHead()
		cases := g.between(1, min(n+1, 4))
		byDefault := g.IntN(cases + 2)
		text := "switch " + head + " {\n"
		for i := range cases {
			if i == byDefault {
				text += "default:\n"
			} else {
				values := make([]string, pick(g, 1, 1, 1, 2, 3))
				for j := range values {
					values[j] = value()
				}
				text += "case " + list(values...) + ":\n"
			}
			size := g.between(when(g.chance(85), 1), max(n/cases, 1))
			switch {
			case i < cases-1 && g.chance(20):
				text += g.scoped(func() string { return g.statements(size) }) + "fallthrough\n"
			case g.chance(15):
				text += "if " + g.test() + " {\nbreak\n}\n" + g.branch(size)
			default:
				text += g.branch(size)
			}
		}
		return text + "}"
	})
}

// switchHead returns what follows the word switch, and a source of values for its cases.
func (g *generator) switchHead() (head string, value func() string) {
	if g.chance(35) {
		return "", g.test
	}
	t := g.scalar((*typ).isNumber)
	switch {
	case g.chance(20):
		statement, name := g.initial(t)
		head = statement + name
	case t.isInteger() && g.chance(50):
		head = g.expr(t, g.depth-1) + " & 7"
	default:
		head = bare(g.expr(t, g.depth-1))
	}
	constants := g.Perm(8)
	return head, func() string {
		if len(constants) == 0 || g.chance(15) {
			return g.expr(t, 1)
		}
		c := constants[0]
		constants = constants[1:]
		return fmt.Sprint(c)
	}
}

func (g *generator) innerLoop(n int) string {
	g.inner++
	defer func() { g.inner-- }()
	before, open := "", g.loopHead
	if g.chance(20) {
		before, open = g.whileHead()
	}
	return before + g.within(jump{canBreak: true, canContinue: true}, func() string {
		return g.scoped(func() string {
			head := open()
			if g.chance(30) {
				head += "if " + g.test() + " {\n" + g.branch(0) + "}\n"
			}
			return head + g.statements(n)
		}) + "}"
	})
}

// bound returns an integer of type t that is at most 9.
func (g *generator) bound(t *typ) string {
	if g.chance(25) {
		return call(t.name, fmt.Sprint(g.IntN(6)))
	}
	e := g.expr(t, g.depth-1)
	return pick(g, binary(e, "&", "3"), binary(e, "&", "7"), binary(e, "%", "5"), call("min", e, "9"))
}

// loopHead opens a loop that is sure to end, and declares its variables.
func (g *generator) loopHead() string {
	t := g.scalar((*typ).isInteger)
	if g.chance(50) {
		t = intType
	}
	counter := func(t *typ) string { return g.declare(variable{name: g.local("j"), typ: t, unread: true}).name }
	over := func(e string, elem *typ) string {
		switch g.IntN(3) {
		case 0:
			return fmt.Sprintf("for _, %s := range %s {\n", g.newLocal(elem).name, e)
		case 1:
			return fmt.Sprintf("for %s, %s := range %s {\n", counter(intType), g.newLocal(elem).name, e)
		}
		j := counter(intType)
		return fmt.Sprintf("for %s := range %s {\n%s := %s[%s]\n", j, e, g.newLocal(elem).name, e, j)
	}
	isRows := func(v *variable) bool { return v.isInput() && !v.isTable() }
	return g.choose(
		option{4, func() string {
			from, to := call(t.name, fmt.Sprint(g.IntN(2))), g.bound(t)
			return fmt.Sprintf("for %[1]s := %s; %[1]s %[3]s %s; %[1]s%[5]s {\n", counter(t), from, pick(g, "<", "<", "<="), to, pick(g, "++", "++", " += 2"))
		}},
		option{2, func() string {
			from := g.bound(t)
			return fmt.Sprintf("for %[1]s := %s; %[1]s > 0; %[1]s-- {\n", counter(t), bare(from))
		}},
		option{4, func() string {
			to := bare(g.bound(t))
			if g.chance(30) {
				return "for range " + to + " {\n"
			}
			return "for " + counter(t) + " := range " + to + " {\n"
		}},
		option{when(g.exists(g.readable((*typ).isArray)), 6), func() string {
			p := g.read(g.find(g.readable((*typ).isArray)), (*typ).isArray, 0)
			return over(p.text, p.typ.parts[0])
		}},
		option{when(g.exists((*variable).isTable), 8), func() string {
			v := g.find((*variable).isTable)
			return over(v.name, v.typ)
		}},
		option{when(g.hasRow && g.exists(isRows), 2), func() string {
			v, j := g.find(isRows), counter(intType)
			return fmt.Sprintf("for %[1]s := max(i-2, 0); %[1]s < min(i+3, len(%[2]s)); %[1]s++ {\n%[3]s := %[2]s[%[1]s]\n", j, v.name, g.newLocal(v.typ).name)
		}},
	)
}

// whileHead declares a counter, and returns a way to open a loop with only a condition, or none.
func (g *generator) whileHead() (before string, open func() string) {
	t := g.scalar((*typ).isInteger)
	from := bare(g.bound(t))
	j := g.declare(variable{name: g.local("j"), typ: t}).name
	return j + " := " + from + "\n", func() string {
		step := j + pick(g, "--\n", " /= 2\n")
		switch g.IntN(3) {
		case 0:
			return "for " + j + " > 0 {\n" + step
		case 1:
			return "for " + j + " > 0 && " + g.condition(1) + " {\n" + step
		}
		return "for {\nif " + j + " <= 0 {\nbreak\n}\n" + step
	}
}

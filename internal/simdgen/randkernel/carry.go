package randkernel

import (
	"fmt"
	"regexp"
)

// carry is a variable or field that the main loop updates in one form, and never reads.
type carry struct {
	name string
	typ  *typ
	form string // "+", "min", "max", "<", ">", "true", "||" or "&&"
}

func (g *generator) newCarry(name string, t *typ) *carry {
	if t.kind == boolean {
		return &carry{name, t, pick(g, "true", "||", "&&")}
	}
	return &carry{name, t, pick(g, "+", "+", "+", "+", "min", "max", "<", ">")}
}

// findCarry returns a carry that may be updated here, or nil.
func (g *generator) findCarry() *carry {
	i := g.weighted(len(g.carried), func(i int) int {
		c := g.carried[i]
		return when(g.inner == 0 || c.form != "+" || c.typ.kind != float, 1)
	})
	if i < 0 {
		return nil
	}
	return g.carried[i]
}

func (g *generator) carryUpdate() string { return g.findCarry().random(g) }

// random updates c with a new expression.
func (c *carry) random(g *generator) string {
	if c.form == "+" && c.typ.isInteger() && g.chance(30) {
		return c.name + pick(g, "++", "++", "--")
	}
	return c.update(g, g.expr(c.typ, g.depth))
}

func (c *carry) update(g *generator, e string) string {
	switch c.form {
	case "+":
		return c.name + pick(g, " += ", " += ", " -= ") + bare(e)
	case "min", "max":
		return c.name + " = " + call(c.form, c.name, e)
	case "<", ">":
		if g.chance(50) || mayLoop.MatchString(e) {
			return fmt.Sprintf("if %[1]s := %s; %[1]s %[3]s %s {\n%[4]s = %[1]s\n}", g.local("e"), bare(e), c.form, c.name)
		}
		return fmt.Sprintf("if %s %s %s {\n%[3]s = %[4]s\n}", e, c.form, c.name, bare(e))
	case "true":
		return "if " + bare(e) + " {\n" + c.name + " = true\n}"
	}
	if mayLoop.MatchString(e) {
		return fmt.Sprintf("{\n%[1]s := %s\n%s = %[3]s %s %[1]s\n}", g.local("e"), bare(e), c.name, c.form)
	}
	return c.name + " = " + c.name + " " + c.form + " " + e
}

// mayLoop matches the calls that cannot depend on a carried variable, since they may hold a loop.
var mayLoop = regexp.MustCompile(`\b(h\d+_\d+|total|Gamma|Poisson)\b`)

// result is a variable that the kernel returns.
type result struct {
	name string
	typ  *typ
}

// makeCarried returns n variables, of which some are structs, and the carries in them.
func (g *generator) makeCarried(n int) (results []result, carried []*carry) {
	for range n {
		r := result{g.local("c"), g.scalar((*typ).isAny)}
		if g.chance(10) {
			r.typ = boolType
		}
		if g.chance(80) {
			carried = append(carried, g.newCarry(r.name, r.typ))
		} else {
			fields := make([]*typ, g.between(1, 3))
			for i := range fields {
				fields[i] = g.scalar((*typ).isAny)
				carried = append(carried, g.newCarry(r.name+"."+fieldName(i), fields[i]))
			}
			r.typ = g.aggregate(structure, fields)
		}
		results = append(results, r)
	}
	return results, carried
}

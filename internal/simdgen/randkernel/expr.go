package randkernel

import (
	"fmt"
	"strings"
)

// expr returns an expression of type t that is not constant.
func (g *generator) expr(t *typ, depth int) string {
	switch {
	case depth <= 0 || g.chance(18):
		return g.leaf(t, depth)
	case g.chance(7):
		return g.callFor(t, depth-1)
	case t.kind == boolean:
		return g.convert(g.condition(depth-1), boolType, t)
	case t.kind == float:
		return g.floatExpr(t, depth-1)
	case t.isInteger():
		return g.integerExpr(t, depth-1)
	case g.chance(50):
		return g.leaf(t, depth)
	}
	return g.literal(t, depth-1)
}

// operand is like expr, but may be an untyped constant.
func (g *generator) operand(t *typ, depth int) string {
	if t.isScalar() && g.chance(22) {
		return g.constant(t)
	}
	return g.expr(t, depth)
}

// operands returns two operands, of which at most one is constant.
func (g *generator) operands(t *typ, depth int) (a, b string) {
	if a, b = g.expr(t, depth), g.operand(t, depth); g.chance(25) {
		return b, a
	}
	return a, b
}

// leaf reads a variable, and converts it if it must.
func (g *generator) leaf(t *typ, depth int) string {
	if v := g.find(g.readable(t.is)); v != nil && (!v.dull || g.chance(30)) {
		return g.read(v, t.is, depth).text
	}
	if !t.isScalar() {
		return g.literal(t, 0)
	}
	p := g.read(g.find(g.readable((*typ).isScalar)), (*typ).isScalar, depth)
	return g.convert(p.text, p.typ, t)
}

func (g *generator) literal(t *typ, depth int) string {
	var values []string
	keyed := g.chance(25) || t.size > 40
	for i, p := range t.parts {
		switch {
		case !keyed:
			values = append(values, g.operand(p, depth/2))
		case g.IntN(len(t.parts)) >= 2:
		case t.kind == array:
			values = append(values, fmt.Sprint(i, ": ", bare(g.operand(p, depth))))
		default:
			values = append(values, fieldName(i)+": "+bare(g.operand(p, depth)))
		}
	}
	return "(" + t.name + "{" + list(values...) + "})"
}

// convert turns a scalar into any other.
func (g *generator) convert(e string, from, to *typ) string {
	switch {
	case from == to:
		return e
	case from.kind == boolean && to.kind != boolean:
		return call("oneIf["+to.name+"]", g.convert(e, from, boolType))
	case from.kind != boolean && to.kind == boolean:
		return g.convert(binary(e, g.comparison(), fmt.Sprint(g.between(1, 5))), boolType, to)
	case from.kind == float && to.isInteger():
		return call(either(to.name, "saturate["+to.name+"]"), e)
	}
	return call(to.name, e)
}

func (g *generator) exprAs(from, to *typ, depth int) string {
	return g.convert(g.expr(from, depth), from, to)
}

func (g *generator) comparison() string { return pick(g, "<", "<", ">", ">", "<=", ">=", "==", "!=") }

// arithmetic applies an operator. The reference rounds a float product or quotient.
func arithmetic(t *typ, a, op, b string) string {
	if t.kind == float && (op == "*" || op == "/") {
		return either("", t.name) + binary(a, op, b)
	}
	return binary(a, op, b)
}

// operation returns an operator for numbers of type t, and its right operand.
func (g *generator) operation(t *typ, depth int) (op, right string) {
	if t.kind == float {
		op = pick(g, "+", "+", "-", "-", "*", "*", "*", "/")
	} else {
		op = pick(g, "+", "+", "-", "-", "*", "*", "&", "|", "^", "^", "&^", "<<", ">>", ">>", "/", "%")
	}
	switch op {
	case "/", "%":
		return op, g.divisor(t, depth)
	case "<<", ">>":
		return op, g.shiftCount(8*t.size, depth)
	}
	return op, g.operand(t, depth)
}

func (g *generator) divisor(t *typ, depth int) string {
	if g.chance(45) {
		return g.nonzero(t)
	}
	e := g.expr(t, depth)
	if t.kind == float || g.unguarded() {
		return e
	}
	return pick(g, binary(e, "|", "1"), binary(e, "|", "1"), call("max", e, "1"), call("nonzero", e))
}

func (g *generator) shiftCount(width, depth int) string {
	if g.chance(45) {
		return fmt.Sprint(pick(g, g.IntN(width), g.IntN(width), g.IntN(4), width-1, width, width+g.IntN(300)))
	}
	t := g.scalar((*typ).isInteger)
	e := g.expr(t, depth)
	switch {
	case t.kind == unsigned && g.chance(60), g.unguarded():
		return e
	case g.chance(30):
		return call("max", e, "0")
	}
	return binary(e, "&", fmt.Sprint(pick(g, 7, width-1, 2*width-1)))
}

// numberOptions lists what integers and floats have in common.
func (g *generator) numberOptions(t *typ, depth int) []option {
	return []option{
		{55, func() string {
			op, right := g.operation(t, depth)
			return arithmetic(t, g.expr(t, depth), op, right)
		}},
		{5, func() string {
			op, right := pick(g, "-", "/", "*"), g.expr(t, depth)
			if t.isInteger() {
				op = pick(g, "-", "/", "%", "&^", "<<", ">>")
				right = call("max", right, "1")
			}
			return arithmetic(t, call(t.name, g.constant(t)), op, right)
		}},
		{4, func() string { return "(" + pick(g, "-", "-", "-", "+") + g.expr(t, depth) + ")" }},
		{13, func() string {
			return g.exprAs(g.scalar(func(u *typ) bool { return u != t && u.isNumber() }), t, depth)
		}},
		{8, func() string {
			args := []string{g.expr(t, depth)}
			for range pick(g, 0, 1, 1, 1, 1, 2, 3) {
				args = append(args, g.operand(t, depth-1))
			}
			return call(pick(g, "min", "max"), args...)
		}},
		{when(g.dice && !g.isCall, 15), func() string { return g.roll(t, depth) }},
	}
}

func (g *generator) integerExpr(t *typ, depth int) string {
	word, floating := uint32Type, float32Type
	if t.size == 8 {
		word, floating = uint64Type, float64Type
	}
	width := fmt.Sprint(8 * word.size)
	return g.choose(append(g.numberOptions(t, depth),
		option{3, func() string { return "(^" + g.expr(t, depth) + ")" }},
		option{when(t.size >= 4, 3), func() string { return g.convert(call("bitsOf"+width, g.expr(floating, depth)), word, t) }},
		option{when(t.size >= 4, 4), func() string {
			count := fmt.Sprint(g.between(-70, 70))
			if g.chance(50) {
				count = g.exprAs(g.scalar((*typ).isInteger), intType, depth)
			}
			return g.convert(call("bits.RotateLeft"+width, g.exprAs(t, word, depth), count), word, t)
		}},
	)...)
}

func (g *generator) floatExpr(t *typ, depth int) string {
	word, floating := uint32Type, float32Type
	if t.size == 8 {
		word, floating = uint64Type, float64Type
	}
	return g.choose(append(g.numberOptions(t, depth),
		option{12, func() string {
			name := pick(g, "Sqrt", "Abs", "Floor", "Ceil", "Trunc")
			return g.convert(call("math."+name, g.exprAs(t, float64Type, depth)), float64Type, t)
		}},
		option{2, func() string {
			return g.convert(call(fmt.Sprintf("math.Float%dfrombits", 8*t.size), g.expr(word, depth)), floating, t)
		}},
		option{when(g.maths, 12), func() string { return call("simd."+pick(g, "ExpOf", "LogOf", "TanhOf"), g.expr(t, depth)) }},
		option{when(g.maths, 6), func() string {
			a, b := g.operands(t, depth)
			return call("simd."+pick(g, "PowOf", "Atan2Of"), a, b)
		}},
	)...)
}

// roll calls a method of the Dice.
func (g *generator) roll(t *typ, depth int) string {
	d, id := g.diceAndID(depth)
	argument := func() string {
		if g.chance(30) {
			return pick(g, "0", "0.25", "1", "3.5", "40")
		}
		e := g.exprAs(g.scalar((*typ).isNumber), float64Type, depth-1)
		if g.unguarded() {
			return e
		}
		return call("moderate", e)
	}
	methods := []string{"Uint64", "IntN"}
	if t.kind == float || g.chance(20) {
		methods = []string{"Float32", "Float64", "Normal32", "Normal", "Exponential", "LogNormal", "Gamma", "Poisson"}
	}
	method, result, args := pick(g, methods...), float64Type, []string{id}
	switch method {
	case "Uint64":
		result = uint64Type
	case "IntN":
		n := g.expr(intType, depth-1)
		if !g.unguarded() {
			n = call("max", n, "1")
		}
		result, args = intType, append(args, n)
	case "LogNormal":
		args = append(args, argument(), argument())
	case "Gamma", "Poisson":
		args = append(args, argument())
	}
	if strings.HasSuffix(method, "32") {
		result = float32Type
	}
	return g.convert(call(d+"."+method, args...), result, t)
}

func (g *generator) diceAndID(depth int) (dice, id string) {
	integer := func() string { return g.exprAs(g.scalar((*typ).isInteger), uint64Type, depth-1) }
	dice = g.choose(
		option{6, func() string { return "dice" }},
		option{1, func() string { return `dice.Named("name")` }},
		option{1, func() string { return "dice.Draw(3)" }},
		option{1, func() string { return call("dice.Draw", integer()) }},
	)
	if g.hasRow && g.chance(50) {
		return dice, "uint64(i)"
	}
	return dice, integer()
}

// condition returns an expression of type bool that is not constant.
func (g *generator) condition(depth int) string {
	isAggregate := func(t *typ) bool { return !t.isScalar() }
	return g.choose(
		option{50, func() string {
			a, b := g.operands(g.scalar((*typ).isNumber), depth)
			return binary(a, g.comparison(), b)
		}},
		option{8, func() string { return g.leaf(boolType, depth) }},
		option{when(depth > 0, 20), func() string {
			return binary(g.condition(depth-1), pick(g, "&&", "&&", "&&", "||", "||", "||", "==", "!="), g.condition(depth-1))
		}},
		option{when(depth > 0, 6), func() string { return "(!" + g.condition(depth-1) + ")" }},
		option{when(depth > 0, 10), func() string {
			guard, v, use := g.guard(depth - 1)
			e := g.convert(use(), v, boolType)
			return pick(g, binary(guard, "&&", e), binary("!"+guard, "||", e))
		}},
		option{when(g.exists(g.readable(isAggregate)), 6), func() string {
			p := g.read(g.find(g.readable(isAggregate)), isAggregate, depth)
			return binary(p.text, pick(g, "==", "!="), g.expr(p.typ, depth))
		}},
		option{when(g.hasRow && !g.isCall && g.hasParam(roleMask), 50), func() string { return maskBit }},
		option{when(g.dice && !g.isCall && depth > 0, 10), func() string {
			d, id := g.diceAndID(depth)
			return call(d+".Bernoulli", id, g.operand(float64Type, depth-1))
		}},
	)
}

// guard returns a condition, and a way to write a scalar that may panic unless it holds.
func (g *generator) guard(depth int) (condition string, t *typ, use func() string) {
	t = g.scalar((*typ).isInteger)
	element := func(v *variable, index string) {
		p := g.part(&variable{name: v.name + "[" + bare(index) + "]", typ: v.typ}, (*typ).isScalar, 0)
		t, use = p.typ, func() string { return p.text }
	}
	condition = g.choose(
		option{2, func() string {
			d := g.expr(t, depth)
			use = func() string { return binary(g.expr(t, depth), pick(g, "/", "%"), d) }
			return binary(d, "!=", "0")
		}},
		option{1, func() string {
			n := g.expr(t, depth)
			use = func() string { return binary(g.expr(t, depth), pick(g, "<<", ">>"), n) }
			return binary(n, ">=", "0")
		}},
		option{when(g.hasRow && g.exists((*variable).isInput), 6), func() string {
			v, k := g.find((*variable).isInput), pick(g, 1, 1, 2, 7, 17)
			if v.isTable() || g.chance(60) {
				element(v, fmt.Sprint("i+", k))
				return fmt.Sprintf("(i+%d < len(%s))", k, v.name)
			}
			element(v, fmt.Sprint("i-", k))
			return fmt.Sprintf("(i >= %d)", k)
		}},
		option{when(g.exists((*variable).isInput), 4), func() string {
			v, j := g.find((*variable).isInput), g.expr(t, depth)
			element(v, j)
			return binary(call("uint64", j), "<", "uint64(len("+v.name+"))")
		}},
	)
	return condition, t, use
}

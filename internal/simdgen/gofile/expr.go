package gofile

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/basalt/basalt/internal/simdgen/flat"
	"github.com/basalt/basalt/internal/simdgen/num"
)

// expr writes e so that it has its kind wherever it stands.
func (w *Writer) expr(e flat.Expr) string {
	switch e := e.(type) {
	case flat.Const:
		text, untyped := w.constant(e)
		if !untyped || e.Kind == num.Bool {
			return text
		}
		return fmt.Sprintf("%v(%s)", e.Kind, text)
	case *flat.Var:
		return e.Name
	case *flat.Field:
		if e.Named {
			return fmt.Sprintf("%v(%s)", e.Kind, e.Go)
		}
		return e.Go
	case flat.Len:
		return "len(" + e.Of.Go + ")"
	}
	return w.apply(e.(*flat.Apply))
}

// loose is expr for a place that gives a constant its type.
func (w *Writer) loose(e flat.Expr) string {
	if c, ok := e.(flat.Const); ok {
		text, _ := w.constant(c)
		return text
	}
	return w.expr(e)
}

func (w *Writer) constant(c flat.Const) (text string, untyped bool) {
	switch x := c.Kind.ToFloat(c.Bits); {
	case c.Go != "":
		return c.Go, false
	case c.Kind == num.Bool:
		return strconv.FormatBool(c.Bits == 1), true
	case c.Kind.Signed():
		return strconv.FormatInt(int64(c.Bits), 10), true
	case c.Kind.Unsigned() && c.Bits > math.MaxUint16:
		return fmt.Sprintf("%#x", c.Bits), true
	case c.Kind.Unsigned():
		return strconv.FormatUint(c.Bits, 10), true
	case math.IsNaN(x) || math.IsInf(x, 0) || c.Bits == c.Kind.SignBit():
		return fmt.Sprintf("%s.Float%dfrombits(%#x)", w.math(), c.Kind.Width(), c.Bits), false
	default:
		return strconv.FormatFloat(x, 'g', -1, c.Kind.Width()), true
	}
}

func (w *Writer) math() string { return w.names.Import("math", "math") }

// rounds reports whether e must be converted, which is what stops the compiler from fusing it with a sum.
func rounds(e *flat.Apply) bool { return e.Kind.Float() && (e.Op == num.Mul || e.Op == num.Div) }

// operand is write, in brackets if e is an operator.
func operand(e flat.Expr, write func(flat.Expr) string) string {
	if a, ok := e.(*flat.Apply); ok && (len(a.Op) <= 2 && !rounds(a) || a.Op == num.Neg || a.Op == num.Not) {
		return "(" + write(e) + ")"
	}
	return write(e)
}

func (w *Writer) apply(e *flat.Apply) string {
	x, y := e.Args[0], e.Args[len(e.Args)-1]
	switch e.Op {
	case num.Neg:
		return "-" + operand(x, w.expr)
	case num.Not:
		return w.not(x)
	case num.Min, num.Max:
		return fmt.Sprintf("%s(%s, %s)", e.Op, w.loose(x), w.loose(y))
	case num.Sqrt, num.Abs, num.Floor, num.Ceil, num.Trunc:
		return fmt.Sprintf("%s.%s(%s)", w.math(), e.Op, w.expr(x))
	case num.MulHigh:
		return fmt.Sprintf("%s(%s, %s)", w.mulHigh(), w.loose(x), w.loose(y))
	case num.Rotate:
		return fmt.Sprintf("%s.RotateLeft%d(%s, %s)", w.names.Import("math/bits", "bits"), e.Kind.Width(), w.loose(x), w.loose(y))
	case num.Bitcast:
		return fmt.Sprintf("%s.Float%d%s(%s)", w.math(), e.Kind.Width(), map[bool]string{false: "bits", true: "frombits"}[e.Kind.Float()], w.expr(x))
	case num.Convert:
		if x.Type().Float() && e.Kind.Integer() {
			return fmt.Sprintf("%s(float64(%s))", w.saturate(e.Kind), w.expr(x))
		}
		return fmt.Sprintf("%v(%s)", e.Kind, w.expr(x))
	case num.Shl, num.Shr:
		return fmt.Sprintf("%s %s %s", operand(x, w.expr), e.Op, operand(y, w.loose))
	}
	if e.Kind == num.Bool && !e.Op.Compares() {
		return strings.Join(w.conditions(e.Op, e, map[string]int{}), fmt.Sprintf(" %s%[1]s ", e.Op))
	}
	text := w.binary(x, string(e.Op), y)
	if rounds(e) {
		return fmt.Sprintf("%v(%s)", e.Kind, text)
	}
	return text
}

func (w *Writer) binary(x flat.Expr, op string, y flat.Expr) string {
	return fmt.Sprintf("%s %s %s", operand(x, w.loose), op, operand(y, w.loose))
}

func (w *Writer) not(x flat.Expr) string {
	switch a, ok := x.(*flat.Apply); {
	case x.Type() != num.Bool:
		return "^" + operand(x, w.expr)
	case ok && a.Op == num.Eq:
		return w.binary(a.Args[0], "!=", a.Args[1])
	}
	return "!" + operand(x, w.expr)
}

// conditions writes the operands of a run of && or ||. Inlining can make two of them test
// the same thing, which go vet reports unless they are spelled differently.
func (w *Writer) conditions(op num.Op, e flat.Expr, seen map[string]int) []string {
	a, ok := e.(*flat.Apply)
	if ok && a.Op == op {
		return append(w.conditions(op, a.Args[0], seen), w.conditions(op, a.Args[1], seen)...)
	}
	text := operand(e, w.expr)
	subject := text
	if ok && a.Op == num.Not {
		a, ok = a.Args[0].(*flat.Apply)
	}
	if ok && a.Op == num.Eq {
		if _, constant := a.Args[0].(flat.Const); constant {
			subject = "=" + w.expr(a.Args[1])
		} else if _, constant := a.Args[1].(flat.Const); constant {
			subject = "=" + w.expr(a.Args[0])
		}
	}
	seen[subject]++
	return []string{strings.Repeat("bool(", seen[subject]-1) + text + strings.Repeat(")", seen[subject]-1)}
}

// helper declares a function once, and returns its name.
func (w *Writer) helper(hint, definition string) string {
	if w.helpers[hint] == "" {
		w.helpers[hint] = w.names.Global(hint)
		w.shared.printf("func %s%s\n", w.helpers[hint], definition)
	}
	return w.helpers[hint]
}

func (w *Writer) mulHigh() string {
	return w.helper("simdMulHigh", "(x, y uint64) uint64 {\nx, _ = "+w.names.Import("math/bits", "bits")+".Mul64(x, y)\nreturn x\n}")
}

func (w *Writer) saturate(kind num.Kind) string {
	limits := fmt.Sprintf("%v(0), ^%[1]v(0)", kind)
	if kind.Signed() {
		limits = fmt.Sprintf("^%v(^u%[1]v(0) >> 1), %[1]v(^u%[1]v(0) >> 1)", kind)
	}
	return w.helper("simdTo"+strings.ToUpper(kind.String()[:1])+kind.String()[1:], fmt.Sprintf(`(x float64) %v {
		const least, most = %s
		switch {
		case x > float64(least) && x < float64(most)+1:
			return %[1]v(x)
		case x > 0:
			return most
		case x < 0:
			return least
		}
		return 0
	}`, kind, limits))
}

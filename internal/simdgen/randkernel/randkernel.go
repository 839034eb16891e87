// Package randkernel writes random kernels in the language that simdgen accepts.
// Its test compiles them and compares every path with a reference:
//
//	go test ./internal/simdgen/randkernel                          # a sample
//	go test ./internal/simdgen/randkernel -kernels 10000 -timeout 0 -v
//	go test ./internal/simdgen/randkernel -seed 7 -kernel 17 -keep /tmp/k17
//
// The reference is the same code, with products and quotients converted so that they
// cannot fuse, and with saturating conversions from floats to integers. It also tells
// the checker, which is in testdata/check, the row that it has reached.
//
// Two rules keep the code valid and its result defined. No expression is constant but
// a literal, so nothing overflows while compiling. No expression has a side effect: a
// call that writes through a pointer is a statement.
package randkernel

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Kernel is a random kernel. Its two forms declare the same types and helpers, so they
// belong in different packages, each with its form of [Shared].
type Kernel struct {
	Number    int
	Source    string // declarations; for number 17, the kernel is k17 and its output K17
	Reference string // the same with ref17
	Inputs    string // a literal of type check.Inputs
}

// New returns the kernel with the given seed and number.
func New(seed uint64, number int) Kernel {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, uint64(number))), number: number}
	text := g.kernel()
	source, reference := split(text + strings.Join(g.decls, "\n"))
	return Kernel{number, source, reference, g.inputs()}
}

// generator holds the state of one kernel in the making.
type generator struct {
	*rand.Rand
	function
	number int
	names  int
	decls  []string // types, tables and helpers

	scalars, aggregates []*typ
	params              []*param
	helpers             []helper // those that may be called again
	calls               int      // how many more helpers may be written
	depth               int      // of expressions

	risky bool // may leave out the guards against panics
	maths bool // may call the maths of simd
	dice  bool // has a Dice parameter
}

// function is the state that a helper does not share with its caller.
type function struct {
	vars    []*variable
	jumps   []*jump
	carried []*carry      // set inside the main loop
	leave   func() string // writes a return statement; set in helpers
	hasRow  bool          // i is the row number
	inner   int           // how many inner loops are around, the callers' included
	isCall  bool
}

// local returns a new name for use in a function.
func (g *generator) local(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

// global returns a new name for use in a package of many kernels.
func (g *generator) global(prefix string) string {
	return g.local(fmt.Sprint(prefix, g.number, "_"))
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) between(lo, hi int) int { return lo + g.IntN(hi-lo+1) }

// unguarded reports whether to leave out a guard against a panic.
func (g *generator) unguarded() bool { return g.risky && g.chance(30) }

func pick[T any](g *generator, from ...T) T { return from[g.IntN(len(from))] }

// option is one way to write a piece of code.
type option struct {
	weight int
	write  func() string
}

// when returns weight if ok, and otherwise 0.
func when(ok bool, weight int) int {
	if ok {
		return weight
	}
	return 0
}

// choose takes one option, by weight.
func (g *generator) choose(options ...option) string {
	return options[g.weighted(len(options), func(i int) int { return options[i].weight })].write()
}

// weighted returns a number under n, by weight, or -1 if all weights are 0.
func (g *generator) weighted(n int, weight func(int) int) int {
	chosen, total := -1, 0
	for i := range n {
		if w := weight(i); w > 0 {
			if total += w; g.IntN(total) < w {
				chosen = i
			}
		}
	}
	return chosen
}

// either marks text that differs between the source and the reference. Marks may nest.
func either(source, reference string) string { return "\x01" + source + "\x02" + reference + "\x03" }

// split resolves the marks of [either].
func split(text string) (source, reference string) {
	var forms [2]strings.Builder
	var hidden [2]int
	for _, c := range []byte(text) {
		switch c {
		case 1:
			hidden[1]++
		case 2:
			hidden[1]--
			hidden[0]++
		case 3:
			hidden[0]--
		default:
			for i := range forms {
				if hidden[i] == 0 {
					forms[i].WriteByte(c)
				}
			}
		}
	}
	return forms[0].String(), forms[1].String()
}

// bare drops the parentheses around a whole expression.
func bare(e string) string {
	open := 0
	for i, c := range []byte(e) {
		open += when(c == '(', 1) - when(c == ')', 1)
		if open == 0 {
			if i > 0 && i == len(e)-1 {
				return e[1:i]
			}
			break
		}
	}
	return e
}

func call(name string, args ...string) string { return name + "(" + list(args...) + ")" }

func list(items ...string) string {
	bared := make([]string, len(items))
	for i, item := range items {
		bared[i] = bare(item)
	}
	return strings.Join(bared, ", ")
}

func binary(a, op, b string) string { return "(" + a + " " + op + " " + b + ")" }

package randkernel

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

type kind int

const (
	boolean kind = iota
	signed
	unsigned
	float
	structure
	array
)

// typ is a Go type, laid out for a 64-bit platform. Equal pointers mean equal types.
type typ struct {
	name        string
	kind        kind
	size, align int
	parts       []*typ // fields or elements
	padded      bool
	declared    bool // by the kernel, so it can have methods
}

func basic(name string, k kind, size int) *typ {
	return &typ{name: name, kind: k, size: size, align: size}
}

var (
	boolType    = basic("bool", boolean, 1)
	intType     = basic("int", signed, 8)
	uint32Type  = basic("uint32", unsigned, 4)
	uint64Type  = basic("uint64", unsigned, 8)
	float32Type = basic("float32", float, 4)
	float64Type = basic("float64", float, 8)

	// basics lists the commonest types several times.
	basics = []*typ{
		boolType, intType, uint32Type, uint64Type,
		float32Type, float32Type, float32Type, float64Type, float64Type,
		basic("int8", signed, 1), basic("int16", signed, 2), basic("int32", signed, 4), basic("int64", signed, 8),
		basic("uint8", unsigned, 1), basic("uint16", unsigned, 2), basic("uint", unsigned, 8), basic("uintptr", unsigned, 8),
	}
)

func (t *typ) isScalar() bool  { return t.kind < structure }
func (t *typ) isInteger() bool { return t.kind == signed || t.kind == unsigned }
func (t *typ) isNumber() bool  { return t.isInteger() || t.kind == float }
func (t *typ) isArray() bool   { return t.kind == array }
func (t *typ) isAny() bool     { return true }
func (t *typ) is(u *typ) bool  { return t == u }

// has reports whether t, or a part of it at any depth, is wanted.
func (t *typ) has(wanted func(*typ) bool) bool {
	return wanted(t) || slices.ContainsFunc(t.parts, func(p *typ) bool { return p.has(wanted) })
}

func fieldName(i int) string { return string(rune('A' + i)) }

// makeTypes chooses the few types that a kernel mostly uses.
func (g *generator) makeTypes(scalars, aggregates int) {
	for len(g.scalars) < scalars || !slices.ContainsFunc(g.scalars, (*typ).isNumber) {
		t := pick(g, basics...)
		if g.chance(12) {
			t = g.declareType(*t, t.name)
		}
		g.scalars = append(g.scalars, t)
	}
	for len(g.aggregates) < aggregates {
		parts := make([]*typ, pick(g, 1, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7, g.between(8, 16)))
		k, uniform := pick(g, structure, structure, array), g.chance(25)
		for i := range parts {
			switch {
			case i > 0 && (k == array || uniform):
				parts[i] = parts[0]
			case g.chance(15):
				parts[i] = pick(g, basics...)
			default:
				parts[i] = g.anyType(25)
			}
		}
		if layOut(k, parts).size <= 112 {
			g.aggregates = append(g.aggregates, g.aggregate(k, parts))
		}
	}
}

func layOut(k kind, parts []*typ) typ {
	t, filled := typ{kind: k, parts: parts, align: 1}, 0
	for _, p := range parts {
		t.size = (t.size+p.align-1)&-p.align + p.size
		t.align, t.padded = max(t.align, p.align), t.padded || p.padded
		filled += p.size
	}
	t.size = (t.size + t.align - 1) & -t.align
	t.padded = t.padded || filled < t.size
	return t
}

func (g *generator) aggregate(k kind, parts []*typ) *typ {
	t := layOut(k, parts)
	if k == array {
		if t.name = fmt.Sprintf("[%d]%s", len(parts), parts[0].name); g.chance(60) {
			return &t
		}
		return g.declareType(t, t.name)
	}
	var fields strings.Builder
	for i, p := range parts {
		fmt.Fprintln(&fields, fieldName(i), p.name)
	}
	return g.declareType(t, "struct {\n"+fields.String()+"}")
}

func (g *generator) declareType(t typ, underlying string) *typ {
	t.name, t.declared = g.global("T"), true
	g.decls = append(g.decls, "type "+t.name+" "+underlying+"\n")
	return &t
}

// anyType returns one of the kernel's types: an aggregate with the given chance.
func (g *generator) anyType(percent int) *typ {
	if len(g.aggregates) > 0 && g.chance(percent) {
		return pick(g, g.aggregates...)
	}
	return pick(g, g.scalars...)
}

// scalar returns a wanted scalar type, most often one of the kernel's.
func (g *generator) scalar(wanted func(*typ) bool) *typ {
	if i := g.weighted(len(g.scalars), func(i int) int { return when(wanted(g.scalars[i]), 1) }); i >= 0 && g.chance(88) {
		return g.scalars[i]
	}
	return basics[g.weighted(len(basics), func(i int) int { return when(wanted(basics[i]), 1) })]
}

// constant returns a literal that can be assigned to t.
func (g *generator) constant(t *typ) string {
	switch t.kind {
	case boolean:
		return pick(g, "true", "false")
	case float:
		switch {
		case g.chance(85):
			return pick(g, "0", "1", "-1", "2", "3", "4", "0.5", "-2.5", "0.1", "1e-3", "7.25", "100")
		case t.size == 4:
			return pick(g, "0x1p-149", "0x1p-126", "0x1p24", "0x1p31", "-0x1p63", "3.4e38")
		}
		return pick(g, "0x1p-1074", "0x1p-1022", "0x1p53", "-0x1p31", "0x1p64", "1.7e308")
	case signed, unsigned:
		n, excess := uint64(g.IntN(9)), 64-8*t.size
		if g.chance(35) {
			power := uint64(1) << g.IntN(8*t.size)
			n = pick(g, power, power-1, -power, -n, math.MaxUint64, 1<<63>>excess, math.MaxInt64>>excess, 10, 100, g.Uint64())
		}
		if t.kind == signed {
			return fmt.Sprint(int64(n) << excess >> excess)
		}
		return fmt.Sprint(n << excess >> excess)
	}
	return t.name + g.constants(t.parts)
}

func (g *generator) constants(types []*typ) string {
	values := make([]string, len(types))
	for i, t := range types {
		values[i] = g.constant(t)
	}
	return "{" + list(values...) + "}"
}

func (g *generator) nonzero(t *typ) string {
	for {
		if c := g.constant(t); c != "0" {
			return c
		}
	}
}

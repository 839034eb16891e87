package randkernel

import "strings"

// helper is a function or method with one result that takes only values.
type helper struct {
	name   string
	method bool
	params []*typ
	result *typ
}

func (h helper) call(args []string) string {
	if h.method {
		return call(strings.TrimPrefix(args[0], "&")+"."+h.name, args[1:]...)
	}
	return call(h.name, args...)
}

// callFor returns a call without side effects whose result has type t.
func (g *generator) callFor(t *typ, depth int) string {
	known := g.weighted(len(g.helpers), func(i int) int { return when(g.helpers[i].result == t, 1) })
	isTable := func(v *variable) bool { return v.isTable() && v.typ == t && !v.global }
	return g.choose(
		option{when(known >= 0, 8), func() string {
			h := g.helpers[known]
			args := make([]string, len(h.params))
			for i, p := range h.params {
				args[i] = g.expr(p, depth)
			}
			return h.call(args)
		}},
		option{when(g.calls > 0, 8), func() string { return g.newCall([]*typ{t}, false, depth) }},
		option{2, func() string { return call("choose", g.condition(depth), g.expr(t, depth), g.expr(t, depth)) }},
		option{when(t.isNumber(), 2), func() string {
			return call(pick(g, "lerp", "clamp"), g.expr(t, depth), g.operand(t, depth), g.operand(t, depth))
		}},
		option{when(t.isNumber(), 1), func() string {
			a, b := g.operands(t, depth)
			return "(pair[" + t.name + "]{" + list(a, b) + "}).norm()"
		}},
		option{when(t.isNumber() && g.exists(isTable), 4), func() string { return call("total", g.find(isTable).name) }},
	)
}

// callStatement calls a new helper that may write through its parameters.
func (g *generator) callStatement() string {
	results := make([]*typ, pick(g, 0, 0, 1, 2, 3))
	for i := range results {
		results[i] = g.anyType(20)
	}
	text := g.newCall(results, true, g.depth-1)
	if len(results) == 0 {
		return text
	}
	return g.define(text, results...)
}

// newCall chooses arguments, and writes a helper to suit them.
func (g *generator) newCall(results []*typ, mayWrite bool, depth int) string {
	g.calls--
	h := helper{name: g.global("h")}
	inside := function{inner: g.inner, isCall: true}
	var args, params []string
	add := func(arg, prefix string, v variable) {
		v.name = g.local("a")
		if len(args) == 0 {
			h.method = v.typ.declared && !v.slice && g.chance(70)
		}
		if prefix == "" {
			h.params = append(h.params, v.typ)
		}
		args, params, inside.vars = append(args, arg), append(params, v.name+" "+prefix+v.typ.name), append(inside.vars, &v)
	}
	if g.exists(g.addressable) && g.chance(15+when(mayWrite, 60)) {
		for range pick(g, 1, 1, 2) {
			p := g.read(g.find(g.addressable), (*typ).isAny, 0)
			add("&"+p.text, "*", variable{typ: p.typ, from: p.in.from, pointer: true, writable: mayWrite && p.in.writable})
		}
	}
	for range g.between(1, 3) {
		t := g.anyType(30)
		add(g.expr(t, depth), "", variable{typ: t, writable: true})
	}
	// A slice that the kernel writes may only be read at its row, so it goes only where it may be written.
	canPass := func(v *variable) bool {
		return v.slice && !v.global && (v.isTable() || g.hasRow) && (mayWrite || !v.writable)
	}
	if v := g.find(canPass); v != nil && g.chance(30) {
		add(v.name, "[]", *v)
		if inside.hasRow = !v.isTable(); inside.hasRow {
			args, params = append(args, "i"), append(params, "i int")
		}
	}
	for _, v := range g.vars {
		if v.global {
			inside.vars = append(inside.vars, v)
		}
	}

	head := "func " + call(h.name, params...)
	if h.method {
		head = "func (" + params[0] + ") " + call(h.name, params[1:]...)
	}
	caller := g.function
	g.function = inside
	body := g.helperBody(results)
	g.function = caller
	g.decls = append(g.decls, head+body)
	if len(results) == 1 && len(h.params) == len(args) {
		h.result = results[0]
		g.helpers = append(g.helpers, h)
	}
	return h.call(args)
}

// helperBody returns what follows a helper's parameters.
func (g *generator) helperBody(results []*typ) string {
	var names []string
	named, heads := g.chance(35), make([]string, len(results))
	for i, t := range results {
		if heads[i] = t.name; named {
			names = append(names, g.declare(variable{name: g.local("r"), typ: t, writable: true, dull: true}).name)
			heads[i] = names[i] + " " + t.name
		}
	}
	g.leave = func() string {
		if len(names) > 0 && g.chance(60) {
			i := g.IntN(len(names))
			return names[i] + " = " + bare(g.operand(results[i], g.depth)) + "\nreturn"
		}
		values := make([]string, len(results))
		for i, t := range results {
			values[i] = g.operand(t, g.depth)
		}
		return "return " + list(values...)
	}
	outer := len(g.vars)
	text := g.statements(pick(g, 0, 1, 2, 3, 5) + when(len(results) == 0, 1))
	last := g.leave()
	return " (" + list(heads...) + ") {\n" + text + g.endScope(outer) + last + "\n}\n"
}

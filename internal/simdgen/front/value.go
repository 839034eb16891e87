package front

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/basalt/basalt/internal/simdgen/flat"
	"github.com/basalt/basalt/internal/simdgen/num"
)

// parts returns the places of the leaves of p, which is not a choice.
func (f *flattener) parts(p place) (parts []place) {
	if f.count(p.typ) > maxNumbers {
		f.refuse("use a pointer to it", "a value of type %s has over %d numbers to copy", f.describe(p.typ), maxNumbers)
	}
	switch t := p.typ.Underlying().(type) {
	case *types.Struct:
		if p.ref != nil {
			f.assume("Sizeof", p.path, sizeOf(t))
		}
		for _, i := range fieldsOf(t) {
			parts = append(parts, f.parts(f.field(p, i))...)
		}
	case *types.Array:
		for i := 0; i < int(t.Len()) && f.count(t) > 0; i++ {
			parts = append(parts, f.parts(f.item(p, i))...)
		}
	default:
		return []place{p}
	}
	return parts
}

// load returns the leaves of p. A number among them is read where it is used: see [flattener.snapshot].
func (f *flattener) load(p place) (leaves []leaf) {
	if p.choices != nil {
		if !f.plain(p.typ) {
			f.refuse("index it by a constant", "an array with a variable index may hold only numbers")
		}
		result := f.declare(p.typ, f.zero(p.typ), "item")
		for _, c := range p.choices {
			f.emit(&flat.If{Cond: c.when, Then: f.capture(func() { f.store(result, f.load(c.place)) })})
		}
		return result.leaves
	}
	if p.ref == nil {
		return p.leaves
	}
	for _, part := range f.parts(p) {
		switch part.typ.Underlying().(type) {
		case *types.Slice:
			leaves = append(leaves, leaf{slice: f.memoryOf(part)})
		case *types.Pointer:
			target := f.follow(part)
			leaves = append(leaves, leaf{pointer: &target})
		default:
			leaves = append(leaves, leaf{number: f.fieldAt(part)})
		}
	}
	return leaves
}

func (f *flattener) fieldAt(p place) *flat.Field {
	_, named := types.Unalias(p.typ).(*types.Named)
	field := &flat.Field{Ref: p.ref, Offset: p.offset, Kind: f.kind(p.typ), Go: p.text, Named: named}
	f.check(&f.kernel.TypeChecks, fmt.Sprintf("_ = (*%v)(%s)", field.Kind, address(p.path)))
	return field
}

func (f *flattener) kind(t types.Type) num.Kind {
	kind, ok := kindOf(t)
	if !ok {
		f.refuse("use numbers, bools, and structs and arrays of them", "a kernel cannot hold a value of type %s here", f.describe(t))
	}
	return kind
}

// store sets p, leaf by leaf.
func (f *flattener) store(p place, value []leaf) {
	switch {
	case p.choices != nil:
		for _, c := range p.choices {
			f.emit(&flat.If{Cond: c.when, Then: f.capture(func() { f.store(c.place, value) })})
		}
	case p.ref != nil:
		for i, part := range f.parts(p) {
			f.emit(&flat.Store{To: f.fieldAt(part), Value: value[i].number, At: f.site()})
		}
	default:
		for i, to := range p.leaves {
			f.storeLeaf(to, value[i])
		}
	}
}

func (f *flattener) storeLeaf(to, from leaf) {
	switch v, isVariable := to.number.(*flat.Var); {
	case isVariable && !v.Fixed:
		f.emit(&flat.Assign{Var: v, Value: from.number, At: f.site()})
	case to.slice != nil && f.mayChange(to.slice):
		f.emit(&flat.Reslice{To: to.slice, From: from.slice, At: f.site()})
	case to.number != nil:
		f.refuse("pass it to the kernel, and return what changes", "a kernel cannot write to a package variable")
	default:
		f.refuse("declare a new variable for each value", "a pointer, a string, or a slice inside the loop can be set only where it is declared")
	}
}

func (f *flattener) zero(t types.Type) (leaves []leaf) {
	if f.count(t) > maxNumbers {
		f.refuse("pass it as a slice", "a value of type %s has over %d numbers", f.describe(t), maxNumbers)
	}
	for _, part := range f.parts(place{typ: t, leaves: make([]leaf, f.count(t))}) {
		if _, ok := kindOf(part.typ); ok {
			leaves = append(leaves, leaf{number: integer(f.kind(part.typ), 0)})
		} else {
			leaves = append(leaves, leaf{})
		}
	}
	return leaves
}

// defined refuses a value with a leaf that was left at zero but is not a number.
func (f *flattener) defined(t types.Type, leaves []leaf) []leaf {
	for i, part := range f.parts(place{typ: t, leaves: leaves}) {
		if leaves[i] == (leaf{}) && !isString(part.typ) {
			f.refuse("give it a value where it is declared, or use numbers", "a kernel cannot hold a nil or zero %s", f.describe(part.typ))
		}
	}
	return leaves
}

// fixed reports whether e can be evaluated again at no cost, with the same result.
func fixed(e flat.Expr) bool {
	v, ok := e.(*flat.Var)
	_, constant := e.(flat.Const)
	return constant || ok && v.Fixed
}

func (f *flattener) define(e flat.Expr, hint string, fixed bool) *flat.Var {
	v := &flat.Var{Name: f.Names.Local(hint), Source: hint, Kind: e.Type(), Fixed: fixed}
	f.emit(&flat.Assign{Var: v, Value: e, Define: true, At: f.site()})
	return v
}

// settle evaluates e now.
func (f *flattener) settle(e flat.Expr, hint string) flat.Expr {
	if fixed(e) {
		return e
	}
	return f.define(e, hint, true)
}

// variable hides a constant from the Go compiler, which would refuse what it does.
func (f *flattener) variable(e flat.Expr) flat.Expr {
	if _, constant := e.(flat.Const); constant {
		return f.define(e, "", true)
	}
	return e
}

// snapshot evaluates a value now, so that later assignments do not change it.
func (f *flattener) snapshot(value []leaf, hint string) []leaf {
	value = slices.Clone(value)
	for i, l := range value {
		if l.number != nil {
			value[i].number = f.settle(l.number, hint)
		} else if l.slice != nil && f.mayChange(l.slice) {
			value[i].slice = f.reslice(l.slice, nil, nil, hint)
		}
	}
	return value
}

// declare returns a variable that may be assigned again.
func (f *flattener) declare(t types.Type, value []leaf, hint string) place {
	value = slices.Clone(value)
	for i, l := range value {
		if l.number != nil {
			value[i].number = f.define(l.number, hint, false)
		} else if l.slice != nil && f.row == nil {
			value[i].slice = f.reslice(l.slice, nil, nil, hint)
			f.slices[value[i].slice].changes = true
		}
	}
	return place{typ: t, leaves: value}
}

func (f *flattener) reslice(from *flat.Memory, low, high flat.Expr, hint string) *flat.Memory {
	to := &flat.Memory{Go: f.Names.Local(hint), Size: from.Size}
	f.slices[to] = &slice{path: f.slices[from].path}
	f.emit(&flat.Reslice{To: to, From: from, Low: low, High: high, Define: true, At: f.site()})
	return to
}

// bind gives a newly declared variable its value.
func (f *flattener) bind(v types.Object, value place) {
	t := f.substitute(v.Type())
	switch {
	case is[*types.Interface](t):
		f.refuse("use a concrete type, or a type parameter", "%s is an interface", v.Name())
	case f.changes[v]:
		f.vars[v] = f.declare(t, f.load(value), v.Name())
	default:
		f.vars[v] = f.frozen(value, t, v.Name())
	}
}

// frozen returns a copy of p that nothing changes. A table stays in memory.
func (f *flattener) frozen(p place, t types.Type, hint string) place {
	if p.ref == nil || f.fitsRegisters(p.typ) || !is[*types.Struct](p.typ) && !is[*types.Array](p.typ) || f.indexed[p.ref] {
		return place{typ: t, leaves: f.snapshot(f.load(p), hint)}
	}
	ref := &flat.Ref{Go: f.Names.Local(hint), Pointer: true, Via: p.ref, Copied: true}
	f.emit(&flat.Copy{Ref: ref, From: address(p.text)})
	return place{typ: p.typ, ref: ref, text: "*" + ref.Go, path: p.path}
}

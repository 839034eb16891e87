package front

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/basalt/basalt/internal/simdgen/flat"
	"github.com/basalt/basalt/internal/simdgen/load"
	"github.com/basalt/basalt/internal/simdgen/num"
)

// leaf is a part of a value that has no parts. Only numbers exist when the kernel
// runs: what a pointer, a slice or a string refers to is known here.
type leaf struct {
	number  flat.Expr
	slice   *flat.Memory
	pointer *place
	text    string
}

// place is what an expression stands for: leaves, a place in memory, or one of several places.
type place struct {
	typ    types.Type
	leaves []leaf

	ref    *flat.Ref
	offset int
	text   string // Go for it
	path   string // Go for something of its type, from the kernel's parameters alone

	choices []choice // exactly one holds
}

type choice struct {
	when flat.Expr
	place
}

// slice is what the front end knows of a flat.Memory.
type slice struct {
	path    string
	changes bool // it is a variable that is assigned again
}

// mayChange is false inside the loop, where no slice can be assigned.
func (f *flattener) mayChange(m *flat.Memory) bool { return f.row == nil && f.slices[m].changes }

// element is an index of a slice, neither of which changes.
type element struct {
	of    *flat.Memory
	index flat.Expr
}

func number(t types.Type, e flat.Expr) place { return place{typ: t, leaves: []leaf{{number: e}}} }

// among applies a step to each choice of p.
func (f *flattener) among(p place, step func(place) place) (result place) {
	for _, c := range p.choices {
		next := step(c.place)
		result.typ, result.choices = next.typ, append(result.choices, choice{c.when, next})
	}
	return result
}

// field returns field i of a struct.
func (f *flattener) field(p place, i int) place {
	f.spend(1)
	s := p.typ.Underlying().(*types.Struct)
	v := s.Field(i)
	if p.choices != nil {
		return f.among(p, func(p place) place { return f.field(p, i) })
	}
	if p.ref == nil {
		start := 0
		for _, j := range fieldsOf(s) {
			if j < i {
				start += f.count(s.Field(j).Type())
			}
		}
		return place{typ: v.Type(), leaves: p.leaves[start : start+f.count(v.Type())]}
	}
	offset := int(load.Sizes.Offsetsof(slices.Collect(s.Fields()))[i])
	result := place{typ: v.Type(), ref: p.ref, offset: p.offset + offset, text: operand(p.text) + "." + v.Name(), path: operand(p.path) + "." + v.Name()}
	switch {
	case f.visible(v):
		f.assume("Offsetof", result.path, offset)
	case mirrored(p.typ):
		var fields []string
		for v := range s.Fields() {
			fields = append(fields, v.Name()+" "+v.Type().Underlying().String())
		}
		f.assume("Sizeof", p.path, sizeOf(p.typ))
		cast := func(text string) string {
			return fmt.Sprintf("(*struct{%s})(%s.Pointer(%s)).%s", strings.Join(fields, "; "), f.Names.Import("unsafe", "unsafe"), address(text), v.Name())
		}
		result.typ, result.text, result.path = v.Type().Underlying(), cast(p.text), cast(p.path)
	default:
		f.refuse("export the field, or move the kernel to that package", "%s has the unexported field %s of package %s", f.describe(p.typ), v.Name(), v.Pkg().Name())
	}
	return result
}

// operand is text before a selector or an index, where Go follows a pointer by itself.
func operand(text string) string { return strings.TrimPrefix(text, "*") }

func address(text string) string {
	if pointer, ok := strings.CutPrefix(text, "*"); ok {
		return pointer
	}
	return "&" + text
}

// item returns element i of an array.
func (f *flattener) item(p place, i int) place {
	f.spend(1)
	array := p.typ.Underlying().(*types.Array)
	if p.choices != nil {
		return f.among(p, func(p place) place { return f.item(p, i) })
	}
	if n := f.count(array.Elem()); p.ref == nil {
		return place{typ: array.Elem(), leaves: p.leaves[i*n : (i+1)*n]}
	}
	f.assumeArray(p)
	return place{typ: array.Elem(), ref: p.ref, offset: p.offset + i*sizeOf(array.Elem()), text: fmt.Sprintf("%s[%d]", operand(p.text), i), path: operand(p.path) + "[0]"}
}

// index returns an element of an array, a slice or a constant string.
func (f *flattener) index(p place, i flat.Expr) place {
	if is[*types.Pointer](p.typ) {
		p = f.follow(p)
	}
	c, constant := i.(flat.Const)
	array, ok := p.typ.Underlying().(*types.Array)
	switch {
	case isString(p.typ):
		text := f.load(p)[0].text
		if !constant || c.Bits >= uint64(len(text)) {
			f.refuse("use an array of bytes", "a string can be indexed only by a constant within it")
		}
		return number(typeOfKind(num.Uint8), integer(num.Uint8, uint64(text[c.Bits])))
	case !ok:
		return f.point(f.memoryOf(p), p.typ.Underlying().(*types.Slice).Elem(), i)
	case constant && c.Go == "" && c.Bits < uint64(array.Len()):
		return f.item(p, int(c.Bits))
	case p.choices != nil:
		i = f.settle(i, "index")
		return f.among(p, func(p place) place { return f.index(p, i) })
	case p.ref != nil && (!f.indexed[p.ref] || array.Len() > maxChoices || !f.atRow(p.ref)):
		return f.point(f.memoryOf(p), array.Elem(), i)
	case array.Len() > maxChoices || array.Len() == 0:
		f.refuse("pass it as a slice or by pointer", "a local array with a variable index may have 1 to %d elements, and this has %d", maxChoices, array.Len())
	}
	// The array is in registers, or in a row that will be.
	result := place{typ: array.Elem()}
	i = f.variable(f.settle(i, "index"))
	f.emit(&flat.Check{Index: i, Count: int(array.Len())})
	for k := range int(array.Len()) {
		if _, most := i.Type().Range(); uint64(k) <= most {
			result.choices = append(result.choices, choice{f.apply(num.Eq, num.Bool, i, integer(i.Type(), uint64(k))), f.item(p, k)})
		}
	}
	return result
}

func (f *flattener) atRow(ref *flat.Ref) bool {
	for s := f.scope; s != nil; s = s.outer {
		if s.refs[element{ref.Of, f.row}] == ref {
			return true
		}
	}
	return false
}

// point returns an element in memory.
func (f *flattener) point(m *flat.Memory, t types.Type, i flat.Expr) place {
	if f.row != nil && !f.plain(t) {
		f.refuse("keep the numbers in a slice of their own", "the loop indexes elements of type %s, which holds more than numbers", f.describe(t))
	}
	key, ref := element{m, i}, (*flat.Ref)(nil)
	for s := f.scope; s != nil && ref == nil; s = s.outer {
		ref = s.refs[key]
	}
	if ref == nil {
		ref = &flat.Ref{Go: f.Names.Local("at"), Pointer: true, Of: m}
		if fixed(i) && !f.mayChange(m) {
			f.scope.refs[key] = ref
		}
		if c, ok := i.(flat.Const); ok && (c.Bits > 1<<30 || m.Array) { // Go would refuse it as a constant
			i = f.variable(i)
		}
		f.indexed[ref] = f.row != nil
		f.emit(&flat.Point{Ref: ref, Index: i, At: f.site()})
	}
	result := place{typ: t, ref: ref, text: "*" + ref.Go, path: f.slices[m].path + "[0]"}
	f.assume("Sizeof", result.path, m.Size)
	return result
}

// memoryOf returns the elements of a slice, or of an array in memory.
func (f *flattener) memoryOf(p place) *flat.Memory {
	switch {
	case p.ref == nil && is[*types.Array](p.typ):
		f.refuse("index it directly, or pass a pointer to it", "a local array cannot be sliced")
	case p.ref == nil:
		return f.load(p)[0].slice
	}
	m := flat.Memory{Go: operand(p.text), Via: p.ref}
	if array, ok := p.typ.Underlying().(*types.Array); ok {
		m.Size, m.Array, m.Offset, m.Count = sizeOf(array.Elem()), true, p.offset, int(array.Len())
		f.assumeArray(p)
	} else if m.Size = sizeOf(p.typ.Underlying().(*types.Slice).Elem()); p.text[0] == '*' {
		m.Go = "(" + p.text + ")"
	}
	if f.memories[m] == nil {
		known := &slice{path: operand(p.path)}
		if !m.Array && p.path[0] == '*' {
			known.path = "(" + p.path + ")"
		}
		f.memories[m], f.slices[&m] = &m, known
	}
	return f.memories[m]
}

// follow returns what a pointer points to.
func (f *flattener) follow(p place) place {
	t := p.typ.Underlying().(*types.Pointer).Elem()
	if p.ref == nil {
		target := *f.load(p)[0].pointer
		if target.ref == nil {
			target.typ = t
		}
		return target
	}
	ref := flat.Ref{Go: p.text, Pointer: true, Via: p.ref}
	path := p.path
	if p.text[0] == '*' {
		ref.Go = "(" + p.text + ")"
	}
	if path[0] == '*' {
		path = "(" + path + ")"
	}
	if f.refs[ref] == nil {
		f.refs[ref] = &ref
	}
	return place{typ: t, ref: f.refs[ref], text: "*" + ref.Go, path: "*" + path}
}

// assume makes the generated file stop compiling when a size or an offset changes.
func (f *flattener) assume(function, path string, value int) {
	f.check(&f.kernel.LayoutChecks, fmt.Sprintf("_ = [1]int{}[%s.%s(%s)-%d]", f.Names.Import("unsafe", "unsafe"), function, path, value))
}

func (f *flattener) assumeArray(p place) {
	array := p.typ.Underlying().(*types.Array)
	f.check(&f.kernel.TypeChecks, fmt.Sprintf("_ = [1]int{}[len(%s)-%d]", p.path, array.Len()))
	if array.Len() > 0 {
		f.assume("Sizeof", operand(p.path)+"[0]", sizeOf(array.Elem()))
	}
}

func (f *flattener) check(list *[]string, line string) {
	if !f.checked[line] {
		f.checked[line], *list = true, append(*list, line)
	}
}

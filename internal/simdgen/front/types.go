package front

import (
	"go/types"
	"slices"
	"strings"

	"github.com/basalt/basalt/internal/simdgen/load"
	"github.com/basalt/basalt/internal/simdgen/num"
)

var kinds = map[types.BasicKind]num.Kind{
	types.Bool: num.Bool, types.Int8: num.Int8, types.Int16: num.Int16, types.Int32: num.Int32, types.Int64: num.Int64, types.Int: num.Int,
	types.Uint8: num.Uint8, types.Uint16: num.Uint16, types.Uint32: num.Uint32, types.Uint64: num.Uint64, types.Uint: num.Uint,
	types.Uintptr: num.Uintptr, types.Float32: num.Float32, types.Float64: num.Float64,
}

func kindOf(t types.Type) (num.Kind, bool) {
	basic, ok := types.Default(t).Underlying().(*types.Basic)
	if !ok {
		return 0, false
	}
	kind, ok := kinds[basic.Kind()]
	return kind, ok
}

func typeOfKind(kind num.Kind) types.Type { return types.Universe.Lookup(kind.String()).Type() }

func isString(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsString != 0
}

func is[T types.Type](t types.Type) bool {
	_, ok := t.Underlying().(T)
	return ok
}

// substitute replaces the type parameters in t by the arguments of this call.
func (f *frame) substitute(t types.Type) types.Type {
	if len(f.typeArgs) == 0 {
		return t
	}
	switch t := types.Unalias(t).(type) {
	case *types.TypeParam:
		return f.typeArgs[t]
	case *types.Pointer:
		return types.NewPointer(f.substitute(t.Elem()))
	case *types.Slice:
		return types.NewSlice(f.substitute(t.Elem()))
	case *types.Array:
		return types.NewArray(f.substitute(t.Elem()), t.Len())
	case *types.Struct:
		var fields []*types.Var
		for v := range t.Fields() {
			fields = append(fields, types.NewField(v.Pos(), v.Pkg(), v.Name(), f.substitute(v.Type()), v.Embedded()))
		}
		return types.NewStruct(fields, nil)
	case *types.Named:
		return f.substituteNamed(t)
	}
	return t
}

func (f *frame) substituteNamed(t *types.Named) types.Type {
	if t.TypeArgs().Len() > 0 {
		instance, _ := types.Instantiate(nil, t.Origin(), f.substituteAll(t.TypeArgs()), false) // only validation can fail
		return instance
	}
	if _, global := load.NameOf(t.Obj()); global || t.Obj().Pkg() == nil {
		return t
	}
	// A type declared inside a generic function may mention the function's parameters, and itself.
	if f.localTypes[t] == nil {
		f.localTypes[t] = types.NewNamed(types.NewTypeName(t.Obj().Pos(), t.Obj().Pkg(), t.Obj().Name(), nil), nil, nil)
		f.localTypes[t].SetUnderlying(f.substitute(t.Underlying()))
	}
	return f.localTypes[t]
}

func (f *frame) substituteAll(list *types.TypeList) (all []types.Type) {
	for t := range list.Types() {
		all = append(all, f.substitute(t))
	}
	return all
}

// fieldsOf leaves out blank fields, which are padding.
func fieldsOf(s *types.Struct) (indices []int) {
	for i := range s.NumFields() {
		if s.Field(i).Name() != "_" {
			indices = append(indices, i)
		}
	}
	return indices
}

// count returns how many leaves a value of type t has, or something over maxNumbers.
func (p *Package) count(t types.Type) int {
	n, known := p.sizes[t]
	if known {
		return n
	}
	switch t := t.Underlying().(type) {
	case *types.Struct:
		for _, i := range fieldsOf(t) {
			n += p.count(t.Field(i).Type())
		}
	case *types.Array:
		n = int(min(t.Len(), maxNumbers+1)) * p.count(t.Elem())
	default:
		n = 1
	}
	p.sizes[t] = min(n, maxNumbers+1)
	return p.sizes[t]
}

// every reports whether t, and each type that it is made of, passes a test.
func every(t types.Type, test func(types.Type) bool, seen map[types.Type]bool) bool {
	if seen[t] {
		return true
	}
	seen[t] = true
	switch u := t.Underlying().(type) {
	case *types.Struct:
		return test(t) && !slices.ContainsFunc(fieldsOf(u), func(i int) bool { return !every(u.Field(i).Type(), test, seen) })
	case *types.Array:
		return test(t) && every(u.Elem(), test, seen)
	}
	return test(t)
}

// plain reports whether t holds nothing but numbers.
func (f *flattener) plain(t types.Type) bool {
	return every(t, func(t types.Type) bool {
		_, number := kindOf(t)
		return number || is[*types.Struct](t) || is[*types.Array](t)
	}, map[types.Type]bool{})
}

// fitsRegisters reports whether a parameter can be copied into variables. Others are read where they are.
func (f *flattener) fitsRegisters(t types.Type) bool {
	return f.count(t) <= maxChoices && every(t, func(t types.Type) bool {
		switch u := t.Underlying().(type) {
		case *types.Struct:
			return mirrored(t) || !slices.ContainsFunc(fieldsOf(u), func(i int) bool { return !f.visible(u.Field(i)) })
		case *types.Slice:
			return true
		}
		_, number := kindOf(t)
		return number
	}, map[types.Type]bool{})
}

// visible reports whether the generated files can name an object.
func (f *flattener) visible(object types.Object) bool {
	return object.Exported() || object.Pkg() == nil || object.Pkg() == f.Program.Main.Types
}

// mirrored reports whether t is one of Basalt's structs of hidden numbers, which
// generated code reads through a struct of the same layout.
func mirrored(t types.Type) bool {
	s, ok := t.Underlying().(*types.Struct)
	return ok && !slices.ContainsFunc(slices.Collect(s.Fields()), func(v *types.Var) bool {
		_, number := kindOf(v.Type())
		return !number || v.Exported() || v.Pkg().Path() != load.Module+"/simd"
	})
}

// typeName is t as the generated files write it.
func (f *flattener) typeName(t types.Type) string {
	return types.TypeString(t, func(pkg *types.Package) string {
		if pkg == f.Program.Main.Types {
			return ""
		}
		return f.Names.Import(pkg.Path(), pkg.Name())
	})
}

// describe is t as a message writes it.
func (f *flattener) describe(t types.Type) string {
	return strings.TrimPrefix(types.TypeString(t, func(pkg *types.Package) string {
		if pkg == f.Program.Main.Types {
			return ""
		}
		return pkg.Name()
	}), "untyped ")
}

func sizeOf(t types.Type) int { return int(load.Sizes.Sizeof(t)) }

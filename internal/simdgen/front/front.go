// Package front finds the marked functions of a package and flattens them. It
// refuses what is outside the accepted language.
package front

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/basalt/basalt/internal/simdgen/flat"
	"github.com/basalt/basalt/internal/simdgen/load"
)

// The limits that stop a runaway. The manual states them.
const (
	maxSteps   = 200_000 // expressions and statements in a kernel, after inlining and unrolling
	maxDepth   = 64      // calls inside calls
	maxChoices = 64      // elements of a local array with a variable index, and turns of an unrolled loop
	maxNumbers = 1024    // in one value
)

// Package flattens the kernels of a program's main package.
type Package struct {
	Program *load.Program
	Names   *flat.Names

	// Relied has, by package, the names whose fingerprints must not change.
	Relied map[*load.Package][]string

	reached map[*load.Declaration]bool
	changed map[*load.Declaration]map[types.Object]bool
	sizes   map[types.Type]int
}

// New returns a Package with no kernel flattened yet.
func New(program *load.Program, names *flat.Names) *Package {
	return &Package{Program: program, Names: names, Relied: map[*load.Package][]string{}, reached: map[*load.Declaration]bool{},
		changed: map[*load.Declaration]map[types.Object]bool{}, sizes: map[types.Type]int{}}
}

// flattener holds the state of one kernel.
type flattener struct {
	*Package
	*frame
	kernel *flat.Kernel
	scope  *scope
	at     token.Pos // of the construct in hand
	steps  int
	row    *flat.Var // set inside the kernel's loop

	outside map[types.Object]place // package variables
	slices  map[*flat.Memory]*slice
	checked map[string]bool
	indexed map[*flat.Ref]bool // the elements that the loop has pointed to

	// These give one pointer for one thing, however often it is named.
	memories map[flat.Memory]*flat.Memory
	refs     map[flat.Ref]*flat.Ref
}

// scope collects the statements of one block of the output.
type scope struct {
	outer *scope
	list  []flat.Stmt
	refs  map[element]*flat.Ref // already pointed to
}

// Flatten returns the kernel for a mark.
func (p *Package) Flatten(mark Mark) (kernel *flat.Kernel, err error) {
	defer flat.Catch(&err)
	p.Names.StartKernel()
	f := &flattener{Package: p, frame: newFrame(p.Program.Main), kernel: &flat.Kernel{Name: mark.Name, Source: mark.Func.Name.Name},
		at: mark.Func.Name.Pos(), outside: map[types.Object]place{}, slices: map[*flat.Memory]*slice{}, checked: map[string]bool{}, indexed: map[*flat.Ref]bool{},
		memories: map[flat.Memory]*flat.Memory{}, refs: map[flat.Ref]*flat.Ref{}}
	f.kernel.At = f.site()
	function := f.pkg.Info.Defs[mark.Func.Name].(*types.Func)
	if s := function.Signature(); s.TypeParams().Len()+s.RecvTypeParams().Len() > 0 {
		f.refuse("mark one function for each type, and have its loop call a generic one", "a kernel cannot be generic")
	}
	f.enter(f.declarationOf(function))
	f.kernel.Body = flat.Tidy(f.capture(func() { f.function(mark.Func, function.Signature()) }))
	if !slices.Contains(slices.Collect(flat.All(f.kernel.Body...)), flat.Stmt(f.kernel.Loop)) {
		f.kernel.Loop = nil
	}
	return f.kernel, nil
}

// function flattens the marked function itself.
func (f *flattener) function(decl *ast.FuncDecl, signature *types.Signature) {
	k := f.kernel
	f.mainLoop = f.findLoop(decl.Body)
	var params, paramTypes, results, resultTypes []string
	if receiver := signature.Recv(); receiver != nil {
		k.Method = f.typeName(receiver.Type())
		k.Receiver, paramTypes = f.parameter(receiver)+" "+k.Method, []string{k.Method}
	}
	for v := range signature.Params().Variables() {
		name, typ := f.parameter(v), f.typeName(v.Type())
		if signature.Variadic() && len(params) == signature.Params().Len()-1 {
			typ = "..." + typ[len("[]"):]
		}
		params, paramTypes = append(params, name+" "+typ), append(paramTypes, typ)
	}
	for v := range signature.Results().Variables() {
		if f.at = v.Pos(); !f.plain(v.Type()) {
			f.refuse("return numbers, or structs and arrays of them", "a kernel cannot return %s", f.describe(v.Type()))
		}
		name, typ := f.Names.Local("result"), f.typeName(v.Type())
		results, resultTypes = append(results, name+" "+typ), append(resultTypes, typ)
		f.results = append(f.results, place{typ: v.Type(), ref: &flat.Ref{Go: name}, text: name, path: name})
	}
	k.Params, k.Results = strings.Join(params, ", "), strings.Join(results, ", ")
	k.Type = fmt.Sprintf("func(%s) (%s)", strings.Join(paramTypes, ", "), strings.Join(resultTypes, ", "))
	f.body(decl.Body, signature)
}

// parameter binds a parameter of the kernel, and returns its name in the output.
func (f *flattener) parameter(v *types.Var) string {
	f.at = v.Pos()
	name := f.Names.Local(v.Name())
	p := place{typ: v.Type(), ref: &flat.Ref{Go: name}, text: name, path: name}
	if f.vars[v] = p; f.fitsRegisters(v.Type()) {
		f.bind(v, p)
	}
	return name
}

// findLoop returns the one loop among the kernel's own statements.
func (f *flattener) findLoop(body *ast.BlockStmt) (main ast.Stmt) {
	ast.Inspect(body, func(node ast.Node) bool {
		switch node.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			if f.at = node.Pos(); main != nil {
				f.refuse("make each loop a kernel, or move one that is not over rows into a function", "a kernel has one loop, and this is a second")
			}
			if main = node.(ast.Stmt); !slices.ContainsFunc(body.List, func(s ast.Stmt) bool { return unlabelled(s) == main }) {
				f.refuse("return early instead, or test the condition in the caller", "the loop of a kernel cannot be inside another statement")
			}
			return false
		}
		return true
	})
	if main == nil {
		f.refuse("write one, such as for i := range s", "the kernel has no loop")
	}
	return main
}

func unlabelled(s ast.Stmt) ast.Stmt {
	if labelled, ok := s.(*ast.LabeledStmt); ok {
		return unlabelled(labelled.Stmt)
	}
	return s
}

// declarationOf finds the source of an object, which must compile and be the same everywhere.
func (f *flattener) declarationOf(object types.Object) *load.Declaration {
	d, err := f.Program.Declaration(object)
	if err != nil || d == nil {
		f.refuse("use a function or variable that is written in Go", "cannot find the source of %s: %v", object.Name(), err)
	}
	f.reach(d)
	return d
}

func (p *Package) rely(pkg *load.Package, name string) {
	if !p.Program.Stable(pkg.Types.Path()) {
		p.Relied[pkg] = append(p.Relied[pkg], name)
	}
}

// reach relies on d, with the types and constants that it names.
func (f *flattener) reach(d *load.Declaration) {
	if f.reached[d] || f.Program.Stable(d.Package.Types.Path()) {
		return
	}
	if fault, found := d.Fault(); found {
		if f.at = fault.Pos; strings.HasPrefix(fault.Msg, "undefined: ") && f.Program.Declared[strings.TrimPrefix(fault.Msg, "undefined: ")] {
			f.refuse("call the function that it is made from", "%s, which is generated or not in every build", fault.Msg)
		}
		f.refuse("correct it first", "%s", fault.Msg)
	}
	if !d.Portable {
		f.refuse("move it to a file that every platform builds", "%s is in a file with a build constraint", d.Name)
	}
	f.reached[d] = true
	f.rely(d.Package, d.Name)
	for node := range ast.Preorder(d.Node) {
		id, _ := node.(*ast.Ident)
		switch object := d.Package.Info.Uses[id].(type) {
		case *types.Builtin: // which a new function could hide
			f.rely(d.Package, object.Name())
		case *types.Const, *types.TypeName:
			if _, ok := load.NameOf(object); ok && object.Pkg() != types.Unsafe && !f.Program.Stable(object.Pkg().Path()) {
				f.declarationOf(object)
			}
		}
	}
}

// site is the place in hand, or within Go's and Basalt's functions the user's call that led there.
func (f *flattener) site() flat.Site {
	at, c := f.at, f.frame
	for ; f.Program.Stable(c.pkg.Types.Path()); c = c.caller {
		at = c.calledAt
	}
	return flat.Site{Pos: f.Program.Fset.Position(at), Call: f.Program.Fset.Position(c.origin)}
}

func (f *flattener) refuse(wayOut, cause string, args ...any) {
	prefix := ""
	for c := f.frame; f.Program.Stable(c.pkg.Types.Path()); c = c.caller {
		prefix, wayOut = fmt.Sprintf("cannot inline %s.%s: ", c.pkg.Types.Name(), c.decl.Name), "call it before the kernel, or write your own"
	}
	flat.Refuse(f.site(), wayOut, prefix+cause, args...)
}

// spend counts work against the limit.
func (f *flattener) spend(steps int) {
	if f.steps += steps; f.steps > maxSteps {
		f.refuse("split it, or turn repeated calls into a loop", "%s grows past %d steps when its calls are inlined and its loops unrolled", f.kernel.Source, maxSteps)
	}
}

func (f *flattener) emit(list ...flat.Stmt) {
	f.spend(1)
	f.scope.list = append(f.scope.list, list...)
}

// capture returns the statements that flatten emits, as a block of their own.
func (f *flattener) capture(flatten func()) []flat.Stmt {
	s := &scope{outer: f.scope, refs: map[element]*flat.Ref{}}
	f.scope = s
	flatten()
	f.scope = s.outer
	return s.list
}

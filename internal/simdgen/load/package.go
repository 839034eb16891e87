package load

import (
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/basalt/basalt/internal/simdgen/fingerprint"
)

// Package is a package with its syntax.
type Package struct {
	Types *types.Package
	Info  *types.Info
	Files []*ast.File
	Dir   string

	// Code that calls a kernel has errors until the kernel is generated, so
	// they count only inside the declarations that a kernel reaches.
	errors       []types.Error
	declarations map[string]*Declaration
}

// Declaration is a function, a type, a variable or a group of constants.
type Declaration struct {
	Package  *Package
	Name     string // for a method, after its type and a dot
	Node     ast.Node
	Portable bool // every platform builds its file
}

func (p *Program) check(l *listing) (*Package, error) {
	p.checked[l.ImportPath] = nil
	pkg := &Package{Dir: l.Dir, declarations: map[string]*Declaration{}, Info: &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Instances: map[*ast.Ident]types.Instance{},
		Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}, Selections: map[*ast.SelectorExpr]*types.Selection{},
	}}
	for _, name := range slices.Concat(l.GoFiles, l.CgoFiles) {
		file, err := parser.ParseFile(p.Fset, filepath.Join(l.Dir, name), nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			delete(p.checked, l.ImportPath)
			return nil, err
		}
		pkg.Files = append(pkg.Files, file)
		everywhere := portable(name, file)
		for name, node := range fingerprint.Declarations(file) {
			pkg.declarations[name] = &Declaration{pkg, name, node, everywhere}
		}
	}
	config := types.Config{Importer: p, Sizes: Sizes, FakeImportC: true, Error: func(err error) { pkg.errors = append(pkg.errors, err.(types.Error)) }}
	pkg.Types, _ = config.Check(l.ImportPath, p.Fset, pkg.Files, pkg.Info) // the errors are collected above
	p.checked[l.ImportPath] = pkg
	return pkg, nil
}

func portable(name string, file *ast.File) bool {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if rule, err := constraint.Parse(comment.Text); comment.Pos() < file.Package && err == nil {
				tag, simple := rule.(*constraint.TagExpr)
				return simple && strings.HasPrefix(tag.Tag, "go1.")
			}
		}
	}
	nowhere := build.Context{GOOS: "none", GOARCH: "none", OpenFile: func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader("package p")), nil
	}}
	matches, _ := nowhere.MatchFile("", name)
	return matches
}

// Declaration finds the source of an object at package level, or of a method. For other objects it returns nil.
func (p *Program) Declaration(object types.Object) (*Declaration, error) {
	name, ok := NameOf(object)
	if !ok || object.Pkg() == types.Unsafe {
		return nil, nil
	}
	pkg, err := p.Source(object.Pkg().Path())
	if err != nil {
		return nil, err
	}
	return pkg.Lookup(name), nil
}

// Lookup returns the declaration with a name, or nil.
func (pkg *Package) Lookup(name string) *Declaration { return pkg.declarations[name] }

// NameOf returns the name of an object's [Declaration], if it has one.
func NameOf(object types.Object) (string, bool) {
	if f, ok := object.(*types.Func); ok && f.Signature().Recv() != nil {
		receiver := types.Unalias(f.Signature().Recv().Type())
		if pointer, ok := receiver.(*types.Pointer); ok {
			receiver = types.Unalias(pointer.Elem())
		}
		named, ok := receiver.(*types.Named)
		if !ok || f.Pkg() == nil {
			return "", false
		}
		return named.Obj().Name() + "." + f.Name(), true
	}
	return object.Name(), object.Pkg() != nil && object.Pkg().Scope().Lookup(object.Name()) == object
}

// Fault returns the first type error in d. If an import that d names has failed, it returns that.
func (d *Declaration) Fault() (fault types.Error, found bool) {
	within := []ast.Node{d.Node}
	ast.Inspect(d.Node, func(node ast.Node) bool {
		if id, ok := node.(*ast.Ident); ok {
			if name, ok := d.Package.Info.Uses[id].(*types.PkgName); ok {
				for _, file := range d.Package.Files {
					for _, spec := range file.Imports {
						if spec.Pos() == name.Pos() {
							within = append(within, spec)
						}
					}
				}
			}
		}
		return true
	})
	for _, err := range d.Package.errors {
		if slices.ContainsFunc(within, func(n ast.Node) bool { return n.Pos() <= err.Pos && err.Pos < n.End() }) {
			return err, true
		}
	}
	return types.Error{}, false
}

// MentionedElsewhere finds a name in the files of an imported package that this platform does not build.
func (p *Program) MentionedElsewhere(pkg *Package, name string) token.Pos {
	l := p.listed[pkg.Types.Path()]
	for _, ignored := range l.IgnoredGoFiles {
		file, _ := parser.ParseFile(p.Fset, filepath.Join(l.Dir, ignored), nil, parser.SkipObjectResolution)
		if file != nil && file.Name.Name == pkg.Types.Name() && !strings.HasSuffix(ignored, "_test.go") && fingerprint.Mentions(file, name) {
			return file.Pos()
		}
	}
	return token.NoPos
}

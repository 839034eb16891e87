// Package load finds and type-checks a user's package, and on demand the source of
// what it imports.
package load

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/basalt/basalt/internal/simdgen/fingerprint"
)

// Module is the path of Basalt.
const Module = "github.com/basalt/basalt"

// Sizes holds on every platform that has assembly.
var Sizes = types.SizesFor("gc", "amd64")

// Program is the user's package and all that it imports.
type Program struct {
	Fset *token.FileSet
	Main *Package

	// Others are the files beside those of Main: tests, and code for other platforms.
	Others []*ast.File

	// Declared has the names at package level in every file of Main, tests and other platforms too.
	Declared map[string]bool

	dir      string // absolute
	listed   map[string]*listing
	checked  map[string]*Package
	compiled types.Importer
}

// listing is what go list says of a package.
type listing struct {
	ImportPath, Dir, Export           string
	GoFiles, CgoFiles, IgnoredGoFiles []string
	Standard                          bool
	Error                             *struct{ Err string }
}

// Load reads the package in dir as if the files that skip accepts were not there.
func Load(dir string, skip func(file string) bool) (*Program, error) {
	absolute, err := filepath.Abs(dir)
	if info, statErr := os.Stat(dir); err != nil || statErr != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s: not a directory; name the directory of each package, or use go generate", dir)
	}
	context := build.Default
	context.CgoEnabled, context.GOARCH = true, architecture()
	context.ReadDir = func(dir string) (files []fs.FileInfo, err error) {
		entries, err := os.ReadDir(dir)
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && !skip(entry.Name()) {
				files = append(files, info)
			}
		}
		return files, err
	}
	own, err := context.ImportDir(dir, 0)
	if err != nil {
		return nil, err
	}
	if len(own.CgoFiles) > 0 {
		return nil, fmt.Errorf("%v: a package that uses cgo cannot hold Go assembly; move the kernels to a package of their own", own.ImportPos["C"][0])
	}
	p := &Program{Fset: token.NewFileSet(), dir: absolute, listed: map[string]*listing{}, checked: map[string]*Package{}}
	p.compiled = importer.ForCompiler(p.Fset, "gc", func(path string) (io.ReadCloser, error) { return os.Open(p.listed[path].Export) })
	if err := p.list(dir, own.Imports); err != nil {
		return nil, err
	}
	if p.Main, err = p.check(&listing{ImportPath: fingerprint.Own, Dir: dir, GoFiles: own.GoFiles}); err != nil {
		return nil, err
	}
	p.Declared = map[string]bool{}
	for _, name := range slices.Concat(own.TestGoFiles, own.XTestGoFiles, own.IgnoredGoFiles) {
		// A file that does not parse still gives what comes before its fault.
		if file, _ := parser.ParseFile(p.Fset, filepath.Join(dir, name), nil, parser.ParseComments|parser.SkipObjectResolution); file != nil {
			p.Others = append(p.Others, file)
		}
	}
	for _, file := range slices.Concat(p.Main.Files, p.Others) {
		for name := range fingerprint.Declarations(file) {
			p.Declared[name] = p.Declared[name] || file.Name.Name == own.Name
		}
	}
	return p, nil
}

// architecture is one with 64 bits, so that constants have the values that assembly needs.
func architecture() string {
	if runtime.GOARCH == "arm64" {
		return "arm64"
	}
	return "amd64"
}

func (p *Program) list(dir string, imports []string) error {
	if len(imports) == 0 {
		return nil
	}
	command := exec.Command("go", append([]string{"list", "-e", "-export", "-deps", "-json=ImportPath,Dir,Export,GoFiles,CgoFiles,IgnoredGoFiles,Standard,Error", "--"}, imports...)...)
	var complaint strings.Builder
	command.Dir, command.Stderr, command.Env = dir, &complaint, append(os.Environ(), "GOARCH="+architecture())
	output, err := command.Output()
	if err != nil {
		return fmt.Errorf("go list: %w\n%s", err, strings.TrimSpace(complaint.String()))
	}
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		l := new(listing)
		if err := decoder.Decode(l); err != nil {
			return fmt.Errorf("go list: %w", err)
		}
		p.listed[l.ImportPath] = l
	}
	return nil
}

// Import implements [types.Importer]. A package that does not compile, perhaps for its
// own stale kernels, is read from source.
func (p *Program) Import(path string) (*types.Package, error) {
	switch l := p.listed[path]; {
	case path == "unsafe":
		return types.Unsafe, nil
	case l != nil && l.Export != "":
		return p.compiled.Import(path)
	}
	source, err := p.Source(path)
	if err != nil {
		return nil, err
	}
	return source.Types, nil
}

// Source returns a package with its syntax. Its types are copies of those that its importers see.
func (p *Program) Source(path string) (*Package, error) {
	if pkg, started := p.checked[path]; started && pkg == nil {
		return nil, errors.New("import cycle")
	} else if started {
		return pkg, nil
	}
	switch l := p.listed[path]; {
	case l == nil:
		return nil, errors.New("go list does not know it")
	case len(l.GoFiles) == 0 && l.Error != nil:
		return nil, errors.New(l.Error.Err)
	default:
		return p.check(l)
	}
}

// Stable reports whether a package is Go's or Basalt's, whose results do not change.
func (p *Program) Stable(path string) bool {
	return OfBasalt(path) || p.listed[path] != nil && p.listed[path].Standard
}

// OfBasalt reports whether path is a package of Basalt.
func OfBasalt(path string) bool { return strings.HasPrefix(path, Module+"/") }

// Importable reports whether Go's rule for internal packages lets the main package import another.
func (p *Program) Importable(path string) bool {
	l, elements := p.listed[path], strings.Split(path, "/")
	for i, element := range elements {
		if element == "internal" {
			owner := filepath.Join(l.Dir, strings.Repeat("../", len(elements)-i))
			if within, err := filepath.Rel(owner, p.dir); err != nil || !filepath.IsLocal(within) {
				return false
			}
		}
	}
	return true
}

// Where returns the place of one of the Declared names.
func (p *Program) Where(declared string) token.Position {
	for _, file := range slices.Concat(p.Main.Files, p.Others) {
		for name, node := range fingerprint.Declarations(file) {
			if name == declared {
				return p.Fset.Position(node.Pos())
			}
		}
	}
	return token.Position{Filename: p.dir}
}

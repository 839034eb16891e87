// Package gofile writes the Go side of a package's kernels: the twins, the choice
// between them and the assembly, and the checks that stop stale files from being used.
package gofile

import (
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/basalt/basalt/internal/simdgen/flat"
	"github.com/basalt/basalt/internal/simdgen/load"
	"github.com/basalt/basalt/internal/simdgen/masking"
)

type buffer struct{ strings.Builder }

func (b *buffer) printf(format string, args ...any) { fmt.Fprintf(b, format+"\n", args...) }

// Writer collects the kernels of a package.
type Writer struct {
	program *load.Program
	names   *flat.Names
	helpers map[string]string

	twins, shared, checks buffer
	assembly, noAssembly  buffer
}

// New returns a Writer with no kernels.
func New(program *load.Program, names *flat.Names) *Writer {
	return &Writer{program: program, names: names, helpers: map[string]string{}}
}

func (w *Writer) runtime() string { return w.names.Import(load.Module+"/simd/kernel", "kernel") }

// kernel writes one kernel.
type kernel struct {
	*Writer
	*flat.Kernel
	step              *masking.Step
	routine, argsType string
	fields            []string // of step.Inputs
}

func (k *kernel) printf(format string, args ...any) { k.twins.printf(format, args...) }

// Add writes a kernel, and returns the name of its assembly. step is nil if it has no loop.
// It must come before the next kernel is flattened, since both take local names.
func (w *Writer) Add(source *flat.Kernel, step *masking.Step) (routine string) {
	k := &kernel{Writer: w, Kernel: source, step: step}
	if step != nil {
		k.routine = w.names.Global("simd" + strings.ToUpper(string([]rune(k.Name)[:1])) + string([]rune(k.Name)[1:]))
		k.argsType = w.names.Global(k.routine + "Args")
		k.nameFields()
	}
	receiver, original, params := "", k.Source, k.Params
	if k.Receiver != "" {
		receiver, original, params = "("+k.Receiver+")", "("+k.Method+")."+k.Source, k.Receiver+", "+k.Params
	}
	k.printf("\n// %s does what %s does, on several rows at a time where the CPU can.", k.Name, k.Source)
	k.printf("func %s %s(%s) (%s) {", receiver, k.Name, k.Params, k.Results)
	if k.statements(k.Body); k.Results != "" && !flat.Ends(k.Body) {
		k.printf("return")
	}
	k.printf("}")

	check := func(out *buffer, lines []string) {
		if len(lines) > 0 {
			out.printf("\n// If this does not compile, a type that %s uses has changed: run go generate.", k.Source)
			out.printf("func _(%s) (%s) {\n%s\n%s}", params, k.Results, strings.Join(lines, "\n"), map[bool]string{true: "return\n"}[k.Results != ""])
		}
	}
	w.checks.printf("\n// If this does not compile, the signature of %s has changed: run go generate.\nvar _ %s = %s", k.Source, k.Type, original)
	check(&w.checks, k.TypeChecks)
	if step != nil {
		k.arguments()
		k.run()
		w.assembly.printf("\n//go:noescape\nfunc %s(args *%s, from, to, lanes int) int", k.routine, k.argsType)
		w.noAssembly.printf("\nfunc %s(_ *%s, from, _, _ int) int { return from }", k.routine, k.argsType)
		check(&w.assembly, k.LayoutChecks)
	}
	return k.routine
}

// Inlined code can hold tests that always pass and values that are never used.
const lintIgnore = "//lint:file-ignore SA4*,SA5*,SA9* Inlining leaves code that no one would write by hand.\n\n"

// Twins returns the file that every platform builds.
func (w *Writer) Twins(header string) ([]byte, error) {
	return w.file(header+lintIgnore, w.twins.String()+"\n"+w.shared.String()+w.checks.String())
}

// Assembly returns the file for the platforms with assembly.
func (w *Writer) Assembly(header string) ([]byte, error) {
	return w.file(header+"//go:build (amd64 || arm64) && !purego\n\n", w.assembly.String())
}

// NoAssembly returns the file for the other platforms.
func (w *Writer) NoAssembly(header string) ([]byte, error) {
	return w.file(header+"//go:build !(amd64 || arm64) || purego\n\n", w.noAssembly.String())
}

// Test returns the test that fails when a declaration no longer has its fingerprint.
func (w *Writer) Test(header string, fingerprints map[string]string) ([]byte, error) {
	var b buffer
	b.printf("func %s(t *%s.T) {", w.names.Global("TestGeneratedKernelsAreFresh"), w.names.Import("testing", "testing"))
	b.printf("%s.Fresh(t, map[string]string{", w.names.Import(load.Module+"/simd/simdtest", "simdtest"))
	for _, name := range slices.Sorted(maps.Keys(fingerprints)) {
		b.printf("%q: %q,", name, fingerprints[name])
	}
	b.printf("})\n}")
	return w.file(header, b.String())
}

func (w *Writer) file(header, body string) ([]byte, error) {
	clause := "package " + w.program.Main.Types.Name() + "\n"
	syntax, err := parser.ParseFile(token.NewFileSet(), "", clause+body, parser.SkipObjectResolution)
	if err != nil {
		return nil, fmt.Errorf("simdgen wrote bad Go, which is a fault in Basalt: %w", err)
	}
	used := namesIn(syntax)
	for _, name := range strings.Fields("bool int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 uintptr float32 float64 string true false nil len min max panic") {
		if used[name] && w.program.Declared[name] {
			return nil, fmt.Errorf("%v: this hides Go's own %s, which the generated code needs; rename or remove it", w.program.Where(name), name)
		}
	}
	var groups [2]buffer // Go's own packages come first
	for _, imported := range slices.Sorted(maps.Keys(w.names.Imports)) {
		group, name := &groups[0], w.names.Imports[imported]
		if strings.Contains(imported, ".") {
			group = &groups[1]
		}
		if used[name] && name == path.Base(imported) && (group == &groups[0] || load.OfBasalt(imported)) {
			group.printf("%q", imported)
		} else if used[name] {
			group.printf("%s %q", name, imported)
		}
	}
	if imports := strings.TrimSpace(groups[0].String() + "\n" + groups[1].String()); imports != "" {
		clause += "import (\n" + imports + "\n)\n"
	}
	return format.Source([]byte(header + clause + body))
}

// namesIn returns the identifiers in a file, other than those after a dot.
func namesIn(file *ast.File) map[string]bool {
	names, selected := map[string]bool{}, map[*ast.Ident]bool{file.Name: true}
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			selected[node.Sel] = true
		case *ast.Ident:
			names[node.Name] = names[node.Name] || !selected[node]
		}
	}
	return names
}

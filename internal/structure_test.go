// Package internal_test holds the shape of the module.
package internal_test

import (
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/basalt/basalt/"

// layers lists the library from the bottom up. A package may import only from
// earlier layers.
var layers = [][]string{
	{"internal/isa", "internal/bench/timing", "layout", "internal/faults", "internal/invariants", "internal/maths", "internal/osmem", "internal/race", "internal/entity"},
	{"internal/ranks", "internal/folderlock", "internal/goroutine", "internal/jsontree", "internal/jsontype", "internal/radix", "internal/replacefile", "internal/unwind"},
	{"asm", "simd/kernel", "internal/pool"},
	{"internal/columns"},
	{"arena", "simd", "internal/schema"},
	{"internal/owned", "internal/stream"},
	{"internal/store"},
	{"internal/space"},
	{"internal/event", "internal/field", "internal/lattice", "internal/relation", "internal/resource"}, // the kinds of state
	{"internal/jsonvalue"},
	{"internal/prefab"},
	{"internal/query", "internal/command", "internal/digest"},
	{"internal/schedule", "internal/wire"},
	{"ecs"},
	{"ecs/spatial", "internal/leaves"},
	{"ecs/replica", "ecs/record", "ecs/cluster"},
	{"ecs/sweep", "ecs/inspect"},

	// The kernel compiler.
	{"internal/simdgen/num", "internal/simdgen/fingerprint", "internal/simdgen/machine", "internal/simdgen/randkernel"},
	{"internal/simdgen/flat", "internal/simdgen/load", "internal/simdgen/ssa", "simd/simdtest"},
	{"internal/simdgen/front", "internal/simdgen/masking", "internal/simdgen/vector"},
	{"internal/simdgen/gofile", "internal/simdgen/x86", "internal/simdgen/neon"},
	{"internal/simdgen/assembly"},
	{"internal/simdgen"},
	{"simd/simdgen"},
}

// unsafeFiles lists the files that may import unsafe, by package.
var unsafeFiles = map[string]string{
	"arena":              "arena heap index",
	"asm":                "kernels_asm pairs",
	"ecs":                "chunk component define depth events field field_positions gather index query raw relation relation_columns relation_loops row_cursor rows scratch shared sort text value",
	"ecs/replica":        "links values",
	"internal/leaves":    "leaves pack references",
	"ecs/record":         "column",
	"ecs/inspect":        "numbers",
	"ecs/sweep":          "plan",
	"ecs/cluster":        "tile",
	"internal/ranks":     "mpi",
	"ecs/spatial":        "memory sieve sums",
	"internal/columns":   "positions",
	"internal/command":   "buffer expired play",
	"internal/digest":    "digest managed nan",
	"internal/entity":    "runs",
	"internal/event":     "queue reader values",
	"internal/field":     "field",
	"internal/jsonvalue": "jsonvalue read write",
	"internal/lattice":   "lattice",
	"internal/osmem":     "installed_windows map_unix map_windows region",
	"internal/owned":     "heap holders",
	"internal/prefab":    "capture edit prefab read write",
	"internal/query":     "bulk",
	"internal/race":      "off on",
	"internal/radix":     "radix",
	"internal/relation":  "bulk codec lists observers relation space state walks",
	"internal/resource":  "resource",
	"internal/schema":    "pack schema",
	"internal/store":     "borrow buffers bulk bulk_callbacks change chunk component copy depth follower guard lifecycle locate loose observers permute plain registry rows state table view",
	"internal/stream":    "stream",
	"internal/wire":      "convert decode delta diff encode explain sections transfer values",
	"layout":             "lanes",
	"simd":               "columns loops",
	"simd/kernel":        "kernel",
}

func layerOf(pkg string) int {
	return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, pkg) })
}

// eachImport visits the imports of the module's code, for every platform.
func eachImport(t *testing.T, visit func(pkg, file, imported string)) {
	root, visited := os.DirFS(".."), 0
	require.NoError(t, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && name != "." {
			if _, err := fs.Stat(root, name+"/go.mod"); err == nil || entry.Name()[0] == '.' || entry.Name() == "testdata" {
				return fs.SkipDir
			}
		}
		if path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../"+name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			visit(path.Dir(name), strings.TrimSuffix(entry.Name(), ".go"), strings.Trim(spec.Path.Value, `"`))
			visited++
		}
		return nil
	}))
	require.NotZero(t, visited)
}

func TestImportsPointOneWay(t *testing.T) {
	eachImport(t, func(pkg, file, imported string) {
		imported, own := strings.CutPrefix(imported, module)
		switch {
		case !own, strings.HasSuffix(pkg, "/demotest"), pkg == "internal/recordtest", strings.HasPrefix(pkg, "internal/bench"), strings.HasPrefix(pkg, "internal/cmd"):
		case strings.HasPrefix(pkg, "docs/"):
			assert.False(t, strings.HasPrefix(imported, "internal/"), "%s/%s.go imports %s, which users cannot", pkg, file, imported)
		default:
			assert.True(t, 0 <= layerOf(imported) && layerOf(imported) < layerOf(pkg), "%s/%s.go imports %s, which is not below it", pkg, file, imported)
		}
	})
}

func TestOnlyListedFilesImportUnsafe(t *testing.T) {
	eachImport(t, func(pkg, file, imported string) {
		if imported == "unsafe" && !strings.HasPrefix(file, "simd_gen") {
			assert.Contains(t, strings.Fields(unsafeFiles[pkg]), file, "in %s", pkg)
		}
	})
}

func TestHotPathsInline(t *testing.T) {
	if runtime.GOARCH != "amd64" || os.Getenv("BASALT_TEST_EMULATED") != "" || runtime.GOOS == "windows" {
		t.Skip("needs the go command, and the costs of amd64")
	}
	const file = "testdata/inline/inline.go"
	output, err := exec.CommandContext(t.Context(), "go", "build", "-gcflags=-m", "./"+path.Dir(file)).CombinedOutput()
	require.NoError(t, err, "%s", output)
	source, err := os.ReadFile(file)
	require.NoError(t, err)
	checked := 0
	for i, line := range strings.Split(string(source), "\n") {
		_, wanted, _ := strings.Cut(line, "// inlines ")
		for _, callee := range strings.Fields(wanted) {
			pattern := fmt.Sprintf(`(?m)inline\.go:%d:\d+: inlining call to .*%s$`, i+1, callee)
			assert.True(t, regexp.MustCompile(pattern).Match(output), "%s is not inlined in %s", callee, line)
			checked++
		}
	}
	require.NotZero(t, checked)
}

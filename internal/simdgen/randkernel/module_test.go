package randkernel_test

import (
	"fmt"
	"go/format"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/internal/simdgen/randkernel"
)

const basalt = "github.com/basalt/basalt"

// module is a user's module that requires this checkout. Each batch of kernels has a
// directory in it, with the references in package main and the kernels one level down.
type module struct {
	t   *testing.T
	dir string
}

func newModule(t *testing.T, dir string) module {
	dir, err := filepath.Abs(dir)
	require.NoError(t, err)
	root, err := filepath.Abs("../../..")
	require.NoError(t, err)
	m := module{t, dir}

	// With Basalt's own requirements, the go command has nothing to look up.
	requirements := strings.Replace(m.read(root+"/go.mod"), "module "+basalt, "module random", 1)
	m.write("go.mod", fmt.Sprintf("%s\nrequire %s v0.0.0\n\nreplace %[2]s => %q\n", requirements, basalt, root))
	m.write("go.sum", m.read(root+"/go.sum"))
	files, err := filepath.Glob("testdata/check/*.go")
	require.NoError(t, err)
	for _, file := range files {
		m.write("check/"+filepath.Base(file), m.read(file))
	}
	return m
}

func (m module) read(file string) string {
	text, err := os.ReadFile(file)
	require.NoError(m.t, err)
	return string(text)
}

func (m module) write(name, text string) {
	file := filepath.Join(m.dir, name)
	require.NoError(m.t, os.MkdirAll(filepath.Dir(file), 0o777))
	require.NoError(m.t, os.WriteFile(file, []byte(text), 0o666))
}

// command prepares a program to run in a directory of the module.
func (m module) command(dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(m.t.Context(), args[0], args[1:]...)
	cmd.Dir = filepath.Join(m.dir, dir)
	cmd.Env = append(cmd.Environ(), "GOFLAGS="+os.Getenv("GOFLAGS")+" -mod=mod -buildvcs=false", "GOWORK=off", "GOPROXY=off", "CGO_ENABLED=0", "BASALT_SIMD=")
	return cmd
}

// writeBatch writes the two packages of a batch, with a file for each kernel.
func (m module) writeBatch(dir string, kernels []randkernel.Kernel) {
	require.NoError(m.t, os.RemoveAll(filepath.Join(m.dir, dir)))
	source, reference := randkernel.Shared()
	m.write(dir+"/kernels/shared.go", goFile("kernels", source))
	m.write(dir+"/shared.go", goFile("main", reference))
	var table strings.Builder
	for _, k := range kernels {
		m.write(fmt.Sprintf("%s/kernels/k%d.go", dir, k.Number), formatted(goFile("kernels", k.Source)))
		m.write(fmt.Sprintf("%s/ref%d.go", dir, k.Number), goFile("main", k.Reference))
		fmt.Fprintf(&table, "{Number: %d, Run: kernels.K%[1]d, Reference: ref%[1]d, Inputs: %s},\n", k.Number, k.Inputs)
	}
	m.write(dir+"/main.go", goFile("main", "func main() { check.Main(all) }\n\nvar all = []check.Kernel{\n"+table.String()+"}\n", "random/"+dir+"/kernels"))
}

// goFile puts a package clause and the imports that they need before declarations.
func goFile(pkg, declarations string, more ...string) string {
	text := "package " + pkg + "\n\n"
	for _, imported := range append(more, "math", "math/bits", "unsafe", "random/check", basalt+"/simd") {
		if strings.Contains(declarations, path.Base(imported)+".") {
			text += fmt.Sprintf("import %q\n", imported)
		}
	}
	return text + "\n" + declarations
}

// formatted applies gofmt. It leaves syntax errors for the compiler to report.
func formatted(source string) string {
	if text, err := format.Source([]byte(source)); err == nil {
		return string(text)
	}
	return source
}

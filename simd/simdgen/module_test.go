package main_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/internal/launch"
)

const basalt = "github.com/basalt/basalt"

// module is a user's module that requires this checkout.
type module struct {
	t   *testing.T
	dir string
}

func newModule(t *testing.T) module {
	if testing.Short() || os.Getenv("BASALT_TEST_EMULATED") != "" || runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		t.Skip("needs the go command, and a platform with assembly")
	}
	root, err := filepath.Abs("../..")
	require.NoError(t, err)
	m, checkout := module{t, t.TempDir()}, module{t, root}
	// With Basalt's own requirements, the go command has nothing to look up.
	requirements := strings.Replace(checkout.read("go.mod"), "module "+basalt, "module example.com/user", 1)
	m.write("go.mod", fmt.Sprintf("%s\nrequire %s v0.0.0\n\nreplace %[2]s => %q\n", requirements, basalt, root))
	m.write("go.sum", checkout.read("go.sum"))
	m.must(launch.BuildCommand("simdgen.exe", basalt+"/simd/simdgen")...)
	return m
}

func (m module) read(name string) string {
	text, err := os.ReadFile(filepath.Join(m.dir, name))
	require.NoError(m.t, err)
	return string(text)
}

func (m module) write(name, text string) {
	file := filepath.Join(m.dir, name)
	require.NoError(m.t, os.MkdirAll(filepath.Dir(file), 0o777))
	require.NoError(m.t, os.WriteFile(file, []byte(text), 0o666))
}

func (m module) edit(name, old, replacement string) {
	require.Contains(m.t, m.read(name), old)
	m.write(name, strings.Replace(m.read(name), old, replacement, 1))
}

// generated returns the contents of simdgen's files in a directory, by name.
func (m module) generated(dir string) map[string]string {
	paths, err := filepath.Glob(filepath.Join(m.dir, dir, "simd_gen*"))
	require.NoError(m.t, err)
	files := map[string]string{}
	for _, path := range paths {
		files[filepath.Base(path)] = m.read(filepath.Join(dir, filepath.Base(path)))
	}
	return files
}

// run runs simdgen or another program, after any settings of the environment.
func (m module) run(args ...string) (string, error) {
	env := append(os.Environ(), "GOFLAGS="+os.Getenv("GOFLAGS")+" -mod=mod -buildvcs=false", "GOWORK=off", "GOPROXY=off", "BASALT_SIMD=")
	for ; strings.Contains(args[0], "="); args = args[1:] {
		env = append(env, args[0])
	}
	if args[0] == "simdgen" {
		args[0] = filepath.Join(m.dir, "simdgen.exe")
	}
	cmd := exec.CommandContext(m.t.Context(), args[0], args[1:]...)
	cmd.Dir, cmd.Env = m.dir, env
	output, err := cmd.CombinedOutput()
	return filepath.ToSlash(string(output)), err
}

func (m module) must(args ...string) string {
	m.t.Helper()
	output, err := m.run(args...)
	require.NoError(m.t, err, "%v\n%s", args, output)
	return output
}

func (m module) fails(args ...string) string {
	m.t.Helper()
	output, err := m.run(args...)
	require.Error(m.t, err, "%v\n%s", args, output)
	return output
}

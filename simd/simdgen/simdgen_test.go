package main_test

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/internal/race"
)

// newGame returns a module with the packages of testdata, and their kernels generated.
func newGame(t *testing.T) module {
	m := newModule(t)
	require.NoError(t, os.CopyFS(m.dir, os.DirFS("testdata")))
	m.must("go", "generate", "./game")
	return m
}

func TestKernelsWorkInAUsersModule(t *testing.T) {
	m := newGame(t)
	assert.Len(t, m.generated("game"), 6)
	assert.Empty(t, m.must("gofmt", "-l", "."))
	m.must("go", "test", "./game")
	m.must("go", "test", "-tags", "purego", "./game")
	for _, platform := range []string{"GOARCH=amd64", "GOARCH=arm64", "GOARCH=riscv64"} {
		m.must("GOOS=linux", platform, "go", "vet", "./game")
	}
	if runtime.GOOS == "linux" && runtime.GOARCH == "amd64" {
		m.must("GOARCH=386", "go", "test", "./game")
	}
}

func TestKernelsTellTheRaceDetector(t *testing.T) {
	if !race.Enabled {
		t.Skip("runs where the race detector is known to work")
	}
	m := newGame(t)
	m.must("go", "test", "-race", "-skip", "TestRace", "./game")
	assert.Contains(t, m.fails("go", "test", "-race", "-run", "TestRace", "./game"), "DATA RACE")
}

func TestOutputDependsOnTheSourceAlone(t *testing.T) {
	m := newGame(t)
	first := m.generated("game")
	assert.NotContains(t, strings.Join([]string{first["simd_gen.go"], first["simd_gen_test.go"]}, ""), m.dir)
	for name, text := range first {
		m.write("game/"+name, "<<<<<<< a merge\n"+text[:len(text)/2])
	}
	m.write("game/game.go", "\ufeff"+strings.ReplaceAll(m.read("game/game.go"), "\n", "\r\n"))
	m.edit("game/game.go", "2 * src[i]", "2*src[i] // twice")
	m.must("GOARCH=386", "simdgen", "game")
	assert.Equal(t, first, m.generated("game"))

	for name, text := range first {
		m.write("game/"+name, strings.ReplaceAll(text, "\n", "\r\n"))
	}
	m.must("simdgen", "-check", "game")
}

func TestStaleOutputIsCaught(t *testing.T) {
	m := newGame(t)
	const build, test = "simd_gen", "has changed since the kernels were generated"
	for _, c := range []struct{ file, old, replacement, want string }{
		{"game/game.go", "_      [3]byte", "_      [2]byte", build},
		{"game/game.go", "Target ecs.Entity", "Target ecs.Entity\nMore int64", build},
		{"game/game.go", "Kind uint8", "Kind int8", build},
		{"game/game.go", "squares [16]int32", "squares [17]int32", build},
		{"game/game.go", "double(dst, src []float32)", "double(dst, src []float64)", build},
		{"geometry/geometry.go", "{ X, Y F }", "{ Y, X F }", build},
		{"game/game.go", "2 * src[i]", "3 * src[i]", test},
		{"game/game.go", "walker Kind = iota", "walker Kind = 1 - iota", test},
		{"geometry/geometry.go", "Damping = 0.5", "Damping = 0.25", test},
		{"geometry/geometry.go", "a.X + b.X", "a.X - b.X", test},
		{"geometry/geometry.go", "{2, 3, 5}", "{2, 3, 7}", test},
		{"geometry/geometry.go", "type Tile", "func init() { weights[0] = 1 }\ntype Tile", test},
		{"game/game.go", "var squares", "func (*Body) Damp() {}\nvar squares", test},
	} {
		original, stale := m.read(c.file), m.generated("game")
		m.edit(c.file, c.old, c.replacement)
		if c.want == build {
			assert.Contains(t, m.fails("go", "build", "./game"), build, c.replacement)
		} else {
			assert.Contains(t, m.fails("go", "test", "-vet=off", "-run", "Fresh", "./game"), test, c.replacement)
		}
		assert.Regexp(t, "out of date|may be written", m.fails("simdgen", "-check", "game"), c.replacement)
		assert.Equal(t, stale, m.generated("game"), "-check writes nothing")
		m.write(c.file, original)
	}
	m.must("simdgen", "-check", "game")
}

func TestTouchesOnlyItsOwnFiles(t *testing.T) {
	m := newGame(t)
	good := m.generated("game")
	m.edit("game/game.go", "2 * src[i]", "dst[0]")
	m.fails("simdgen", "game")
	assert.Equal(t, good, m.generated("game"), "a refusal changes nothing")

	m.write("game/game.go", "package game")
	m.must("simdgen", "game")
	assert.Empty(t, m.generated("game"), "the last kernel takes the files with it")
	assert.Contains(t, m.fails("simdgen", "game"), "no function is marked")

	const mine = "package game\n//simd:kernel K\nfunc k(a []int) { for i := range a { a[i]++ } }\n"
	m.write("game/game.go", mine)
	m.write("game/simd_gen.go", "package game")
	assert.Contains(t, m.fails("simdgen", "game"), "simdgen did not write this file")
	assert.Equal(t, map[string]string{"simd_gen.go": "package game"}, m.generated("game"))
}

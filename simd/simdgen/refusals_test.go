package main_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const preamble = `package p

import (
	"fmt"
	"math"
	"math/rand/v2"

	"example.com/user/other"
)

var _, _, _, _ = fmt.Sprint, math.Pi, rand.Int, other.Hidden{}

var speed float32

func faster() { speed++ }
`

// refusals are the statements of a kernel's loop, and the cause that each is refused for.
var refusals = [][2]string{
	{"a[i] = speed", "the package variable speed is written at"},
	{"a[i] = float32(math.Exp(1 + float64(b[i])))", "cannot call math.Exp; use simd.ExpOf"},
	{"a[i] = float32(math.Erf(float64(b[i])))", "cannot inline math.Erf"},
	{"a[i] = rand.Float32()", "use simd.Dice"},
	{"fmt.Println(a[i])", "cannot call fmt.Println"},
	{"a[i] = hidden[i].Value()", "the unexported field value of package other"},
	{"a[i] = other.Changing()", "cannot name other.changing, and cannot copy it, since it may be written at"},
	{"a[i] = table[i]", "cannot use a map"},
	{"a[i] = call(b[i])", "cannot call the value call"},
	{"a[i] = func() float32 { return 1 }()", "cannot call the value"},
	{"a = append(a, 1)", "cannot call append"},
	{"b = b[1:]", "can be set only where it is declared"},
	{"a[i+1] = b[i]", "at an index other than its counter"},
	{"a[i] = a[i-1]", "here reads it at an index other than its counter"},
	{"*total += a[i]", "which all rows share"},
	{"sum += a[i]; a[i] = sum", "also reads what earlier rows made of it"},
	{"sum = sum*0.5 + a[i]", "in a way that depends on their order"},
	{"sum = a[i]", "in a way that depends on their order"},
	{"for _, x := range b { sum += x }", "grows in an inner loop"},
	{"if sum += a[i]; sum > 9 { panic(\"full\") }", "a panic depends on a variable that earlier rows have changed"},
	{"if a[i] < 0 { break }", "cannot break out of its loop"},
	{"if a[i] < 0 { return 0 }", "cannot return from inside its loop"},
	{"if b != nil { a[i] = 1 }", "cannot use nil"},
	{"defer faster()", "cannot use go, defer"},
	{"again: if a[i]--; a[i] > 0 { goto again }", "cannot use goto"},
	{"panic(a[i])", "panic with a constant string"},
	{"a[i] = float32(len(names[i]))", "holds more than numbers"},
	{"a[i] = real(complex(a[i], 1))", "cannot call real"},
	{"var big [65]float32; a[i] = big[i]", "may have 1 to 64 elements"},
	{"var huge [1 << 30]float32; a[i] = huge[0]", "has over 1024 numbers"},
	{"a[i] = float32(i % (math.MaxInt / 2))", "depends on the platform"},
	{"a[i] = missing", "undefined: missing"},
}

func (m module) refused(dir, cause string) {
	m.t.Helper()
	output := m.fails("simdgen", dir)
	assert.Regexp(m.t, `^\S*`+dir+`/\w+\.go:\d+:\d+: .+; .+`, output)
	assert.Contains(m.t, output, cause)
	assert.Empty(m.t, m.generated(dir))
}

func TestRefusalsNameThePlaceTheCauseAndAWayOut(t *testing.T) {
	m := newModule(t)
	m.write("other/other.go", `package other
type Hidden struct{ value float32 }
func (h Hidden) Value() float32 { return h.value }
var changing float32
func Change() { changing++ }
func Changing() float32 { return changing }`)
	source := preamble
	for n, refusal := range refusals {
		source += fmt.Sprintf(`
//simd:kernel K%d
func k%[1]d(a, b []float32, hidden []other.Hidden, names []string, table map[int]float32, call func(float32) float32, total *float32) (sum float32) {
	for i := range a {
		_ = i
		%s
	}
	return sum
}
`, n, refusal[0])
	}
	m.write("p/p.go", source)
	messages := strings.Split(strings.TrimSpace(strings.ReplaceAll(m.fails("simdgen", "p"), "\n\t", " ")), "\n")
	require.Len(t, messages, len(refusals), "%s", strings.Join(messages, "\n"))
	for n, refusal := range refusals {
		line := 1 + strings.Count(source[:strings.Index(source, "\t\t"+refusal[0]+"\n")], "\n")
		assert.Regexp(t, fmt.Sprintf(`p/p\.go:%d:\d+: `, line), messages[n])
		assert.Regexp(t, `^\S+\.go:\d+:\d+: .+; .+`, messages[n])
		assert.Contains(t, messages[n], refusal[1])
	}
	assert.Empty(t, m.generated("p"))
}

func TestRefusesWhatCannotBeAKernel(t *testing.T) {
	const loop = " {\n\tfor i := range a {\n\t\ta[i]++\n\t}\n}\n"
	const kernel = "//simd:kernel K\nfunc k(a []int32)"
	m := newModule(t)
	for n, c := range []struct{ file, source, cause string }{
		{"p.go", "//simd:kernel K\nfunc k[T ~int32](a []T)" + loop, "a kernel cannot be generic"},
		{"p.go", "//simd:kernel\nfunc k(a []int32)" + loop, "needs the name"},
		{"p.go", "//simd:kernel k\nfunc k(a []int32)" + loop, "the package already has k"},
		{"p.go", "//simd:kernel K\n\nfunc k(a []int32)" + loop, "is not on a function"},
		{"p.go", kernel + " { a[0]++ }", "has no loop"},
		{"p.go", kernel + " { for range a {}; for range a {} }", "this is a second"},
		{"p.go", kernel + " { for i := 0; i < len(a); i += 2 {} }", "must count up by one"},
		{"p.go", kernel + " { for i := 0; i < int(a[0]); i++ { a[i]++ } }", "may change its own end"},
		{"p.go", kernel + " []int32 { for range a {}; return a }", "cannot return []int32"},
		{"p.go", "func len(a []int32) int { return 0 }\n" + kernel + loop, "hides Go's own len"},
		{"p.go", "type S struct{ K int }\n//simd:kernel K\nfunc (S) k(a []int32)" + loop, "is the name of a field"},
		{"p.go", "import \"math\"\nvar _ = math.Pi\n//simd:kernel math\nfunc k(a []int32)" + loop, "an import"},
		{"p.go", kernel + loop + "//simd:kernel L\nfunc l(a []int32) { for range a { K(a) } }", "call the function that it is made from"},
		{"p.go", "import \"C\"\n" + kernel + loop, "uses cgo"},
		{"p_test.go", kernel + loop, "cannot be in a test"},
		{"p_linux.go", kernel + loop, "build constraint"},
	} {
		dir := fmt.Sprint("p", n)
		m.write(dir+"/doc.go", "package p")
		m.write(dir+"/"+c.file, "package p\n"+c.source)
		m.refused(dir, c.cause)
	}
}

func TestSaysWhatIsWrongWithAPackage(t *testing.T) {
	m := newModule(t)
	kernel := func(imported string) string {
		return fmt.Sprintf("package p\nimport q %q\n//simd:kernel K\nfunc k(a []int32) { for i := range a { a[i] = q.F(a[i]) } }\n", imported)
	}
	m.write("empty/notes.txt", "")
	m.write("broken/p.go", "package p\nfunc k( {")
	m.write("lost/p.go", kernel("example.com/user/nowhere"))
	m.write("cyclic/p.go", kernel("example.com/user/cyclic/back"))
	m.write("cyclic/back/q.go", "package q\nimport _ \"example.com/user/cyclic\"\nfunc F(x int32) int32 { return x }")
	m.write("varying/p.go", kernel("example.com/user/varying/q"))
	m.write("varying/q/q_linux.go", "package q\nfunc F(x int32) int32 { return x }")
	m.write("varying/q/q.go", "//go:build !linux\n\npackage q\nfunc F(x int32) int32 { return -x }")
	for argument, cause := range map[string]string{
		"./...": "not a directory", "empty": "no buildable Go source files", "broken": "p.go:2", "lost": "user/nowhere",
		"varying": "build constraint", "-chek": "usage: simdgen",
	} {
		assert.Contains(t, m.fails("simdgen", argument), cause)
		assert.Empty(t, m.generated(argument))
	}
	m.must("simdgen", "cyclic") // a fault that no kernel meets is left to the compiler
	assert.Len(t, m.generated("cyclic"), 6)
}

func TestRunawaysStopAtTheirLimits(t *testing.T) {
	m := newModule(t)
	chain := func(dir string, depth int, body string) {
		source := "package p\n//simd:kernel K\nfunc k(a []int32) { for i := range a { a[i] = f0(a[i]) } }\n"
		for n := range depth {
			source += fmt.Sprintf("func f%d(x int32) int32 { %s }\n", n, regexp.MustCompile(`\bnext\b`).ReplaceAllString(body, fmt.Sprint("f", (n+1)%(depth+1))))
		}
		m.write(dir+"/p.go", source+fmt.Sprintf("func f%d(x int32) int32 { return x * x }\n", depth))
	}
	chain("recursion", 2, "return next(x) + f0(x)")
	m.refused("recursion", "is recursive")
	chain("deep", 70, "return next(x) + 1")
	m.refused("deep", "nest more than 64 deep")
	chain("doubling", 40, "return next(x) + next(x+1)")
	m.refused("doubling", "grows past")
	chain("unrolling", 6, "var t [64]int32; for j := range t { t[j] = next(x + int32(j)) }; return t[x]")
	m.refused("unrolling", "grows past")
	chain("fine", 60, "return next(x) + 1")
	m.must("simdgen", "fine")
}

package simdtest_test

import (
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/simd"
	"github.com/basalt/basalt/simd/simdtest"
)

func TestCompareRunsTheKernelOnEachPathAndGoesBack(t *testing.T) {
	rounds := flag.Lookup("test.benchtime").Value
	defer rounds.Set(rounds.String())
	require.NoError(t, rounds.Set("2x"))
	defer simd.Use(simd.Running())
	require.NoError(t, simd.Use(simd.Go))

	sources, kernels := 0, map[simd.Path]int{}
	result := testing.Benchmark(func(b *testing.B) {
		simdtest.Compare(b, 10, func() { sources++ }, func() { kernels[simd.Running()]++ })
	})
	assert.Equal(t, simd.Go, simd.Running())
	assert.Positive(t, sources)
	for _, path := range simd.Paths() {
		assert.Positive(t, kernels[path])
		assert.Equal(t, result.Extra["source-ns/row"]/result.Extra[path.String()+"-ns/row"], result.Extra[path.String()+"-speedup"])
	}
	assert.Zero(t, testing.Benchmark(func(b *testing.B) { simdtest.Compare(b, 0, func() {}, func() {}) }).N, "no rows is a failure")
}

// verdict keeps what a test would have said.
type verdict struct {
	testing.TB
	said string
}

func (v *verdict) Errorf(format string, args ...any) {
	v.said += "failed: " + fmt.Sprintf(format, args...)
}
func (v *verdict) Skipf(format string, args ...any) {
	v.said += "skipped: " + fmt.Sprintf(format, args...)
}

func TestFreshTellsAChangeFromMissingSource(t *testing.T) {
	if os.Getenv("BASALT_TEST_EMULATED") != "" {
		t.Skip("needs the go command")
	}
	changed, missing := &verdict{TB: t}, &verdict{TB: t}
	simdtest.Fresh(changed, map[string]string{"Compare": "0"})
	assert.Regexp(t, "^failed: .*Compare has changed.*go generate", changed.said)
	simdtest.Fresh(missing, map[string]string{"heal in ./gone": "0"})
	assert.Regexp(t, "^skipped: cannot read", missing.said)
}

package kernels_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/internal/bench/kernels"
	"github.com/basalt/basalt/simd"
)

// Runs repeat bit for bit only if no platform, path or release changes a result.
func TestResultsAreTheSameEverywhere(t *testing.T) {
	digest := func(cases []kernels.Case) (all uint64) {
		for _, c := range cases {
			all = all*31 + c.Digest()
		}
		return all
	}
	for _, path := range simd.Paths() {
		require.NoError(t, simd.Use(path))
		assert.Equal(t, uint64(0xbef583dd90cada0b), digest(kernels.Cases()), path)
		assert.Equal(t, uint64(0x2b21c7371c0f4efd), digest(kernels.Maths()), path)
	}
}

func TestNothingAllocates(t *testing.T) {
	for _, c := range append(kernels.Cases(), kernels.Maths()...) {
		assert.Zero(t, testing.AllocsPerRun(2, c.Run), c.Name)
	}
}

// Package isa knows which instruction sets can run here, and which one the kernels use.
package isa

import (
	"fmt"
	"os"
	"strings"
	"sync/atomic"
)

// Set is an instruction set. Its numbers are those of simd.Path.
type Set uint8

// The sets.
const (
	Go Set = iota
	AVX2
	AVX512
	NEON
)

var names = [...]string{Go: "go", AVX2: "avx2", AVX512: "avx512", NEON: "neon"}

func (s Set) String() string {
	if int(s) < len(names) {
		return names[s]
	}
	return fmt.Sprintf("Path(%d)", uint8(s))
}

// Each set has a width of its own, so the width alone is the state.
var (
	widths = [...]int32{Go: 0, AVX2: 8, AVX512: 16, NEON: 4}
	lanes  atomic.Int32
)

// Lanes is how many 32-bit lanes a vector of the set in use has, or 0 for Go.
func Lanes() int { return int(lanes.Load()) }

// InUse returns the set that kernels use.
func InUse() Set {
	switch lanes.Load() {
	case widths[AVX2]:
		return AVX2
	case widths[AVX512]:
		return AVX512
	case widths[NEON]:
		return NEON
	}
	return Go
}

// Use switches to s, or says why it cannot.
func Use(s Set) error {
	if int(s) >= len(names) {
		return fmt.Errorf("simd: there is no %v", s)
	}
	if s != Go {
		if reason := whyNot(s); reason != "" {
			return fmt.Errorf("simd: cannot use %v: %s", s, reason)
		}
	}
	lanes.Store(widths[s])
	return nil
}

// Available lists the sets that can run here, narrowest first.
func Available() []Set {
	sets := []Set{Go}
	for _, s := range []Set{NEON, AVX2, AVX512} {
		if whyNot(s) == "" {
			sets = append(sets, s)
		}
	}
	return sets
}

// Results are the same on every set, so a bad setting earns a warning and not a crash.
func init() {
	sets := Available()
	lanes.Store(widths[sets[len(sets)-1]])
	if name := os.Getenv("BASALT_SIMD"); name != "" {
		if err := useNamed(name); err != nil {
			fmt.Fprintf(os.Stderr, "%v; ignoring BASALT_SIMD and using %v\n", err, InUse())
		}
	}
}

func useNamed(name string) error {
	for s, known := range names {
		if strings.EqualFold(name, known) {
			return Use(Set(s))
		}
	}
	return fmt.Errorf("simd: %q is none of %s", name, strings.Join(names[:], ", "))
}

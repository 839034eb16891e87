package randkernel_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/basalt/basalt/internal/simdgen/randkernel"
)

func TestSeedAndNumberDecideTheKernel(t *testing.T) {
	for number := range 50 {
		assert.Equal(t, randkernel.New(1, number), randkernel.New(1, number))
		assert.NotEqual(t, randkernel.New(1, number), randkernel.New(2, number))
	}
}

// A change of weights must not drop a part of the language unnoticed.
func TestKernelsCoverTheLanguage(t *testing.T) {
	var all strings.Builder
	for number := range 2000 {
		all.WriteString(randkernel.New(1, number).Source)
	}
	text := all.String()
	patterns := strings.Fields(`
		Sqrt Abs Floor Ceil Trunc Float32frombits Float64frombits bitsOf32 bitsOf64 Mul64 RotateLeft32 RotateLeft64
		ExpOf LogOf PowOf Atan2Of TanhOf SinCosOf \.Uint64\( \.Float32\( \.Float64\( \.IntN \.Bernoulli \.Exponential
		\.Normal\( \.Normal32 \.LogNormal \.Gamma \.Poisson \.Draw \.Named
		fallthrough default: switch\s+{ else\sif break\slabel continue\slabel for\s{ for\srange range\st\d range\stable panic\(
		&\^= <<= %= /= mask\[ \[i\s\+\sk\] :=\s&s\d+\[i\] \[:len\( func\s\(a\d+\s\* a\d+\s\[\] i\sint\) \.norm total\(
		c\d+\+\+ c\d+\s-= c\d+\s=\smin\(c c\d+\s=\strue c\d+\s\|\| c\d+\s&& c\d+\.B\s\+=`)
	for _, pattern := range patterns {
		assert.True(t, regexp.MustCompile(pattern).MatchString(text), "no kernel has %s", pattern)
	}
}

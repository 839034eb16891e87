package simd_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/basalt/basalt/simd"
)

func normalCDF(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }

// gammaCDF sums the series of the incomplete gamma function. For a big shape it
// is Wilson and Hilferty's approximation.
func gammaCDF(shape, x float64) float64 {
	if shape > 1e5 {
		return normalCDF((math.Expm1(math.Log1p((x-shape)/shape)/3) + 1/(9*shape)) * 3 * math.Sqrt(shape))
	}
	logGamma, _ := math.Lgamma(shape + 1)
	sum := 0.0
	for term, n := 1.0, shape+1; term > 1e-17*sum; term, n = term*x/n, n+1 {
		sum += term
	}
	return sum * math.Exp(shape*math.Log(x)-x-logGamma)
}

// assertFits is a χ² test with bins that narrow towards both tails, at a level of
// about one in a million. Their edges come from a separate sample.
func assertFits(t *testing.T, name string, draw func(d simd.Dice, id uint64) float64, cdf func(x float64) float64) {
	t.Run(name, func(t *testing.T) {
		d, tries := simd.NewDice(1, 2).Named(name), diceSamples(500_000)
		pilot := make([]float64, tries/25)
		for i := range pilot {
			pilot[i] = draw(d.Draw(1), uint64(i))
		}
		slices.Sort(pilot)
		var edges []float64
		for z := -3.5; z <= 3.5; z += 0.125 {
			edges = append(edges, pilot[int(normalCDF(z)*float64(len(pilot)))])
		}
		edges = slices.Compact(edges)

		counts := make([]float64, len(edges)+1)
		for id := range uint64(tries) {
			bin, _ := slices.BinarySearch(edges, draw(d, id))
			counts[bin]++
		}
		var chi2, below float64
		for bin, count := range counts {
			upTo := 1.0
			if bin < len(edges) {
				upTo = cdf(edges[bin])
			}
			want := (upTo - below) * float64(tries)
			chi2, below = chi2+(count-want)*(count-want)/max(want, 5), upTo
		}
		p := 1 - gammaCDF(float64(len(edges))/2, min(chi2, 1000)/2)
		t.Logf("χ² = %.1f in %d bins, p = %.3f", chi2, len(counts), p)
		assert.Greater(t, p, 1e-6)
	})
}

func TestDistributionsFit(t *testing.T) {
	uniform := func(x float64) float64 { return x }
	assertFits(t, "Float64", simd.Dice.Float64, uniform)
	assertFits(t, "Float32", func(d simd.Dice, id uint64) float64 { return float64(d.Float32(id)) }, uniform)
	assertFits(t, "Exponential", simd.Dice.Exponential, func(x float64) float64 { return -math.Expm1(-x) })
	assertFits(t, "Normal", simd.Dice.Normal, normalCDF)
	assertFits(t, "Normal32", func(d simd.Dice, id uint64) float64 { return float64(d.Normal32(id)) }, normalCDF)
	assertFits(t, "LogNormal", func(d simd.Dice, id uint64) float64 { return d.LogNormal(id, -1, 2.5) },
		func(x float64) float64 { return normalCDF((math.Log(x) + 1) / 2.5) })
	for _, shape := range []float64{0.02, 0.5, 0.999, 1, 1.5, 9, 1000, 1e9, 1e20} {
		assertFits(t, fmt.Sprint("Gamma/", shape), func(d simd.Dice, id uint64) float64 { return d.Gamma(id, shape) },
			func(x float64) float64 { return gammaCDF(shape, x) })
	}
	for _, mean := range []float64{0.001, 0.5, 3, 9.999, 10, 14.5, 60, 1000.25, 1e9, 1e15, 1e20} {
		assertFits(t, fmt.Sprint("Poisson/", mean), func(d simd.Dice, id uint64) float64 { return d.Poisson(id, mean) },
			func(count float64) float64 { return 1 - gammaCDF(count+1, mean) })
	}
}

func TestDistributionsTakeExtremeParameters(t *testing.T) {
	d := simd.NewDice(3, 4)
	for id := range uint64(2000) {
		for _, tiny := range []float64{0, math.Copysign(0, -1), math.SmallestNonzeroFloat64, 1e-300} {
			assert.Zero(t, d.Gamma(id, tiny))
			assert.Zero(t, d.Poisson(id, tiny))
			assert.Equal(t, 1.0, d.LogNormal(id, 0, tiny))
		}
		for _, huge := range []float64{1e30, 1e33, 1e100, math.MaxFloat64} {
			assert.InEpsilon(t, huge, d.Gamma(id, huge), 1e-13)
			assert.InEpsilon(t, huge, d.Poisson(id, huge), 1e-13)
			assert.GreaterOrEqual(t, d.LogNormal(id, -huge, huge), 0.0)
		}
		count := d.Poisson(id, float64(id)/7)
		assert.Equal(t, math.Floor(math.Abs(count)), count)
	}
}

func TestDistributionsRefuseBadParameters(t *testing.T) {
	var d simd.Dice
	const logNormal = "simd.Dice.LogNormal: needs a finite mu, and a finite sigma that is not negative"
	for _, bad := range []float64{-1, math.NaN(), math.Inf(1), math.Inf(-1)} {
		assert.PanicsWithValue(t, "simd.Dice.Gamma: needs a finite shape that is not negative", func() { d.Gamma(1, bad) })
		assert.PanicsWithValue(t, "simd.Dice.Poisson: needs a finite mean that is not negative", func() { d.Poisson(1, bad) })
		assert.PanicsWithValue(t, logNormal, func() { d.LogNormal(1, 0, bad) })
		assert.PanicsWithValue(t, logNormal, func() { d.LogNormal(1, bad*math.Inf(1), 1) })
	}
}

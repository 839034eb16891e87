package simd_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/simd"
)

func testSinCos[F float](t *testing.T, reach, bound float64) {
	rng := rand.New(rand.NewPCG(1, 2))
	const n = 100_000
	angles, sin, cos := make([]F, n), make([]F, n), make([]F, n)
	for i := range angles {
		angles[i] = F((2*rng.Float64() - 1) * math.Pow(reach, rng.Float64()))
	}
	simd.SinCos(sin, cos, angles)
	worst := 0.0
	for i, angle := range angles {
		if s, c := simd.SinCosOf(angle); !sameBits(s, sin[i]) || !sameBits(c, cos[i]) {
			require.Fail(t, "SinCosOf differs from SinCos", "at %v", angle)
		}
		s, c := math.Sincos(float64(angle))
		worst = max(worst, math.Abs(float64(sin[i])-s), math.Abs(float64(cos[i])-c))
	}
	assert.Less(t, worst, bound)

	for angle := F(reach); !math.IsInf(float64(angle), 0); angle *= -1.7 {
		s, c := simd.SinCosOf(angle)
		require.InDelta(t, 1, math.Hypot(float64(s), float64(c)), 1e-4, angle)
	}
	s, c := simd.SinCosOf(F(math.Inf(1)))
	assert.True(t, math.IsNaN(float64(s)) && math.IsNaN(float64(c)))
}

func TestSinCosKeepsItsBounds(t *testing.T) {
	testSinCos[float32](t, 1e4, 2e-7)
	testSinCos[float64](t, 1e8, 4e-16)
}

func TestEdgeValues(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	lo, hi := simd.Bounds([][2]float64{{nan, nan}, {2, nan}, {math.Copysign(0, -1), nan}})
	assert.Equal(t, [2][2]float64{{0, inf}, {2, -inf}}, [2][2]float64{lo, hi})
	assert.False(t, math.Signbit(lo[0]))

	x := []float64{-1e-30, 10, 1e300, nan, inf}
	simd.Wrap(x, 0, 10)
	assert.Equal(t, []float64{0, 0}, x[:2])
	assert.True(t, x[2] >= 0 && x[2] < 10 && math.IsNaN(x[3]) && math.IsNaN(x[4]), x)

	zero := []Velocity{{}}
	simd.Normalize(zero)
	assert.Equal(t, []Velocity{{}}, zero)

	assert.Equal(t, simd.Mask{0b10}, simd.Compare(simd.Mask{math.MaxUint64, 7}, []float64{nan, 1}, simd.GreaterEqual, 1))
}

// Every pair of values that should be independent must fill a 16 x 16 grid evenly.
func TestRandomValuesAreIndependent(t *testing.T) {
	const n, cells = 1 << 14, 256
	r := simd.NewRand(1, 1)
	point := func(r simd.Rand, e uint64) Position { return simd.RandomOf(r, e, Position{}, Position{16, 16}) }
	for name, other := range map[string]func(e uint64) float32{
		"axis":       func(e uint64) float32 { return point(r, e).Y },
		"entity":     func(e uint64) float32 { return point(r, e+1).X },
		"generation": func(e uint64) float32 { return point(r, e+1<<32).X },
		"seed":       func(e uint64) float32 { return point(simd.NewRand(2, 1), e).X },
		"step":       func(e uint64) float32 { return point(simd.NewRand(1, 2), e).X },
		"draw":       func(e uint64) float32 { return point(r.Draw(0), e).X },
		"float64":    func(e uint64) float32 { return float32(int(simd.RandomOf(r.Draw(1), e, 0.0, 16))) },
		"integer":    func(e uint64) float32 { return float32(simd.RandomInt(r.Draw(2), e, 16)) },
	} {
		var counts [cells]float64
		for e := range uint64(n) {
			counts[16*int(point(r, e).X)+int(other(e))]++
		}
		chiSquared := 0.0
		for _, count := range counts {
			chiSquared += (count - n/cells) * (count - n/cells) / (n / cells)
		}
		assert.InDelta(t, cells-1, chiSquared, 4*math.Sqrt(2*cells), name)
	}
}

func testMathsColumns[F float](t *testing.T) {
	values := []F{0, 1, -1, 0.5, -3, 1e-42, 88.7, -104, 709, -745, 1e30, F(math.Inf(1)), F(math.Inf(-1)), F(math.NaN()), F(math.Copysign(0, -1))}
	var x, y []F
	for _, a := range values {
		for _, b := range values {
			x, y = append(x, a), append(y, b)
		}
	}
	got := make([]F, len(x))
	check := func(name string, path simd.Path, of func(i int) F) {
		for i := range got {
			require.True(t, sameBits(of(i), got[i]), "%s of %v and %v on %v", name, x[i], y[i], path)
		}
	}
	onEachPath(func(p simd.Path) {
		simd.Exp(got, y)
		check("Exp", p, func(i int) F { return simd.ExpOf(y[i]) })
		simd.Log(got, y)
		check("Log", p, func(i int) F { return simd.LogOf(y[i]) })
		simd.Tanh(got, y)
		check("Tanh", p, func(i int) F { return simd.TanhOf(y[i]) })
		simd.Pow(got, x, y)
		check("Pow", p, func(i int) F { return simd.PowOf(x[i], y[i]) })
		simd.Atan2(got, x, y)
		check("Atan2", p, func(i int) F { return simd.Atan2Of(x[i], y[i]) })
	})
}

func TestColumnsHaveTheBitsOfSingleValues(t *testing.T) {
	testMathsColumns[float32](t)
	testMathsColumns[float64](t)
}

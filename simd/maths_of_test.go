package simd_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/basalt/basalt/simd"
)

func ExampleExpOf() {
	type Health float32
	fmt.Println(100 * simd.ExpOf(Health(-0.5)))
	fmt.Println(simd.LogOf(math.E), simd.PowOf(-2.0, 3), simd.Atan2Of(1.0, -1)/math.Pi, simd.TanhOf(30.0))
	// Output:
	// 60.65307
	// 1 -8 0.75 1
}

// The references work in 128 bits, since package math is not exact.
func exact(x float64) *big.Float { return new(big.Float).SetPrec(128).SetFloat64(x) }

func exactAdd(a, b *big.Float) *big.Float { return new(big.Float).Add(a, b) }
func exactSub(a, b *big.Float) *big.Float { return new(big.Float).Sub(a, b) }
func exactMul(a, b *big.Float) *big.Float { return new(big.Float).Mul(a, b) }
func exactQuo(a, b *big.Float) *big.Float { return new(big.Float).Quo(a, b) }

// exactExpm1 returns eˣ-1 from the series of a halved x, squared back up.
func exactExpm1(x *big.Float) *big.Float {
	halvings := max(x.MantExp(nil)+10, 0)
	r := new(big.Float).SetMantExp(x, -halvings)
	sum := exact(0)
	for n := 10.0; n > 0; n-- {
		sum = exactQuo(exactMul(r, exactAdd(sum, exact(1))), exact(n))
	}
	for range halvings {
		sum = exactMul(sum, exactAdd(sum, exact(2)))
	}
	return sum
}

func exactExp(x *big.Float) *big.Float {
	if x.Sign() < 0 {
		return exactQuo(exact(1), exactExp(new(big.Float).Neg(x)))
	}
	return exactAdd(exactExpm1(x), exact(1))
}

// exactLog corrects a guess g by 2(x-eᵍ)/(x+eᵍ), which cubes its error.
func exactLog(x float64) *big.Float {
	fraction, exponent := math.Frexp(x)
	guess := exact(math.Log(fraction) + float64(exponent)*math.Ln2)
	e := exactExp(guess)
	return exactAdd(guess, exactQuo(exactMul(exact(2), exactSub(exact(x), e)), exactAdd(exact(x), e)))
}

func exactTanh(x float64) *big.Float {
	e := exactExpm1(exact(2 * x))
	return exactQuo(e, exactAdd(e, exact(2)))
}

// exactAtan2 bisects the angle until a short series will do. y must not be 0.
func exactAtan2(up, across float64) *big.Float {
	const halvings = 8
	y, x := exact(up), exact(across)
	for range halvings {
		radius := new(big.Float).Sqrt(exactAdd(exactMul(x, x), exactMul(y, y)))
		if x.Sign() < 0 {
			x = exactQuo(exactMul(y, y), exactSub(radius, x))
		} else {
			x = exactAdd(radius, x)
		}
	}
	t, sum := exactQuo(y, x), exact(0)
	for n := 13.0; n > 0; n -= 2 {
		sum = exactSub(exactQuo(exact(1), exact(n)), exactMul(exactMul(t, t), sum))
	}
	return exactMul(exactMul(t, sum), exact(1<<halvings))
}

// floatFormat has the bits of precision of a type, and the exponents of the powers
// of two that are its least positive number and just past its greatest.
type floatFormat struct{ precision, least, past int }

func formatOf[F float]() floatFormat {
	if _, narrow := any(F(0)).(float32); narrow {
		return floatFormat{24, -149, 128}
	}
	return floatFormat{53, -1074, 1024}
}

// ulpsOff is the error of got in units in the last place. Infinity counts as the
// power of two past the greatest number.
func (f floatFormat) ulpsOff(got float64, want *big.Float) float64 {
	if got != got || math.Signbit(got) != want.Signbit() {
		return math.Inf(1)
	}
	size, have := new(big.Float).Abs(want), exact(math.Abs(got))
	limit := new(big.Float).SetMantExp(exact(1), f.past)
	if size.Cmp(limit) > 0 {
		size = limit
	}
	if have.IsInf() {
		have = limit
	}
	off, _ := new(big.Float).SetMantExp(exactSub(have, size), -max(size.MantExp(nil)-f.precision, f.least)).Float64()
	return math.Abs(off)
}

// argumentSource makes arguments with the same bits on every platform.
type argumentSource struct {
	*rand.Rand
	floatFormat
}

func (s argumentSource) between(lo, hi float64) float64 {
	return lo + float64(float64(s.Float64())*(hi-lo))
}

func (s argumentSource) sign() float64 { return float64(1 - 2*s.IntN(2)) }

// sized returns a positive number under 2ᵖᵃˢᵗ, with every exponent equally likely.
func (s argumentSource) sized(least, past int) float64 {
	return math.Ldexp(s.between(1, 1.999999), least+s.IntN(past-least))
}

func (s argumentSource) oneOf(values ...float64) float64 { return values[s.IntN(len(values))] }

// exponent covers every result of exp, and a little more at both ends.
func (s argumentSource) exponent() float64 {
	lo, hi := float64(float64(s.least)*math.Ln2)-2, float64(float64(s.past)*math.Ln2)+1
	return s.oneOf(s.between(lo, hi), s.between(lo, lo+45), s.between(hi-4, hi), s.between(-2, 2), s.sign()*s.sized(-60, 0))
}

func (s argumentSource) positive() float64 {
	nearOne := 1 + float64(s.sign()*s.sized(2-s.precision, -1))
	return s.oneOf(s.sized(s.least, s.past), s.sized(s.least, s.least+s.precision+2), s.between(0.5, 2), s.between(0.69, 0.72), s.between(1.39, 1.43), nearOne)
}

// mathsFunction takes two arguments, of which it may ignore the second.
type mathsFunction[F float] struct {
	name      string
	of        func(a, b F) F
	standard  func(a, b float64) float64
	reference func(a, b float64) *big.Float
	arguments func(argumentSource) (a, b float64)
	bounds    map[int]float64 // by precision
	digests   map[int]uint64
}

func mathsFunctions[F float]() []mathsFunction[F] {
	return []mathsFunction[F]{{
		name:      "ExpOf",
		of:        func(x, _ F) F { return simd.ExpOf(x) },
		standard:  func(x, _ float64) float64 { return math.Exp(x) },
		reference: func(x, _ float64) *big.Float { return exactExp(exact(x)) },
		arguments: func(s argumentSource) (x, _ float64) { return s.exponent(), 0 },
		bounds:    map[int]float64{24: 1.1, 53: 1.1},
		digests:   map[int]uint64{24: 0x9e6f17e858d68fb8, 53: 0x2ca0381d6960694e},
	}, {
		name:      "LogOf",
		of:        func(x, _ F) F { return simd.LogOf(x) },
		standard:  func(x, _ float64) float64 { return math.Log(x) },
		reference: func(x, _ float64) *big.Float { return exactLog(x) },
		arguments: func(s argumentSource) (x, _ float64) { return s.positive(), 0 },
		bounds:    map[int]float64{24: 1, 53: 1},
		digests:   map[int]uint64{24: 0x9c57a2d42d19d96c, 53: 0x35b2b7fb118a4bbf},
	}, {
		name:      "PowOf",
		of:        simd.PowOf[F],
		standard:  math.Pow,
		reference: func(x, y float64) *big.Float { return exactExp(exactMul(exact(y), exactLog(x))) },
		arguments: func(s argumentSource) (x, y float64) {
			x = float64(F(s.positive()))
			return x, s.exponent() / (simd.LogOf(x) + 1e-30)
		},
		bounds:  map[int]float64{24: 0.6, 53: 1.5},
		digests: map[int]uint64{24: 0xae1e9c221b77bc6d, 53: 0x9b629e2a2e77eeeb},
	}, {
		name:      "Atan2Of",
		of:        simd.Atan2Of[F],
		standard:  func(y, x float64) float64 { return math.Copysign(math.Atan2(y, x), y) }, // it loses the sign if y/x underflows
		reference: exactAtan2,
		arguments: func(s argumentSource) (y, x float64) {
			least := int(s.oneOf(-2, -2, -2, float64(s.least), float64(s.past-3)))
			past := int(s.oneOf(float64(least+3), float64(least+3), float64(s.past)))
			return s.sign() * s.sized(least, past), s.sign() * s.sized(least, past)
		},
		bounds:  map[int]float64{24: 2, 53: 2},
		digests: map[int]uint64{24: 0xef2694eb0b619dbe, 53: 0xcbcf4f106483ed17},
	}, {
		name:      "TanhOf",
		of:        func(x, _ F) F { return simd.TanhOf(x) },
		standard:  func(x, _ float64) float64 { return math.Tanh(x) },
		reference: func(x, _ float64) *big.Float { return exactTanh(x) },
		arguments: func(s argumentSource) (x, _ float64) {
			return s.sign() * s.oneOf(s.between(0, 1), s.between(0.6, 0.7), s.between(0, 25), s.sized(s.least, 8)), 0
		},
		bounds:  map[int]float64{24: 1.5, 53: 1.5},
		digests: map[int]uint64{24: 0x592e68b52e5edd5c, 53: 0xd6c559a449463692},
	}}
}

func eachMathsFunction[F float](t *testing.T, test func(*testing.T, mathsFunction[F], argumentSource)) {
	for _, f := range mathsFunctions[F]() {
		t.Run(fmt.Sprintf("%s/%T", f.name, F(0)), func(t *testing.T) {
			test(t, f, argumentSource{rand.New(rand.NewPCG(1, 2)), formatOf[F]()})
		})
	}
}

func testErrorBound[F float](t *testing.T, f mathsFunction[F], s argumentSource) {
	samples := 10_000
	if testing.Short() {
		samples = 500
	}
	var worst float64
	var where [2]F
	for range samples {
		a, b := f.arguments(s)
		x, y := F(a), F(b)
		if off := s.ulpsOff(float64(f.of(x, y)), f.reference(float64(x), float64(y))); off > worst {
			worst, where = off, [2]F{x, y}
		}
	}
	t.Logf("%.3f ULP at %v", worst, where)
	assert.Less(t, worst, f.bounds[s.precision])
}

func TestMathsKeepsItsErrorBounds(t *testing.T) {
	eachMathsFunction(t, testErrorBound[float32])
	eachMathsFunction(t, testErrorBound[float64])
}

func testSpecialValues[F float](t *testing.T, f mathsFunction[F], s argumentSource) {
	odd := math.Ldexp(1, s.precision) - 1
	var values []F
	for _, x := range []float64{0, 0.5, 1, 2, 2.5, 3, 1000, 1001, odd, odd / 2, odd + 1, 1e30, math.Inf(1), math.NaN(),
		math.Ldexp(1, s.least), math.Ldexp(1, s.least+s.precision-1), math.Ldexp(odd, s.past-s.precision)} {
		values = append(values, F(x), F(-x))
	}
	for _, a := range values {
		for _, b := range values {
			got, want := f.of(a, b), f.standard(float64(a), float64(b))
			if f.name == "LogOf" && a > 0 && a < 1 { // on amd64, math.Log mistakes subnormals
				want, _ = exactLog(float64(a)).Float64()
			}
			switch size := math.Abs(want); {
			case want != want:
				assert.True(t, got != got, "(%v, %v) gives %v, not NaN", a, b, got)
			case size == 0 || size == 1 || math.IsInf(size, 0) || a == 0 || math.IsInf(float64(a), 0) || math.IsInf(float64(b), 0) && f.name == "Atan2Of":
				assert.Equal(t, math.Float64bits(float64(F(want))), math.Float64bits(float64(got)), "(%v, %v) gives %v, not %v", a, b, got, want)
			default: // math.Pow is the one that is far off
				assert.Less(t, s.ulpsOff(float64(got), exact(want)), 200.0, "(%v, %v) gives %v, not %v", a, b, got, want)
			}
		}
	}
}

func TestMathsHasTheSpecialValuesOfPackageMath(t *testing.T) {
	eachMathsFunction(t, testSpecialValues[float32])
	eachMathsFunction(t, testSpecialValues[float64])
}

func testExactPowers[F float](t *testing.T) {
	format := formatOf[F]()
	for base := F(-100); base <= 100; base++ {
		for n, power := F(1), base; n < 60 && math.Abs(float64(power)) < math.Ldexp(1, format.precision); n, power = n+1, power*base {
			assert.Equal(t, power, simd.PowOf(base, n), "%v to the %v", base, n)
		}
		assert.Equal(t, max(base, -base), simd.PowOf(base*base, 0.5))
	}
	for n := format.least; n < format.past; n++ {
		assert.Equal(t, F(math.Ldexp(1, n)), simd.PowOf(2, F(n)))
	}
	assert.True(t, math.IsInf(float64(simd.PowOf(2, F(format.past))), 1))
}

func TestSmallWholePowersAreExact(t *testing.T) {
	testExactPowers[float32](t)
	testExactPowers[float64](t)
}

func foldBits(digest, word uint64) uint64 {
	digest = (digest ^ word) * 0x9e3779b97f4a7c15
	return digest ^ digest>>32
}

func testMathsDigest[F float](t *testing.T, f mathsFunction[F], s argumentSource) {
	var digest uint64
	for range 50_000 {
		a, b := f.arguments(s)
		digest = foldBits(digest, math.Float64bits(float64(f.of(F(a), F(b)))))
	}
	assert.Equal(t, f.digests[s.precision], digest)
}

func TestMathsHasTheSameBitsEverywhere(t *testing.T) {
	eachMathsFunction(t, testMathsDigest[float32])
	eachMathsFunction(t, testMathsDigest[float64])
}

func benchMaths[F float](b *testing.B) {
	var x [1024]F
	for i := range x {
		x[i] = F(0.01 + 3*rand.Float64())
	}
	for _, f := range mathsFunctions[F]() {
		b.Run(fmt.Sprintf("%s/%T", f.name, F(0)), func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				f.of(x[i&1023], x[(i+1)&1023])
			}
		})
		b.Run(fmt.Sprintf("%s/%T/math", f.name, F(0)), func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				f.standard(float64(x[i&1023]), float64(x[(i+1)&1023]))
			}
		})
	}
}

func BenchmarkMathsOf(b *testing.B) {
	benchMaths[float32](b)
	benchMaths[float64](b)
}

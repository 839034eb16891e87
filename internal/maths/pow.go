package maths

import "math"

// Pow32 returns xʸ. It works in float64, with short polynomials.
func Pow32(x, y float32) float32 {
	k, f := logParts64(math.Float64bits(float64(abs32(x))))
	s := f / (2 + f)

	// This fits 2 atanh(s)/(s ln 2) for |s| <= 3 - 2√2.
	z := float64(s * s)
	zz := float64(z * z)
	q := line64(zz, line64(z, 0.5770835956971287, 0.41167211946900034), 0.3407405100513039)
	q = line64(zz, line64(z, 2.885390081790132, 0.9617966732814378), q)
	t := float64(float64(y) * line64(s, k, q))

	// This fits 2ʳ for |r| <= ½.
	rounded := t + rounder64
	r := t - (rounded - rounder64)
	rr := float64(r * r)
	p := line64(rr, line64(r, 0.009618434773441622, 0.001339888473037267), 0.00015354051433619112)
	p = line64(rr, line64(r, 0.2402264793676851, 0.05550332446856232), p)
	p = line64(rr, line64(r, 1, 0.6931472028658577), p)
	size := scale64(p, math.Float64bits(rounded))

	if int32(math.Float32bits(x)+normal32) <= normal32 || !(math.Abs(t) < 127) {
		if t < -151 {
			size = 0
		} else if t >= 128 || size >= 0x1.ffffffp127 { // Go leaves a conversion that overflows open
			size = math.Float64frombits(inf64)
		}
		size = powEdge(float64(x), float64(y), size)
	}
	return float32(size)
}

// Pow64 returns xʸ.
func Pow64(x, y float64) float64 {
	b := math.Float64bits(x) &^ sign64
	if int64(b) < normal64 {
		b = normalise64(math.Abs(x))
	}
	logHi, logLo := longLog(b)
	yHi := shorten(y, 26)
	tHi := float64(yHi * logHi) // exact
	tLo := float64((y-yHi)*logHi) + float64(y*logLo)

	// This is expParts64 for a sum, keeping what 1+r loses so that exact powers come out exact.
	rounded := float64(tHi*math.Log2E) + rounder64
	n := rounded - rounder64
	rHi, rLo := tHi-float64(n*ln2Hi64), tLo-float64(n*ln2Lo64)
	head := 1 + rHi
	p, k := head+(1-head+rHi+rLo+expTail64(rHi+rLo)), math.Float64bits(rounded)

	if int64(math.Float64bits(x)+normal64) > normal64 && math.Abs(tHi) < expNormal64 {
		return scale64(p, k)
	}
	return powEdge(x, y, scaleFar64(p, k, tHi))
}

// shorten keeps the first n significant bits of x.
func shorten(x float64, n uint64) float64 {
	return math.Float64frombits(math.Float64bits(x) &^ (1<<(53-n) - 1))
}

// longLog returns the logarithm of the positive number with bits b as hi + lo,
// good to about 64 bits, of which hi has 26.
func longLog(b uint64) (hi, lo float64) {
	k, f := logParts64(b)

	// ln(1+f) = 2 atanh s + 2 atanh d, where s is so short that s³ is exact, and d is tiny.
	s, fHi := shorten(f/(2+f), 17), shorten(f, 26)
	twice := s + s
	d := float64((f - twice - float64(s*fHi) - float64(s*(f-fHi))) / (2 + f - float64(s*f)))
	z := float64(s * s)
	cube := float64(s * z)
	third := shorten(cube*(2.0/3), 26) // most of the series' term in s³

	// This fits (2 atanh(s) - 2s - ⅔s³)/s⁵ for |s| <= 3 - 2√2.
	zz := float64(z * z)
	q := line64(z, 0.11675805405443597, 0.11981560852727903)
	q = line64(zz, line64(z, 0.15384558463035394, 0.1333626321531735), q)
	q = line64(zz, line64(z, 0.2222222221779349, 0.18181818843489858), q)
	q = line64(z, 0.3999999999999998, line64(z, 0.2857142857144383, q))

	rest := float64((cube - float64(1.5*third) + float64(d*d*d)) * (2.0 / 3))
	rest = rest + float64(k*ln2Lo64) + (d + d) + float64(cube*z*q)
	whole := float64(k * ln2Hi64)
	hi = shorten(whole+twice+third+rest, 26)
	return hi, whole - hi + twice + third + rest
}

// powEdge returns xʸ for any x and y. If both are finite and x is not 0, size
// must be |x|ʸ.
func powEdge(x, y, size float64) float64 {
	a, inf := math.Abs(x), math.Float64frombits(inf64)
	switch {
	case y == 0 || x == 1:
		return 1
	case x != x || y != y:
		return math.Float64frombits(nan64)
	case a == 1:
		size = 1
	case a == 0 || a == inf || math.Abs(y) == inf:
		size = 0
		if (a > 1) == (y > 0) {
			size = inf
		}
	}
	if math.Trunc(y) != y {
		if x < 0 && a != inf {
			return math.Float64frombits(nan64)
		}
	} else if half := float64(y * 0.5); math.Trunc(half) != half {
		return math.Float64frombits(math.Float64bits(size) | math.Float64bits(x)&sign64)
	}
	return size
}

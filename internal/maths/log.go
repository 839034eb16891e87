package maths

import "math"

// The logarithms write x as 2ᵏ(1+f), with 1+f between √½ and √2. With
// s = f/(2+f), ln(1+f) is 2 atanh s, or 2s + s·q for a small q. Since 2s = f - s·f,
// that is f - s(f-q), whose largest term is exact.

// Log32 returns the natural logarithm of x.
func Log32(x float32) float32 {
	b := math.Float32bits(x)
	if int32(b+normal32) < 2*normal32 { // not a positive normal number
		if x == 0 {
			return math.Float32frombits(sign32 | inf32)
		}
		if b == inf32 {
			return x
		}
		if b > inf32 {
			return math.Float32frombits(nan32)
		}
		b = math.Float32bits(x*0x1p23) - 23<<23
	}
	b -= sqrtHalf32
	k := float32(int32(b) >> 23)
	f := math.Float32frombits(b&(normal32-1)+sqrtHalf32) - 1
	s := f / (2 + f)

	// This fits (2 atanh(s) - 2s)/s for |s| <= 3 - 2√2.
	z := float32(s * s)
	q := float32(z * line32(z, 0.666667759, line32(z, 0.399775833, 0.298708171)))
	return float32(k*ln2Hi32) + (f - (float32(s*(f-q)) - float32(k*ln2Lo32)))
}

// Log64 returns the natural logarithm of x.
func Log64(x float64) float64 {
	b := math.Float64bits(x)
	if int64(b+normal64) < 2*normal64 { // not a positive normal number
		if x == 0 {
			return math.Float64frombits(sign64 | inf64)
		}
		if b == inf64 {
			return x
		}
		if b > inf64 {
			return math.Float64frombits(nan64)
		}
		b = normalise64(x)
	}
	k, f := logParts64(b)
	s := f / (2 + f)

	// This fits (2 atanh(s) - 2s)/s for |s| <= 3 - 2√2.
	z := float64(s * s)
	zz := float64(z * z)
	q := line64(zz, line64(z, 0.18183563097495117, 0.15314076955918182), 0.1479572723981299)
	q = line64(zz, line64(z, 0.2857142874204928, 0.22222198601577867), q)
	q = float64(z * line64(zz, line64(z, 0.6666666666666734, 0.399999999994166), q))
	return float64(k*ln2Hi64) + (f - (float64(s*(f-q)) - float64(k*ln2Lo64)))
}

// normalise64 returns the bits that a subnormal x would have if the exponent
// field could be negative.
func normalise64(x float64) uint64 { return math.Float64bits(x*0x1p52) - 52<<52 }

// logParts64 splits the positive number with bits b into 2ᵏ(1+f).
func logParts64(b uint64) (k, f float64) {
	b += 2048<<52 - sqrtHalf64 // the 2048 keeps the exponent positive
	k = math.Float64frombits(b>>52|(one64+52<<52)) - (0x1p52 + 2048)
	return k, math.Float64frombits(b&(normal64-1)+sqrtHalf64) - 1
}

package maths

import "math"

// Exp32 returns eˣ.
func Exp32(x float32) float32 {
	p, k := expParts32(x)
	if abs32(x) < 87 {
		return math.Float32frombits(math.Float32bits(p) + k<<23)
	}
	if x > 89 {
		return math.Float32frombits(inf32)
	}
	if x < -104 {
		return 0
	}
	// 2ᵏ may be out of range, so it comes as two factors. A NaN passes through p.
	half := k >> 1 << 23
	return float32(p * math.Float32frombits(one32+half) * math.Float32frombits(one32+k<<23-half))
}

// expParts32 returns eˣ as p·2ᵏ. Only the low 22 bits of k count.
func expParts32(x float32) (p float32, k uint32) {
	rounded := float32(x*math.Log2E) + rounder32
	n := rounded - rounder32
	r := x - float32(n*ln2Hi32) - float32(n*ln2Lo32)

	// This fits (eʳ - 1 - r)/r² for |r| <= ½ ln 2.
	z := float32(r * r)
	q := line32(z, line32(r, 0.49999994, 0.166665211), line32(z, line32(r, 0.0416682661, 0.00836867653), 0.0013820735))
	return 1 + line32(z, r, q), math.Float32bits(rounded)
}

// Exp64 returns eˣ.
func Exp64(x float64) float64 {
	p, k := expParts64(x)
	if math.Abs(x) < expNormal64 {
		return scale64(p, k)
	}
	return scaleFar64(p, k, x)
}

// expParts64 returns eˣ as p·2ᵏ. Only the low 51 bits of k count.
func expParts64(x float64) (p float64, k uint64) {
	rounded := float64(x*math.Log2E) + rounder64
	n := rounded - rounder64
	r := x - float64(n*ln2Hi64) - float64(n*ln2Lo64)
	return 1 + (r + expTail64(r)), math.Float64bits(rounded)
}

// expTail64 fits eʳ - 1 - r for |r| <= ½ ln 2.
func expTail64(r float64) float64 {
	z := float64(r * r)
	q := line64(r, 2.763048768694811e-07, 2.5005733342530724e-08)
	q = line64(z, line64(r, 2.4801492377973834e-05, 2.75575685123708e-06), q)
	q = line64(z, line64(r, 0.0013888888944394342, 0.0001984126952655004), q)
	q = line64(z, line64(r, 0.04166666666652685, 0.008333333333485224), q)
	q = line64(z, line64(r, 0.5000000000000011, 0.16666666666666427), q)
	return float64(z * q)
}

// While |x| is under expNormal64, eˣ is a normal number.
const expNormal64 = 708

// scale64 returns p·2ᵏ, which must be a normal number.
func scale64(p float64, k uint64) float64 { return math.Float64frombits(math.Float64bits(p) + k<<52) }

// scaleFar64 returns eˣ from its parts, for any x.
func scaleFar64(p float64, k uint64, x float64) float64 {
	if x > 710 {
		return math.Float64frombits(inf64)
	}
	if x < -746 {
		return 0
	}
	// 2ᵏ may be out of range, so it comes as two factors. A NaN passes through p.
	half := k >> 1 << 52
	return float64(p * math.Float64frombits(one64+half) * math.Float64frombits(one64+k<<52-half))
}

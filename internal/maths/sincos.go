package maths

import "math"

// The polynomials of SinCos32 and SinCos64 interpolate (sin r - r)/r³ and
// (cos r - 1)/r², as functions of r², at the Chebyshev nodes for |r| a little
// past π/4. Saved runs depend on their bits, so the order of operations is fixed.

// SinCos32 returns the sine and cosine of an angle in radians.
func SinCos32(angle float32) (sin, cos float32) {
	// angle = turns*π/2 + r, with |r| <= π/4. The clamp matters only for angles too big to reduce.
	const first, second = 0x1.92p0, 0x1.fb4p-12
	rounded := float32(angle*(2/math.Pi)) + rounder32
	turns := rounded - rounder32
	r := angle - float32(turns*first) - float32(turns*second) - float32(turns*(math.Pi/2-first-second))
	if r < -1 {
		r = -1
	}
	if r > 1 {
		r = 1
	}

	z := float32(r * r)
	s := line32(z, -0.166666646, line32(z, 0.0083327436, -0.000195868828))
	c := line32(z, -0.5, line32(z, 0.0416666505, line32(z, -0.00138875788, 2.44624445e-05)))
	sinBits, cosBits := math.Float32bits(line32(r, r, z*s)), math.Float32bits(line32(z, 1, c))

	// Quadrants are unpredictable, so the swap and the signs are done on the bits.
	quadrant := math.Float32bits(rounded)
	odd := quadrant << 31
	change := (sinBits^cosBits)&uint32(int32(odd)>>31) ^ quadrant<<30&sign32
	return math.Float32frombits(sinBits ^ change), math.Float32frombits(cosBits ^ change ^ odd)
}

// SinCos64 is [SinCos32] for float64.
func SinCos64(angle float64) (sin, cos float64) {
	const first, second = 0x1.921fb54p0, 0x1.10b461p-30
	rounded := float64(angle*(2/math.Pi)) + rounder64
	turns := rounded - rounder64
	r := angle - float64(turns*first) - float64(turns*second) - float64(turns*(math.Pi/2-first-second))
	if r < -1 {
		r = -1
	}
	if r > 1 {
		r = 1
	}

	z := float64(r * r)
	s := line64(z, 2.7557316064986773e-06, line64(z, -2.505112403138208e-08, 1.59175674789068e-10))
	s = line64(z, -0.16666666666666666, line64(z, 0.008333333333330901, line64(z, -0.00019841269836686008, s)))
	c := line64(z, -2.755731552232423e-07, line64(z, 2.087587977508042e-09, -1.1367589022546392e-11))
	c = line64(z, -0.0013888888888880613, line64(z, 2.4801587293566486e-05, c))
	c = line64(z, -0.5, line64(z, 0.04166666666666664, c))
	sinBits, cosBits := math.Float64bits(line64(r, r, z*s)), math.Float64bits(line64(z, 1, c))

	quadrant := math.Float64bits(rounded)
	change := (sinBits^cosBits)&-(quadrant&1) ^ quadrant<<62&sign64
	return math.Float64frombits(sinBits ^ change), math.Float64frombits(cosBits ^ change ^ quadrant<<63)
}

// QuarterSin32 fits sin(πt/2) for |t| <= 1, which needs no reduction.
func QuarterSin32(t float32) float32 {
	z := float32(t * t)
	q := line32(z, 0.0796945989, line32(z, -0.00468092505, 0.000154837951))
	return float32(t * line32(z, 1.57079637, line32(z, -0.645964861, q)))
}

// QuarterSin64 is [QuarterSin32] for float64.
func QuarterSin64(t float64) float64 {
	z := float64(t * t)
	zz := float64(z * z)
	q := line64(zz, line64(z, 5.691244431554668e-08, -6.630590296098106e-10), 4.549689485853607e-12)
	q = line64(zz, line64(z, 0.0001604411809876656, -3.598835294861788e-06), q)
	q = line64(zz, line64(z, 0.07969262624603687, -0.004681754134321621), q)
	return float64(t * line64(zz, line64(z, 1.5707963267948966, -0.6459640975062396), q))
}

package maths

import "math"

// Both functions take the arc tangent of the lesser of |x| and |y| over the
// greater, and add it to or take it from a multiple of π/4. Octants are
// unpredictable, so the choices are made on the bits.

// Angle32 returns atan2(y, x).
func Angle32(y, x float32) float32 {
	xBits, yBits := math.Float32bits(x), math.Float32bits(y)
	across, up := int32(xBits&^sign32), int32(yBits&^sign32)
	lo := math.Float32frombits(uint32(min(across, up)))
	hi := math.Float32frombits(uint32(max(across, up, 1))) // the 1 avoids 0/0
	t := float32(lo / hi)

	// This fits (atan(t) - t)/t³ for t from 0 to 1.
	z := float32(t * t)
	zz := float32(z * z)
	q := line32(z, -0.0163597446, 0.00291856052)
	q = line32(zz, line32(z, -0.0755121857, 0.0431992412), q)
	q = line32(zz, line32(z, -0.142109632, 0.106655821), q)
	q = line32(z, -0.333331525, line32(z, 0.199937642, q))
	angle := line32(t, t, z*q)
	if lo == hi { // also if both are infinite
		angle = math.Pi / 4
	}

	const halfPiHi, halfPiLo = 0x1.921fb6p0, math.Pi/2 - 0x1.921fb6p0
	steep, left := uint32((across-up)>>31), uint32(int32(xBits)>>31)
	turns := math.Float32frombits(steep&one32 | left&^steep&(one32+normal32)) // 0, 1 or 2
	angle = math.Float32frombits(math.Float32bits(angle) ^ (steep^left)&sign32)
	angle = line32(turns, line32(turns, angle, halfPiLo), halfPiHi)
	return math.Float32frombits(math.Float32bits(angle) | yBits&sign32)
}

// Angle64 returns atan2(y, x).
func Angle64(y, x float64) float64 {
	xBits, yBits := math.Float64bits(x), math.Float64bits(y)
	across, up := xBits&^sign64, yBits&^sign64
	steep, left := -((across - up) >> 63), -(xBits >> 63)
	swap := (across ^ up) & steep
	lo, hi := math.Float64frombits(up^swap), math.Float64frombits(across^swap)
	if hi == 0 {
		hi = 1
	} else if hi > 0x1p1000 { // lo + hi may overflow
		if lo == hi {
			lo, hi = 1, 1
		}
		lo, hi = float64(lo*0.25), float64(hi*0.25)
	}

	// If lo is over half of hi, measure from the diagonal.
	diagonal := -((math.Float64bits(hi) - math.Float64bits(lo+lo)) >> 63)
	t := float64((lo - keep(hi, diagonal)) / (hi + keep(lo, diagonal)))

	// This fits (atan(t) - t)/t³ for |t| <= ½.
	z := float64(t * t)
	zz := float64(z * z)
	q := line64(z, -0.027433620442219902, 0.010115928408903012)
	q = line64(zz, line64(z, -0.05121975760084275, 0.041864206706009544), q)
	q = line64(zz, line64(z, -0.06663809620743977, 0.05858292141731114), q)
	q = line64(zz, line64(z, -0.09090896238842854, 0.07692073816682227), q)
	q = line64(zz, line64(z, -0.14285714276381567, 0.11111110659418111), q)
	q = line64(zz, line64(z, -0.3333333333333298, 0.19999999999903076), q)
	angle := line64(t, t, z*q)

	const quarterPiHi, quarterPiLo = 0x1.921fb54442d18p-1, math.Pi/4 - 0x1.921fb54442d18p-1
	flip := (steep ^ left) & sign64
	eighths := keep(2, steep) + keep(4, left&^steep) + math.Float64frombits(diagonal&one64^flip)
	angle = math.Float64frombits(math.Float64bits(angle) ^ flip)
	angle = line64(eighths, line64(eighths, angle, quarterPiLo), quarterPiHi)
	return math.Float64frombits(math.Float64bits(angle) | yBits&sign64)
}

// keep returns x if the mask is all ones, and 0 if it is all zeros.
func keep(x float64, mask uint64) float64 { return math.Float64frombits(math.Float64bits(x) & mask) }

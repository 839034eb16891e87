package maths

import "math"

// Below tanhNear, 1 - 2/(e²ˣ+1) would cancel, and a polynomial takes over.
const tanhNear = 0.625

// Tanh32 returns the hyperbolic tangent of x.
func Tanh32(x float32) float32 {
	a, t := abs32(x), float32(1)
	if !(a >= tanhNear) {
		// This fits (tanh(a) - a)/a³. A NaN passes through.
		z := float32(a * a)
		zz := float32(z * z)
		q := line32(zz, line32(z, -0.0537430011, 0.0206490848), -0.00571547495)
		q = line32(zz, line32(z, -0.333332837, 0.133314848), q)
		t = line32(a, a, z*q)
	} else if a < 10 {
		p, k := expParts32(a + a)
		t = 1 - float32(2/(math.Float32frombits(math.Float32bits(p)+k<<23)+1))
	}
	return math.Float32frombits(math.Float32bits(t) | math.Float32bits(x)&sign32)
}

// Tanh64 returns the hyperbolic tangent of x.
func Tanh64(x float64) float64 {
	a, t := math.Abs(x), 1.0
	if !(a >= tanhNear) {
		// This fits (tanh(a) - a)/a³. A NaN passes through.
		z := float64(a * a)
		zz := float64(z * z)
		q := line64(z, 7.721508547710677e-05, -1.6105634504297382e-05)
		q = line64(zz, line64(z, 0.0005863504993517076, -0.00022862945154705598), q)
		q = line64(zz, line64(z, 0.003591991435296024, -0.0014549698297297278), q)
		q = line64(zz, line64(z, 0.02186948760042896, -0.008863221301013934), q)
		q = line64(zz, line64(z, 0.13333333333264727, -0.053968253932406854), q)
		t = line64(a, a, z*line64(z, -0.33333333333332876, q))
	} else if a < 20 {
		t = 1 - float64(2/(scale64(expParts64(a+a))+1))
	}
	return math.Float64frombits(math.Float64bits(t) | math.Float64bits(x)&sign64)
}

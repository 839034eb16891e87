package simd

import (
	"math"

	"github.com/basalt/basalt/internal/maths"
)

// positive returns a uniform number in (0, 1), an odd multiple of 2⁻⁵³.
func (d Dice) positive(id uint64) float64 { return oneToTwo(d.Uint64(id)) - (1 - 0x1p-53) }

// Exponential returns an exponentially distributed number with mean 1. It is
// above 0 and under 37. Divide it by a rate to get a waiting time.
func (d Dice) Exponential(id uint64) float64 { return -maths.Log64(d.positive(id)) }

// Normal returns a normally distributed number with mean 0 and standard deviation
// 1. It is within ±8.6.
func (d Dice) Normal(id uint64) float64 {
	// Box and Muller's method. The sine takes all its values in half a turn.
	radius := math.Sqrt(2 * d.Exponential(id))
	return float64(radius * maths.QuarterSin64(float64(2*d.next().positive(id))-1))
}

// Normal32 is like [Dice.Normal] in float32, which is quicker, above all in
// kernels. It is within ±6.7, and is not Normal rounded.
func (d Dice) Normal32(id uint64) float32 {
	word := d.Uint64(id)
	u := float32((float32(int32(uint32(word>>33))) + 0.5) * 0x1p-31)
	radius := float32(math.Sqrt(float64(-2 * maths.Log32(u))))
	return float32(radius * maths.QuarterSin32(float32(float32(int32(uint32(word)|1))*0x1p-31)))
}

// LogNormal returns a number whose logarithm is normal, with mean mu and standard
// deviation sigma. It panics unless mu is finite, and sigma finite and not negative.
func (d Dice) LogNormal(id uint64, mu, sigma float64) float64 {
	if !(math.Abs(mu) <= math.MaxFloat64 && sigma >= 0 && sigma <= math.MaxFloat64) {
		panic("simd.Dice.LogNormal: needs a finite mu, and a finite sigma that is not negative")
	}
	return maths.Exp64(float64(mu) + float64(sigma*d.Normal(id)))
}

// Gamma returns a number from the gamma distribution with the given shape and
// scale 1, so its mean is shape. Multiply it to get another scale. A shape of 0
// gives 0, and so may a tiny one, by underflow. It panics unless shape is finite
// and not negative. Its time does not grow with shape.
func (d Dice) Gamma(id uint64, shape float64) float64 {
	if !(shape >= 0 && shape <= math.MaxFloat64) {
		panic("simd.Dice.Gamma: needs a finite shape that is not negative")
	}
	// Marsaglia and Tsang's method. It needs a shape of 1 or more, so a smaller one
	// is drawn as shape+1 and multiplied by a uniform number to the power 1/shape.
	centre, factor := float64(shape)-1.0/3, 1.0
	if shape < 1 {
		centre, factor = float64(shape)+2.0/3, maths.Exp64(float64(-d.Exponential(id)/math.Abs(shape)))
	}
	spread := 1 / (3 * math.Sqrt(centre))
	var cube float64
	for { // over 95% of the tries succeed
		d = d.next()
		x := d.Normal(id)
		d = d.next().next() // Normal took two words
		u := d.positive(id)

		root, square := 1+float64(spread*x), float64(x*x)
		cube = float64(root * root * root)
		if u < 1-float64(0.0331*square*square) {
			break
		}
		if root > 0 && maths.Log64(u) < float64(0.5*square)+float64(centre*(1-cube+maths.Log64(cube))) {
			break
		}
	}
	return float64(centre * cube * factor)
}

// Poisson returns a whole number from the Poisson distribution with the given
// mean. It panics unless mean is finite and not negative. Its time grows with mean
// up to 10, and no further.
func (d Dice) Poisson(id uint64, mean float64) float64 {
	if !(mean >= 0 && mean <= math.MaxFloat64) {
		panic("simd.Dice.Poisson: needs a finite mean that is not negative")
	}
	if mean < 10 {
		return d.poissonByInversion(id, float64(mean))
	}
	return d.poissonByRejection(id, float64(mean))
}

// poissonByInversion takes the probabilities of 0, 1, 2 and so on from a uniform
// number until it is used up, or until they are too small to matter.
func (d Dice) poissonByInversion(id uint64, mean float64) float64 {
	u, p, count := d.positive(id), maths.Exp64(-mean), 0.0
	for u > p && p > 0x1p-56 {
		u -= p
		count++
		p = float64(p * (mean / count))
	}
	return count
}

// poissonByRejection is Hörmann's transformed rejection with squeeze, PTRS.
func (d Dice) poissonByRejection(id uint64, mean float64) float64 {
	b := 0.931 + float64(2.53*math.Sqrt(mean))
	a := float64(0.02483*b) - 0.059
	sure := 0.9277 - float64(3.6224/(b-2))
	whole := math.Floor(mean) // added last, so that a huge mean does not round the fractions away
	var count float64
	for { // about 75% of the tries succeed, or more
		u, v := d.positive(id)-0.5, d.next().positive(id)
		d = d.next().next()

		edge := 0.5 - math.Abs(u)
		count = whole + math.Floor(float64((float64(2*a/edge)+b)*u)+(mean-whole+0.43))
		if edge >= 0.07 && v <= sure {
			break
		}
		if count >= 0 && (edge >= 0.013 || v <= edge) {
			hat := (1.1239 + float64(1.1328/(b-3.4))) / (float64(a/(edge*edge)) + b)
			if v*hat <= poissonChance(count, mean) {
				break
			}
		}
	}
	return count
}

// poissonChance returns the probability of a count, for a mean of 10 or more.
func poissonChance(count, mean float64) float64 {
	// Stirling's series is good to 1e-13 from 12 on. Smaller counts start from there.
	factor := 1.0
	for count < 12 {
		count++
		factor *= count / mean
	}
	inverse := 1 / count
	z := float64(inverse * inverse)
	series := float64(inverse * (1.0/12 - float64(z*(1.0/360-float64(z*(1.0/1260-float64(z*(1.0/1680))))))))

	// Both terms use the same rounded ratio, so its error cancels along with them.
	ratio := float64(count / mean)
	distance := float64(mean * (float64(ratio*maths.Log64(ratio)) - (ratio - 1)))
	return factor * maths.Exp64(-distance-series) * math.Sqrt(inverse*(0.5/math.Pi))
}

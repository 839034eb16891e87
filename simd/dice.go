package simd

import (
	"math"
	"math/bits"
	"math/rand/v2"
)

// Dice names one random value for every id. It has no state: a value depends on
// the Dice and the id alone, not on the order of the calls, on chunk boundaries,
// on the number of workers or on the platform. The zero Dice is ready to use.
// Kernels may call every method but [Dice.Source]. It is not for secrets.
//
// All methods make their result from the same bits, so use a Dice for one value
// per id, and get one for each further value from [Dice.Named] or [Dice.Draw].
//
// An id is an entity's handle or any other lasting number. Handles are never
// given out twice, so values keyed on them change after World.Reset, even with
// the same seed. To repeat a run in the same world, key on a number of your own
// that you keep in a component, such as the order of spawning.
//
// The generator is Widynski's Squares, in its form with five rounds and 64 bits
// of output; [Dice.Float32] stops after four. The id is the counter, and each Dice
// has its own key and its own first count.
type Dice struct {
	// Generated kernels read these fields, so their layout is fixed.
	start uint64 // the first count times the key, and what further Dice derive from
	key   uint64 // XORed with zeroKey
}

// zeroKey is the key of the zero Dice.
const zeroKey = 0x6d29e5a1d692a5e9

// NewDice returns the Dice for one step of a run.
func NewDice(seed, step uint64) Dice { return Dice{}.Draw(seed).Draw(step) }

// Draw returns the n-th of any number of Dice that are independent of d and of
// each other.
func (d Dice) Draw(n uint64) Dice {
	start := mix64(mix64(d.start+goldenRatio) + n)

	// Squares needs an odd key with irregular bits, about half of them set. Making
	// the low two bits of each hex digit differ rules out long runs of either bit.
	const twos = 0x2222222222222222
	key := mix64(start) | 1
	key = key&^twos | ^key<<1&twos
	return Dice{start, key ^ zeroKey}
}

// Named is [Dice.Draw] with a name in place of a number, so that separate parts
// of a program need not agree on numbers. Outside kernels it reads the name on
// every call: call it before a loop.
func (d Dice) Named(name string) Dice {
	hash := uint64(0xcbf29ce484222325) // FNV-1a
	for i := range len(name) {
		hash = (hash ^ uint64(name[i])) * 0x100000001b3
	}
	return d.Draw(hash)
}

// next gives further bits to a value that needs more than 64. It moves the count
// on by a stride that bears no relation to the distances between ids.
func (d Dice) next() Dice { return Dice{d.start + goldenRatio, d.key} }

// Uint64 returns 64 random bits.
func (d Dice) Uint64(id uint64) uint64 {
	z := d.key ^ zeroKey
	y := id*z + d.start
	z += y
	x := bits.RotateLeft64(y*y+y, 32)
	x = bits.RotateLeft64(x*x+z, 32)
	x = bits.RotateLeft64(x*x+y, 32)
	z += x * x
	x = bits.RotateLeft64(z, 32)
	return z ^ (x*x+y)>>32
}

// oneToTwo makes a number in [1, 2) from the top 52 bits of a word.
func oneToTwo(word uint64) float64 { return math.Float64frombits(word>>12 | 0x3ff<<52) }

// Float64 returns a uniform number in [0, 1), a multiple of 2⁻⁵².
func (d Dice) Float64(id uint64) float64 { return oneToTwo(d.Uint64(id)) - 1 }

// Float32 returns a uniform number in [0, 1). It is rounded down from a multiple
// of 2⁻⁵², so values near 0 are as rare as they should be.
func (d Dice) Float32(id uint64) float32 {
	// The fifth round leaves the top 32 bits of Uint64 as they are. Without it, and
	// with the other four written out, this is small enough for Go to inline.
	z := d.key ^ zeroKey
	y := id*z + d.start
	z += y
	x := bits.RotateLeft64(y*y+y, 32)
	x = bits.RotateLeft64(x*x+z, 32)
	x = bits.RotateLeft64(x*x+y, 32)
	x = (x*x + z) >> 12
	// This clears the 25th significant bit, so that the conversion rounds down.
	return float32(math.Float64frombits(x&^(x>>24)|0x3ff<<52) - 1)
}

// IntN returns a uniform integer from 0 to n-1. It panics unless n is positive.
func (d Dice) IntN(id uint64, n int) int {
	if n <= 0 {
		panic("simd.Dice.IntN: needs a positive n")
	}
	// This is n times a fraction of 128 bits, whose low half is drawn only if it can matter.
	whole, rest := bits.Mul64(d.Uint64(id), uint64(n))
	if rest > -uint64(n) {
		if more, _ := bits.Mul64(d.next().Uint64(id), uint64(n)); rest+more < rest {
			whole++
		}
	}
	return int(whole)
}

// Bernoulli returns true with probability p, rounded to a multiple of 2⁻⁶⁴
// (5e-20). It is never true if p is 0 or less, or NaN, and always if p is 1 or more.
func (d Dice) Bernoulli(id uint64, p float64) bool {
	// (word+½)/2⁶⁴ < p, with the word in two parts so that no bit is rounded away.
	word := d.Uint64(id)
	low := math.Float64frombits(word&0xfff|(0x3ff-12)<<52) - 0x1p-12
	return low+0x1p-65 < float64(p)-(oneToTwo(word)-1)
}

// Source returns an endless sequence for one id, for use with [rand.New], which
// has shuffles and further distributions. Each call starts the sequence again. It
// is independent of the other values of d, and not safe for concurrent use.
//
// The floating-point results of [rand.Rand] may differ between platforms.
func (d Dice) Source(id uint64) rand.Source { return &diceSource{dice: d.next().Draw(id)} }

type diceSource struct {
	dice  Dice
	count uint64
}

func (s *diceSource) Uint64() uint64 {
	s.count++
	return s.dice.Uint64(s.count)
}

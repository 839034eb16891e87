package simd_test

import (
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/simd"
)

// diceSamples cuts a number of samples to a tenth under -short.
func diceSamples(n int) int {
	if testing.Short() {
		return n / 10
	}
	return n
}

// assertRate checks a count of rare events to five standard deviations.
func assertRate(t *testing.T, hits, tries int, p float64) {
	t.Helper()
	assert.InDelta(t, float64(tries)*p, hits, 5*math.Sqrt(float64(tries)*p*(1-p)), "p = %v", p)
}

func TestDiceKeepTheirBits(t *testing.T) {
	d := simd.NewDice(1, 2)
	assert.Equal(t, []uint64{
		0x9bc20528a5ff8233, 0x84b46f6486678d7d, 0xd500de995e0f152b, 0x15e9a2b97810b2e5, 0x18c346b19b18cfc3, 0x501a4998b8f68b3e,
	}, []uint64{
		simd.Dice{}.Uint64(0), d.Uint64(0), d.Uint64(1<<32 | 7), d.Draw(3).Uint64(7), d.Named("wind").Uint64(7), d.Source(7).Uint64(),
	})

	var digest uint64
	for id := range uint64(20_000) {
		size := float64(id) / 500
		for _, x := range []float64{
			d.Float64(id), float64(d.Float32(id)), float64(d.IntN(id, math.MaxInt32)), d.Exponential(id), d.Normal(id), float64(d.Normal32(id)),
			d.LogNormal(id, size*0.1, size), d.Gamma(id, size*0.1), d.Poisson(id, size), d.Poisson(id, size*1e9),
		} {
			digest = foldBits(digest, math.Float64bits(x))
		}
	}
	assert.Equal(t, uint64(0x61126b59ed14828e), digest)
}

// Each bit must be fair and differ from the one before half of the time, along
// every way in which a program counts.
func TestDiceAreIndependent(t *testing.T) {
	d := simd.NewDice(3, 4)
	source := d.Source(9)
	for name, word := range map[string]func(n uint64) uint64{
		"indices":     d.Uint64,
		"generations": func(n uint64) uint64 { return d.Uint64(n<<32 | 9) },
		"zero Dice":   simd.Dice{}.Uint64,
		"seeds":       func(n uint64) uint64 { return simd.NewDice(n, 0).Uint64(0) },
		"steps":       func(n uint64) uint64 { return simd.NewDice(0, n).Uint64(0) },
		"draws":       func(n uint64) uint64 { return d.Draw(n).Uint64(9) },
		"names":       func(n uint64) uint64 { return d.Named(string([]byte{byte(n), byte(n >> 8)})).Uint64(9) },
		"one source":  func(uint64) uint64 { return source.Uint64() },
		"sources":     func(n uint64) uint64 { return d.Source(n).Uint64() },
	} {
		t.Run(name, func(t *testing.T) {
			const tries = 1 << 16
			var ones, changes [64]int
			var last uint64
			for n := range uint64(tries) {
				w := word(n)
				for bit := range 64 {
					ones[bit] += int(w >> bit & 1)
					changes[bit] += int((w ^ last) >> bit & 1)
				}
				last = w
			}
			for bit := range 64 {
				assertRate(t, ones[bit], tries, 0.5)
				assertRate(t, changes[bit], tries, 0.5)
			}
		})
	}
}

// If one coordinate never repeats then no point does. Through 32 bits, some 2,000
// of these would.
func TestDicePointsDoNotRepeat(t *testing.T) {
	d, axis := simd.NewDice(5, 6), make([]uint64, diceSamples(4_000_000))
	for _, name := range []string{"x", "y", "z"} {
		named := d.Named(name)
		for i := range axis {
			axis[i] = math.Float64bits(named.Float64(uint64(i%4)<<32 | uint64(i/4)))
		}
		slices.Sort(axis)
		assert.Equal(t, len(axis), len(slices.Compact(axis)), name)
	}
}

func TestTinyFloat32sAreAsRareAsTheyShouldBe(t *testing.T) {
	d, tries := simd.NewDice(7, 8), diceSamples(200_000_000)
	limits, hits := []float32{1e-8, 1e-7, 1e-6, 1e-5}, make([]int, 4)
	for id := range uint64(tries) {
		if u := d.Float32(id); u < 1e-5 {
			for i, limit := range limits {
				if u < limit {
					hits[i]++
				}
			}
		} else if u >= 1 {
			t.Fatalf("id %d gives %v", id, u)
		}
	}
	for i, limit := range limits {
		assertRate(t, hits[i], tries, float64(limit))
	}
}

// Float32 has its own copy of the rounds. It must share the top 32 bits of Uint64,
// never round up, and have further bits where a small value has room for them.
func TestFloat32FollowsUint64(t *testing.T) {
	d, small, finer := simd.NewDice(9, 10), 0, 0
	for id := range uint64(1_000_000) {
		u, top := d.Float32(id), float64(d.Uint64(id)>>32)*0x1p-32
		if float64(u) >= top+0x1p-32 || float64(math.Nextafter32(u, 2)) <= top {
			t.Fatalf("id %d gives %v, not %v", id, u, top)
		}
		if u < 0x1p-10 && u >= 0x1p-11 { // two bits more
			small++
			if float64(u) != top {
				finer++
			}
		}
	}
	assertRate(t, finer, small, 3.0/4)
}

// Bernoulli must turn true exactly where p passes the id's 64 bits, which makes
// it right for probabilities too small to count.
func TestBernoulliHasAnExactThreshold(t *testing.T) {
	d, hits, tries := simd.NewDice(11, 12), 0, diceSamples(10_000_000)
	for id := range uint64(tries) {
		if d.Bernoulli(id, 1e-3) {
			hits++
		}
		word := d.Uint64(id)
		if id > 1000 && bits.LeadingZeros64(word) < 11 {
			continue
		}
		threshold := exactMul(exactAdd(exact(0).SetUint64(word), exact(0.5)), exact(0x1p-64))
		p, rounded := threshold.Float64()
		if rounded == big.Above {
			p = math.Nextafter(p, 0)
		}
		require.False(t, d.Bernoulli(id, p), "%#x", word)
		require.True(t, d.Bernoulli(id, math.Nextafter(p, 2)), "%#x", word)
		require.True(t, d.Bernoulli(id, 1) && d.Bernoulli(id, math.Inf(1)))
		require.False(t, d.Bernoulli(id, 0) || d.Bernoulli(id, -1) || d.Bernoulli(id, math.NaN()))
	}
	assertRate(t, hits, tries, 1e-3)

	const rare = 8_226_380 // the first id whose bits fall below 1e-9
	assert.True(t, d.Bernoulli(rare, 1e-9))
	assert.False(t, d.Bernoulli(rare, 8e-10))
}

func TestIntNIsUniform(t *testing.T) {
	const tries = 300_000
	d := simd.NewDice(13, 14)
	// With 64 bits alone, the last n would make one remainder 3/4 as likely as the others.
	for _, n := range []int{3, 6, 3000, 3 << (bits.UintSize - 3)} {
		var thirds, remainders [3]int
		for id := range uint64(tries) {
			i := d.IntN(id, n)
			thirds[i/(n/3)]++
			remainders[i%3]++
		}
		for i := range 3 {
			assertRate(t, thirds[i], tries, 1.0/3)
			assertRate(t, remainders[i], tries, 1.0/3)
		}
	}
	assert.Zero(t, d.IntN(1, 1))
	for _, n := range []int{0, -1, math.MinInt} {
		assert.PanicsWithValue(t, "simd.Dice.IntN: needs a positive n", func() { d.IntN(1, n) })
	}
}

// BenchmarkDiceAgainstPCG times the two in turns, and reports the medians and
// their ratio, which should be 1 or less.
func BenchmarkDiceAgainstPCG(b *testing.B) {
	const n = 4096
	d, pcg := simd.NewDice(1, 2), rand.NewPCG(1, 2)
	r := rand.New(pcg)
	ids, words, wide, narrow := make([]uint64, n), make([]uint64, n), make([]float64, n), make([]float32, n)
	for i := range ids {
		ids[i] = 1<<32 | uint64(i)
	}
	compare := func(name string, loops ...func()) {
		b.Run(name, func(b *testing.B) {
			var times [2][]float64
			for b.Loop() {
				for i, loop := range loops {
					start := time.Now()
					loop()
					times[i] = append(times[i], float64(time.Since(start))/n)
				}
			}
			median := func(s []float64) float64 { slices.Sort(s); return s[len(s)/2] }
			b.ReportMetric(median(times[0]), "ns/Dice")
			b.ReportMetric(median(times[1]), "ns/PCG")
			b.ReportMetric(median(times[0])/median(times[1]), "ratio")
		})
	}
	compare("Uint64", func() {
		for i, id := range ids {
			words[i] = d.Uint64(id)
		}
	}, func() {
		for i := range words {
			words[i] = pcg.Uint64()
		}
	})
	compare("Float64", func() {
		for i, id := range ids {
			wide[i] = d.Float64(id)
		}
	}, func() {
		for i := range wide {
			wide[i] = r.Float64()
		}
	})
	compare("Float32", func() {
		for i, id := range ids {
			narrow[i] = d.Float32(id)
		}
	}, func() {
		for i := range narrow {
			narrow[i] = r.Float32()
		}
	})
}

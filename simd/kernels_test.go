package simd_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/internal/race"
	"github.com/basalt/basalt/simd"
)

type float interface{ float32 | float64 }

func onEachPath(f func(simd.Path)) {
	defer simd.Use(simd.Running())
	for _, p := range simd.Paths() {
		if err := simd.Use(p); err != nil {
			panic(err)
		}
		f(p)
	}
}

// as views s as other pointer-free elements.
func as[To, From any](s []From) []To {
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*unsafe.Sizeof(s[0])/unsafe.Sizeof(*new(To)))
}

// kernel works on three columns. want is a float64 model of it, on their lanes.
type kernel[T any] struct {
	name string
	run  func(a, b, c []T)
	want func(a, b, c []float64)
}

func kernelsFor[T any, F float]() []kernel[T] {
	axes := len(as[F](make([]T, 1)))
	los, his := []F{-3, -4, -5, -6}, []F{7, 6.5, 2, 1}
	lo, hi := as[T](los)[0], as[T](his)[0]
	lanes := func(f func(a, b, c *float64, lo, hi float64)) func(a, b, c []float64) {
		return func(a, b, c []float64) {
			for i := range a {
				f(&a[i], &b[i], &c[i], float64(los[i%axes]), float64(his[i%axes]))
			}
		}
	}
	// A reduction leaves its result in the first row of another column.
	fold := func(dst, x []float64, f func(a, b float64) float64) {
		copy(dst, x[:min(axes, len(x))])
		for i := axes; i < len(x); i++ {
			dst[i%axes] = f(dst[i%axes], x[i])
		}
	}
	rescale := func(length func(float64) float64) func(a, _, _ []float64) {
		return func(a, _, _ []float64) {
			for row := range slices.Chunk(a, axes) {
				old := norm(row)
				for i := range row {
					row[i] *= length(old) / old
				}
			}
		}
	}
	mask := make(simd.Mask, longRows/64+1)
	entities := make([]uint64, longRows)
	rng := rand.New(rand.NewPCG(3, 4))
	for i := range entities {
		mask[i/64], entities[i] = rng.Uint64(), rng.Uint64()
	}
	r := simd.NewRand(5, 6)

	all := []kernel[T]{
		{"Integrate", func(a, b, _ []T) { simd.Integrate(a, b, 0.1) }, lanes(func(a, b, _ *float64, _, _ float64) { *a += *b * 0.1 })},
		{"Accelerate", func(a, b, _ []T) { simd.Accelerate(a, b, hi, 0.3, 0.1) }, lanes(func(a, b, _ *float64, _, hi float64) {
			*b = (*b + hi*0.1) / 1.03
			*a += *b * 0.1
		})},
		{"Add", simd.Add[T, T, T], lanes(func(a, b, c *float64, _, _ float64) { *a = *b + *c })},
		{"Sub", simd.Sub[T, T, T], lanes(func(a, b, c *float64, _, _ float64) { *a = *b - *c })},
		{"Mul", simd.Mul[T, T, T], lanes(func(a, b, c *float64, _, _ float64) { *a = *b * *c })},
		{"MulAdd", simd.MulAdd[T, T, T], lanes(func(a, b, c *float64, _, _ float64) { *a += *b * *c })},
		{"MulSub", simd.MulSub[T, T, T], lanes(func(a, b, c *float64, _, _ float64) { *a -= *b * *c })},
		{"MulAdd in place", func(a, _, _ []T) { simd.MulAdd(a, a, a) }, lanes(func(a, _, _ *float64, _, _ float64) { *a += *a * *a })},
		{"Scale", func(a, _, _ []T) { simd.Scale(a, 0.3) }, lanes(func(a, _, _ *float64, _, _ float64) { *a *= 0.3 })},
		{"Fill", func(a, _, _ []T) { simd.Fill(a, hi) }, lanes(func(a, _, _ *float64, _, hi float64) { *a = hi })},
		{"AddConst", func(a, _, _ []T) { simd.AddConst(a, hi) }, lanes(func(a, _, _ *float64, _, hi float64) { *a += hi })},
		{"Clamp", func(a, _, _ []T) { simd.Clamp(a, lo, hi) }, lanes(func(a, _, _ *float64, lo, hi float64) { *a = min(max(*a, lo), hi) })},
		{"Wrap", func(a, _, _ []T) { simd.Wrap(a, lo, hi) }, lanes(func(a, _, _ *float64, lo, hi float64) { *a = lo + math.Mod(*a-lo+8*(hi-lo), hi-lo) })},
		{"Bounce", func(a, b, _ []T) { simd.Bounce(a, b, lo, hi, 0.7) }, lanes(func(a, b, _ *float64, lo, hi float64) {
			if wall := min(max(*a, lo), hi); wall != *a {
				*a, *b = wall, math.Copysign(*b*0.7, wall-*a)
			}
		})},
		{"SinCos", simd.SinCos[T, T, T], lanes(func(a, b, c *float64, _, _ float64) { *a, *b = math.Sincos(*c) })},
		{"SinCos in place", func(a, b, _ []T) { simd.SinCos(a, b, a) }, lanes(func(a, b, _ *float64, _, _ float64) { *a, *b = math.Sincos(*a) })},
		{"Exp in place", func(a, _, _ []T) { simd.Exp(a, a) }, lanes(func(a, _, _ *float64, _, _ float64) { *a = math.Exp(*a) })},
		{"Log", func(a, b, _ []T) { simd.Mul(a, b, b); simd.Log(a, a) }, lanes(func(a, b, _ *float64, _, _ float64) { *a = math.Log(*b * *b) })},
		{"Tanh", func(a, b, _ []T) { simd.Tanh(a, b) }, lanes(func(a, b, _ *float64, _, _ float64) { *a = math.Tanh(*b) })},
		{"Atan2", simd.Atan2[T, T, T], lanes(func(a, b, c *float64, _, _ float64) { *a = math.Atan2(*b, *c) })},
		{"Pow", func(a, b, c []T) { simd.Clamp(b, as[T](his)[0], as[T]([]F{9, 9, 9, 9})[0]); simd.Pow(a, b, c) }, lanes(func(a, b, c *float64, _, hi float64) {
			*b = min(max(*b, hi), 9)
			*a = math.Pow(*b, *c)
		})},
		{"Sum", func(a, b, _ []T) { copy(b, []T{simd.Sum(a)}) }, func(a, b, _ []float64) { fold(b, a, func(x, y float64) float64 { return x + y }) }},
		{"Min", func(a, b, _ []T) { copy(b, []T{simd.Min(a)}) }, func(a, b, _ []float64) { fold(b, a, math.Min) }},
		{"Max", func(a, b, _ []T) { copy(b, []T{simd.Max(a)}) }, func(a, b, _ []float64) { fold(b, a, math.Max) }},
		{"Bounds", func(a, b, c []T) {
			lo, hi := simd.Bounds(a)
			copy(b, []T{lo})
			copy(c, []T{hi})
		}, func(a, b, c []float64) { fold(b, a, math.Min); fold(c, a, math.Max) }},
		{"Select", func(a, b, c []T) { simd.Select(a, mask, b, c) }, func(a, b, c []float64) {
			for i := range a {
				a[i] = [2]float64{c[i], b[i]}[mask[i/axes/64]>>(i/axes%64)&1]
			}
		}},
		{"Random", func(a, _, _ []T) { simd.Random(a, r, entities[:len(a)], lo, hi) }, func(a, _, _ []float64) {
			for i := range a {
				a[i] = float64(as[F]([]T{simd.RandomOf(r, entities[i/axes], lo, hi)})[i%axes])
			}
		}},
	}
	if axes == 2 || axes == 3 {
		all = append(all,
			kernel[T]{"Normalize", func(a, _, _ []T) { simd.Normalize(a) }, rescale(func(float64) float64 { return 1 })},
			kernel[T]{"LimitLength", func(a, _, _ []T) { simd.LimitLength(a, 21) }, rescale(func(old float64) float64 { return min(old, 21) })},
			kernel[T]{"Length", func(a, b, _ []T) { simd.Length(as[F](b)[len(a)*(axes-1):], a) }, func(a, b, _ []float64) {
				for i := range len(a) / axes {
					b[len(a)/axes*(axes-1)+i] = norm(a[i*axes:][:axes])
				}
			}})
	}
	for test := simd.Less; axes == 1 && test <= simd.GreaterEqual; test++ {
		all = append(all, kernel[T]{fmt.Sprint("Compare ", test), func(a, b, _ []T) {
			for row := range simd.Compare(slices.Clone(mask), a, test, hi).Rows() {
				b[row] = lo
			}
		}, lanes(func(a, b, _ *float64, lo, hi float64) {
			if []bool{*a < hi, *a <= hi, *a > hi, *a >= hi}[test] {
				*b = lo
			}
		})})
	}
	return all
}

func norm(v []float64) (length float64) {
	for _, x := range v {
		length = math.Hypot(length, x)
	}
	return length
}

// longRows is more than the assembly does in one call.
const longRows = 25_003

// margin is the number of lanes beside a slice that are checked for stray writes.
const margin = 16

// testKernels runs every kernel at every length, in turn against the upper and
// lower guard page and at each offset. Tame data must match the model; wild data,
// with every special value, must give the same bits on every path.
func testKernels[T any, F float](t *testing.T) {
	axes, rng := len(as[F](make([]T, 1))), rand.New(rand.NewPCG(1, 2))
	tolerance := map[uintptr]float64{4: 2e-6, 8: 4e-15}[unsafe.Sizeof(F(0))]
	specials := []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), 1e-42, -1e-310, 3e38, -1e300, 1e9, -3, 7, -3.0000002}
	var memory [3][]F
	for i := range memory {
		memory[i] = as[F](guarded(t, (longRows*axes+2*margin)*8))
	}
	all := kernelsFor[T, F]()

	check := func(rows, start int, wild bool) {
		from, to := max(0, start-margin), min(len(memory[0]), start+rows*axes+margin)
		var inputs, got, reference [3][]F
		var model [3][]float64
		var columns [3][]T
		for i := range memory {
			got[i], columns[i] = memory[i][from:to], as[T](memory[i][start:][:rows*axes])
			for range to - from {
				x := float64(rng.IntN(81)-40) / 2 // often exactly on a wall
				if wild && rng.IntN(8) == 0 {
					x = specials[rng.IntN(len(specials))]
				} else if x == 0 || rng.IntN(2) == 0 {
					x += 0.01 + 0.4*rng.Float64()
				}
				inputs[i] = append(inputs[i], F(x))
			}
			model[i] = make([]float64, to-from)
		}
		for _, k := range all {
			onEachPath(func(p simd.Path) {
				for i := range got {
					copy(got[i], inputs[i])
				}
				k.run(columns[0], columns[1], columns[2])
				for i := range got {
					if p == simd.Go {
						reference[i] = append(reference[i][:0], got[i]...)
					}
					for j, x := range got[i] {
						if y := reference[i][j]; !sameBits(x, y) {
							require.Failf(t, "the paths differ", "%s, %d rows, column %d, lane %d: %v on %v, %v on go", k.name, rows, i, from+j-start, x, p, y)
						}
					}
				}
			})
			if wild {
				continue
			}
			for i := range model {
				for j, x := range inputs[i] {
					model[i][j] = float64(x)
				}
			}
			k.want(model[0][start-from:][:rows*axes], model[1][start-from:][:rows*axes], model[2][start-from:][:rows*axes])
			for i := range model {
				for j, want := range model[i] {
					scale := 20 + math.Abs(want)
					if k.name == "Sum" {
						scale += 10 * float64(rows)
					}
					if !(math.Abs(float64(got[i][j])-want) <= tolerance*scale) {
						require.Failf(t, "wrong result", "%s, %d rows, column %d, lane %d: %v, want %v", k.name, rows, i, from+j-start, got[i][j], want)
					}
				}
			}
		}
	}
	for rows := range 32 + 200/axes {
		if race.Enabled && rows%7 != 0 {
			continue
		}
		check(rows, len(memory[0])-rows*axes, rows%2 == 0)
		check(rows, 0, rows%2 == 1)
		check(rows, 1+rng.IntN(7), true)
	}
	if !race.Enabled || axes == 1 {
		check(longRows, len(memory[0])-longRows*axes, false)
	}
}

func sameBits[F float](a, b F) bool {
	return math.Float64bits(float64(a)) == math.Float64bits(float64(b)) || math.IsNaN(float64(a)) && math.IsNaN(float64(b))
}

func TestKernels(t *testing.T) {
	t.Run("1xf32", testKernels[Life, float32])
	t.Run("2xf32", testKernels[Position, float32])
	t.Run("3xf32", testKernels[[3]float32, float32])
	t.Run("4xf32", testKernels[[2]Position, float32])
	t.Run("1xf64", testKernels[float64, float64])
	t.Run("2xf64", testKernels[[2]float64, float64])
	t.Run("3xf64", testKernels[struct{ x, y, z float64 }, float64])
	t.Run("4xf64", testKernels[[4]float64, float64])
}

func TestAddWrapsIntegers(t *testing.T) {
	a, b := as[int32](guarded(t, 4096)), as[uint32](guarded(t, 4096))
	onEachPath(func(simd.Path) {
		for n := range 100 {
			for _, start := range []int{0, 1 + n%7, len(a) - n} {
				x, y, want := a[start:][:n], b[start:][:n], make([]int32, n)
				for i := range x {
					x[i], y[i] = math.MaxInt32-int32(i), uint32(i*i)
					want[i] = x[i] + int32(y[i])
				}
				simd.Add(x, x, y)
				require.Equal(t, want, x)
			}
		}
	})
}

// Package kernels lists one in-cache workload for every kernel of package simd,
// for the Go benchmarks and the command that compares the paths.
package kernels

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"

	"github.com/basalt/basalt/layout"
	"github.com/basalt/basalt/simd"
)

// Case is one kernel on one lane type. Its funcs use the active simd path and
// share data with other cases, so call them from one goroutine.
type Case struct {
	Name     string
	Lane     string // "f32", "f64" or "u32"
	Elements int    // per call
	Bytes    int    // read plus written per call

	// Run makes one call. Repeating it keeps the data finite and normal.
	Run func()
	// Digest resets the data, runs once and hashes the results. Call it before
	// timing too, so that each path starts from the same data.
	Digest func() uint64
	// Baseline, if not nil, does the same work with package math.
	Baseline func()
}

// Cases returns the cases other than [Maths], with new data. Fill is absent: it has one path.
func Cases() []Case {
	return append(append(floatCases[float32]("f32"), floatCases[float64]("f64")...), wordCase())
}

// Maths returns the cases for the functions of package math that simd has for columns.
func Maths() []Case { return append(mathsCases[float32]("f32"), mathsCases[float64]("f64")...) }

func mathsCases[F float32 | float64](lane string) (cases []Case) {
	size := layout.Of[F]().Size
	n, rng := columnBytes/size, rand.New(rand.NewPCG(1, 2))
	dst, x, positive := column[F](n), column[F](n), column[F](n)
	for i := range x {
		x[i], positive[i] = F(rng.IntN(20_001)-10_000)/1000, F(1+rng.IntN(100_000))/1000
	}
	add := func(name string, columns int, run, baseline func()) {
		cases = append(cases, Case{Name: name, Lane: lane, Elements: n, Bytes: columns * columnBytes, Run: run, Baseline: baseline, Digest: func() uint64 {
			run()
			return digest(dst)
		}})
	}
	add("Exp", 2, func() { simd.Exp(dst, x) }, func() {
		for i, x := range x[:len(dst)] {
			dst[i] = F(math.Exp(float64(x)))
		}
	})
	add("Log", 2, func() { simd.Log(dst, positive) }, func() {
		for i, x := range positive[:len(dst)] {
			dst[i] = F(math.Log(float64(x)))
		}
	})
	add("Tanh", 2, func() { simd.Tanh(dst, x) }, func() {
		for i, x := range x[:len(dst)] {
			dst[i] = F(math.Tanh(float64(x)))
		}
	})
	add("Pow", 3, func() { simd.Pow(dst, positive, x) }, func() {
		for i, x := range x[:len(dst)] {
			dst[i] = F(math.Pow(float64(positive[i]), float64(x)))
		}
	})
	add("Atan2", 3, func() { simd.Atan2(dst, positive, x) }, func() {
		for i, x := range x[:len(dst)] {
			dst[i] = F(math.Atan2(float64(positive[i]), float64(x)))
		}
	})
	return cases
}

// columnBytes lets three columns fit in a first-level cache of 32 KiB.
const columnBytes = 8 << 10

// column returns so many rows, aligned as the ECS aligns its own: the Go heap
// puts an object of 16 KiB on a page boundary.
func column[T any](rows int) []T {
	return make([]T, rows, 2*columnBytes/layout.Of[T]().Size)
}

func lanes[F float32 | float64, T any](s []T) []F {
	view, err := layout.View[F](s)
	if err != nil {
		panic(err)
	}
	return view
}

func digest(values ...any) uint64 {
	h := fnv.New64a()
	for _, v := range values {
		if err := binary.Write(h, binary.LittleEndian, v); err != nil {
			panic(fmt.Errorf("kernels: hashing a %T: %w", v, err))
		}
	}
	return h.Sum64()
}

func floatCases[F float32 | float64](lane string) []Case {
	size := layout.Of[F]().Size
	n := columnBytes / size
	a, b, c := column[F](n), column[F](n), column[F](n)
	pos, vel, vel3 := column[[2]F](n/2), column[[2]F](n/2), column[[3]F](n/2)
	entities, mask := column[uint64](n/2), make(simd.Mask, n/64)
	var result [2][2]F
	reset := func() {
		rng := rand.New(rand.NewPCG(1, 2))
		for _, s := range [][]F{a, b, c, lanes[F](pos), lanes[F](vel), lanes[F](vel3)} {
			for i := range s {
				s[i] = F(rng.IntN(200_001)-100_000) / 1000
			}
		}
		for i := range entities {
			entities[i] = uint64(i) | 1<<32
		}
		for i := range mask {
			mask[i] = rng.Uint64()
		}
		result = [2][2]F{}
	}
	reset()

	var cases []Case
	add := func(name string, elements, lanesTouched int, run func()) {
		cases = append(cases, Case{Name: name, Lane: lane, Elements: elements, Bytes: lanesTouched * size, Run: run, Digest: func() uint64 {
			reset()
			run()
			return digest(a, b, c, lanes[F](pos), lanes[F](vel), lanes[F](vel3), []uint64(mask), lanes[F](result[:]))
		}})
	}
	// The box kernels and LimitLength have nothing left to change after their
	// first call. That is the best case for the branches of the Go path.
	lo, hi, rows := [2]F{-90, -80}, [2]F{90, 80}, n/2
	add("Integrate", rows, 3*n, func() { simd.Integrate(pos, vel, 0.01) })
	add("Accelerate", rows, 4*n, func() { simd.Accelerate(pos, vel, [2]F{1, -9.8}, 0.1, 0.01) })
	add("Add", n, 3*n, func() { simd.Add(c, a, b) })
	add("Sub", n, 3*n, func() { simd.Sub(c, a, b) })
	add("Mul", n, 3*n, func() { simd.Mul(c, a, b) })
	add("MulAdd", n, 4*n, func() { simd.MulAdd(c, a, b) })
	add("MulSub", n, 4*n, func() { simd.MulSub(c, a, b) })
	add("Scale", n, 2*n, func() { simd.Scale(a, -1) })
	add("AddConst", rows, 2*n, func() { simd.AddConst(pos, hi) })
	add("Clamp", rows, 2*n, func() { simd.Clamp(pos, lo, hi) })
	add("Wrap", rows, n, func() { simd.Wrap(pos, lo, hi) })
	add("Bounce", rows, 4*n, func() { simd.Bounce(pos, vel, lo, hi, 0.8) })
	add("Length2", rows, 3*rows, func() { simd.Length(c[:rows], vel) })
	add("Length3", rows, 4*rows, func() { simd.Length(c[:rows], vel3) })
	add("Normalize2", rows, 4*rows, func() { simd.Normalize(vel) })
	add("Normalize3", rows, 6*rows, func() { simd.Normalize(vel3) })
	add("LimitLength2", rows, 2*rows, func() { simd.LimitLength(vel, 100) })
	add("LimitLength3", rows, 3*rows, func() { simd.LimitLength(vel3, 100) })
	add("Sum", rows, n, func() { result[0] = simd.Sum(pos) })
	add("Min", rows, n, func() { result[0] = simd.Min(pos) })
	add("Max", rows, n, func() { result[0] = simd.Max(pos) })
	add("Bounds", rows, n, func() { result[0], result[1] = simd.Bounds(pos) })
	add("Compare", n, n, func() { simd.Compare(mask, a, simd.Less, 0) })
	add("Select", n, 3*n, func() { simd.Select(c, mask, a, b) })
	r := simd.NewRand(1, 2)
	add("Random", rows, n+rows*8/size, func() { simd.Random(pos, r, entities, lo, hi) })
	add("SinCos", n, 3*n, func() { simd.SinCos(b, c, a) })
	cases[len(cases)-1].Baseline = func() {
		b, c := b[:len(a)], c[:len(a)]
		for i, angle := range a {
			sin, cos := math.Sincos(float64(angle))
			b[i], c[i] = F(sin), F(cos)
		}
	}
	return cases
}

func wordCase() Case {
	const n = columnBytes / 4
	dst, a, b := column[uint32](n), column[uint32](n), column[uint32](n)
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range a {
		a[i], b[i] = rng.Uint32(), rng.Uint32()
	}
	run := func() { simd.Add(dst, a, b) }
	return Case{Name: "Add", Lane: "u32", Elements: n, Bytes: 3 * columnBytes, Run: run, Digest: func() uint64 {
		clear(dst)
		run()
		return digest(dst)
	}}
}

package simd_test

import (
	"fmt"
	"math"
	"slices"

	"github.com/basalt/basalt/layout"
	"github.com/basalt/basalt/simd"
)

type (
	Position struct{ X, Y float32 }
	Velocity struct{ DX, DY float32 }
	Life     float32
)

func ExampleIntegrate() {
	pos, vel := []Position{{0, 0}, {10, 10}}, []Velocity{{2, 4}, {-2, 0}}
	simd.Integrate(pos, vel, 0.5)
	fmt.Println(pos)
	// Output: [{1 2} {9 10}]
}

func ExampleUse() {
	defer simd.Use(simd.Running())
	err := simd.Use(simd.Go)
	fmt.Println(simd.Running(), err)
	// Output: go <nil>
}

// Particles fall, bounce, age and expire.
func Example_particles() {
	pos, vel, life := []Position{{5, 1}, {5, 50}}, []Velocity{{2, -3}, {0, 0}}, []Life{3, 0.25}
	const dt = 0.5

	simd.Accelerate(pos, vel, Velocity{0, -10}, 0, dt)
	simd.Bounce(pos, vel, Position{0, 0}, Position{100, 100}, 0.5)
	simd.AddConst(life, -dt)
	var buffer [64]uint64
	expired := simd.Compare(buffer[:], life, simd.LessEqual, 0)

	fmt.Println(pos, vel)
	fmt.Println(expired.Count(), "expired:", slices.Collect(expired.Rows()))
	// Output:
	// [{6 0} {5 47.5}] [{2 4} {0 -5}]
	// 1 expired: [1]
}

// Birds keep to a top speed in a periodic space.
func Example_flock() {
	pos, vel := []Position{{99, 1}, {50, 50}}, []Velocity{{6, -8}, {1, 0}}
	simd.LimitLength(vel, 5)
	simd.Integrate(pos, vel, 1)
	simd.Wrap(pos, Position{0, 0}, Position{100, 100})
	fmt.Println(simd.Bounds(pos))
	// Output: {2 50} {51 97}
}

// A sprite's offset is sin*anchorY - cos*anchorX.
func ExampleSinCos() {
	angle, anchorX, anchorY := []float32{0, math.Pi / 6}, []float32{4, 0}, []float32{8, 8}
	var sin, cos, offset [2]float32
	simd.SinCos(sin[:], cos[:], angle)
	simd.Mul(offset[:], sin[:], anchorY)
	simd.MulSub(offset[:], cos[:], anchorX)
	fmt.Printf("%.3f\n", offset)
	// Output: [-4.000 4.000]
}

func ExampleSelect() {
	life := []Life{1, 9, 3}
	low := simd.Compare(make(simd.Mask, 1), life, simd.Less, 5)
	simd.Select(life, low, []Life{10, 20, 30}, life)
	fmt.Println(life)
	// Output: [10 9 30]
}

func ExampleRandom() {
	entities, vel := []uint64{7, 8, 9}, make([]Velocity, 3)
	r := simd.NewRand(42, 0)
	lo, hi := Velocity{-1, 5}, Velocity{1, 10}
	simd.Random(vel, r.Draw(0), entities, lo, hi)
	fmt.Println(vel[1] == simd.RandomOf(r.Draw(0), entities[1], lo, hi))
	// Output: true
}

// A kernel of your own is a loop over a view of the lanes.
func Example_ownKernel() {
	pos := []Position{{0, 8}, {4, 0}}
	lanes, err := layout.View[float32](pos)
	if err != nil {
		panic(err)
	}
	for i, x := range lanes {
		lanes[i] = x + float32((2-x)*0.25) // the conversion keeps the bits the same on every target
	}
	fmt.Println(pos)
	// Output: [{0.5 6.5} {3.5 0.5}]
}

func ExampleExp() {
	growth := []Life{0, 1}
	simd.Exp(growth, growth)
	fmt.Println(growth)
	// Output: [1 2.7182817]
}

func ExampleMaskOf() {
	flags := make([]bool, 200)
	flags[3], flags[70], flags[127], flags[199] = true, true, true, true
	var buffer [4]uint64
	for row := range simd.MaskOf(buffer[:], flags).Rows() {
		fmt.Print(row, " ")
	}
	// Output: 3 70 127 199
}

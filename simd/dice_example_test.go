package simd_test

import (
	"fmt"
	"math/rand/v2"

	"github.com/basalt/basalt/simd"
)

func ExampleDice() {
	const seed, step = 42, 7
	dice := simd.NewDice(seed, step)
	heading, dies := dice.Named("heading"), dice.Named("dies")

	// An id has the same values wherever and whenever it is asked for.
	for _, id := range []uint64{1, 2, 1} {
		fmt.Printf("%d %.1f %v\n", id, 360*heading.Float32(id), dies.Bernoulli(id, 0.5))
	}
	// Output:
	// 1 316.3 true
	// 2 231.1 false
	// 1 316.3 true
}

func ExampleDice_Draw() {
	const id = 12
	dice := simd.NewDice(42, 7).Named("attack")
	for roll := range uint64(3) {
		fmt.Println(1 + dice.Draw(roll).IntN(id, 6))
	}
	// Output:
	// 6
	// 3
	// 6
}

func ExampleDice_Poisson() {
	const id = 12
	dice := simd.NewDice(42, 7)
	contacts := dice.Named("contacts").Poisson(id, 8)
	daysIll := 2.5 * dice.Named("illness").Gamma(id, 4)
	height := 170 + 10*dice.Named("height").Normal(id)
	fmt.Printf("%v contacts, ill for %.1f days, %.0f cm\n", contacts, daysIll, height)
	// Output:
	// 10 contacts, ill for 11.3 days, 155 cm
}

func ExampleDice_Source() {
	const id = 12
	r := rand.New(simd.NewDice(42, 7).Named("route").Source(id))
	fmt.Println(r.Perm(5))
	// Output:
	// [3 0 1 4 2]
}

// Command dicestream writes an endless stream of simd.Dice.Uint64 values to
// standard output, low byte first, for a battery of statistical tests:
//
//	go run ./internal/cmd/dicestream steps | dieharder -g 200 -a
package main

import (
	"encoding/binary"
	"flag"
	"log"
	"maps"
	"os"
	"slices"

	"github.com/basalt/basalt/simd"
)

// handle is like an entity's handle.
func handle(index, generation uint64) uint64 { return generation<<32 | index }

// streams gives word n of each stream, by name.
func streams(seed uint64) map[string]func(n uint64) uint64 {
	dice, id := simd.NewDice(seed, 0), handle(7, 1)
	return map[string]func(uint64) uint64{
		"ids":     dice.Uint64,
		"handles": func(n uint64) uint64 { return dice.Uint64(handle(n>>16, n&0xffff)) },
		"steps":   func(n uint64) uint64 { return simd.NewDice(seed, n).Uint64(id) },
		"draws":   func(n uint64) uint64 { return dice.Draw(n).Uint64(id) },
		// Each step has 4 draws for each of 16 entities.
		"mixed": func(n uint64) uint64 { return simd.NewDice(seed, n/64).Draw(n % 4).Uint64(handle(n/4%16, 1)) },
	}
}

func main() {
	log.SetFlags(0)
	seed := flag.Uint64("seed", 1, "the seed of the run")
	flag.Parse()
	all := streams(*seed)
	word := all[flag.Arg(0)]
	if word == nil || flag.NArg() != 1 {
		log.Fatalf("usage: dicestream [-seed n] stream, where stream is one of %v", slices.Sorted(maps.Keys(all)))
	}
	block := make([]byte, 32<<10)
	for n := uint64(0); ; {
		for i := 0; i < len(block); i, n = i+8, n+1 {
			binary.LittleEndian.PutUint64(block[i:], word(n))
		}
		if _, err := os.Stdout.Write(block); err != nil {
			log.Fatal(err)
		}
	}
}

// Package game has what the random kernels lack. Its products are exact, so no platform's fusing changes them.
package game

import (
	"math"
	"math/bits"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/simd"

	shapes "example.com/user/geometry"
)

//go:generate go run github.com/basalt/basalt/simd/simdgen

type (
	Vec  = shapes.Vec[float32]
	Kind uint8
	Body struct {
		Vec
		_      [3]byte
		Kind   Kind
		Tag    struct{}
		Target ecs.Entity
	}
	Rules struct {
		Wind  Vec
		Costs []int32
		names map[string]int
	}
	World struct {
		*Rules
		Bodies []Body
	}
)

const (
	walker Kind = iota
	flyer
)

var squares [16]int32

func init() { fillSquares() }

func fillSquares() {
	for i := range squares {
		squares[i] = int32(i * i)
	}
}

// Step calls a kernel, so the package does not compile until simdgen has run.
func (w *World) Step(vel []Vec) int { return w.Move(vel, nil) }

//simd:kernel Move
func (w *World) move(vel []Vec, extra []int32) (cost int) {
	for i := range w.Bodies {
		b := &w.Bodies[i]
		switch b.Kind {
		case walker:
			b.Vec = b.Plus(shapes.Steps[b.Target&3])
		case flyer:
			b.Vec = b.Plus(vel[i]).Plus(w.Wind)
		default:
			b.Damp()
		}
		if cost += int(shapes.Weight(uint8(b.Kind)) + w.Costs[b.Kind] + squares[i%16]); len(extra) > 0 {
			extra[i]++
		}
	}
	return cost
}

//simd:kernel Draw
func draw(points []Vec, picks []int, ids []ecs.Entity, chosen simd.Mask, old simd.Rand, dice simd.Dice) {
	for i, id := range ids {
		if chosen.Has(i) {
			points[i] = simd.RandomOf(old, id, Vec{X: -1}, Vec{X: 1, Y: 4})
			picks[i] = simd.RandomInt(old, id, 10) + dice.Named("pick").IntN(uint64(id), 7)
		}
	}
}

// nearest gives each row its own part of a slice.
//
//simd:kernel Nearest
func nearest(best []float32, ones []int, starts []int32, values []float32) (least int) {
	least = math.MaxInt
	for i := range best {
		best[i] = float32(math.Inf(1))
		for _, v := range values[starts[i]:starts[i+1]] {
			best[i] = min(best[i], float32(math.Copysign(float64(v), 1)))
		}
		ones[i] = bits.OnesCount64(uint64(starts[i]))
		least = min(least, ones[i]+int(starts[i]))
	}
	return least
}

//simd:kernel Double
func double(dst, src []float32) {
	for i := range dst {
		dst[i] = 2 * src[i]
	}
}

// shift ranges over copies of an array that out may be a part of.
//
//simd:kernel Shift
func shift(table *[80]float32, out []float32) {
	for i, x := range *table {
		if i < len(out) {
			out[i] = x
			for _, y := range *table {
				out[i] += y
			}
		}
	}
}

//simd:kernel Recolour
func recolour(dst, src []shapes.Tile, dice simd.Dice) {
	for i := range dst {
		dst[i] = src[i]
		if dice.Named("").Bernoulli(uint64(i), 0.5) {
			dst[i].Brighten()
		}
	}
}

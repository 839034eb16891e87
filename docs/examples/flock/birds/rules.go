package birds

import (
	"math"

	"github.com/basalt/basalt/ecs/spatial"
)

//go:generate go run github.com/basalt/basalt/simd/simdgen

type (
	Position struct{ X, Y float64 }
	Velocity struct{ X, Y float64 } // of length 1
	// Pull sums what a bird's neighbours do to it.
	Pull struct{ X, Y, Neighbours float64 }
)

// The rules' numbers.
const (
	areaPerBird             = 50
	Sight, Separation       = 5, 1
	Cohere, Separate, Match = 0.03, 0.015, 0.05
)

//simd:kernel Meet
func meet(pairs []spatial.Pair[Position], toA, toB []Pull, headings []Velocity) {
	for i, pair := range pairs {
		d, attraction := pair.Offset, Cohere
		if d.X*d.X+d.Y*d.Y < Separation*Separation {
			attraction -= Separate
		}
		a, b := headings[pair.A], headings[pair.B]
		toA[i] = Pull{b.X*Match + d.X*attraction, b.Y*Match + d.Y*attraction, 1}
		toB[i] = Pull{a.X*Match - d.X*attraction, a.Y*Match - d.Y*attraction, 1}
	}
}

// steer adds the mean pull. Scaling the heading instead gives the same direction with no division.
//
//simd:kernel Steer
func steer(headings []Velocity, pulls []Pull) {
	for i, p := range pulls {
		n := max(p.Neighbours, 1)
		x, y := headings[i].X*n+p.X, headings[i].Y*n+p.Y
		scale := 1 / math.Sqrt(x*x+y*y)
		headings[i] = Velocity{x * scale, y * scale}
	}
}

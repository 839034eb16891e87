package main

import (
	"math"
	"math/rand/v2"
	"slices"
)

type plainBird struct {
	Position
	vel Velocity
	Bird
}

// runPlain is the model in slices, with a list of birds for each cell. It returns the length of the
// mean heading. The side is at least three times the sight.
func runPlain(n int, side float64, kind Bird, seed uint64, steps int) (order float64) {
	rng, across := rand.New(rand.NewPCG(seed, 0)), int(side/kind.Sight)
	cells, birds := make([][]*plainBird, across*across), make([]*plainBird, n)
	along := func(x float64) int { return min(int(x*(float64(across)/side)), across-1) }
	cellOf := func(b *plainBird) *[]*plainBird { return &cells[along(b.Y)*across+along(b.X)] }
	wrap := func(cell int) (int, float64) {
		if cell < 0 {
			return cell + across, -side
		} else if cell >= across {
			return cell - across, side
		}
		return cell, 0
	}
	for i := range birds {
		b := &plainBird{Position{rng.Float64() * side, rng.Float64() * side}, unit(rng.Float64()-0.5, rng.Float64()-0.5), kind}
		birds[i], *cellOf(b) = b, append(*cellOf(b), b)
	}
	for range steps {
		rng.Shuffle(n, func(i, j int) { birds[i], birds[j] = birds[j], birds[i] })
		for _, b := range birds {
			var x, y, neighbours float64
			for k, cx, cy := 0, along(b.X), along(b.Y); k < 9; k++ {
				column, shiftX := wrap(cx + k%3 - 1)
				row, shiftY := wrap(cy + k/3 - 1)
				fromX, fromY := b.X-shiftX, b.Y-shiftY
				for _, other := range cells[row*across+column] {
					dx, dy := other.X-fromX, other.Y-fromY
					if squared := dx*dx + dy*dy; squared <= b.Sight*b.Sight && other != b {
						pull := b.Cohere
						if squared < b.Separation*b.Separation {
							pull -= b.Separate
						}
						x, y, neighbours = x+(dx*pull+other.vel.X*b.Match), y+(dy*pull+other.vel.Y*b.Match), neighbours+1
					}
				}
			}
			old := cellOf(b)
			b.vel = unit(b.vel.X+x/max(neighbours, 1), b.vel.Y+y/max(neighbours, 1))
			b.X, b.Y = b.X+b.vel.X*b.Speed, b.Y+b.vel.Y*b.Speed
			b.X, b.Y = b.X-side*math.Floor(b.X/side), b.Y-side*math.Floor(b.Y/side)
			if cell := cellOf(b); cell != old {
				(*old)[slices.Index(*old, b)] = (*old)[len(*old)-1]
				*old, *cell = (*old)[:len(*old)-1], append(*cell, b)
			}
		}
	}
	var sum Velocity
	for _, b := range birds {
		sum = Velocity{sum.X + b.vel.X, sum.Y + b.vel.Y}
	}
	return math.Hypot(sum.X, sum.Y) / float64(n)
}

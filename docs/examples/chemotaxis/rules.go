package main

import (
	"math"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/spatial"
	"github.com/basalt/basalt/simd"
)

//go:generate go run github.com/basalt/basalt/simd/simdgen

type (
	Vec      struct{ X, Y float32 }
	Position Vec
	Heading  Vec // of length 1
	// Crowd sums what a particle's neighbours do to it.
	Crowd    struct{ Push, Headings Vec }
	Chemical float32
)

const (
	cutoff, diameter          = 1.5, 0.8
	repulsion, repulsionRange = 2.0, 0.2
	strongestPush             = 4
	speed, align, chi, noise  = 1.0, 0.3, 6.0, 0.6
	dt                        = 0.05

	cells           = 512 // along each side of the field
	spread, fadeOut = 0.2 / 0.99, 0.01
)

func (v Vec) plus(w Vec) Vec      { return Vec{v.X + w.X, v.Y + w.Y} }
func (v Vec) times(k float32) Vec { return Vec{v.X * k, v.Y * k} }
func (v Vec) length() float32     { return float32(math.Sqrt(float64(v.X*v.X + v.Y*v.Y))) }

// meet has each two particles push each other away, and note each other's heading.
//
//simd:kernel Meet
func meet(pairs []spatial.Pair[Position], toA, toB []Crowd, headings []Heading) {
	for i, pair := range pairs {
		d := Vec(pair.Offset).length()
		push := Vec(pair.Offset).times(repulsion * simd.ExpOf((diameter-d)*(1/repulsionRange)) / max(d, 1e-6))
		toA[i] = Crowd{push.times(-1), Vec(headings[pair.B])}
		toB[i] = Crowd{push, Vec(headings[pair.A])}
	}
}

// turn steers up the slope of the chemical, with the neighbours, and at random.
//
//simd:kernel Turn
func turn(heading []Heading, crowd []Crowd, level []Chemical, slope []Vec, ids []ecs.Entity, cellSize float32, x, y simd.Dice) {
	for i, h := range heading {
		climb := slope[i].times(chi * 2 * cellSize / (1 + float32(level[i])))
		jolt := Vec{x.Normal32(uint64(ids[i])), y.Normal32(uint64(ids[i]))}.times(noise * float32(math.Sqrt(dt)))
		v := Vec(h).plus(climb.plus(crowd[i].Headings.times(align)).times(dt)).plus(jolt)
		heading[i] = Heading(v.times(1 / v.length()))
	}
}

//simd:kernel Swim
func swim(pos []Position, heading []Heading, crowd []Crowd) {
	for i, p := range pos {
		push := crowd[i].Push
		if strength := push.length(); strength > strongestPush {
			push = push.times(strongestPush / strength)
		}
		pos[i] = Position(Vec(p).plus(Vec(heading[i]).times(speed).plus(push).times(dt)))
	}
}

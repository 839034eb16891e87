package main

import (
	"math"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/simd"
)

//go:generate go run github.com/basalt/basalt/simd/simdgen

const (
	slowShare = 0.05
	fleeBelow = 20   // health
	agility   = 0.25 // how much of the way to the wanted velocity a step goes
)

//simd:kernel DrawSlow
func drawSlow(slow []bool, units []ecs.Entity, dice simd.Dice) {
	for i, e := range units {
		slow[i] = dice.Float32(uint64(e)) < slowShare
	}
}

//simd:kernel TakeTurns
func takeTurns(due []bool, units []ecs.Entity, step uint32) {
	for i, e := range units {
		due[i] = (uint32(e)+step)%lookEvery == 0
	}
}

// A unit marches to its goal until it has an enemy. Then it closes to its range, or flees if it is weak.
//
//simd:kernel Steer
func steer(velocity []Velocity, position []Position, goal []Goal, health []Health, class Class, enemy []Position, engaged, slow simd.Mask) {
	for i, p := range position {
		to, speed := Position(goal[i]), class.Speed
		if engaged.Has(i) {
			to = enemy[i]
		}
		x, y, distance := way(p, to)
		if engaged.Has(i) {
			if health[i] < fleeBelow {
				speed = -speed
			} else if distance < class.Range {
				speed = 0
			}
		}
		if slow.Has(i) {
			speed *= 0.5
		}
		if distance > 0 {
			speed /= distance
		}
		v := &velocity[i]
		v.X += (x*speed - v.X) * agility
		v.Y += (y*speed - v.Y) * agility
	}
}

//simd:kernel Attach
func attach(position, parent []Position, offset []Offset, rows simd.Mask) {
	for i, o := range offset {
		if rows.Has(i) {
			position[i] = Position{parent[i].X + o.X, parent[i].Y + o.Y}
		}
	}
}

// way also runs outside kernels, where the conversions keep Go from fusing on some platforms.
func way(from, to Position) (x, y, distance float32) {
	x, y = to.X-from.X, to.Y-from.Y
	return x, y, float32(math.Sqrt(float64(float32(x*x) + float32(y*y))))
}

package main

import (
	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/simd"
)

//go:generate go run github.com/basalt/basalt/simd/simdgen

// These loops are over everyone. They mark the few rows that need more work.

//simd:kernel CountDown
func countDown(due []bool, health []Health) {
	for i, h := range health {
		due[i] = h.Days == 1
		health[i].Days = max(h.Days, 1) - 1
	}
}

//simd:kernel GrowOlder
func growOlder(dies, bears []bool, age []Age, ids []ecs.Entity, dice simd.Dice) {
	for i := range age {
		age[i] += 1.0 / 365
		luck := dice.Float32(uint64(ids[i]))
		dies[i] = luck < float32(age[i])*8e-7
		bears[i] = luck >= 1-1.4e-4 && age[i] > 20 && age[i] < 40
	}
}

//simd:kernel Count
func count(health []Health) (exposed, infectious, recovered int32) {
	for _, h := range health {
		switch h.State {
		case Exposed:
			exposed++
		case Infectious:
			infectious++
		case Recovered:
			recovered++
		}
	}
	return exposed, infectious, recovered
}

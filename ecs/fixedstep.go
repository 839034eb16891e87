package ecs

import (
	"fmt"
	"math"
)

// FixedStep turns uneven frame times into updates of one length.
type FixedStep struct {
	// DT is the length of an update.
	DT float64
	// MaxSteps is the most updates in one Advance, 8 if it is 0. Time beyond that
	// is dropped, so that a slow machine does not fall ever further behind.
	MaxSteps int

	pending float64
}

// Advance makes the updates that are due after more time has elapsed. alpha, from
// 0 up to 1, is how far the next is along, for drawing between two states.
func (f *FixedStep) Advance(w *World, elapsed float64) (alpha float64, err error) {
	if !(f.DT > 0 && elapsed >= 0) || math.IsInf(f.DT+elapsed, 0) || f.MaxSteps < 0 {
		return 0, fmt.Errorf("ecs: FixedStep needs a finite DT above 0, and no negative MaxSteps or elapsed time; got %v, %d and %v",
			f.DT, f.MaxSteps, elapsed)
	}
	left := f.MaxSteps
	if left == 0 {
		left = 8
	}
	for f.pending += elapsed; f.pending >= f.DT && left > 0 && err == nil; left-- {
		f.pending -= f.DT
		err = w.Update(f.DT)
	}
	f.pending = math.Mod(f.pending, f.DT)
	return f.pending / f.DT, err
}

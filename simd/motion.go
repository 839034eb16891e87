package simd

import (
	"github.com/basalt/basalt/asm"
	"github.com/basalt/basalt/layout"
)

// Integrate does pos += vel*dt in every lane.
func Integrate[P, V any](pos []P, vel []V, dt float64) {
	// This often runs on a few rows, so the usual case makes no call to check
	// and builds no slices.
	lane := layout.LaneOf[P]()
	if lane != layout.LaneOf[V]() || sizeOf[P]() != sizeOf[V]() || len(pos) != len(vel) || extentOf(pos).overlaps(extentOf(vel)) {
		paired("Integrate", pos, vel)
	}
	announce(pos, vel)
	if narrow[P]("Integrate", lane) {
		integrate(firstLane[float32](pos), firstLane[float32](vel), len(pos)*lanesIn[float32, P](), float32(dt))
	} else {
		integrate(firstLane[float64](pos), firstLane[float64](vel), len(pos)*lanesIn[float64, P](), dt)
	}
}

// Below fewLanes, a call into assembly costs more than it saves.
const fewLanes = 16

func integrate[F float](pos, vel *F, lanes int, dt F) {
	i := 0
	if lanes >= fewLanes {
		i = asm.Integrate(pos, vel, dt, lanes)
	}
	for ; i+4 <= lanes; i += 4 {
		*at(pos, i) += F(*at(vel, i) * dt)
		*at(pos, i+1) += F(*at(vel, i+1) * dt)
		*at(pos, i+2) += F(*at(vel, i+2) * dt)
		*at(pos, i+3) += F(*at(vel, i+3) * dt)
	}
	for ; i < lanes; i++ {
		*at(pos, i) += F(*at(vel, i) * dt)
	}
}

// Accelerate takes one semi-implicit Euler step under a constant acceleration
// and linear drag, in a single pass:
//
//	vel = (vel + acceleration*dt) * (1 / (1 + drag*dt))
//	pos += vel * dt
//
// Elements have 1 to 4 lanes, and pos and vel must not overlap.
func Accelerate[P, V any](pos []P, vel []V, acceleration V, drag, dt float64) {
	paired("Accelerate", pos, vel)
	apart("Accelerate", "pos and vel", pos, vel)
	if narrowAxes[V]("Accelerate", 1, maxAxes) {
		accelerate(out[float32](pos), out[float32](vel), axesOf[float32](&acceleration), float32(drag), float32(dt))
	} else {
		accelerate(out[float64](pos), out[float64](vel), axesOf[float64](&acceleration), drag, dt)
	}
}

func accelerate[F float](pos, vel, kick []F, drag, dt F) {
	for axis := range kick {
		kick[axis] = F(kick[axis] * dt)
	}
	damping := 1 / (1 + F(drag*dt))
	done := asm.Accelerate(first(pos), first(vel), repeat(new(asm.Axes[F]), kick), damping, dt, len(pos))
	byAxis(done, len(pos), len(kick), func(axis int, from, to, stride uint) {
		pos, vel, kick, damping, dt := pos[:to], vel[:to], kick[axis], damping, dt
		for i := from; i < to; i += stride {
			v := F((vel[i] + kick) * damping)
			vel[i] = v
			pos[i] += F(v * dt)
		}
	})
}

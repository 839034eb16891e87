package workloads

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/bench/timing"
)

func entitiesOf(q *ecs.Query) (all []ecs.Entity) {
	for c := range q.Chunks() {
		all = append(all, c.Entities()...)
	}
	return all
}

// switched integrates with a scattered twentieth of the velocities switched off.
func switched(masked bool) func(m *Motion) timing.Trial {
	return func(m *Motion) timing.Trial {
		r := rand.New(rand.NewPCG(1, 2))
		for _, e := range entitiesOf(m.Movers) {
			m.Vel.SetEnabled(e, r.IntN(20) > 0)
		}
		if !masked {
			return kernel(m)
		}
		return timing.Trial{Run: func() {
			for c, rows := range m.Movers.Masked() {
				IntegrateRows(m.Pos.Write(c), m.Vel.Read(c), 1.0/64, rows)
			}
		}}
	}
}

func switchOnOff(m *Motion) timing.Trial {
	entities, vel := entitiesOf(m.Movers), m.Vel
	return timing.Trial{Run: func() {
		for _, e := range entities {
			vel.SetEnabled(e, false)
		}
		for _, e := range entities {
			vel.SetEnabled(e, true)
		}
	}}
}

func sortStructs(n int) timing.Trial {
	type row struct {
		entity ecs.Entity
		pos    Position
		vel    Velocity
	}
	rows, r := make([]row, n), rand.New(rand.NewPCG(1, 2))
	return timing.Trial{
		Run: func() { slices.SortFunc(rows, func(a, b row) int { return cmp.Compare(a.pos.Y, b.pos.Y) }) },
		Prepare: func() {
			for i := range rows {
				rows[i] = row{ecs.Entity(i), Position{1, r.Float32()}, Velocity{}}
			}
		},
	}
}

func sortRows(n int) timing.Trial {
	return onMotion("", func(m *Motion) timing.Trial {
		r := rand.New(rand.NewPCG(1, 2))
		return timing.Trial{
			Run: func() { check(ecs.Sort(m.Movers, m.Pos, func(p *Position) float32 { return p.Y })) },
			Prepare: func() {
				for _, row := range ecs.Rows1(m.Movers, m.Pos) {
					row.Get().Y = r.Float32()
				}
			},
		}
	}).New(n)
}

package workloads

import (
	"errors"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/bench/timing"
)

// historyForms record a step, or roll back eight. Each step writes both components in one chunk of
// every so many, and in other chunks than the step before.
func historyForms(every int, rollBack bool) []Form {
	form := func(name string, options ...ecs.Option) Form {
		return Form{name, func(n int) timing.Trial {
			m, err := NewMotion(n, options...)
			check(err)
			history, entities := ecs.NewHistory(m.World, 9), m.entities(nil)
			step := func() {
				for i := int(m.Steps()) % every * ecs.MaxChunkLen; i < n; i += every * ecs.MaxChunkLen {
					m.Pos.Get(entities[i]).X++
					m.Vel.Get(entities[i]).X++
				}
				check(m.Update(DT))
			}
			record := func() { check(history.Record()) }
			steps := func() {
				for range 8 {
					record()
					step()
				}
			}
			steps()
			steps()
			trial := timing.Trial{Run: record, Prepare: step, Close: func() { check(errors.Join(history.Close(), m.Close())) }}
			if rollBack {
				trial.Run, trial.Prepare = func() { check(history.Rollback(m.Steps() - 8)) }, steps
			}
			return trial
		}}
	}
	return []Form{form("full"), form("incremental", ecs.WithIncrementalSnapshots())}
}

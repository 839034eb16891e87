package ecs_test

import (
	"maps"
	"strconv"

	"github.com/basalt/basalt/ecs"
)

// Local values are no state, so each rig has its own. Since a run must go the same way on a copy,
// they are shown to change no result.

func (r *modelRun) changeLocal() {
	e, remove := r.entity(), r.choose(4) == 0
	if r.keptLocals == nil {
		r.keptLocals = map[ecs.Entity]string{}
	}
	_, had := r.keptLocals[e]
	if local := ecs.LocalOf[memo](r.World); remove {
		r.expect(local.Remove(e) == (had && r.live[e] != nil), "Remove", e)
		delete(r.keptLocals, e)
	} else if r.expect(local.Set(e, memo{strconv.Itoa(r.at)}) == (r.live[e] != nil), "Set", e); r.live[e] != nil {
		r.keptLocals[e] = strconv.Itoa(r.at)
	}
}

// forgetDeadLocals comes before and after each rollback.
func (r *modelRun) forgetDeadLocals() {
	maps.DeleteFunc(r.keptLocals, func(e ecs.Entity, _ string) bool { return r.live[e] == nil })
}

func (r *modelRun) checkLocals() {
	if r.forgetDeadLocals(); r.keptLocals != nil {
		got := map[ecs.Entity]string{}
		for e, value := range ecs.LocalOf[memo](r.World).All() {
			got[e] = value.Text
		}
		r.expect(maps.Equal(got, r.keptLocals), "the local values", 0)
	}
}

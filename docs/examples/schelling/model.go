package main

import (
	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/simd"
)

type (
	Group int8
	Happy bool
	Rules struct{ Side, Agents, Radius, MinSame int }
)

func populate(w *ecs.World, r Rules, seed uint64) error {
	group, happy := ecs.ComponentOf[Group](w), ecs.ComponentOf[Happy](w)
	town, start := ecs.LatticeOf[Group](w, ecs.Space{X: r.Side, Y: r.Side}), simd.NewDice(seed, 0).Named("start")
	for i := range r.Agents {
		e := w.Spawn(group.With(Group(1+i%2)), happy.With(false))
		town.Place(e, town.RandomEmpty(start, uint64(e)))
	}
	agents := w.Query(group, happy)
	return w.AddSystemFunc("settle", func(s ecs.Step) {
		dice := simd.NewDice(seed, s.Number)
		for e := range agents.Shuffled(dice) {
			mine, same := *group.Get(e), 0
			for neighbour := range town.Around(town.Cell(e), ecs.Moore(r.Radius)) {
				if *group.Get(neighbour) == mine {
					same++
				}
			}
			if same >= r.MinSame {
				*happy.Get(e) = true
			} else {
				town.Place(e, town.RandomEmpty(dice, uint64(e)))
			}
		}
	})
}

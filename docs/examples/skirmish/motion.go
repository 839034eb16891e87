package main

import (
	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/simd"
)

// hinder draws the units that are slow in this step.
func (g *game) hinder(ecs.Step) {
	dice := g.dice("slow")
	g.units.Parallel(func(c ecs.Chunk) {
		var slow [ecs.MaxChunkLen]bool
		var buffer [ecs.MaxChunkLen / 64]uint64
		DrawSlow(slow[:], c.Entities(), dice)
		g.slow.SetEnabledRows(c, simd.MaskOf(buffer[:], slow[:c.Len()]))
	})
}

func (g *game) steer(ecs.Step) {
	g.marchers.Parallel(func(c ecs.Chunk) {
		var enemies [ecs.MaxChunkLen]Position
		var engaged, slow [ecs.MaxChunkLen / 64]uint64
		class, _ := g.class.Read(c)
		found := g.position.GatherFound(enemies[:c.Len()], ecs.AsEntities(g.enemy.Read(c)), engaged[:])
		Steer(g.velocity.Write(c), g.position.Read(c), g.goal.Read(c), g.health.Read(c), class, enemies[:], found, g.slow.EnabledRows(c, slow[:]))
	})
}

// mover returns the system that moves units and shots within a map. It needs no game, so any world
// with the components can run it. An entity whose velocity is switched off stands still.
func mover(w *ecs.World, of components, side float32) func(ecs.Step) {
	moving := w.Query(of.position, of.velocity)
	return func(s ecs.Step) {
		for c := range moving.Chunks() {
			position := of.position.Write(c)
			simd.Integrate(position, of.velocity.Read(c), s.DT)
			simd.Clamp(position, Position{}, Position{side, side})
		}
	}
}

// carry takes bows, turrets and barrels along with their parents.
func (g *game) carry(ecs.Step) {
	for level := range ecs.ByDepth(g.parts, g.position) {
		Attach(g.position.Write(level.Chunk), level.Parents, g.offset.Read(level.Chunk), level.Rows)
	}
}

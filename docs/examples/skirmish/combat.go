package main

import (
	"slices"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/spatial"
	"github.com/basalt/basalt/simd"
)

const (
	sight      = 24
	lookEvery  = 8 // steps
	unitRadius = 1
	shotSpeed  = 30
	shotLife   = 25 // steps
)

// lookouts is room for the units whose turn it is to look around.
type lookouts struct {
	who     []lookout
	at      []Position
	nearest []int32 // in the grid
}

type lookout struct {
	unit    ecs.Entity
	enemy   *Enemy
	faction Faction
}

// look has some of the units, in turn, target the nearest enemy in sight.
func (g *game) look(s ecs.Step) {
	var due [ecs.MaxChunkLen]bool
	var buffer [ecs.MaxChunkLen / 64]uint64
	who, at := g.lookouts.who[:0], g.lookouts.at[:0]
	for c := range g.units.Chunks() {
		units, position, faction, enemy := c.Entities(), g.position.Read(c), g.faction.Read(c), g.enemy.Write(c)
		TakeTurns(due[:], units, uint32(s.Number))
		for i := range simd.MaskOf(buffer[:], due[:c.Len()]).Rows() {
			who, at = append(who, lookout{units[i], &enemy[i], faction[i]}), append(at, position[i])
		}
	}
	nearest := slices.Grow(g.lookouts.nearest[:0], len(at))[:len(at)]
	g.lookouts = lookouts{who, at, nearest}

	units, faction := g.grid.Entities(), g.allegiance.Values()
	g.grid.KNearestAll(nearest, at, sight, func(row, unit int) bool { return faction[unit] != who[row].faction })
	for row, l := range who {
		switch i, old := nearest[row], l.enemy.Unit; {
		case i >= 0 && units[i] != old:
			l.enemy.Unit = units[i]
			g.targets.Link(l.unit, units[i], Targets{})
		case i < 0 && old != 0:
			l.enemy.Unit = 0
			g.targets.Unlink(l.unit, old)
		}
	}
}

// fire has each unit whose weapon is ready shoot at where its target is now.
func (g *game) fire(s ecs.Step) {
	var buffer [ecs.MaxChunkLen / 64]uint64
	tally := g.tally.Get()
	for c := range g.units.Chunks() {
		class, _ := g.class.Read(c)
		cooldown, at, faction, enemy := g.cooldown.Write(c), g.position.Read(c), g.faction.Read(c), g.enemy.Read(c)
		simd.AddConst(cooldown, Cooldown(-s.DT))
		for i := range simd.Compare(buffer[:], cooldown, simd.LessEqual, 0).Rows() {
			cooldown[i] = Cooldown(class.Reload)
			aim, ok := g.position.Value(enemy[i].Unit)
			if x, y, distance := way(at[i], aim); ok && distance > 0 {
				tally.Shots++
				s.Commands.Spawn(g.kind.With(Missile), g.position.With(at[i]),
					g.velocity.With(Velocity{x / distance * shotSpeed, y / distance * shotSpeed}),
					g.shot.With(Shot{Health(class.Damage), uint32(s.Number) + shotLife, faction[i]}))
			}
		}
	}
}

// volley is room for a chunk of shots.
type volley struct {
	to   [ecs.MaxChunkLen]Position
	hits [ecs.MaxChunkLen]spatial.Hit
}

// strike ends each shot that meets an enemy on its way through this step, or has flown its time.
func (g *game) strike(s ecs.Step) {
	units, faction, tally := g.grid.Entities(), g.allegiance.Values(), g.tally.Get()
	for c := range g.shots.Chunks() {
		from, shots := g.position.Read(c), g.shot.Read(c)
		to, hits := append(g.volley.to[:0], from...), g.volley.hits[:c.Len()]
		simd.Integrate(to, g.velocity.Read(c), s.DT)
		g.grid.FirstHitAll(hits, from, to, unitRadius, func(row, unit int) bool { return faction[unit] != shots[row].Faction })
		for i, hit := range hits {
			if hit.Index >= 0 {
				*g.health.Get(units[hit.Index]) -= shots[i].Damage
				tally.Hits++
			}
			if hit.Index >= 0 || uint32(s.Number) >= shots[i].Expires {
				s.Commands.Despawn(c.Entities()[i])
			}
		}
	}
}

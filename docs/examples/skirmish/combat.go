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
	index, nearest []int32 // in the grid
	at             []Position
}

// look has some of the units, in turn, target the nearest enemy in sight.
func (g *game) look(s ecs.Step) {
	units, at, faction, l := g.grid.Entities(), g.grid.Positions(), g.allegiance.Values(), &g.lookouts
	l.index, l.at = l.index[:0], l.at[:0]
	for i, e := range units {
		if (uint64(e)+s.Number)%lookEvery == 0 {
			l.index, l.at = append(l.index, int32(i)), append(l.at, at[i])
		}
	}
	l.nearest = slices.Grow(l.nearest[:0], len(l.at))[:len(l.at)]
	g.grid.NearestAll(l.nearest, l.at, sight, func(row, other int) bool { return faction[other] != faction[l.index[row]] })
	for row, i := range l.index {
		if enemy := l.nearest[row]; enemy < 0 {
			g.targets.UnlinkFrom(units[i])
		} else {
			g.targets.Link(units[i], units[enemy], Targets{})
		}
	}
}

// fire has each unit whose weapon is ready shoot at where its target is now.
func (g *game) fire(s ecs.Step) {
	var buffer [ecs.MaxChunkLen / 64]uint64
	tally := g.tally.Get()
	for c := range g.units.Chunks() {
		class, _ := g.class.Read(c)
		cooldown, at, faction := g.cooldown.Write(c), g.position.Read(c), g.faction.Read(c)
		simd.AddConst(cooldown, Cooldown(-s.DT))
		for i := range simd.Compare(buffer[:], cooldown, simd.LessEqual, 0).Rows() {
			cooldown[i] = Cooldown(class.Reload)
			enemy, ok := g.position.Value(g.targets.Target(c.Entities()[i]))
			if x, y, distance := way(at[i], enemy); ok && distance > 0 {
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

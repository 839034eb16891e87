package main

import (
	_ "embed"
	"fmt"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/simd"
)

const (
	heroEvery     = 1000 // units
	followerEvery = 10
	heroHealth    = 5000
	firstShotBy   = 1.2 // seconds
)

//go:embed prefabs.json
var prefabs []byte

// loadDraft returns the prefabs that recruits are drawn from, each as often as it is wanted.
func loadDraft(w *ecs.World) ([]*ecs.Prefab, error) {
	p, err := w.LoadPrefabs(prefabs)
	return []*ecs.Prefab{p["soldier"], p["soldier"], p["soldier"], p["soldier"], p["archer"], p["tank"]}, err
}

// populate spawns the first units. Some are heroes, and some follow the last two heroes.
func (g *game) populate() {
	var hero, previous ecs.Entity
	for i := range g.size {
		switch unit := g.recruit(); {
		case i%heroEvery == 0:
			hero, previous = unit, hero
			g.name.Set(hero, Name{ecs.NewText(g.World, fmt.Sprintf("Captain %d", i/heroEvery+1))})
			g.health.Set(hero, heroHealth)
		case i%followerEvery == 0:
			g.owns.Link(hero, unit, Owns{})
			g.owns.Link(previous, unit, Owns{})
		}
	}
}

func (g *game) recruit() ecs.Entity {
	tally := g.tally.Get()
	tally.Recruits++
	dice := g.dice("recruit").Draw(tally.Recruits)
	return g.draft[dice.IntN(0, len(g.draft))].Spawn(
		g.faction.With(Faction(dice.IntN(1, factions))),
		g.position.With(Position{dice.Float32(2) * g.side, dice.Float32(3) * g.side}),
		g.goal.With(Goal{dice.Float32(4) * g.side, dice.Float32(5) * g.side}),
		g.cooldown.With(Cooldown(dice.Float32(6)*firstShotBy)))
}

// bury despawns the fallen. Their parts and links end with them.
func (g *game) bury(s ecs.Step) {
	var buffer [ecs.MaxChunkLen / 64]uint64
	for c := range g.units.Chunks() {
		fallen := simd.Compare(buffer[:], g.health.Read(c), simd.LessEqual, 0)
		g.tally.Get().Deaths += uint64(fallen.Count())
		s.Commands.DespawnRows(c, fallen)
	}
}

func (g *game) reinforce(ecs.Step) {
	for range g.size - g.units.Count() {
		g.recruit()
	}
}

package main

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
)

func emptyGame(t *testing.T, units int) *game {
	w := ecs.NewWorld()
	t.Cleanup(func() { require.NoError(t, w.Close()) })
	g, err := newGame(w, units, 1)
	require.NoError(t, err)
	return g
}

// field returns a game with no recruits and no luck.
func field(t *testing.T) *game {
	g := emptyGame(t, 1000)
	require.True(t, g.SetSystemEnabled("reinforce", false) && g.SetSystemEnabled("hinder", false))
	return g
}

// place spawns a unit that is on its way north, and holds its fire.
func place(g *game, kind Kind, faction Faction, x, y float32) ecs.Entity {
	prefab := map[Kind]*ecs.Prefab{Soldier: g.draft[0], Archer: g.draft[4], Tank: g.draft[5]}[kind]
	return prefab.Spawn(g.faction.With(faction), g.position.With(Position{x, y}), g.goal.With(Goal{x, 300}), g.cooldown.With(100))
}

// post is place for a soldier that stands still.
func post(g *game, faction Faction, x, y float32) ecs.Entity {
	e := place(g, Soldier, faction, x, y)
	g.velocity.SetEnabled(e, false)
	return e
}

func run(t *testing.T, g *game, steps int) {
	for range steps {
		require.NoError(t, g.Update(tick))
	}
}

func TestTheTargetIsTheNearestEnemyInSight(t *testing.T) {
	g := field(t)
	unit, near, far := post(g, 0, 100, 100), post(g, 1, 110, 100), post(g, 2, 100, 123)
	post(g, 0, 101, 100)
	run(t, g, lookEvery)
	assert.Equal(t, near, g.targets.Target(unit))
	g.Despawn(near)
	run(t, g, lookEvery)
	assert.Equal(t, far, g.targets.Target(unit))
	g.position.Set(far, Position{100, 125})
	run(t, g, lookEvery)
	assert.Zero(t, g.targets.Target(unit))
	assert.Zero(t, *g.enemy.Get(unit))
}

func TestSteering(t *testing.T) {
	for name, c := range map[string]struct {
		enemyAt float32
		health  Health
		slow    bool
		want    Velocity
	}{
		"marches":          {200, 100, false, Velocity{0, 6}},
		"marches if weak":  {200, 19, false, Velocity{0, 6}},
		"marches slowly":   {200, 100, true, Velocity{0, 3}},
		"closes in":        {122, 100, false, Velocity{6, 0}},
		"holds when close": {110, 100, false, Velocity{}},
		"flees":            {110, 19, false, Velocity{-6, 0}},
	} {
		t.Run(name, func(t *testing.T) {
			g := field(t)
			g.SetSystemEnabled("move", false)
			unit := place(g, Soldier, 0, 100, 100)
			post(g, 1, c.enemyAt, 100)
			g.health.Set(unit, c.health)
			g.slow.SetEnabled(unit, c.slow)
			run(t, g, 50)
			assert.InDelta(t, c.want.X, g.velocity.Get(unit).X, 1e-3)
			assert.InDelta(t, c.want.Y, g.velocity.Get(unit).Y, 1e-3)
		})
	}
}

func TestAShotPassesFriendsAndHurtsOneEnemy(t *testing.T) {
	g := field(t)
	gunner, friend, enemy, behind := post(g, 0, 100, 100), post(g, 0, 105, 100), post(g, 1, 110, 100), post(g, 1, 110.5, 100)
	run(t, g, lookEvery)
	g.cooldown.Set(gunner, 0)
	run(t, g, 30)
	for e, want := range map[ecs.Entity]Health{gunner: 100, friend: 100, enemy: 90, behind: 100} {
		assert.Equal(t, want, *g.health.Get(e))
	}
	assert.Equal(t, Tally{Shots: 1, Hits: 1}, g.tally.Value())

	run(t, g, 8) // it has reloaded
	g.Despawn(enemy)
	g.Despawn(behind)
	assert.Equal(t, 1, g.shots.Count())
	run(t, g, shotLife)
	assert.Zero(t, g.shots.Count())
	assert.Equal(t, Tally{Shots: 2, Hits: 1}, g.tally.Value())
}

func TestPartsFollowATankAndFallWithIt(t *testing.T) {
	g := field(t)
	tank := place(g, Tank, 0, 100, 100)
	run(t, g, 10)
	at, parts := *g.position.Get(tank), slices.Collect(g.Descendants(tank))
	assert.Greater(t, at.Y, float32(100))
	require.Len(t, parts, 2)
	assert.Equal(t, Position{at.X, at.Y + 1}, *g.position.Get(parts[0]))
	assert.Equal(t, Position{at.X + 2, at.Y + 1}, *g.position.Get(parts[1]))
	g.health.Set(tank, 0)
	run(t, g, 1)
	assert.Zero(t, g.Len())
}

func TestMovingNeedsNoGame(t *testing.T) {
	w := ecs.NewWorld()
	defer w.Close()
	c := newComponents(w)
	require.NoError(t, w.AddSystemFunc("move", mover(w, c, 10)))
	start, velocity := c.position.With(Position{5, 5}), c.velocity.With(Velocity{2, 20})
	free, rooted := w.Spawn(start, velocity), w.Spawn(start, velocity.Off())
	require.NoError(t, w.Update(0.5))
	assert.Equal(t, Position{6, 10}, *c.position.Get(free))
	assert.Equal(t, Position{5, 5}, *c.position.Get(rooted))
}

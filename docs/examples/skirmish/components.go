package main

import "github.com/basalt/basalt/ecs"

type (
	// Units and shots have these.
	Position struct{ X, Y float32 }
	Velocity struct{ X, Y float32 }
	Kind     uint8

	// Units have these.
	Health   float32
	Faction  uint8
	Goal     Position // where it marches while it sees no enemy
	Cooldown float32  // seconds until it may fire
	Slow     struct{} // a switch
	// Enemy repeats the unit's link in Targets as a column, which is quicker to read in every step.
	Enemy struct{ Unit ecs.Entity }

	// Class is shared by all the units of a kind.
	Class struct{ Speed, Range, Damage, Reload float32 }
	// Name marks a hero.
	Name struct{ Text ecs.Text }
	// Offset leads from a parent to its bow, turret or barrel.
	Offset Position
	Shot   struct {
		Damage  Health
		Expires uint32 // the last step of its flight
		Faction Faction
	}

	// Relations.
	Targets struct{}
	Owns    struct{} // from a hero to a follower

	// Tally counts from the start of the game.
	Tally struct{ Recruits, Shots, Hits, Deaths uint64 }
)

// The kinds, as prefabs.json numbers them.
const (
	Soldier Kind = iota + 1
	Archer
	Tank
	Missile
)

// components are the game's handles in one world.
type components struct {
	position ecs.Component[Position]
	velocity ecs.Component[Velocity]
	kind     ecs.Component[Kind]
	health   ecs.Component[Health]
	faction  ecs.Component[Faction]
	goal     ecs.Component[Goal]
	cooldown ecs.Component[Cooldown]
	slow     ecs.Component[Slow]
	enemy    ecs.Component[Enemy]
	class    ecs.Shared[Class]
	name     ecs.Component[Name]
	offset   ecs.Component[Offset]
	shot     ecs.Component[Shot]
	targets  ecs.Relation[Targets]
	owns     ecs.Relation[Owns]
	tally    ecs.Resource[Tally]
}

// newComponents registers the types, and spawns nothing.
func newComponents(w *ecs.World) components {
	return components{
		position: ecs.ComponentOf[Position](w),
		velocity: ecs.ComponentOf[Velocity](w),
		kind:     ecs.ComponentOf[Kind](w),
		health:   ecs.ComponentOf[Health](w),
		faction:  ecs.ComponentOf[Faction](w),
		goal:     ecs.ComponentOf[Goal](w),
		cooldown: ecs.ComponentOf[Cooldown](w),
		slow:     ecs.ComponentOf[Slow](w),
		enemy:    ecs.ComponentOf[Enemy](w),
		class:    ecs.SharedOf[Class](w),
		name:     ecs.ComponentOf[Name](w),
		offset:   ecs.ComponentOf[Offset](w),
		shot:     ecs.ComponentOf[Shot](w),
		targets:  ecs.RelationOf[Targets](w, ecs.OneTarget()),
		owns:     ecs.RelationOf[Owns](w),
		tally:    ecs.ResourceOf[Tally](w),
	}
}

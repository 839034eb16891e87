package workloads

import (
	"math/rand/v2"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/bench/timing"
)

type (
	offset   struct{ X, Y float32 }
	parentOf struct{ Entity ecs.Entity }
)

// army has units of which a sixth have a child, and another sixth a child with one of its own.
type army struct {
	*scene
	at       ecs.Component[Position]
	offset   ecs.Component[offset]
	parent   ecs.Component[parentOf] // kept by hand
	attached *ecs.Query
	units    []ecs.Entity
}

func (a *army) recruit(children int) ecs.Entity {
	unit := a.Spawn(a.at.With(Position{1, 1}), a.vel.With(velocity{}))
	for parent := unit; children > 0; children-- {
		child := a.Spawn(a.at.With(Position{}), a.offset.With(offset{1, 2}), a.parent.With(parentOf{parent}))
		_, err := a.SetParent(child, parent)
		check(err)
		parent = child
	}
	return unit
}

// treeForms hand positions down to n children. With churn, a few units die and are replaced
// before each pass.
func treeForms(churn bool) (forms []Form) {
	for _, form := range []struct {
		name string
		pass func(*army)
	}{{"parent_column", byParentColumn}, {"by_depth", byDepth}, {"parents_first", parentsFirst}} {
		forms = append(forms, Form{form.name, func(n int) timing.Trial {
			s, r := newScene(), rand.New(rand.NewPCG(1, 2))
			a := &army{scene: s, at: ecs.ComponentOf[Position](s.World), offset: ecs.ComponentOf[offset](s.World), parent: ecs.ComponentOf[parentOf](s.World)}
			a.attached = s.Query(a.at, a.offset)
			for range 2 * n {
				a.units = append(a.units, a.recruit(max(0, r.IntN(6)-3)))
			}
			if !churn {
				return s.trial(func() { form.pass(a) }, nil)
			}
			return s.trial(func() { form.pass(a) }, func() {
				for range 100 {
					i := r.IntN(len(a.units))
					s.Despawn(a.units[i])
					a.units[i] = a.recruit(max(0, r.IntN(6)-3))
				}
			})
		}})
	}
	return forms
}

// byParentColumn takes no care of the order, so a child may lag a step behind its parent.
func byParentColumn(a *army) {
	at := a.at.ReadOnly()
	for c := range a.attached.Chunks() {
		p, offsets := a.at.Write(c), a.offset.Read(c)
		for i, parent := range a.parent.Read(c) {
			if above := at.Get(parent.Entity); above != nil {
				p[i] = Position{above.X + offsets[i].X, above.Y + offsets[i].Y}
			}
		}
	}
}

func byDepth(a *army) {
	for level := range ecs.ByDepth(a.attached, a.at) {
		Attach(a.at.Write(level.Chunk), level.Parents, a.offset.Read(level.Chunk), level.Rows)
	}
}

func parentsFirst(a *army) {
	at, offsets := a.at.ReadOnly(), a.offset.ReadOnly()
	for e, parent := range a.attached.ParentsFirst() {
		above, by := at.Get(parent), offsets.Get(e)
		*a.at.Get(e) = Position{above.X + by.X, above.Y + by.Y}
	}
}

// workshop makes tanks: a hull with three children.
type workshop struct {
	*scene
	offset ecs.Component[offset]
	tank   *ecs.Prefab
}

func instances(name string, spawn func(w *workshop, n int)) Form {
	return Form{name, func(n int) timing.Trial {
		s := newScene()
		w, all := &workshop{scene: s, offset: ecs.ComponentOf[offset](s.World)}, s.Query()
		spawnByHand(w, 1)
		tank, err := s.NewPrefab(s.Query(s.vel).Nth(0))
		check(err)
		w.tank = tank
		return s.trial(func() { spawn(w, n) }, func() { all.Despawn() })
	}}
}

func spawnByHand(w *workshop, n int) {
	for range n {
		hull := w.Spawn(w.pos.With(position{1, 2}), w.vel.With(velocity{3, 4}))
		for i := range 3 {
			_, err := w.SetParent(w.Spawn(w.pos.With(position{}), w.offset.With(offset{X: float32(i)})), hull)
			check(err)
		}
	}
}

func spawnEach(w *workshop, n int) {
	for range n {
		w.tank.Spawn(w.pos.With(position{1, 2}))
	}
}

func spawnAll(w *workshop, n int) { check(w.tank.SpawnN(n, nil)) }

package main

import (
	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/simd"
)

type (
	Animal struct{ Energy, Gain, Fertility float64 }
	Sheep  struct{}
	Wolf   struct{}
	Grass  int32 // the steps until it is grown
	Rules  struct {
		Side, Sheep, Wolves           int
		Regrowth                      Grass
		SheepFertility, WolfFertility float64
	}
)

type species struct {
	tag   ecs.Value
	all   *ecs.Query
	cells ecs.Lattice
	least float64 // the energy that it needs to live
	eat   func(at ecs.Cell) bool
}

func speciesOf[Tag any](w *ecs.World, space ecs.Space, least float64) *species {
	tag := ecs.ComponentOf[Tag](w)
	return &species{tag: tag.With(*new(Tag)), all: w.Query(tag), cells: ecs.LatticeOf[Tag](w, space, ecs.ManyToACell()), least: least}
}

type model struct {
	*ecs.World
	animal ecs.Component[Animal]
	meadow ecs.Space
}

func populate(w *ecs.World, r Rules, seed uint64) error {
	m := &model{w, ecs.ComponentOf[Animal](w), ecs.Space{X: r.Side, Y: r.Side}}
	sheep, wolves, grass := speciesOf[Sheep](w, m.meadow, 1), speciesOf[Wolf](w, m.meadow, 0), ecs.FieldOf[Grass](w, m.meadow)
	sheep.eat = func(at ecs.Cell) bool {
		g := grass.Get(at)
		if *g > 0 {
			return false
		}
		*g = r.Regrowth
		return true
	}
	wolves.eat = func(at ecs.Cell) bool { return w.Despawn(sheep.cells.At(at)) }

	dice := simd.NewDice(seed, 0)
	m.release(sheep, r.Sheep, 5, r.SheepFertility, dice.Named("sheep"))
	m.release(wolves, r.Wolves, 13, r.WolfFertility, dice.Named("wolves"))
	for i, countdowns := 0, grass.Write(); i < len(countdowns); i++ { // half of it is grown
		countdowns[i] = max(0, r.Regrowth-Grass(dice.IntN(uint64(i), 2*int(r.Regrowth))))
	}
	return w.AddSystemFunc("live", func(s ecs.Step) {
		dice := simd.NewDice(seed, s.Number)
		m.live(sheep, dice.Named("sheep"))
		m.live(wolves, dice.Named("wolves"))
		countdowns := grass.Write()
		for i, g := range countdowns {
			countdowns[i] = max(0, g-1)
		}
	})
}

func (m *model) release(kind *species, n, gain int, fertility float64, dice simd.Dice) {
	energy, place := dice.Named("energy"), dice.Named("place")
	for id := range uint64(n) {
		a := Animal{float64(1 + energy.IntN(id, 2*gain)), float64(gain), fertility}
		m.spawn(kind, a, m.meadow.Cell(place.IntN(id, m.meadow.Len())))
	}
}

func (m *model) spawn(kind *species, a Animal, at ecs.Cell) {
	kind.cells.Place(m.Spawn(m.animal.With(a), kind.tag), at)
}

// live has each animal in turn walk, eat, and then die or perhaps breed.
func (m *model) live(kind *species, dice simd.Dice) {
	walk, breed := dice.Named("walk"), dice.Named("breed")
	for e := range kind.all.Shuffled(dice) {
		at := m.meadow.RandomAround(kind.cells.Cell(e), ecs.Moore(1), walk, uint64(e))
		kind.cells.Place(e, at)
		fed := kind.eat(at) // which may despawn, and so comes before Get
		a := m.animal.Get(e)
		if a.Energy--; fed {
			a.Energy += a.Gain
		}
		if a.Energy < kind.least {
			m.Despawn(e)
		} else if breed.Bernoulli(uint64(e), a.Fertility) {
			a.Energy /= 2
			m.spawn(kind, *a, at)
		}
	}
}

package main

import (
	"errors"
	"math"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/spatial"
	"github.com/basalt/basalt/simd"
)

type (
	Position struct{ X, Y float32 } // whole numbers
	Energy   float64
	Grass    struct{ Countdown int32 } // 0 when it is grown
	Sheep    struct{}
	Wolf     struct{}
	// Setup is a resource, so that it is saved with the world.
	Setup struct {
		Seed uint64
		Side float32
	}
)

const regrowth = 10

type species struct {
	tag         ecs.Value
	all         *ecs.Query
	gain, least Energy // from a meal, and to stay alive
	fertility   float64
}

type model struct {
	pos           ecs.Component[Position]
	energy        ecs.Component[Energy]
	grass         ecs.Component[Grass]
	setup         ecs.Resource[Setup]
	meadow        *ecs.Query
	sheep, wolves species

	grid  *spatial.Grid[Position] // of the sheep
	eaten *spatial.Column[bool]
}

// newModel registers every type, as a world needs before it loads a file.
func newModel(w *ecs.World) *model {
	m := &model{pos: ecs.ComponentOf[Position](w), energy: ecs.ComponentOf[Energy](w), grass: ecs.ComponentOf[Grass](w), setup: ecs.ResourceOf[Setup](w)}
	sheep, wolf := ecs.ComponentOf[Sheep](w), ecs.ComponentOf[Wolf](w)
	m.meadow = w.Query(m.pos, m.grass)
	m.sheep = species{tag: sheep.With(Sheep{}), all: w.Query(m.pos, m.energy, sheep), gain: 5, least: 1, fertility: 0.4}
	m.wolves = species{tag: wolf.With(Wolf{}), all: w.Query(m.pos, m.energy, wolf), gain: 13, least: 0, fertility: 0.2}
	return m
}

func (m *model) populate(w *ecs.World, sheep int, seed uint64) error {
	side := int(math.Sqrt(10 * float64(sheep)))
	*m.setup.Get() = Setup{seed, float32(side)}
	dice, next := simd.NewDice(seed, 0), 0
	place, energy, grass := dice.Named("place"), dice.Named("energy"), dice.Named("grass")
	square := func(i int) Position { return Position{float32(i % side), float32(i / side)} }
	animals := func(kind *species) func(ecs.Chunk) {
		return func(c ecs.Chunk) {
			for i, e := range c.Entities() {
				m.pos.Write(c)[i] = square(place.IntN(uint64(e), side*side))
				m.energy.Write(c)[i] = 1 + Energy(energy.Float64(uint64(e))*float64(2*kind.gain-1))
			}
		}
	}
	if err := w.Archetype(m.pos, m.grass).SpawnN(side*side, func(c ecs.Chunk) {
		for i, e := range c.Entities() {
			m.pos.Write(c)[i], next = square(next), next+1
			// Half of the grass is grown.
			m.grass.Write(c)[i].Countdown = int32(max(0, regrowth-grass.IntN(uint64(e), 2*regrowth)))
		}
	}); err != nil {
		return err
	}
	return errors.Join(
		w.Archetype(m.pos, m.energy, ecs.ComponentOf[Sheep](w)).SpawnN(sheep, animals(&m.sheep)),
		w.Archetype(m.pos, m.energy, ecs.ComponentOf[Wolf](w)).SpawnN(sheep/2, animals(&m.wolves)))
}

// addSystems declares no access, so each system sees the commands of the one before.
func (m *model) addSystems(w *ecs.World) error {
	return errors.Join(
		w.AddSystemFunc("sheep walk", func(s ecs.Step) { m.walk(s, &m.sheep) }),
		w.AddSystemFunc("graze", m.graze),
		w.AddSystemFunc("sheep breed", func(s ecs.Step) { m.breed(s, &m.sheep) }),
		w.AddSystemFunc("wolves walk", func(s ecs.Step) { m.walk(s, &m.wolves) }),
		w.AddSystem("hunt", hunt{m}),
		w.AddSystemFunc("wolves breed", func(s ecs.Step) { m.breed(s, &m.wolves) }))
}

func (m *model) dice(s ecs.Step, name string) simd.Dice {
	return simd.NewDice(m.setup.Value().Seed, s.Number).Named(name)
}

var moves = [8]Position{{-1, -1}, {0, -1}, {1, -1}, {-1, 0}, {1, 0}, {-1, 1}, {0, 1}, {1, 1}}

func (m *model) walk(s ecs.Step, kind *species) {
	dice, side := m.dice(s, "walk"), m.setup.Value().Side
	kind.all.Parallel(func(c ecs.Chunk) {
		pos := m.pos.Write(c)
		for i, e := range c.Entities() {
			move := moves[dice.IntN(uint64(e), len(moves))]
			pos[i] = Position{pos[i].X + move.X, pos[i].Y + move.Y}
		}
		simd.Wrap(pos, Position{}, Position{side, side})
		simd.AddConst(m.energy.Write(c), -1)
	})
}

// graze feeds a sheep on each square of grown grass, and lets the grass grow.
func (m *model) graze(s ecs.Step) {
	if err := m.grid.Rebuild(); err != nil {
		s.Fail(err)
		return
	}
	dice, sheep := m.dice(s, "grazer"), m.grid.Entities()
	for e, row := range ecs.Rows2(m.meadow, m.pos.ReadOnly(), m.grass) {
		p, grass := row.Get()
		if grass.Countdown == 0 {
			if start, end := m.grid.InCell(*p); start < end {
				*m.energy.Get(sheep[start+dice.IntN(uint64(e), end-start)]) += m.sheep.gain
				grass.Countdown = regrowth
			}
		}
		grass.Countdown = max(0, grass.Countdown-1)
	}
}

// breed ends the starving, and splits the energy of a parent with its young.
func (m *model) breed(s ecs.Step, kind *species) {
	dice := m.dice(s, "birth")
	kind.all.ParallelCommands(s.Commands, func(c ecs.Chunk, cmd *ecs.Commands) {
		pos, energy := m.pos.Read(c), m.energy.Write(c)
		for i, e := range c.Entities() {
			if energy[i] < kind.least {
				cmd.Despawn(e)
			} else if dice.Bernoulli(uint64(e), kind.fertility) {
				energy[i] /= 2
				cmd.Spawn(m.pos.With(pos[i]), m.energy.With(energy[i]), kind.tag)
			}
		}
	})
}

// hunt is the system that feeds the wolves. It owns the grid.
type hunt struct{ *model }

func (h hunt) Init(*ecs.World) (err error) {
	side := h.setup.Value().Side
	h.grid, err = spatial.New(h.sheep.all, h.pos, spatial.Config[Position]{Max: Position{side, side}, CellSize: 1, Periodic: true})
	if err == nil {
		h.eaten, err = spatial.NewColumn[bool](h.grid)
	}
	return err
}

func (h hunt) Teardown(*ecs.World) { h.grid.Close() }

func (h hunt) Update(s ecs.Step) {
	if err := h.grid.Rebuild(); err != nil {
		s.Fail(err)
		return
	}
	sheep, eaten := h.grid.Entities(), h.eaten.Values()
	clear(eaten)
	for _, row := range ecs.Rows2(h.wolves.all, h.pos.ReadOnly(), h.energy) {
		p, energy := row.Get()
		for i := range h.grid.InBox(Position{p.X - 1, p.Y - 1}, Position{p.X + 1, p.Y + 1}) {
			if !eaten[i] {
				eaten[i] = true
				*energy += h.wolves.gain
				s.Commands.Despawn(sheep[i])
				break
			}
		}
	}
}

// Chemotaxis runs swimming particles in a periodic space, one to each unit of area. They repel and
// align with their neighbours, and climb the slope of a chemical that they give off, which spreads
// and fades. So they gather into streams and clumps. The rules are in rules.go.
package main

import (
	"errors"
	"math"

	"github.com/basalt/basalt/docs/examples/internal/demo"
	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/spatial"
	"github.com/basalt/basalt/simd"
)

var program = demo.Program{Name: "chemotaxis", N: 200_000, Steps: 300, DT: dt, Build: build}

func main() { program.Main() }

type model struct {
	pos       ecs.Component[Position]
	heading   ecs.Component[Heading]
	crowd     ecs.Component[Crowd]
	chemical  ecs.Field[Chemical]
	particles *ecs.Query
	side      float32
	seed      uint64
}

func build(w *ecs.World, n int, seed uint64) (func(*demo.Canvas), error) {
	m := &model{pos: ecs.ComponentOf[Position](w), heading: ecs.ComponentOf[Heading](w), crowd: ecs.ComponentOf[Crowd](w), seed: seed}
	m.particles, m.side = w.Query(m.pos, m.heading, m.crowd), float32(max(math.Sqrt(float64(n)), 4*cutoff))
	m.chemical = ecs.FieldOf[Chemical](w, ecs.Space{X: cells, Y: cells, CellSize: float64(m.side) / cells, Periodic: true})
	return m.draw, errors.Join(
		w.Archetype(m.pos, m.heading, m.crowd).SpawnN(n, m.scatter),
		w.AddSystem("meet", &neighbours{model: m}),
		w.AddSystemFunc("turn", m.turn),
		w.AddSystemFunc("secrete", m.secrete),
		w.AddSystemFunc("swim", m.swim))
}

func (m *model) scatter(c ecs.Chunk) {
	dice, pos, heading := simd.NewDice(m.seed, 0), m.pos.Write(c), m.heading.Write(c)
	x, y, angle := dice.Named("x"), dice.Named("y"), dice.Named("angle")
	for i, e := range c.Entities() {
		pos[i] = Position{x.Float32(uint64(e)) * m.side, y.Float32(uint64(e)) * m.side}
		heading[i].Y, heading[i].X = simd.SinCosOf(angle.Float32(uint64(e)) * (2 * math.Pi))
	}
}

// neighbours is the system that fills in Crowd. Its grid and columns are scratch space.
type neighbours struct {
	*model
	grid     *spatial.Grid[Position]
	headings *spatial.Column[Heading]
	crowds   *spatial.Column[Crowd]
}

func (n *neighbours) Init(*ecs.World) (err error) {
	n.grid, err = spatial.New(n.particles, n.pos, spatial.Config[Position]{Max: Position{n.side, n.side}, CellSize: cutoff, Periodic: true})
	if err == nil {
		n.headings, err = spatial.NewColumn[Heading](n.grid)
	}
	if err == nil {
		n.crowds, err = spatial.NewColumn[Crowd](n.grid)
	}
	return err
}

func (n *neighbours) Teardown(*ecs.World) { n.grid.Close() }

func (n *neighbours) Update(s ecs.Step) {
	if s.Number%32 == 0 {
		s.Fail(n.grid.SortRows())
	}
	if err := n.grid.Rebuild(); err != nil {
		s.Fail(err)
		return
	}
	headings := n.headings.Gather(n.heading)
	spatial.SumPairs(n.grid, cutoff, n.crowds, func(pairs []spatial.Pair[Position], toA, toB []Crowd) {
		Meet(pairs, toA, toB, headings)
	})
	n.crowds.Scatter(n.crowd)
}

func (m *model) turn(s ecs.Step) {
	dice := simd.NewDice(m.seed, s.Number)
	m.particles.Parallel(func(c ecs.Chunk) {
		var level [ecs.MaxChunkLen]Chemical
		var slope [ecs.MaxChunkLen]Vec
		ecs.SampleField(level[:], m.chemical, m.pos.Read(c))
		ecs.SampleGradient(slope[:], m.chemical, m.pos.Read(c))
		Turn(m.heading.Write(c), m.crowd.Read(c), level[:], slope[:], c.Entities(), m.side/cells, dice.Named("jolt x"), dice.Named("jolt y"))
	})
}

func (m *model) secrete(s ecs.Step) {
	ecs.Deposit(m.chemical, m.particles, m.pos, func(_ ecs.Chunk, amounts []Chemical) { simd.Fill(amounts, dt) })
	s.Fail(m.chemical.Diffuse(spread, fadeOut))
}

func (m *model) swim(ecs.Step) {
	m.particles.Parallel(func(c ecs.Chunk) {
		Swim(m.pos.Write(c), m.heading.Read(c), m.crowd.Read(c))
		simd.Wrap(m.pos.Write(c), Position{}, Position{m.side, m.side})
	})
}

// draw shows a corner of the space, with the particles in the strongest chemical in orange.
func (m *model) draw(canvas *demo.Canvas) {
	view, strong := float64(min(m.side, 120)), simd.Max(m.chemical.Read())/2
	var level [ecs.MaxChunkLen]Chemical
	for c := range m.particles.Chunks() {
		ecs.SampleField(level[:], m.chemical, m.pos.Read(c))
		for i, p := range m.pos.Read(c) {
			hue := demo.Blue
			if level[i] > strong {
				hue = demo.Orange
			}
			canvas.Dot(float64(p.X)/view, float64(p.Y)/view, 0, hue)
		}
	}
}

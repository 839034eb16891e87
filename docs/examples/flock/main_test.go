package main

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/docs/examples/flock/birds"
	"github.com/basalt/basalt/docs/examples/internal/demotest"
	"github.com/basalt/basalt/ecs"
)

func TestProgram(t *testing.T) {
	demotest.Check(t, program, "e4ac15e948ac57ce", "-n", "10000", "-steps", "10")
	demotest.RollsBack(t, program, 500, 33)
}

type (
	Position = birds.Position
	Velocity = birds.Velocity
)

const sight, separation, cohere, separate, match = birds.Sight, birds.Separation, birds.Cohere, birds.Separate, birds.Match

type bird struct {
	pos Position
	vel Velocity
}

func birdsOf(w *ecs.World) (birds []bird) {
	pos, vel := ecs.ComponentOf[Position](w), ecs.ComponentOf[Velocity](w)
	birds = make([]bird, w.Len())
	for e, row := range ecs.Rows2(w.Query(pos, vel), pos, vel) {
		p, v := row.Get()
		birds[uint32(e)-1] = bird{*p, *v}
	}
	return birds
}

type pull struct{ x, y, neighbours float64 }

func (p *pull) add(x, y float64, heading Velocity) {
	*p = pull{p.x + (x + heading.X*match), p.y + (y + heading.Y*match), p.neighbours + 1}
}

// plain is the model in slices. It sorts the birds into cells in each step, and
// reads three cells of a row as one run.
type plain struct {
	birds, sorted  []bird
	pulls          []pull
	starts, places []int32
	side           float64
	cells          int
}

func newPlain(all []bird) *plain {
	n := len(all)
	cells := int(birds.SideFor(n) / sight)
	return &plain{all, make([]bird, n), make([]pull, n), make([]int32, cells*cells+2), make([]int32, n), birds.SideFor(n), cells}
}

func (m *plain) cell(x float64) int { return min(int(x*(float64(m.cells)/m.side)), m.cells-1) }

func (m *plain) sort() {
	starts, places, sorted := m.starts, m.places, m.sorted
	clear(starts)
	for i := range m.birds {
		p := &m.birds[i].pos
		places[i] = int32(m.cell(p.Y)*m.cells + m.cell(p.X))
		starts[places[i]+2]++
	}
	var sum int32
	for c, count := range starts {
		sum += count
		starts[c] = sum
	}
	for i, c := range places {
		places[i] = starts[c+1]
		starts[c+1]++
	}
	for i, place := range places {
		sorted[place] = m.birds[i]
	}
}

func (m *plain) wrap(cell int) (int, float64) {
	if cell < 0 {
		return cell + m.cells, -m.side
	} else if cell >= m.cells {
		return cell - m.cells, m.side
	}
	return cell, 0
}

// look adds to bird a the pull of the others from start up to end, as seen from (x, y).
func (m *plain) look(a int, start, end int32, x, y float64) {
	sum, others := m.pulls[a], m.sorted[start:end]
	for i := range others {
		b := &others[i]
		dx, dy := b.pos.X-x, b.pos.Y-y
		if d := dx*dx + dy*dy; d <= sight*sight && int(start)+i != a {
			k := cohere
			if d < separation*separation {
				k -= separate
			}
			sum = pull{sum.x + (dx*k + b.vel.X*match), sum.y + (dy*k + b.vel.Y*match), sum.neighbours + 1}
		}
	}
	m.pulls[a] = sum
}

// meet is look for both birds of each pair.
func (m *plain) meet(a int, start, end int32, x, y float64) {
	sum, vel, others, pulls := m.pulls[a], m.sorted[a].vel, m.sorted[start:end], m.pulls[start:end]
	for i := range others {
		b := &others[i]
		dx, dy := b.pos.X-x, b.pos.Y-y
		if d := dx*dx + dy*dy; d <= sight*sight {
			k := cohere
			if d < separation*separation {
				k -= separate
			}
			sum = pull{sum.x + (dx*k + b.vel.X*match), sum.y + (dy*k + b.vel.Y*match), sum.neighbours + 1}
			pulls[i].add(-dx*k, -dy*k, vel)
		}
	}
	m.pulls[a] = sum
}

// step has each bird look at the nine cells around it.
func (m *plain) step() {
	m.sort()
	clear(m.pulls)
	for a := range m.sorted {
		p := m.sorted[a].pos
		cx, cy := m.cell(p.X), m.cell(p.Y)
		for y := cy - 1; y <= cy+1; y++ {
			y, shift := m.wrap(y)
			row := m.starts[y*m.cells:]
			m.look(a, row[max(cx-1, 0)], row[min(cx+2, m.cells)], p.X, p.Y-shift)
			if cx == 0 {
				m.look(a, row[m.cells-1], row[m.cells], p.X+m.side, p.Y-shift)
			} else if cx == m.cells-1 {
				m.look(a, row[0], row[1], p.X-m.side, p.Y-shift)
			}
		}
	}
	m.move()
}

// stepPairs has each bird look only forwards, and so meets each pair once.
func (m *plain) stepPairs() {
	m.sort()
	clear(m.pulls)
	for a := range m.sorted {
		p := m.sorted[a].pos
		cx, cy := m.cell(p.X), m.cell(p.Y)
		y, shift := m.wrap(cy + 1)
		row, next, end := m.starts[cy*m.cells:], m.starts[y*m.cells:], min(cx+2, m.cells)
		m.meet(a, int32(a+1), row[end], p.X, p.Y)
		m.meet(a, next[max(cx-1, 0)], next[end], p.X, p.Y-shift)
		if cx == 0 {
			m.meet(a, next[m.cells-1], next[m.cells], p.X+m.side, p.Y-shift)
		} else if cx == m.cells-1 {
			m.meet(a, row[0], row[1], p.X-m.side, p.Y)
			m.meet(a, next[0], next[1], p.X-m.side, p.Y-shift)
		}
	}
	m.move()
}

func (m *plain) move() {
	inside := func(x float64) float64 {
		if x < 0 {
			return x + m.side
		} else if x >= m.side {
			return x - m.side
		}
		return x
	}
	for i, place := range m.places {
		b, p := &m.birds[i], &m.pulls[place]
		// Scaling the velocity, not the pull, gives the same direction without a division.
		n := max(p.neighbours, 1)
		x, y := b.vel.X*n+p.x, b.vel.Y*n+p.y
		scale := 1 / math.Sqrt(x*x+y*y)
		b.vel = Velocity{X: x * scale, Y: y * scale}
		b.pos = Position{X: inside(b.pos.X + b.vel.X), Y: inside(b.pos.Y + b.vel.Y)}
	}
}

func TestAgreesWithPlainSlices(t *testing.T) {
	w := demotest.World(t, program, 1000)
	each, pairs := newPlain(birdsOf(w)), newPlain(birdsOf(w))
	for range 20 {
		demotest.Step(program, w)
		each.step()
		pairs.stepPairs()
	}
	for i, got := range birdsOf(w) {
		for _, want := range []bird{each.birds[i], pairs.birds[i]} {
			require.InDeltaSlice(t, []float64{want.pos.X, want.pos.Y, want.vel.X, want.vel.Y}, []float64{got.pos.X, got.pos.Y, got.vel.X, got.vel.Y}, 1e-9)
		}
	}
}

// BenchmarkFlock times the model's first 100 steps as one operation, because a
// step gets dearer as flocks form.
func BenchmarkFlock(b *testing.B) {
	for _, n := range []int{100_000, 1_000_000} {
		for _, impl := range []string{"basalt", "plain", "plain-pairs"} {
			b.Run(fmt.Sprintf("n=%d/impl=%s", n, impl), func(b *testing.B) {
				for b.Loop() {
					b.StopTimer()
					step := stepper(b, impl, n)
					b.StartTimer()
					for range 100 {
						step()
					}
				}
			})
		}
	}
}

func stepper(tb testing.TB, impl string, n int) func() {
	w := demotest.World(tb, program, n)
	switch impl {
	case "plain":
		return newPlain(birdsOf(w)).step
	case "plain-pairs":
		return newPlain(birdsOf(w)).stepPairs
	}
	return func() { demotest.Step(program, w) }
}

package main

import (
	"errors"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/simd"
)

type (
	Health struct {
		State State
		Days  uint8 // left in the state, if it is Exposed or Infectious
	}
	State uint8
	Age   float32
	Tally [4]int64 // by State

	// Relations.
	LivesIn struct{}
	WorksAt struct{}
	Knows   struct{}

	// Events.
	Exposure struct{ Who ecs.Entity }
	Birth    struct{ Mother ecs.Entity }
)

const (
	Susceptible State = iota
	Exposed
	Infectious
	Recovered
)

const usualBeta = 0.25

type model struct {
	*ecs.World
	health    ecs.Component[Health]
	age       ecs.Component[Age]
	livesIn   ecs.Relation[LivesIn]
	worksAt   ecs.Relation[WorksAt]
	knows     ecs.Relation[Knows]
	exposures ecs.Events[Exposure]
	births    ecs.Events[Birth]
	tally     ecs.Resource[Tally]
	people    *ecs.Query
	seed      uint64
	beta      float64 // how catching the disease is
}

func newModel(w *ecs.World, seed uint64, beta float64) (*model, error) {
	m := &model{
		World: w, seed: seed, beta: beta, health: ecs.ComponentOf[Health](w), age: ecs.ComponentOf[Age](w), tally: ecs.ResourceOf[Tally](w),
		livesIn:   ecs.RelationOf[LivesIn](w, ecs.OneTarget()),
		worksAt:   ecs.RelationOf[WorksAt](w, ecs.OneTarget()),
		knows:     ecs.RelationOf[Knows](w, ecs.Symmetric()),
		exposures: ecs.EventsOf[Exposure](w), births: ecs.EventsOf[Birth](w),
	}
	m.people = w.Query(m.health, m.age)
	return m, errors.Join(
		w.AddSystemFunc("spread", m.spread),
		w.AddSystemFunc("infect", m.infect),
		w.AddSystemFunc("progress", m.progress),
		w.AddSystemFunc("age", m.grow),
		w.AddSystemFunc("bear", m.bear),
		w.AddSystemFunc("count", m.count))
}

func (m *model) dice(name string) simd.Dice { return simd.NewDice(m.seed, m.Steps()).Named(name) }

// spread has each infectious person expose some of their household, workplace and acquaintances.
func (m *model) spread(s ecs.Step) {
	met, home, work := m.dice("met"), m.dice("home"), m.dice("work")
	beta := m.beta
	atHome := 1 - simd.ExpOf(-beta*0.5)
	m.people.ParallelCommands(s.Commands, func(c ecs.Chunk, cmd *ecs.Commands) {
		expose := func(who ecs.Entity) { m.exposures.Send(cmd, Exposure{who}) }
		for i, h := range m.health.Read(c) {
			if h.State != Infectious {
				continue
			}
			e := c.Entities()[i]
			for other := range m.knows.From(e) {
				if met.Bernoulli(meeting(e, other), beta*0.1) {
					expose(other)
				}
			}
			for other := range m.livesIn.To(m.livesIn.Target(e)) {
				if home.Bernoulli(meeting(e, other), atHome) {
					expose(other)
				}
			}
			// However large the workplace, beta colleagues are met in a day, in the mean.
			for n := range uint64(work.Poisson(uint64(e), beta)) {
				expose(m.worksAt.PickSource(m.worksAt.Target(e), work.Draw(n), uint64(e)))
			}
		}
	})
}

// meeting is an id for the dice.
func meeting(a, b ecs.Entity) uint64 { return uint64(a)<<32 ^ uint64(b) }

func (m *model) infect(ecs.Step) {
	latency := m.dice("latency")
	for _, x := range m.exposures.Read() {
		if h := m.health.Get(x.Who); h != nil && h.State == Susceptible {
			*h = Health{Exposed, 1 + days(latency.LogNormal(uint64(x.Who), 1.2, 0.4))} // today's progress takes the 1
		}
	}
}

func days(x float64) uint8 { return uint8(min(max(x, 1), 200)) }

func (m *model) progress(s ecs.Step) {
	illness, fatal := m.dice("illness"), m.dice("fatal")
	m.people.ParallelCommands(s.Commands, func(c ecs.Chunk, cmd *ecs.Commands) {
		health, age := m.health.Write(c), m.age.Read(c)
		var due [ecs.MaxChunkLen]bool
		var buffer [ecs.MaxChunkLen / 64]uint64
		CountDown(due[:], health)
		for i := range simd.MaskOf(buffer[:], due[:c.Len()]).Rows() {
			if e := c.Entities()[i]; health[i].State == Exposed {
				health[i] = Health{Infectious, days(2 * illness.Gamma(uint64(e), 3))}
			} else if health[i].State = Recovered; fatal.Bernoulli(uint64(e), float64(age[i])*2e-4) {
				cmd.Despawn(e)
			}
		}
	})
}

func (m *model) grow(s ecs.Step) {
	luck := m.dice("luck")
	m.people.ParallelCommands(s.Commands, func(c ecs.Chunk, cmd *ecs.Commands) {
		var dies, bears [ecs.MaxChunkLen]bool
		var buffer [ecs.MaxChunkLen / 64]uint64
		GrowOlder(dies[:], bears[:], m.age.Write(c), c.Entities(), luck)
		for i := range simd.MaskOf(buffer[:], dies[:c.Len()]).Rows() {
			cmd.Despawn(c.Entities()[i])
		}
		for i := range simd.MaskOf(buffer[:], bears[:c.Len()]).Rows() {
			m.births.Send(cmd, Birth{c.Entities()[i]})
		}
	})
}

func (m *model) bear(ecs.Step) {
	friends := m.dice("friends")
	for _, b := range m.births.Read() {
		baby := m.Spawn(m.health.With(Health{}), m.age.With(0))
		m.livesIn.Link(baby, m.livesIn.Target(b.Mother), LivesIn{})
		m.knows.Link(baby, b.Mother, Knows{})
		for n := range uint64(4) {
			if friend := m.people.Pick(friends.Draw(n), uint64(baby)); friend != baby {
				m.knows.Link(baby, friend, Knows{})
			}
		}
	}
}

func (m *model) count(ecs.Step) {
	var t Tally
	for c := range m.people.Chunks() {
		exposed, infectious, recovered := Count(m.health.Read(c))
		for state, n := range [...]int32{int32(c.Len()) - exposed - infectious - recovered, exposed, infectious, recovered} {
			t[state] += int64(n)
		}
	}
	*m.tally.Get() = t
}

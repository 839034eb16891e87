package main

import "github.com/basalt/basalt/ecs"

// populate makes households of one to four, a workplace for each thirty people, and five
// acquaintances for each person, which makes ten in the mean.
func (m *model) populate(n int) error {
	people, workplaces := make([]ecs.Entity, 0, n), make([]ecs.Entity, n/30+1)
	age, ill := m.dice("age"), m.dice("ill")
	if err := m.Archetype(m.health, m.age).SpawnN(n, func(c ecs.Chunk) {
		for i, e := range c.Entities() {
			if m.age.Write(c)[i] = Age(85 * age.Float32(uint64(e))); ill.Bernoulli(uint64(e), 2e-4) {
				m.health.Write(c)[i] = Health{Infectious, 5}
			}
		}
		people = append(people, c.Entities()...)
	}); err != nil {
		return err
	}
	for i := range workplaces {
		workplaces[i] = m.Spawn()
	}

	household, job, friend := m.dice("household"), m.dice("job"), m.dice("friend")
	var home ecs.Entity
	room := 0
	for _, e := range people {
		if room == 0 {
			home, room = m.Spawn(), 1+household.IntN(uint64(e), 4)
		}
		room--
		m.livesIn.Link(e, home, LivesIn{})
		if age := *m.age.Get(e); age >= 18 && age < 65 {
			m.worksAt.Link(e, workplaces[job.IntN(uint64(e), len(workplaces))], WorksAt{})
		}
	}

	from, to := make([]ecs.Entity, 0, 5*n), make([]ecs.Entity, 0, 5*n)
	for i := range 5 * n {
		if a, b := people[i/5], people[friend.IntN(uint64(i), n)]; a != b {
			from, to = append(from, a), append(to, b)
		}
	}
	_, err := m.knows.LinkPairs(from, to, nil)
	m.count(ecs.Step{})
	return err
}

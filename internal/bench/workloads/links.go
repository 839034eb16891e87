package workloads

import (
	"math/rand/v2"
	"runtime"
	"slices"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/bench/timing"
)

// In these workloads each entity links to five others at random.

const linksEach = 5

type contact struct{}

func randomPairs(entities []ecs.Entity) (sources, targets []ecs.Entity) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, e := range entities {
		for range linksEach {
			sources, targets = append(sources, e), append(targets, entities[r.IntN(len(entities))])
		}
	}
	return sources, targets
}

// network is links as a program would keep them by hand, by entity index.
type network struct{ from, to [][]ecs.Entity }

func newNetwork(n int, sources, targets []ecs.Entity) network {
	net := network{make([][]ecs.Entity, n+1), make([][]ecs.Entity, n+1)}
	for i, a := range sources {
		if b := targets[i]; !slices.Contains(net.from[uint32(a)], b) {
			net.from[uint32(a)], net.to[uint32(b)] = append(net.from[uint32(a)], b), append(net.to[uint32(b)], a)
		}
	}
	return net
}

func buildSlices(n int) timing.Trial {
	s := newScene()
	sources, targets := randomPairs(s.spawn(n, s.pos))
	return s.trial(func() { Sink = float64(len(newNetwork(n, sources, targets).to[1])) }, runtime.GC)
}

func linkEach(links ecs.Relation[contact], sources, targets []ecs.Entity) {
	for i, a := range sources {
		links.Link(a, targets[i], contact{})
	}
}

func buildLinks(bulk bool) func(int) timing.Trial {
	return func(n int) timing.Trial {
		s := newScene()
		links, entities := ecs.RelationOf[contact](s.World), s.spawn(n, s.pos)
		sources, targets := randomPairs(entities)
		return s.trial(func() {
			if !bulk {
				linkEach(links, sources, targets)
				return
			}
			_, err := links.LinkPairs(sources, targets, nil)
			check(err)
		}, func() {
			links.UnlinkFrom(entities...)
			s.Shrink()
		})
	}
}

func walkSlices(from bool) func(int) timing.Trial {
	return func(n int) timing.Trial {
		s := newScene()
		entities := s.spawn(n, s.pos)
		sources, targets := randomPairs(entities)
		lists := newNetwork(n, sources, targets).to
		if from {
			lists = newNetwork(n, sources, targets).from
		}
		return s.trial(func() { Sink = float64(sumSlices(lists, entities)) }, nil)
	}
}

//go:noinline
func sumSlices(lists [][]ecs.Entity, entities []ecs.Entity) (sum ecs.Entity) {
	for _, e := range entities {
		for _, other := range lists[uint32(e)] {
			sum += other
		}
	}
	return sum
}

func walkLinks(from bool) func(int) timing.Trial {
	return func(n int) timing.Trial {
		s := newScene()
		links, entities := ecs.RelationOf[contact](s.World), s.spawn(n, s.pos)
		sources, targets := randomPairs(entities)
		linkEach(links, sources, targets)
		sum := sumSources
		if from {
			sum = sumTargets
		}
		return s.trial(func() { Sink = float64(sum(links, entities)) }, nil)
	}
}

//go:noinline
func sumTargets(links ecs.Relation[contact], entities []ecs.Entity) (sum ecs.Entity) {
	for _, e := range entities {
		for other := range links.From(e) {
			sum += other
		}
	}
	return sum
}

//go:noinline
func sumSources(links ecs.Relation[contact], entities []ecs.Entity) (sum ecs.Entity) {
	for _, e := range entities {
		for other := range links.To(e) {
			sum += other
		}
	}
	return sum
}

// hubStep is one kind of call for each of some pairs, and what comes before each run of them.
type hubStep func(links ecs.Relation[contact], sources, targets []ecs.Entity) (run, prepare func())

func hubLink(links ecs.Relation[contact], sources, targets []ecs.Entity) (run, prepare func()) {
	prepare, run = hubUnlink(links, sources, targets)
	return run, prepare
}

func hubUnlink(links ecs.Relation[contact], sources, targets []ecs.Entity) (run, prepare func()) {
	return func() {
		for i, a := range sources {
			links.Unlink(a, targets[i])
		}
	}, func() { linkEach(links, sources, targets) }
}

func hubValue(links ecs.Relation[contact], sources, targets []ecs.Entity) (run, prepare func()) {
	return func() {
		for i, a := range sources {
			if _, ok := links.Value(a, targets[i]); ok {
				Sink++
			}
		}
	}, nil
}

// hubForms make n calls at random among a million entities that have five links each, that all
// link to one, and that one links to.
func hubForms(step hubStep) (forms []Form) {
	for _, name := range []string{"usual", "to_hub", "from_hub"} {
		forms = append(forms, Form{name, func(n int) timing.Trial {
			s := newScene()
			links, entities := ecs.RelationOf[contact](s.World), s.spawn(1_000_000, s.pos)
			sources, targets := entities, slices.Repeat(entities[:1], len(entities))
			switch name {
			case "usual":
				sources, targets = randomPairs(entities)
			case "from_hub":
				sources, targets = targets, sources
			}
			linkEach(links, sources, targets)
			var a, b []ecs.Entity
			for _, i := range rand.New(rand.NewPCG(3, 4)).Perm(len(sources))[:n] {
				a, b = append(a, sources[i]), append(b, targets[i])
			}
			return s.trial(step(links, a, b))
		}})
	}
	return forms
}

package workloads

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/basalt/basalt/arena"
	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/bench/timing"
)

// Feature is a workload whose first form is the baseline for the others.
type Feature struct {
	Name  string
	Sizes []int
	Forms []Form
}

// Features lists the workloads that are not held against another library.
var Features = []Feature{
	{"parallel_heavy", []int{1_000_000}, parallel(func(m *Motion) func(ecs.Chunk) { return m.heavy })},
	{"parallel_integrate", []int{100, 1_000, 5_000, 16_000, 100_000, 300_000, 1_000_000, 10_000_000},
		parallel(func(m *Motion) func(ecs.Chunk) { return m.Integrate })},
	{"changed", []int{1_000_000}, []Form{onMotion("full", kernel), onMotion("one_percent", changed)}},
	{"systems", []int{20}, []Form{{"update", systems}}},
	{"command_spawn", []int{16_000}, commands(spawnDirect, spawnQueued, true)},
	{"command_add_remove", []int{16_000}, commands(addRemoveDirect, addRemoveQueued, false)},
	{"command_despawn", []int{16_000}, commands(despawnDirect, despawnQueued, true)},
	{"command_overwrite", []int{16_000}, commands(overwriteDirect, overwriteQueued, false)},
	{"add_remove_watched", []int{16_000, 1_000_000}, []Form{{"unwatched", watchedMoves(false)}, {"watched", watchedMoves(true)}}},
	{"links_build", []int{1_000_000}, []Form{{"slices", buildSlices}, {"relation", buildLinks(false)}, {"link_pairs", buildLinks(true)}}},
	{"links_walk_from", []int{1_000_000}, []Form{{"slices", walkSlices(true)}, {"relation", walkLinks(true)}}},
	{"links_walk_to", []int{1_000_000}, []Form{{"slices", walkSlices(false)}, {"relation", walkLinks(false)}}},
	{"links_hub_link", []int{100_000}, hubForms(hubLink)},
	{"links_hub_value", []int{100_000}, hubForms(hubValue)},
	{"links_hub_unlink", []int{100_000}, hubForms(hubUnlink)},
	{"tree", []int{60_000}, treeForms(false)},
	{"tree_with_churn", []int{60_000}, treeForms(true)},
	{"prefab", []int{1_000}, []Form{instances("by_hand", spawnByHand), instances("one_by_one", spawnEach), instances("bulk", spawnAll)}},
	{"switched", []int{16_000, 1_000_000}, []Form{onMotion("all_rows", kernel), onMotion("masked", switched(true)), onMotion("runs", switched(false))}},
	{"switch_on_off", []int{16_000, 1_000_000}, []Form{onMotion("single", switchOnOff)}},
	{"sort", []int{1_000_000}, []Form{{"slices", sortStructs}, {"rows", sortRows}}},
	{"grid_rebuild", []int{10_000, 120_000, 1_000_000}, inBothOrders(crowd.rebuild)},
	{"grid_force", []int{1_000_000}, inBothOrders(crowd.force)},
	{"grid_nearest", []int{120_000}, searches(crowd.nearest)},
	{"grid_hits", []int{120_000}, searches(crowd.hits)},
	{"record_still", []int{1_000_000}, historyForms(100, false)},
	{"record_astir", []int{1_000_000}, historyForms(1, false)},
	{"rollback_still", []int{1_000_000}, historyForms(100, true)},
	{"rollback_astir", []int{1_000_000}, historyForms(1, true)},
	{"delta", []int{1_000_000}, []Form{deltas("checksum", (*replicated).checksum), deltas("write", (*replicated).write), deltas("apply", (*replicated).apply)}},
	{"snapshot_lists", []int{200_000, 2_000_000}, []Form{listSnapshots("copy"), listSnapshots("snapshot"), listSnapshots("restore")}},
	{"snapshot", []int{100_000, 10_000_000}, []Form{{"copy", plainCopy}, snapshots("snapshot", false), snapshots("restore", true)}},
}

func onMotion(name string, newTrial func(m *Motion) timing.Trial) Form {
	return onWorkers(name, 2, newTrial)
}

func onWorkers(name string, workers int, newTrial func(m *Motion) timing.Trial) Form {
	return Form{name, func(n int) timing.Trial {
		m, err := NewMotion(n, ecs.WithWorkers(workers))
		check(err)
		trial := newTrial(m)
		inner := trial
		trial.Close = func() {
			inner.End()
			check(m.Close())
		}
		return trial
	}}
}

func kernel(m *Motion) timing.Trial { return timing.Trial{Run: m.Kernel} }

func (m *Motion) heavy(c ecs.Chunk) {
	ps := m.Pos.Write(c)
	for i, v := range m.Vel.Read(c) {
		sin, cos := math.Sincos(float64(v.X))
		ps[i] = Position{float32(math.Exp(sin)), float32(math.Atan(cos))}
	}
}

func parallel(bodyOf func(*Motion) func(ecs.Chunk)) []Form {
	return []Form{
		onMotion("serial", func(m *Motion) timing.Trial {
			body := bodyOf(m)
			return timing.Trial{Run: func() {
				for c := range m.Movers.Chunks() {
					body(c)
				}
			}}
		}),
		onMotion("two_workers", func(m *Motion) timing.Trial {
			body := bodyOf(m)
			return timing.Trial{Run: func() { m.Movers.Parallel(body) }}
		}),
	}
}

func (m *Motion) entities(into []ecs.Entity) []ecs.Entity {
	for c := range m.Movers.Chunks() {
		into = append(into, c.Entities()...)
	}
	return into
}

// changed steps only the chunks whose velocities were written: 1%, rounded up.
func changed(m *Motion) timing.Trial {
	entities, watching := m.entities(nil), *m
	watching.Movers = m.Query(m.Pos, ecs.Changed(m.Vel))
	watching.Kernel()
	return timing.Trial{Run: watching.Kernel, Prepare: func() {
		for i := 0; i < len(entities); i += 100 * ecs.MaxChunkLen {
			m.Vel.Get(entities[i]).X = 1
		}
	}}
}

// Churn returns a step that despawns a random 1% and spawns as many.
func (m *Motion) Churn(random *rand.Rand) (step func()) {
	entities := m.entities(nil)
	places := make([]int, len(entities)/100)
	return func() {
		for i := range places {
			for places[i] = random.IntN(len(entities)); !m.Despawn(entities[places[i]]); {
				places[i] = random.IntN(len(entities))
			}
		}
		for _, i := range places {
			entities[i] = m.Spawn(m.Pos.With(Position{}), m.Vel.With(velocityOf(i)))
		}
	}
}

// systems is an update of n systems that do nothing.
func systems(n int) timing.Trial {
	s := newScene()
	for i := range n {
		check(s.AddSystemFunc(strconv.Itoa(i), func(ecs.Step) {}))
	}
	return s.trial(func() { check(s.Update(DT)) }, nil)
}

type change func(m *Motion, entities []ecs.Entity)

// commands compares direct calls with recording and applying the same. refill
// gives each run a world of the first size.
func commands(direct, queued change, refill bool) []Form {
	form := func(name string, run change) Form {
		return onMotion(name, func(m *Motion) timing.Trial {
			entities, movers := m.entities(nil), m.Archetype(m.Pos, m.Vel)
			trial := timing.Trial{Run: func() {
				run(m, entities)
				check(m.Flush())
			}}
			if refill {
				trial.Prepare = func() {
					m.Movers.Despawn()
					check(movers.SpawnN(len(entities), nil))
					entities = m.entities(entities[:0])
				}
			}
			return trial
		})
	}
	return []Form{form("direct", direct), form("queued", queued)}
}

func spawnDirect(m *Motion, entities []ecs.Entity) {
	for range entities {
		m.Spawn(m.Pos.With(Position{}), m.Vel.With(Velocity{}))
	}
}

func spawnQueued(m *Motion, entities []ecs.Entity) {
	cmd := m.Commands()
	for range entities {
		cmd.Spawn(m.Pos.With(Position{}), m.Vel.With(Velocity{}))
	}
}

func addRemoveDirect(m *Motion, entities []ecs.Entity) {
	for _, e := range entities {
		m.Vel.Remove(e)
	}
	overwriteDirect(m, entities)
}

func addRemoveQueued(m *Motion, entities []ecs.Entity) {
	cmd := m.Commands()
	for _, e := range entities {
		cmd.Remove(e, m.Vel)
	}
	overwriteQueued(m, entities)
}

func overwriteDirect(m *Motion, entities []ecs.Entity) {
	for _, e := range entities {
		m.Vel.Set(e, Velocity{1, 2})
	}
}

func overwriteQueued(m *Motion, entities []ecs.Entity) {
	cmd := m.Commands()
	for _, e := range entities {
		cmd.Set(e, m.Vel.With(Velocity{1, 2}))
	}
}

func despawnDirect(m *Motion, entities []ecs.Entity) {
	for _, e := range entities {
		m.Despawn(e)
	}
}

func despawnQueued(m *Motion, entities []ecs.Entity) {
	cmd := m.Commands()
	for _, e := range entities {
		cmd.Despawn(e)
	}
}

// plainCopy copies as many bytes as a world of n has, between arena blocks so that
// both sides have huge pages.
func plainCopy(n int) timing.Trial {
	a := arena.New(0)
	src, err := a.Alloc(32 * n)
	check(err)
	dst, err := a.Alloc(32 * n)
	check(err)
	copy(src, bytes.Repeat([]byte{1}, len(src)))
	return timing.Trial{Run: func() { copy(dst, src) }, Close: func() { check(a.Close()) }}
}

func snapshots(name string, restore bool) Form {
	return onMotion(name, func(m *Motion) timing.Trial {
		s, call := new(ecs.Snapshot), m.Snapshot
		m.Kernel()
		check(m.Snapshot(s))
		if restore {
			call = m.Restore
		}
		return timing.Trial{Run: func() { check(call(s)) }, Close: func() { check(s.Close()) }}
	})
}

// watchedMoves adds and removes a component, with a Changed pass in between or a plain one.
func watchedMoves(watched bool) func(n int) timing.Trial {
	return func(n int) timing.Trial {
		s := newScene()
		entities, q := s.spawn(n, s.pos), s.Query(s.pos)
		if watched {
			q = s.Query(ecs.Changed(s.pos))
		}
		return s.trial(func() {
			for _, e := range entities {
				s.vel.Set(e, velocity{})
			}
			for range q.Chunks() {
			}
			for _, e := range entities {
				s.vel.Remove(e)
			}
		}, nil)
	}
}

// listSnapshots copies a world with a List on every entity, or as many plain bytes.
func listSnapshots(name string) Form {
	return Form{name, func(n int) timing.Trial {
		s, saved := newScene(), new(ecs.Snapshot)
		lists := ecs.ComponentOf[ecs.List[int32]](s.World)
		for range n {
			s.Spawn(s.pos.With(position{1, 1}), lists.With(ecs.NewList[int32](s.World, 1, 2)))
		}
		check(s.Snapshot(saved))
		trial := timing.Trial{Close: func() { check(errors.Join(saved.Close(), s.Close())) }}
		switch name {
		case "copy":
			src := bytes.Repeat([]byte{1}, int(s.Stats().Memory.InUse))
			dst := bytes.Clone(src)
			trial.Run = func() { copy(dst, src) }
		case "snapshot":
			trial.Run = func() { check(s.Snapshot(saved)) }
		default:
			trial.Run = func() { check(s.Restore(saved)) }
		}
		return trial
	}}
}

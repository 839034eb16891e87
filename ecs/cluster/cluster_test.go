package cluster_test

import (
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/cluster"
	"github.com/basalt/basalt/ecs/record"
	"github.com/basalt/basalt/internal/testdir"
)

type (
	spot   struct{ X, Y float64 }
	square = cluster.Tile[spot]
	aim    struct{ At [2]ecs.Entity }
	heavy  struct {
		At   ecs.Entity
		Note *int
	}
)

// strip is four tiles of 10 by 10 in a row.
func strip(setup func(*square) error) cluster.Config[spot] {
	return cluster.Config[spot]{Max: spot{40, 10}, Tiles: [3]int{4, 1}, Reach: 1, Setup: func(t *square) error {
		w := t.World
		ecs.ComponentOf[aim](w)
		ecs.ComponentOf[ecs.List[ecs.Entity]](w)
		ecs.SharedOf[ecs.Entity](w)
		ecs.RelationOf[leash](w)
		if setup == nil {
			return nil
		}
		return setup(t)
	}}
}

func start(t *testing.T, config cluster.Config[spot]) *cluster.Simulation[spot] {
	sim, err := cluster.New(cluster.Process{}, config)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, sim.Close()) })
	return sim
}

func inTile(index int, change func(t *square)) func(*square) error {
	return func(t *square) error {
		if t.Index == index {
			change(t)
		}
		return nil
	}
}

func at(t *square, x float64) ecs.Entity { return t.World.Spawn(t.Position.With(spot{x, 5})) }

func TestWhatWouldCrossTilesIsRefused(t *testing.T) {
	ties := map[string]func(w *ecs.World, a, b ecs.Entity){
		"a link of":    func(w *ecs.World, a, b ecs.Entity) { ecs.RelationOf[leash](w).Link(a, b, leash{}) },
		"test.aim":     func(w *ecs.World, a, b ecs.Entity) { ecs.ComponentOf[aim](w).Set(a, aim{[2]ecs.Entity{0, b}}) },
		"an Entity in": func(w *ecs.World, a, b ecs.Entity) { ecs.SharedOf[ecs.Entity](w).Set(a, b) },
		"List[": func(w *ecs.World, a, b ecs.Entity) {
			ecs.ComponentOf[ecs.List[ecs.Entity]](w).Set(a, ecs.NewList(w, a, b))
		},
	}
	for cause, tie := range ties {
		for _, x := range [][2]float64{{5, 15}, {15, 5}, {15, 35}} {
			sim := start(t, strip(nil))
			assert.ErrorContains(t, sim.Change(inTile(0, func(t *square) { tie(t.World, at(t, x[0]), at(t, x[1])) })), cause)
			assert.ErrorContains(t, sim.Step(1), "would cross tiles")
			assert.Equal(t, 2, sim.Stats().Entities, "nothing is lost")
		}
		sim := start(t, strip(nil))
		require.NoError(t, sim.Change(inTile(0, func(t *square) { tie(t.World, at(t, 33), at(t, 35)) })), "both go to one tile")
		assert.ErrorContains(t, sim.Change(inTile(3, func(t *square) {
			for _, row := range ecs.Rows1(t.World.Query(t.Position), t.Position) {
				if row.Get().X == 35 {
					row.Get().X = 5
				}
			}
		})), cause, "and are still tied there")
	}
	ties["hierarchy"] = func(w *ecs.World, a, b ecs.Entity) { _, _ = w.SetParent(a, b) }
	ties["a hierarchy"] = func(w *ecs.World, a, b ecs.Entity) { _, _ = w.SetParent(b, a) }
	ties["resource"] = func(w *ecs.World, _, b ecs.Entity) { ecs.ResourceOf[aim](w).Get().At[0] = b }
	ties["so it cannot"] = func(w *ecs.World, _, b ecs.Entity) { ecs.ResourceOf[heavy](w).Get().At = b }
	ties["field"] = func(w *ecs.World, _, b ecs.Entity) { ecs.FieldOf[ecs.Entity](w, ecs.Space{X: 2, Y: 1}).Write()[1] = b }
	ties["value holds"] = func(w *ecs.World, a, b ecs.Entity) { ecs.RelationOf[aim](w).Link(a, a, aim{[2]ecs.Entity{b}}) }
	ties["pointers and an Entity"] = func(w *ecs.World, a, b ecs.Entity) { ecs.ManagedOf[heavy](w).Set(a, heavy{At: b}) }
	for cause, tie := range ties {
		sim := start(t, strip(nil))
		require.NoError(t, sim.Change(inTile(1, func(t *square) { at(t, 10.5) })))
		assert.ErrorContains(t, sim.Change(inTile(0, func(t *square) { tie(t.World, at(t, 5), t.World.Query(t.Ghost).Nth(0)) })), cause)
	}
	for cause, change := range map[string]func(t *square){
		"lattice":          func(t *square) { ecs.LatticeOf[leash](t.World, ecs.Space{X: 1, Y: 1}).Place(at(t, 15), ecs.Cell{}) },
		"has no component": func(t *square) { ecs.ComponentOf[mood](t.World).Set(at(t, 15), 1) },
		"Encode":           func(t *square) { ecs.ManagedOf[*int](t.World).Set(at(t, 15), nil) },
		"value holds":      func(t *square) { ecs.RelationOf[aim](t.World).Link(at(t, 15), at(t, 15), aim{}) },
		"behind a pointer": func(t *square) { ecs.ManagedOf[[]aim](t.World).Set(at(t, 15), nil) },
		"by itself":        func(t *square) { _ = t.World.Update(1) },
		"belongs in":       func(t *square) { t.Mirror(t.ID) },
		"cannot carry":     func(t *square) { cluster.MailOf[aim](t) },
	} {
		assert.ErrorContains(t, start(t, strip(nil)).Change(inTile(0, change)), cause)
	}
}

func TestOddPositions(t *testing.T) {
	for _, periodic := range []bool{false, true} {
		config := strip(nil)
		config.Periodic = periodic
		sim := start(t, config)
		require.NoError(t, sim.Change(inTile(1, func(t *square) {
			for _, x := range []float64{math.NaN(), math.Inf(1), -1e-300, 40, 20, math.Nextafter(20, 0), 4e15 + 25} {
				t.Position.SetEnabled(at(t, x), false)
			}
			t.World.Spawn()
		})))
		var counts []int
		for tile := range sim.Tiles() {
			counts = append(counts, tile.World.Query(ecs.Without(tile.Position)).Count())
		}
		assert.Equal(t, map[bool][]int{false: {1, 4, 1, 2}, true: {2, 4, 2, 0}}[periodic], counts)
	}
}

func TestALetterFollowsAnEntityThatAChangeMoves(t *testing.T) {
	var got []int
	sim := start(t, strip(func(t *square) error {
		_, receive := cluster.MailOf[int](t)
		return t.World.AddSystemFunc("read", func(s ecs.Step) {
			for _, d := range receive.Read() {
				if s.World.Alive(d.To) {
					got = append(got, t.Index, d.Value)
				}
			}
		})
	}))
	var id cluster.ID
	require.NoError(t, sim.Change(inTile(0, func(t *square) { id = *t.ID.Get(t.World.Spawn(t.Position.With(spot{X: 15}), t.ID.With(0))) })))
	require.NoError(t, sim.Change(inTile(3, func(t *square) {
		send, _ := cluster.MailOf[int](t)
		send.Send(t.World.Commands(), cluster.Letter[int]{To: id, Value: 7})
	})))
	require.NoError(t, sim.Change(inTile(1, func(t *square) { t.Position.Get(t.Find(id)).X = 25 })))
	require.NoError(t, errors.Join(sim.Step(1), sim.Step(1)))
	require.Equal(t, []int{2, 7}, got)
}

func TestHiddenEntitiesMoveAndHaveGhosts(t *testing.T) {
	config := strip(func(t *square) error { t.Mirror(ecs.ComponentOf[mood](t.World)); return nil })
	config.World = []ecs.Option{ecs.WithHidden[mood]()}
	sim := start(t, config)
	require.NoError(t, errors.Join(sim.Change(inTile(0, func(t *square) {
		e := at(t, 30.5)
		ecs.ComponentOf[mood](t.World).Set(e, 1)
		ecs.ComponentOf[aim](t.World).Set(e, aim{})
	})), sim.Step(1), sim.Step(1)))
	require.Equal(t, []int{0, 0, 1, 1}, sizes(sim))
}

// sizes counts each tile's entities, ghosts too.
func sizes(sim *cluster.Simulation[spot]) (counts []int) {
	for t := range sim.Tiles() {
		counts = append(counts, t.World.Len())
	}
	return counts
}

func TestAChildBeyondAPeriodicEdgeHasNoGhostAtHome(t *testing.T) {
	config := strip(nil)
	config.Periodic = true
	sim := start(t, config)
	require.NoError(t, sim.Change(inTile(0, func(t *square) { _, _ = t.World.SetParent(at(t, -0.1), at(t, 5)) })))
	require.Equal(t, []int{2, 0, 0, 1}, sizes(sim))
}

func TestATypeMayBeBothSharedAndNot(t *testing.T) {
	sim := start(t, strip(func(t *square) error { ecs.ComponentOf[mood](t.World); ecs.SharedOf[mood](t.World); return nil }))
	require.NoError(t, sim.Change(inTile(0, func(t *square) {
		t.World.Spawn(t.Position.With(spot{15, 5}), ecs.ComponentOf[mood](t.World).With(1), ecs.SharedOf[mood](t.World).With(2))
	})))
	require.NoError(t, sim.Change(inTile(1, func(tile *square) {
		moods := ecs.ComponentOf[mood](tile.World)
		assert.Equal(t, mood(1), *moods.Get(tile.World.Query(ecs.SharedOf[mood](tile.World).With(2)).Nth(0)))
	})))
}

func TestASystemsSwitchLastsThroughMovesAndCheckpoints(t *testing.T) {
	testdir.NeedRemoveAll(t)
	dir := testdir.New(t)
	config := strip(func(t *square) error {
		total := ecs.ResourceOf[int](t.World)
		defer t.World.SetSystemEnabled("late", false)
		return errors.Join(t.World.AddSystemFunc("early", func(ecs.Step) { *total.Get() += 100 }), t.World.AddSystemFunc("late", func(ecs.Step) { *total.Get()++ }))
	})
	require.NoError(t, errors.Join(cluster.RunOnSimulated(2, func(p cluster.Process) error {
		sim, err := cluster.New(p, config)
		if err != nil {
			return err
		}
		defer sim.Close()
		err = errors.Join(err, sim.Change(func(t *square) error {
			t.World.SetSystemEnabled("early", false)
			t.World.SetSystemEnabled("late", true)
			return nil
		}), sim.Shuffle(func(tile int) uint64 { return uint64(tile/3) << 20 }), sim.Step(1), sim.Save(dir), sim.Load(dir), sim.Step(1))
		total, failure := cluster.Sum(sim, func(t *square) int { return ecs.ResourceOf[int](t.World).Value() })
		assert.Equal(t, 8, total)
		assert.ErrorContains(t, sim.Change(inTile(1, func(t *square) { t.World.RemoveSystem("late") })), "outside Config.Setup")
		return errors.Join(err, failure)
	})...))
}

func TestAnIndexBuiltInAnObserverKeepsNoEntityThatLeft(t *testing.T) {
	sim := start(t, strip(func(t *square) error { t.Position.OnRemove(func(ecs.Entity, *spot) { t.Find(0) }); return nil }))
	var id cluster.ID
	require.NoError(t, errors.Join(
		sim.Change(inTile(0, func(t *square) { id = *t.ID.Get(t.World.Spawn(t.ID.With(0), t.Position.With(spot{25, 5}))) })),
		sim.Change(inTile(0, func(tile *square) { assert.Zero(t, tile.Find(id)) }))))
}

func TestAnIndexBuiltInSetupFollowsALoad(t *testing.T) {
	testdir.NeedRemoveAll(t)
	sim, dir := start(t, strip(func(t *square) error { t.Find(0); return nil })), testdir.New(t)
	var id cluster.ID
	require.NoError(t, errors.Join(
		sim.Change(inTile(0, func(t *square) { id = *t.ID.Get(t.World.Spawn(t.ID.With(0))) })), sim.Save(dir), sim.Load(dir),
		sim.Change(inTile(0, func(tile *square) { assert.NotZero(t, tile.Find(id)) }))))
}

func TestAFailureInOneProcessReachesAll(t *testing.T) {
	for cause, act := range map[string]func(sim *cluster.Simulation[spot]) error{
		"unexpected EOF":         func(*cluster.Simulation[spot]) error { return io.ErrUnexpectedEOF },
		"panic: in main":         func(*cluster.Simulation[spot]) error { panic("in main") },
		"the end of its program": func(*cluster.Simulation[spot]) error { return nil },
		"another at a sum":       func(sim *cluster.Simulation[spot]) error { _, err := sim.Checksum(); return err },
		"tile 2: panic: in a system": func(sim *cluster.Simulation[spot]) error {
			for t := range sim.Tiles() {
				_ = t.World.AddSystemFunc("bad", func(ecs.Step) { panic("in a system") })
			}
			return sim.Step(1)
		},
	} {
		for _, err := range cluster.RunOnSimulated(4, func(p cluster.Process) error {
			sim, err := cluster.New(p, strip(nil))
			if err != nil {
				return err
			}
			defer sim.Close()
			if p.Rank() == 2 {
				return act(sim)
			}
			for err == nil {
				err = sim.Step(1)
			}
			return err
		}) {
			assert.ErrorContains(t, err, cause)
		}
	}
}

func TestTilesMoveToEvenOutTheWork(t *testing.T) {
	require.NoError(t, errors.Join(cluster.RunOnSimulated(2, func(p cluster.Process) error {
		config := strip(func(t *square) error {
			return t.World.AddSystemFunc("work", func(ecs.Step) { time.Sleep(time.Duration(t.Index/2) * 5 * time.Millisecond) })
		})
		sim, err := cluster.New(p, config)
		if err != nil {
			return err
		}
		defer sim.Close()
		for err == nil && sim.Stats().Tiles != 3-2*p.Rank() {
			if err = sim.Step(1); sim.Steps() > 500 {
				return errors.New("the slow tiles are still together")
			}
		}
		return err
	})...))
}

func TestBadConfigsAreRefused(t *testing.T) {
	field := func(size float64, border int) func(*square) error {
		return func(t *square) error { _, err := cluster.FieldOf[scent](t, size, border); return err }
	}
	for cause, change := range map[string]func(c *cluster.Config[spot]){
		"width of a tile": func(c *cluster.Config[spot]) { c.Reach = 10.5 },
		"at least 1":      func(c *cluster.Config[spot]) { c.Tiles[1] = 0 },
		"at most":         func(c *cluster.Config[spot]) { c.Tiles, c.Reach = [3]int{1 << 11, 1 << 11}, 0 },
		"along z":         func(c *cluster.Config[spot]) { c.Tiles[2] = 2 },
		"must be finite":  func(c *cluster.Config[spot]) { c.Max.Y = math.Inf(1) },
		"too narrow":      func(c *cluster.Config[spot]) { c.Min.X, c.Max.X, c.Reach = 1<<53, 1<<53+2, 0 },
		"Setup is nil":    func(c *cluster.Config[spot]) { c.Setup = nil },
		"Workers":         func(c *cluster.Config[spot]) { c.Workers = -1 },
		"do not fill":     func(c *cluster.Config[spot]) { c.Setup = field(3, 1) },
		"border is 6":     func(c *cluster.Config[spot]) { c.Setup = field(2, 6) },
		"but tile 0 has":  func(c *cluster.Config[spot]) { c.Setup = inTile(2, func(t *square) { cluster.MailOf[int](t) }) },
		"ghost cannot": func(c *cluster.Config[spot]) {
			c.Setup = inTile(2, func(t *square) { t.Mirror(ecs.ComponentOf[aim](t.World)) })
		},
		"holds a pointer,": func(c *cluster.Config[spot]) {
			c.Setup = func(t *square) error { _, err := cluster.FieldOf[aim](t, 1, 1); return err }
		},
	} {
		config := strip(nil)
		change(&config)
		_, err := cluster.New(cluster.Process{}, config)
		assert.ErrorContains(t, err, cause)
	}
	_, err := cluster.New(cluster.Process{}, cluster.Config[[4]float32]{})
	assert.ErrorContains(t, err, "two or three")
	for _, err := range cluster.RunOnSimulated(2, func(p cluster.Process) error {
		config := strip(nil)
		config.Periodic = p.Rank() == 1
		_, err := cluster.New(p, config)
		return err
	}) {
		assert.ErrorContains(t, err, "but the first has")
	}
}

func TestAVersion1CheckpointGoesOnAsItDid(t *testing.T) {
	m := newModel(8)
	sim, err := cluster.New(cluster.Process{}, m.Config)
	require.NoError(t, err)
	defer sim.Close()
	require.NoError(t, errors.Join(sim.Load("testdata/v1"), sim.Step(1), sim.Step(1)))
	sum, err := sim.Checksum()
	require.NoError(t, err)
	require.Equal(t, newModel(8).reference(t)[5], sum)
}

func TestACheckpointIsWholeOrRefused(t *testing.T) {
	testdir.NeedRemoveAll(t)
	sim, dir := start(t, strip(nil)), testdir.New(t)
	require.ErrorIs(t, sim.Load(dir), fs.ErrNotExist)
	require.NoError(t, errors.Join(sim.Change(inTile(0, func(t *square) { at(t, 30) })), sim.Save(dir), sim.Step(1), sim.Save(dir)))
	good := testdir.Files(t, dir)
	require.Len(t, good, 5)

	require.NoError(t, sim.Change(inTile(2, func(t *square) { ecs.ManagedOf[*int](t.World).Set(at(t, 25), nil) })))
	require.ErrorContains(t, sim.Save(dir), "tile 2")
	require.NoError(t, sim.Load(dir), "a Save that failed leaves the last one")
	require.Equal(t, 1, sim.Stats().Entities)

	for cause, damage := range map[string][2]string{
		"another tile": {"basalt-tiles-2/1", good["basalt-tiles-2/0"]},
		"tile 3":       {"basalt-tiles-2/3", good["basalt-tiles-2/3"][:50]},
		"is damaged":   {"cluster.json", ""},
		"version 7":    {"cluster.json", `{"Version": 7}`},
		"of the space": {"cluster.json", strings.Replace(good["cluster.json"], `"Reach":1`, `"Reach":2`, 1)},
	} {
		testdir.Write(t, dir, good)
		testdir.Write(t, dir, map[string]string{damage[0]: damage[1]})
		assert.ErrorContains(t, sim.Load(dir), cause)
	}
	testdir.Write(t, dir, good)
	require.NoError(t, os.Remove(filepath.Join(dir, "basalt-tiles-2/0")))
	err := sim.Load(dir)
	require.ErrorContains(t, err, "is missing")
	require.NotErrorIs(t, err, fs.ErrNotExist, "or a program would start afresh, and save over the rest")
	require.NoError(t, sim.Step(1))

	require.NoError(t, sim.Close())
	_, err = sim.Checksum()
	for _, err := range []error{err, sim.Step(1), sim.Save(dir), sim.Load(dir)} {
		require.ErrorContains(t, err, "closed")
	}
}

func TestATypeWithALifecycleIsNeverCopiedAsBytes(t *testing.T) {
	inits := 0
	define := func(t *square) ecs.Component[mood] {
		ecs.Define(t.World, ecs.Definition[mood]{Init: func(*mood) { inits++ }})
		return ecs.ComponentOf[mood](t.World)
	}
	config := strip(func(t *square) error { define(t); return nil })
	config.Workers = 1
	sim := start(t, config)
	require.NoError(t, sim.Change(inTile(0, func(t *square) { ecs.ComponentOf[mood](t.World).Set(at(t, 35), 7) })))
	require.Zero(t, inits)

	sim = start(t, strip(func(t *square) error {
		t.Mirror(ecs.ComponentOf[mood](t.World))
		define(t)
		return nil
	}))
	require.ErrorContains(t, sim.Step(1), "a ghost cannot have")
}

func TestAStepMayNotUseMoreThanItsBorder(t *testing.T) {
	diffuse := func(times int) func(*square) error {
		return func(t *square) error {
			f, err := cluster.FieldOf[scent](t, 1, 2)
			for i := 1; i < times && err == nil; i++ {
				err = f.Diffuse(0.1, 0)
			}
			return errors.Join(err, f.Stencil(func(ecs.FieldRow[scent]) {}))
		}
	}
	sim := start(t, strip(func(t *square) error { _, err := cluster.FieldOf[scent](t, 1, 2); return err }))
	require.NoError(t, errors.Join(sim.Change(diffuse(2)), sim.Change(diffuse(2))))
	require.ErrorContains(t, sim.Change(diffuse(3)), "needs a border of 3")
}

func TestATableFollowsASimulationThroughALoad(t *testing.T) {
	testdir.NeedRemoveAll(t)
	sim, dir := start(t, strip(nil)), testdir.New(t)
	var count int
	table, err := record.Open(sim, filepath.Join(dir, "table"), record.Config{}, record.Value("count", func() int { return count }))
	require.NoError(t, err)
	for range 3 {
		require.NoError(t, sim.Step(1))
		count, err = cluster.Sum(sim, func(t *square) int { return t.Index })
		require.NoError(t, errors.Join(err, table.Record()))
		if sim.Steps() == 2 {
			require.NoError(t, errors.Join(table.Sync(), sim.Save(dir)))
		}
	}
	require.NoError(t, errors.Join(sim.Load(dir), table.Close()))
	require.Equal(t, "\"step\",\"count\"\n1,6\n2,6\n", testdir.Files(t, dir)["table/0000000001-0000000002.csv"])
}

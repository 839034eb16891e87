package cluster_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/cluster"
	"github.com/basalt/basalt/internal/testdir"
	"github.com/basalt/basalt/simd"
)

// The model has every kind of thing that crosses tiles. After each step, all tiles are compared with what
// must hold for the space as a whole.

type (
	place  struct{ X, Y, Z float32 }
	mood   int32 // mirrored, and switched
	team   uint8 // shared, and mirrored
	papers struct {
		Name  ecs.Text
		Steps ecs.List[uint16]
		Pet   ecs.Entity
	}
	leash struct{ Length uint8 }
	post  struct {
		From cluster.ID
		Step uint64
	}
	mailbag struct{ Got, Order uint64 }
	scent   float32

	tile       = cluster.Tile[place]
	simulation = cluster.Simulation[place]
)

const side, cell = 24, 2

// facts is what a census finds out about an entity or a ghost.
type facts struct {
	id, parent, pet, leashed cluster.ID
	tile                     int
	at                       place
	mood, team               string
	name                     string
	steps                    int
	got                      uint64
}

type model struct {
	cluster.Config[place]
	seed uint64

	mu           sync.Mutex
	own          map[cluster.ID]facts
	ghosts       []facts
	scent        map[ecs.Cell]scent
	boxes        map[int][2]place
	sent, looked map[cluster.ID]int // letters, by addressee
}

func newModel(seed uint64) *model {
	random := rand.New(rand.NewPCG(seed, 1))
	m := &model{seed: seed, sent: map[cluster.ID]int{}}
	tiles := func() int { return 1 + random.IntN(3) }
	m.Config = cluster.Config[place]{
		Min: place{-side / 2, 0, 100}, Max: place{side / 2, side, 100 + side}, Periodic: seed%2 == 0,
		Tiles: [3]int{1 + tiles(), tiles(), tiles()}, Reach: []float64{0, 2, 6}[seed%3], Setup: m.setup, Workers: 1 + int(seed%2),
	}
	return m
}

func (m *model) setup(t *tile) error {
	w := t.World
	ecs.Define(w, ecs.Definition[papers]{Name: "papers"})
	moods, teams, ids, bags := ecs.ComponentOf[mood](w), ecs.SharedOf[team](w), t.ID.ReadOnly(), ecs.ComponentOf[mailbag](w)
	owners, leashes := ecs.ComponentOf[papers](w), ecs.RelationOf[leash](w)
	t.Mirror(moods, teams, t.Position)
	send, receive := cluster.MailOf[post](t)
	field, err := cluster.FieldOf[scent](t, cell, 2)
	all, everywhere := w.Query(ids), w.Query(ids, ecs.Optional(t.Ghost))
	return errors.Join(err, w.AddSystemFunc("live", func(s ecs.Step) {
		dice := simd.NewDice(m.seed, s.Number)
		s.Fail(errors.Join(field.Diffuse(0.1, 0), field.Diffuse(0.05, 0.01)))
		for _, d := range receive.Read() {
			if bag := bags.Get(d.To); bag != nil {
				*bag = mailbag{bag.Got + 1, bag.Order*31 + uint64(d.Value.From)}
			}
		}
		for e := range all.Shuffled(dice) {
			id := uint64(*ids.Get(e))
			draw := func(n uint64) float32 { return dice.Draw(n).Float32(id) - 0.5 }
			if w.Parent(e) == 0 {
				stride := float32(3 + 200*(dice.IntN(id, 10)/9))
				by := place{float32(stride * draw(1)), float32(stride * draw(2)), float32(stride * draw(3))}
				for _, e := range append(slices.Collect(w.Descendants(e)), e) {
					p := t.Position.Get(e)
					*p = place{p.X + by.X, p.Y + by.Y, p.Z + by.Z}
				}
			}
			if own := owners.Get(e); own != nil {
				own.Steps.Append(w, uint16(s.Number))
			}
			moods.SetEnabled(e, (id+s.Number)%3 > 0)
			// Letters go to a neighbour, and to the first entities of some tile, wherever they are now.
			for _, to := range []cluster.ID{*ids.Get(everywhere.Pick(dice, id)), cluster.ID(id%7+1)<<43 | cluster.ID(id%4+1), math.MaxUint64} {
				send.Send(s.Commands, cluster.Letter[post]{To: to, Value: post{cluster.ID(id), s.Number}})
				m.mu.Lock()
				m.sent[to]++
				m.mu.Unlock()
			}
		}
		if e := all.Pick(dice, 1); e != 0 && w.Parent(e) == 0 && (uint64(t.Index)+s.Number)%4 == 0 {
			w.Despawn(e)
		}
		if s.Number%3 == 0 {
			root := w.Spawn(t.Position.With(t.Min), bags.With(mailbag{}), teams.With(team(s.Number)))
			pet := w.Spawn(t.Position.With(t.Max), t.ID.With(5), bags.With(mailbag{}), moods.With(7))
			owners.Set(root, papers{Name: ecs.NewText(w, fmt.Sprint("born in ", t.Index)), Pet: pet})
			_, err := w.SetParent(pet, root)
			leashes.Link(pet, root, leash{3})
			s.Fail(err)
		}
	}))
}

func (m *model) populate(t *tile) error {
	w, dice := t.World, simd.NewDice(m.seed, 99).Draw(uint64(t.Index))
	first := w.Spawn(t.Position.With(t.Min), t.ID.With(0), ecs.ComponentOf[mailbag](w).With(mailbag{}))
	for i := range uint64(dice.IntN(0, 12)) {
		e := w.Clone(first)
		t.Position.Get(e).Y += float32(side * dice.Float32(i))
		if i%2 == 0 {
			ecs.ComponentOf[mood](w).Set(e, mood(i))
		}
		if i%3 == 0 {
			ecs.SharedOf[team](w).Set(e, team(i%2))
		}
	}
	m.eachCell(t, func(global ecs.Cell, v *scent) { *v = scent(global.X*global.Y + global.Z%5) })
	return nil
}

func (m *model) eachCell(t *tile, visit func(global ecs.Cell, v *scent)) {
	f := ecs.FieldOf[scent](t.World, ecs.Space{})
	for i, s := 0, f.Space(); i < s.Len(); i++ {
		c := s.Cell(i)
		p := place{float32(s.Origin[0]) + float32(c.X*cell), float32(s.Origin[1]) + float32(c.Y*cell), float32(s.Origin[2]) + float32(c.Z*cell)}
		if p.X >= t.Min.X && p.X < t.Max.X && p.Y >= t.Min.Y && p.Y < t.Max.Y && p.Z >= t.Min.Z && p.Z < t.Max.Z {
			visit(ecs.Cell{X: int(p.X-m.Min.X) / cell, Y: int(p.Y-m.Min.Y) / cell, Z: int(p.Z-m.Min.Z) / cell}, f.Get(c))
		}
	}
}

// survey adds a tile to the census.
func (m *model) survey(t *tile) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	w := t.World
	idOf := func(e ecs.Entity) cluster.ID { id, _ := t.ID.Value(e); return id }
	for e := range w.Query(ecs.Optional(t.Ghost)).Shuffled(simd.Dice{}) {
		own, _ := ecs.ComponentOf[papers](w).Value(e)
		bag, _ := ecs.ComponentOf[mailbag](w).Value(e)
		moods := ecs.ComponentOf[mood](w)
		value, has := moods.Value(e)
		f := facts{idOf(e), idOf(w.Parent(e)), idOf(own.Pet), idOf(ecs.RelationOf[leash](w).Target(e)), t.Index, *t.Position.ReadOnly().Get(e),
			fmt.Sprint(value, has, moods.Enabled(e)), fmt.Sprint(ecs.SharedOf[team](w).Value(e)), own.Name.Value(w), own.Steps.Len(w), bag.Got}
		if _, twice := m.own[f.id]; t.Ghost.Has(e) && idOf(t.Find(f.id)) == f.id {
			m.ghosts = append(m.ghosts, f)
		} else if twice || t.Find(f.id) != e {
			panic(fmt.Sprintf("%+v is there twice, or cannot be found", f))
		} else {
			m.own[f.id] = f
		}
	}
	m.boxes[t.Index] = [2]place{t.Min, t.Max}
	m.eachCell(t, func(global ecs.Cell, v *scent) { m.scent[global] = *v })
	return 1
}

// distance is the greatest along any axis from a point to a tile, which is negative if the point is inside.
func (m *model) distance(p place, tile int) float64 {
	far, box := math.Inf(-1), m.boxes[tile]
	for _, axis := range [][5]float32{{p.X, box[0].X, box[1].X, m.Min.X, m.Max.X}, {p.Y, box[0].Y, box[1].Y, m.Min.Y, m.Max.Y}, {p.Z, box[0].Z, box[1].Z, m.Min.Z, m.Max.Z}} {
		if m.Periodic || axis[1] != axis[3] {
			far = max(far, float64(axis[1]-axis[0]))
		}
		if m.Periodic || axis[2] != axis[4] {
			far = max(far, float64(axis[0]-axis[2]))
		}
	}
	return far
}

func (m *model) check(t *testing.T, before map[cluster.ID]facts, whole ecs.Field[scent]) {
	seen := map[[2]uint64][]place{}
	for _, g := range m.ghosts {
		original := m.own[g.id]
		require.Equal(t, facts{id: original.id, tile: g.tile, at: g.at, mood: original.mood, team: original.team}, g)
		seen[[2]uint64{uint64(g.id), uint64(g.tile)}] = append(seen[[2]uint64{uint64(g.id), uint64(g.tile)}], g.at)
	}
	for id, f := range m.own {
		if f.parent == 0 {
			require.LessOrEqual(t, m.distance(f.at, f.tile), 0.0, "%+v is outside its tile", f)
		}
		require.True(t, f.parent == f.leashed && (f.parent == 0 || m.own[f.parent].pet == id) && (f.name == "") == (f.pet == 0), "%+v has lost a tie", f)
		if old, ok := before[id]; ok {
			require.Equal(t, []string{old.name, old.team}, []string{f.name, f.team})
			require.Equal(t, old.steps+min(len(f.name), 1), f.steps)
			require.Equal(t, old.got+uint64(m.looked[id]), f.got, "the letters to %x", id)
		}
		for tile := range m.boxes {
			want, borderline := 0, false
			for n := range 125 {
				shift := place{float32(n%5-2) * side, float32(n/5%5-2) * side, float32(n/25-2) * side}
				if own := shift == (place{}); m.Reach == 0 || !m.Periodic && !own || own && tile == f.tile {
					continue
				}
				image := place{f.at.X + shift.X, f.at.Y + shift.Y, f.at.Z + shift.Z}
				d := m.distance(image, tile)
				if borderline = borderline || math.Abs(d-m.Reach) < 1e-3; d < m.Reach-1e-3 {
					want++
					require.True(t, slices.ContainsFunc(seen[[2]uint64{uint64(id), uint64(tile)}], func(p place) bool {
						return max(math.Abs(float64(p.X-image.X)), math.Abs(float64(p.Y-image.Y)), math.Abs(float64(p.Z-image.Z))) < 1e-3
					}), "tile %d lacks a ghost of %+v", tile, f)
				}
			}
			require.True(t, borderline || want == len(seen[[2]uint64{uint64(id), uint64(tile)}]), "tile %d has too many ghosts of %+v", tile, f)
		}
	}
	for i, v := range whole.Read() {
		if v != m.scent[whole.Space().Cell(i)] {
			t.Fatalf("cell %v is %v, not %v", whole.Space().Cell(i), m.scent[whole.Space().Cell(i)], v)
		}
	}
}

func (m *model) census(sim *simulation) error {
	m.own, m.ghosts, m.scent, m.boxes = map[cluster.ID]facts{}, nil, map[ecs.Cell]scent{}, map[int][2]place{}
	_, err := cluster.Sum(sim, m.survey)
	return err
}

const modelSteps = 9

// reference runs the model in one process, checks every step, and returns the checksums.
func (m *model) reference(t *testing.T) (checksums []uint64) {
	w := ecs.NewWorld()
	defer w.Close()
	whole := ecs.FieldOf[scent](w, ecs.Space{X: side / cell, Y: side / cell, Z: side / cell, Periodic: m.Periodic})
	sim, err := cluster.New(cluster.Process{}, m.Config)
	require.NoError(t, err)
	defer sim.Close()
	require.NoError(t, errors.Join(sim.Change(m.populate), m.census(sim)))
	for c, v := range m.scent {
		*whole.Get(c) = v
	}
	for step := range modelSteps {
		before, died := m.own, 0
		m.looked, m.sent = m.sent, map[cluster.ID]int{}
		require.NoError(t, errors.Join(sim.Step(1), m.census(sim), whole.Diffuse(0.1, 0), whole.Diffuse(0.05, 0.01)))
		m.check(t, before, whole)
		for id := range maps.Keys(before) {
			if _, lives := m.own[id]; !lives && before[id].parent == 0 {
				died++
			}
		}
		require.LessOrEqual(t, died, (len(m.boxes)+3)/4, "entities were lost in step %d", step)
		sum, err := sim.Checksum()
		require.NoError(t, err)
		checksums = append(checksums, sum)
	}
	stats := sim.Stats()
	require.Equal(t, []int{len(m.boxes), len(m.own), len(m.ghosts)}, []int{stats.Tiles, stats.Entities, stats.Ghosts})
	require.NotZero(t, stats.Migrants)
	return checksums
}

func TestAnyProcessesGiveTheSameRightResult(t *testing.T) {
	testdir.NeedRemoveAll(t)
	for seed := range map[bool]uint64{true: 2, false: 12}[testing.Short()] {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			m, dir := newModel(seed), testdir.New(t)
			want := m.reference(t)
			for leg, processes := range []int{2 + int(seed%3), 7, 1 + int(seed%2)} {
				require.NoError(t, errors.Join(cluster.RunOnSimulated(processes, func(p cluster.Process) error {
					sim, err := cluster.New(p, m.Config)
					if err != nil {
						return err
					}
					defer sim.Close()
					if leg == 0 {
						err = sim.Change(m.populate)
					} else {
						err = sim.Load(dir)
					}
					for i := 0; i < modelSteps/3 && err == nil; i++ {
						err = errors.Join(sim.Step(1), sim.Shuffle(func(tile int) uint64 { return simd.NewDice(seed, sim.Steps()).Uint64(uint64(tile)) >> (8 + tile%8) }))
						if sum, _ := sim.Checksum(); err == nil && sum != want[sim.Steps()-1] {
							err = fmt.Errorf("process %d of %d differs after %d steps", p.Rank(), p.Count(), sim.Steps())
						}
					}
					if moved, _ := cluster.Sum(sim, func(*tile) uint64 { return sim.Stats().TilesMoved }); leg == 0 && m.Tiles[0]*m.Tiles[1]*m.Tiles[2] > 8 && moved == 0 {
						err = errors.Join(err, errors.New("no tile moved"))
					}
					return errors.Join(err, sim.Save(dir))
				})...))
			}
		})
	}
}

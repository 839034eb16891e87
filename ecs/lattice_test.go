package ecs_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/arena"
	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/faults"
	"github.com/basalt/basalt/simd"
)

func TestNeighbourhoodsAgreeWithBruteForce(t *testing.T) {
	for seed := range uint64(60) {
		s, r := newScene(t), rand.New(rand.NewPCG(seed, 0))
		space := ecs.Space{X: 1 + r.IntN(11), Y: 1 + r.IntN(11), Z: r.IntN(2) * r.IntN(5), Periodic: seed%2 == 0}
		lattice := ecs.LatticeOf[spot](s.World, space, []ecs.LatticeOption{ecs.ManyToACell()}[:seed/2%2]...)
		for _, e := range s.fill(t, space.Len(), s.pos) {
			lattice.Place(e, space.Cell(r.IntN(space.Len())))
		}
		apart := func(a, b, n int) int {
			d := max(a-b, b-a)
			if space.Periodic {
				return min(d, max(n, 1)-d)
			}
			return d
		}
		for range 20 {
			centre, radius, diamond := space.Cell(r.IntN(space.Len())), []int{0, 1, 1, 2, 4, 1 << 30}[r.IntN(6)], r.IntN(2) == 0
			hood := map[bool]ecs.Neighbourhood{false: ecs.Moore(radius), true: ecs.VonNeumann(radius)}[diamond]
			var want []ecs.Cell
			for i := range space.Len() {
				c := space.Cell(i)
				x, y, z := apart(c.X, centre.X, space.X), apart(c.Y, centre.Y, space.Y), apart(c.Z, centre.Z, space.Z)
				if c != centre && max(x, y, z) <= radius && (!diamond || x+y+z <= radius) {
					want = append(want, c)
				}
			}
			cells := slices.Collect(space.Around(centre, hood))
			require.Equal(t, want, slices.SortedFunc(slices.Values(cells), func(a, b ecs.Cell) int { return space.Index(a) - space.Index(b) }))
			var entities []ecs.Entity
			for _, c := range cells {
				entities = slices.AppendSeq(entities, lattice.In(c))
			}
			require.Equal(t, entities, slices.Collect(lattice.Around(centre, hood)))
			dice, picked := simd.NewDice(r.Uint64(), 0), centre
			if len(cells) > 0 {
				picked = cells[dice.IntN(7, len(cells))]
			}
			require.Equal(t, picked, space.RandomAround(centre, hood, dice, 7))
		}
		require.Empty(t, slices.Collect(lattice.Around(ecs.Nowhere(), ecs.Moore(1))))
		require.False(t, lattice.Place(s.Spawn(), ecs.Nowhere()))
	}
}

func TestEveryEmptyCellIsAsLikely(t *testing.T) {
	s := newScene(t)
	space := ecs.Space{X: 71, Y: 67}
	lattice, dice := ecs.LatticeOf[spot](s.World, space), simd.NewDice(1, 0)
	for _, e := range s.fill(t, space.Len(), s.pos) {
		require.True(t, lattice.Place(e, lattice.RandomEmpty(dice, uint64(e))))
	}
	require.Equal(t, ecs.Nowhere(), lattice.RandomEmpty(dice, 0))
	for _, every := range []int{500, 5} { // by counting, and by guessing
		for i := space.Len() - 1; i >= 0; i -= every {
			s.Despawn(lattice.At(space.Cell(i)))
		}
		empty, hits, chi := space.Len()-lattice.Len(), map[ecs.Cell]float64{}, 0.0
		for id := range uint64(40 * empty) {
			hits[lattice.RandomEmpty(dice, id)]++
		}
		require.Len(t, hits, empty)
		for c, n := range hits {
			require.Zero(t, lattice.At(c))
			chi += (n - 40) * (n - 40) / 40
		}
		require.Less(t, chi, 1.2*float64(empty)+20)
	}
}

func TestDataOfAnotherSpaceIsRefused(t *testing.T) {
	a, b := newScene(t), newScene(t)
	e := a.Spawn(a.pos.With(spot{}))
	ecs.LatticeOf[spot](a.World, ecs.Space{X: 4, Y: 4}).Place(e, ecs.Cell{X: 3})
	ecs.LatticeOf[spot](b.World, ecs.Space{X: 4, Y: 5})
	require.ErrorContains(t, b.Restore(takeSnapshot(t, a.World)), "4 by 5 cells in this world, but 4 by 4")
	require.ErrorContains(t, b.Load(bytes.NewReader(savedBytes(t, a.World))), "4 by 5 cells in this world, but 4 by 4")
	require.Contains(t, panicOf(func() { ecs.LatticeOf[spot](a.World, ecs.Space{X: 5, Y: 4}) }), "exists with 4 by 4")
	require.Contains(t, panicOf(func() { ecs.FieldOf[spot](a.World, ecs.Space{X: 1 << 16, Y: 1 << 16}) }), "at most")

	var file bytes.Buffer
	require.NoError(t, a.Query(a.pos).Export(&file))
	_, err := a.Import(&file)
	require.ErrorContains(t, err, "needs the cell {3 0 0}")
	require.Equal(t, 1, a.Len())
}

func TestFailingEachAllocationOfLatticesAndFields(t *testing.T) {
	space := ecs.Space{X: 50, Y: 40}
	build := func(n int) (scene, ecs.Lattice, ecs.Field[float32]) {
		s := newScene(t)
		lattice, field := ecs.LatticeOf[spot](s.World, space, ecs.ManyToACell()), ecs.FieldOf[float32](s.World, space)
		for i, e := range s.fill(t, n, s.pos) {
			lattice.Place(e, space.Cell(i))
			field.Write()[i] = float32(n)
		}
		s.fill(t, 200, s.vel)
		return s, lattice, field
	}
	larger, _, _ := build(1000)
	later, file, export := takeSnapshot(t, larger.World), savedBytes(t, larger.World), new(bytes.Buffer)
	require.NoError(t, larger.Query(larger.pos).Export(export))
	for op := range 6 {
		for n, failed := 1, true; failed; n++ {
			s, lattice, field := build(3)
			before, err := s.Checksum(), error(nil)
			failed = faults.FailAllocation(n, func() {
				err = errorOf([]func() error{
					func() error { lattice.Place(s.Query(s.vel).Nth(199), ecs.Cell{}); return nil },
					func() error { return field.Diffuse(0.1, 0) },
					func() error { return s.Restore(later) },
					func() error { return s.Load(bytes.NewReader(file)) },
					func() error { _, err := s.Import(bytes.NewReader(export.Bytes())); return err },
					func() error {
						var own ecs.Snapshot
						return errors.Join(s.Snapshot(&own), own.Close())
					},
				}[op])
			})
			require.True(t, failed || n > 1, "operation %d allocates", op)
			require.True(t, err == nil || errors.Is(err, arena.ErrOutOfMemory), err)
			require.True(t, op == 5 || (err != nil) == (s.Checksum() == before), "operation %d, allocation %d", op, n)
		}
	}
}

func TestAForkKeepsItsSpacesThroughEmptyStates(t *testing.T) {
	s, space := newScene(t), ecs.Space{X: 4, Y: 3}
	before := takeSnapshot(t, s.World)
	lattice := ecs.LatticeOf[spot](s.World, space)
	ecs.FieldOf[drift](s.World, space)
	fork, err := s.Fork()
	require.NoError(t, err)
	defer fork.Close()
	require.NoError(t, errors.Join(fork.Load(bytes.NewReader(savedBytes(t, s.World))), fork.Restore(before)))
	lattice.Place(s.Spawn(), ecs.Cell{X: 1})
	require.NoError(t, fork.Load(bytes.NewReader(savedBytes(t, s.World))))
	require.Equal(t, space, ecs.FieldOf[drift](fork, ecs.Space{}).Space())
	require.Equal(t, 1, ecs.LatticeOf[spot](fork, ecs.Space{}).Len())
	require.Contains(t, panicOf(func() { ecs.LatticeOf[spot](fork, ecs.Space{}, ecs.ManyToACell()) }), "other options")
}

package ecs_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/invariants"
)

func ExampleWithIncrementalSnapshots() {
	type Health int
	w := ecs.NewWorld(ecs.WithIncrementalSnapshots())
	defer w.Close()
	history := ecs.NewHistory(w, 8)
	defer history.Close()

	health := ecs.ComponentOf[Health](w)
	hero := w.Spawn(health.With(100))
	for range 5 {
		if err := errors.Join(history.Record(), w.Update(1)); err != nil {
			panic(err)
		}
		*health.Get(hero) -= 10 // a new pointer after each snapshot
	}
	err := history.Rollback(2)
	fmt.Println(*health.Get(hero), err)
	// Output: 80 <nil>
}

// The model test's worlds are small and all astir. In this one most chunks stand still.
func TestAnIncrementalHistoryAgreesWithAFullOne(t *testing.T) {
	for seed := range uint64(4 / min(savedStride(), 4)) {
		var sums [2][]uint64
		for i, options := range [][]ecs.Option{nil, {ecs.WithIncrementalSnapshots()}} {
			s, r := newScene(t, options...), rand.New(rand.NewPCG(seed, 0))
			all := append(s.fill(t, 70_000, s.pos, s.vel), s.fill(t, 4100, s.pos)...)
			history, index := ecs.NewHistory(s.World, 5), ecs.NewIndex(s.vel, func(v *drift) float32 { return v.X })
			file := savedBytes(t, s.World)
			for range 60 {
				require.NoError(t, errors.Join(history.Record(), s.Update(1)))
				e := all[r.IntN(len(all))]
				switch r.IntN(12) {
				case 0:
					s.Despawn(e)
				case 1:
					all = append(all, s.Spawn(s.pos.With(spot{Y: 1})))
				case 2:
					s.vel.Remove(e)
				case 3:
					s.vel.Set(e, drift{X: 1})
					sums[i] = append(sums[i], uint64(index.Count(1)))
				case 4:
					s.vel.Scatter([]ecs.Entity{e}, []drift{{Y: 2}})
				case 5:
					s.Despawn(s.Spawn())
				case 6:
					require.NoError(t, s.asleep.AddAll(s.Query(ecs.Without(s.vel)), asleep{}))
				case 7:
					if s.Shrink(); r.IntN(3) == 0 {
						savedLoad(t, s.World, file)
					}
				case 8:
					s.pos.Write(firstChunk(s.Query(s.pos)))[0].Y++
				default:
					if step := s.Steps() - uint64(1+r.IntN(5)); history.At(step) != nil {
						require.NoError(t, errors.Join(history.Rollback(step), s.Audit()))
						sums[i] = append(sums[i], s.Checksum(), uint64(s.Spawn()))
					}
				}
			}
			require.NoError(t, history.Close())
		}
		require.Equal(t, sums[0], sums[1])
	}
}

func TestAnIncrementalSnapshotSkipsWhatIsNotKnownToBeWritten(t *testing.T) {
	s := newScene(t, ecs.WithIncrementalSnapshots())
	e := s.fill(t, 1, s.pos)[0]
	old := s.pos.Get(e)
	before := takeSnapshot(t, s.World)
	old.Y = 1
	if message := panicOf(func() { require.NoError(t, s.Restore(before)) }); invariants.Debug {
		require.Contains(t, message, "get it again")
	} else {
		require.Equal(t, spot{Y: 1}, *s.pos.Get(e))
	}
}

func TestAClonedColumnIsNotTakenForItsSource(t *testing.T) {
	plain, cloning := newScene(t, ecs.WithIncrementalSnapshots()), newScene(t, ecs.WithIncrementalSnapshots())
	ecs.Define(cloning.World, ecs.Definition[spot]{Clone: func(s spot) spot { return spot{s.X, s.Y + 1} }})
	e := plain.fill(t, 1, plain.pos)[0]
	require.NoError(t, cloning.Restore(takeSnapshot(t, plain.World)))
	require.NoError(t, plain.Restore(takeSnapshot(t, cloning.World)))
	require.Equal(t, spot{Y: 2}, *plain.pos.Get(e))
}

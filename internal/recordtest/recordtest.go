// Package recordtest holds the checks that every record.Format must pass.
package recordtest

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/record"
	"github.com/basalt/basalt/internal/testdir"
	"github.com/basalt/basalt/simd"
)

// Body has every kind of number.
type Body struct {
	Mass  float32
	Legs  [2]struct{ Length float64 }
	Tame  bool
	Mood  int8
	Count int
	Code  uint32
	Name  ecs.Text
}

// Names are texts that a careless writer would get wrong.
var Names = []string{"", "Ann", `say "hi",` + "\n7,8", "=1+1", " @cmd", "'tis", "naïve \xff", strings.Repeat("long ", 99)}

// NewWorld returns a world in which bodies come, change and go. What they do also depends on a resource, fate.
func NewWorld(t testing.TB, births int) (*ecs.World, record.Config, []record.Column) {
	w := ecs.NewWorld(ecs.WithWorkers(1))
	t.Cleanup(func() { require.NoError(t, w.Close()) })
	bodies, ranks, fate := ecs.ComponentOf[Body](w), ecs.SharedOf[uint16](w), ecs.ResourceOf[uint64](w)
	all := w.Query(bodies)
	require.NoError(t, w.AddSystemFunc("live", func(s ecs.Step) {
		dice := simd.NewDice(fate.Value(), s.Number)
		for e, row := range ecs.Rows1(all, bodies) {
			b, bits := row.Get(), dice.Uint64(uint64(e))
			b.Mass, b.Legs[1].Length = math.Float32frombits(uint32(bits)), math.Float64frombits(bits)
			if b.Tame, b.Mood, b.Count, b.Code = bits&1 == 0, int8(bits>>8), int(int32(bits)), uint32(bits>>32); bits%5 == 0 {
				s.Commands.Despawn(e)
			}
		}
		for i := range uint64(dice.IntN(0, 2) * births) {
			if e := w.Spawn(bodies.With(Body{Name: ecs.NewText(w, Names[dice.IntN(i+1, len(Names))])})); e%3 == 0 {
				ranks.Set(e, uint16(e%2))
			}
		}
	}))
	return w, record.Config{Query: all}, []record.Column{record.Component(bodies), record.Lookup("rank", ranks.Value), record.Value("fate", fate.Value)}
}

// Disturbances checks that rollbacks, checkpoints and kills leave no trace in the files.
func Disturbances(t *testing.T, format record.Format, seeds uint64, births int) {
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			every, part, steps, sample := 1+random.Uint64N(3), 1+random.Uint64N(9), 10+random.Uint64N(20), float64(seed%2)/2
			run := func(disturbed bool) map[string]string {
				dir := testdir.New(t)
				w, config, columns := NewWorld(t, births)
				config.Every, config.RecordsPerFile, config.Sample, config.Format = every, part, sample, format
				table, err := record.Open(w, dir, config, columns...)
				require.NoError(t, err)
				history, saved, savedAt := ecs.NewHistory(w, 8), new(bytes.Buffer), uint64(0)
				defer history.Close()
				require.NoError(t, w.Save(saved))
				step := func() {
					require.NoError(t, history.Record())
					require.NoError(t, w.Update(1))
					require.NoError(t, table.Record())
				}
				require.NoError(t, table.Record())
				for upsets := 0; w.Steps() < steps; {
					if step(); !disturbed || upsets > 12 {
						continue
					}
					switch at := w.Steps(); random.IntN(6) {
					case 0:
						saved, savedAt = new(bytes.Buffer), at
						require.NoError(t, table.Sync())
						require.NoError(t, w.Save(saved))
					case 1: // a wrong guess, which is rolled back
						*ecs.ResourceOf[uint64](w).Get()++
						for range 1 + random.IntN(5) {
							step()
						}
						require.NoError(t, history.Rollback(max(at-1, savedAt)))
						*ecs.ResourceOf[uint64](w).Get() = 0
						upsets++
					case 2: // a kill: only the files are left
						killed := testdir.Files(t, dir)
						require.NoError(t, table.Close())
						dir = testdir.New(t)
						testdir.Write(t, dir, killed)
						table, err = record.Open(w, dir, config, columns...)
						require.NoError(t, err)
						require.NoError(t, w.Load(bytes.NewReader(saved.Bytes())))
						if upsets++; savedAt == 0 || seed%3 == 0 {
							require.NoError(t, table.Record())
						}
					}
				}
				require.NoError(t, table.Close())
				require.NoError(t, record.Join(filepath.Join(dir, "all"), format, dir, dir))
				return testdir.Files(t, dir)
			}
			want, got := run(false), run(true)
			require.Len(t, want, int(steps/every/part)+3)
			require.Len(t, got, len(want))
			for name, content := range want {
				require.True(t, got[name] == content, name)
			}
		})
	}
}

// Benchmark records a million entities of 32 bytes.
func Benchmark(b *testing.B, format record.Format) {
	type State struct{ X, Y, Z, VX, VY, VZ, Mass, Heat float32 }
	const n = 1_000_000
	w := ecs.NewWorld()
	defer w.Close()
	states, random := ecs.ComponentOf[State](w), rand.New(rand.NewPCG(1, 2))
	x := func() float32 { return 1000 * random.Float32() }
	for range n {
		w.Spawn(states.With(State{x(), x(), x(), x(), x(), x(), x(), x()}))
	}
	table, err := record.Open(w, testdir.New(b), record.Config{Query: w.Query(states), Format: format}, record.Component(states))
	require.NoError(b, err)
	b.ResetTimer()
	for range b.N {
		require.NoError(b, w.Update(1))
		require.NoError(b, table.Record())
	}
	written := b.Elapsed()
	require.NoError(b, table.Close())
	b.ReportMetric(n*float64(b.N)/written.Seconds()/1e6, "Mrows/s")
	b.ReportMetric(n*float64(b.N)/b.Elapsed().Seconds()/1e6, "Mrows/s-to-disk")
}

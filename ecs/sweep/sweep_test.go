package sweep_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/record"
	"github.com/basalt/basalt/ecs/sweep"
	"github.com/basalt/basalt/internal/testdir"
	"github.com/basalt/basalt/simd"
)

type Params struct {
	Stride  float32
	Town    string
	Fenced  bool
	Walkers int
	Level   uint8
}

var quiet = sweep.Options{Progress: io.Discard}

// walk is an experiment of random walks, which calls watch in each step.
func walk(watch func(Params, ecs.Step)) sweep.Experiment[Params] {
	sets := sweep.Vary([]Params{{Town: "=Ely", Walkers: 2}}, func(p *Params, v float32) { p.Stride = v }, 0.1, 2)
	return sweep.Experiment[Params]{
		Params: sweep.Vary(sets, func(p *Params, v bool) { p.Fenced = v }, false, true), Replicates: 2, Steps: 10, DT: 1, Every: 4,
		Build: func(w *ecs.World, p Params, seed uint64) (sweep.Model, error) {
			places := ecs.ComponentOf[float32](w)
			all := w.Query(places)
			fenced := func() bool { return p.Fenced && math.Abs(float64(*places.Get(all.Nth(0)))) > 1 }
			return sweep.Model{Query: all, Columns: []record.Column{record.Component(places)}, Done: fenced}, errors.Join(
				w.Archetype(places).SpawnN(p.Walkers, nil),
				w.AddSystemFunc("walk", func(s ecs.Step) {
					for e, row := range ecs.Rows1(all, places) {
						*row.Get() += float32(p.Stride * simd.NewDice(seed, s.Number).Normal32(uint64(e)))
					}
					if watch != nil {
						watch(p, s)
					}
				}))
		},
	}
}

func folder(t *testing.T) string {
	testdir.NeedRemoveAll(t)
	return testdir.New(t)
}

func TestTheResultIsTheSameOnAnyWorkersAndProcesses(t *testing.T) {
	for _, c := range [][2]int{{1, 1}, {1, 16}, {3, 2}, {11, 1}} {
		dir, progress := folder(t), new(strings.Builder)
		errs := sweep.RunOnSimulated(t.Context(), c[0], dir, func(int) sweep.Experiment[Params] { return walk(nil) }, sweep.Options{Workers: c[1], Progress: progress})
		require.NoError(t, errors.Join(errs...))
		require.Equal(t, testdir.Files(t, "testdata/v1/done"), testdir.Files(t, dir))
		require.Contains(t, progress.String(), "8 of 8 runs, 100%")
		require.NoError(t, sweep.Run(t.Context(), dir, walk(func(Params, ecs.Step) { t.Error("a finished sweep ran again") }), quiet))
	}
}

func TestASecondSweepInAFolderIsRefused(t *testing.T) {
	if runtime.GOARCH == "wasm" {
		t.Skip("has no file locks")
	}
	dir := folder(t)
	var once sync.Once
	require.NoError(t, sweep.Run(t.Context(), dir, walk(func(Params, ecs.Step) {
		once.Do(func() {
			assert.ErrorContains(t, sweep.Run(t.Context(), dir, walk(nil), quiet), "another sweep is at work")
		})
	}), quiet))
	require.Equal(t, testdir.Files(t, "testdata/v1/done"), testdir.Files(t, dir))
}

func TestASeedDependsOnlyOnItsParametersAndReplicate(t *testing.T) {
	dir, e := folder(t), walk(nil)
	e.Params, e.Replicates, e.OnlyLast = []Params{e.Params[3], e.Params[0]}, 0, true
	require.NoError(t, sweep.Run(t.Context(), dir, e, quiet))
	rows := strings.Fields(testdir.Files(t, dir)["results.csv"])
	require.Len(t, rows, 1+2*2)
	require.Subset(t, strings.Fields(testdir.Files(t, "testdata/v1/done")["results.csv"]), rows)

	dir, e.Seed = folder(t), 1
	require.NoError(t, sweep.Run(t.Context(), dir, e, quiet))
	require.NotContains(t, testdir.Files(t, dir)["results.csv"], rows[1])
}

func TestAnInterruptedSweepResumesFromItsCheckpoints(t *testing.T) {
	var unbroken, steps atomic.Int64
	require.NoError(t, sweep.Run(t.Context(), folder(t), walk(func(Params, ecs.Step) { unbroken.Add(1) }), quiet))
	for _, every := range []time.Duration{0, 1} {
		dir, interrupts := folder(t), 0
		for steps.Store(0); ; interrupts++ {
			ctx, cancel := context.WithCancel(t.Context())
			err := sweep.Run(ctx, dir, walk(func(Params, ecs.Step) {
				if steps.Add(1)%7 == 0 {
					cancel()
				}
			}), sweep.Options{Progress: io.Discard, Workers: 1 + interrupts%2, Checkpoint: every})
			if cancel(); err == nil {
				break
			}
			require.ErrorIs(t, err, sweep.ErrInterrupted)
		}
		require.Greater(t, interrupts, 3)
		require.Equal(t, unbroken.Load(), steps.Load(), "no step is made twice")
		require.Equal(t, testdir.Files(t, "testdata/v1/done"), testdir.Files(t, dir))
	}
}

func TestASweepThatVersion1LeftUnfinishedResumes(t *testing.T) {
	dir := folder(t)
	testdir.Write(t, dir, testdir.Files(t, "testdata/v1/interrupted"))
	require.NoError(t, sweep.Run(t.Context(), dir, walk(nil), quiet))
	require.Equal(t, testdir.Files(t, "testdata/v1/done"), testdir.Files(t, dir))
}

func TestFailedRunsAreReportedAndStopNoOther(t *testing.T) {
	dir, progress := folder(t), new(strings.Builder)
	failing := walk(func(p Params, s ecs.Step) {
		if p.Stride == 2 && !p.Fenced && s.Number == 5 {
			panic("lost the way")
		} else if p.Stride < 1 && p.Fenced {
			s.Fail(io.ErrNoProgress)
		}
	})
	for _, err := range sweep.RunOnSimulated(t.Context(), 2, dir, func(int) sweep.Experiment[Params] { return failing }, sweep.Options{Progress: progress}) {
		require.ErrorIs(t, err, sweep.ErrRunFailed)
		require.ErrorContains(t, err, "4 of 8")
		require.ErrorContains(t, err, `Fenced=false Level=0 Stride=2 Town="=Ely" Walkers=2, replicate 1: panic: lost the way`)
	}
	require.Contains(t, progress.String(), "4 failed")
	require.ErrorIs(t, sweep.Run(t.Context(), dir, failing, quiet), io.ErrNoProgress)
	partial := testdir.Files(t, dir)["results.csv"]
	assert.Contains(t, partial, ",0.1,\"'=Ely\",false,")
	assert.NotContains(t, partial, ",2.0,\"'=Ely\",false,")
	require.NoError(t, os.RemoveAll(filepath.Join(dir, "runs")))
	require.ErrorIs(t, sweep.Run(t.Context(), dir, failing, quiet), sweep.ErrRunFailed, "a partial result does not pass for a whole one")

	require.NoError(t, sweep.Run(t.Context(), dir, walk(nil), quiet))
	require.Equal(t, testdir.Files(t, "testdata/v1/done"), testdir.Files(t, dir))
}

func TestARunThatEndsItsGoroutineHasFailed(t *testing.T) {
	err := sweep.Run(t.Context(), folder(t), walk(func(Params, ecs.Step) { runtime.Goexit() }), quiet)
	require.ErrorContains(t, err, "8 of 8")
}

func TestRefusals(t *testing.T) {
	dir, done := folder(t), testdir.Files(t, "testdata/v1/done")
	testdir.Write(t, dir, done)
	for cause, change := range map[string]func(e *sweep.Experiment[Params]){
		"different experiment, whose Steps": func(e *sweep.Experiment[Params]) { e.Steps++ },
		"whose Params":                      func(e *sweep.Experiment[Params]) { e.Params[1].Town += " " },
		"whose Name":                        func(e *sweep.Experiment[Params]) { e.Name = "fixed" },
		"listed twice":                      func(e *sweep.Experiment[Params]) { e.Params[1] = e.Params[0] },
		"needs Params":                      func(e *sweep.Experiment[Params]) { e.Params = nil },
		"do not make":                       func(e *sweep.Experiment[Params]) { e.Replicates = math.MaxInt },
	} {
		e := walk(nil)
		change(&e)
		assert.ErrorContains(t, sweep.Run(t.Context(), dir, e, quiet), cause)
	}
	assert.ErrorContains(t, sweep.Run(t.Context(), dir, walk(nil), sweep.Options{Workers: -1}), "Workers")
	assert.ErrorContains(t, sweep.Run(t.Context(), dir, sweep.Experiment[int]{}, quiet), "struct")
	assert.ErrorContains(t, sweep.Run(t.Context(), dir, sweep.Experiment[struct{ F func() }]{}, quiet), "func()")
	assert.ErrorContains(t, errors.Join(sweep.RunOnSimulated(t.Context(), 2, dir, func(rank int) sweep.Experiment[Params] {
		e := walk(nil)
		e.DT += float64(rank)
		return e
	}, quiet)[0]), "process 0 has a different experiment, whose DT")
	assert.Equal(t, done, testdir.Files(t, dir))

	testdir.Write(t, dir, map[string]string{"experiment.json": "{"})
	assert.ErrorContains(t, sweep.Run(t.Context(), dir, walk(nil), quiet), "damaged")
	require.NoError(t, os.Remove(filepath.Join(dir, "experiment.json")))
	assert.ErrorContains(t, sweep.Run(t.Context(), dir, walk(nil), quiet), "holds results.csv and no experiment")
}

// BenchmarkShortRuns times 200 runs of some milliseconds each.
func BenchmarkShortRuns(b *testing.B) {
	for _, workers := range []int{1, 2} {
		b.Run(fmt.Sprintf("workers=%d", workers), func(b *testing.B) {
			e := walk(nil)
			build := e.Build
			e.Params, e.Replicates, e.Steps, e.Every = []Params{{Stride: 1, Walkers: 5000}}, 200, 100, 1
			e.Build = func(w *ecs.World, p Params, seed uint64) (sweep.Model, error) {
				m, err := build(w, p, seed)
				return sweep.Model{Columns: []record.Column{record.Value("n", m.Query.Count)}}, err
			}
			for b.Loop() {
				require.NoError(b, sweep.Run(b.Context(), testdir.New(b), e, sweep.Options{Workers: workers, Progress: io.Discard}))
			}
		})
	}
}

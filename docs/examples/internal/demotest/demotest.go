// Package demotest holds the checks that every example program must pass.
package demotest

import (
	"bytes"
	"errors"
	"fmt"
	"image/gif"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/docs/examples/internal/demo"
	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/testdir"
	"github.com/basalt/basalt/simd"
)

// Checksum runs a program, and returns the checksum on its last line.
func Checksum(t *testing.T, p demo.Program, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	require.Zero(t, p.Run(args, &stdout, &stderr), stderr.String())
	require.Regexp(t, `median .*, worst .*\nGC cycles: \d+\nchecksum [0-9a-f]{16}\n$`, stdout.String())
	words := strings.Fields(stdout.String())
	return words[len(words)-1]
}

// Fails checks that a run exits with a failure, and a message that has the text.
func Fails(t *testing.T, p demo.Program, text string, args ...string) {
	t.Helper()
	var stdout, stderr strings.Builder
	assert.NotZero(t, p.Run(args, &stdout, &stderr), args)
	assert.Contains(t, stderr.String(), text)
	assert.NotContains(t, stdout.String(), "checksum")
}

// Check tests a program's flags, and that a run with args gives the checksum on
// any number of workers and on each kernel path.
func Check(t *testing.T, p demo.Program, checksum string, args ...string) {
	t.Run("checksum", func(t *testing.T) {
		defer simd.Use(simd.Running())
		for _, path := range simd.Paths() {
			require.NoError(t, simd.Use(path))
			for _, workers := range []string{"1", "2", "3", "16"} {
				assert.Equal(t, checksum, Checksum(t, p, append(args, "-workers", workers)...), "%v, %s workers", path, workers)
			}
		}
		assert.NotEqual(t, checksum, Checksum(t, p, append(args, "-seed", "2")...))
	})
	t.Run("smallest", func(t *testing.T) {
		assert.NotEqual(t, Checksum(t, p, "-n", "1", "-steps", "0"), Checksum(t, p, "-n", "1", "-steps", "300"))
	})
	t.Run("bad flags", func(t *testing.T) {
		for _, bad := range [][2]string{{"-n", "0"}, {"-n", "many"}, {"-steps", "-1"}, {"-seed", "-1"}, {"-workers", "-1"}, {"-workers", "5000"}, {"-nope", "1"}, {"stray", "word"}} {
			Fails(t, p, bad[0], bad[:]...)
		}
		Fails(t, p, "missing", "-n", "1", "-steps", "1", "-gif", filepath.Join(testdir.New(t), "missing", "a.gif"))
	})
	t.Run("gif", func(t *testing.T) {
		path := filepath.Join(testdir.New(t), "a.gif")
		Checksum(t, p, "-n", "500", "-steps", "5", "-gif", path)
		file, err := os.Open(path)
		require.NoError(t, err)
		defer file.Close()
		movie, err := gif.DecodeAll(file)
		require.NoError(t, err)
		require.Len(t, movie.Image, 5)
		assert.False(t, slices.Equal(movie.Image[0].Pix, movie.Image[4].Pix), "nothing moves")
	})
}

// RollsBack checks that a world which is restored, and one that is loaded, go on as before. steps
// should reach past anything that the program does only now and then.
func RollsBack(t *testing.T, p demo.Program, n, steps int) {
	w, run := World(t, p, n), func(w *ecs.World) uint64 {
		for range steps {
			Step(p, w)
		}
		return w.Checksum()
	}
	Step(p, w)
	var s ecs.Snapshot
	var file bytes.Buffer
	require.NoError(t, errors.Join(w.Snapshot(&s), w.Save(&file)))
	want := run(w)
	require.NoError(t, errors.Join(w.Restore(&s), s.Close()))
	assert.Equal(t, want, run(w), "restored")
	require.NoError(t, w.Load(&file))
	assert.Equal(t, want, run(w), "loaded")
}

// Alike checks that two ways to measure a model have the same mean over some seeds, to within four
// standard errors, and that those are under a tenth of it.
func Alike(t *testing.T, seeds int, own, other func(seed uint64) float64) {
	var means, variances [2]float64
	for i, measure := range [...]func(uint64) float64{own, other} {
		var squares float64
		for seed := range uint64(seeds) {
			x := measure(seed + 1)
			means[i], squares = means[i]+x/float64(seeds), squares+x*x/float64(seeds)
		}
		variances[i] = (squares - means[i]*means[i]) / float64(seeds-1)
	}
	spread := math.Sqrt(variances[0] + variances[1])
	assert.InDelta(t, means[1], means[0], 4*spread)
	assert.Less(t, spread, means[1]/10)
}

// BenchmarkRun times the set-up and all the steps of a program, on one worker, beside a plain form.
func BenchmarkRun(b *testing.B, p demo.Program, plain func(seed uint64)) {
	b.Run("impl=basalt", func(b *testing.B) {
		for b.Loop() {
			w := World(b, p, p.N)
			for range p.Steps {
				Step(p, w)
			}
			require.NoError(b, w.Close())
		}
	})
	if plain != nil {
		b.Run("impl=plain", func(b *testing.B) {
			for b.Loop() {
				plain(1)
			}
		})
	}
}

// World returns a program's world, with one worker and a seed of 1.
func World(tb testing.TB, p demo.Program, n int) *ecs.World {
	w := ecs.NewWorld(ecs.WithWorkers(1))
	tb.Cleanup(func() { require.NoError(tb, w.Close()) })
	_, err := p.Build(w, n, 1)
	require.NoError(tb, err)
	return w
}

// Step updates a program's world once.
func Step(p demo.Program, w *ecs.World) {
	if err := w.Update(p.DT); err != nil {
		panic(fmt.Sprintf("%s: %v", p.Name, err))
	}
}

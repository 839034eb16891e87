package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/docs/examples/internal/demotest"
	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/testdir"
)

const checksumAfter12 = "ea15315c19550bf7"

func TestProgram(t *testing.T) {
	demotest.Check(t, program(), checksumAfter12, "-n", "4000", "-steps", "12")
}

func TestResumedRunEqualsUnbrokenRun(t *testing.T) {
	file := filepath.Join(testdir.New(t), "world")
	saved := demotest.Checksum(t, program(), "-n", "4000", "-steps", "5", "-save", file)
	assert.Equal(t, saved, demotest.Checksum(t, program(), "-load", file, "-steps", "0"))
	demotest.Checksum(t, program(), "-load", file, "-steps", "3", "-save", file, "-workers", "3")
	assert.Equal(t, checksumAfter12, demotest.Checksum(t, program(), "-load", file, "-steps", "4", "-seed", "9", "-n", "5"))
}

func TestBadFiles(t *testing.T) {
	file := filepath.Join(testdir.New(t), "world")
	demotest.Fails(t, program(), file, "-load", file)
	demotest.Fails(t, program(), "world", "-n", "10", "-steps", "1", "-save", filepath.Join(file, "below"))
	demotest.Checksum(t, program(), "-n", "10", "-steps", "1", "-save", file)
	require.NoError(t, os.Truncate(file, 100))
	demotest.Fails(t, program(), file, "-load", file)
}

func TestEachMealIsEatenOnce(t *testing.T) {
	w := ecs.NewWorld()
	defer w.Close()
	m := newModel(w)
	// On a single square, everything meets.
	*m.setup.Get() = Setup{Side: 1}
	m.sheep.fertility, m.wolves.fertility = 0, 0
	grass := w.Spawn(m.pos.With(Position{}), m.grass.With(Grass{}))
	for range 3 {
		w.Spawn(m.pos.With(Position{}), m.energy.With(1), m.sheep.tag)
		w.Spawn(m.pos.With(Position{}), m.energy.With(0.5), m.wolves.tag)
	}
	require.NoError(t, m.addSystems(w))
	require.NoError(t, w.Update(1))

	assert.Equal(t, Grass{regrowth - 1}, *m.grass.Get(grass))
	assert.Zero(t, m.sheep.all.Count(), "two starve and one is eaten")
	require.Equal(t, 1, m.wolves.all.Count())
	for c := range m.wolves.all.Chunks() {
		assert.Equal(t, []Energy{0.5 - 1 + 13}, m.energy.Read(c))
	}
}

// BenchmarkWolfSheep times the set-up and 100 steps as one operation.
func BenchmarkWolfSheep(b *testing.B) {
	for b.Loop() {
		p := program()
		w := demotest.World(b, p, p.N)
		for range 100 {
			demotest.Step(p, w)
		}
		w.Close()
	}
}

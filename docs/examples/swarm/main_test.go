package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/docs/examples/flock/birds"
	"github.com/basalt/basalt/docs/examples/internal/demotest"
	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/cluster"
	"github.com/basalt/basalt/ecs/spatial"
	"github.com/basalt/basalt/internal/launch"
	"github.com/basalt/basalt/internal/testdir"
)

func TestMain(m *testing.M) {
	launch.Main(m, func(args []string) int { return program().Run(args, os.Stdout, os.Stderr) })
}

const checksum = "c39d97407e8305a3"

var args = []string{"-n", "10000", "-steps", "40", "-half"}

func TestProgram(t *testing.T) {
	if launch.MPI {
		t.Skip("a process can start MPI only once")
	}
	demotest.Check(t, program(), checksum, args...)
	testdir.NeedRemoveAll(t)
	dir := testdir.New(t)
	demotest.Fails(t, program(), "no checkpoint", "-load", dir)
	demotest.Checksum(t, program(), append(args, "-save", dir, "-steps", "7")...)
	demotest.Fails(t, program(), "past -until", append(args, "-load", dir, "-until", "6")...)
	require.Equal(t, checksum, demotest.Checksum(t, program(), append(args, "-load", dir, "-steps", "33")...))
}

// checksumOf wants the line once.
func checksumOf(t *testing.T, job *launch.Job) string {
	output, err := job.Wait()
	require.NoError(t, err, output)
	lines := regexp.MustCompile(`checksum (\w+)`).FindAllStringSubmatch(output, -1)
	require.Len(t, lines, 1, output)
	return lines[0][1]
}

func TestAnyProcessesGiveOneChecksum(t *testing.T) {
	for _, how := range launch.Ways(4) {
		require.Equal(t, checksum, checksumOf(t, launch.Start(t, how, args...)), "%+v", how)
	}
}

func TestAKilledRunResumesOnOtherProcesses(t *testing.T) {
	ways, random := launch.Ways(4), rand.New(rand.NewPCG(1, 2))
	for range *launch.Kills {
		dir := testdir.New(t)
		saving, way := append(args, "-save", dir, "-load", dir, "-every", "5", "-until", "40"), random.IntN(len(ways))
		job := launch.Start(t, ways[way], saving...)
		// Every other kill comes while the tiles of a checkpoint are being written.
		tile := filepath.Join(dir, fmt.Sprint("basalt-tiles-", 1+random.IntN(6)), "0")
		job.Until(func() bool { _, err := os.Stat(tile); return err == nil })
		time.Sleep(time.Duration(random.IntN(2) * random.IntN(int(30*time.Millisecond))))
		job.Signal(random.IntN(4), os.Kill)
		_, err := job.Wait()
		left, _ := filepath.Glob(filepath.Join(dir, "basalt-tiles-*"))
		t.Logf("%+v: %v, with %d folders of tiles", ways[way], err, len(left))
		require.Equal(t, checksum, checksumOf(t, launch.Start(t, ways[(way+2)%len(ways)], saving...)))
	}
}

// untiled copies the birds into one world with the rules of the example flock.
func untiled(tb testing.TB, sim *cluster.Simulation[Position], n int) (*ecs.World, map[cluster.ID]ecs.Entity) {
	w, copies := ecs.NewWorld(ecs.WithWorkers(1)), map[cluster.ID]ecs.Entity{}
	tb.Cleanup(func() { require.NoError(tb, w.Close()) })
	pos, vel := ecs.ComponentOf[Position](w), ecs.ComponentOf[birds.Velocity](w)
	eachBird(sim, func(id cluster.ID, p Position, v birds.Velocity) { copies[id] = w.Spawn(pos.With(p), vel.With(v)) })
	all, corner := w.Query(pos, vel), Position{X: birds.SideFor(n), Y: birds.SideFor(n)}
	require.NoError(tb, w.AddSystem("steer", birds.Steering(all, spatial.Config[Position]{Max: corner, Periodic: true})))
	require.NoError(tb, w.AddSystemFunc("move", birds.Flying(all, corner)))
	return w, copies
}

func eachBird(sim *cluster.Simulation[Position], visit func(cluster.ID, Position, birds.Velocity)) {
	for t := range sim.Tiles() {
		vel := ecs.ComponentOf[birds.Velocity](t.World)
		for _, row := range ecs.Rows3(t.World.Query(t.ID, t.Position, vel), t.ID, t.Position, vel) {
			id, p, v := row.Get()
			visit(*id, *p, *v)
		}
	}
}

func populated(tb testing.TB, n int) *cluster.Simulation[Position] {
	sim, err := newSwarm(cluster.Process{}, n, 1)
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, sim.Close()) })
	require.NoError(tb, populate(sim, n, 1, false))
	return sim
}

func TestAStepMovesTheBirdsAsOneWorldDoes(t *testing.T) {
	const n = 5003
	sim := populated(t, n)
	w, copies := untiled(t, sim, n)
	require.NoError(t, sim.Step(1))
	require.NoError(t, w.Update(1))
	eachBird(sim, func(id cluster.ID, p Position, v birds.Velocity) {
		wantP, wantV := ecs.ComponentOf[Position](w).Get(copies[id]), ecs.ComponentOf[birds.Velocity](w).Get(copies[id])
		require.InDeltaSlice(t, []float64{wantP.X, wantP.Y, wantV.X, wantV.Y}, []float64{p.X, p.Y, v.X, v.Y}, 1e-12)
	})
	require.Equal(t, []int{n, n}, []int{len(copies), sim.Stats().Entities})
}

// BenchmarkTiles steps two million birds in tiles and in one world, in turn, on one worker.
func BenchmarkTiles(b *testing.B) {
	const n = 2_000_000
	sim := populated(b, n)
	w, _ := untiled(b, sim, n)
	var tiled, whole time.Duration
	for b.Loop() {
		start := time.Now()
		require.NoError(b, sim.Step(1))
		middle := time.Now()
		require.NoError(b, w.Update(1))
		tiled, whole = tiled+middle.Sub(start), whole+time.Since(middle)
	}
	b.ReportMetric(float64(tiled)/float64(whole), "tiled/whole")
}

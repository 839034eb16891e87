package main

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/internal/launch"
	"github.com/basalt/basalt/internal/testdir"
)

func TestMain(m *testing.M) {
	launch.Main(m, func(args []string) int { return program().Run(args, os.Stdout, os.Stderr) })
}

func TestAKilledSweepEndsWithTheSameFiles(t *testing.T) {
	start := func(how launch.How, dir, workers string) *launch.Job {
		return launch.Start(t, how, "-n", "6000", "-steps", "40", "-replicates", "2", "-checkpoint", "2ms", "-sweep", dir, "-workers", workers)
	}
	finish := func(how launch.How, dir, workers string) map[string]string {
		output, err := start(how, dir, workers).Wait()
		require.NoError(t, err, output)
		return testdir.Files(t, dir)
	}
	want := finish(launch.How{}, testdir.New(t), "1")
	require.Equal(t, 1+10*41, strings.Count(want["results.csv"], "\n"))
	require.Equal(t, 10, strings.Count(want["curves.svg"], "<polyline"))

	ways, random := launch.Ways(3), rand.New(rand.NewPCG(3, 4))
	for i := range *launch.Kills {
		dir, workers, signal := testdir.New(t), []string{"1", "2"}, []os.Signal{os.Kill, os.Kill, os.Interrupt}[i%3]
		job := start(ways[random.IntN(len(ways))], dir, workers[i%2])
		run := filepath.Join(dir, "runs", string(rune('0'+random.IntN(8)))+".open")
		job.Until(func() bool { _, err := os.Stat(run); return err == nil })
		time.Sleep(time.Duration(random.IntN(int(10 * time.Millisecond))))
		job.Signal(random.IntN(3), signal)
		output, err := job.Wait()
		t.Log(signal, err)
		if signal == os.Interrupt && err != nil {
			require.Contains(t, output, "run it again to resume")
		}
		slices.Reverse(workers)
		require.Equal(t, want, finish(ways[random.IntN(len(ways))], dir, workers[i%2]))
	}
}

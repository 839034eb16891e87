//go:build mpi

package cluster_test

import (
	"errors"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs/cluster"
	"github.com/basalt/basalt/internal/launch"
)

// The program runs the model, and has its last process do something after three steps.
func TestMain(m *testing.M) {
	launch.Main(m, func(args []string) int {
		err := cluster.Run(func(p cluster.Process) error {
			m := newModel(4)
			sim, err := cluster.New(p, m.Config)
			if err != nil {
				return err
			}
			defer sim.Close()
			for err = sim.Change(m.populate); err == nil && sim.Steps() < modelSteps; err = sim.Step(1) {
				switch last := p.Rank() == p.Count()-1; {
				case sim.Steps() < 3:
				case last && (args[0] == "fails" || args[0] == "fails while the others sleep"):
					return errors.New("it " + args[0])
				case last && args[0] == "panics":
					panic("it panics")
				case last && args[0] == "crashes":
					go panic("it crashes")
					time.Sleep(time.Minute)
				case args[0] == "fails while the others sleep":
					time.Sleep(time.Hour)
				}
			}
			sum, _ := sim.Checksum()
			fmt.Printf("checksum %x\n", sum)
			return err
		})
		if again := cluster.Run(nil); err != nil || again == nil {
			fmt.Fprintln(os.Stderr, err)
			return 1
		}
		return 0
	})
}

func TestRealProcessesAgree(t *testing.T) {
	want := fmt.Sprintf("checksum %x\n", newModel(4).reference(t)[modelSteps-1])
	for _, tcp := range []bool{false, true} {
		output, err := launch.Start(t, launch.How{Processes: 3, TCP: tcp}, "goes on").Wait()
		require.NoError(t, err, output)
		require.Equal(t, want+want+want, output)
	}
}

func TestOneRealProcessEndsAllWithItsCause(t *testing.T) {
	for _, act := range []string{"fails", "panics", "crashes", "fails while the others sleep"} {
		output, err := launch.Start(t, launch.How{Processes: 3}, act).Wait()
		require.ErrorContains(t, err, "exit status")
		require.Contains(t, output, "it "+act)
	}
}

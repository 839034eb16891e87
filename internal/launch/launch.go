// Package launch runs a test binary again as a program, alone or under mpirun on loopback, for tests that
// need real processes.
package launch

import (
	"context"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"
)

// Kills is how many times a test kills a process.
var Kills = flag.Int("kills", 4, "number of random moments at which to kill a process")

const variable = "BASALT_TEST_LAUNCHED" // a folder for the ids of the processes

// Main is for TestMain. In a process that Start has started, it runs the program.
func Main(m *testing.M, program func(args []string) int) {
	dir := os.Getenv(variable)
	if dir == "" {
		os.Exit(m.Run())
	}
	if os.WriteFile(filepath.Join(dir, strconv.Itoa(os.Getpid())), nil, 0o666) != nil {
		os.Exit(3)
	}
	os.Exit(program(os.Args[1:]))
}

// How says where a program runs. The zero How is one plain process.
type How struct {
	Processes int
	TCP       bool
}

// Job is a program that is running.
type Job struct {
	command *exec.Cmd
	output  strings.Builder
	ids     string
	size    int
	ended   chan struct{}
	err     error
}

// Start starts the program. It is killed after two minutes.
func Start(t *testing.T, how How, args ...string) *Job {
	if os.Getenv("BASALT_TEST_EMULATED") != "" || runtime.GOOS == "windows" {
		t.Skip("needs to start and kill processes")
	}
	args = append([]string{os.Args[0]}, args...)
	if how.Processes > 0 {
		path := map[bool]string{false: "self,vader", true: "self,tcp"}[how.TCP]
		args = append([]string{"mpirun", "--oversubscribe", "--mca", "oob_tcp_if_include", "lo", "--mca", "btl_tcp_if_include", "lo",
			"--mca", "btl", path, "--mca", "odls_base_sigkill_timeout", "0", "-n", strconv.Itoa(how.Processes)}, args...)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	j := &Job{command: exec.CommandContext(ctx, args[0], args[1:]...), ids: t.TempDir(), size: max(how.Processes, 1), ended: make(chan struct{})}
	j.command.Env = append(os.Environ(), variable+"="+j.ids, "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1")
	j.command.Stdout, j.command.Stderr, j.command.WaitDelay = &j.output, &j.output, 5*time.Second
	if err := j.command.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		j.err = j.command.Wait()
		cancel()
		close(j.ended)
	}()
	return j
}

// Until waits for a condition, and reports whether it came true before the job ended.
func (j *Job) Until(condition func() bool) bool {
	for !condition() {
		select {
		case <-j.ended:
			return false
		case <-time.After(200 * time.Microsecond):
		}
	}
	return true
}

// Signal sends a signal to one of the job's processes, if it is still running.
func (j *Job) Signal(which int, signal os.Signal) {
	var ids []os.DirEntry
	if j.Until(func() bool { ids, _ = os.ReadDir(j.ids); return len(ids) == j.size }) {
		id, _ := strconv.Atoi(ids[which%j.size].Name())
		select {
		case <-j.ended:
		default:
			if p, err := os.FindProcess(id); err == nil {
				_ = p.Signal(signal)
			}
		}
	}
}

// Wait returns all that the job printed, and how it ended.
func (j *Job) Wait() (string, error) {
	<-j.ended
	return j.output.String(), j.err
}

// Ways returns one plain process, or with MPI each number up to most, over shared memory and over TCP.
func Ways(most int) (ways []How) {
	if !MPI {
		return []How{{}}
	}
	for n := 1; n <= most; n++ {
		ways = append(ways, How{n, false}, How{n, true})
	}
	return ways
}

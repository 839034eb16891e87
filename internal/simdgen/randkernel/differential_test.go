package randkernel_test

import (
	"bufio"
	"bytes"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/internal/launch"
	"github.com/basalt/basalt/internal/simdgen/randkernel"
)

var (
	count       = flag.Int("kernels", 200, "how many kernels to test")
	seed        = flag.Uint64("seed", 1, "seed of the kernels and their inputs")
	only        = flag.Int("kernel", -1, "test only the kernel with this `number`")
	keep        = flag.String("keep", "", "keep the module in this `directory`")
	maxFailures = flag.Int("failures", 30, "stop once this many kernels have failed; 0 for never")
	emulate     = flag.Bool("qemu", true, "on amd64, also test arm64 if qemu-aarch64 is installed")
	simdgen     = flag.String("simdgen", "", "use this `program` instead of building simdgen")
)

const (
	batchSize = 100
	patience  = time.Minute // for one call of a kernel
)

// target is an architecture, and the command that runs its programs if the host cannot.
type target struct {
	arch     string
	emulator []string
}

type tester struct {
	module
	simdgen      string
	targets      []target
	failures     map[int][]string // by kernel, those not yet reported
	failed       []int
	runs, panics int
}

func TestKernelsMatchTheirSource(t *testing.T) {
	if testing.Short() || os.Getenv("BASALT_TEST_EMULATED") != "" || runtime.GOOS != "linux" || runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		t.Skip("needs time, the go command, and Linux on amd64 or arm64")
	}
	x := newTester(t)
	first, end := 0, *count
	if *only >= 0 {
		first, end = *only, *only+1
	}
	next := first
	for next < end && !x.hasEnough() {
		var kernels []randkernel.Kernel
		for ; next < end && len(kernels) < batchSize; next++ {
			kernels = append(kernels, randkernel.New(*seed, next))
		}
		x.test(kernels)
		x.report(kernels)
		if next%1000 == 0 {
			t.Logf("%d kernels so far, %d failed", next, len(x.failed))
		}
	}
	t.Logf("seed %d: %d kernels, %d sets of inputs, of which %d panic as they should", *seed, next-first, x.runs, x.panics)
	require.Empty(t, x.failed, "%d kernels failed; repeat one with -seed %d -kernel NUMBER -keep DIRECTORY", len(x.failed), *seed)
	if end-first >= batchSize {
		assert.Less(t, x.panics, x.runs/5, "too few runs reach the vector code")
	}
}

func newTester(t *testing.T) *tester {
	dir := *keep
	if dir == "" {
		dir = t.TempDir()
	}
	x := &tester{module: newModule(t, dir), simdgen: *simdgen, targets: []target{{arch: runtime.GOARCH}}, failures: map[int][]string{}}
	if qemu, err := exec.LookPath("qemu-aarch64"); err == nil && *emulate && runtime.GOARCH == "amd64" {
		x.targets = append(x.targets, target{"arm64", []string{qemu}})
	} else {
		t.Log("testing only", runtime.GOARCH)
	}
	if x.simdgen == "" {
		x.simdgen = filepath.Join(x.dir, "simdgen")
		output, err := x.command("", launch.BuildCommand(x.simdgen, basalt+"/simd/simdgen")...).CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	return x
}

func (x *tester) hasEnough() bool {
	return *maxFailures > 0 && len(x.failed)+len(x.failures) >= *maxFailures
}

func (x *tester) fail(kernel int, format string, args ...any) {
	x.failures[kernel] = append(x.failures[kernel], fmt.Sprintf(format, args...))
}

// report prints the failures in a batch, the shortest kernel first.
func (x *tester) report(kernels []randkernel.Kernel) {
	slices.SortStableFunc(kernels, func(a, b randkernel.Kernel) int { return len(a.Source) - len(b.Source) })
	for _, k := range kernels {
		if causes := x.failures[k.Number]; causes != nil {
			x.t.Errorf("-seed %d -kernel %d\n%s\n\n%s", *seed, k.Number, strings.Join(causes, "\n"), formatted(k.Source))
		}
	}
	x.failed = append(x.failed, slices.Sorted(maps.Keys(x.failures))...)
	clear(x.failures)
}

// test builds and runs a batch. If it does not build, it finds the kernels at fault and tests the rest.
func (x *tester) test(kernels []randkernel.Kernel) {
	if len(kernels) == 0 || x.hasEnough() {
		return
	}
	dir := fmt.Sprint("batch", kernels[0].Number)
	complaint := x.build(dir, kernels)
	if complaint == "" {
		for _, target := range x.targets {
			for from := 0; from >= 0; {
				from = x.run(dir, target, from)
			}
		}
	}
	if *keep == "" {
		require.NoError(x.t, os.RemoveAll(filepath.Join(x.dir, dir)))
	}
	if complaint == "" {
		return
	}
	if len(kernels) == 1 {
		x.fail(kernels[0].Number, "%s", head(complaint))
		return
	}
	named := linesByKernel(complaint)
	rest := slices.DeleteFunc(slices.Clone(kernels), func(k randkernel.Kernel) bool {
		if lines := named[k.Number]; lines != "" {
			x.fail(k.Number, "does not build:\n%s", head(lines))
			return true
		}
		return false
	})
	if len(rest) < len(kernels) {
		x.test(rest)
	} else {
		x.test(kernels[:len(kernels)/2])
		x.test(kernels[len(kernels)/2:])
	}
}

var kernelName = regexp.MustCompile(`\b(?:k|K|ref)(\d+)\b`)

// linesByKernel groups lines by the kernel or file that they name.
func linesByKernel(output string) map[int]string {
	lines := map[int]string{}
	for line := range strings.Lines(strings.ReplaceAll(output, "\n\t", " ")) {
		// An assembler's complaint may name a mask register, such as K1.
		if match := kernelName.FindStringSubmatch(line); match != nil && !strings.Contains(line, ".s:") && !strings.HasPrefix(line, "asm:") {
			number, _ := strconv.Atoi(match[1])
			lines[number] += line
		}
	}
	return lines
}

// head shortens the output of a program.
func head(output string) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	return strings.Join(lines[:min(len(lines), 20)], "\n")
}

// build makes a checker for each target, or returns what went wrong.
func (x *tester) build(dir string, kernels []randkernel.Kernel) (complaint string) {
	x.writeBatch(dir, kernels)
	var output bytes.Buffer
	cmd := x.command(dir+"/kernels", x.simdgen)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &output, &output, time.Second
	require.NoError(x.t, cmd.Start())
	watchdog := time.AfterFunc(5*patience, func() { _ = cmd.Process.Kill() })
	err := cmd.Wait()
	if watchdog.Stop(); err != nil {
		return fmt.Sprintf("simdgen: %v\n%s", err, &output)
	}
	for _, target := range x.targets {
		// The references are not optimised, which is quicker and shares no compiler bug with the twins.
		cmd := x.command(dir, "go", "build", "-o", "check-"+target.arch, "-ldflags=-s -w", "-gcflags=./kernels=-e -dwarf=false", "-gcflags=-e -N -l -dwarf=false")
		cmd.Env = append(cmd.Env, "GOARCH="+target.arch)
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Sprintf("go build for %s: %v\n%s", target.arch, err, output)
		}
	}
	return ""
}

// run checks the kernels from a number on. It returns where to go on after a crash, or else -1.
func (x *tester) run(dir string, target target, from int) int {
	cmd := x.command(dir, append(slices.Clone(target.emulator), "./check-"+target.arch, fmt.Sprint("-seed=", *seed), fmt.Sprint("-from=", from))...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	require.NoError(x.t, err)
	require.NoError(x.t, cmd.Start())
	watchdog := time.AfterFunc(patience, func() { _ = cmd.Process.Kill() })
	defer watchdog.Stop()

	kernel, running := -1, ""
	lines := bufio.NewScanner(stdout)
	for lines.Scan() {
		watchdog.Reset(patience)
		fields := strings.SplitN(lines.Text(), " ", 3)
		require.Len(x.t, fields, 3)
		kernel, err = strconv.Atoi(fields[1])
		require.NoError(x.t, err)
		switch fields[0] {
		case "run":
			running = fields[2]
		case "fail":
			x.fail(kernel, "%s, %s", target.arch, fields[2])
		case "done":
			var runs, panics int
			_, err := fmt.Sscan(fields[2], &runs, &panics)
			require.NoError(x.t, err)
			x.runs, x.panics = x.runs+runs, x.panics+panics
		}
	}
	require.NoError(x.t, lines.Err())
	if err = cmd.Wait(); err == nil {
		return -1
	}
	require.GreaterOrEqual(x.t, kernel, 0, "the checker for %s does not start: %v\n%s", target.arch, err, &stderr)
	x.fail(kernel, "%s, %s: crashes or hangs: %v\n%s", target.arch, running, err, head(stderr.String()))
	if x.hasEnough() {
		return -1
	}
	return kernel + 1
}

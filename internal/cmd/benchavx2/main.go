// Command benchavx2 times every instruction set that the CPU has against pure Go:
// through a world, in the built-in kernels and in compiled loops. It checks that they agree.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/basalt/basalt/arena"
	"github.com/basalt/basalt/internal/bench/kernels"
	"github.com/basalt/basalt/internal/bench/loops"
	"github.com/basalt/basalt/internal/bench/timing"
	"github.com/basalt/basalt/internal/bench/workloads"
	"github.com/basalt/basalt/simd"
)

const (
	rounds   = 15
	loopRows = 16384
	// bytesPerEntity is a position read and written, and a velocity read.
	bytesPerEntity = 24
)

// comparison is one run of the command.
type comparison struct {
	paths []simd.Path // the widest first, and Go last
	bars  []bar
}

func main() {
	log.SetFlags(0)
	svg := flag.String("svg", "", "also draw the speed-ups in this SVG `file`")
	flag.Parse()
	paths := simd.Paths()
	c := comparison{paths: paths[:slices.Index(paths, simd.Running())+1]}
	slices.Reverse(c.paths)
	machine := fmt.Sprintf("%s, %s %s/%s", cpuName(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	fmt.Println("CPU:", machine)
	if len(c.paths) == 1 {
		fmt.Println("Vector instructions are not available or are switched off here, so only the Go paths are timed.")
	}
	fmt.Printf("\nPosition += Velocity*dt in float32, through the ECS (medians of %d interleaved samples)\n", rounds)
	fmt.Printf("%10s  %-12s %10s %8s %9s\n", "entities", "path", "ns/entity", "GB/s", "speed-up")
	for _, n := range []int{1_000, 16_000, 1_000_000, 10_000_000} {
		if err := c.motion(n); errors.Is(err, arena.ErrOutOfMemory) {
			fmt.Printf("%10d  skipped: %v\n", n, err)
		} else if err != nil {
			log.Fatal(err)
		}
	}
	c.heading("Built-in kernels, in cache, in ns per element", "kernel", "over go")
	for _, k := range append(kernels.Cases(), kernels.Maths()...) {
		if err := c.kernel(k); err != nil {
			log.Fatal(err)
		}
	}
	c.heading(fmt.Sprintf("Go loops compiled by simdgen, on %d rows, in ns per row", loopRows), "loop", "source", "over source")
	for _, loop := range loops.Cases(loopRows) {
		if err := c.loop(loop); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println("\nAll the paths timed gave the same bits.")
	if *svg != "" {
		if err := os.WriteFile(*svg, chart(machine, c.bars), 0o666); err != nil {
			log.Fatal(err)
		}
	}
}

func use(path simd.Path) {
	if err := simd.Use(path); err != nil {
		log.Fatal(err)
	}
}

// onEachPath returns a trial for each path, of as many calls as make the switch
// between paths negligible.
func (c *comparison) onEachPath(calls int, run func()) (trials []timing.Trial) {
	for _, path := range c.paths {
		trials = append(trials, timing.Trial{Prepare: func() { use(path) }, Run: repeat(calls, run)})
	}
	return trials
}

func repeat(calls int, run func()) func() {
	return func() {
		for range calls {
			run()
		}
	}
}

func (c *comparison) motion(n int) error {
	m, err := workloads.NewMotion(n)
	if err != nil {
		return err
	}
	defer m.Close()
	plain := workloads.NewSlices(n)
	for _, path := range c.paths {
		use(path)
		m.Kernel()
		plain.Loop()
		rest := plain.Pos
		for chunk := range m.Movers.Chunks() {
			if !slices.Equal(m.Pos.Read(chunk), rest[:chunk.Len()]) {
				return fmt.Errorf("the %v path and the plain loop disagree on %d entities", path, n)
			}
			rest = rest[chunk.Len():]
		}
	}
	calls := max(1, 200_000/n)
	times := timing.Medians(rounds, 10*time.Millisecond, append(c.onEachPath(calls, m.Kernel), timing.Trial{Run: repeat(calls, plain.Loop)})...)
	for i, t := range times {
		name := "slice loop"
		if i < len(c.paths) {
			name = c.paths[i].String()
		}
		perEntity := t / float64(calls*n)
		fmt.Printf("%10d  %-12s %10.3f %8.1f %8.2fx\n", n, name, perEntity, bytesPerEntity/perEntity, times[len(times)-1]/t)
	}
	c.bars = append(c.bars, bar{fmt.Sprintf("ECS, %d entities", n), times[len(times)-1] / times[0]})
	return nil
}

// heading has a column for each path, and then the others.
func (c *comparison) heading(title, first string, others ...string) {
	fmt.Printf("\n%s\n%-18s", title, first)
	for _, path := range c.paths {
		fmt.Printf(" %8v", path)
	}
	for _, name := range others[:len(others)-1] {
		fmt.Printf(" %8s", name)
	}
	fmt.Printf("  speed-up %s\n", others[len(others)-1])
}

// row prints times, and how much faster each vector path is than the last of them.
func (c *comparison) row(name string, times []float64, elements int) {
	fmt.Printf("%-18s", name)
	for _, t := range times {
		fmt.Printf(" %8.3f", t/float64(elements))
	}
	for _, t := range times[:len(c.paths)-1] {
		fmt.Printf(" %6.1fx", times[len(times)-1]/t)
	}
	c.bars = append(c.bars, bar{name, times[len(times)-1] / times[0]})
}

func (c *comparison) kernel(k kernels.Case) error {
	name := k.Name + " " + k.Lane
	var digests []uint64
	for _, path := range c.paths {
		use(path)
		digests = append(digests, k.Digest())
	}
	if len(slices.Compact(digests)) > 1 {
		return fmt.Errorf("the paths disagree on %s", name)
	}
	const calls = 20
	trials := c.onEachPath(calls, k.Run)
	if k.Baseline != nil {
		trials = append(trials, timing.Trial{Run: repeat(calls, k.Baseline)})
	}
	times := timing.Medians(rounds, 2*time.Millisecond, trials...)
	if c.row(name, times[:len(c.paths)], calls*k.Elements); k.Baseline != nil {
		fmt.Print("  over package math:")
		for _, t := range times[:max(1, len(c.paths)-1)] {
			fmt.Printf(" %.1fx", times[len(c.paths)]/t)
		}
	}
	fmt.Println()
	return nil
}

func (c *comparison) loop(loop loops.Case) error {
	var digests []uint64
	for _, path := range c.paths {
		use(path)
		digests = append(digests, loop.Digest(loop.Kernel))
	}
	if len(slices.Compact(digests)) > 1 {
		return fmt.Errorf("the paths disagree on %s", loop.Name)
	}
	const calls = 4
	trials := append(c.onEachPath(calls, loop.Kernel), timing.Trial{Run: repeat(calls, loop.Source)})
	c.row(loop.Name, timing.Medians(rounds, 4*time.Millisecond, trials...), calls*loopRows)
	fmt.Println()
	return nil
}

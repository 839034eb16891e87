package simd_test

import (
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/internal/launch"
	"github.com/basalt/basalt/internal/race"
	"github.com/basalt/basalt/simd"
)

func TestMisuseIsRefusedBeforeAnyWrite(t *testing.T) {
	type Named struct{ Name string }
	pos := []Position{{1, 2}, {3, 4}, {5, 6}}
	vel, lanes := make([]Velocity, 3), as[float32](pos)
	for want, misuse := range map[string]func(){
		"simd.Integrate: the slices differ in length: 3 and 2":          func() { simd.Integrate(pos, vel[:2], 1) },
		"Position is 2 x float32 and float64 is 1 x float64":            func() { simd.Integrate(pos, make([]float64, 3), 1) },
		"and [3]float32 is 3 x float32":                                 func() { simd.Integrate(pos[:0], [][3]float32{}, 1) },
		"needs float32 or float64 lanes, but Named.Name is a string":    func() { simd.Integrate([]Named{}, []Named{}, 1) },
		"simd.Scale: needs float32 or float64 lanes, but int32 is":      func() { simd.Scale([]int32{}, 1) },
		"simd.Add: needs float32, float64 or 32-bit integer lanes":      func() { simd.Add([]int{}, []int{}, []int{}) },
		"simd.Integrate: an output overlaps part of an input":           func() { simd.Integrate(pos[1:], pos[:2], 1) },
		"simd.Mul: an output overlaps part of an input":                 func() { simd.Mul(pos[:2], vel[:2], pos[1:]) },
		"simd.Accelerate: pos and vel overlap":                          func() { simd.Accelerate(pos, pos, Position{}, 0, 1) },
		"simd.SinCos: sin and cos overlap":                              func() { simd.SinCos(pos, pos, vel) },
		"simd.Length: dst and v overlap":                                func() { simd.Length(lanes[3:], pos) },
		"simd.Length: needs one kind of lane":                           func() { simd.Length(make([]float64, 3), pos) },
		"simd.Sum: needs 1 to 4 lanes, but [5]float32 is 5 x float32":   func() { simd.Sum([][5]float32{}) },
		"simd.Normalize: needs 2 to 3 lanes":                            func() { simd.Normalize(lanes) },
		"simd.Compare: needs one lane":                                  func() { simd.Compare(simd.Mask{0}, pos, simd.Less, Position{}) },
		"simd.Compare: there is no comparison 9":                        func() { simd.Compare(simd.Mask{0}, lanes, 9, 0) },
		"simd.Select: needs a mask of 1 words for 3 rows, but it has 0": func() { simd.Select(pos, nil, pos, pos) },
		"simd.Clamp: needs lo <= hi, but axis 1 runs from 1 to 0":       func() { simd.Clamp(pos, Position{0, 1}, Position{}) },
		"simd.Wrap: needs a box of positive, finite size, but axis 0":   func() { simd.Wrap(lanes, 0, float32(math.Inf(1))) },
		"simd.LimitLength: needs a limit of zero or more, not NaN":      func() { simd.LimitLength(pos, math.NaN()) },
		"simd.RandomInt: needs a positive n, not 0":                     func() { simd.RandomInt(simd.Rand{}, uint64(1), 0) },
		"simd.Random: the slices differ in length: 6 and 1":             func() { simd.Random(lanes, simd.Rand{}, []uint64{1}, 0, 1) },
	} {
		func() {
			defer func() { assert.Contains(t, recover(), want) }()
			misuse()
		}()
		assert.Equal(t, []Position{{1, 2}, {3, 4}, {5, 6}}, pos, want)
	}
}

func TestArgumentsStayOnTheStack(t *testing.T) {
	if race.Enabled {
		t.Skip("what is reported to the race detector escapes")
	}
	assert.Zero(t, testing.AllocsPerRun(5, func() {
		var (
			pos, vel [64]Position
			x        [64]float32
			mask     [1]uint64
			entities [64]uint64
		)
		simd.Random(vel[:], simd.Rand{}, entities[:], Position{}, Position{1, 1})
		simd.Integrate(pos[:], vel[:], 1)
		simd.Bounce(pos[:], vel[:], simd.Min(pos[:]), simd.Sum(pos[:]), 1)
		simd.Length(x[:], pos[:])
		simd.Select(pos[:], simd.Compare(mask[:], x[:], simd.Less, 1), pos[:], vel[:])
	}))
}

func TestUseRefusesAnUnknownPath(t *testing.T) {
	before := simd.Running()
	assert.EqualError(t, simd.Use(7), "simd: there is no Path(7)")
	assert.Equal(t, before, simd.Running())
}

func TestEnvironmentChoosesThePath(t *testing.T) {
	if os.Getenv("SIMD_TEST_CHILD") != "" {
		t.Log("path:", simd.Running(), "active:", simd.Active(), simd.Paths(), simd.Use(simd.AVX2))
		return
	}
	paths := simd.Paths()
	if !slices.Contains(paths, simd.AVX2) || os.Getenv("GODEBUG") != "" {
		t.Skip("needs AVX2")
	}
	widest := paths[len(paths)-1].String()
	for setting, want := range map[string]string{
		"BASALT_SIMD=":            "path: " + widest + " active: avx2",
		"BASALT_SIMD=" + widest:   "path: " + widest + " active: avx2",
		"BASALT_SIMD=go":          "path: go active: go",
		"BASALT_SIMD=AVX2":        "path: avx2 active: avx2",
		"BASALT_SIMD=neon":        "cannot use neon: this program was built for amd64; ignoring BASALT_SIMD and using " + widest,
		"BASALT_SIMD=sse":         `"sse" is none of go, avx2, avx512, neon; ignoring BASALT_SIMD and using ` + widest,
		"GODEBUG=cpu.avx512f=off": "path: avx2 active: avx2 [go avx2] <nil>",
		"GODEBUG=cpu.avx2=off":    "path: go active: go [go] simd: cannot use avx2: GODEBUG turns it off",
	} {
		output, err := launch.Again(t, "SIMD_TEST_CHILD=1", "BASALT_SIMD=", "GORACE=atexit_sleep_ms=0", setting).CombinedOutput()
		require.NoError(t, err, "%s", output)
		assert.Contains(t, string(output), want, setting)
	}
}

// A stack dump stops the world, as a collection does. It can show a goroutine
// inside the assembly only if the runtime is able to stop it there.
func TestTheRuntimeCanStopAHugeCall(t *testing.T) {
	if simd.Running() == simd.Go || os.Getenv("BASALT_TEST_EMULATED") != "" {
		t.Skip("needs assembly at its real speed")
	}
	x, y := make([]float32, 1<<22), make([]float32, 1<<22)
	for frame, run := range map[string]func(){
		"asm.addx32(":            func() { simd.Add(x, x, y) },
		"simdSinCos32Args).run(": func() { simd.SinCos(x, y, x) },
	} {
		var stop atomic.Bool
		var wg sync.WaitGroup
		wg.Go(func() {
			for !stop.Load() {
				run()
			}
		})
		dump, stopped := make([]byte, 1<<16), false
		for try := 0; try < 500 && !stopped; try++ {
			runtime.GC()
			stopped = strings.Contains(string(dump[:runtime.Stack(dump, true)]), frame)
		}
		stop.Store(true)
		wg.Wait()
		assert.True(t, stopped, "%s never stopped between pieces", frame)
	}
}

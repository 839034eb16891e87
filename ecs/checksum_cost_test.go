package ecs_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
)

type vertex struct {
	ID          int
	Left, Right *vertex
	Extra       any
}

func worldOfValues[T any](t testing.TB, values ...T) *ecs.World {
	w := ecs.NewWorld()
	t.Cleanup(func() { require.NoError(t, w.Close()) })
	c := ecs.ManagedOf[T](w)
	for _, v := range values {
		w.Spawn(c.With(v))
	}
	return w
}

// vertices returns n of them, each linked by the function.
func vertices(n int, link func(vs []*vertex, i int)) []*vertex {
	vs := make([]*vertex, n)
	for i := range vs {
		vs[i] = &vertex{ID: i}
	}
	for i := range vs {
		link(vs, i)
	}
	return vs
}

func within(vs []*vertex, i int) *vertex {
	if i >= len(vs) {
		return nil
	}
	return vs[i]
}

func sharing(extra any) func([]*vertex, int) {
	return func(vs []*vertex, i int) { vs[i].Extra = extra }
}

// graphShapes makes the ways to link n vertices.
func graphShapes(n int) map[string]func(vs []*vertex, i int) {
	table, texture := map[int]int{}, make([]byte, 16*n)
	for i := range n {
		table[i] = i
	}
	return map[string]func(vs []*vertex, i int){
		"slice":  sharing(texture),
		"string": sharing(strings.Repeat("x", 64*n)),
		"map":    sharing(table),
		"box":    sharing([1 << 16]int16{}),
		"key":    func(vs []*vertex, i int) { vs[i].Extra = map[*[]byte]int{&texture: i, nil: 0} },
		"chain":  func(vs []*vertex, i int) { vs[i].Left = within(vs, i+1) },
		"ladder": func(vs []*vertex, i int) { vs[i].Left, vs[i].Right = within(vs, i+1), within(vs, i+2) },
		"ring":   func(vs []*vertex, i int) { vs[i].Left, vs[i].Right = vs[(i+1)%n], vs[(i+n-1)%n] },
		"even":   func(vs []*vertex, i int) { vs[i].ID, vs[i].Left = i%2, vs[(i+1)%n] },
		"family": func(vs []*vertex, i int) {
			vs[i].Left, vs[i].Right, vs[i].Extra = within(vs, 2*i+1), within(vs, 2*i+2), vs[max(i-1, 0)/2]
		},
	}
}

// The work shows in what is allocated: a walk for each value would take gigabytes.
func TestChecksumIsLinearInWhatValuesReach(t *testing.T) {
	const n = 3000
	for name, link := range graphShapes(n) {
		t.Run(name, func(t *testing.T) {
			vs := vertices(n, link)
			w := worldOfValues(t, vs...)
			var start, end runtime.MemStats
			runtime.ReadMemStats(&start)
			before := w.Checksum()
			runtime.ReadMemStats(&end)
			require.Less(t, (end.TotalAlloc-start.TotalAlloc)/n, uint64(16<<10))
			vs[n/2].ID += 2
			require.NotEqual(t, before, w.Checksum())
		})
	}
}

// Clone and Decode may give each value its own copy of what they shared.
func TestChecksumIgnoresWhatValuesShare(t *testing.T) {
	for _, n := range []int{4, 60, 128, 256, 600} {
		for name, link := range graphShapes(n) {
			var shared, apart []*vertex
			all := vertices(n, link)
			for _, i := range []int{n / 2, 0, n - 1, 1, n / 2} {
				shared, apart = append(shared, all[i]), append(apart, vertices(n, graphShapes(n)[name])[i])
			}
			require.Equal(t, worldOfValues(t, apart...).Checksum(), worldOfValues(t, shared...).Checksum(), "%s of %d", name, n)
		}
	}
}

func TestChecksumSeesEveryChangeToALargeCycle(t *testing.T) {
	const n = 1000
	seen := map[uint64]bool{}
	for i, change := range []func(vs []*vertex) *vertex{
		func(vs []*vertex) *vertex { return vs[0] },
		func(vs []*vertex) *vertex { return vs[100] },
		func(vs []*vertex) *vertex { return vs[101] },
		func(vs []*vertex) *vertex { vs[500].ID, vs[600].ID = vs[600].ID, vs[500].ID; return vs[0] },
		func(vs []*vertex) *vertex { vs[300].Right = vs[700]; return vs[0] },
		func(vs []*vertex) *vertex { vs[300].Right = vs[701]; return vs[0] },
		func(vs []*vertex) *vertex { vs[300].Extra = []int{1}; return vs[0] },
		func(vs []*vertex) *vertex { vs[300].Extra = []int{2}; return vs[0] },
	} {
		vs := vertices(n, func(vs []*vertex, i int) { vs[i].ID, vs[i].Left = 0, vs[(i+1)%n] })
		vs[500].ID = 1
		sum := worldOfValues(t, change(vs)).Checksum()
		require.False(t, seen[sum], "change %d", i)
		seen[sum] = true
	}
}

func randomNumbers[T int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64 | uintptr | float32 | float64](r *rand.Rand) any {
	s := make([]T, r.IntN(1<<r.IntN(13)))
	for i := range s {
		s[i] = T(r.IntN(128)) * T(r.IntN(2))
	}
	if len(s)%2 == 1 && T(0)-T(1&len(s)) < 0 { // T has a sign
		s[0] = -s[0] - 1
	}
	return s
}

// The figure is the one that version 1 deltas hold, for every value that is a tree
// or meets few references.
func TestChecksumOfManagedValuesHasItsRecordedValue(t *testing.T) {
	type mixed struct {
		numbers [40]int16
		next    *vertex
		text    string
	}
	r := rand.New(rand.NewPCG(1, 2))
	long, sum := strings.Repeat("long", 1000), uint64(0)
	extras := []func(*rand.Rand) any{
		randomNumbers[int], randomNumbers[int8], randomNumbers[int16], randomNumbers[int32], randomNumbers[int64],
		randomNumbers[uint], randomNumbers[uint8], randomNumbers[uint16], randomNumbers[uint32], randomNumbers[uint64],
		randomNumbers[uintptr], randomNumbers[float32], randomNumbers[float64],
		func(*rand.Rand) any { return nil },
		func(*rand.Rand) any { return []float32{float32(math.NaN()), float32(math.Inf(-1))} },
		func(*rand.Rand) any { return &[2]complex64{1i, 2} },
		func(*rand.Rand) any { return []complex128{complex(math.NaN(), 3)} },
		func(*rand.Rand) any { return []bool{true, false} },
		func(r *rand.Rand) any { return long[r.IntN(len(long)):] },
		func(r *rand.Rand) any { return mixed{[40]int16{3: -1}, &vertex{ID: r.IntN(9)}, long} },
		func(r *rand.Rand) any { return mixed{text: long[:r.IntN(9)]} },
		func(*rand.Rand) any { return map[string]any{long: 1, "a": []int{2}, "b": long} },
		func(*rand.Rand) any { return map[*vertex]int{{ID: 1}: 2, {ID: 1}: 1, {ID: 0}: 3} },
		func(r *rand.Rand) any {
			m := map[int]string{}
			for i := range r.IntN(200) {
				m[i*i] = fmt.Sprint(i)
			}
			return m
		},
	}
	for round := range 200 {
		n := 1 + r.IntN(50)
		if round%20 == 0 {
			n = 400
		}
		vs := vertices(n, func(vs []*vertex, i int) {
			vs[i].Extra = extras[r.IntN(len(extras))](r)
			if n > 50 {
				vs[i].Left, vs[i].Right = within(vs, 2*i+1), within(vs, 2*i+2)
			} else {
				vs[i].Left, vs[i].Right = within(vs, r.IntN(2*n)), within(vs, r.IntN(2*n))
			}
		})
		sum = 31*sum + worldOfValues(t, vs[:min(n, 12)]...).Checksum()
	}
	require.Equal(t, uint64(0x24b17881a6cd15b9), sum)
}

func BenchmarkChecksumOfManagedValues(b *testing.B) {
	const n = 2000
	run := func(name string, w *ecs.World) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				w.Checksum()
			}
		})
	}
	for _, name := range []string{"slice", "chain", "ladder", "ring"} {
		run(name, worldOfValues(b, vertices(n, graphShapes(n)[name])...))
	}
	run("short", worldOfValues(b, vertices(n, sharing("name"))...))
	run("own-slices", worldOfValues(b, vertices(n, func(vs []*vertex, i int) { vs[i].Extra = make([]int32, 200) })...))
	run("one-chain", worldOfValues(b, vertices(n, graphShapes(n)["chain"])[0]))
	run("floats", worldOfValues(b, make([]float32, 1<<20)))
}

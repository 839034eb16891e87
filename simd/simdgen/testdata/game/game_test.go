package game

import (
	"reflect"
	"sync"
	"testing"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/simd"

	shapes "example.com/user/geometry"
)

func rows[T any](n int, value func(i int) T) (s []T) {
	for i := range n {
		s = append(s, value(i))
	}
	return s
}

// same requires that run gives the same with the sources and with the kernels.
func same[T any](t *testing.T, run func(n int, kernels bool) T) {
	for _, path := range simd.Paths() {
		if err := simd.Use(path); err != nil {
			t.Fatal(err)
		}
		for _, n := range []int{0, 5, 64, 333, 40_001} {
			if !reflect.DeepEqual(run(n, false), run(n, true)) {
				t.Errorf("%d rows differ on %v", n, path)
			}
		}
	}
}

func either[F any](kernels bool, source, kernel F) F {
	if kernels {
		return kernel
	}
	return source
}

func TestMove(t *testing.T) {
	for _, extras := range []int{0, 1} {
		same(t, func(n int, kernels bool) []any {
			w := &World{&Rules{Wind: Vec{X: 3}, Costs: []int32{1, 10, 100}, names: map[string]int{}}, rows(n, func(i int) Body {
				return Body{Vec: Vec{X: float32(i)}, Kind: Kind(i % 3), Target: ecs.Entity(i)}
			})}
			vel, extra := rows(n, func(i int) Vec { return Vec{Y: float32(i)} }), make([]int32, extras*n)
			return []any{either(kernels, w.move, w.Move)(vel, extra), w.Bodies, extra}
		})
	}
	if (&World{}).Step(nil) != 0 {
		t.Error("a nil pointer that no row follows")
	}
}

func TestDraw(t *testing.T) {
	same(t, func(n int, kernels bool) []any {
		points, picks, ids := make([]Vec, n), make([]int, n), rows(n, func(i int) ecs.Entity { return ecs.Entity(i) })
		chosen := rows((n+63)/64, func(i int) uint64 { return uint64(i+1) * 0x9e3779b97f000015 })
		either(kernels, draw, Draw)(points, picks, ids, chosen, simd.NewRand(1, 2), simd.NewDice(3, 4))
		return []any{points, picks}
	})
}

func TestNearest(t *testing.T) {
	same(t, func(n int, kernels bool) []any {
		best, ones, starts := make([]float32, n), make([]int, n), rows(n+1, func(i int) int32 { return int32(3*i + i%4) })
		values := rows(3*n+4, func(i int) float32 { return float32(i*7%11 - 5) })
		return []any{either(kernels, nearest, Nearest)(best, ones, starts, values), best, ones}
	})
}

func TestShift(t *testing.T) {
	same(t, func(n int, kernels bool) []any {
		table, apart := [80]float32(rows(80, func(i int) float32 { return float32(i) })), make([]float32, n)
		either(kernels, shift, Shift)(&table, apart)
		either(kernels, shift, Shift)(&table, table[1:])
		return []any{table, apart}
	})
}

func TestRecolour(t *testing.T) {
	same(t, func(n int, kernels bool) []shapes.Tile {
		tiles := make([]shapes.Tile, n)
		either(kernels, recolour, Recolour)(tiles, tiles, simd.NewDice(1, 2))
		return tiles
	})
}

// TestRace is meant to fail under the race detector. All its rows are done in assembly.
func TestRace(*testing.T) {
	shared := make([]float32, 1024)
	var wg sync.WaitGroup
	wg.Go(func() { Double(shared[:512], make([]float32, 512)) })
	wg.Go(func() { Double(make([]float32, 512), shared[256:768]) })
	wg.Wait()
}

package main

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/docs/examples/internal/demotest"
	"github.com/basalt/basalt/ecs"
)

func TestProgram(t *testing.T) {
	demotest.Check(t, program(), "bcd55ad55bf258c7", "-steps", "10")
	demotest.Check(t, program(), "1a6a291425145af3", "-steps", "10", "-turning", "0.1")
	demotest.Fails(t, program(), "-turning", "-turning", "2")
}

const dt = 1.0 / 60

// sprite is the model as a plain struct.
type sprite struct {
	angle, spin float32
	shape       Shape
	transform   Transform
}

func stepPlain(sprites []sprite) {
	for i := range sprites {
		if s := &sprites[i]; s.spin != 0 {
			s.angle += s.spin * dt
			sin, cos := math.Sincos(float64(s.angle))
			s.transform.set(&s.shape, float32(sin), float32(cos))
		}
	}
}

func start(tb testing.TB, n int, turning float64) (*ecs.World, *model) {
	w := ecs.NewWorld(ecs.WithWorkers(1))
	tb.Cleanup(func() { w.Close() })
	m, err := newModel(w, n, 1, turning)
	require.NoError(tb, err)
	return w, m
}

func (m *model) sprites() (list []sprite) {
	for _, row := range ecs.Rows4(m.all, m.angle, m.spin, m.shape, m.transform) {
		angle, spin, shape, transform := row.Get()
		list = append(list, sprite{float32(*angle), float32(*spin), *shape, *transform})
	}
	return list
}

func TestAgreesWithPlainStructs(t *testing.T) {
	for _, turning := range []float64{0.01, 0.5, 0.97, 1} {
		w, m := start(t, 5000, turning)
		want := m.sprites()
		for range 5 {
			require.NoError(t, w.Update(dt))
			stepPlain(want)
		}
		assert.InEpsilon(t, 5000*turning, w.Query(m.dirty).Count(), 0.3)
		for i, got := range m.sprites() {
			a, b := want[i].transform, got.transform
			require.InDeltaSlice(t, []float32{a.Cos, a.Sin, a.X, a.Y}, []float32{b.Cos, b.Sin, b.X, b.Y}, 1e-5)
		}
	}
}

func TestTransformTakesTheAnchorToTheOrigin(t *testing.T) {
	var got Transform
	got.set(&Shape{Scale: 2, AnchorX: 3, AnchorY: 5}, 0.5, 0.25)
	assert.Equal(t, Transform{Cos: 0.5, Sin: 1, X: 1*5 - 0.5*3, Y: -1*3 - 0.5*5}, got)
}

func BenchmarkSprites(b *testing.B) {
	for _, n := range []int{1024, 10_000, 1_000_000} {
		b.Run(fmt.Sprintf("n=%d/impl=basalt", n), func(b *testing.B) {
			w, _ := start(b, n, 1)
			for b.Loop() {
				if err := w.Update(dt); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(fmt.Sprintf("n=%d/impl=plain", n), func(b *testing.B) {
			_, m := start(b, n, 1)
			sprites := m.sprites()
			for b.Loop() {
				stepPlain(sprites)
			}
		})
	}
}

// BenchmarkRebuild times the second system alone, for 10,000 sprites.
func BenchmarkRebuild(b *testing.B) {
	for _, percent := range []float64{100, 1} {
		b.Run(fmt.Sprintf("percent=%v", percent), func(b *testing.B) {
			w, m := start(b, 10_000, percent/100)
			require.NoError(b, w.Update(dt))
			for b.Loop() {
				m.rebuild(ecs.Step{})
			}
			b.ReportMetric(float64(w.Query(m.dirty).Count()), "sprites")
		})
	}
}

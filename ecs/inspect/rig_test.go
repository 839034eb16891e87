package inspect_test

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/inspect"
)

// These tests make the page's requests. Those of the page itself are in internal/browsertest.

type (
	Position struct{ X, Y float32 }
	Place    struct{ X, Y float64 }
	Body     struct {
		Mass  float64
		Legs  [2]struct{ Length int16 }
		Tame  bool
		Owner ecs.Entity
		Name  ecs.Text
		Marks ecs.List[uint8]
	}
	Notes struct {
		Title string
		Pages []int
		Price float32
	}
	Huge  [1 << 19]byte
	Team  uint8
	Likes struct{ Much int }
	Heat  float32
	Tally struct{ Steps int }
)

// scene has ten entities on a diagonal, which walk up, with a few more on the first three.
type scene struct {
	*ecs.World
	pos    ecs.Component[Position]
	bodies ecs.Component[Body]
	all    []ecs.Entity
}

func newScene(t testing.TB) *scene {
	w := ecs.NewWorld(ecs.WithHidden[Huge]())
	t.Cleanup(func() { require.NoError(t, w.Close()) })
	s := &scene{World: w, pos: ecs.ComponentOf[Position](w), bodies: ecs.ComponentOf[Body](w)}
	for i := range 10 {
		s.all = append(s.all, w.Spawn(s.pos.With(Position{float32(i), float32(i)}), ecs.ComponentOf[Place](w).With(Place{float64(i), 9}), ecs.SharedOf[Team](w).With(Team(i%2))))
	}
	s.bodies.Set(s.all[0], Body{Mass: 0.1, Tame: true, Owner: s.all[1], Name: ecs.NewText(w, "Ann Lee"), Marks: ecs.NewList[uint8](w, 4, 5)})
	s.bodies.Set(s.all[1], Body{Mass: math.NaN(), Legs: [2]struct{ Length int16 }{{1}, {-3}}})
	ecs.ManagedOf[Notes](w).Set(s.all[2], Notes{"Ode", []int{1}, 2.5})
	ecs.ComponentOf[Huge](w).Set(w.Spawn(), Huge{})
	ecs.RelationOf[Likes](w).Link(s.all[1], s.all[0], Likes{3})
	ecs.LatticeOf[Team](w, ecs.Space{X: 4, Y: 4, Z: 2}).Place(s.all[1], ecs.Cell{X: 3, Y: 0})
	ecs.FieldOf[Heat](w, ecs.Space{X: 2, Y: 1, CellSize: 5}).Write()[1] = 8
	_, err := w.SetParent(s.all[2], s.all[0])
	walkers, tally := w.Query(s.pos), ecs.ResourceOf[Tally](w)
	require.NoError(t, errors.Join(err,
		w.AddSystemFunc("walk", func(ecs.Step) {
			for _, row := range ecs.Rows1(walkers, s.pos) {
				row.Get().Y++
			}
		}, ecs.Writes(s.pos)),
		w.AddSystemFunc("count", func(step ecs.Step) {
			if tally.Get().Steps++; step.Number == 2 {
				step.Commands.SetEnabled(s.all[0], s.pos, false)
			}
		}, ecs.Writes(tally))))
	return s
}

type page struct {
	*testing.T
	url string
	// leave closes the page, and stop also waits for the run to end.
	leave, stop func()
}

// serve opens a page on a world that is paused, and is otherwise updated until stop.
func serve(t *testing.T, w *ecs.World, config inspect.Config, afterUpdate ...func()) *page {
	in, err := inspect.Serve(w, config)
	require.NoError(t, err)
	var stopping atomic.Bool
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for in.Pause(); !stopping.Load() && w.Update(1) == nil; time.Sleep(100 * time.Microsecond) {
			for _, f := range afterUpdate {
				f()
			}
		}
	}()
	presence, err := http.Get(in.URL() + "api/presence")
	require.NoError(t, err)
	p := &page{T: t, url: in.URL(), leave: func() { presence.Body.Close() }}
	p.stop = func() {
		if !stopping.Swap(true) {
			go http.Post(p.url+"api/control", "", strings.NewReader(`{"Do": "run"}`))
			<-stopped
			require.NoError(t, errors.Join(in.Close(), in.Close()))
			p.leave()
		}
	}
	t.Cleanup(p.stop)
	return p
}

func (p *page) send(method, url, body string, change func(*http.Request)) (status int, text string) {
	p.Helper()
	request, err := http.NewRequestWithContext(p.Context(), method, url, strings.NewReader(body))
	require.NoError(p, err)
	change(request)
	response, err := http.DefaultClient.Do(request)
	require.NoError(p, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	require.NoError(p, err)
	return response.StatusCode, string(data)
}

func (p *page) ask(name, body string) string {
	p.Helper()
	status, text := p.send("POST", p.url+"api/"+name, body, func(*http.Request) {})
	require.Equal(p, http.StatusOK, status, "%s: %s", body, text)
	return text
}

func (p *page) refuses(name, body, cause string) {
	p.Helper()
	status, text := p.send("POST", p.url+"api/"+name, body, func(*http.Request) {})
	require.GreaterOrEqual(p, status, 400, body)
	require.Contains(p, text, cause)
}

func decoded[T any](p *page, text string) (v T) {
	require.NoError(p, json.Unmarshal([]byte(text), &v))
	return v
}

type status struct {
	Step, Oldest, Newest int
	Paused               bool
	NoRewind             string
}

func (p *page) status() status { return decoded[status](p, p.ask("status", "{}")) }

func (p *page) step(n int) {
	for range n {
		for want := decoded[status](p, p.ask("control", `{"Do": "step"}`)).Step; p.status().Step <= want; {
		}
	}
}

type frame struct {
	Status   struct{ Serial int }
	Box      *struct{ Left, Bottom, Right, Top float64 }
	Colours  struct{ Least, Most float64 }
	Visible  int
	Selected *[2]float64
	shades   []byte
}

func (p *page) frame(body string) frame {
	data := p.ask("frame", body)
	end := 4 + binary.LittleEndian.Uint32([]byte(data))
	f := decoded[frame](p, data[4:end])
	f.shades = []byte(data[end:])
	return f
}

package inspect_test

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/inspect"
	"github.com/basalt/basalt/ecs/record"
)

func newWorld(t *testing.T, options ...ecs.Option) *ecs.World {
	w := ecs.NewWorld(options...)
	t.Cleanup(func() { require.NoError(t, w.Close()) })
	return w
}

func editOf(component, path, text string) string {
	return fmt.Sprintf(`{"Entity": "1v1", "Component": %q, "Path": %q, "Text": %q}`, component, path, text)
}

func TestLookingAndBadEditsChangeNothing(t *testing.T) {
	build := func() (*ecs.World, func() string) {
		w := newWorld(t, ecs.WithIncrementalSnapshots(), ecs.WithMemoryLimit(64<<20))
		bodies, pos := ecs.ComponentOf[Body](w), ecs.ComponentOf[Position](w)
		w.Spawn(bodies.With(Body{Name: ecs.NewText(w, "Ann")}), ecs.SharedOf[Team](w).With(1))
		ecs.ResourceOf[Tally](w).Get().Steps = 1
		require.NoError(t, w.AddSystemFunc("spawn", func(s ecs.Step) { s.Commands.Spawn(pos.With(Position{})) }))
		changed := w.Query(ecs.Changed(bodies))
		for range changed.Chunks() {
		}
		return w, func() string {
			var saved strings.Builder
			require.NoError(t, w.Save(&saved))
			return fmt.Sprint(w.Checksum(), changed.Count(), w.Restores(), w.Spawn(), saved.String())
		}
	}
	w, state := build()
	p := serve(t, w, inspect.Config{Edit: true, Rewind: 64 << 20})
	p.ask("watch", `{"Entity": "1v1", "Component": "Body", "On": true}`)
	for step := range 2 {
		p.step(1)
		p.refuses("edit", editOf("Body", "Mass", "heavy"), "number")
		p.refuses("edit", editOf("Body", "Marks", "[1, 300]"), "300")
		p.refuses("edit", editOf("Team", "", "300"), "300")
		p.refuses("edit", `{"Resource": "Tally", "Path": "Steps", "Text": "x"}`, "number")
		for _, shown := range []int{step, step + 1} {
			p.ask("control", fmt.Sprintf(`{"Do": "show", "Step": %d}`, shown))
			for _, name := range []string{"entity", "find", "world", "choices"} {
				p.ask(name, `{"Entity": "1v1", "Text": "Body~a"}`)
			}
			p.send("GET", p.url+"api/checkpoint", "", func(*http.Request) {})
		}
	}
	p.stop()
	twin, want := build()
	for twin.Steps() < w.Steps() {
		require.NoError(t, twin.Update(1))
	}
	require.Equal(t, want(), state())
}

func TestAnEditLeavesTheOtherFieldsAlone(t *testing.T) {
	type brain struct {
		Rate    int
		weights []int
	}
	type Agent struct {
		Age   int
		Inner struct {
			Size  int `json:"size"`
			Extra any
		}
		Hands [2]struct {
			Grip int
			Held any
		}
		Brain *brain
		Bag   map[string]int
	}
	w := newWorld(t)
	agents, want := ecs.ManagedOf[Agent](w), Agent{Brain: &brain{1, []int{2}}, Bag: map[string]int{"a": 1, "b": 2}}
	want.Inner.Extra, want.Hands[0].Held, want.Hands[1].Held = 3, 4, 5
	e := w.Spawn(agents.With(want))
	p := serve(t, w, inspect.Config{Edit: true})
	for _, path := range []string{"Age", "Inner.size", "Hands[1].Grip", "Bag.b"} {
		p.ask("edit", editOf("Agent", path, "7"))
	}
	for _, path := range []string{"Brain.Rate", "Inner.Extra"} {
		p.refuses("edit", editOf("Agent", path, "7"), "cannot be edited")
	}
	p.stop()
	want.Age, want.Inner.Size, want.Hands[1].Grip, want.Bag = 7, 7, 7, map[string]int{"a": 1, "b": 7}
	require.Equal(t, want, *agents.Get(e))
	require.Same(t, want.Brain, agents.Get(e).Brain)
}

type tenfold int

func (k tenfold) MarshalJSON() ([]byte, error) { return json.Marshal(10 * int(k)) }

func TestAnEditThatWouldLoseSomethingIsRefused(t *testing.T) {
	type (
		level int
		A     struct{ X int }
		B     struct{ X int }
		Stamp struct {
			time.Time
			Count int
		}
		Hidden struct {
			level
			V int
		}
		Twice struct {
			A
			B
			V int
		}
		Once struct {
			A
			V int
		}
		Things struct {
			Stamp  Stamp
			Stamps []Stamp
			Hidden *Hidden
			Twice  []Twice
			Once   []Once
			Kinds  []tenfold
			Nested map[string]map[string]int
		}
	)
	fresh := func() Things {
		return Things{Stamp{Count: 7}, []Stamp{{Count: 7}}, &Hidden{5, 1}, []Twice{{A{2}, B{3}, 1}}, []Once{{A{2}, 1}}, []tenfold{1, 2},
			map[string]map[string]int{"a": {"b.c": 1}, "a.b": {"c": 2}}}
	}
	w := newWorld(t)
	things := ecs.ManagedOf[Things](w)
	e := w.Spawn(things.With(fresh()))
	p := serve(t, w, inspect.Config{Edit: true})
	for _, path := range []string{"Stamps", "Hidden.V", "Twice[0].V", "Kinds", "Nested.a.b.c"} {
		p.refuses("edit", editOf("Things", path, "9"), "cannot be edited")
	}
	p.ask("edit", editOf("Things", "Stamp.Time", "2000-01-01T00:00:00Z"))
	p.ask("edit", editOf("Things", "Once[0].V", "9"))
	p.stop()
	want := fresh()
	want.Stamp.Time, want.Once[0].V = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC), 9
	require.Equal(t, want, *things.Get(e))
}

func TestAValueThatIsTooLargeToShowIsStillWatched(t *testing.T) {
	type Log struct{ Lines []int }
	type Trail struct{ Marks ecs.List[int64] }
	type Ring struct{ Next *Ring }
	w, ring := newWorld(t), new(Ring)
	ring.Next = ring
	logs, trails := ecs.ManagedOf[Log](w), ecs.ComponentOf[Trail](w)
	e := w.Spawn(logs.With(Log{make([]int, 140_000)}), trails.With(Trail{ecs.NewList(w, make([]int64, 40_000)...)}), ecs.ManagedOf[Ring](w).With(*ring))
	require.NoError(t, w.AddSystemFunc("once", func(ecs.Step) {
		logs.Get(e).Lines[9]++
		trails.Get(e).Marks.Items(w)[9]++
		w.SetSystemEnabled("once", false)
	}))
	p := serve(t, w, inspect.Config{})
	p.ask("watch", `{"Entity": "1v1", "Component": "Log", "On": true}`)
	p.ask("watch", `{"Entity": "1v1", "Component": "Trail", "On": true}`)
	p.refuses("watch", `{"Entity": "1v1", "Component": "Ring", "On": true}`, "cycle")
	p.refuses("last-change", `{"Entity": "1v1", "Component": "Ring"}`, "cycle")
	p.step(1)
	require.Equal(t, 2, strings.Count(p.ask("entity", `{"Entity": "1v1"}`), `"By":"once"`))
}

type Touchy struct{}

func (Touchy) MarshalText() ([]byte, error) { panic("touched") }
func (*Touchy) UnmarshalText([]byte) error  { return nil }

func TestAValueThatCannotBeShownHidesNoOther(t *testing.T) {
	type Person struct{ Mother, Father *Person }
	type Log struct{ Lines []int }
	w := newWorld(t)
	var youngest *Person
	for range 20 { // each doubles the JSON
		youngest = &Person{youngest, youngest}
	}
	stale, bodies := ecs.NewText(w, "gone"), ecs.ComponentOf[Body](w)
	e := w.Spawn(bodies.With(Body{}), ecs.ComponentOf[Touchy](w).With(Touchy{}), ecs.ComponentOf[Position](w).With(Position{X: 77}),
		ecs.ManagedOf[Person](w).With(*youngest), ecs.ManagedOf[Log](w).With(Log{make([]int, 1<<18)}))
	w.Despawn(w.Spawn(bodies.With(Body{Name: stale})))
	bodies.Get(e).Name = stale
	ecs.ResourceOf[Touchy](w).Get()
	*ecs.ResourceOf[Person](w).Get() = *youngest
	p := serve(t, w, inspect.Config{})
	for _, part := range []string{`"Text":"77"`, "touched", "of their own type", "too large", "stale"} {
		assert.Contains(t, p.ask("entity", `{"Entity": "1v1"}`), part)
	}
	assert.Regexp(t, "of their own type.*touched", p.ask("world", "{}"))
	assert.Contains(t, p.ask("find", `{"Text": "Position"}`), `"Count":1`)
	assert.Contains(t, p.ask("find", `{"Text": "Body~gone"}`), `"Count":0`)
	assert.Contains(t, p.ask("find", `{"Text": "Person.Mother=null"}`), `"Count":0`)
	p.refuses("frame", `{"View": {"X": "`+strings.Repeat(".", 1<<12)+`"}}`, "at most")
	p.stop()
	bodies.Get(e).Name = ecs.Text{}
}

func TestASmallTreeIsShownFoundAndEdited(t *testing.T) {
	type Plan struct {
		Cost  int
		Steps []*Plan
	}
	w := newWorld(t)
	plans := ecs.ManagedOf[Plan](w)
	e := w.Spawn(plans.With(Plan{1, []*Plan{{2, []*Plan{{Cost: 3}}}}}))
	p := serve(t, w, inspect.Config{Edit: true})
	assert.Contains(t, p.ask("entity", `{"Entity": "1v1"}`), `"Path":"Steps[0].Steps[0].Cost","Text":"3"`)
	assert.Contains(t, p.ask("find", `{"Text": "Plan.Steps=3"}`), `"Count":1`)
	p.ask("edit", editOf("Plan", "Steps[0].Steps[0].Cost", "7"))
	p.stop()
	require.Equal(t, Plan{1, []*Plan{{2, []*Plan{{Cost: 7}}}}}, *plans.Get(e))
}

func TestAHubCostsNoMoreThanIsShown(t *testing.T) {
	w := newWorld(t)
	hub, likes := w.Spawn(), ecs.RelationOf[Likes](w)
	for range 50_000 {
		likes.Link(w.Spawn(), hub, Likes{})
	}
	p := serve(t, w, inspect.Config{})
	p.ask("entity", `{"Entity": "1v1"}`)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	require.Contains(t, p.ask("entity", `{"Entity": "1v1"}`), `"More":true`)
	runtime.ReadMemStats(&after)
	require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(400_000))
}

func TestRewindingCountsWhatArchetypesCost(t *testing.T) {
	w := newWorld(t)
	for i := range 1000 {
		w.Spawn(ecs.SharedOf[int](w).With(i))
	}
	p := serve(t, w, inspect.Config{Rewind: 4 << 20})
	p.step(6)
	require.Equal(t, status{6, 5, 6, true, ""}, p.status(), "a copy takes about 1 MiB of the Go heap")
}

func TestAPanicInACopyOnlyEndsRewinding(t *testing.T) {
	w := newWorld(t)
	ecs.Define(w, ecs.Definition[Notes]{Clone: func(n Notes) Notes {
		if n.Price > 0 {
			panic("not for copying")
		}
		return n
	}})
	notes := ecs.ManagedOf[Notes](w)
	e := w.Spawn(notes.With(Notes{}))
	require.NoError(t, w.AddSystemFunc("price", func(ecs.Step) { notes.Get(e).Price++ }))
	p := serve(t, w, inspect.Config{Rewind: 64 << 20})
	p.step(2)
	require.Equal(t, status{2, 0, 2, true, "not for copying"}, p.status())
}

func TestAnEditWhoseObserverPanicsIsStillShown(t *testing.T) {
	w := newWorld(t)
	pos := ecs.ComponentOf[Position](w)
	w.Spawn(pos.With(Position{}))
	pos.OnSet(func(ecs.Entity, *Position) { panic("observed") })
	p := serve(t, w, inspect.Config{Edit: true, Rewind: 64 << 20})
	p.refuses("edit", editOf("Position", "X", "77"), "observed")
	p.step(1)
	p.ask("control", `{"Do": "show", "Step": 0}`)
	require.Contains(t, p.ask("entity", `{"Entity": "1v1"}`), `"Text":"77"`)
}

func TestTheLastChangeIsFoundAcrossAGap(t *testing.T) {
	w := newWorld(t)
	pos := ecs.ComponentOf[Position](w)
	e := w.Spawn(pos.With(Position{}))
	require.NoError(t, w.AddSystemFunc("jump", func(s ecs.Step) {
		if pos.Get(e).X = 1; s.Number == 2 {
			panic("once")
		}
	}))
	p := serve(t, w, inspect.Config{Rewind: 64 << 20}, func() {
		if w.Steps() == 2 {
			assert.Panics(t, func() { _ = w.Update(1) })
		}
	})
	p.step(3)
	require.Equal(t, status{1, 0, 4, true, ""}, decoded[status](p, p.ask("last-change", `{"Entity": "1v1", "Component": "Position"}`)))
	for _, want := range []int{2, 4} {
		require.Equal(t, want, decoded[status](p, p.ask("control", `{"Do": "step"}`)).Step)
	}
}

func TestClosingInAnyOrder(t *testing.T) {
	for _, worldFirst := range []bool{false, true} {
		w := newWorld(t)
		var in *inspect.Inspector
		w.OnUpdate(func() {
			if worldFirst {
				require.NoError(t, w.Close())
			}
			require.NoError(t, in.Close())
		})
		_, err := inspect.Serve(w, inspect.Config{Tables: []*record.Table{nil}})
		require.ErrorContains(t, err, "nil")
		in, err = inspect.Serve(w, inspect.Config{Rewind: 1 << 20})
		require.NoError(t, err)
		require.NoError(t, w.Update(1))
		in.Pause()
	}
}

func TestManyDotsAndSomeThatAreNowhere(t *testing.T) {
	w := newWorld(t)
	pos, places := ecs.ComponentOf[Position](w), ecs.ComponentOf[Place](w)
	const n = 37
	xs, plain, shaded := []float64{math.NaN(), math.Inf(1), math.Inf(-1), -1}, make([]byte, n), make([]byte, n)
	for i := range n {
		xs, plain[i], shaded[i] = append(xs, float64(i)), 1, byte(2.5+253*float64(i+1)/n)
	}
	for _, x := range xs {
		w.Spawn(pos.With(Position{float32(x), 0.5}), places.With(Place{x, 0.5}))
	}
	p := serve(t, w, inspect.Config{})
	for _, axes := range []string{`"X": "Position.X", "Y": "Position.Y"`, `"X": "Place.X", "Y": "Place.Y"`, `"X": "Place.X", "Y": "Position.Y"`} {
		view := fmt.Sprintf(`{"View": {"Width": %d, "Height": 1, %s`, n, axes)
		assert.Equal(t, shaded, p.frame(view+`, "Colour": "Place.X", "Box": {"Left": -0.5, "Right": 36.5, "Top": 1}}}`).shades, axes)
	}
	const view = `{"Selected": "1v1", "View": {"Width": 37, "Height": 1, "X": "Place.X", "Y": "Place.Y"`
	assert.Equal(t, plain, p.frame(view+`, "Box": {"Left": -0.5, "Right": 36.5, "Top": 1}}}`).shades)
	assert.Zero(t, p.frame(view+`, "Box": {"Right": 5e-324, "Bottom": -1e308, "Top": 1e308}}}`).Visible)
	whole := p.frame(view + `}}`)
	assert.Equal(t, n+1, whole.Visible)
	assert.Nil(t, whole.Selected)
}

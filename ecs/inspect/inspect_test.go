package inspect_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/inspect"
	"github.com/basalt/basalt/ecs/record"
	"github.com/basalt/basalt/internal/testdir"
)

func TestOnlyThePageIsServed(t *testing.T) {
	p := serve(t, newScene(t).World, inspect.Config{Address: ":0"})
	u, _ := url.Parse(p.url)
	require.Equal(t, "127.0.0.1", u.Hostname())
	for want, changes := range map[int][]func(r *http.Request){
		http.StatusOK: {
			func(r *http.Request) { r.Header.Set("Origin", "http://"+u.Host) },
			func(r *http.Request) { r.Host = "localhost:9" },
			func(r *http.Request) { r.URL.Path = strings.TrimSuffix(r.URL.Path, "/") },
		},
		http.StatusForbidden: {
			func(r *http.Request) { r.URL.Path = "/" },
			func(r *http.Request) { r.URL.Path = "/api/checkpoint" },
			func(r *http.Request) { r.URL.Path = r.URL.Path[:10] + "/" },
			func(r *http.Request) { r.Host = "rebound.example:" + u.Port() },
			func(r *http.Request) { r.Host = "192.0.2.1" },
			func(r *http.Request) { r.Header.Set("Origin", "http://localhost:1") },
			func(r *http.Request) { r.Header.Set("Origin", "null") },
		},
	} {
		for i, change := range changes {
			status, text := p.send("GET", p.url, "", change)
			assert.Equal(t, want, status, i)
			assert.Equal(t, want == http.StatusOK, strings.Contains(text, "<canvas"))
		}
	}
	p.refuses("edit", `{"Entity": "1v1", "Component": "Position", "Path": "X", "Text": "1"}`, "read-only")
	p.refuses("control", `{"Do": "branch"}`, "read-only")
	p.refuses("control", `{"Do": "show", "Step": 5}`, "switched off")
	p.refuses("last-change", `{"Entity": "1v1", "Component": "Position"}`, "switched off")
	p.refuses("control", `{"Do": "dance"}`, "no order")
	p.refuses("control", `{"Do": "speed", "Speed": -1}`, "a speed is")
	p.refuses("entity", `{"Entity": "1"}`, "12v1")
	p.refuses("find", `{"Text": "`+strings.Repeat("x", 1<<20)+`"}`, "too large")

	for _, config := range []inspect.Config{{Rewind: -1}, {Address: "127.0.0.1:99999"}, {Address: "99999"}} {
		_, err := inspect.Serve(newScene(t).World, config)
		require.Error(t, err)
	}
}

func TestFind(t *testing.T) {
	p := serve(t, newScene(t).World, inspect.Config{})
	p.step(3)
	body := func(text string) string {
		quoted, _ := json.Marshal(text)
		return `{"Text": ` + string(quoted) + `}`
	}
	for text, want := range map[string]string{
		"body": "1v1 2v1", "Body -Notes Position:on": "2v1", "Position:off": "1v1", "Huge": "11v1", "3v1": "3v1", " 3 ": "3v1", "3v2": "",
		"Position.X >= 8": "9v1 10v1", "position.x<1": "1v1", "Team=1 Position.X!=1 Position.X<=3.5": "4v1", "Body.Mass=0.1": "1v1",
		"Body.Mass=NaN": "2v1", "Body.Mass<5": "1v1", "Body.Legs<0": "2v1", "Body.Legs[0].Length>0": "2v1", "Body.Tame=true": "1v1", "Body.Tame!=true": "2v1",
		"Body.Owner=2v1": "1v1", "Body.Owner=null": "2v1", "Body~lee": "1v1", `Body.Name=“Ann Lee”`: "1v1", "Body.Marks==5": "1v1", "Body.Marks=6": "",
		"Notes.Title=Ode": "3v1", "Notes.Price>2": "3v1", "Notes.Price>3": "", "Notes~od": "3v1",
	} {
		assert.ElementsMatch(t, strings.Fields(want), decoded[struct{ Entities []string }](p, p.ask("find", body(text))).Entities, text)
	}
	assert.Contains(t, p.ask("find", body("")), `"Count":11`)
	assert.Contains(t, p.ask("find", body("1")), `"Labels":["Ann Lee"]`)
	for text, cause := range map[string]string{
		"Speed": "the world has Body, ", "Speed.X=1": "no component", "Position.Z=1": "no field", "Position.X=far": "no field", "Body=": "is no term",
		"-Body:off": "both", "99999999999": "12v1", strings.Repeat("Body ", 17): "at most",
	} {
		p.refuses("find", body(text), cause)
	}
}

func TestAnEntityIsShownWholeAndEdited(t *testing.T) {
	s := newScene(t)
	s.bodies.OnSet(func(_ ecs.Entity, b *Body) {
		if b.Mass == 13 {
			s.Commands().Spawn()
		}
	})
	p := serve(t, s.World, inspect.Config{Edit: true})
	for entity, parts := range map[string][]string{
		"1v1": {`"Path":"Legs[1].Length","Text":"0"`, `"Text":"Ann Lee"`, `"Text":"[4, 5]"`, `"Path":"Owner","Text":"2v1"`, `"children","Entities":["3v1"]`,
			`"Likes ←","Entities":["2v1"],"Values":["{\"Much\": 3}"]`, `"Shared":true`},
		"2v1": {"Team: cell 3, 0, 0", "Likes →", `"Text":"NaN"`}, "3v1": {`"parent","Entities":["1v1"]`, `"Text":"Ode"`}, "11v1": {"too large"}, "50v1": {`"Alive":false`},
	} {
		for _, part := range parts {
			assert.Contains(t, p.ask("entity", `{"Entity": "`+entity+`"}`), part)
		}
	}
	edit := func(entity, component, path, text string) string {
		return fmt.Sprintf(`{"Entity": %q, "Component": %q, "Path": %q, "Text": %q}`, entity, component, path, text)
	}
	checkpoint := func() string {
		_, file := p.send("GET", p.url+"api/checkpoint", "", func(*http.Request) {})
		return file
	}
	require.Contains(t, checkpoint(), "Encode", "Notes has no codec")
	before := p.ask("entity", `{"Entity": "1v1"}`)
	for cause, body := range map[string]string{
		"70000": edit("1v1", "Body", "Legs[1].Length", "70000"), "no field": edit("1v1", "Body", "Arms", "1"), "has no Notes": edit("1v1", "Notes", "Title", "x"),
		"number": edit("1v1", "Body", "Mass", `1, "Tame": false`), "12v1": edit("1v1", "Body", "Owner", "Bob"), "too large": edit("11v1", "Huge", "", "[]"),
		"no switch": `{"Entity": "1v1", "Component": "Team", "On": false}`, "no component": edit("1v1", "", "", ""),
	} {
		p.refuses("edit", body, cause)
	}
	require.Equal(t, before, p.ask("entity", `{"Entity": "1v1"}`))
	for _, body := range []string{
		edit("2v1", "Body", "Mass", "13"), edit("2v1", "Body", "Legs[0].Length", " 7"), edit("2v1", "Body", "Name", "42"), edit("2v1", "Body", "Owner", "3v1"),
		edit("2v1", "Team", "", "9"), `{"Entity": "2v1", "Component": "Body", "On": false}`, `{"Resource": "Tally", "Path": "Steps", "Text": "-4"}`,
	} {
		p.ask("edit", body)
	}
	p.stop()
	b := s.bodies.Get(s.all[1])
	team, _ := ecs.SharedOf[Team](s.World).Value(s.all[1])
	require.Equal(t, "13 [{7} {-3}] 42 3v1 9 false -4", fmt.Sprint(b.Mass, b.Legs, " ", b.Name.Value(s.World), " ", b.Owner, team, s.bodies.Enabled(s.all[1]), ecs.ResourceOf[Tally](s.World).Value().Steps))
	require.Greater(t, s.Len(), 11, "observers have run")
}

func TestThePicture(t *testing.T) {
	p := serve(t, newScene(t).World, inspect.Config{})
	require.Contains(t, p.ask("choices", "{}"), `"Fields":["Heat"],"Lattices":["Team"],"Depth":2,"X":"Place.X","Y":"Place.Y"`)
	view := func(more string) string {
		return `{"Width": 5, "Height": 5, "Box": {"Left": -0.5, "Right": 4.5, "Bottom": -0.5, "Top": 4.5}, ` + more + `}`
	}
	diagonal := func(shades ...byte) []byte {
		picture := make([]byte, 25)
		for i, shade := range shades {
			picture[5*(4-i)+i] = shade
		}
		return picture
	}
	for more, want := range map[string][]byte{
		`"X": "Position.X", "Y": "Position.Y"`:                          diagonal(1, 1, 1, 1, 1),
		`"X": "Place.X", "Y": "Position.Y", "Colour": "Team"`:           diagonal(2, 3, 2, 3, 2),
		`"X": "Position.Y", "Y": "Position.X", "Colour": "Place.X"`:     diagonal(2, 30, 58, 86, 114),
		`"X": "Position.X", "Y": "Position.Y", "Colour": "Body:on"`:     diagonal(3, 3, 1, 1, 1),
		`"X": "Position.X", "Y": "Position.Y", "Colour": "Body.Mass"`:   diagonal(2, 1, 1, 1, 1),
		`"X": "Place.X", "Y": "Place.Y"`:                                diagonal(),
		`"Field": "Heat", "Lattices": ["Team"], "Colour": "Team"`:       append([]byte{0: 2, 16: 3}, diagonal()...),
		`"Lattices": ["Team"], "Slice": 7, "X": "Place.X", "Field": ""`: append(make([]byte, 16), diagonal()...),
	} {
		assert.Equal(t, want, p.frame(`{"View": `+view(more)+`}`).shades, more)
	}
	whole := p.frame(`{"View": {"Width": 400, "Height": 200, "X": "Position.X", "Y": "Position.Y", "Field": "Heat"}, "Selected": "4v1"}`)
	require.Equal(t, []byte{2, 255}, whole.shades[:2])
	require.Equal(t, 10, whole.Visible)
	require.Equal(t, &[2]float64{3, 3}, whole.Selected)
	require.InDelta(t, 2, (whole.Box.Right-whole.Box.Left)/(whole.Box.Top-whole.Box.Bottom), 1e-9)
	require.Equal(t, &[2]float64{3.5, 0.5}, p.frame(`{"View": {"Width": 1, "Height": 1, "Lattices": ["Team"]}, "Selected": "2v1"}`).Selected)
	require.Nil(t, p.frame(fmt.Sprintf(`{"Have": %d}`, whole.Status.Serial)).Box)

	for at, want := range map[string]string{"[2.4, 2.6]": `"3v1"`, "[4.2, 4.2]": `"2v1"`, "[0.1, 0.1]": `""`} {
		assert.Equal(t, want, p.ask("pick", `{"View": `+view(`"X": "Position.X", "Y": "Position.Y", "Lattices": ["Team"]`)+`, "Within": 1, "At": `+at+`}`))
	}
	for cause, body := range map[string]string{"pixels": `{"Width": 4001, "Height": 1}`, "empty": `{"Width": 1, "Height": 1, "Box": {}}`, "not a number": view(`"X": "Body.Name"`), "no component": view(`"Y": "A"`)} {
		p.refuses("frame", `{"View": `+body+`}`, cause)
	}
}

func TestWatchingAndRewinding(t *testing.T) {
	s := newScene(t)
	ecs.ManagedOf[Notes](s.World).Remove(s.all[2])
	table, err := record.Open(s.World, testdir.New(t), record.Config{}, record.Value("answer", func() int { return 42 }))
	require.NoError(t, err)
	defer table.Close()
	p := serve(t, s.World, inspect.Config{Edit: true, Rewind: 64 << 20, Tables: []*record.Table{table}}, func() { assert.NoError(t, table.Record()) })
	const first = `{"Entity": "1v1", "Component": "Position"`
	p.ask("watch", first+`, "On": true}`)
	p.refuses("watch", `{"Component": "None"}`, "no component")
	p.step(6)
	changes := func() string { return p.ask("entity", first+"}") }
	require.Contains(t, changes(), `"Changes":[{"Step":2,"By":"the commands of walk+count","To":"off, {\"X\": 0, \"Y\": 3}"},{"Step":2,"By":"walk"`)
	require.Contains(t, p.ask("systems", "{}"), `"Systems":["walk","count"]`)
	require.Contains(t, p.ask("plots", "{}"), `{"Name":"Tally.Steps","Points":[[0,0],[1,1],[2,2],[3,3],[4,4],[5,5],[6,6]]},{"Name":"answer","Points":[[1,42],`)
	require.Contains(t, p.ask("world", "{}"), `{"Components":["Place","Position","Team"],"Entities":8,"Bytes":24}`)

	require.Equal(t, status{3, 0, 6, true, ""}, decoded[status](p, p.ask("last-change", first+"}")))
	p.refuses("last-change", `{"Entity": "1v1", "Component": "Team"}`, "has not changed")
	p.refuses("edit", first+`, "On": true}`, "the past")
	require.Equal(t, 4, decoded[status](p, p.ask("control", `{"Do": "step"}`)).Step)
	p.ask("control", `{"Do": "show", "Step": 1}`)
	require.Contains(t, changes(), `"Path":"Y","Text":"1"`)
	_, file := p.send("GET", p.url+"api/checkpoint", "", func(*http.Request) {})
	var want bytes.Buffer
	twin := newScene(t)
	ecs.ManagedOf[Notes](twin.World).Remove(twin.all[2])
	require.NoError(t, twin.Update(1))
	require.NoError(t, twin.Save(&want))
	require.Equal(t, want.String(), file)

	require.Equal(t, status{1, 0, 1, true, ""}, decoded[status](p, p.ask("control", `{"Do": "branch"}`)))
	require.NotContains(t, changes(), `"Step":2`)
	p.ask("watch", first+"}")
	p.step(3)
	p.stop()
	for range 3 {
		require.NoError(t, twin.Update(1))
	}
	require.Nil(t, ecs.Diff(s.World, twin.World))
}

func TestRewindingKeepsToItsBudget(t *testing.T) {
	s := newScene(t)
	ecs.ManagedOf[Notes](s.World).Remove(s.all[2])
	require.Contains(t, serve(t, newScene(t).World, inspect.Config{Rewind: 1}).status().NoRewind, "too small")
	require.Contains(t, serve(t, newScene(t).World, inspect.Config{Rewind: 1 << 30}).status().NoRewind, "Clone")
	p := serve(t, s.World, inspect.Config{Rewind: s.Stats().Memory.InUse * 9 / 2})
	p.step(9)
	require.Equal(t, status{9, 7, 9, true, ""}, p.status())
	p.refuses("control", `{"Do": "show", "Step": 6}`, "not among")
}

func TestPlotsCoverALongRunInFewPoints(t *testing.T) {
	s := newScene(t)
	in, err := inspect.Serve(s.World, inspect.Config{})
	require.NoError(t, err)
	defer in.Close()
	p, answer := &page{T: t, url: in.URL()}, make(chan string, 1)
	for ; len(answer) == 0; time.Sleep(time.Duration(s.Steps() / 5000 * uint64(time.Millisecond))) {
		if require.NoError(t, s.Update(1)); s.Steps() == 5000 {
			go func() { answer <- p.ask("plots", "{}") }()
		}
	}
	points := decoded[[]struct{ Points [][2]float64 }](p, <-answer)[1].Points
	require.Less(t, len(points), 520)
	require.Equal(t, [][2]float64{{0, 0}, {16, 16}}, points[:2])
	require.Greater(t, points[len(points)-1][0], 4980.0)
}

func TestNoBrowserHoldsTheRunUp(t *testing.T) {
	p := serve(t, newScene(t).World, inspect.Config{})
	u, _ := url.Parse(p.url)
	slow, err := net.Dial("tcp", u.Host)
	require.NoError(t, err)
	defer slow.Close()
	body := `{"View": {"Width": 4000, "Height": 4000}}`
	_, err = fmt.Fprintf(slow, "POST %sapi/frame HTTP/1.1\r\nHost: %s\r\nContent-Length: %d\r\n\r\n%s", u.Path, u.Host, len(body), body)
	require.NoError(t, err)
	_, err = slow.Read(make([]byte, 1)) // and no more
	require.NoError(t, err)

	p.ask("control", `{"Do": "speed", "Speed": 50}`)
	start := time.Now()
	for p.ask("control", `{"Do": "run"}`); p.status().Step < 6; {
	}
	require.GreaterOrEqual(t, time.Since(start), 80*time.Millisecond)
	require.True(t, decoded[status](p, p.ask("control", `{"Do": "pause"}`)).Paused)

	p.leave()
	for time.Sleep(3300 * time.Millisecond); p.status().Paused; {
		time.Sleep(4 * time.Second)
	}
}

package browsertest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/inspect"
)

func card(name string) string { return "#entity .card[data-name=" + quote(name) + "] " }

func TestFindingTheStuckUnitAndRewindingToWhenItHappened(t *testing.T) {
	url, output := example(t, "skirmish", "-n", "6000", "-steps", "90", "-clients", "0", "-snare", "40", "-wait", "-edit", "-rewind", "400")
	b := open(t, url)
	b.click("#run")
	b.seesStep(90)
	b.choose("#colour", "Faction")
	b.enter("#search", "Velocity:off")
	b.sees("#found", "1 found")
	b.sees("#found", "Captain")
	b.sees(card("Velocity"), "switched off")
	b.sees("#entity", "OWNS")

	b.click(card("Velocity") + ".rewind")
	b.seesStep(41)
	b.sees("#mode", "49 back")
	b.shoot("skirmish")
	b.click("#back")
	b.seesStep(40)
	b.until(element(card("Velocity")+"input") + ".checked")

	b.click("#branch")
	b.sees("#mode", "editing")
	b.click(card("Velocity") + ".watch")
	b.sees(card("Velocity"), "no change yet")
	b.click("#step")
	b.sees(card("Velocity"), "step 40, by snare: off")
	b.eval("{ const e = " + element(card("Velocity")) + "; e.scrollIntoView({block: 'center'}); '' }")
	b.shoot("watch")

	for _, tab := range [][2]string{{"systems", "commands"}, {"world", "Targets"}, {"plots", "Tally.Deaths"}} {
		b.click("#tab-" + tab[0])
		b.sees("#"+tab[0], tab[1])
		b.shoot(tab[0])
	}
	b.click("#run")
	b.seesStep(90)
	b.sees("#run", "Run")
	b.click("#run")
	_, plain := example(t, "skirmish", "-n", "6000", "-steps", "90", "-clients", "0", "-snare", "40")
	_, checksum, _ := strings.Cut(plain(), "checksum")
	require.Contains(t, output(), "checksum"+checksum, "all that changed no result")
	b.sees("#mode", "disconnected")
}

type (
	Position struct{ X, Y float32 }
	Label    struct {
		Text  ecs.Text
		Marks ecs.List[int8]
		Big   uint64
	}
)

const hostile = `<img src=x onerror="errors.push('it ran')"> & 'more'`

// serve runs a world of a hundred entities in a square, with the first in the middle, until the test ends.
func serve(t *testing.T, config inspect.Config) (w *ecs.World, url string, stop func()) {
	w = ecs.NewWorld()
	ecs.Define(w, ecs.Definition[bool]{Name: hostile})
	pos, labels := ecs.ComponentOf[Position](w), ecs.ComponentOf[Label](w)
	w.Spawn(pos.With(Position{4.5, 4.5}), labels.With(Label{ecs.NewText(w, hostile), ecs.NewList[int8](w, 1, 2), 1<<64 - 1}), ecs.ComponentOf[bool](w).With(true))
	for i := range 100 {
		w.Spawn(pos.With(Position{float32(i % 10), float32(i / 10)}))
	}
	require.NoError(t, w.AddSystemFunc(hostile, func(ecs.Step) { time.Sleep(time.Millisecond) }))
	in, err := inspect.Serve(w, config)
	require.NoError(t, err)
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for in.Pause(); w.Update(1) == nil; {
			select {
			case <-stopping:
				return
			default:
			}
		}
	}()
	t.Cleanup(func() {
		if !t.Failed() { // a test that failed may have left the world running
			_, _ = in.Close(), w.Close()
		}
	})
	return w, in.URL(), func() { close(stopping); <-stopped }
}

func TestPickingEditingAndText(t *testing.T) {
	w, url, stop := serve(t, inspect.Config{Edit: true})
	b, downloads := open(t, url), t.TempDir()
	b.click("#picture")
	b.sees("#entity", "1v1")
	field := func(path string) string { return card("Label") + "input[name=" + quote(path) + "]" }
	require.Equal(t, hostile+"18446744073709551615", b.eval(element(field("Text"))+".value + "+element(field("Big"))+".value"))

	b.enter(field("Marks"), "[1, 300]")
	b.sees("#message", "300")
	b.enter(field("Marks"), "[7]")
	b.until(element(field("Marks")) + ".value === '[7]'")
	b.enter(field("Text"), `", "Big": 1`)
	b.until(element(field("Text")) + ".value.includes('Big')")
	b.enter("#search", "<b>")
	b.sees("#message", "<b>")
	b.click("#tab-systems")
	b.sees("#systems", hostile)
	b.click("#tab-world")
	b.sees("#world", "<img")
	require.Equal(t, "1", b.eval("document.images.length"))
	require.Equal(t, "true", b.eval("performance.getEntriesByType('resource').every(r => r.name.startsWith(location.href))"))
	b.shoot("text")

	_, err := chromedp.CallBrowser(b.ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: downloads})
	require.NoError(t, err)
	b.click("#checkpoint")
	file := filepath.Join(downloads, "step-0.checkpoint")
	require.Eventually(t, func() bool { _, err := os.Stat(file); return err == nil }, time.Minute, 10*time.Millisecond)

	b.close() // while it is paused
	stop()
	require.NoError(t, w.LoadFile(file))
	label, _ := ecs.ComponentOf[Label](w).Value(w.Query(ecs.ComponentOf[Label](w)).Nth(0))
	require.Equal(t, `", "Big": 1 [7] 18446744073709551615`, fmt.Sprint(label.Text.Value(w), " ", label.Marks.Items(w), " ", label.Big))
}

func TestPanningZoomingScrubbingAndPace(t *testing.T) {
	_, url, stop := serve(t, inspect.Config{Rewind: 64 << 20})
	b := open(t, url)
	visible := element("#picture") + ".dataset.visible"
	b.until(visible + " == 101")
	x, y := b.middle("#picture")
	b.do(chromedp.DragAndDropXY(x, y, x, y+300))
	b.until(visible + " == 51")
	b.click("#fit")
	b.until(visible + " == 101")
	b.eval(fmt.Sprintf("for (const _ of [1, 2]) %s.dispatchEvent(new WheelEvent('wheel', {deltaY: -500, clientX: %v, clientY: %v}))", element("#picture"), x, y))
	b.until(visible + " == 5")

	for step := range 5 {
		b.click("#step")
		b.seesStep(step + 1)
	}
	b.choose("#scrub", "2")
	b.seesStep(2)
	require.Equal(t, "true", b.eval(element("#branch")+".hidden"), "it is read-only")
	b.click("#picture")
	b.until(element(card("Label")+"input[name]") + "?.readOnly")

	b.choose("#speed", "10")
	start := time.Now()
	b.click("#run")
	b.until(element("#number") + ".innerText >= 12")
	require.Greater(t, time.Since(start), 500*time.Millisecond)
	b.shoot("zoomed")
	stop()
}

func TestEveryExampleShowsSomething(t *testing.T) {
	mains, err := filepath.Glob("../../docs/examples/*/main.go")
	require.NoError(t, err)
	require.Greater(t, len(mains), 10)
	sizes := map[string][]string{"chemotaxis": {"-n", "20000"}, "epidemic": {"-n", "20000"}, "particles": {"-n", "50000"}, "skirmish": {"-n", "5000"}, "swarm": {"-n", "20000"}}
	for _, main := range mains {
		name := filepath.Base(filepath.Dir(main))
		t.Run(name, func(t *testing.T) {
			url, _ := example(t, name, append(sizes[name], "-wait")...)
			b := open(t, url)
			if name != "kernels" { // which makes no update
				b.click("#step")
				b.seesStep(1)
			}
			b.until(`(c => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some(v => v))(document.querySelector('#picture'))`)
			b.shoot("example-" + name)
		})
	}
}

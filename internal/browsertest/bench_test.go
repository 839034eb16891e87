package browsertest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/docs/examples/flock/birds"
	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/inspect"
	"github.com/basalt/basalt/ecs/spatial"
	"github.com/basalt/basalt/internal/bench/timing"
	"github.com/basalt/basalt/simd"
)

// BenchmarkWatching takes turns to step a million birds with no inspector, with one that no one is
// looking at, with pictures fetched as by a browser elsewhere, and with a browser on the same machine.
func BenchmarkWatching(b *testing.B) {
	for _, workers := range []int{1, 2} {
		b.Run(fmt.Sprintf("workers=%d", workers), func(b *testing.B) { benchmarkWatching(b, workers) })
	}
}

func benchmarkWatching(b *testing.B, workers int) {
	const n, steps = 1_000_000, 32
	w := ecs.NewWorld(ecs.WithWorkers(workers))
	defer w.Close()
	pos, vel := ecs.ComponentOf[birds.Position](w), ecs.ComponentOf[birds.Velocity](w)
	all, corner := w.Query(pos, vel), birds.Position{X: birds.SideFor(n), Y: birds.SideFor(n)}
	var stepEnded time.Time
	fly := birds.Flying(all, corner)
	require.NoError(b, errors.Join(
		birds.Hatch(w, n, birds.Position{}, corner, simd.Dice{}),
		w.AddSystem("steer", birds.Steering(all, spatial.Config[birds.Position]{Max: corner, Periodic: true})),
		w.AddSystemFunc("move", func(s ecs.Step) {
			fly(s)
			stepEnded = time.Now()
		})))
	figures := map[string][]float64{}
	var origin ecs.Snapshot // a step gets dearer as flocks form
	defer origin.Close()
	require.NoError(b, errors.Join(w.Update(1), w.Snapshot(&origin)))
	run := func(name string) (elapsed time.Duration) {
		var served time.Duration
		require.NoError(b, w.Restore(&origin))
		for range steps {
			start := time.Now()
			require.NoError(b, w.Update(1))
			elapsed, served = elapsed+time.Since(start), served+time.Since(stepEnded)
		}
		figures[name+"-ms"] = append(figures[name+"-ms"], elapsed.Seconds()*1000/steps)
		figures[name+"-serving-%"] = append(figures[name+"-serving-%"], 100*float64(served)/float64(elapsed-served))
		return elapsed
	}
	tab := launch(b)
	for b.Loop() {
		run("none")
		in, err := inspect.Serve(w, inspect.Config{})
		require.NoError(b, err)
		run("unwatched")
		ctx, leave := context.WithCancel(b.Context())
		go fetchPictures(ctx, in.URL())
		run("fetched")
		leave()
		tab.do(chromedp.Navigate(in.URL()))
		for range 20 {
			require.NoError(b, w.Update(1))
		}
		tab.eval(`window.pictures = 0; new MutationObserver(() => pictures++).observe(document.querySelector('#picture'), {attributeFilter: ['data-step']})`)
		elapsed := run("watched")
		pictures, _ := strconv.ParseFloat(tab.eval("pictures"), 64)
		figures["pictures/step"], figures["pictures/s"] = append(figures["pictures/step"], pictures/steps), append(figures["pictures/s"], pictures/elapsed.Seconds())
		tab.do(chromedp.Navigate("about:blank"))
		require.NoError(b, in.Close())
		time.Sleep(300 * time.Millisecond)
	}
	for name, values := range figures {
		b.ReportMetric(timing.Median(values), name)
	}
}

func fetchPictures(ctx context.Context, url string) {
	const view = `{"View": {"X": "Position.X", "Y": "Position.Y", "Width": 880, "Height": 650, "Box": {"Left": -1000, "Right": 9000, "Bottom": -100, "Top": 7300}}}`
	for ctx.Err() == nil {
		request, _ := http.NewRequestWithContext(ctx, "POST", url+"api/frame", strings.NewReader(view))
		if response, err := http.DefaultClient.Do(request); err == nil {
			_, _ = io.Copy(io.Discard, response.Body)
			response.Body.Close()
		}
	}
}

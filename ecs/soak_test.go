package ecs_test

import (
	"errors"
	"flag"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/inspect"
	"github.com/basalt/basalt/ecs/record"
	"github.com/basalt/basalt/ecs/replica"
	"github.com/basalt/basalt/simd"
)

const soakVariable = "BASALT_TEST_SOAK" // hands the flag to the test's own process

var soakTime = flag.Duration("soak", 500*time.Millisecond, "how long TestSoak runs")

func TestSoak(t *testing.T) {
	if !measured(t) {
		return
	}
	duration, err := time.ParseDuration(os.Getenv(soakVariable))
	require.NoError(t, err)
	c := newColony(t, 4)
	c.meet = true
	history := ecs.NewHistory(c.World, 8)
	defer history.Close()
	herd := c.Query(c.vel, ecs.Without(c.pos))
	round := func() {
		step := c.Steps()
		require.NoError(t, history.Record())
		var sums [2]uint64
		for i := range sums {
			require.NoError(t, history.Rollback(step))
			require.NoError(t, errors.Join(
				c.Archetype(c.vel, c.Partitions().With(ecs.Partition(step))).SpawnN(int(step*7919%20_000), nil),
				c.asleep.AddAll(herd, asleep{}), c.Update(1), c.Update(1), c.Update(1)))
			herd.Despawn()
			sums[i] = c.Checksum()
		}
		require.Equal(t, sums[0], sums[1], "step %d", step)
	}
	for range 20 {
		round()
	}
	start, rounds := footprintNow(t), 0
	for end := time.Now().Add(duration); time.Now().Before(end); rounds++ {
		round()
	}
	t.Logf("%d rounds in %v from %+v", rounds, duration, start)
	requireFlat(t, start)
}

func requireFlat(t *testing.T, start footprint) {
	requireGoroutines(t, start.Goroutines)
	growth := start.since(t)
	require.Less(t, growth.Resident, 16<<20)
	require.Less(t, growth.Heap, 2<<20)
	require.Less(t, growth.Mappings, 32)
}

func TestOpenAndCloseManyWorlds(t *testing.T) {
	if testing.Short() {
		t.Skip("takes a second")
	}
	if !measured(t) {
		return
	}
	start := footprintNow(t)
	for i := range 100_000 {
		s := sceneOf(ecs.NewWorld(ecs.WithWorkers(3)))
		s.Spawn(s.pos.With(spot{}))
		s.Commands().Spawn()
		if i%2000 == 0 {
			s.fill(t, 200_000, s.pos)
			var meeting rendezvous
			s.Query(s.pos).Parallel(func(ecs.Chunk) { meeting.linger() })
		}
		require.NoError(t, s.Close())
	}
	requireFlat(t, start)
}

// TestSoakWithTools has a world of links and texts that rolls back, while it is replicated, recorded and looked at.
func TestSoakWithTools(t *testing.T) {
	if !measured(t) {
		return
	}
	duration, err := time.ParseDuration(os.Getenv(soakVariable))
	require.NoError(t, err)
	type (
		name  struct{ Text ecs.Text }
		chase struct{ Since uint64 }
	)
	w, screen := ecs.NewWorld(ecs.WithWorkers(2)), ecs.NewWorld(ecs.WithWorkers(1))
	defer w.Close()
	defer screen.Close()
	pos, names, chases := ecs.ComponentOf[spot](w), ecs.ComponentOf[name](w), ecs.RelationOf[chase](w)
	all := w.Query(pos)
	require.NoError(t, w.AddSystemFunc("live", func(s ecs.Step) {
		dice := simd.NewDice(1, s.Number)
		all.Parallel(func(c ecs.Chunk) { simd.AddConst(pos.Write(c), spot{X: 1}) })
		for i := range uint64(50) {
			w.Despawn(all.Pick(dice, i))
		}
		for i := uint64(0); w.Len() < 10_000; i++ {
			e := w.Spawn(pos.With(spot{Y: dice.Float32(i)}), names.With(name{ecs.NewText(w, strings.Repeat("x", dice.IntN(i, 40)))}))
			chases.Link(e, all.Pick(dice.Draw(1), i), chase{s.Number})
		}
	}))

	parts := []replica.Part{replica.Component[spot](), replica.Component[name](), replica.Relation[chase]()}
	server, err := replica.NewServer(w, parts...)
	require.NoError(t, err)
	var peer *replica.Peer
	var client *replica.Client
	table, err := record.Open(w, t.TempDir(), record.Config{Query: all, Sample: 0.002, Every: 5}, record.Component(pos), record.Component(names))
	require.NoError(t, err)
	defer table.Close()
	inspector, err := inspect.Serve(w, inspect.Config{Rewind: 16 << 20})
	require.NoError(t, err)
	defer inspector.Close()
	history, luck := ecs.NewHistory(w, 8), rand.New(rand.NewPCG(1, 2))
	defer history.Close()
	step := func() {
		require.NoError(t, errors.Join(history.Record(), w.Update(1), table.Record()))
		for i := range 1000 {
			peer.See(all.Nth(10 * i))
		}
		require.NoError(t, peer.Send(func(packet []byte) {
			if luck.IntN(10) > 0 {
				require.NoError(t, client.Receive(packet))
			}
		}))
		if ack := client.AppendAck(nil); len(ack) > 0 {
			require.NoError(t, peer.Receive(ack))
		}
	}
	browser := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	round := func() {
		peer = server.Join()
		client, err = replica.NewClient(screen, parts...)
		require.NoError(t, err)
		defer client.Close()
		answered := make(chan struct{})
		go func() {
			defer close(answered)
			for _, request := range [][2]string{
				{"frame", `{"View": {"X": "spot.X", "Y": "spot.Y", "Width": 600, "Height": 400}}`}, {"find", `{"Text": "name~xxx"}`}, {"world", "{}"}, {"plots", "{}"},
				{"watch", `{"Entity": "9v1", "Component": "spot", "On": true}`}, {"entity", `{"Entity": "9v1"}`},
			} {
				if response, err := browser.Post(inspector.URL()+"api/"+request[0], "", strings.NewReader(request[1])); assert.NoError(t, err) {
					_, err := io.Copy(io.Discard, response.Body)
					assert.NoError(t, errors.Join(err, response.Body.Close()))
					assert.Equal(t, http.StatusOK, response.StatusCode, request)
				}
			}
		}()
		for waiting := true; waiting; step() {
			select {
			case <-answered:
				waiting = false
			default:
			}
		}
		require.NoError(t, history.Rollback(w.Steps()-3))
		require.NotZero(t, screen.Len())
	}
	for range 12 {
		round()
	}
	var meeting rendezvous // workers start when they are first needed, which must not be later
	w.ParallelRange(64, 1, func(int, int) { meeting.linger() })
	time.Sleep(50 * time.Millisecond) // for the last connection to end
	start := footprintNow(t)
	for end := time.Now().Add(duration); time.Now().Before(end); {
		round()
	}
	t.Logf("%d steps in %v from %+v", w.Steps(), duration, start)
	requireFlat(t, start)
}

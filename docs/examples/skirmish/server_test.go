package main

import (
	"io"
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/docs/examples/internal/demotest"
	"github.com/basalt/basalt/ecs"
)

// needUDP skips a test under Wine, where Go cannot open a UDP socket.
func needUDP(t *testing.T) {
	if runtime.GOOS == "windows" && os.Getenv("BASALT_TEST_EMULATED") != "" {
		t.Skip("needs UDP")
	}
}

func TestNetworkFlags(t *testing.T) {
	needUDP(t)
	args := []string{"-n", "3000", "-steps", "70", "-clients"}
	require.Equal(t, demotest.Checksum(t, program(), append(args, "0")...), demotest.Checksum(t, program(), append(args, "5", "-loss", "0.5")...))
	for _, bad := range [][]string{{"-clients", "-1"}, {"-clients", "501"}, {"-loss", "1"}, {"-loss", "NaN"}} {
		demotest.Fails(t, program(), bad[0], bad...)
	}
}

func TestAClientThatDiffersIsAnError(t *testing.T) {
	needUDP(t)
	s := &server{game: emptyGame(t, 2000), clients: 1, loss: 0.1}
	s.populate()
	require.NoError(t, s.AddSystem("serve", s))
	run(t, s.game, 20)
	require.NoError(t, s.verify(io.Discard, time.Minute))

	c := s.players[0].client
	c.mu.Lock()
	require.Zero(t, c.Query(ecs.AnyOf(c.goal, c.cooldown, c.enemy)).Count(), "secrets")
	c.Spawn()
	c.mu.Unlock()
	require.ErrorContains(t, s.verify(io.Discard, 0), "client 1")
}

// BenchmarkServe reports what the server spends on each of 16 clients in a step.
func BenchmarkServe(b *testing.B) {
	all := parts
	defer func() { parts = all }()
	b.Run("parts=all", benchmarkServe)
	parts = all[:5]
	b.Run("parts=numbers", benchmarkServe)
}

func benchmarkServe(b *testing.B) {
	w := ecs.NewWorld(ecs.WithWorkers(1))
	defer w.Close()
	g, err := newGame(w, 120_000, 1)
	require.NoError(b, err)
	g.populate()
	s := &server{game: g, clients: 16, loss: 0.1}
	for range 100 {
		require.NoError(b, w.Update(tick))
	}
	require.NoError(b, w.AddSystem("serve", s))
	for b.Loop() {
		// The clients wait, and then have their turn, as if on machines of their own.
		players := s.players
		for _, p := range players {
			p.client.mu.Lock()
		}
		require.NoError(b, w.Update(tick))
		for _, p := range players {
			p.client.mu.Unlock()
		}
		for start := time.Now(); time.Since(start) < 12*time.Millisecond; {
			runtime.Gosched() // a core that sleeps is slow for a while afterwards
		}
	}
	systems, seen := w.Stats().Systems, 0
	for _, p := range s.players {
		for range s.view(p) {
			seen++
		}
	}
	b.ReportMetric(float64(systems[len(systems)-1].Total)/float64(b.N*s.clients), "ns/client")
	b.ReportMetric(float64(s.socket.sent)/float64(b.N*s.clients), "B/client")
	b.ReportMetric(float64(seen/s.clients), "entities/client")
}

package workloads

import (
	"bytes"
	"errors"
	"math/rand/v2"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/bench/timing"
)

// replicated is a server that swaps two snapshots, so that every base is fresh, and its client.
type replicated struct {
	server, client *Motion
	base, target   *ecs.Snapshot
	delta          bytes.Buffer
	pending        bool // the client has yet to apply the delta
}

func (r *replicated) checksum() { Sink = float64(r.client.Checksum()) }

func (r *replicated) write() {
	r.delta.Reset()
	check(ecs.WriteDelta(&r.delta, r.base, r.target))
}

func (r *replicated) apply() {
	check(r.client.ApplyDelta(&r.delta))
	r.pending = false
}

// deltas times one part of a tick in which 100 values change.
func deltas(name string, run func(*replicated)) Form {
	return Form{name, func(n int) timing.Trial {
		server, err := NewMotion(n)
		check(err)
		client, err := NewMotion(n)
		check(err)
		r := &replicated{server: server, client: client, base: new(ecs.Snapshot), target: new(ecs.Snapshot)}
		check(server.Snapshot(r.target))
		entities, random := server.entities(nil), rand.New(rand.NewPCG(1, 2))
		tick := func() {
			if r.pending {
				r.apply()
			}
			for range 100 {
				server.Pos.Get(entities[random.IntN(n)]).X++
			}
			r.base, r.target, r.pending = r.target, r.base, true
			check(server.Snapshot(r.target))
			r.write()
		}
		end := func() { check(errors.Join(r.base.Close(), r.target.Close(), server.Close(), client.Close())) }
		return timing.Trial{Run: func() { run(r) }, Prepare: tick, Close: end}
	}}
}

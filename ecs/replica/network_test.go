package replica_test

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/replica"
	"github.com/basalt/basalt/internal/race"
	"github.com/stretchr/testify/require"
)

var networks = flag.Int("networks", 40, "how many seeded networks to try")

// wire loses, repeats, delays and so reorders packets.
type wire struct {
	*rand.Rand
	loss, repeat float64
	delay        int
	underWay     map[int][][]byte // by when they arrive
}

func (w *wire) put(now int, packet []byte) {
	for again := true; again && len(packet) > 0; again = w.Float64() < w.repeat {
		if due := now + w.IntN(w.delay+1); w.Float64() >= w.loss {
			w.underWay[due] = append(w.underWay[due], slices.Clone(packet))
		}
	}
}

func (w *wire) take(now int) [][]byte {
	due := w.underWay[now]
	delete(w.underWay, now)
	w.Shuffle(len(due), func(i, j int) { due[i], due[j] = due[j], due[i] })
	return due
}

// churn changes a world at random. What is secret comes from a stream of its own.
type churn struct {
	*scene
	*rand.Rand
	secrets  *rand.Rand
	snapshot ecs.Snapshot
	saved    bool
}

func (c *churn) any() ecs.Entity { return c.all.Nth(c.IntN(c.Len() + 1)) }

func (c *churn) number() float32 {
	return [...]float32{c.Float32() * 100, c.Float32() * -1e6, 0, float32(math.Inf(-1)), float32(math.NaN())}[max(0, c.IntN(12)-7)]
}

// fillPadding puts secrets in each byte of v, before its fields are set.
func fillPadding[T any](v *T, secrets *rand.Rand) *T {
	for i := range unsafe.Sizeof(*v) {
		*(*byte)(unsafe.Add(unsafe.Pointer(v), i)) = byte(secrets.Uint32())
	}
	return v
}

func (c *churn) change() {
	e, w := c.any(), c.World
	if e == 0 {
		e = c.Spawn()
	}
	changes := [...]func(){
		func() { c.Spawn(c.pos.With(Pos{c.number(), c.number()}), c.health.With(100)) },
		func() { c.Spawn(c.pos.With(Pos{1, 2}), c.tag.With(Tag{}).Off()) },
		func() { c.Despawn(e) },
		func() { c.Clone(e) },
		func() { c.pos.Set(e, Pos{c.number(), c.number()}) },
		func() { c.pos.SetEnabled(e, c.IntN(2) == 0) },
		func() { c.health.Set(e, Health(c.Int32()>>c.IntN(32))) },
		func() { c.tag.Set(e, Tag{}) },
		func() { c.tag.SetEnabled(e, c.IntN(2) == 0) },
		func() { c.team.Set(e, Team(c.IntN(3))) },
		func() {
			if all := c.Components(e); len(all) > 0 {
				all[c.IntN(len(all))].Remove(e)
			}
		},
		func() {
			c.mixed.Set(e, Mixed{})
			m := fillPadding(c.mixed.Get(e), c.secrets)
			m.Flag, m.Big, m.Small, m.Word = c.IntN(2) == 0, int64(c.Uint64())>>c.IntN(64), int8(c.Int32()), int(-c.Int32())
			m.Exact, m.Fine, m.Other = c.number(), float64(c.number())*1e6, c.any()
		},
		func() {
			c.bag.Set(e, Bag{Name: ecs.NewText(w, strings.Repeat("é", c.IntN(1<<c.IntN(13))))})
			for range c.IntN(4) {
				bag := c.bag.Get(e)
				bag.Items.Append(w, Item{})
				item := fillPadding(&bag.Items.Items(w)[bag.Items.Len(w)-1], c.secrets)
				item.Count, item.Giver = uint8(c.IntN(256)), c.any()
			}
		},
		func() { c.motto.Set(e, Motto{fmt.Sprint(c.IntN(5))}) },
		func() { c.bulky.Set(e, Bulky{[80]float32{0: c.number(), 79: c.number()}}) },
		func() { c.secret.Set(e, Secret{c.secrets.Uint64(), c.secrets.Uint64()}) },
		func() { c.plots.Link(e, c.any(), Plots{Secret{c.secrets.Uint64()}}) },
		func() { *c.score.Get() = Score{c.Int32N(100), c.any()} },
		func() { c.likes.Link(e, c.any(), Likes{uint16(c.IntN(3))}) },
		func() { c.likes.Unlink(e, c.likes.Target(e)) },
		func() { c.follows.Link(e, c.any(), Follows{}) },
		func() { c.married.Link(e, c.any(), Married{uint8(c.IntN(3))}) },
		func() { c.married.Link(e, c.married.Target(c.any()), Married{}) },
		func() { _, _ = c.SetParent(e, c.any()) },
		func() { // turns a tree upside down, which late data makes a cycle of
			parent := c.Parent(e)
			_, _ = c.SetParent(e, 0)
			_, _ = c.SetParent(parent, e)
		},
	}
	changes[c.IntN(len(changes))]()
}

func (c *churn) step(t *testing.T, rollsBack bool) {
	for range c.IntN(12) {
		c.change()
	}
	for _, row := range ecs.Rows1(c.Query(c.pos), c.pos) {
		row.Get().X += c.Float32() - 0.4
	}
	if rollsBack && c.IntN(20) == 0 && c.saved {
		require.NoError(t, c.Restore(&c.snapshot))
	} else if rollsBack && c.IntN(10) == 0 {
		require.NoError(t, c.Snapshot(&c.snapshot))
		c.saved = true
	}
}

// remoteEnd is a client at the end of a bad network.
type remoteEnd struct {
	*pair
	down, up     wire
	joins, stall int // the round of its first packet, and that until which it reads none
	view         []ecs.Entity
	steps        map[ecs.Entity]uint64
	own          ecs.Entity
	snapshot     ecs.Snapshot
}

type dated struct {
	e    ecs.Entity
	step uint64
}

// runNetwork returns the server's packets, without their sessions and checksums.
func runNetwork(t *testing.T, seed, secrets uint64) (transcript [][]byte) {
	random := rand.New(rand.NewPCG(seed, 1))
	world := &churn{scene: newScene(t), Rand: random, secrets: rand.New(rand.NewPCG(secrets, 2))}
	defer world.snapshot.Close()
	server, err := replica.NewServer(world.World, parts...)
	require.NoError(t, err)
	const busyRounds = 50
	rollsBack := seed%4 == 0
	var ends []*remoteEnd
	for range 2 {
		newWire := func() wire {
			return wire{random, min(0.3, random.Float64()*0.4), random.Float64() * 0.3, random.IntN(8), map[int][][]byte{}}
		}
		end := &remoteEnd{pair: join(t, world.scene, server), down: newWire(), up: newWire(), joins: len(ends) * random.IntN(busyRounds)}
		defer end.snapshot.Close()
		end.own = end.to.Spawn(end.to.pos.With(Pos{7, 7}))
		require.NoError(t, end.to.Snapshot(&end.snapshot))
		end.peer.PacketSize = [...]int{0, 128, 300}[random.IntN(3)]
		end.peer.Budget = [...]int{0, 0, 400, 2000}[random.IntN(4)]
		end.peer.Priority = func(e ecs.Entity) float64 { return float64(1 + e%3) }
		ends = append(ends, end)
	}
	for range 60 {
		world.change()
	}

	past := map[dated]string{}
	for round, done := 0, false; !done; round++ {
		if round < busyRounds {
			world.step(t, rollsBack)
		}
		require.NoError(t, world.Update(1))
		all := entitiesOf(world.all)
		for _, e := range all {
			if past[dated{e, world.Steps()}] = past[dated{e, world.Steps() - 1}]; round < busyRounds {
				past[dated{e, world.Steps()}] = world.own(e)
			}
		}
		done = round > busyRounds
		for _, end := range ends {
			if round < end.joins {
				continue
			}
			if round < busyRounds {
				end.view = slices.DeleteFunc(slices.Clone(all), func(e ecs.Entity) bool {
					return slices.Contains(end.view, e) == (random.IntN(25) == 0) && random.IntN(4) > 0
				})
				end.meddle(random, round)
			}
			transcript = append(transcript, end.exchange(round)...)
			if !rollsBack {
				end.checkDates(past)
			}
			if round > busyRounds {
				// Only when nothing old is under way does agreement last.
				difference := end.difference(end.view)
				done = done && difference == "" && round > busyRounds+20
				require.False(t, difference != "" && round > 2000, "seed %d: %s", seed, difference)
			}
		}
	}
	for _, end := range ends {
		require.Equal(t, Pos{7, 7}, *end.to.pos.Get(end.own))
		require.Equal(t, len(end.view)+1, end.to.Len())
	}
	return transcript
}

// meddle does what a client's own code might.
func (end *remoteEnd) meddle(random *rand.Rand, round int) {
	e := end.copies.Nth(random.IntN(end.copies.Count() + 1))
	switch random.IntN(40) {
	case 0:
		end.stall = round + random.IntN(15)
	case 1:
		require.NoError(end.t, end.to.Snapshot(&end.snapshot))
	case 2:
		require.NoError(end.t, end.to.Restore(&end.snapshot))
		require.NoError(end.t, end.client.Correct())
	case 3:
		end.to.Despawn(e)
		require.NoError(end.t, end.client.CorrectAll())
	case 4:
		end.to.pos.Set(e, Pos{-5, -5})
		end.to.health.Remove(e)
		end.to.likes.Link(e, e, Likes{9})
		require.NoError(end.t, end.client.Correct(e))
	}
}

func (end *remoteEnd) exchange(round int) (transcript [][]byte) {
	end.peer.See(end.view...)
	bytes := 0
	require.NoError(end.t, end.peer.Send(func(packet []byte) {
		require.LessOrEqual(end.t, len(packet), cmp.Or(end.peer.PacketSize, 1200))
		bytes += len(packet)
		transcript = append(transcript, slices.Concat(packet[:6], packet[10:len(packet)-4]))
		end.down.put(round, packet)
	}))
	require.LessOrEqual(end.t, bytes, cmp.Or(end.peer.Budget, math.MaxInt))
	if packets := end.down.take(round); round >= end.stall {
		for _, packet := range packets {
			require.NoError(end.t, end.client.Receive(packet))
		}
		end.up.put(round, end.client.AppendAck(nil))
	}
	for _, packet := range end.up.take(round) {
		require.NoError(end.t, end.peer.Receive(packet))
	}
	return transcript
}

// checkDates requires each copy to be whole, as of the step that it claims, and no older than before.
func (end *remoteEnd) checkDates(past map[dated]string) {
	steps := map[ecs.Entity]uint64{}
	for _, local := range entitiesOf(end.copies) {
		e := end.client.OriginalOf(local)
		step, ok := end.client.StepOf(local)
		if want, known := past[dated{e, step}]; !ok || !known || step < end.steps[e] || want != end.to.own(local) {
			end.t.Fatalf("%v at step %d, after %d, is %.200q, not %.200q", e, step, end.steps[e], end.to.own(local), want)
		}
		steps[e] = step
	}
	end.steps = steps
}

// Two runs that differ in padding and in what is not listed must send the same bytes.
func TestEveryClientConvergesAndNoSecretLeaves(t *testing.T) {
	n := *networks
	if testing.Short() || race.Enabled {
		n = min(n, 4)
	}
	for seed := range uint64(n) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			first, second := runNetwork(t, seed, 1), runNetwork(t, seed, 2)
			require.True(t, slices.EqualFunc(first, second, slices.Equal), "the packets depend on a secret")
		})
	}
}

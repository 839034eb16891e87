package replica_test

import (
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/basalt/basalt/arena"
	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/replica"
	"github.com/basalt/basalt/ecs/spatial"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (s *scene) crowd(n int) (crowd []ecs.Entity) {
	for i := range n {
		crowd = append(crowd, s.Spawn(s.pos.With(Pos{float32(i), 0}), s.health.With(100)))
	}
	return crowd
}

func (s *scene) walk(crowd []ecs.Entity) {
	for _, e := range crowd {
		s.pos.Get(e).Y += 0.25
	}
}

func TestOnlyChangesAreSentAndSeen(t *testing.T) {
	p := newPair(t)
	crowd := p.from.crowd(1000)
	added, set, removed := 0, 0, 0
	p.to.pos.OnAdd(func(e ecs.Entity, _ *Pos) {
		_, known := p.client.StepOf(e)
		assert.True(t, known && p.to.health.Has(e), "a new copy is whole")
		added++
	})
	p.to.pos.OnSet(func(ecs.Entity, *Pos) { set++ })
	p.to.pos.OnRemove(func(ecs.Entity, *Pos) { removed++ })
	moved, hurt := p.to.Query(ecs.Changed(p.to.pos)), p.to.Query(ecs.Changed(p.to.health))
	p.sync()
	require.Len(t, entitiesOf(moved), 1000)
	require.Len(t, entitiesOf(hurt), 1000)

	p.from.pos.Get(crowd[1]).X += 0.01 // less than the precision
	assert.Less(t, p.sync(), 25)
	assert.Empty(t, entitiesOf(moved))
	step, _ := p.client.StepOf(p.client.CopyOf(crowd[5]))
	assert.Equal(t, [2]uint64{2, 2}, [2]uint64{step, p.client.LatestStep()}, "silence about an entity dates it too")

	p.from.walk(crowd[:100])
	assert.Less(t, p.sync(), 25+100*3)
	assert.NotEmpty(t, entitiesOf(moved))
	assert.Empty(t, entitiesOf(hurt))
	p.sync(crowd[10:]...)
	assert.Equal(t, [3]int{1000, 100, 10}, [3]int{added, set, removed})
}

func TestReferencesFollowTheirTargetsIntoAndOutOfView(t *testing.T) {
	p := newPair(t)
	target, e := p.from.Spawn(), p.from.Spawn()
	p.from.mixed.Set(e, Mixed{Other: target})
	p.from.follows.Link(e, target, Follows{})
	p.from.score.Get().Leader = target
	_, err := p.from.SetParent(e, target)
	require.NoError(t, err)
	p.sync(e)
	local := p.client.CopyOf(e)
	for _, view := range [][]ecs.Entity{{e, target}, {e}, {e, target}} {
		p.sync(view...)
		require.Empty(t, p.difference(view))
		require.Equal(t, local, p.client.CopyOf(e), "the copy outlives that of its parent and target")
	}
}

func TestPacketsDoNotNameWhatIsOutOfView(t *testing.T) {
	body := func(refers bool) []byte {
		p := newPair(t)
		e, hidden := p.from.Spawn(), p.from.Spawn()
		if !refers {
			hidden = 0
		}
		p.from.mixed.Set(e, Mixed{Other: hidden})
		p.from.bag.Set(e, Bag{Items: ecs.NewList(p.from.World, Item{Giver: hidden})})
		p.from.score.Get().Leader = hidden
		p.from.likes.Link(e, hidden, Likes{1})
		_, err := p.from.SetParent(e, hidden)
		require.NoError(t, err)
		packet := p.send(e)[0]
		return packet[10 : len(packet)-4]
	}
	assert.Equal(t, body(false), body(true))
}

func TestUpdatesStaySmallWhileAcksLag(t *testing.T) {
	p := newPair(t)
	crowd := p.from.crowd(100)
	var underWay [][][]byte
	var bytes []int
	for round := range 300 {
		p.from.walk(crowd)
		if underWay = append(underWay, p.send()); round >= 2 {
			bytes = append(bytes, p.deliver(underWay[round-2]))
		}
	}
	assert.Less(t, slices.Max(bytes[10:]), 25+100*4)
}

func TestTheClientsOwnTiesStay(t *testing.T) {
	p := newPair(t)
	crowd := p.from.crowd(2)
	p.sync()
	local, root := p.client.CopyOf(crowd[0]), p.to.Spawn()
	_, err := p.to.SetParent(local, root)
	require.NoError(t, err)
	p.to.likes.Link(local, root, Likes{})
	p.from.likes.Link(crowd[0], crowd[1], Likes{})
	p.sync()
	require.NoError(t, p.client.CorrectAll())
	assert.Equal(t, root, p.to.Parent(local))
	assert.Equal(t, 2, p.to.likes.CountFrom(local))
}

func TestCorrectUndoesASymmetricLinkFromEitherEnd(t *testing.T) {
	p := newPair(t)
	crowd := p.from.crowd(3)
	p.from.score.Get().Leader = crowd[1]
	for _, partner := range []ecs.Entity{0, crowd[0], crowd[2]} {
		p.from.married.Link(crowd[1], partner, Married{1})
		p.sync()
		own := p.client.CopyOf(crowd[1])
		for _, predicted := range []ecs.Entity{0, crowd[0], crowd[2]} {
			p.to.married.UnlinkFrom(own)
			p.to.married.Link(own, p.client.CopyOf(predicted), Married{2})
			require.NoError(t, p.client.Correct(own))
			p.requireSame()
		}
	}
}

func TestViewsOfAGridAddUp(t *testing.T) {
	p := newPair(t)
	crowd := p.from.crowd(100)
	grid, err := spatial.New(p.from.Query(p.from.pos), p.from.pos, spatial.Config[Pos]{Max: Pos{100, 1}, CellSize: 8})
	require.NoError(t, err)
	defer grid.Close()
	require.NoError(t, grid.Rebuild())
	p.from.Despawn(crowd[10])
	replica.SeeBox(p.peer, grid, Pos{10, 0}, Pos{13, 0})
	replica.SeeRadius(p.peer, grid, Pos{14, 0}, 1)
	p.sync(crowd[16], 0)
	assert.Empty(t, p.difference(crowd[11:17]))
	assert.PanicsWithValue(t, "replica: SeeQuery was given a query of another world than the server's", func() { p.peer.SeeQuery(p.to.all) })
}

func TestPrioritiesShareABudgetAndStarveNothing(t *testing.T) {
	p := newPair(t)
	crowd := p.from.crowd(240)
	p.sync()
	weights := []float64{0.04, 0.01, 0, math.NaN()}
	p.peer.Budget, p.peer.Priority = 128, func(e ecs.Entity) float64 { return weights[int(p.from.pos.Get(e).X)%4] }
	var updates [4]int
	seen := map[ecs.Entity]bool{}
	p.to.pos.OnSet(func(e ecs.Entity, pos *Pos) { updates[int(pos.X)%4]++; seen[e] = true })
	for range 500 {
		p.from.walk(crowd)
		require.LessOrEqual(t, p.sync(), 128)
	}
	assert.InDelta(t, 4, float64(updates[0])/float64(updates[1]), 1)
	assert.Len(t, seen, len(crowd))
}

func TestABudgetHoldsWhenAcksComeDuringASend(t *testing.T) {
	p := newPair(t)
	for _, e := range p.from.crowd(8) {
		p.from.motto.Set(e, Motto{strings.Repeat("x", 3000)})
	}
	p.send() // which is lost
	p.peer.Budget = 4000
	for range 12 {
		bytes := 0
		p.peer.SeeQuery(p.from.all)
		require.NoError(t, p.peer.Send(func(packet []byte) { bytes += p.deliver([][]byte{packet}) }))
		require.LessOrEqual(t, bytes, p.peer.Budget)
	}
	p.requireSame()
}

func TestALongUpdateGetsThroughLossWhole(t *testing.T) {
	p := newPair(t)
	long := strings.Repeat("x", replica.MaxUpdate-100)
	e := p.from.Spawn(p.from.health.With(1))
	p.sync()
	p.from.bag.Set(e, Bag{Name: ecs.NewText(p.from.World, long)})
	p.from.health.Set(e, 2)
	bytes := 0
	for local, n := p.client.CopyOf(e), 0; !p.to.bag.Has(local); {
		require.Equal(t, Health(1), *p.to.health.Get(local))
		require.Less(t, bytes, 2*len(long), "only lost fragments are sent again")
		for _, packet := range p.send() {
			if n, bytes = n+1, bytes+len(packet); n%3 != 0 {
				require.NoError(t, p.client.Receive(packet))
			}
		}
		p.deliver(nil)
	}
	p.requireSame()
}

func TestEveryLongUpdateHasItsTurn(t *testing.T) {
	p := newPair(t)
	crowd := p.from.crowd(200)
	for round := range 8 {
		for _, e := range crowd {
			p.from.motto.Set(e, Motto{strings.Repeat("x", 2000+round)})
		}
		p.peer.PacketSize = 1200 - 100*round
		p.sync()
	}
	assert.Equal(t, 200, p.copies.Count())
}

func TestWhatIsTooLargeIsNamedAndTheRestIsSent(t *testing.T) {
	p := newPair(t)
	crowd := p.from.crowd(2)
	p.from.motto.Set(crowd[0], Motto{strings.Repeat("x", replica.MaxUpdate+1)})
	p.peer.See(crowd...)
	err := p.peer.Send(func(packet []byte) { require.NoError(t, p.client.Receive(packet)) })
	assert.ErrorIs(t, err, replica.ErrTooLarge)
	assert.ErrorContains(t, err, crowd[0].String())
	assert.Empty(t, p.difference(crowd[1:]))
	p.from.motto.Remove(crowd[0])
	p.sync()
	p.requireSame()
}

func TestAViewHasALimit(t *testing.T) {
	s := newScene(t)
	require.NoError(t, s.Archetype().SpawnN(replica.MaxView+1, nil))
	server, err := replica.NewServer(s.World)
	require.NoError(t, err)
	peer := server.Join()
	peer.SeeQuery(s.all)
	assert.ErrorIs(t, peer.Send(func([]byte) {}), replica.ErrTooLarge)
}

func heapInUse() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestASilentClientCostsBoundedMemoryAndCatchesUp(t *testing.T) {
	p := newPair(t)
	p.sync()
	ignore := func(rounds int) (last int) {
		for range rounds {
			p.from.all.Despawn()
			p.from.crowd(20)
			last = len(p.send())
		}
		return last
	}
	ignore(4200)
	before := heapInUse()
	assert.Equal(t, 1, ignore(4200), "it gets a trickle")
	assert.Less(t, heapInUse()-before, int64(4<<20))
	for range 5 {
		p.sync()
	}
	p.requireSame()
}

func TestASteadyTickDoesNotAllocate(t *testing.T) {
	p := newPair(t)
	crowd, round := p.from.crowd(1000), 0
	p.from.likes.Link(crowd[300], crowd[301], Likes{})
	p.from.bag.Set(crowd[300], Bag{Name: ecs.NewText(p.from.World, "name")})
	var ack []byte
	receive := func(packet []byte) { _ = p.client.Receive(packet) }
	tick := func() {
		round++
		p.from.walk(crowd)
		p.peer.Budget = 500 * (round % 2)
		p.peer.See(crowd...)
		_ = p.peer.Send(receive)
		ack = p.client.AppendAck(ack[:0])
		_ = p.peer.Receive(ack)
	}
	for range 100 {
		tick()
	}
	assert.Zero(t, testing.AllocsPerRun(1, func() {
		for range 50 {
			tick()
		}
	}))
	p.requireSame()
}

func TestPeersSendAtOnce(t *testing.T) {
	from := newScene(t)
	server, err := replica.NewServer(from.World, parts...)
	require.NoError(t, err)
	crowd := from.crowd(500)
	from.likes.Link(crowd[0], crowd[1], Likes{1})
	var group sync.WaitGroup
	for range 4 {
		p := join(t, from, server)
		group.Go(func() {
			p.peer.SeeQuery(from.all)
			assert.NoError(t, p.peer.Send(func(packet []byte) { assert.NoError(t, p.client.Receive(packet)) }))
			assert.Empty(t, p.difference(crowd))
		})
	}
	group.Wait()
}

func TestAFullClientShowsNoHalfEntityAndRecovers(t *testing.T) {
	p := newPair(t, ecs.WithMemoryLimit(1<<20))
	crowd := p.from.crowd(50)
	p.sync()
	var ballast []ecs.Entity
	for kind := p.to.Archetype(p.to.secret); kind.SpawnN(500, func(c ecs.Chunk) { ballast = append(ballast, c.Entities()...) }) == nil; {
	}
	for _, e := range crowd {
		p.from.health.Set(e, 5)
		p.from.bag.Set(e, Bag{Name: ecs.NewText(p.from.World, strings.Repeat("x", 6000))})
	}
	var failure error
	for range 3 {
		for _, packet := range p.send() {
			if err := p.client.Receive(packet); err != nil {
				failure = err
			}
			for _, local := range entitiesOf(p.copies) {
				require.Equal(t, *p.to.health.Get(local) == 5, p.to.bag.Has(local))
			}
		}
	}
	require.ErrorIs(t, failure, arena.ErrOutOfMemory)
	p.to.Query(p.to.secret).Despawn()
	p.sync()
	p.requireSame()
	assert.Equal(t, len(crowd), p.to.Stats().Buffers, "failed attempts leave no text behind")
}

func TestAValueThatFitsInPartLeavesNothingBehind(t *testing.T) {
	p := newPair(t, ecs.WithMemoryLimit(1<<20))
	e := p.from.Spawn()
	p.sync()
	p.from.bag.Set(e, Bag{ecs.NewText(p.from.World, "fits"), ecs.NewList(p.from.World, make([]Item, 100_000)...)})
	var err error
	for range 6 {
		for _, packet := range p.send() {
			err = p.client.Receive(packet)
			require.Zero(t, p.to.Stats().Buffers)
		}
		p.deliver(nil)
	}
	require.ErrorIs(t, err, arena.ErrOutOfMemory)
}

func TestAnObserversPanicOnlyPutsTheWorkOff(t *testing.T) {
	p := newPair(t)
	p.from.crowd(5)
	cancel := p.to.pos.OnAdd(func(ecs.Entity, *Pos) { panic("oops") })
	packets := p.send()
	assert.PanicsWithValue(t, "oops", func() { _ = p.client.Receive(packets[0]) })
	cancel()
	p.sync()
	p.requireSame()
}

func TestAClosedClientMakesWayForANewOne(t *testing.T) {
	p := newPair(t)
	p.from.crowd(5)
	own := p.to.Spawn()
	p.sync()
	_, err := replica.NewClient(p.to.World, parts...)
	assert.ErrorContains(t, err, "has a Client already")
	p.client.Close()
	assert.Equal(t, []ecs.Entity{own}, entitiesOf(p.to.all))
	assert.Panics(t, func() { _ = p.client.Receive(nil) })
	p.client, err = replica.NewClient(p.to.World, parts...)
	require.NoError(t, err)
	p.from.walk(entitiesOf(p.from.all))
	assert.ErrorIs(t, p.client.Receive(p.send()[0]), replica.ErrMismatch, "it needs a new Peer")
}

func TestALatePacketDoesNotCaptureTheNextClient(t *testing.T) {
	p := newPair(t)
	server, err := replica.NewServer(p.from.World, parts...)
	require.NoError(t, err)
	p.from.crowd(5)
	var late [][]byte
	for range 3 {
		p.sync()
		p.requireSame()
		late = append(late, p.send()...)
		p.client.Close()
		p.peer = server.Join()
		p.client, err = replica.NewClient(p.to.World, parts...)
		require.NoError(t, err)
		for _, packet := range late {
			require.ErrorIs(t, p.client.Receive(packet), replica.ErrMismatch)
		}
	}
}

func TestATrackBracketsAStep(t *testing.T) {
	p := newPair(t)
	track, err := replica.NewTrack[Pos](p.client, 4)
	require.NoError(t, err)
	e := p.from.crowd(1)[0]
	for step := 1; step <= 8; step++ {
		p.from.pos.Set(e, Pos{float32(max(step, 5)), 0})
		if packets := p.send(); step != 7 {
			p.deliver(packets)
		}
	}
	for step, want := range map[float64][3]float64{1: {5, 5, 0}, 4.5: {5, 5, 0.5}, 5.25: {5, 6, 0.25}, 7.5: {6, 8, 0.75}, 8: {8, 8, 0}, 99: {8, 8, 0}} {
		before, after, along, ok := track.At(p.client.CopyOf(e), step)
		assert.True(t, ok)
		assert.Equal(t, want, [3]float64{float64(before.X), float64(after.X), along}, "step %v", step)
	}
	p.from.pos.Remove(e)
	p.sync()
	_, _, _, ok := track.At(p.client.CopyOf(e), 8)
	assert.False(t, ok)

	_, err = replica.NewTrack[Secret](p.client, 4)
	assert.ErrorContains(t, err, "not listed")
	_, err = replica.NewTrack[Bag](p.client, 4)
	assert.ErrorContains(t, err, "Text or List")
	_, err = replica.NewTrack[Pos](p.client, 1)
	assert.ErrorContains(t, err, "not 1")
}

func TestAFloatPastItsPrecisionsRangeIsInfinite(t *testing.T) {
	p := newPair(t)
	e := p.from.Spawn(p.from.pos.With(Pos{1 << 28, -(1<<28 - 16)}), p.from.mixed.With(Mixed{Fine: -1 << 61}))
	p.sync()
	assert.Equal(t, Pos{float32(math.Inf(1)), -(1<<28 - 16)}, *p.to.pos.Get(p.client.CopyOf(e)))
	assert.Equal(t, math.Inf(-1), p.to.mixed.Get(p.client.CopyOf(e)).Fine)
}

func TestWhatCannotBeSentIsRefusedWithItsCause(t *testing.T) {
	for cause, list := range map[string][]replica.Part{
		"holds a map[int]int":    {replica.Component[struct{ M map[int]int }]()},
		"more than 262144":       {replica.Resource[[1 << 19]byte]()},
		"used for resources":     {replica.Resource[Bag]()},
		"Words is a string":      {replica.Shared[Motto]()},
		"with other options":     {replica.Relation[Likes](ecs.OneTarget())},
		"listed twice":           {replica.Component[Pos](), replica.Component[Pos]()},
		"a Part is zero":         {{}},
		"positive number, not 0": {replica.Component[Pos](replica.Precision(0))},
		"Pos.Z has no float":     {replica.Component[Pos](replica.Precision(1, "X", "Z"))},
		"Health has no float":    {replica.Component[Health](replica.Precision(1))},
	} {
		_, err := replica.NewServer(newScene(t).World, list...)
		assert.ErrorContains(t, err, cause)
		_, err = replica.NewClient(newScene(t).World, list...)
		assert.ErrorContains(t, err, cause)
	}
	p := newPair(t)
	p.peer.Budget = 100
	assert.ErrorContains(t, p.peer.Send(nil), "Budget is 100")
	p.peer.PacketSize = 1 << 16
	assert.ErrorContains(t, p.peer.Send(nil), "PacketSize is 65536")
}

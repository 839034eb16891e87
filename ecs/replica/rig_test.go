package replica_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/replica"
	"github.com/stretchr/testify/require"
)

type (
	Pos    struct{ X, Y float32 }
	Health int16
	Tag    struct{}
	Team   uint8
	Mixed  struct {
		Flag  bool
		Big   int64
		Small int8
		_     [6]byte
		Exact float32
		Fine  float64
		Word  int
		Other ecs.Entity
	}
	Item struct {
		Count uint8
		Giver ecs.Entity
	}
	Bag struct {
		Name  ecs.Text
		Items ecs.List[Item]
	}
	Motto  struct{ Words string }
	Bulky  struct{ Bones [80]float32 }
	Secret [2]uint64
	Score  struct {
		Points int32
		Leader ecs.Entity
	}
	Likes   struct{ Much uint16 }
	Follows struct{}
	Married struct{ Since uint8 }
	Plots   struct{ Secret }
)

var parts = []replica.Part{
	replica.Component[Pos](replica.Precision(1.0 / 8)),
	replica.Component[Health](),
	replica.Component[Tag](),
	replica.Component[Mixed](replica.Precision(0.25, "Fine")),
	replica.Component[Bag](),
	replica.Component[Motto](),
	replica.Component[Bulky](replica.Precision(0.5)),
	replica.Shared[Team](),
	replica.Resource[Score](),
	replica.Relation[Likes](),
	replica.Relation[Follows](ecs.OneTarget(), ecs.DespawnWithTarget()),
	replica.Relation[Married](ecs.OneTarget(), ecs.Symmetric()),
	replica.Parents(),
}

// scene is a world with a handle for each type.
type scene struct {
	*ecs.World
	pos     ecs.Component[Pos]
	health  ecs.Component[Health]
	tag     ecs.Component[Tag]
	mixed   ecs.Component[Mixed]
	bag     ecs.Component[Bag]
	motto   ecs.Component[Motto]
	bulky   ecs.Component[Bulky]
	secret  ecs.Component[Secret]
	team    ecs.Shared[Team]
	score   ecs.Resource[Score]
	likes   ecs.Relation[Likes]
	follows ecs.Relation[Follows]
	married ecs.Relation[Married]
	plots   ecs.Relation[Plots]
	all     *ecs.Query
}

func newScene(t testing.TB, options ...ecs.Option) *scene {
	w := ecs.NewWorld(options...)
	t.Cleanup(func() { require.NoError(t, w.Close()) })
	return &scene{
		w, ecs.ComponentOf[Pos](w), ecs.ComponentOf[Health](w), ecs.ComponentOf[Tag](w), ecs.ComponentOf[Mixed](w),
		ecs.ComponentOf[Bag](w), ecs.ManagedOf[Motto](w), ecs.ComponentOf[Bulky](w), ecs.ComponentOf[Secret](w),
		ecs.SharedOf[Team](w), ecs.ResourceOf[Score](w), ecs.RelationOf[Likes](w),
		ecs.RelationOf[Follows](w, ecs.OneTarget(), ecs.DespawnWithTarget()),
		ecs.RelationOf[Married](w, ecs.OneTarget(), ecs.Symmetric()), ecs.RelationOf[Plots](w), w.Query(),
	}
}

func round[F float32 | float64](v F, step float64) F {
	return F(math.RoundToEven(float64(v)/step)*step) + 0 // which drops the sign of a zero
}

// own describes e's data, apart from what depends on other entities.
func (s *scene) own(e ecs.Entity) string {
	var text []byte
	if p, ok := s.pos.Value(e); ok {
		text = fmt.Append(text, "pos", round(p.X, 0.125), round(p.Y, 0.125), s.pos.Enabled(e))
	}
	if h, ok := s.health.Value(e); ok {
		text = fmt.Append(text, "health", h)
	}
	if s.tag.Has(e) {
		text = fmt.Append(text, "tag", s.tag.Enabled(e))
	}
	if m, ok := s.mixed.Value(e); ok {
		text = fmt.Append(text, "mixed", m.Flag, m.Big, m.Small, math.Float32bits(m.Exact), round(m.Fine, 0.25), m.Word)
	}
	if b, ok := s.bag.Value(e); ok {
		text = append(append(text, "bag"...), b.Name.Bytes(s.World)...)
		for _, item := range b.Items.Items(s.World) {
			text = append(text, item.Count)
		}
	}
	if m, ok := s.motto.Value(e); ok {
		text = fmt.Append(text, "motto", m.Words)
	}
	if b, ok := s.bulky.Value(e); ok {
		text = fmt.Append(text, "bulky", round(b.Bones[0], 0.5), round(b.Bones[79], 0.5))
	}
	if team, ok := s.team.Value(e); ok {
		text = fmt.Append(text, "team", team)
	}
	return string(text)
}

// ties describes whom e names, by the server's handles. name gives 0 for one that is out of view.
func (s *scene) ties(e ecs.Entity, name func(ecs.Entity) ecs.Entity) string {
	m, _ := s.mixed.Value(e)
	b, _ := s.bag.Value(e)
	named := []ecs.Entity{name(s.Parent(e)), name(m.Other), name(s.follows.Target(e))}
	for _, item := range b.Items.Items(s.World) {
		named = append(named, name(item.Giver))
	}
	var links []string
	for target, likes := range s.likes.From(e) {
		if name(target) != 0 {
			links = append(links, fmt.Sprint("likes", name(target), *likes))
		}
	}
	for target, married := range s.married.From(e) {
		if name(target) != 0 {
			links = append(links, fmt.Sprint("married", name(target), *married))
		}
	}
	slices.Sort(links)
	return fmt.Sprint(named, links)
}

// pair is a server and one client, with no network between them.
type pair struct {
	t        testing.TB
	from, to *scene
	peer     *replica.Peer
	client   *replica.Client
	copies   *ecs.Query
}

func newPair(t testing.TB, clientOptions ...ecs.Option) *pair {
	from := newScene(t)
	server, err := replica.NewServer(from.World, parts...)
	require.NoError(t, err)
	return join(t, from, server, clientOptions...)
}

func join(t testing.TB, from *scene, server *replica.Server, clientOptions ...ecs.Option) *pair {
	p := &pair{t: t, from: from, to: newScene(t, clientOptions...), peer: server.Join()}
	var err error
	p.client, err = replica.NewClient(p.to.World, parts...)
	require.NoError(t, err)
	p.copies = p.to.Query(ecs.ComponentOf[replica.Remote](p.to.World))
	return p
}

// send makes a step, and returns the packets for a view, or else for all entities.
func (p *pair) send(view ...ecs.Entity) (packets [][]byte) {
	require.NoError(p.t, p.from.Update(1))
	if p.peer.See(view...); view == nil {
		p.peer.SeeQuery(p.from.all)
	}
	require.NoError(p.t, p.peer.Send(func(packet []byte) { packets = append(packets, slices.Clone(packet)) }))
	return packets
}

func (p *pair) deliver(packets [][]byte) (bytes int) {
	for _, packet := range packets {
		require.NoError(p.t, p.client.Receive(packet))
		bytes += len(packet)
	}
	require.NoError(p.t, p.peer.Receive(p.client.AppendAck(nil)))
	return bytes
}

func (p *pair) sync(view ...ecs.Entity) (bytes int) { return p.deliver(p.send(view...)) }

func entitiesOf(q *ecs.Query) (all []ecs.Entity) {
	for c := range q.Chunks() {
		all = append(all, c.Entities()...)
	}
	return all
}

// difference returns how the client differs from a view without repeats, or "".
func (p *pair) difference(view []ecs.Entity) string {
	inView := map[ecs.Entity]ecs.Entity{}
	for _, e := range view {
		inView[e] = e
	}
	name := func(e ecs.Entity) ecs.Entity { return inView[e] }
	remote := func(e ecs.Entity) ecs.Entity {
		if e != 0 && !p.to.Alive(e) {
			return math.MaxUint64
		}
		return p.client.OriginalOf(e)
	}
	if n := p.copies.Count(); n != len(view) {
		return fmt.Sprintf("%d copies of %d entities", n, len(view))
	}
	for _, e := range view {
		local := p.client.CopyOf(e)
		if want, got := p.from.own(e)+p.from.ties(e, name), p.to.own(local)+p.to.ties(local, remote); local == 0 || got != want {
			return fmt.Sprintf("%v is %.300q, not %.300q", e, got, want)
		}
	}
	if want, got := p.from.score.Value(), p.to.score.Value(); got.Points != want.Points || remote(got.Leader) != name(want.Leader) {
		return fmt.Sprintf("the score is %v, not %v", got, want)
	}
	return ""
}

func (p *pair) requireSame() {
	p.t.Helper()
	require.Empty(p.t, p.difference(entitiesOf(p.from.all)))
}

package ecs_test

import (
	"maps"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/replica"
)

var modelParts = []replica.Part{
	replica.Component[modelPair](), replica.Component[modelOdd](), replica.Component[modelTriple](), replica.Component[modelPadded](),
	replica.Component[modelWide](), replica.Component[modelTag](), replica.Component[modelMark](), replica.Component[modelOwner](),
	replica.Component[modelTarget](), replica.Shared[modelColour](), replica.Shared[ecs.Partition](), replica.Parents(),
	replica.Relation[modelBond](), replica.Relation[modelOwned](), replica.Relation[modelFriend](), replica.Relation[modelSpouse](),
}

// modelClient follows one rig through all its changes, rollbacks and loads.
type modelClient struct {
	*modelRig
	peer   *replica.Peer
	client *replica.Client
}

func (r *modelRun) joinClient() *modelClient {
	w := ecs.NewWorld(ecs.WithWorkers(1))
	r.t.Cleanup(func() { _ = w.Close() })
	c := &modelClient{modelRig: newModelRig(r.t, w, modelLedger{}, false, false)}
	server, err := replica.NewServer(r.World, modelParts...)
	require.NoError(r.t, err)
	c.peer = server.Join()
	c.client, err = replica.NewClient(w, modelParts...)
	require.NoError(r.t, err)
	return c
}

// checkClient shows the client most of the newest entities, and compares its copies with the model.
func (r *modelRun) checkClient() {
	if r.follower == nil {
		r.follower = r.joinClient()
	}
	c := r.follower
	view := slices.DeleteFunc(slices.Sorted(maps.Keys(r.live)), func(e ecs.Entity) bool { return int(e%8) == r.at%8 })
	view = view[max(0, len(view)-200):]
	for packets := 2; packets > 1; {
		packets = 0
		c.peer.See(view...)
		require.NoError(r.t, c.peer.Send(func(packet []byte) { packets++; require.NoError(r.t, c.client.Receive(packet)) }))
		require.NoError(r.t, c.peer.Receive(c.client.AppendAck(nil)))
	}
	r.expect(c.Len() == len(view), "the number of copies", 0)
	for _, e := range view {
		m, local := r.live[e], c.client.CopyOf(e)
		for k, kind := range c.kinds {
			has := m.kinds.has(k) && k != managedKind && k != hookedKind
			r.expect(kind.has(local) == has && (!has || kind.holds(local, m.seeds[k]) && kind.enabled(local) == r.kinds[k].enabled(e)), "the copy", e)
		}
		want, _ := r.target.Value(e)
		got, _ := c.target.Value(local)
		r.expect(got.Of == c.client.CopyOf(want.Of) && c.Parent(local) == c.client.CopyOf(r.Parent(e)), "the copy's references", e)
		colour, _ := c.colour.Value(local)
		partition, _ := c.Partitions().Value(local)
		r.expect(colour == m.colour && partition == m.partition, "the copy's shared values", e)
	}
	var links [modelRelations]int
	for l, seed := range r.links {
		if a, b := c.client.CopyOf(l.source), c.client.CopyOf(l.target); a != 0 && b != 0 {
			r.expect(c.relations[l.relation].holds(a, b, seed), "a copied link", l.source)
			links[l.relation]++
		}
	}
	for i, n := range links {
		r.expect(c.relations[i].Len() == n, "the number of copied links", 0)
	}
}

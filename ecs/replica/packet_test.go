package replica_test

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/replica"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func sealed(packet ...[]byte) []byte {
	all := slices.Concat(packet...)
	return binary.LittleEndian.AppendUint32(all, crc32.Checksum(all, crc32.MakeTable(crc32.Castagnoli)))
}

// busyPair has had some packets, and returns the next ones undelivered.
func busyPair(t testing.TB) (*pair, [][]byte) {
	p := newPair(t)
	p.peer.PacketSize = 300
	world := &churn{scene: p.from, Rand: rand.New(rand.NewPCG(3, 3)), secrets: rand.New(rand.NewPCG(1, 1))}
	for range 80 {
		world.change()
	}
	p.sync()
	for range 80 {
		world.change()
	}
	return p, p.send()
}

func TestADamagedPacketChangesNothing(t *testing.T) {
	p, packets := busyPair(t)
	before, ack := p.to.Checksum(), p.client.AppendAck(nil)
	for _, packet := range [][]byte{packets[0], packets[len(packets)-1], ack} {
		for i := range packet {
			flipped := slices.Clone(packet)
			flipped[i] ^= 1 << (i % 8)
			for _, bad := range [][]byte{flipped, packet[:max(i, 1)]} {
				require.ErrorIs(t, p.client.Receive(bad), replica.ErrCorrupt)
				require.ErrorIs(t, p.peer.Receive(bad), replica.ErrCorrupt)
			}
			require.ErrorIs(t, p.client.Receive(sealed(packet[:min(i, len(packet)-5)])), replica.ErrCorrupt)
		}
	}
	assert.ErrorContains(t, p.client.Receive(ack), "a client's")
	assert.ErrorContains(t, p.peer.Receive(packets[0]), "a server's")
	assert.ErrorContains(t, p.peer.Receive(sealed(ack[:10], []byte{0xff, 0x7f})), "never sent")
	assert.Equal(t, before, p.to.Checksum())
	p.deliver(packets)
	p.requireSame()
}

func TestAForeignPacketIsNamed(t *testing.T) {
	type Other Pos
	type Pos struct{ X, Z float32 }
	p := newPair(t)
	packet := p.send()[0]
	for _, first := range []replica.Part{
		replica.Component[Other](replica.Precision(1.0 / 8)), replica.Component[Pos](replica.Precision(1.0 / 8)), replica.Component[Secret](),
	} {
		client, err := replica.NewClient(newScene(t).World, append([]replica.Part{first}, parts[1:]...)...)
		require.NoError(t, err)
		err = client.Receive(packet)
		assert.ErrorIs(t, err, replica.ErrMismatch)
		assert.ErrorContains(t, err, "relation Likes")
		assert.Empty(t, client.AppendAck(nil))
	}
	assert.ErrorContains(t, p.client.Receive(sealed([]byte{2}, packet[1:len(packet)-4])), "version 2")
	p.sync()
	other := newPair(t)
	other.sync()
	assert.ErrorContains(t, p.client.Receive(other.send()[0]), "another Peer")
	assert.ErrorContains(t, p.peer.Receive(other.client.AppendAck(nil)), "another Peer")
}

// A client that is released must go on understanding servers of version 1, and the reverse.
func TestTheFormatIsPinned(t *testing.T) {
	p := newPair(t)
	a, b := p.from.Spawn(p.from.pos.With(Pos{1, -2})), p.from.Spawn(p.from.tag.With(Tag{}).Off(), p.from.team.With(3))
	p.from.mixed.Set(a, Mixed{Flag: true, Big: -5, Exact: 0.5, Fine: 1, Word: 7, Other: b})
	p.from.bag.Set(b, Bag{ecs.NewText(p.from.World, "hi"), ecs.NewList(p.from.World, Item{2, a})})
	p.from.likes.Link(a, b, Likes{300})
	var text []string
	note := func(packets ...[]byte) {
		for _, packet := range packets {
			text = append(text, hex.EncodeToString(slices.Concat(packet[:6], packet[10:len(packet)-4])))
		}
	}
	for range 2 {
		packets := p.send(a, b)
		p.deliver(packets)
		note(append(packets, p.client.AppendAck(nil))...)
		p.from.pos.Get(a).X++
		p.from.motto.Set(b, Motto{strings.Repeat("\x00", 130)})
		p.peer.PacketSize = 128
	}
	assert.Equal(t, []string{
		"0100cb84647e01010100030362814a59860e3e4bd9ee3e0000c0cf881da9c07214000000080000006009805261b2dc05d0d202040200000002000000581a00",
		"0103cb84647e01",
		"0100cb84647e020202000302d1200038",
		"0102cb84647e030202000289014600c0f267100c" + strings.Repeat("00", 65),
		"0102cb84647e040202000289014601" + strings.Repeat("00", 67),
		"0103cb84647e0407",
	}, text)
}

// The fuzzers get past the checksum, as a sender with a fault would.

func FuzzClientReceive(f *testing.F) {
	_, packets := busyPair(f)
	for i, packet := range packets {
		next := packets[min(i+1, len(packets)-1)]
		f.Add(packet[1], packet[10:len(packet)-4], next[1], next[10:len(next)-4])
	}
	f.Fuzz(func(t *testing.T, kind byte, body []byte, nextKind byte, nextBody []byte) {
		p, sound := busyPair(t)
		for _, packet := range [][]byte{
			sealed([]byte{1, kind}, sound[0][2:10], body), sealed([]byte{1, nextKind}, sound[0][2:10], nextBody), sound[0],
		} {
			before, step := p.to.Checksum(), p.client.LatestStep()
			if err := p.client.Receive(packet); err != nil {
				require.True(t, errors.Is(err, replica.ErrCorrupt) || errors.Is(err, replica.ErrMismatch), err)
				require.Equal(t, [2]uint64{before, step}, [2]uint64{p.to.Checksum(), p.client.LatestStep()})
			}
		}
		require.NoError(t, p.client.CorrectAll())
		require.Less(t, len(p.client.AppendAck(nil)), 128)
		for _, local := range entitiesOf(p.copies) {
			require.Equal(t, local, p.client.CopyOf(p.client.OriginalOf(local)))
			p.to.own(local) // which panics at a stale Text
		}
	})
}

func FuzzPeerReceive(f *testing.F) {
	p, packets := busyPair(f)
	for _, packet := range packets {
		require.NoError(f, p.client.Receive(packet))
		ack := p.client.AppendAck(nil)
		f.Add(ack[1], ack[10:len(ack)-4])
	}
	f.Fuzz(func(t *testing.T, kind byte, body []byte) {
		p, sound := busyPair(t)
		err := p.peer.Receive(sealed([]byte{1, kind}, sound[0][2:10], body))
		packets := p.send()
		if err != nil {
			require.ErrorIs(t, err, replica.ErrCorrupt)
			p.deliver(packets)
			for range 3 {
				p.sync()
			}
			p.requireSame()
		}
	})
}

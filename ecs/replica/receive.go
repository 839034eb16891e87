package replica

import (
	"math/bits"
	"slices"
)

// Receive applies a packet from [Peer.Send] to the world. It spawns and despawns copies, and sets
// what has changed, so observers and [ecs.Changed] see it. Data older than the client's is ignored.
// When it returns, each copy has the data of one step.
//
// After an error that wraps [ErrCorrupt] or [ErrMismatch], nothing has changed. If the world runs
// out of memory, a copy that could not be written whole is despawned, and later calls try again.
func (c *Client) Receive(packet []byte) error {
	c.checkOpen()
	b, err := c.open(packet)
	if err != nil {
		return err
	}
	number, at := b.number(), moment{b.number(), b.number()}
	c.inbox.reset()
	switch {
	case b.kind == ack:
		err = corrupt("it is a client's, where a server's was expected")
	case c.tick != 0 && b.session != c.session, c.tick == 0 && slices.Contains(c.ended, b.session):
		err = errOtherPeer
	case number == 0 || at.tick == 0:
		err = errHeader
	case b.kind == fragment:
		err = c.readFragment(&b, at)
	default:
		err = c.readRecords(&b, at)
	}
	if err != nil {
		return err
	}
	if c.session = b.session; at.tick > c.tick {
		c.tick, c.step = at.tick, at.step
	}
	c.receipts.add(number)
	return c.settle()
}

// moment is when the server looked. Ticks only grow; steps go back if the server rolls back.
type moment struct{ tick, step uint64 }

func (c *Client) readRecords(b *body, at moment) error {
	first := b.within(0, maxSlots)
	end := first + b.within(0, maxSlots-first)
	count := b.within(0, min(end-first, 4*len(b.data)))
	if b.bad {
		return errHeader
	}
	r, next := bitReader{data: b.data}, first
	for range count {
		slot := next + r.count()
		if slot >= end {
			return corrupt("a record lies outside its range of slots")
		}
		if err := c.readRecord(&r, slot, at.tick); err != nil {
			return err
		}
		next = slot + 1
	}
	if err := checkEnd(&r); err != nil {
		return err
	}
	c.commit(at)
	for slot, withheld := first, c.inbox.withheld; b.kind == wholeRange && slot < min(end, len(c.ghosts)); slot++ {
		if len(withheld) > 0 && withheld[0] == slot {
			withheld = withheld[1:]
		} else if g := c.ghosts[slot]; g != nil && g.tick < at.tick {
			c.confirm(g, at)
		}
	}
	return nil
}

func checkEnd(r *bitReader) error {
	if r.left() < 0 {
		return errCutShort
	}
	if r.left() >= 8 {
		return corrupt("it goes on after its last record")
	}
	return nil
}

// assembly is the newest split record on a channel.
type assembly struct {
	moment
	slot, pieceSize, missing int
	record                   []byte
	have                     []bool
}

func (c *Client) readFragment(b *body, at moment) error {
	a, slot := &c.assemblies[b.within(0, channels-1)], b.within(0, maxSlots-1)
	size, pieceSize := b.within(1, MaxUpdate), b.within(minPacket-fragmentHeader, maxPacket)
	pieces := (size-1)/pieceSize + 1
	piece := b.within(0, pieces-1)
	switch {
	case b.bad:
		return errHeader
	case len(b.data) != min(pieceSize, size-piece*pieceSize):
		return corrupt("a fragment has the wrong length")
	case at.tick == a.tick && (at != a.moment || slot != a.slot || size != len(a.record) || pieceSize != a.pieceSize):
		return corrupt("a fragment does not fit the others of its record")
	case at.tick < a.tick || at.tick == a.tick && a.have[piece]:
		return nil
	}
	record, last := b.data, pieces == 1
	if at.tick == a.tick {
		copy(a.record[piece*pieceSize:], b.data) // unseen until a.have says so
		record, last = a.record, a.missing == 1
	}
	if last {
		r := bitReader{data: record}
		if err := c.readRecord(&r, slot, at.tick); err != nil {
			return err
		}
		if err := checkEnd(&r); err != nil {
			return err
		}
		c.commit(at)
	}
	if at.tick > a.tick {
		*a = assembly{at, slot, pieceSize, pieces, slices.Grow(a.record[:0], size)[:size], a.have[:0]}
		take(&a.have, pieces)
		copy(a.record[piece*pieceSize:], b.data)
	}
	a.have[piece] = true
	a.missing--
	return nil
}

// receipts says which of the last packets have arrived.
type receipts struct {
	newest uint64
	ring   [2 * ackSpan / 64]uint64 // a bit for each number, modulo its length
	// The lowest numbers that came since the last ack, and before it. Each is named in two acks at least.
	lowest [2]uint64
}

func (r *receipts) bit(number uint64) (word *uint64, mask uint64) {
	return &r.ring[number/64%uint64(len(r.ring))], 1 << (number % 64)
}

func (r *receipts) add(number uint64) {
	if number < r.newest && r.newest-number > ackSpan {
		return
	}
	for n, left := number, 2*ackSpan; n > r.newest && left > 0; n, left = n-1, left-1 {
		word, mask := r.bit(n)
		*word &^= mask
	}
	word, mask := r.bit(number)
	*word |= mask
	if r.newest = max(r.newest, number); r.lowest[0] == 0 || number < r.lowest[0] {
		r.lowest[0] = number
	}
}

// AppendAck appends a packet of under 128 bytes for [Peer.Receive], which says what has arrived. Send
// one about as often as the server sends. Before the first packet it appends nothing.
func (c *Client) AppendAck(dst []byte) []byte {
	r, start := &c.receipts, len(dst)
	if r.newest == 0 {
		return dst
	}
	span := uint64(16)
	for _, lowest := range r.lowest {
		if lowest != 0 {
			span = max(span, r.newest-lowest)
		}
	}
	r.lowest = [2]uint64{0, r.lowest[0]}
	dst = c.begin(dst, ack, c.session, r.newest)
	span = min(span, ackSpan, r.newest-1)
	marks := take(&dst, int(span+7)/8)
	for i := range span {
		word, mask := r.bit(r.newest - 1 - i)
		marks[i/8] |= byte(bits.OnesCount64(*word&mask)) << (i % 8)
	}
	return seal(dst, start)
}

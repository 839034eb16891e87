package replica

import (
	"slices"
)

const (
	// A client is silent while this many packets have gone since the newest that it has acknowledged.
	silentAfter = 1024
	// maxFlights bounds the log, which must outlast the trickle to a client that is only far away.
	maxFlights = 4 * silentAfter
	// A packet that is this many ticks older than one that has arrived counts as lost.
	overtakenAfter = 8
)

// flights is the log of the packets that may yet be acknowledged. They are numbered from 1.
type flights struct {
	log              []flight // the last is number sent
	named            []int32  // the slots of their records
	sent             uint64
	heard, heardTick uint64 // the newest packet that has arrived, and when it was sent
}

type flight struct {
	tick       uint64
	start, end int // in named
	arrived    bool

	frozen         uint64 // the tick of a fragment's record, or else 0
	channel, piece int32
}

func (f *flights) silent() bool { return f.sent-f.heard >= silentAfter }

// launch logs a packet that has the slots named since the last, and returns its number.
func (p *Peer) launch(f flight) uint64 {
	if last := len(p.log) - 1; last >= 0 {
		f.start = p.log[last].end
	}
	f.tick, f.end = p.tick, len(p.named)
	if p.log = append(p.log, f); len(p.log) > maxFlights {
		p.forget(silentAfter)
	}
	p.sent++
	return p.sent
}

// forget drops the n oldest flights.
func (f *flights) forget(n int) {
	if n == 0 {
		return
	}
	dropped := f.log[n-1].end
	f.log, f.named = slices.Delete(f.log, 0, n), slices.Delete(f.named, 0, dropped)
	for i := range f.log {
		f.log[i].start -= dropped
		f.log[i].end -= dropped
	}
}

// Receive takes a packet from [Client.AppendAck]. An empty one says nothing. After an error nothing has changed.
func (p *Peer) Receive(packet []byte) error {
	if len(packet) == 0 {
		return nil
	}
	b, err := p.open(packet)
	if err != nil {
		return err
	}
	newest := b.number()
	switch {
	case b.kind != ack:
		return corrupt("it is a server's, where a client's was expected")
	case b.session != p.session:
		return errOtherPeer
	case b.bad || len(b.data) > ackSpan/8:
		return errHeader
	case newest == 0 || newest > p.sent:
		return corrupt("it acknowledges a packet that was never sent")
	}
	p.heard = max(p.heard, newest)
	if age := p.sent - newest; age < uint64(len(p.log)) {
		last := len(p.log) - 1 - int(age)
		p.packetArrived(&p.log[last])
		for i := 0; i < min(8*len(b.data), last); i++ {
			if b.data[i/8]>>(i%8)&1 != 0 {
				p.packetArrived(&p.log[last-1-i])
			}
		}
	}
	// Waiting for half of the log keeps the cost of moving the rest in proportion.
	if half := len(p.log) / 2; half > 0 && (p.log[half-1].tick+overtakenAfter < p.heardTick) {
		p.forget(half)
	}
	return nil
}

func (p *Peer) packetArrived(f *flight) {
	if f.arrived {
		return
	}
	f.arrived, p.heardTick = true, max(p.heardTick, f.tick)
	if f.frozen != 0 {
		p.fragmentArrived(*f)
	}
	for _, slot := range p.named[f.start:f.end] {
		if int(slot) < len(p.records) {
			p.recordArrived(int(slot), f.tick)
		}
	}
}

// recordArrived notes that the client has a slot as it was at a tick, or later.
func (p *Peer) recordArrived(slot int, tick uint64) {
	r := &p.records[slot]
	switch {
	case !r.dirty || tick < r.since:
	case r.phase == leaving:
		p.vacate(slot)
	case tick >= r.changed:
		p.stopSplit(slot)
		p.rowsOf(slot).settle(slot)
		r.phase, r.dirty = held, false
	case tick >= r.mark:
		p.rowsOf(slot).age(slot)
		r.phase, r.mark = held, p.tick
	}
}

package replica

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
)

// burst is the most full packets in one Send.
const burst = 256

// Send compares the view with what the client has acknowledged, and calls emit with packets that
// bring it up to date. A packet is valid only during that call. Call Send after each step, or every
// few, also if nothing has changed: it is what repeats lost data. A client that has stopped
// answering soon gets only one packet's worth each time.
//
// An error that wraps [ErrTooLarge] names what was left out; the rest was sent.
func (p *Peer) Send(emit func(packet []byte)) error {
	size, budget, err := p.limits()
	if err != nil {
		p.view = p.view[:0]
		return err
	}
	s := p.server.senders.get()
	defer p.server.senders.put(s)
	p.tick++
	s.warmth += p.warm()
	viewErr := p.takeView()
	s.sampleAll(p)

	s.step = p.world.Steps()
	// The three numbers after the step are no greater than that of the slots.
	s.header = frameSize + numberSize(p.sent+4*burst) + numberSize(p.tick) + numberSize(s.step) + 3*numberSize(uint64(len(p.records)))
	s.room = 8 * (size - s.header)
	s.encode(p)
	splitErr := p.startSplits(s, size)
	if left := budget - s.cut(s.entries); p.dueBytes() <= left {
		s.emitRecords(p, wholeRange, s.entries, emit)
		for i := range p.channels { // more may be due by now, if emit has passed on an ack
			spent, _ := p.emitFragments(s, &p.channels[i], left, emit)
			left -= spent
		}
	} else {
		s.emitMostUrgent(p, budget, emit)
	}
	return errors.Join(viewErr, splitErr)
}

// warm reads through the peer's memory, which the step has pushed out of the cache. In order, that
// is far quicker than missing the cache in the order of the view.
func (p *Peer) warm() (sum uint64) {
	if len(p.records) > 1<<13 { // it would not stay
		return 0
	}
	for i := 0; i < len(p.index.entries); i += 4 {
		sum += uint64(p.index.entries[i].entity)
	}
	for i := range p.records {
		sum += p.records[i].seen
	}
	for i, cells := 0, p.entityRows.cells; i < len(cells); i += 8 {
		sum += uint64(cells[i].word)
	}
	return sum
}

func (p *Peer) limits() (size, budget int, err error) {
	size = cmp.Or(p.PacketSize, defaultPacket)
	budget = min(cmp.Or(p.Budget, burst*size), burst*size)
	switch {
	case size < minPacket || size > maxPacket:
		err = fmt.Errorf("replica: PacketSize is %d, and must be from %d to %d", size, minPacket, maxPacket)
	case budget < minPacket:
		err = fmt.Errorf("replica: Budget is %d, and must be 0 or at least %d", budget, minPacket)
	case p.silent():
		budget = min(budget, size)
	}
	return min(size, budget), budget, err
}

func numberSize(n uint64) int { return (bits.Len64(n|1) + 6) / 7 }

// sender is the scratch memory of one Send.
type sender struct {
	sampler
	warmth       uint64 // keeps the loads of Peer.warm alive
	step         uint64
	header, room int // the most bytes around a packet's records, and the bits left for them

	encoded bitWriter
	entries []entry // in the order of their slots
	cuts    []int   // where each packet's entries end
	payload bitWriter
	packet  []byte

	candidates []candidate
	chosen     []entry
}

// entry is a record in sender.encoded.
type entry struct {
	slot, start, bits int
	withheld          bool
}

func (s *sender) encode(p *Peer) {
	s.encoded.at, s.entries = 0, s.entries[:0]
	for slot := range p.records {
		if p.records[slot].dirty {
			s.entries = append(s.entries, s.encodeOne(p, slot))
		}
	}
}

func (s *sender) encodeOne(p *Peer, slot int) entry {
	start, r := s.encoded.at, &p.records[slot]
	if !r.split {
		if p.putRecord(&s.encoded, slot); countSize(slot)+s.encoded.at-start > s.room {
			p.awaitSplit(slot)
		}
	}
	if r.split {
		s.encoded.at = start
		s.encoded.putKind(withheldRecord)
	}
	return entry{slot, start, s.encoded.at - start, r.split}
}

// cut deals entries out to packets, at least one, and returns a bound on their bytes.
func (s *sender) cut(entries []entry) (bytes int) {
	s.cuts = s.cuts[:0]
	used, next := 0, 0
	for i, e := range entries {
		size := countSize(e.slot-next) + e.bits
		if used+size > s.room {
			s.cuts, bytes, used = append(s.cuts, i), bytes+s.header+(used+7)/8, 0
		}
		used, next = used+size, e.slot+1
	}
	s.cuts = append(s.cuts, len(entries))
	return bytes + s.header + (used+7)/8
}

// emitRecords sends the packets of the last cut.
func (s *sender) emitRecords(p *Peer, kind packetKind, entries []entry, emit func([]byte)) {
	done, next := 0, 0
	for _, end := range s.cuts {
		first := next
		s.payload.at = 0
		for _, e := range entries[done:end] {
			s.payload.putCount(e.slot - next)
			s.payload.putBits(s.encoded.data, e.start, e.bits)
			if next = e.slot + 1; !e.withheld {
				p.records[e.slot].told, p.records[e.slot].urgency = true, 0
				p.named = append(p.named, int32(e.slot))
			}
		}
		if end == len(entries) {
			next = len(p.records)
		}
		s.packet = p.begin(s.packet[:0], kind, p.session, p.launch(flight{}), p.tick, s.step, uint64(first), uint64(next-first))
		s.packet = seal(append(binary.AppendUvarint(s.packet, uint64(end-done)), s.payload.bytes()...), 0)
		emit(s.packet)
		done = end
	}
}

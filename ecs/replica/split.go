package replica

import (
	"fmt"
	"math"
	"slices"
)

// A record that outgrows a packet is frozen, and sent in fragments over one of a few channels. Only
// lost fragments are sent again, or a long record would never get through. Meanwhile the slot gets
// no other record.

type transfers struct {
	channels [channels]transfer
	waiting  []int32 // slots, the longest waiting first
}

type transfer struct {
	active     bool
	channel    int
	slot       int
	tick, step uint64
	record     []byte
	pieceSize  int
	sentAt     []uint64 // by piece: 0, a tick, or arrived
	missing    int
}

const (
	arrived = math.MaxUint64
	// fragmentHeader is the most bytes around a piece.
	fragmentHeader = frameSize + 3*10 + 1 + 4 + 3*3
)

func (p *Peer) awaitSplit(slot int) {
	p.records[slot].split = true
	p.waiting = append(p.waiting, int32(slot))
}

func (p *Peer) transferOf(slot int) *transfer {
	for i := range p.channels {
		if t := &p.channels[i]; t.active && t.slot == slot {
			return t
		}
	}
	return nil
}

func (p *Peer) stopSplit(slot int) {
	if r := &p.records[slot]; r.split {
		r.split = false
		if t := p.transferOf(slot); t != nil {
			t.active = false
		}
	}
}

// startSplits gives the free channels to the slots that have waited longest.
func (p *Peer) startSplits(s *sender, size int) (err error) {
	for i := range p.channels {
		if t := &p.channels[i]; t.active && t.pieceSize+fragmentHeader > size {
			t.active = false // the limits have shrunk
			p.waiting = append(p.waiting, int32(t.slot))
		}
	}
	p.tidyWaiting()
	served := 0
	for i := range p.channels {
		for t := &p.channels[i]; !t.active && served < len(p.waiting); served++ {
			slot := int(p.waiting[served])
			s.payload.at = 0
			p.putRecord(&s.payload, slot)
			record := s.payload.bytes()
			if len(record) > MaxUpdate {
				p.records[slot].split = false // it may shrink
				err = p.tooLarge(slot)
				continue
			}
			pieces := (len(record)-1)/(size-fragmentHeader) + 1
			*t = transfer{true, i, slot, p.tick, s.step, append(t.record[:0], record...), size - fragmentHeader, t.sentAt[:0], pieces}
			take(&t.sentAt, pieces)
		}
	}
	p.waiting = slices.Delete(p.waiting, 0, served)
	return err
}

// tidyWaiting drops the slots that wait no longer, and the repeats.
func (p *Peer) tidyWaiting() {
	p.waiting = slices.DeleteFunc(p.waiting, func(slot int32) bool {
		if int(slot) >= len(p.records) || !p.records[slot].split || p.transferOf(int(slot)) != nil {
			return true
		}
		p.records[slot].split = false
		return false
	})
	for _, slot := range p.waiting {
		p.records[slot].split = true
	}
}

func (p *Peer) tooLarge(slot int) error {
	what := "the resources"
	if slot != resourceSlot {
		what = "entity " + p.records[slot].entity.String()
	}
	return fmt.Errorf("%w: the update of %s has more than %d bytes, and was left out", ErrTooLarge, what, MaxUpdate)
}

// due reports whether a piece is unsent, or is no newer than a packet that has arrived.
func (p *Peer) due(sentAt uint64) bool { return sentAt <= p.heardTick }

func (p *Peer) dueBytes() (bytes int) {
	for i := range p.channels {
		for t, piece := &p.channels[i], 0; t.active && piece < len(t.sentAt); piece++ {
			if p.due(t.sentAt[piece]) {
				bytes += fragmentHeader + len(t.piece(piece))
			}
		}
	}
	return bytes
}

func (t *transfer) piece(i int) []byte {
	return t.record[i*t.pieceSize : min((i+1)*t.pieceSize, len(t.record))]
}

// emitFragments sends the pieces that are due and fit, and reports whether that was all.
func (p *Peer) emitFragments(s *sender, t *transfer, budget int, emit func([]byte)) (spent int, all bool) {
	for i := 0; t.active && i < len(t.sentAt); i++ {
		if !p.due(t.sentAt[i]) {
			continue
		}
		if spent+fragmentHeader+len(t.piece(i)) > budget {
			return spent, false
		}
		t.sentAt[i], p.records[t.slot].told, p.records[t.slot].urgency = p.tick, true, 0
		number := p.launch(flight{frozen: t.tick, channel: int32(t.channel), piece: int32(i)})
		s.packet = p.begin(s.packet[:0], fragment, p.session, number, t.tick, t.step,
			uint64(t.channel), uint64(t.slot), uint64(len(t.record)), uint64(t.pieceSize), uint64(i))
		s.packet = seal(append(s.packet, t.piece(i)...), 0)
		spent += len(s.packet)
		emit(s.packet)
	}
	return spent, true
}

func (p *Peer) fragmentArrived(f flight) {
	if t := &p.channels[f.channel]; t.active && t.tick == f.frozen && t.sentAt[f.piece] != arrived {
		if t.sentAt[f.piece], t.missing = arrived, t.missing-1; t.missing == 0 {
			p.stopSplit(t.slot)
			p.recordArrived(t.slot, t.tick)
		}
	}
}

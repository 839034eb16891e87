package replica

import (
	"cmp"
	"slices"
)

// When not all fits, each slot's urgency grows by its weight until it is sent, so none starves.

const (
	maxWeight = 1024
	// An entity that has not changed is sent too, more rarely, so that the client learns that.
	unchangedWeight = 1.0 / 8
)

type candidate struct {
	urgency float64
	slot    int32
	entry   int32 // or -1, if the slot is not dirty
}

// rank lists the slots by urgency.
func (s *sender) rank(p *Peer) {
	heaviest := 1.0 / maxWeight
	for slot, e := range p.shown {
		if e == 0 {
			continue
		}
		weight, r := 1.0, &p.records[slot]
		if p.Priority != nil {
			if weight = min(p.Priority(e), maxWeight); !(weight > 1.0/maxWeight) {
				weight = 1.0 / maxWeight
			}
		}
		if heaviest = max(heaviest, weight); !r.dirty {
			weight *= unchangedWeight
		}
		r.urgency += weight
	}
	s.candidates = s.candidates[:0]
	for slot, next := 0, int32(0); slot < len(p.records); slot++ {
		r := &p.records[slot]
		if r.dirty && p.shown[slot] == 0 { // the resources, or one that is leaving
			r.urgency += heaviest
		}
		if r.dirty {
			s.candidates = append(s.candidates, candidate{r.urgency, int32(slot), next})
			next++
		} else if p.shown[slot] != 0 {
			s.candidates = append(s.candidates, candidate{r.urgency, int32(slot), -1})
		}
	}
	slices.SortFunc(s.candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.urgency, a.urgency), cmp.Compare(a.slot, b.slot))
	})
}

// emitMostUrgent stops at the first that does not fit, which is then first in line with the whole budget.
func (s *sender) emitMostUrgent(p *Peer, budget int, emit func([]byte)) {
	s.rank(p)
	s.chosen = s.chosen[:0]
	promised := 8 * s.header // bits, of which those for the first record are sure to be enough
	for _, c := range s.candidates {
		slot := int(c.slot)
		var e entry
		if c.entry >= 0 {
			e = s.entries[c.entry]
		} else if e = s.encodeOne(p, slot); e.withheld {
			p.stopSplit(slot) // so many parts that even an empty record needs splitting
		}
		if !e.withheld {
			gap := slot
			if len(s.chosen) > 0 {
				gap = len(p.records) / len(s.chosen) / 2
			}
			if promised += countSize(gap) + e.bits; promised > 8*budget {
				break
			}
			s.chosen = append(s.chosen, e)
		} else if t := p.transferOf(slot); t != nil {
			reserved := min(len(s.chosen), 1) * ((promised + 7) / 8)
			spent, all := p.emitFragments(s, t, budget-reserved, emit)
			if budget -= spent; !all {
				break
			}
		}
	}
	for n := len(s.chosen); ; n -= n/32 + 1 {
		s.entries = append(s.entries[:0], s.chosen[:n]...)
		slices.SortFunc(s.entries, func(a, b entry) int { return a.slot - b.slot })
		if s.cut(s.entries) <= budget {
			s.emitRecords(p, someRecords, s.entries, emit)
			return
		}
		if n == 0 {
			return
		}
	}
}

package replica

import (
	"fmt"
	"slices"

	"github.com/basalt/basalt/ecs"
)

// Packets name an entity by its slot, a small number. An entity keeps its slot until the client is
// known to have dropped it, so the client never has one entity in two.

type phase uint8

const (
	vacant   phase = iota
	entering       // the client may know nothing of the entity
	held
	leaving
)

type slotRecord struct {
	entity  ecs.Entity
	since   uint64 // the tick at which it began to enter or leave; acks from before say nothing
	seen    uint64 // the last tick in view
	changed uint64 // the last tick at which a word changed
	mark    uint64 // see cell
	urgency float64
	phase   phase
	dirty   bool // the client may lack something
	told    bool // a packet has named the entity
	split   bool // its update goes in fragments, or waits to
}

type slots struct {
	records   []slotRecord
	shown     []ecs.Entity // by slot, 0 unless in view
	index     slotIndex
	newcomers []ecs.Entity
}

func (p *Peer) ifInView(e ecs.Entity) ecs.Entity {
	if p.shown[p.index.find(e)] == e {
		return e
	}
	return 0
}

// takeView gives slots to the entities that have come into view, and marks those that have gone.
func (p *Peer) takeView() error {
	p.newcomers = p.newcomers[:0]
	for i, e := range p.view {
		if i%batchSize == 0 && p.server.scout != nil {
			p.server.scout.prefetch(p.view[i:min(i+batchSize, len(p.view))])
		}
		if !p.world.Alive(e) {
			continue
		}
		slot := p.index.find(e)
		if r := &p.records[slot]; slot == 0 {
			p.newcomers = append(p.newcomers, e)
		} else if r.seen = p.tick; r.phase == leaving {
			p.enter(slot, e)
		}
	}
	p.view = p.view[:0]
	inView, leavers := 0, 0
	for slot := 1; slot < len(p.records); slot++ {
		r := &p.records[slot]
		switch {
		case r.phase == vacant:
		case r.seen == p.tick:
			inView++
		case !r.told:
			p.vacate(slot)
		case r.phase != leaving:
			p.stopSplit(slot)
			r.phase, r.since, r.dirty, p.shown[slot] = leaving, p.tick, true, 0
			fallthrough
		default:
			leavers++
		}
	}
	for last := len(p.records) - 1; p.records[last].phase == vacant; last-- {
		p.records, p.shown = p.records[:last], p.shown[:last]
	}
	if leavers > min(inView+len(p.newcomers), MaxView)+spareLeavers {
		return nil // the client is not keeping up, and must not cost ever more
	}
	return p.admit(inView)
}

func (p *Peer) admit(inView int) error {
	slot := 1
	for _, e := range p.newcomers {
		if p.index.find(e) != 0 {
			continue
		}
		if inView++; inView > MaxView {
			return fmt.Errorf("%w: a view has more than %d entities; the rest were left out", ErrTooLarge, MaxView)
		}
		for slot < len(p.records) && p.records[slot].phase != vacant {
			slot++
		}
		if slot == len(p.records) {
			p.records, p.shown = append(p.records, slotRecord{}), append(p.shown, 0)
			p.entityRows.grow(slot + 1)
		}
		p.index.add(e, slot)
		p.enter(slot, e)
	}
	return nil
}

func (p *Peer) enter(slot int, e ecs.Entity) {
	p.records[slot] = slotRecord{
		entity: e, phase: entering, dirty: true, told: p.records[slot].told, urgency: p.records[slot].urgency,
		since: p.tick, seen: p.tick, changed: p.tick, mark: p.tick,
	}
	p.shown[slot] = e
}

func (p *Peer) vacate(slot int) {
	p.stopSplit(slot)
	p.index.remove(p.records[slot].entity)
	p.records[slot], p.shown[slot] = slotRecord{}, 0
}

// slotIndex finds an entity's slot. A Go map is slower, and allocates as keys come and go.
type slotIndex struct {
	entries []indexEntry // a power of two, at most a quarter used; linear probing
	used    int
}

type indexEntry struct {
	entity ecs.Entity
	slot   int32
}

func (x *slotIndex) home(e ecs.Entity) int {
	return int(uint64(e)*0x9e3779b97f4a7c15>>33) & (len(x.entries) - 1)
}

// place returns where e is, or would go.
func (x *slotIndex) place(e ecs.Entity) int {
	i := x.home(e)
	for x.entries[i].entity != e && x.entries[i].entity != 0 {
		i = (i + 1) & (len(x.entries) - 1)
	}
	return i
}

// find returns 0 for an entity that has no slot.
func (x *slotIndex) find(e ecs.Entity) int {
	if x.used == 0 {
		return 0
	}
	return int(x.entries[x.place(e)].slot)
}

func (x *slotIndex) add(e ecs.Entity, slot int) {
	if x.used++; 4*x.used > len(x.entries) {
		old := slices.DeleteFunc(x.entries, func(entry indexEntry) bool { return entry.entity == 0 })
		x.entries = make([]indexEntry, max(16, 2*len(x.entries)))
		for _, entry := range old {
			x.entries[x.place(entry.entity)] = entry
		}
	}
	x.entries[x.place(e)] = indexEntry{e, int32(slot)}
}

func (x *slotIndex) remove(e ecs.Entity) {
	hole, mask := x.place(e), len(x.entries)-1
	for i := (hole + 1) & mask; x.entries[i].entity != 0; i = (i + 1) & mask {
		if (i-x.home(x.entries[i].entity))&mask >= (i-hole)&mask {
			x.entries[hole], hole = x.entries[i], i
		}
	}
	x.entries[hole] = indexEntry{}
	x.used--
}

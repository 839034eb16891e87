package lattice

import (
	"fmt"
	"slices"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/store"
)

// Encode lists the cells that have entities, or in a delta those that differ from the base's.
func (l *Places) Encode(e store.Encoder, base store.State) {
	if l.EncodeShape(e); l.Many {
		e.Number(1)
	} else {
		e.Number(0)
	}
	old, _ := base.(*Places)
	var own, was []entity.Handle
	previous := -1
	for cell := range l.heads {
		if own = l.in(own, cell); old != nil {
			was = old.in(was, cell)
		}
		own = slices.DeleteFunc(own, func(h entity.Handle) bool { return !e.Includes(h) })
		if slices.Equal(own, was) {
			continue
		}
		e.Number(uint64(cell - previous))
		e.Number(uint64(len(own)))
		for _, h := range own {
			e.Number(uint64(uint32(h)))
		}
		previous = cell
	}
	e.Number(0)
}

// Decode only notes who is to arrive where. So the draft needs no cells of its own.
func (l *Places) Decode(d store.Decoder, base store.State) {
	own, most := d.Current().(*Places), 1
	own.DecodeShape(d)
	if own.Many != (d.Count("whether a lattice has many entities to a cell", 0, 1) == 1) {
		d.Check(own.otherOptions())
	} else if own.Many {
		most = entity.Max
	}
	arrive := func(e entity.Handle, cell int) {
		if !l.alive(e) || l.Holds(e) {
			d.Corrupt("an entity is in the lattice %v twice, or is not in the world", l.Of.Go)
		}
		d.Check(l.reserve(int(uint32(e)) + 1))
		l.seats[uint32(e)].cell, l.arrivals = 1, append(l.arrivals, arrival{e, cell})
	}
	var kept []entity.Handle
	for cell := -1; cell < own.Len(); {
		gap := d.Count("the distance to a cell", 0, own.Len()-1-cell)
		next := cell + gap
		if gap == 0 {
			next = own.Len()
		}
		for cell++; base != nil && cell < next; cell++ {
			kept = own.in(kept, cell)
			for _, e := range kept {
				arrive(e, cell)
			}
		}
		if cell = next; gap != 0 {
			for range d.Count("the number of entities in a cell", 0, most) {
				arrive(d.Entity(uint32(d.Count("a placed entity's index", 1, entity.Max))), cell)
			}
		}
	}
	clear(l.seats)
}

func (l *Places) Remap(own, _ func(entity.Handle) entity.Handle) {
	for i := range l.arrivals {
		l.arrivals[i].entity = own(l.arrivals[i].entity)
	}
}

func (l *Places) ReserveAbsorb(draft store.State) error {
	last := -1
	for _, a := range draft.(*Places).arrivals {
		if last = max(last, int(uint32(a.entity))); !l.Many && l.heads[a.cell] != 0 {
			return fmt.Errorf("ecs: an imported entity needs the cell %v of the lattice %v, which %s has", l.Cell(a.cell), l.Of.Go, l.heads[a.cell].Text())
		}
	}
	return l.reserve(last + 1)
}

func (l *Places) Absorb(draft store.State) {
	for _, a := range slices.Backward(draft.(*Places).arrivals) {
		l.enter(a.entity, a.cell)
	}
}

package lattice

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/store"
)

// This file makes Places a store.QuietState.

func (l *Places) Start()                                {}
func (l *Places) Reset()                                {} // its entities have left
func (l *Places) InUse() bool                           { return l.count > 0 }
func (l *Places) CheckUnused(string)                    {} // a loop has a copy of what it yields
func (l *Places) Announce()                             {}
func (l *Places) ReserveClone(_, _ entity.Handle) error { return nil }
func (l *Places) CloneEntity(_, _ entity.Handle)        {}

// Holds reports whether a live entity has a cell.
func (l *Places) Holds(e entity.Handle) bool {
	return uint(uint32(e)) < uint(len(l.seats)) && l.seats[uint32(e)].cell != 0
}

func (l *Places) Drop(entities []entity.Handle) {
	for i := 0; i < len(entities) && l.count > 0; i++ {
		l.Leave(entities[i])
	}
}

func (l *Places) Shrink() {
	if l.count == 0 {
		l.freeSeats()
	}
}

func (l *Places) Clear() {
	l.Empty()
	l.view()
	l.freeSeats()
	l.count, l.arrivals = 0, nil
}

func (l *Places) otherOptions() error {
	return fmt.Errorf("ecs: the lattice %v has ManyToACell in the data or in this world, and not in both", l.Of.Go)
}

func (l *Places) Reserve(src store.State) error {
	from := src.(*Places)
	if l.Declared() && from.Len() > 0 && l.Many != from.Many {
		return l.otherOptions()
	}
	if err := l.ReserveCopy(&from.Block); err != nil {
		return err
	}
	return l.reserve(len(from.seats))
}

func (l *Places) CopyFrom(src store.State) {
	from := src.(*Places)
	if l.count = from.count; !l.Declared() {
		l.Many = from.Many
	}
	l.Copy(&from.Block)
	l.view()
	clear(l.seats[copy(l.seats, from.seats):])
}

func (l *Places) Adopt(draft store.State) {
	from := draft.(*Places)
	clear(l.Bytes)
	l.view()
	l.freeSeats()
	l.seats, l.count = from.seats, 0
	l.Absorb(from)
}

// eachTaken visits the cells that have entities, in ascending order, until visit returns false.
func (l *Places) eachTaken(visit func(cell int, entities []entity.Handle) bool) {
	var entities []entity.Handle
	for cell, first := range l.heads {
		if first != 0 {
			if entities = l.AppendIn(entities[:0], cell); !visit(cell, entities) {
				return
			}
		}
	}
}

func (l *Places) Hash(h store.Hasher) bool {
	if l.count == 0 {
		return false
	}
	l.HashShape(h)
	var bytes []byte
	l.eachTaken(func(cell int, entities []entity.Handle) bool {
		for _, e := range entities {
			bytes = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32(bytes, uint32(cell)), uint64(e))
		}
		if len(bytes) > 1<<14 {
			h.Bytes(bytes)
			bytes = bytes[:0]
		}
		return true
	})
	h.Bytes(bytes)
	return true
}

// in is AppendIn for a cell of any lattice.
func (l *Places) in(buffer []entity.Handle, cell int) []entity.Handle {
	if cell >= len(l.heads) {
		return buffer[:0]
	}
	return l.AppendIn(buffer[:0], cell)
}

func (l *Places) Diff(other store.State, _ store.Comparer) *store.Difference {
	theirs, shape := other.(*Places), &l.Shape
	if l.count == 0 {
		shape = &theirs.Shape
	} else if theirs.count > 0 && !l.Equal(theirs.Shape) {
		return &store.Difference{Detail: fmt.Sprintf("%v against %v", &l.Shape, &theirs.Shape)}
	}
	var own, others []entity.Handle
	for cell := range shape.Len() {
		if own, others = l.in(own, cell), theirs.in(others, cell); !slices.Equal(own, others) {
			own, others = append(own, 0), append(others, 0)
			for own[0] == others[0] {
				own, others = own[1:], others[1:]
			}
			return &store.Difference{Entity: max(own[0], others[0]), Detail: fmt.Sprintf("in the cell %v, %s against %s", shape.Cell(cell), own[0].Text(), others[0].Text())}
		}
	}
	return nil
}

func (l *Places) Audit() (err error) {
	count, empty := 0, 0
	for cell, e := range l.heads {
		if e == 0 {
			if empty++; empty%61 == 1 && l.nthEmpty(empty-1) != cell {
				return fmt.Errorf("the lattice %v has miscounted its empty cells", l.Of.Go)
			}
		}
		for previous := uint32(0); e != 0; previous, e = uint32(e), l.seats[uint32(e)].next {
			if count++; l.CellOf(e) != cell || l.seats[uint32(e)].previous != previous || previous != 0 && !l.Many {
				return fmt.Errorf("%s is dead or out of place in the lattice %v", e.Text(), l.Of.Go)
			}
		}
	}
	if count != l.count || empty != len(l.heads)-int(l.taken.total) {
		return fmt.Errorf("the lattice %v counts %d entities in %d cells, and has %d in %d", l.Of.Go, l.count, l.taken.total, count, len(l.heads)-empty)
	}
	return nil
}

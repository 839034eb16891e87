// Package lattice is the kind of state that is the cell of each of some entities.
package lattice

import (
	"fmt"
	"math"
	"sync"
	"unsafe"

	"github.com/basalt/basalt/arena"
	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/schema"
	"github.com/basalt/basalt/internal/space"
	"github.com/basalt/basalt/internal/store"
)

// Kind is that of lattices.
var Kind = &store.Kind{
	Code: 6, Noun: "lattice", Registrar: "LatticeOf",
	New: func(c *store.Component) store.State { return &Places{Block: space.Block{Of: c}} },
}

// Places is one lattice in one world. The entities of a cell form a list, the last to arrive
// first.
type Places struct {
	space.Block
	// Many allows several entities in a cell. Like the shape, it is no part of the state.
	Many bool

	heads []entity.Handle // by cell, at the start of the block
	taken tally           // in the rest of it
	seats []seat          // by entity index
	count int

	arrivals  []arrival // all that a draft has, beside room in seats
	declaring sync.Mutex
}

type seat struct {
	next     entity.Handle
	previous uint32 // an index, or 0
	cell     uint32 // plus one, or 0 for none
}

type arrival struct {
	entity entity.Handle
	cell   int
}

// Of returns the world's lattice of a type. The zero shape without many asks for whatever it has.
func Of(w *store.World, t *schema.Type, s space.Shape, many bool) (*Places, error) {
	l := w.Register(t, Kind).State.(*Places)
	w.Workers.AwaitEarlier()
	l.declaring.Lock()
	defer l.declaring.Unlock()
	fresh := l.Len() == 0
	if !fresh && (many || s != space.Shape{}) && many != l.Many {
		return nil, fmt.Errorf("ecs: the lattice %v exists with other options", t.Go)
	}
	err := l.Declare(s, func(s *space.Shape) int64 { return 8*int64(s.Len()) + 4*int64(tallyLen(s.Len())) })
	if err == nil && fresh {
		l.Many = many
		l.view()
	}
	return l, err
}

// view follows a change of the block, which is aligned and has the size that Of gave it.
func (l *Places) view() {
	l.heads = unsafe.Slice((*entity.Handle)(unsafe.Pointer(unsafe.SliceData(l.Bytes))), l.Len())
	if l.taken = (tally{}); l.Len() > 0 {
		l.taken.init(unsafe.Slice((*uint32)(unsafe.Pointer(&l.Bytes[8*l.Len()])), tallyLen(l.Len())), l.Len())
	}
}

func (l *Places) seatBytes() []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(l.seats))), 16*len(l.seats))
}

// reserve makes seats for the indices below n.
func (l *Places) reserve(n int) error {
	if n <= len(l.seats) {
		return nil
	}
	w := l.Of.World
	if w.Limit != 0 {
		w.Workers.AwaitEarlier()
	}
	if n > math.MaxInt/32 {
		return fmt.Errorf("ecs: the lattice %v cannot hold %d entities here: %w", l.Of.Go, n, arena.ErrOutOfMemory)
	}
	grown, err := w.Arena.Grow(l.seatBytes(), 16*max(n, 64, min(2*len(l.seats), len(w.Index.Records))))
	if err != nil {
		grown, err = w.Arena.Grow(l.seatBytes(), 16*n)
	}
	if err == nil {
		l.seats = unsafe.Slice((*seat)(unsafe.Pointer(&grown[0])), len(grown)/16)
	}
	return err
}

func (l *Places) freeSeats() {
	if len(l.seats) > 0 {
		l.Of.World.Arena.Free(l.seatBytes())
	}
	l.seats = nil
}

func (l *Places) Values() (unsafe.Pointer, int) { return nil, 0 }

// Count returns the number of entities.
func (l *Places) Count() int { return l.count }

func (l *Places) alive(e entity.Handle) bool {
	_, alive := l.Of.World.Index.Slot(e)
	return alive
}

// CellOf returns the index of any entity's cell, or -1.
func (l *Places) CellOf(e entity.Handle) int {
	if uint(uint32(e)) >= uint(len(l.seats)) || !l.alive(e) {
		return -1
	}
	return int(l.seats[uint32(e)].cell) - 1
}

// First returns the first entity in any cell, or 0.
func (l *Places) First(c space.Cell) entity.Handle {
	if cell := l.Index(c); cell >= 0 {
		return l.heads[cell]
	}
	return 0
}

// Place moves any entity to any cell, and reports whether it is there now.
func (l *Places) Place(e entity.Handle, c space.Cell) (bool, error) {
	cell := l.Index(c)
	if cell < 0 || !l.alive(e) {
		return false, nil
	}
	if !l.Many && l.heads[cell] != 0 {
		return l.heads[cell] == e, nil
	}
	if uint(uint32(e)) >= uint(len(l.seats)) {
		if err := l.reserve(int(uint32(e)) + 1); err != nil {
			return false, err
		}
	}
	if l.seats[uint32(e)].cell != uint32(cell+1) {
		l.Leave(e)
		l.enter(e, cell)
	}
	return true, nil
}

func (l *Places) enter(e entity.Handle, cell int) {
	next := l.heads[cell]
	// No entity has index 0, so its seat takes the writes that would need a branch.
	l.seats[uint32(next)].previous = uint32(e)
	l.heads[cell], l.seats[uint32(e)] = e, seat{next: next, cell: uint32(cell + 1)}
	l.taken.add(cell, 1-uint32(min(next, 1)))
	l.count++
}

// Leave takes a live entity off the lattice, if it is on it.
func (l *Places) Leave(e entity.Handle) {
	if !l.Holds(e) {
		return
	}
	s := l.seats[uint32(e)]
	cell := int(s.cell - 1)
	l.seats[uint32(s.next)].previous = s.previous
	if s.previous != 0 {
		l.seats[s.previous].next = s.next
	} else {
		l.heads[cell] = s.next
		l.taken.add(cell, uint32(min(s.next, 1))-1)
	}
	l.seats[uint32(e)] = seat{}
	l.count--
}

// AppendIn appends the entities in a cell, which may be -1.
func (l *Places) AppendIn(found []entity.Handle, cell int) []entity.Handle {
	if cell < 0 {
		return found
	}
	for e := l.heads[cell]; e != 0; e = l.seats[uint32(e)].next {
		found = append(found, e)
	}
	return found
}

// AppendAround appends the entities in a neighbourhood.
func (l *Places) AppendAround(found []entity.Handle, c space.Cell, hood space.Neighbourhood) []entity.Handle {
	if r := hood.Radius; !l.Many && l.HoldsSquare(c, hood) && (2*r+1)*(2*r+1) <= cap(found)-len(found) {
		room, n, centre := found[:cap(found)], len(found), c.Y*l.X+c.X
		for row := centre - r*l.X; row <= centre+r*l.X; row += l.X {
			if row == centre {
				n = keepTaken(room, keepTaken(room, n, l.heads[row-r:row]), l.heads[row+1:row+r+1])
			} else {
				n = keepTaken(room, n, l.heads[row-r:row+r+1])
			}
		}
		return room[:n]
	}
	var few [16]space.Run
	for _, run := range l.AppendRuns(few[:0], c, hood) {
		if heads := l.heads[run.First:run.End]; !l.Many && len(heads) <= cap(found)-len(found) {
			found = found[:keepTaken(found[:cap(found)], len(found), heads)]
			continue
		}
		for cell := run.First; cell < run.End; cell++ {
			found = l.AppendIn(found, int(cell))
		}
	}
	return found
}

// keepTaken has no branch on whether a cell is taken, which is hard to predict. room has the
// space for all of them from n on, and no handle has its top bit set.
func keepTaken(room []entity.Handle, n int, heads []entity.Handle) int {
	first := unsafe.Pointer(unsafe.SliceData(room))
	for _, e := range heads {
		*(*entity.Handle)(unsafe.Add(first, 8*n)) = e
		n += int(-e >> 63)
	}
	return n
}

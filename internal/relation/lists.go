package relation

import (
	"unsafe"

	"github.com/basalt/basalt/arena"
	"github.com/basalt/basalt/internal/entity"
)

// Each entity has two lists in a relation: the targets of its links, with their data, and
// the sources of the links to it. A list is an array, so walking it is as fast as walking
// a slice, and the last item fills a hole. A long list has a hash table of its items'
// places, so nothing is linear in it.
//
// All lists lie in one block of words, so a copy is two calls of copy. A list's head is
//
//	0                                    empty
//	a handle                             one item, with no data
//	1<<63 | class<<57 | length<<32 | at  a block at that word: handles, data, table

// Side is one of an entity's lists.
type Side int

const (
	Out Side = iota
	In
)

const (
	inBlock    = 1 << 63
	classShift = 57
	// MaxDegree is the most items in one list.
	MaxDegree = 1<<(classShift-32) - 1
	// longest is the capacity up to which a list is searched from its start.
	longest = 32
)

// capacities grow slowly at first, since most lists are short and their slack adds up.
var capacities = func() (c [32]int) {
	for i := copy(c[:], []int{1, 2, 4, 6, 8, 12, 16, 24, longest}); i < len(c); i++ {
		c[i] = min(2*c[i-1], MaxDegree+1)
	}
	return c
}()

type lists struct {
	arena *arena.Arena
	size  int      // of a link's data
	heads []uint64 // two for each entity index
	words []uint64
	space
}

// space is the allocator's state. Word 0 is not used, so that 0 ends a free list.
type space struct {
	top  int
	free [2][len(capacities)]uint32 // by whether blocks have data; each holds the next
}

// head returns that of an entity whose index has one.
func (l *lists) head(e entity.Handle, side Side) *uint64 { return &l.heads[2*int(uint32(e))+int(side)] }

func (l *lists) covers(e entity.Handle) bool { return 2*uint64(uint32(e)) < uint64(len(l.heads)) }

// items returns the list that has a head. Any block lies inside words.
func (l *lists) items(head *uint64) []entity.Handle {
	first, n := unsafe.Pointer(head), min(*head, 1)
	if *head >= inBlock {
		first, n = unsafe.Add(unsafe.Pointer(unsafe.SliceData(l.words)), 8*uintptr(uint32(*head))), *head>>32&MaxDegree
	}
	return (*[MaxDegree]entity.Handle)(first)[:n:n]
}

// list returns the list of a live entity.
func (l *lists) list(e entity.Handle, side Side) []entity.Handle {
	if !l.covers(e) {
		return nil
	}
	return l.items(l.head(e, side))
}

func classOf(head uint64) int { return int(head >> classShift & 31) }

// data returns that of the first of the targets in a list with any.
func (l *lists) data(head uint64) unsafe.Pointer {
	return unsafe.Add(unsafe.Pointer(unsafe.SliceData(l.words)), 8*(uintptr(uint32(head))+uintptr(capacities[classOf(head)])))
}

// dataSize returns the bytes of data for each item on one side.
func (l *lists) dataSize(side Side) int { return l.size * int(In-side) }

func (l *lists) blockWords(class int, side Side) int64 {
	capacity := int64(capacities[class])
	words := capacity + (capacity*int64(l.dataSize(side))+7)/8
	if capacity > longest {
		words += capacity
	}
	return words
}

// table returns that of a list, or nil if it is short. It is at most half full.
func (l *lists) table(head uint64, side Side) []uint32 {
	capacity := capacities[classOf(head)]
	if head < inBlock || capacity <= longest {
		return nil
	}
	end := int(uint32(head)) + int(l.blockWords(classOf(head), side))
	return unsafe.Slice((*uint32)(unsafe.Pointer(&l.words[end-capacity])), 2*capacity)
}

func home(e entity.Handle, table []uint32) int {
	return int(uint64(uint32(e)*0x9e3779b1) * uint64(len(table)) >> 32)
}

// probe returns the slot of e in a table, or the empty one where it belongs.
func probe(table []uint32, items []entity.Handle, e entity.Handle) int {
	slot := home(e, table)
	for table[slot] != 0 && items[table[slot]-1] != e {
		slot = (slot + 1) & (len(table) - 1)
	}
	return slot
}

// find returns the place of other in a live entity's list, or -1.
func (l *lists) find(e entity.Handle, side Side, other entity.Handle) int {
	items := l.list(e, side)
	if len(items) > longest {
		table := l.table(*l.head(e, side), side)
		return int(table[probe(table, items, other)]) - 1
	}
	for i, item := range items {
		if item == other {
			return i
		}
	}
	return -1
}

// push appends to a list that has room.
func (l *lists) push(head *uint64, side Side, e entity.Handle, data unsafe.Pointer) {
	if *head < inBlock {
		*head = uint64(e)
		return
	}
	*head += 1 << 32
	items := l.items(head)
	last := len(items) - 1
	if items[last] = e; l.dataSize(side) > 0 {
		l.setData(*head, last, data)
	}
	if capacities[classOf(*head)] > longest {
		table := l.table(*head, side)
		table[probe(table, items, e)] = uint32(len(items))
	}
}

// setData copies a link's data, or with nil zeroes it.
func (l *lists) setData(head uint64, place int, data unsafe.Pointer) {
	if into := unsafe.Slice((*byte)(unsafe.Add(l.data(head), place*l.size)), l.size); data == nil {
		clear(into)
	} else {
		copy(into, unsafe.Slice((*byte)(data), l.size))
	}
}

// remove takes an item out of a list, which keeps its block.
func (l *lists) remove(head *uint64, side Side, place int) {
	if *head < inBlock {
		*head = 0
		return
	}
	items := l.items(head)
	last := len(items) - 1
	if table := l.table(*head, side); table != nil {
		if forget(table, items, probe(table, items, items[place])); place != last {
			table[probe(table, items, items[last])] = uint32(place + 1)
		}
	}
	if items[place] = items[last]; l.dataSize(side) > 0 {
		l.setData(*head, place, unsafe.Add(l.data(*head), last*l.size))
	}
	*head -= 1 << 32
}

// forget empties a slot, and moves back those that had to pass it.
func forget(table []uint32, items []entity.Handle, hole int) {
	mask := len(table) - 1
	for slot := (hole + 1) & mask; table[slot] != 0; slot = (slot + 1) & mask {
		if (slot-home(items[table[slot]-1], table))&mask >= (slot-hole)&mask {
			table[hole], hole = table[slot], slot
		}
	}
	table[hole] = 0
}

// Package entity hands out generational handles and maps them to slots.
//
// A record is 8 bytes and stores a difference, not a pair:
//
//	live: slot + LiveBias - handle
//	free: next free index - the handle that it will hand out next
//
// So record + handle - LiveBias is the slot if the handle is the live one, and
// at least 1<<31 for every other handle, also when the record is free or all
// zero. One bounds check on that sum replaces the generation check. And
// consecutive entities in consecutive slots have equal records, which turns
// bulk spawning and despawning into fills.
package entity

import "fmt"

// Handle is a provisional bit, a 31-bit generation and a 32-bit index.
type Handle uint64

const (
	// Provisional marks the handle of a queued spawn. It matches no record.
	Provisional Handle = 1 << 63
	// Generation is the difference between successive handles of one index.
	Generation Handle = 1 << 32
	// LiveBias is what Records[i] + handle exceeds a live handle's slot by.
	LiveBias = 1 << 31
	// Max is the most entities that an Index holds, on 32-bit platforms too.
	Max = 1<<31 - 2
)

// Text returns the index and generation, as in "12v1".
func (h Handle) Text() string {
	switch {
	case h == 0:
		return "none"
	case h >= Provisional:
		return "provisional"
	}
	return fmt.Sprintf("%dv%d", uint32(h), uint64(h>>32))
}

// Index is the table of records. Record 0 is never used, so handle 0 is never
// alive. The owner provides the memory of Records, zeroed.
type Index struct {
	Records []uint64
	Counters
}

// Counters is the state of an Index beside its records.
type Counters struct {
	// Fresh is the next handle for an index that has never been used.
	Fresh    Handle
	FreeHead uint32 // 0 ends the list
	Live     int
	Retired  int // indices that ran out of generations
}

// NewIndex returns an empty index. Generations start at 1, so that no small
// integer is a live handle.
func NewIndex() Index {
	return Index{Records: []uint64{}, Counters: Counters{Fresh: Generation | 1}}
}

// Used returns how many records have ever been in use, counting record 0.
func (x *Index) Used() int { return int(uint32(x.Fresh)) }

// Room returns how many handles can be handed out without more records.
func (x *Index) Room() int { return len(x.Records) - 1 - x.Live - x.Retired }

// Slot returns where a live entity is.
func (x *Index) Slot(h Handle) (slot uint32, alive bool) {
	if uint(uint32(h)) >= uint(len(x.Records)) {
		return 0, false
	}
	sum := x.Records[uint32(h)] + uint64(h) - LiveBias
	return uint32(sum), sum < LiveBias
}

// At returns the live entity with an index, or 0.
func (x *Index) At(i uint32) Handle {
	if uint(i) >= uint(len(x.Records)) || x.Records[i] == 0 {
		return 0
	}
	if h, next := x.FreeRecord(i); next >= LiveBias {
		return h
	}
	return 0
}

// Place records that h is now in slot.
func (x *Index) Place(h Handle, slot uint32) {
	x.Records[uint32(h)] = uint64(slot) + LiveBias - uint64(h)
}

// Take hands out a handle for slot. There must be Room.
func (x *Index) Take(slot uint32) Handle {
	h := x.Fresh
	if x.FreeHead != 0 {
		h, x.FreeHead = x.FreeRecord(x.FreeHead)
	} else {
		x.Fresh++
	}
	x.Live++
	x.Place(h, slot)
	return h
}

// FreeRecord decodes the free record i: the handle that it hands out next, and
// the free index after it.
func (x *Index) FreeRecord(i uint32) (h Handle, next uint32) {
	next = uint32(x.Records[i]) + i
	return Handle(uint64(next) - x.Records[i]), next
}

// PushFree makes h the next handle to be handed out.
func (x *Index) PushFree(h Handle) {
	x.Records[uint32(h)] = uint64(x.FreeHead) - uint64(h)
	x.FreeHead = uint32(h)
}

// Release ends the life of h. An index whose generation would wrap is retired.
func (x *Index) Release(h Handle) {
	x.Live--
	if h += Generation; h < Provisional {
		x.PushFree(h)
	} else {
		x.Records[uint32(h)] = 0
		x.Retired++
	}
}

// Compact sorts the free list and gives up the free records at the end. Fresh
// handles then start above every generation given up, so no old one revives.
func (x *Index) Compact() {
	const youngEnough = Provisional / 2 // leaves fresh indices half their generations
	if len(x.Records) == 0 {
		return
	}
	generation, used := x.Fresh&^(Generation-1), x.Used()
	x.FreeHead = 0
	for i := used - 1; i > 0; i-- {
		h, next := x.FreeRecord(uint32(i))
		switch {
		case x.Records[i] == 0 || next >= LiveBias: // retired or live
		case i == used-1 && h < youngEnough:
			generation = max(generation, h&^(Generation-1))
			x.Records[i] = 0
			used--
		default:
			x.PushFree(h)
		}
	}
	x.Fresh = generation | Handle(used)
}

// Next returns the handle that Take will hand out.
func (x *Index) Next() Handle {
	if x.FreeHead == 0 {
		return x.Fresh
	}
	h, _ := x.FreeRecord(x.FreeHead)
	return h
}

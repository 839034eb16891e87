package store

import (
	"math"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/stream"
)

// In a large world a lookup is two cache misses in a row: the record, then the
// value. A batch prefetches both, a group at a time, because a CPU drops the
// prefetches that it has no room for.
const (
	// BatchSize is how many entities are looked up at a time.
	BatchSize = 256
	group     = 8
)

// Places is room for the addresses of a batch of values.
type Places [BatchSize]unsafe.Pointer

// Large reports whether the world outgrows the nearer caches.
func (w *World) Large() bool { return len(w.Index.Records) >= 1<<16 }

// appendRecords appends the addresses of the records of the group two after the
// one that starts at handles[i].
func (w *World) appendRecords(lines []uint64, handles []entity.Handle, i int) []uint64 {
	first := uint64(uintptr(unsafe.Pointer(unsafe.SliceData(w.Index.Records))))
	for _, e := range handles[min(i+2*group, len(handles)):min(i+3*group, len(handles))] {
		lines = append(lines, first+8*uint64(uint32(e)))
	}
	return lines
}

// Locate returns the addresses of the values of the first handles, as many as fit
// in places, with nil where there is none, and stamps them as Get does.
func (v *View) Locate(places *Places, handles []entity.Handle) []unsafe.Pointer {
	n := min(len(handles), BatchSize)
	if !v.World.Large() {
		v.locate(places[:n], handles)
		return places[:n]
	}
	var scratch [2 * group]uint64
	for i := 0; i < n; i += group {
		found := places[i:min(i+group, n)]
		v.locate(found, handles[i:])
		for j, p := range found {
			scratch[j] = uint64(uintptr(p))
		}
		stream.Prefetch(v.World.appendRecords(scratch[:len(found)], handles, i))
	}
	return places[:n]
}

func (v *View) locate(places []unsafe.Pointer, handles []entity.Handle) {
	records, bias, columns, size, clock := v.Records, v.Bias, v.Columns, uintptr(v.Of.Size), v.Clock
	for i, e := range handles[:len(places)] {
		var p unsafe.Pointer
		if col, row := lookUp(e, records, bias, columns); col != nil {
			if p = unsafe.Add(col.Data, row*size); clock != 0 {
				col.Stamp = clock
			}
		}
		places[i] = p
	}
}

// PrefetchRows starts to load the records and rows of the entities.
func (w *World) PrefetchRows(handles []entity.Handle) {
	const most = 6 // columns of each row
	var scratch [group * (most + 2)]uint64
	for i := 0; i < len(handles); i += group {
		lines := w.appendRecords(scratch[:0], handles, i)
		for _, e := range handles[i:min(i+group, len(handles))] {
			if ch, row := w.Locate(e); ch != nil {
				lines = append(lines, uint64(uintptr(unsafe.Pointer(&ch.Handles[row]))))
				for j, c := range ch.Table.columns[:min(most, len(ch.blocks))] {
					lines = append(lines, uint64(uintptr(ch.cell(j, row, c.size))))
				}
			}
		}
		stream.Prefetch(lines)
	}
}

// NoSlot is what Slots gives for an entity that is dead or lacks the component.
const NoSlot = math.MaxUint64

// Slots replaces each handle with its entity's slot in Columns.
func (v *View) Slots(handles []entity.Handle) {
	records, bias, columns := v.Records, v.Bias, v.Columns
	for i, e := range handles {
		if col, _ := lookUp(e, records, bias, columns); col == nil {
			handles[i] = NoSlot
		} else {
			handles[i] = entity.Handle(records[uint32(e)] + uint64(e) - bias)
		}
	}
}

package arena

import (
	"fmt"
	"math/bits"
	"slices"
	"sync"
	"unsafe"

	"github.com/basalt/basalt/internal/invariants"
	"github.com/basalt/basalt/internal/osmem"
)

// A heap is the memory of one arena, guarded by that arena's lock. All its
// records are on the Go heap, out of reach of a stale write to a block.
type heap struct {
	limit  int64
	inUse  int64
	mapped int64
	residency

	index     index
	holes     holes
	slabs     []osmem.Region // in address order
	slabBytes int64
	large     map[uintptr]largeBlock // by address
}

// idleHeaps spares a short-lived arena the cost of making its tables.
var idleHeaps = sync.Pool{New: func() any { return &heap{index: newIndex()} }}

func newHeap(limit int64) *heap {
	h := idleHeaps.Get().(*heap)
	h.limit, h.inUse = limit, 0
	return h
}

func (h *heap) alloc(size int) (b []byte, zero bool, err error) {
	if size > maxSmall {
		return h.allocLarge(size)
	}
	class, ok := h.index.hintedClass(spanOf(size))
	if !ok {
		class = h.index.classOf(spanOf(size))
	}
	if b := h.index.reuse(class, size); b != nil {
		return b, false, nil
	}
	return h.carve(class, size)
}

func (h *heap) free(b []byte) {
	if id := h.index.findLive(b); id != none {
		poison(b)
		h.index.cache(id)
		if h.touched > 0 {
			h.outgrow(spanOf(len(b)))
		}
		return
	}
	if !h.isLive(b) {
		panic(h.misuse("Free", b))
	}
	h.freeLarge(address(b))
}

// grow replaces the live block b with a longer one.
func (h *heap) grow(b []byte, size int) ([]byte, error) {
	if len(b) > maxSmall {
		return h.growLarge(b, size)
	}
	grown, zero, err := h.alloc(size)
	if err != nil {
		return nil, err
	}
	copy(grown, b)
	if !zero {
		clear(grown[len(b):])
	}
	h.free(b)
	return grown, nil
}

// liveSize returns the size of the live block that starts at addr, or 0.
func (h *heap) liveSize(addr uintptr) int {
	if id := h.index.find(addr); id != none {
		return int(h.index.records[id].size)
	}
	return h.large[addr].size
}

func (h *heap) isLive(b []byte) bool {
	return len(b) > 0 && h.liveSize(address(b)) == len(b)
}

// misuse says why b is not a live block.
func (h *heap) misuse(call string, b []byte) string {
	addr := address(b)
	why := "it is not from this arena, or was already freed"
	if size := h.liveSize(addr); size > 0 {
		why = fmt.Sprintf("wrong size, the block has %d bytes", size)
	} else if h.contains(addr) {
		why = "it was already freed, or is not the start of a block"
	}
	return fmt.Sprintf("arena: %s of %d bytes at %#x: %s", call, len(b), addr, why)
}

func (h *heap) contains(addr uintptr) bool {
	if h.slabAt(addr) >= 0 {
		return true
	}
	for start, l := range h.large {
		if addr-start < uintptr(l.size) {
			return true
		}
	}
	return false
}

func (h *heap) addMapped(n int) {
	h.mapped += int64(n)
	processMapped.Add(int64(n))
}

// overBudget reports whether holding more bytes would pass the budget.
func (h *heap) overBudget(more int) bool {
	return h.limit > 0 && int64(more) > h.limit-h.mapped
}

func (h *heap) close() {
	for addr := range h.large {
		h.freeLarge(addr)
	}
	// The smallest go last and so stay warm longest: every arena starts with them.
	slices.SortFunc(h.slabs, func(a, b osmem.Region) int { return len(b.Bytes) - len(a.Bytes) })
	for _, slab := range h.slabs {
		h.addMapped(-len(slab.Bytes))
		retire(slab)
	}
	h.residency.reset()
	const maxIdleRecords = 1024 // clearing a longer table would tax a tiny arena
	if len(h.index.records) <= maxIdleRecords {
		h.slabs, h.slabBytes = slices.Delete(h.slabs, 0, len(h.slabs)), 0
		h.index.reset()
		h.holes.reset()
		idleHeaps.Put(h)
	}
}

// retire hands a whole region back to the process.
func retire(r osmem.Region) {
	if len(r.Bytes) <= osmem.MaxWarm {
		poison(r.Committed())
	}
	osmem.PutWarm(r)
}

func poison(b []byte) {
	if invariants.Debug && len(b) > 0 {
		b[0] = 0xFF
		for n := 1; n < len(b); n *= 2 {
			copy(b[n:], b[:n])
		}
	}
}

// address is where b starts. Blocks never move, so it identifies one.
func address(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }

// ceilPow2 rounds a positive n up to a power of two.
func ceilPow2(n int) int { return 1 << bits.Len(uint(n-1)) }

package arena

import (
	"os"
	"sync/atomic"

	"github.com/basalt/basalt/internal/invariants"
	"github.com/basalt/basalt/internal/osmem"
)

// Two things make an arena take more memory than its live blocks: the unused
// part of a huge page, and the blocks that a growing program leaves behind. This
// file keeps each to a small share of what is in use.

const (
	// A few arenas get huge pages early, once their slabs have earlyFrom bytes.
	// Columns that fit the L2 cache then lie evenly over its sets, which scattered
	// small pages do not. Most programs have no more arenas than that, and one with
	// hundreds wastes only a few pages. Below earlyFrom no arena gets any: the first
	// touch of one can take milliseconds in a virtual machine.
	maxEarly  = 4
	earlyFrom = 512 << 10
)

var earlyArenas atomic.Int32

type residency struct {
	early    bool  // counted in earlyArenas
	expected int64 // what will be in use after the last job that Check passed
	tails    int64 // the sum of largeBlock.tail

	touched  int64 // bytes cut from new small pages, less those freed since
	outgrown int64 // bytes freed, while touched was positive, since the last shedding
}

func (r *residency) reset() {
	r.leaveEarly()
	*r = residency{}
}

func (r *residency) leaveEarly() {
	if r.early {
		r.early = false
		earlyArenas.Add(-1)
	}
}

// affords reports whether waste is little beside the blocks, with more bytes of them.
func (h *heap) affords(waste int64, more int) bool {
	return waste <= max(h.inUse+int64(more), h.expected)/4
}

// claimHugePages reports whether a new region may have huge pages.
func (h *heap) claimHugePages(waste int64, more int) bool {
	if h.early || h.affords(waste, more) {
		return true
	}
	if osmem.HugePageSize() > osmem.HugePage {
		return false
	}
	if h.early = earlyArenas.Add(1) <= maxEarly; !h.early {
		earlyArenas.Add(-1)
	}
	return h.early
}

// choosePages is called before span bytes are cut from a hole that has not asked
// for huge pages. Its slab was taken while the arena was small, or has been trimmed.
func (h *heap) choosePages(from *hole, span int) {
	if len(from.bytes) >= osmem.HugePage && h.affords(osmem.HugePageSize(), span) {
		h.slabOf(from.bytes).UseHugePages(from.bytes)
		from.huge = true
	} else if from.state != dirty {
		h.touched += int64(span)
	}
}

// shouldRecycle reports whether cached blocks should be merged and used before more
// huge pages are. Giving them back, as outgrow does, would break their pages up.
func (h *heap) shouldRecycle() bool {
	next := &h.holes.current
	return next.huge && next.state == fresh && h.index.cachedBytes > max(h.inUse/8, osmem.HugePage)
}

// outgrow notes a block that was freed soon after new pages were needed, as when
// a column doubles. Such a block is seldom wanted again, so once there are enough
// of them their pages go back. They stay cached, and are reused in the same order.
//
// Each byte that is given back was paid for by a byte of new pages. So a program
// that has stopped growing, or whose slabs came warm, soon makes no system calls.
func (h *heap) outgrow(span int) {
	h.touched = max(0, h.touched-int64(span))
	h.outgrown = min(h.outgrown+int64(span), h.index.cachedBytes)
	// A debug build keeps the pages, for the poison in them.
	if h.outgrown < max(h.inUse/16, int64(os.Getpagesize())) || invariants.Debug || !osmem.Mapped {
		return
	}
	h.outgrown = 0
	for _, free := range h.join(h.index.appendCached(h.holes.appendUsed(nil))) {
		if slab := h.slabOf(free.bytes); slab.InSmallPages(free.bytes) {
			slab.Discard(free.bytes)
		}
	}
}

package arena

import (
	"cmp"
	"slices"
	"sort"

	"github.com/basalt/basalt/internal/osmem"
)

// Each byte of a slab is in a live block, a cached block or a hole. Freeing
// only caches. Cached blocks are merged into holes, where any size can use
// them, when the alternative is a new slab or many new huge pages.

const (
	lineSize = 64
	maxSmall = 1 << 20 // the largest block cut from a slab
	minSlab  = 64 << 10
	maxSlab  = 64 << 20
)

// spanOf returns the bytes that a block takes in a slab.
func spanOf(size int) int { return roundUp(size, lineSize) }

func roundUp(n, pow2 int) int { return (n + pow2 - 1) &^ (pow2 - 1) }

// carve cuts a new block from a hole.
func (h *heap) carve(class int32, size int) (b []byte, zero bool, err error) {
	span := spanOf(size)
	if h.shouldRecycle() {
		h.merge()
	}
	if !h.holes.seek(span) {
		if err := h.makeRoom(span); err != nil {
			return nil, false, err
		}
	}
	from := &h.holes.current
	if osmem.CommitsLate {
		slab := h.slabOf(from.bytes)
		if err := slab.Commit(slab.Offset(from.bytes) + span); err != nil {
			return nil, false, systemRefusal(span, err)
		}
	}
	if !from.huge {
		h.choosePages(from, span)
	}
	b, from.bytes = from.bytes[:size:size], from.bytes[span:]
	h.index.add(b, class)
	return b, from.state == fresh, nil
}

// makeRoom makes the current hole one of at least span bytes.
func (h *heap) makeRoom(span int) error {
	size := max(h.nextSlabSize(), ceilPow2(span))
	tight := h.overBudget(size)
	// Merging sorts all the free space, so it waits until there is much to gain.
	if cached := h.index.cachedBytes; cached > 0 && (tight || cached >= h.slabBytes/8) {
		if h.merge(); h.holes.seek(span) {
			return nil
		}
	}
	if tight {
		h.trim()
	}
	err := h.addSlab(size, max(minSlab, ceilPow2(span)))
	if err != nil {
		if h.merge(); h.holes.seek(span) {
			return nil
		}
	}
	return err
}

// nextSlabSize about quadruples what the arena has, and keeps a slab a small part
// of a budget.
func (h *heap) nextSlabSize() int {
	size := min(3*h.slabBytes+minSlab, maxSlab)
	switch {
	case size <= 4*minSlab:
	case h.slabBytes < earlyFrom && h.expected < osmem.HugePage:
		size = 4 * minSlab
	case size < 2*osmem.HugePage:
		size = osmem.HugePage
	}
	if h.limit > 0 {
		size = min(size, max(h.limit/16, minSlab))
	}
	return ceilPow2(int(size))
}

// addSlab makes a new slab the current hole. It halves the size, down to least,
// until the system grants it.
func (h *heap) addSlab(size, least int) error {
	probe, huge := size >= probeSize, size >= osmem.HugePage && h.claimHugePages(osmem.HugePageSize(), 0)
	for ; ; size /= 2 {
		r, err := takeSlab(size, huge, probe, size == least)
		if err == nil {
			h.slabs = slices.Insert(h.slabs, h.slabsUpTo(address(r.Bytes)), r)
			h.slabBytes += int64(len(r.Bytes))
			h.addMapped(len(r.Bytes))
			whole := hole{bytes: r.Bytes, state: dirty, huge: r.HasHugePages()}
			if r.Zero {
				whole.state = fresh
			}
			h.holes.setCurrent(whole)
		}
		if err == nil || size == least {
			return err
		}
	}
}

func takeSlab(size int, huge, probe, lastTry bool) (osmem.Region, error) {
	if err := checkMachine(int64(size), probe); err != nil {
		return osmem.Region{}, err
	}
	if lastTry {
		return takeAtLeast(size, huge)
	}
	return osmem.Take(size, huge)
}

// takeAtLeast returns a region of size bytes or, failing that, a longer one.
func takeAtLeast(size int, huge bool) (osmem.Region, error) {
	r, err := osmem.Take(size, huge)
	if err == nil {
		return r, nil
	}
	if r, ok := osmem.TakeAtLeast(size); ok {
		return r, nil
	}
	return r, systemRefusal(size, err)
}

// slabAt returns the index of the slab that holds addr, or -1.
func (h *heap) slabAt(addr uintptr) int {
	i := h.slabsUpTo(addr) - 1
	if i >= 0 && addr-address(h.slabs[i].Bytes) >= uintptr(len(h.slabs[i].Bytes)) {
		return -1
	}
	return i
}

// slabOf returns the slab that part lies in.
func (h *heap) slabOf(part []byte) *osmem.Region { return &h.slabs[h.slabAt(address(part))] }

// slabsUpTo counts the slabs that start at or before addr.
func (h *heap) slabsUpTo(addr uintptr) int {
	return sort.Search(len(h.slabs), func(i int) bool { return address(h.slabs[i].Bytes) > addr })
}

// merge turns the cached blocks into holes.
func (h *heap) merge() {
	for _, free := range h.drainMerged() {
		h.holes.add(free)
	}
}

// drainMerged removes all the free space and returns it with neighbours joined.
func (h *heap) drainMerged() []hole {
	list := h.index.appendCached(h.holes.drain())
	h.index.evict()
	return h.join(list)
}

// join sorts a list in place, and makes one hole of each run of neighbours.
func (h *heap) join(list []hole) []hole {
	slices.SortFunc(list, func(a, b hole) int { return cmp.Compare(address(a.bytes), address(b.bytes)) })
	merged := list[:0]
	for len(list) > 0 {
		slab := h.slabOf(list[0].bytes).Bytes
		start := int(address(list[0].bytes) - address(slab))
		end, worst := start, fresh
		for len(list) > 0 && end < len(slab) && address(list[0].bytes) == address(slab[end:]) {
			end, worst = end+len(list[0].bytes), max(worst, list[0].state)
			list = list[1:]
		}
		merged = append(merged, hole{bytes: slab[start:end:end], state: worst})
	}
	return merged
}

// trim gives up the empty slabs, and the free pages of the others.
func (h *heap) trim() {
	for _, free := range h.drainMerged() {
		i := h.slabAt(address(free.bytes))
		slab := &h.slabs[i]
		if len(free.bytes) == len(slab.Bytes) {
			osmem.PutCold(*slab)
			h.slabs = slices.Delete(h.slabs, i, i+1)
			h.slabBytes -= int64(len(free.bytes))
			h.addMapped(-len(free.bytes))
			continue
		}
		// In a huge page, bytes that were never touched are resident too.
		if free.state == dirty || !slab.InSmallPages(free.bytes) {
			slab.Discard(free.bytes)
			free.state = discarded
		}
		h.holes.add(free)
	}
	h.leaveEarly()
}

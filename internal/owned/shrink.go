package owned

import (
	"cmp"
	"slices"
)

// Shrink packs the buffers together and frees the pages that this empties. Refs stay
// good. Nothing else may use h meanwhile.
func (h *Heap) Shrink() {
	if h.live == 0 {
		h.Clear()
		h.freeBlocks, h.freePages = [pageClass][]block{}, nil
		h.directory.Store(nil)
		return
	}
	d := h.dir()
	var small []*slot
	needed := map[uint32]bool{}
	for n, page := range d.slotPages {
		first := uint32(n) * slotsPerPage
		for i := first; page != noPage && i < min(h.slots, first+slotsPerPage); i++ {
			if s := d.slot(i); s.generation != 0 {
				if needed[page] = true; s.class < pageClass {
					small = append(small, s)
				} else {
					needed[s.page] = true
				}
			}
		}
	}
	h.slide(d, small, needed)
	for i, page := range d.pages {
		if page != nil && !needed[uint32(i)] {
			h.freePage(uint32(i))
		}
	}
	h.relistSlots(d)
	h.refitLarge()
}

// slide moves small blocks towards the first page that has any, in their order, so that
// none lands on one that has yet to move. It marks the pages that they end up in.
func (h *Heap) slide(d *directory, small []*slot, needed map[uint32]bool) {
	slices.SortFunc(small, func(a, b *slot) int { return cmp.Or(cmp.Compare(a.page, b.page), cmp.Compare(a.offset, b.offset)) })
	var pages []uint32
	for _, s := range small {
		pages = append(pages, s.page)
	}
	pages = slices.Compact(pages)
	h.freeBlocks, h.left = [pageClass][]block{}, 0
	for _, s := range small {
		class := classFor(int(s.length))
		if h.left < 1<<class {
			h.open, h.left, pages = pages[0], pageSize, pages[1:]
			needed[h.open] = true
		}
		moved := block{h.open, uint16(pageSize - h.left), class, s.holder}
		copy(d.memory(moved), d.memory(s.block)[:s.length])
		s.block, h.left = moved, h.left-1<<class
	}
}

// relistSlots forgets the slot pages that were freed, and sorts the free slots.
func (h *Heap) relistSlots(d *directory) {
	for n, page := range d.slotPages {
		if page != noPage && d.pages[page] == nil {
			d.slotPages[n] = noPage
		}
	}
	for d.slotPages[len(d.slotPages)-1] == noPage {
		d.slotPages = d.slotPages[:len(d.slotPages)-1]
	}
	h.slots, h.freeSlot = min(h.slots, uint32(len(d.slotPages))*slotsPerPage), 0
	for n, page := range slices.Backward(d.slotPages) {
		if page != noPage {
			h.listFreeSlots(d, uint32(n))
		}
	}
}

// refitLarge moves each buffer that no longer needs its own page to a smaller block.
func (h *Heap) refitLarge() {
	for i := range h.slots {
		if h.dir().slotPages[i/slotsPerPage] == noPage {
			continue
		}
		if s := h.dir().slot(i); s.generation != 0 && classFor(int(s.length)) < s.class {
			if b, err := h.allocBlock(classFor(int(s.length))); err == nil { // else the larger block serves
				copy(h.dir().memory(b), h.dir().memory(s.block)[:s.length])
				h.freeBlock(s.block)
				b.holder = s.holder
				s.block = b
			}
		}
	}
}

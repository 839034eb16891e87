package owned

import "slices"

// Clear frees every buffer and page.
func (h *Heap) Clear() { h.CopyFrom(&Heap{}, nil, nil) }

// Adopt replaces h's buffers with those of src, which shares its arena and is
// left empty.
func (h *Heap) Adopt(src *Heap) {
	h.Clear()
	h.directory.Store(src.directory.Swap(nil))
	h.freeBlocks, src.freeBlocks = src.freeBlocks, h.freeBlocks
	h.freePages, src.freePages = src.freePages, h.freePages
	h.counters, src.counters = src.counters, counters{}
}

func (d *directory) pageSize(i int) int {
	if i < len(d.pages) {
		return len(d.pages[i])
	}
	return 0
}

// PagesFor allocates the pages that h lacks to become a copy of src. After an error
// they go back to the arena; otherwise CopyFrom must follow.
func (h *Heap) PagesFor(src *Heap) (pages [][]byte, err error) {
	for i, page := range src.dir().pages {
		if page != nil && h.dir().pageSize(i) != len(page) {
			fresh, _, err := h.Arena.AllocDirty(len(page))
			if err != nil {
				return pages, err
			}
			pages = append(pages, fresh)
		}
	}
	h.pinned = true
	return pages, nil
}

// CopyFrom makes h a copy of src, in which the same Refs hold. Nothing else may
// use h meanwhile.
func (h *Heap) CopyFrom(src *Heap, fresh [][]byte, copyBytes func(dst, src []byte)) {
	h.pinned = false
	from, to := src.dir(), h.directory.Load()
	if to == nil {
		if len(from.pages) == 0 {
			return
		}
		to = new(directory)
		h.directory.Store(to)
	}
	for i, page := range to.pages {
		if page != nil && len(page) != from.pageSize(i) {
			h.Arena.Free(page)
			to.pages[i] = nil
		}
	}
	for len(to.pages) < len(from.pages) {
		to.pages = append(to.pages, nil)
	}
	to.pages = to.pages[:len(from.pages)]
	for i, page := range from.pages {
		if page != nil && to.pages[i] == nil {
			// The first, unless a destructor has made a buffer since PagesFor.
			j := slices.IndexFunc(fresh, func(f []byte) bool { return len(f) == len(page) })
			to.pages[i], fresh[j] = fresh[j], fresh[0]
			fresh = fresh[1:]
		}
		copyBytes(to.pages[i], page)
	}
	for _, page := range fresh {
		h.Arena.Free(page)
	}
	to.slotPages = append(to.slotPages[:0], from.slotPages...)
	for class, free := range src.freeBlocks {
		h.freeBlocks[class] = append(h.freeBlocks[class][:0], free...)
	}
	h.freePages = append(h.freePages[:0], src.freePages...)
	h.counters = src.counters
	h.loose.Add(src.loose.Load() - h.loose.Load())
}

package arena

import "github.com/basalt/basalt/internal/osmem"

// A largeBlock is the front of a region of its own. The region is normally a
// power of two long: the spare addresses cost no memory, let the block grow in
// place, and keep the sizes in the process's pool few.
type largeBlock struct {
	region osmem.Region
	size   int
}

// tail is the memory past the block that its last huge page makes resident.
func (l largeBlock) tail() int64 {
	if !l.region.HasHugePages() {
		return 0
	}
	return hugeTail(l.size)
}

func hugeTail(size int) int64 { return -int64(size) & (osmem.HugePageSize() - 1) }

// mappedSize is the memory that a large block can make resident.
func mappedSize(size int) int { return roundUp(size, osmem.HugePage) }

func (h *heap) allocLarge(size int) (b []byte, zero bool, err error) {
	if err := h.admitLarge(size); err != nil {
		return nil, false, err
	}
	r, err := takeLarge(size, h.claimHugePages(h.tails+hugeTail(size), size))
	if err != nil {
		return nil, false, err
	}
	return h.addLarge(r, size), r.Zero, nil
}

func (h *heap) growLarge(b []byte, size int) ([]byte, error) {
	if err := h.admitLarge(size - len(b)); err != nil {
		return nil, err
	}
	l := h.large[address(b)]
	old, r := l.region, l.region
	huge := h.claimHugePages(h.tails-l.tail()+hugeTail(size), size-len(b))
	if size > len(old.Bytes) {
		var err error
		if r, err = takeLarge(size, huge); err != nil {
			return nil, err
		}
		if err := osmem.Move(&r, &old, len(b)); err != nil {
			return nil, systemRefusal(size, err)
		}
		if !old.Zero { // its last page may have moved, with old bytes past the block
			clear(r.Bytes[len(b):min(mappedSize(len(b)), len(r.Committed()))])
		}
		// Not warm: its pages have moved, or else the block is outgrowing them.
		osmem.PutCold(old)
	} else if err := r.Commit(size); err != nil {
		return nil, systemRefusal(size, err)
	} else if huge {
		r.UseHugePages(r.Bytes)
	}
	if !r.Zero {
		clear(r.Bytes[len(b):size])
	}
	h.removeLarge(address(b))
	return h.addLarge(r, size), nil
}

func (h *heap) freeLarge(addr uintptr) { retire(h.removeLarge(addr)) }

// admitLarge checks that there is room for more bytes, which free space in the
// slabs cannot supply, and gives that space up if it is in the way.
func (h *heap) admitLarge(more int) error {
	probe := more >= probeSize
	if !h.overBudget(more) && checkMachine(int64(more), probe) == nil {
		return nil
	}
	if int64(more) <= osmem.Capacity() {
		h.trim()
	}
	return checkMachine(int64(more), probe)
}

// takeLarge returns a region for a block that fits in the machine.
func takeLarge(size int, huge bool) (osmem.Region, error) {
	r, err := reserveLarge(size, huge)
	if err != nil {
		return r, err
	}
	if err := r.Commit(size); err != nil {
		osmem.PutCold(r)
		return osmem.Region{}, systemRefusal(size, err)
	}
	return r, nil
}

func reserveLarge(size int, huge bool) (osmem.Region, error) {
	// On the Go heap the spare part is real memory, and running out is fatal.
	affordable := osmem.Mapped || int64(size) < osmem.Capacity()/8
	if roomy := ceilPow2(size); affordable && roomy > mappedSize(size) { // false too on overflow
		if r, err := osmem.Take(roomy, huge); err == nil {
			return r, nil
		}
	}
	return takeAtLeast(mappedSize(size), huge)
}

func (h *heap) addLarge(r osmem.Region, size int) []byte {
	if h.large == nil {
		h.large = make(map[uintptr]largeBlock)
	}
	l := largeBlock{r, size}
	h.large[address(r.Bytes)] = l
	h.tails += l.tail()
	h.addMapped(mappedSize(size))
	return r.Bytes[:size:size]
}

func (h *heap) removeLarge(addr uintptr) osmem.Region {
	l := h.large[addr]
	delete(h.large, addr)
	h.addMapped(-mappedSize(l.size))
	h.tails -= l.tail()
	return l.region
}

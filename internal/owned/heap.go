// Package owned is the heap of off-heap text and lists.
//
// A Ref names a slot, and the slot a block in a page. Neither holds an address,
// so copying the pages copies the heap. Pages never move, so one goroutine may
// read its buffer while another grows a different one. Which Ref a buffer gets
// depends on timing, so nothing but its contents may reach a checksum or a file.
package owned

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/basalt/basalt/arena"
	"github.com/basalt/basalt/internal/pool"
	"github.com/basalt/basalt/internal/race"
	"github.com/basalt/basalt/internal/schema"
)

const (
	// MaxSize is the most bytes in one buffer.
	MaxSize = 1 << 30

	noPage = math.MaxUint32

	minClass     = 4 // a block of class c has 1<<c bytes
	pageClass    = 16
	pageSize     = 1 << pageClass
	slotsPerPage = pageSize / uint32(unsafe.Sizeof(slot{}))
)

// ErrStale is the panic for a Ref whose buffer is gone.
var ErrStale = errors.New("ecs: stale Text or List: its component was removed or overwritten, or it belongs to another world; copy its contents to keep them")

// generations is shared by all heaps and never rolled back, so that a Ref from
// another world or an abandoned future is stale too.
var generations atomic.Uint32

type slot struct {
	generation uint32 // 0 if free
	length     uint32 // in bytes; the next free slot plus one if free
	block
}

// block is small and shares its page, or has a whole page of any size.
type block struct {
	page   uint32
	offset uint16
	class  uint8
	holder holder // here so that a slot is 16 bytes
}

// Heap is safe for concurrent use on distinct buffers. Set Arena before use.
type Heap struct {
	Arena *arena.Arena
	// Turns is set if the arena has a limit. Then blocks are taken and freed in the order
	// of a run on one worker, so that the limit falls at the same place.
	Turns *pool.Pool

	mu sync.Mutex
	// Readers take no lock, so a grown directory is published whole.
	directory  atomic.Pointer[directory]
	freeBlocks [pageClass][]block
	freePages  []uint32 // places in the directory whose large block was freed
	// pinned keeps every page in place from PagesFor until CopyFrom.
	pinned bool
	counters
	loose race.Counter // how many buffers are
}

type directory struct {
	pages     [][]byte
	slotPages []uint32 // noPage where Shrink found no slot in use
}

type counters struct {
	slots, freeSlot uint32
	live            int
	oldestLoose     uint32 // no loose buffer has an earlier generation
	open            uint32 // the page that small blocks are cut from
	left            int    // its uncut bytes
}

var noPages directory

func (h *Heap) dir() *directory {
	if d := h.directory.Load(); d != nil {
		return d
	}
	return &noPages
}

// Len returns the number of buffers.
func (h *Heap) Len() int { return h.live }

func (d *directory) slot(i uint32) *slot {
	// A slot page is an aligned array of slots.
	return (*slot)(unsafe.Pointer(&d.pages[d.slotPages[i/slotsPerPage]][i%slotsPerPage*uint32(unsafe.Sizeof(slot{}))]))
}

func (d *directory) memory(b block) []byte {
	return d.pages[b.page][b.offset:][: 1<<b.class : 1<<b.class]
}

// find returns nil for the zero Ref and for a stale one.
func (h *Heap) find(r schema.Ref) *slot {
	d := h.dir()
	if r.Generation == 0 || uint(r.Slot/slotsPerPage) >= uint(len(d.slotPages)) || d.slotPages[r.Slot/slotsPerPage] == noPage {
		return nil
	}
	if s := d.slot(r.Slot); s.generation == r.Generation {
		return s
	}
	return nil
}

// Valid reports whether r is the zero Ref, which is empty, or a live one.
func (h *Heap) Valid(r schema.Ref) bool { return r == schema.Ref{} || h.find(r) != nil }

// Bytes returns the contents, 16-byte aligned, until the buffer next changes
// size. It returns nil if r is zero or stale.
func (h *Heap) Bytes(r schema.Ref) []byte {
	if s := h.find(r); s != nil {
		where := block{page: s.page, offset: s.offset, class: s.class} // its holder may be changing
		return h.dir().memory(where)[:s.length:s.length]
	}
	return nil
}

// Splice keeps the first keep bytes of a Valid buffer and appends tail, which
// may be a part of it. A zero Ref becomes a new buffer, held or not.
func (h *Heap) Splice(r *schema.Ref, keep int, tail []byte, held bool) error {
	if len(tail) > MaxSize-keep {
		return fmt.Errorf("ecs: a Text or List holds at most %d bytes: %w", MaxSize, arena.ErrOutOfMemory)
	}
	size, s := keep+len(tail), h.find(*r)
	if s != nil && size <= 1<<s.class {
		copy(h.dir().memory(s.block)[keep:], tail)
		s.length = uint32(size)
		return nil
	}
	if size == 0 {
		return nil
	}
	h.lock()
	defer h.mu.Unlock()
	b, err := h.allocBlock(classFor(size))
	if err != nil {
		return err
	}
	memory := h.dir().memory(b)
	copy(memory[keep:], tail)
	if s != nil {
		copy(memory[:keep], h.dir().memory(s.block))
		h.freeBlock(s.block)
	} else if s, err = h.allocSlot(r, held); err != nil {
		h.freeBlock(b)
		return err
	}
	b.holder = s.holder
	s.block, s.length = b, uint32(size)
	return nil
}

// Free frees a buffer. A zero or stale Ref is ignored.
func (h *Heap) Free(r schema.Ref) {
	s := h.find(r)
	if s == nil {
		return
	}
	h.lock()
	defer h.mu.Unlock()
	h.hand(s, stored)
	h.freeBlock(s.block)
	*s = slot{length: h.freeSlot}
	h.freeSlot = r.Slot + 1
	h.live--
}

func classFor(size int) uint8 { return uint8(max(minClass, bits.Len(uint(max(size, 1)-1)))) }

func (h *Heap) lock() {
	if h.Turns != nil {
		h.Turns.AwaitEarlier()
	}
	h.mu.Lock()
}

func (h *Heap) allocSlot(r *schema.Ref, held bool) (*slot, error) {
	if h.freeSlot == 0 && h.slots%slotsPerPage == 0 {
		if err := h.addSlotPage(); err != nil {
			return nil, err
		}
	}
	i := h.slots
	if h.freeSlot != 0 {
		i = h.freeSlot - 1
		h.freeSlot = h.dir().slot(i).length
	} else {
		h.slots++
	}
	s := h.dir().slot(i)
	*s = slot{}
	for s.generation == 0 {
		s.generation = generations.Add(1)
	}
	if !held {
		if s.holder = loose; h.loose.Add(1) == 1 {
			h.oldestLoose = s.generation
		}
	}
	*r = schema.Ref{Slot: i, Generation: s.generation}
	h.live++
	return s, nil
}

// addSlotPage fills a gap that Shrink left, or else adds a page at the end.
func (h *Heap) addSlotPage() error {
	page, err := h.allocPage(pageSize)
	if err != nil {
		return err
	}
	d := h.dir()
	gap := slices.Index(d.slotPages, noPage)
	if gap < 0 {
		h.directory.Store(&directory{d.pages, append(d.slotPages, page)})
		return nil
	}
	d = &directory{d.pages, slices.Clone(d.slotPages)}
	d.slotPages[gap] = page
	h.listFreeSlots(d, uint32(gap))
	h.directory.Store(d)
	return nil
}

// listFreeSlots puts the free slots of one page on the free list, lowest first.
func (h *Heap) listFreeSlots(d *directory, slotPage uint32) {
	for i := min(h.slots, (slotPage+1)*slotsPerPage); i > slotPage*slotsPerPage; i-- {
		if s := d.slot(i - 1); s.generation == 0 {
			s.length, h.freeSlot = h.freeSlot, i
		}
	}
}

func (h *Heap) allocBlock(class uint8) (block, error) {
	if class >= pageClass {
		page, err := h.allocPage(1 << class)
		return block{page: page, class: class}, err
	}
	if free := h.freeBlocks[class]; len(free) > 0 {
		h.freeBlocks[class] = free[:len(free)-1]
		return free[len(free)-1], nil
	}
	if h.left < 1<<class {
		page, err := h.allocPage(pageSize)
		if err != nil {
			return block{}, err
		}
		h.open, h.left = page, pageSize
	}
	b := block{page: h.open, offset: uint16(pageSize - h.left), class: class}
	h.left -= 1 << class
	return b, nil
}

func (h *Heap) freeBlock(b block) {
	if b.class < pageClass {
		h.freeBlocks[b.class] = append(h.freeBlocks[b.class], b)
		return
	}
	if !h.pinned {
		h.freePage(b.page)
	}
}

func (h *Heap) freePage(page uint32) {
	pages := h.dir().pages
	h.Arena.Free(pages[page])
	pages[page] = nil
	h.freePages = append(h.freePages, page)
}

func (h *Heap) allocPage(size int) (uint32, error) {
	memory, err := h.Arena.Alloc(size)
	if err != nil {
		return 0, err
	}
	d := h.dir()
	if n := len(h.freePages) - 1; n >= 0 {
		page := h.freePages[n]
		d.pages[page], h.freePages = memory, h.freePages[:n]
		return page, nil
	}
	h.directory.Store(&directory{append(d.pages, memory), d.slotPages})
	return uint32(len(d.pages)), nil
}

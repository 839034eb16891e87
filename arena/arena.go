package arena

import (
	"bytes"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/basalt/basalt/internal/faults"
	"github.com/basalt/basalt/internal/invariants"
)

// ErrOutOfMemory is wrapped by the error for a request that does not fit in
// the arena's budget or in the machine.
var ErrOutOfMemory = errors.New("arena: out of memory")

// An Arena allocates and frees blocks. It is safe for concurrent use.
type Arena struct {
	limit  int64
	closed atomic.Bool

	mu     sync.Mutex
	blocks int
	heap   *heap // nil until first needed
}

// Stats describes an arena at one moment.
type Stats struct {
	InUse  int64 // the sum of the sizes of the live blocks
	Mapped int64 // bytes held for live and future blocks; not all are resident
	Limit  int64 // the budget for InUse, or 0 for none
	Blocks int   // the number of live blocks
}

// New returns an empty arena whose live blocks may total limit bytes. A limit
// of 0 sets no budget, and a negative one panics.
//
// The budget counts the sizes asked for, so a request fits or fails alike on
// every platform. The arena gives free pages back rather than outgrow it.
func New(limit int64) *Arena {
	if limit < 0 {
		panic("arena: negative limit; use 0 for no budget")
	}
	return &Arena{limit: limit}
}

// Alloc returns a zeroed block, aligned to 64 bytes, whose length and capacity
// are size. A size of 0 gives nil.
func (a *Arena) Alloc(size int) ([]byte, error) {
	b, zero, err := a.AllocDirty(size)
	if !zero {
		clear(b)
	}
	return b, err
}

// AllocDirty is like [Arena.Alloc] but does not clear the block, which may hold
// old bytes of any arena. zero reports that it is known to be all zero.
func (a *Arena) AllocDirty(size int) (b []byte, zero bool, err error) {
	h := a.lock()
	defer a.mu.Unlock()
	if size == 0 {
		return nil, true, nil
	}
	if size < 0 || !a.withinBudget(int64(size)) || faults.Due() {
		return nil, false, a.refusal(int64(size))
	}
	if b, zero, err = h.alloc(size); err != nil {
		return nil, false, err
	}
	if invariants.Debug && zero && size <= maxSmall && bytes.Count(b, []byte{0}) != size {
		panic(fmt.Sprintf("arena: the unused memory at %#x was written to, perhaps through a pointer into a closed arena", address(b)))
	}
	h.inUse += int64(size)
	a.blocks++
	return b, zero, nil
}

// Free makes a block available for reuse. b must have the address and length
// that the block was given; nil is ignored. Free panics, and changes nothing,
// if b is not a live block of this arena.
func (a *Arena) Free(b []byte) {
	h := a.lock()
	defer a.mu.Unlock()
	if cap(b) == 0 {
		return
	}
	h.free(b)
	h.inUse -= int64(len(b))
	a.blocks--
}

// Grow returns a block of size bytes that starts with the contents of b and is
// zero after them. It replaces b, which is nil or a block as for [Arena.Free].
// After an error b is untouched. Only the added bytes count against the budget.
//
// On Linux 5.7 and later, a block of over 1 MiB grows without being copied.
func (a *Arena) Grow(b []byte, size int) ([]byte, error) {
	if cap(b) == 0 {
		return a.Alloc(size)
	}
	h := a.lock()
	defer a.mu.Unlock()
	if !h.isLive(b) {
		panic(h.misuse("Grow", b))
	}
	if size < len(b) {
		return nil, fmt.Errorf("arena: cannot grow a block of %d bytes to %d", len(b), size)
	}
	more := int64(size - len(b))
	if more == 0 {
		return b, nil
	}
	if !a.withinBudget(more) || faults.Due() {
		return nil, a.refusal(more)
	}
	grown, err := h.grow(b, size)
	if err == nil {
		h.inUse += more
	}
	return grown, err
}

// Check returns an error that wraps [ErrOutOfMemory] if that many more bytes
// cannot fit in the budget or the machine, so that a job of many allocations
// can be refused before it starts. It reserves nothing: they may still fail.
//
// The machine holds the least of RAM plus swap, the address space and, on
// Linux, what is left of the control group's limit and the memory now available.
// All the arenas of a process share it. It is consulted only for more than 1 MiB.
func (a *Arena) Check(bytes int64) error {
	if a.limit == 0 && uint64(bytes) <= maxSmall && !a.closed.Load() {
		return nil
	}
	return a.check(bytes)
}

func (a *Arena) check(bytes int64) error {
	h := a.lock()
	defer a.mu.Unlock()
	if bytes < 0 || !a.withinBudget(bytes) {
		return a.refusal(bytes)
	}
	if bytes <= maxSmall {
		return nil
	}
	if spare := h.mapped - h.inUse; bytes > spare {
		if err := checkMachine(bytes-spare, bytes >= probeSize); err != nil {
			return err
		}
	}
	h.expected = h.inUse + bytes
	return nil
}

// Contains reports whether p points into memory that the arena holds, be it in
// a live block or not.
func (a *Arena) Contains(p unsafe.Pointer) bool {
	h := a.lock()
	defer a.mu.Unlock()
	return h.contains(uintptr(p))
}

// Trim gives the pages that hold no live block back to the operating system.
// They stay there until the arena uses them again.
func (a *Arena) Trim() {
	h := a.lock()
	defer a.mu.Unlock()
	h.expected = 0
	h.trim()
	h.index.compact(a.blocks)
}

// Stats returns the arena's current figures.
func (a *Arena) Stats() Stats {
	h := a.lock()
	defer a.mu.Unlock()
	return Stats{InUse: h.inUse, Mapped: h.mapped, Limit: a.limit, Blocks: a.blocks}
}

// Close frees every block. The process keeps up to 8 MiB of pages for later
// arenas, and the rest go back to the operating system. A second Close does
// nothing, and any other call after Close panics. The error is always nil.
func (a *Arena) Close() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.closed.Store(true)
	if a.heap != nil {
		a.heap.close()
		a.heap = nil
	}
	return nil
}

// lock takes a.mu, unless it panics, and returns the heap.
func (a *Arena) lock() *heap {
	a.mu.Lock()
	if a.heap == nil {
		a.open()
	}
	return a.heap
}

func (a *Arena) open() {
	if a.closed.Load() {
		a.mu.Unlock()
		panic("arena: use after Close")
	}
	a.heap = newHeap(a.limit)
}

func (a *Arena) withinBudget(more int64) bool {
	return a.limit == 0 || more <= a.limit-a.heap.inUse
}

// refusal says why a request for more bytes was turned down at the door.
func (a *Arena) refusal(more int64) error {
	switch {
	case more < 0:
		return fmt.Errorf("arena: negative size %d", more)
	case a.withinBudget(more):
		return fmt.Errorf("%w: injected fault", ErrOutOfMemory)
	}
	return fmt.Errorf("%w: %d more bytes exceed the budget of %d, of which %d are in use",
		ErrOutOfMemory, more, a.limit, a.heap.inUse)
}

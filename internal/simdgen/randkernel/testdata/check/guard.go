package check

import (
	"fmt"
	"syscall"
	"unsafe"
)

const (
	margin     = 256       // bytes that are watched on the side of a buffer that has no guard page
	guardSize  = 64 << 10  // a whole number of pages everywhere
	regionSize = 128 << 10 // holds two overlapping slices of maxRows of the largest elements
)

// region is memory between two guards.
type region struct {
	mapping  []byte
	holds    *buffer
	readOnly bool
}

var regions []*region

func regionAt(i int) *region {
	for len(regions) <= i {
		mapping, err := syscall.Mmap(-1, 0, regionSize+2*guardSize, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
		if err != nil {
			panic(err)
		}
		regions = append(regions, &region{mapping: mapping, readOnly: true})
	}
	return regions[i]
}

func (r *region) setReadOnly(readOnly bool) {
	if r.readOnly == readOnly {
		return
	}
	r.readOnly = readOnly
	if err := syscall.Mprotect(r.mapping[guardSize:][:regionSize], syscall.PROT_READ|when(!readOnly, syscall.PROT_WRITE)); err != nil {
		panic(err)
	}
}

// offset returns where in the mapping the memory of b starts, and where its data do.
func (b *buffer) offset() (memory, data int) {
	if b.atStart {
		return guardSize, guardSize
	}
	memory = guardSize + regionSize - len(b.initial)
	return memory, memory + margin
}

// place puts the initial contents of b against a guard, read-only unless b is written.
func (r *region) place(b *buffer) (memory []byte, data unsafe.Pointer) {
	at, dataAt := b.offset()
	memory = r.mapping[at:][:len(b.initial)]
	if b.Written || r.holds != b {
		r.setReadOnly(false)
		copy(memory, b.initial)
		r.setReadOnly(!b.Written)
		r.holds = b
	}
	return memory, unsafe.Pointer(&r.mapping[dataAt])
}

// locate says which argument a faulting address is near, if any.
func (t *trial) locate(panicked any) string {
	at, ok := panicked.(interface{ Addr() uintptr })
	if !ok {
		return ""
	}
	for _, b := range t.buffers {
		if offset := at.Addr() - uintptr(unsafe.Pointer(&b.region.mapping[0])); offset < uintptr(len(b.region.mapping)) {
			_, data := b.offset()
			return fmt.Sprintf(", byte %d of argument %d, which has %d bytes (writable: %t)", int(offset)-data, b.param, b.rows*b.elem.size, b.Written)
		}
	}
	return ""
}

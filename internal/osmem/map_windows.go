//go:build !race

package osmem

import (
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Mapped reports whether regions lie outside the Go heap.
const Mapped = true

// CommitsLate reports whether a new region is only addresses until [Region.Commit].
// Windows charges committed pages to RAM and the page files, touched or not.
const CommitsLate = true

func mapRegion(size int) ([]byte, error) {
	addr, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE, windows.PAGE_READWRITE)
	if err != nil {
		return nil, os.NewSyscallError("VirtualAlloc", err)
	}
	// The address is outside the Go heap and is never released, so it is a
	// valid pointer.
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&addr)), size), nil
}

func commit(b []byte) error {
	_, err := windows.VirtualAlloc(uintptr(base(b)), uintptr(len(b)), windows.MEM_COMMIT, windows.PAGE_READWRITE)
	return os.NewSyscallError("VirtualAlloc", err)
}

// dropPages resets b rather than decommit it, which would make a stale slice
// fault. Reset pages keep their commit charge and need not read as zero.
func dropPages(b []byte) (zero bool) {
	if len(b) == 0 {
		return true
	}
	addr, size := uintptr(base(b)), uintptr(len(b))
	_, _ = windows.VirtualAlloc(addr, size, windows.MEM_RESET, windows.PAGE_READWRITE)
	// On pages that are not locked, this reports an error and takes them out
	// of the working set.
	_ = windows.VirtualUnlock(addr, size)
	return false
}

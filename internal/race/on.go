//go:build race

package race

import (
	"runtime"
	"unsafe"
)

// Enabled reports whether the program was built with -race.
const Enabled = true

// ReadRange records a read of the n bytes at p.
func ReadRange(p unsafe.Pointer, n int) { runtime.RaceReadRange(borrowed(p), n) }

// WriteRange records a write of the n bytes at p.
func WriteRange(p unsafe.Pointer, n int) { runtime.RaceWriteRange(borrowed(p), n) }

// borrowed hides p from escape analysis. The detector only notes the address,
// and without this a kernel's arguments would move to the heap under -race.
//
//go:nosplit
//go:norace
//go:nocheckptr
func borrowed(p unsafe.Pointer) unsafe.Pointer {
	address := uintptr(p)
	return *(*unsafe.Pointer)(unsafe.Pointer(&address))
}

// Package stream works on more memory than the caches hold. An ordinary store first
// reads the line that it will overwrite; a non-temporal one does not. And a load
// that misses holds up the CPU, while a prefetch does not.
package stream

import (
	"unsafe"

	"github.com/basalt/basalt/asm"
	"github.com/basalt/basalt/internal/race"
	"github.com/basalt/basalt/simd"
)

// Worthwhile is the size of a job, in bytes, from which its output would take more
// than one core's share of a last-level cache.
const Worthwhile = 12 << 20

// words returns where b starts and how many 32-bit words of it the assembly may
// write, which is none unless b is aligned as it needs.
func words(b []byte) (*uint32, int) {
	p := unsafe.Pointer(unsafe.SliceData(b))
	if uintptr(p)%32 != 0 || len(b) < 32 || race.Enabled {
		return nil, 0
	}
	return (*uint32)(p), len(b) / 4
}

// Zero is clear.
func Zero(dst []byte) { clear(dst[4*asm.StreamZero(words(dst)):]) }

// Copy is copy, for arena blocks of one length.
func Copy(dst, src []byte) {
	// Blocks are aligned, and hold no pointers.
	view := func(b []byte) []uint32 {
		return unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(b))), len(src)/4)
	}
	simd.Stream(view(dst), view(src))
	copy(dst[len(src)&^3:], src[len(src)&^3:])
}

// Prefetch starts to load the line at each address, which need not be valid.
func Prefetch(addresses []uint64) { asm.Prefetch(unsafe.SliceData(addresses), len(addresses)) }

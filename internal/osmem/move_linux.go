//go:build !race

package osmem

import (
	"os"

	"golang.org/x/sys/unix"
)

// Move puts the first n bytes of from at the start of to by moving their pages.
// from has at least HugePage bytes, wants one size of page throughout, and stays
// mapped. After an error it is as it was, and to must be neither used nor pooled.
//
// The pages go by way of a scratch range, because the call that keeps its
// source mapped cannot change a mapping's size. Moving straight into the front
// of to would leave it as two mappings, which a later mremap may refuse.
// Every range is aligned to HugePage, so huge pages move whole.
func Move(to, from *Region, n int) error {
	dst, src := to.Bytes, from.Bytes[:n]
	scratch := detach(src[:roundUp(n, HugePage)])
	if scratch == nil {
		copy(dst, src)
		return nil
	}
	if err := remap(dst, scratch, 0); err != nil {
		copy(src, scratch)
		unmap(scratch)
		// The kernel may have unmapped dst before it failed. Fill the gap, if
		// there is one, for the sake of stale pointers.
		if b, err := mmap(base(dst), len(dst), 0); err == nil && base(b) != base(dst) {
			unmap(b)
		}
		return os.NewSyscallError("mremap", err)
	}
	advise(dst, to.HasHugePages()) // the pages brought their own advice
	return nil
}

// detach moves the pages of b to a new range, or returns nil if it cannot.
func detach(b []byte) []byte {
	if int64(len(b)) > addressRoom() {
		return nil
	}
	scratch, err := mapAligned(len(b))
	if err != nil {
		return nil
	}
	err = remap(scratch, b, unix.MREMAP_DONTUNMAP)
	if err == nil {
		return scratch
	}
	// Kernels before 5.7 reject the flag and touch nothing. After any other
	// error the range may already be someone else's.
	if err == unix.EINVAL {
		unmap(scratch)
	}
	return nil
}

func remap(dst, src []byte, flags int) error {
	_, err := unix.MremapPtr(base(src), uintptr(len(src)), base(dst), uintptr(len(dst)),
		unix.MREMAP_MAYMOVE|unix.MREMAP_FIXED|flags)
	return err
}

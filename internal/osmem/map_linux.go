//go:build !race

package osmem

import (
	"errors"

	"golang.org/x/sys/unix"
)

var errAddressLimit = errors.New("the address space limit (ulimit -v) is reached")

func mapRegion(size int) ([]byte, error) {
	if int64(size) > addressRoom() {
		return nil, errAddressLimit
	}
	mapper := mapAligned
	if size < HugePage {
		mapper = mapAnywhere
	}
	b, err := mapper(size)
	if err == nil {
		// Small regions need this too: neighbours merge into one mapping, which a
		// kernel set to "always" would fill a huge page at a time.
		advise(b, false)
		noteMapped(b)
	}
	return b, err
}

func mapAnywhere(size int) ([]byte, error) { return mmap(nil, size, 0) }

// mapAligned maps size bytes at a multiple of HugePage.
func mapAligned(size int) ([]byte, error) {
	b, err := mapAnywhere(size + HugePage)
	if err != nil {
		return nil, err
	}
	start := padding(b, HugePage)
	unmap(b[:start])
	unmap(b[start+size:])
	return b[start:][:size:size], nil
}

// unmap is only for addresses that never left this package. A failure leaves
// them mapped and unused.
func unmap(b []byte) {
	if len(b) > 0 {
		_ = unix.MunmapPtr(base(b), uintptr(len(b)))
	}
}

// dropPages frees the pages of b. A private anonymous mapping then reads as
// zero. The call fails on locked pages, which keep their contents.
func dropPages(b []byte) (zero bool) {
	return unix.Madvise(b, unix.MADV_DONTNEED) == nil
}

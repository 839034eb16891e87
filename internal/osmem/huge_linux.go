//go:build !race

package osmem

import (
	"sync"

	"golang.org/x/sys/unix"
)

// HugePageSize returns how much memory one touch can make resident in a region
// that wants huge pages. It is 512 MiB on arm64 with 64 KiB pages.
func HugePageSize() int64 { return hugePageSize() }

var hugePageSize = sync.OnceValue(func() int64 {
	size, _ := readNumber(root, "sys/kernel/mm/transparent_hugepage/hpage_pmd_size")
	page := int64(unix.Getpagesize())
	if size == 0 { // sysfs is hidden: a page of 8-byte entries maps this much
		size = page / 8 * page
	}
	return max(size, HugePage)
})

// advise fails, harmlessly, on a kernel without huge pages.
func advise(b []byte, huge bool) {
	advice := unix.MADV_NOHUGEPAGE
	if huge {
		advice = unix.MADV_HUGEPAGE
	}
	_ = unix.Madvise(b, advice)
}

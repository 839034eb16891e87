//go:build !race

package osmem

import (
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// ranges lists every address that has been in a region, with neighbours mostly joined.
var ranges struct {
	sync.Mutex
	list []addressRange
}

type addressRange struct{ start, end uintptr }

func noteMapped(b []byte) {
	ranges.Lock()
	defer ranges.Unlock()
	r := addressRange{uintptr(base(b)), uintptr(base(b)) + uintptr(len(b))}
	if last := len(ranges.list) - 1; last >= 0 && ranges.list[last].start == r.end {
		ranges.list[last].start = r.start // the kernel maps downwards
	} else {
		ranges.list = append(ranges.list, r)
	}
}

// residentBytes counts the pages of all regions that are in RAM.
func residentBytes() int64 {
	ranges.Lock()
	defer ranges.Unlock()
	var flags [4096]byte
	page, count := uintptr(os.Getpagesize()), int64(0)
	for _, r := range ranges.list {
		for at := r.start; at < r.end; {
			pages := min(uintptr(len(flags)), (r.end-at)/page)
			// Syscall keeps a pointer converted in its argument list alive and in place.
			if _, _, err := unix.Syscall(unix.SYS_MINCORE, at, pages*page, uintptr(base(flags[:]))); err != 0 {
				count += int64(pages) // in doubt, refuse nothing
			} else {
				for _, flag := range flags[:pages] {
					count += int64(flag & 1)
				}
			}
			at += pages * page
		}
	}
	return count * int64(page)
}

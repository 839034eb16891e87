// Package osmem gets memory from the operating system and gives it back.
//
// An address that has been handed out is never unmapped. A program may keep a
// slice of it, and the garbage collector aborts on such a pointer once the Go
// heap has grown into the gap. So what was once usable stays readable, and a
// region is in one of three states:
//
//   - taken: an arena owns it;
//   - warm: pooled with its pages, so that reuse needs no system call;
//   - cold: pooled, with its pages given back.
//
// On Linux every region says whether it wants huge pages, so the kernel's
// settings "always" and "madvise" act alike. No range that has been given back
// wants them, since the kernel would fill it again in the background.
//
// Under the race detector, which ignores mapped memory, and where there is no
// mmap, regions come from the Go heap, and the collector takes the cold ones.
package osmem

import (
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
)

const (
	// HugePage is the size from which a region can have huge pages, and is
	// aligned for them. The kernel's own may be larger: see [HugePageSize].
	HugePage = 2 << 20
	// MaxWarm is the size of the largest region that can stay warm.
	MaxWarm = 4 << 20

	warmBudget = 8 << 20
)

// A Region is a range of memory, aligned to at least 64 bytes. Only the part
// that has been committed may be touched.
type Region struct {
	Bytes []byte
	Zero  bool // every byte was zero when it was taken

	committed int  // matters only if CommitsLate
	smallTo   int  // no huge pages are wanted before this offset
	patchy    bool // nor in some places after it
}

var pool struct {
	sync.Mutex
	warm      []Region // oldest first
	warmBytes int
	cold      map[int][]Region // by size
	coldBytes int64
}

// Take returns a region of exactly size bytes, which must be a power of two
// from 64 KiB or a multiple of HugePage. With huge, one of at least HugePage
// bytes wants huge pages.
func Take(size int, huge bool) (Region, error) {
	huge = huge && size >= HugePage
	r, ok := takePooled(size, huge)
	if !ok {
		b, err := mapRegion(size)
		if err != nil {
			return Region{}, err
		}
		r = Region{Bytes: b, Zero: true, smallTo: size}
	}
	if huge && r.smallTo > 0 {
		r.UseHugePages(r.Bytes)
	}
	return r, nil
}

// takePooled keeps warm huge pages from a caller that would use little of them.
func takePooled(size int, huge bool) (Region, bool) {
	pool.Lock()
	defer pool.Unlock()
	for i := len(pool.warm) - 1; i >= 0; i-- {
		if r := &pool.warm[i]; len(r.Bytes) == size && r.HasHugePages() == huge {
			return takeWarm(i), true
		}
	}
	return takeCold(size)
}

// TakeAtLeast returns the smallest pooled region that holds size bytes. It is
// the last resort when there are no addresses left to map.
func TakeAtLeast(size int) (Region, bool) {
	best := 0
	consider := func(n int) {
		if n >= size && (best == 0 || n < best) {
			best = n
		}
	}
	pool.Lock()
	for _, r := range pool.warm {
		consider(len(r.Bytes))
	}
	for n, list := range pool.cold {
		if len(list) > 0 {
			consider(n)
		}
	}
	pool.Unlock()
	if r, ok := takePooled(best, false); ok {
		return r, true
	}
	return takePooled(best, true)
}

func takeWarm(i int) Region {
	r := pool.warm[i]
	pool.warm = slices.Delete(pool.warm, i, i+1)
	pool.warmBytes -= len(r.Bytes)
	return r
}

func takeCold(size int) (Region, bool) {
	list := pool.cold[size]
	if len(list) == 0 {
		return Region{}, false
	}
	pool.cold[size] = list[:len(list)-1]
	pool.coldBytes -= int64(size)
	return list[len(list)-1], true
}

// PutWarm pools a region. A small one keeps its pages until newer ones push it
// out, unless it has both sizes of page and so suits nobody.
func PutWarm(r Region) {
	if len(r.Bytes) > MaxWarm || r.HasHugePages() && (r.smallTo > 0 || r.patchy) {
		PutCold(r)
		return
	}
	r.Zero = false
	var evicted []Region
	pool.Lock()
	pool.warm = append(pool.warm, r)
	pool.warmBytes += len(r.Bytes)
	for pool.warmBytes > warmBudget {
		evicted = append(evicted, takeWarm(0))
	}
	pool.Unlock()
	for _, old := range evicted {
		PutCold(old)
	}
}

// PutCold gives a region's pages back and pools its addresses.
func PutCold(r Region) {
	if !Mapped {
		return
	}
	if r.HasHugePages() {
		r.UseSmallPages()
	}
	// QEMU reports success for pages that it has kept. It keeps all or none, so one byte tells.
	if used := r.Committed(); len(used) > 0 {
		used[0] = 1
		r.Zero = giveBack(used) && used[0] == 0
	}
	pool.Lock()
	defer pool.Unlock()
	if pool.cold == nil {
		pool.cold = make(map[int][]Region)
	}
	pool.cold[len(r.Bytes)] = append(pool.cold[len(r.Bytes)], r)
	pool.coldBytes += int64(len(r.Bytes))
}

// Commit makes the first n bytes usable, for good.
func (r *Region) Commit(n int) error {
	if !CommitsLate || n <= r.committed {
		return nil
	}
	const step = 64 << 10 // divides the size of every region
	n = roundUp(n, step)
	err := commit(r.Bytes[r.committed:n])
	if err == nil {
		r.committed = n
	}
	return err
}

// Committed returns the part of the region that may be touched.
func (r *Region) Committed() []byte {
	if CommitsLate {
		return r.Bytes[:r.committed]
	}
	return r.Bytes
}

// Offset returns where part, a slice of r.Bytes, starts.
func (r *Region) Offset(part []byte) int { return int(uintptr(base(part)) - uintptr(base(r.Bytes))) }

// HasHugePages reports whether any of the region may be in huge pages.
func (r *Region) HasHugePages() bool { return r.smallTo < len(r.Bytes) }

// InSmallPages reports whether part is sure to be in small pages.
func (r *Region) InSmallPages(part []byte) bool { return r.Offset(part)+len(part) <= r.smallTo }

// UseHugePages asks for the huge pages that lie wholly within part.
func (r *Region) UseHugePages(part []byte) {
	start, end := roundUp(r.Offset(part), HugePage), (r.Offset(part)+len(part))&^(HugePage-1)
	if start >= end || start >= r.smallTo && !r.patchy {
		return
	}
	advise(r.Bytes[start:end], true)
	r.smallTo, r.patchy = min(r.smallTo, start), end < len(r.Bytes) || r.patchy && start > r.smallTo
}

// UseSmallPages asks for no more huge pages. Those that the region has stay.
func (r *Region) UseSmallPages() {
	advise(r.Bytes, false)
	r.smallTo, r.patchy = len(r.Bytes), false
}

// Discard gives back the whole pages within part. They stay usable, with
// unspecified contents, and take no memory until they are touched.
func (r *Region) Discard(part []byte) {
	page := os.Getpagesize()
	start := r.Offset(part) + padding(part, page)
	n := (min(r.Offset(part)+len(part), len(r.Committed())) - start) &^ (page - 1)
	if n <= 0 {
		return
	}
	if !r.InSmallPages(part) {
		advise(r.Bytes[start&^(HugePage-1):roundUp(start+n, HugePage)], false)
		r.patchy = true
	}
	giveBack(r.Bytes[start : start+n])
}

// touched is no more than the bytes of all regions that have pages.
var touched atomic.Int64

func giveBack(b []byte) (zero bool) {
	touched.Add(-int64(len(b)))
	return dropPages(b)
}

func roundUp(n, pow2 int) int { return (n + pow2 - 1) &^ (pow2 - 1) }

// padding returns the distance from the start of b to a multiple of align.
func padding(b []byte, align int) int {
	return int(-uintptr(base(b)) & uintptr(align-1))
}

func base(b []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(b)) }

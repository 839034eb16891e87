package entity

import "slices"

// FreeList steps through the handles that an index will hand out again.
type FreeList struct {
	index *Index
	at    uint32
	Left  int
}

// FreeList returns the start of the free list.
func (x *Index) FreeList() FreeList {
	return FreeList{x, x.FreeHead, x.Used() - 1 - x.Live - x.Retired}
}

// Next returns the next handle. One must be Left.
func (f *FreeList) Next() (h Handle) {
	h, f.at = f.index.FreeRecord(f.at)
	f.Left--
	return h
}

// Keep skips all but the last n.
func (f *FreeList) Keep(n int) {
	for f.Left > n {
		f.Next()
	}
}

// Upcoming returns the handles of the next n spawns, in buffer if they fit.
func (x *Index) Upcoming(buffer []Handle, n int) []Handle {
	handles, i := slices.Grow(buffer[:0], n)[:n], 0
	for free := x.FreeList(); free.Left > 0 && i < n; i++ {
		handles[i] = free.Next()
	}
	Count(handles[i:], x.Fresh)
	return handles
}

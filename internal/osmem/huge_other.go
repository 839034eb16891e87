//go:build !linux || race

package osmem

// HugePageSize returns how much memory one touch can make resident in a region
// that wants huge pages. Here they are only pretended, so arenas act as on Linux.
func HugePageSize() int64 { return HugePage }

func advise(b []byte, huge bool) {}

package simd

import "unsafe"

// at is element i of the slice that starts at p, without the bounds check that
// would cost as much as a kernel's arithmetic. The caller has made sure it exists.
func at[T any](p *T, i int) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(p), uintptr(i)*unsafe.Sizeof(*p)))
}

// four is s[i:i+4] for unrolled loops, on the same terms as at.
func four[L any](s []L, i int) *[4]L { return (*[4]L)(unsafe.Pointer(at(unsafe.SliceData(s), i))) }

// The Go kernels with a value per axis make one pass per axis, to keep that
// value in a register. They do so over one tile at a time, to stay in cache.
// A tile is a whole number of rows of 1 to 4 lanes, and of Sum's partial sums.
const tileLanes = 48 * 32

// byAxis calls pass for each axis of each tile of the lanes from done to end.
// The pass covers lanes from, from+axes, and so on below to. It is kept out of
// line so that each pass has the registers to itself.
//
//go:noinline
func byAxis(done, end, axes int, pass func(axis int, from, to, stride uint)) {
	for ; done < end; done += tileLanes {
		for axis := range axes {
			pass(axis, uint(done+axis), uint(min(end, done+tileLanes)), uint(axes))
		}
	}
}

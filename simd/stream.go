package simd

import (
	"github.com/basalt/basalt/asm"
	"github.com/basalt/basalt/layout"
)

// Stream copies src to dst past the cache, so that dst is not read before it is
// overwritten. That speeds up a pass that only writes far more memory than the caches
// hold: build each chunk's values in a small buffer, and stream them to the column.
// For less memory, copy is faster. The lanes may also be 32-bit integers.
func Stream[D, S any](dst []D, src []S) {
	if paired("Stream", dst, src) == layout.NoLane {
		refuseType("Stream", "float32, float64 or 32-bit integer lanes", layout.Of[D]())
	}
	to, from, done := out[uint32](dst), in[uint32](src), 0
	if extentOf(to).start%32 == 0 { // as a column is, from row 0
		done = asm.StreamCopy(first(to), first(from), len(to))
	}
	copy(to[done:], from[done:])
}

package digest

import (
	"slices"
	"unsafe"

	"github.com/basalt/basalt/internal/columns"
	"github.com/basalt/basalt/internal/schema"
)

// infinity32 is below the magnitude of every float32 NaN, and of the high half of every float64 one.
const infinity32 = 0x7f800000

// lacksNaNs reports whether gapless values are sure to hold no NaN. For speed it takes every word
// for a float, and an integer that looks like a NaN only costs the slower way.
func lacksNaNs(t *schema.Type, values []byte) bool {
	has := func(kind schema.SpanKind) bool {
		return slices.ContainsFunc(t.Spans, func(s schema.Span) bool { return s.Kind == kind })
	}
	// A type with floats is aligned for them, and a whole number of 32-bit words long. The high half
	// of a float64 tells a NaN, but a low half looks like one now and then.
	words := func() []uint32 { return unsafe.Slice((*uint32)(unsafe.Pointer(&values[0])), len(values)/4) }
	switch {
	case has(schema.Float32s):
		return columns.GreatestMagnitude(words()) <= infinity32
	case len(t.Spans) == 1 && has(schema.Float64s) && unsafe.Sizeof(uintptr(0)) == 8:
		return !columns.AnyNaN64(unsafe.Slice((*float64)(unsafe.Pointer(&values[0])), len(values)/8))
	case has(schema.Float64s):
		return columns.GreatestMagnitude(words()) < 0x7ff00000
	}
	return true
}

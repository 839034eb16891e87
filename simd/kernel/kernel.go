// Package kernel is what the files that simdgen writes call at run time.
// Your own code has no use for it.
package kernel

import (
	"unsafe"

	"github.com/basalt/basalt/internal/isa"
	"github.com/basalt/basalt/internal/race"
)

// Lanes returns how many rows one step of a kernel takes on the path in use:
// 4 for NEON, 8 for AVX2, 16 for AVX-512, and 0 for Go.
func Lanes() int { return isa.Lanes() }

// Span is a slice of any type.
type Span struct {
	// Generated assembly relies on the order and size of these fields.
	start      unsafe.Pointer
	rows, size int
}

// Slice returns the Span of s.
func Slice[T any](s []T) Span {
	return Span{unsafe.Pointer(unsafe.SliceData(s)), len(s), int(unsafe.Sizeof(s[0]))}
}

// One returns the Span whose only row is *p.
func One[T any](p *T) Span { return Span{unsafe.Pointer(p), 1, int(unsafe.Sizeof(*p))} }

// Len returns the number of rows.
func (s Span) Len() int { return s.rows }

// Overlaps reports whether s and t may share memory.
func (s Span) Overlaps(t Span) bool {
	distance := uintptr(s.start) - uintptr(t.start)
	return distance < uintptr(t.rows*t.size) || -distance < uintptr(s.rows*s.size)
}

// Straddles reports whether s and t overlap, and start at different places.
func (s Span) Straddles(t Span) bool { return s.start != t.start && s.Overlaps(t) }

// Read tells the race detector that assembly has read those of the rows that exist.
func (s Span) Read(from, to int) {
	if race.Enabled {
		race.ReadRange(s.bytes(from, to))
	}
}

// Wrote is [Span.Read] for writing.
func (s Span) Wrote(from, to int) {
	if race.Enabled {
		race.WriteRange(s.bytes(from, to))
	}
}

func (s Span) bytes(from, to int) (unsafe.Pointer, int) {
	if from, to = max(from, 0), min(to, s.rows); from < to {
		return unsafe.Add(s.start, from*s.size), (to - from) * s.size
	}
	return s.start, 0
}

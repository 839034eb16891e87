package schema

import (
	"encoding/binary"
	"slices"
	"unsafe"
)

// SpanKind says how a span is packed.
type SpanKind uint8

// The kinds up to Float64s are packed as they lie in memory.
const (
	Bytes SpanKind = iota
	Float32s
	Float64s
	NarrowInts  // 32-bit ints, packed as 64 bits
	NarrowUints // likewise uints and uintptrs
	Blank       // Refs, packed as zeros: only their contents mean anything
)

// Span is a stretch of like leaves with no padding between them.
type Span struct {
	Kind         SpanKind
	Offset, Size int // in memory
	Packed       int // offset in the packed form
}

var le = binary.LittleEndian

// Pack appends the packed form of the n PointerFree values at p: their leaves in
// declaration order, little-endian, without padding.
func (t *Type) Pack(dst []byte, p unsafe.Pointer, n int) []byte {
	if t.Gapless {
		return append(dst, t.Memory(p, n)...)
	}
	return t.PackApart(dst, p, n, t.Width)
}

// PackApart is Pack with zeros after each value, up to stride bytes.
func (t *Type) PackApart(dst []byte, p unsafe.Pointer, n, stride int) []byte {
	src, start := t.Memory(p, n), len(dst)
	if dst = slices.Grow(dst, n*stride)[:start+n*stride]; stride > t.Width || len(t.Refs) > 0 {
		clear(dst[start:])
	}
	for _, s := range t.Spans {
		for row := 0; row < n && s.Kind != Blank; row++ {
			s.pack(dst[start+row*stride+s.Packed:], src[row*t.Size+s.Offset:][:s.Size])
		}
	}
	return dst
}

func (s Span) pack(dst, src []byte) {
	switch s.Kind {
	case NarrowInts:
		for i := 0; i < len(src); i += 4 {
			le.PutUint64(dst[2*i:], uint64(int32(le.Uint32(src[i:]))))
		}
	case NarrowUints:
		for i := 0; i < len(src); i += 4 {
			le.PutUint64(dst[2*i:], uint64(le.Uint32(src[i:])))
		}
	default:
		copy(dst, src)
	}
}

// FoldNaNs replaces every NaN in packed values with one and the same NaN.
func (t *Type) FoldNaNs(packed []byte) {
	if len(t.Spans) == 1 {
		foldNaNs(t.Spans[0].Kind, packed)
		return
	}
	t.FoldNaNsApart(packed, t.Width)
}

// FoldNaNsApart is FoldNaNs for what PackApart gives.
func (t *Type) FoldNaNsApart(packed []byte, stride int) {
	for _, s := range t.Spans {
		if s.Kind == Float32s || s.Kind == Float64s {
			for at := s.Packed; at < len(packed); at += stride {
				foldNaNs(s.Kind, packed[at:at+s.Size])
			}
		}
	}
}

func foldNaNs(kind SpanKind, b []byte) {
	switch kind {
	case Float32s:
		for ; len(b) >= 4; b = b[4:] {
			if isNaN32(b) {
				le.PutUint32(b, 0x7fc<<20)
			}
		}
	case Float64s:
		for ; len(b) >= 8; b = b[8:] {
			if isNaN64(b) {
				le.PutUint64(b, 0x7ff8<<48)
			}
		}
	}
}

// NaNAround returns the bounds of the NaN that a byte of packed values is part of, or
// else those of the byte.
func (t *Type) NaNAround(packed []byte, at int) (start, end int) {
	within := at % t.Width
	i, found := slices.BinarySearchFunc(t.Spans, within, func(s Span, offset int) int { return s.Packed - offset })
	if !found {
		i--
	}
	switch s := t.Spans[i]; s.Kind {
	case Float32s:
		if start = at - (within-s.Packed)%4; isNaN32(packed[start:]) {
			return start, start + 4
		}
	case Float64s:
		if start = at - (within-s.Packed)%8; isNaN64(packed[start:]) {
			return start, start + 8
		}
	}
	return at, at + 1
}

func isNaN32(b []byte) bool { return le.Uint32(b)<<1 > 0xff<<24 }
func isNaN64(b []byte) bool { return le.Uint64(b)<<1 > 0x7ff<<53 }

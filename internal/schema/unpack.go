package schema

// Unpack undoes Pack: it fills memory with the values in packed, and zeroes their
// padding and Refs. If an int does not fit this platform, ok is false and bad is
// its offset in one packed value.
func (t *Type) Unpack(memory, packed []byte) (bad int, ok bool) {
	if t.Gapless {
		copy(memory, packed)
		return 0, true
	}
	clear(memory)
	for _, s := range t.Spans {
		for row := 0; s.Kind != Blank && row*t.Width < len(packed); row++ {
			if at, ok := s.unpack(memory[row*t.Size+s.Offset:][:s.Size], packed[row*t.Width+s.Packed:]); !ok {
				return s.Packed + at, false
			}
		}
	}
	return 0, true
}

func (s Span) unpack(dst, src []byte) (bad int, ok bool) {
	if s.Kind <= Float64s {
		copy(dst, src)
		return 0, true
	}
	for i := 0; i < len(dst); i += 4 {
		wide := le.Uint64(src[2*i:])
		if s.Kind == NarrowInts && wide != uint64(int32(wide)) || s.Kind == NarrowUints && wide>>32 != 0 {
			return 2 * i, false
		}
		le.PutUint32(dst[i:], uint32(wide))
	}
	return 0, true
}

package schema_test

import (
	"bytes"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/internal/schema"
)

func TestPackedFormIsTheSameOnEveryPlatform(t *testing.T) {
	type value struct {
		A uint8
		B [2]int
		_ int16
		C uint
		D [2][1]uint16
	}
	v := value{A: 1, B: [2]int{-2, 3}, C: 1 << 31, D: [2][1]uint16{{4}, {5}}}
	require.Equal(t, []byte{
		1,
		0xfe, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 3, 0, 0, 0, 0, 0, 0, 0,
		0, 0, 0, 0x80, 0, 0, 0, 0,
		4, 0, 5, 0,
	}, schema.Of[value, uint64]().Pack(nil, unsafe.Pointer(&v), 1))
}

// Two 32-bit fields stand in for an int and a uint of a 32-bit platform.
func TestNarrowWordsAreWidenedBySign(t *testing.T) {
	narrow := *schema.Of[[2]int32, uint64]()
	narrow.Gapless, narrow.Width = false, 16
	narrow.Spans = []schema.Span{{Kind: schema.NarrowInts, Size: 4}, {Kind: schema.NarrowUints, Offset: 4, Size: 4, Packed: 8}}
	require.Equal(t, append(bytes.Repeat([]byte{0xff}, 12), 0, 0, 0, 0), narrow.Pack(nil, unsafe.Pointer(&[2]int32{-1, -1}), 1))
}

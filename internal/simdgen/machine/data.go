package machine

import (
	"encoding/binary"
	"fmt"
	"strings"
)

// The symbols of an assembly file's data.
const (
	Constants = "constants<>"
	Zeros     = "zeros<>"
)

// Data is the read-only data of one assembly file.
type Data struct {
	bytes   []byte
	offsets map[string]int
	zeros   int
}

// Add returns the offset in Constants of some words, whose count is a power of two.
func (d *Data) Add(words ...uint32) int {
	var bytes []byte
	for _, word := range words {
		bytes = binary.LittleEndian.AppendUint32(bytes, word)
	}
	if offset, ok := d.offsets[string(bytes)]; ok {
		return offset
	}
	if d.offsets == nil {
		d.offsets = map[string]int{}
	}
	d.pad(min(len(bytes), 32))
	d.offsets[string(bytes)], d.bytes = len(d.bytes), append(d.bytes, bytes...)
	return d.offsets[string(bytes)]
}

func (d *Data) pad(multiple int) {
	d.bytes = append(d.bytes, make([]byte, -len(d.bytes)&(multiple-1))...)
}

// NeedZeros makes Zeros at least so long.
func (d *Data) NeedZeros(bytes int) { d.zeros = max(d.zeros, bytes) }

func (d *Data) String() string {
	var text strings.Builder
	d.pad(8)
	for i := 0; i < len(d.bytes); i += 8 {
		if word := binary.LittleEndian.Uint64(d.bytes[i:]); word != 0 {
			fmt.Fprintf(&text, "DATA %s+%d(SB)/8, $0x%016x\n", Constants, i, word)
		}
	}
	if len(d.bytes) > 0 {
		fmt.Fprintf(&text, "GLOBL %s(SB), RODATA|NOPTR, $%d\n", Constants, len(d.bytes))
	}
	if d.zeros > 0 {
		fmt.Fprintf(&text, "GLOBL %s(SB), NOPTR, $%d\n", Zeros, d.zeros)
	}
	return text.String()
}

package leaves

import (
	"encoding/binary"
	"unsafe"

	"github.com/basalt/basalt/ecs"
)

// The packed form of some leaves is each in turn. A fixed one is Width bytes, little-endian. A
// variable one is the number of its items as a varint, and then their leaves.

// Rename gives the handle that stands for another.
type Rename func(ecs.Entity) ecs.Entity

// Pack appends the packed form of some leaves of a value.
func Pack(dst []byte, w *ecs.World, some []Leaf, value unsafe.Pointer, rename Rename) []byte {
	for i := range some {
		l := &some[i]
		if l.Fixed() {
			bits := l.Load(value)
			if l.Kind == Entity {
				bits = uint64(rename(ecs.Entity(bits)))
			}
			dst = binary.LittleEndian.AppendUint64(dst, bits)[:len(dst)+l.Width]
			continue
		}
		content := l.Content(w, value)
		if dst = binary.AppendUvarint(dst, uint64(len(content)/l.Item.Size)); l.Item.gapless {
			dst = append(dst, content...)
			continue
		}
		for at := 0; at < len(content); at += l.Item.Size {
			dst = Pack(dst, w, l.Item.Fixed, unsafe.Pointer(&content[at]), rename)
		}
	}
	return dst
}

func (l *Leaf) unpack(data []byte) uint64 {
	var word [8]byte
	copy(word[:], data[:l.Width])
	return l.extend(binary.LittleEndian.Uint64(word[:]), l.Width)
}

// Check reports whether data starts with a packed form that Unpack can take, and returns the rest.
// It shows each Entity to visit, unless that is nil.
func Check(data []byte, some []Leaf, visit func(ecs.Entity)) (rest []byte, ok bool) {
	for i := range some {
		l := &some[i]
		if l.Fixed() {
			if len(data) < l.Width || !l.Holds(l.unpack(data)) {
				return nil, false
			}
			if l.Kind == Entity && visit != nil {
				visit(ecs.Entity(l.unpack(data)))
			}
			data = data[l.Width:]
			continue
		}
		items, n := binary.Uvarint(data)
		if n <= 0 || items > uint64((len(data)-n)/l.Item.Width) {
			return nil, false
		}
		if data = data[n:]; l.Item.gapless {
			data = data[int(items)*l.Item.Width:]
			continue
		}
		for range items {
			if data, ok = Check(data, l.Item.Fixed, visit); !ok {
				return nil, false
			}
		}
	}
	return data, true
}

// Unpack undoes Pack for data that passed Check, and returns the rest. Each Text and List is new, for
// a value that is about to be stored.
func Unpack(data []byte, w *ecs.World, some []Leaf, value unsafe.Pointer, rename Rename) (rest []byte) {
	for i := range some {
		l := &some[i]
		if l.Fixed() {
			bits := l.unpack(data)
			if l.Kind == Entity {
				bits = uint64(rename(ecs.Entity(bits)))
			}
			l.Store(value, bits)
			data = data[l.Width:]
			continue
		}
		items, n := binary.Uvarint(data)
		size := int(items) * l.Item.Size
		if data = data[n:]; l.Item.gapless {
			l.setContent(w, value, data[:size])
			data = data[size:]
			continue
		}
		aligned := unsafe.Pointer(unsafe.SliceData(make([]uint64, size/8+1)))
		for at := 0; at < size; at += l.Item.Size {
			data = Unpack(data, w, l.Item.Fixed, unsafe.Add(aligned, at), rename)
		}
		l.setContent(w, value, unsafe.Slice((*byte)(aligned), size))
	}
	return data
}

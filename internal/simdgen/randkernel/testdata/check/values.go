package check

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
)

// layout lists the scalars in a type.
type layout struct {
	size   int
	leaves []leaf
}

type leaf struct {
	path         string
	kind         reflect.Kind
	offset, size int
}

var layouts = map[reflect.Type]*layout{}

func layoutOf(t reflect.Type) *layout {
	if layouts[t] == nil {
		layouts[t] = &layout{size: int(t.Size())}
		layouts[t].add(t, "", 0)
	}
	return layouts[t]
}

func (l *layout) add(t reflect.Type, path string, offset int) {
	switch t.Kind() {
	case reflect.Struct:
		for f := range t.Fields() {
			l.add(f.Type, path+"."+f.Name, offset+int(f.Offset))
		}
	case reflect.Array:
		for i := range t.Len() {
			l.add(t.Elem(), fmt.Sprintf("%s[%d]", path, i), offset+i*int(t.Elem().Size()))
		}
	default:
		l.leaves = append(l.leaves, leaf{path, t.Kind(), offset, int(t.Size())})
	}
}

func (f leaf) load(row []byte) uint64 {
	var word [8]byte
	copy(word[:], row[f.offset:][:f.size])
	return binary.LittleEndian.Uint64(word[:])
}

func (f leaf) store(row []byte, bits uint64) {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], bits)
	copy(row[f.offset:][:f.size], word[:])
}

// mood is a mix of values.
type mood int

const (
	tame       mood = iota // from 1 to 4, which few operations panic on
	nearlyTame             // with a rare other value
	small                  // of either sign, and often equal
	mixed
	special
	wild // any bits
	moods
)

func (m mood) String() string {
	return [...]string{"tame", "nearly tame", "small", "mixed", "special", "wild"}[m]
}

type source struct {
	*rand.Rand
	mood mood
}

func (s source) noise(memory []byte) {
	for ; len(memory) >= 8; memory = memory[8:] {
		binary.LittleEndian.PutUint64(memory, s.Uint64())
	}
}

// fill sets the scalars in rows of the given layout. Some rows repeat the one before,
// so that all lanes can take the same branch.
func (s source) fill(memory []byte, l *layout) {
	repeat := s.IntN(8) == 0
	for at := 0; at < len(memory); at += l.size {
		if repeat && at > 0 && s.IntN(20) > 0 {
			copy(memory[at:][:l.size], memory[at-l.size:])
			continue
		}
		for _, f := range l.leaves {
			f.store(memory[at:], s.scalar(f))
		}
	}
}

func (s source) scalar(f leaf) uint64 {
	m := s.mood
	if m == mixed || m == nearlyTame && s.IntN(60) == 0 || m >= special && s.IntN(6) == 0 {
		m = [...]mood{tame, small, small, special, wild}[s.IntN(5)]
	}
	switch {
	case f.kind == reflect.Bool:
		return s.Uint64() & 1
	case m == wild:
		return s.Uint64()
	case f.kind == reflect.Float32 && m == special:
		return s.edge(uint64(math.Float32bits(float32(s.float(m)))), 32, 23)
	case f.kind == reflect.Float64 && m == special:
		return s.edge(math.Float64bits(s.float(m)), 64, 52)
	case f.kind == reflect.Float32:
		return uint64(math.Float32bits(float32(s.float(m))))
	case f.kind == reflect.Float64:
		return math.Float64bits(s.float(m))
	case m == small:
		return uint64(s.IntN(12) - 3)
	case m == special:
		return s.integerEdge(8 * f.size)
	}
	return 1 + s.Uint64N(4)
}

func (s source) integerEdge(width int) uint64 {
	top, power, near := uint64(1)<<(width-1), uint64(1)<<s.IntN(width), uint64(s.IntN(3)-1)
	// The last two lie at or beside a tie when they are rounded to a float.
	edges := [...]uint64{
		0, 1, math.MaxUint64, math.MaxUint64, top, top, top - 1, top + 1, power + near, -power + near,
		8<<s.IntN(6) + near, power + power>>24 + near, top + top>>(24+29*s.IntN(2)) + near,
	}
	return edges[s.IntN(len(edges))]
}

var limits = [...]float64{0.5, 1, 1.5, 2.5, 127, 128, 129, 255, 256, 0x1p15, 0x1p16, 0x1p23, 0x1p24, 0x1p31, 0x1p32, 0x1p52, 0x1p53, 0x1p63, 0x1p64}

func (s source) float(m mood) float64 {
	switch {
	case m == special:
		return limits[s.IntN(len(limits))]
	case m == small && s.IntN(2) == 0:
		return float64(s.IntN(20)-6) / 2
	case m == small:
		return (s.Float64() - 0.375) * 16
	case s.IntN(4) == 0:
		return float64(1 + s.IntN(4))
	}
	return (s.Float64() + 0.125) * 4
}

// edge returns a float of either sign: a zero, subnormal, extreme, infinity or NaN, or one near limit.
func (s source) edge(limit uint64, width, fraction int) uint64 {
	least := uint64(1) << fraction
	infinity := uint64(1)<<(width-1) - least
	edges := [...]uint64{
		0, 0, 1, s.Uint64N(least), least - 1, least, infinity - 1, infinity, infinity | least>>1, infinity | 1,
		limit, limit, limit, limit - 1, limit + 1,
	}
	return edges[s.IntN(len(edges))] | s.Uint64()&1<<(width-1)
}

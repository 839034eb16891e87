package wire

import (
	"fmt"
	"math"
	"reflect"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/store"
)

// explain names the first difference between two packed values, each followed by its
// lists as lengths and items.
func explain(s *shape, x, y []byte) *store.Difference {
	at := commonPrefix(x, y)
	if at < s.width {
		leaf, path, start := s.leafAt(at)
		return &store.Difference{Path: path, Detail: leaf.format(x[start:]) + " against " + leaf.format(y[start:])}
	}
	for offset, next := 0, s.width; ; {
		list, path, _ := s.leafAt(offset)
		if offset += list.width; list.code != codeList {
			continue
		}
		m, n := int(le.Uint64(x[next:])), int(le.Uint64(y[next:]))
		if next += 8; m != n {
			return &store.Difference{Path: path, Detail: fmt.Sprintf("a length of %d against %d", m, n)}
		}
		if i := (at - next) / list.elem.width; i < n {
			next += i * list.elem.width
			found := explain(list.elem, x[next:], y[next:])
			found.Path = fmt.Sprintf("%s[%d]%s", path, i, found.Path)
			return found
		}
		next += n * list.elem.width
	}
}

// format prints the packed leaf at the start of p.
func (s *shape) format(p []byte) string {
	var padded [16]byte
	copy(padded[:], p[:s.width])
	low, high, spare := le.Uint64(padded[:]), le.Uint64(padded[8:]), 64-8*min(s.width, 8)
	var v any = low
	switch leaves[s.code].name {
	case "bool":
		v = low != 0
	case "int8", "int16", "int32", "int64", "int":
		v = int64(low) << spare >> spare
	case "float32":
		v = math.Float32frombits(uint32(low))
	case "float64":
		v = math.Float64frombits(low)
	case "complex64":
		v = complex(math.Float32frombits(uint32(low)), math.Float32frombits(uint32(low>>32)))
	case "complex128":
		v = complex(math.Float64frombits(low), math.Float64frombits(high))
	case "Entity":
		v = entity.Handle(low).Text()
	}
	return fmt.Sprint(v)
}

// managedField finds the first field of a struct with pointers that differs, by
// comparing values that hold nothing else.
func (d *differ) managedField(p pair, a, b unsafe.Pointer) string {
	for _, f := range p.a.Fields {
		only := func(from unsafe.Pointer) unsafe.Pointer {
			v := p.a.Alloc(1)
			// Both addresses are that field's in a value of the struct.
			reflect.NewAt(f.Type.Go, unsafe.Add(v, f.Offset)).Elem().Set(reflect.NewAt(f.Type.Go, unsafe.Add(from, f.Offset)).Elem())
			return v
		}
		if !d.equal(p, only(a), only(b), 1) {
			return "." + f.Name
		}
	}
	return ""
}

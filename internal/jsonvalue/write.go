package jsonvalue

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"unicode/utf8"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/jsontype"
	"github.com/basalt/basalt/internal/owned"
	"github.com/basalt/basalt/internal/schema"
	"github.com/basalt/basalt/layout"
)

// Append appends the value at p, on one line.
func (c Codec) Append(dst []byte, p unsafe.Pointer) ([]byte, error) {
	out, err := c.append(dst, c.Type.Type, p)
	if err != nil {
		return nil, fmt.Errorf("ecs: writing a %v as JSON: %w", c.Go, err)
	}
	return out, nil
}

// AppendString appends a JSON string.
func AppendString(dst []byte, s string) []byte {
	text, _ := json.Marshal(s) // a string cannot fail
	return append(dst, text...)
}

func (c Codec) append(dst []byte, t *layout.Type, p unsafe.Pointer) (_ []byte, err error) {
	switch v := valueAt(t, p); {
	case schema.BufferElem(t) != nil:
		return c.appendBuffer(dst, t, *(*schema.Ref)(p))
	case c.HoldsEntity(t.Go) && (v.Uint() == 0 || entity.Handle(v.Uint()) >= entity.Provisional):
		return append(dst, "null"...), nil
	case c.HoldsEntity(t.Go):
		return AppendString(dst, entity.Handle(v.Uint()).Text()), nil
	case delegated(t):
		return appendDelegated(dst, v)
	case v.Kind() == reflect.Struct:
		dst = append(dst, '{')
		for i, f := range fieldsOf(t) {
			dst = append(AppendString(separate(dst, i), f.key), ": "...)
			if dst, err = c.append(dst, f.Type, unsafe.Add(p, f.Offset)); err != nil {
				return nil, err
			}
		}
		return append(dst, '}'), nil
	case v.Kind() == reflect.Array:
		return c.appendItems(dst, t.Elem, p, t.Len)
	case v.Kind() == reflect.Bool:
		return strconv.AppendBool(dst, v.Bool()), nil
	case v.CanInt():
		return strconv.AppendInt(dst, v.Int(), 10), nil
	case v.CanUint():
		return strconv.AppendUint(dst, v.Uint(), 10), nil
	case v.CanFloat():
		return appendFloat(dst, v.Float(), 8*t.Size), nil
	default:
		dst = append(appendFloat(append(dst, '['), real(v.Complex()), 4*t.Size), ", "...)
		return append(appendFloat(dst, imag(v.Complex()), 4*t.Size), ']'), nil
	}
}

func appendDelegated(dst []byte, v reflect.Value) ([]byte, error) {
	if err := jsontype.Measure(v); err != nil {
		return nil, err
	}
	text, err := json.Marshal(v.Addr().Interface())
	return append(dst, text...), err
}

func separate(dst []byte, i int) []byte {
	if i > 0 {
		return append(dst, ", "...)
	}
	return dst
}

func appendFloat(dst []byte, x float64, bits int) []byte {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return AppendString(dst, strconv.FormatFloat(x, 'g', -1, bits))
	}
	return strconv.AppendFloat(dst, x, 'g', -1, bits)
}

func (c Codec) appendItems(dst []byte, elem *layout.Type, p unsafe.Pointer, n int) (_ []byte, err error) {
	dst = append(dst, '[')
	for i := range n {
		if dst, err = c.append(separate(dst, i), elem, unsafe.Add(p, i*elem.Size)); err != nil {
			return nil, err
		}
	}
	return append(dst, ']'), nil
}

// appendBuffer writes a Text that is not UTF-8 as its bytes.
func (c Codec) appendBuffer(dst []byte, t *layout.Type, ref schema.Ref) ([]byte, error) {
	content, elem := c.Heap.Bytes(ref), schema.BufferElem(t)
	if !c.Heap.Valid(ref) {
		return nil, owned.ErrStale
	}
	if isText(t) && utf8.Valid(content) {
		return AppendString(dst, string(content)), nil
	}
	return c.appendItems(dst, elem, unsafe.Pointer(unsafe.SliceData(content)), len(content)/elem.Size)
}

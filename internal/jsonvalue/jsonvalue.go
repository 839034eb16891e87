// Package jsonvalue reads and writes the values of a world as JSON.
//
// Package encoding/json cannot serve by itself: a value's unexported fields count too, a Text,
// List or Entity means nothing without its world, and NaN must survive. It still takes the
// parts that hold pointers, and types that have their own JSON or text methods.
package jsonvalue

import (
	"cmp"
	"reflect"
	"strconv"
	"strings"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/jsontype"
	"github.com/basalt/basalt/internal/owned"
	"github.com/basalt/basalt/internal/schema"
	"github.com/basalt/basalt/layout"
)

// Codec reads and writes values of one type.
type Codec struct {
	*schema.Type
	// Heap has the values' buffers.
	Heap *owned.Heap
	// Entity returns the one with a name.
	Entity func(name string) (entity.Handle, error)
}

// valueAt returns the value of a type at p, which can be set even in an unexported field.
func valueAt(t *layout.Type, p unsafe.Pointer) reflect.Value { return reflect.NewAt(t.Go, p).Elem() }

// delegated reports whether package encoding/json takes a type.
func delegated(t *layout.Type) bool {
	switch t.Go.Kind() {
	case reflect.String, reflect.Slice, reflect.Map, reflect.Pointer, reflect.Interface, reflect.Func, reflect.Chan, reflect.UnsafePointer:
		return true
	}
	return jsontype.HasOwn(t.Go)
}

// field is one that JSON has.
type field struct {
	layout.Field
	key string
}

// fieldsOf leaves out blank fields and those with the tag json:"-". A tag may give another key.
func fieldsOf(t *layout.Type) (fields []field) {
	for i, f := range t.Fields {
		tag := t.Go.Field(i).Tag.Get("json")
		if key, _, _ := strings.Cut(tag, ","); f.Name != "_" && tag != "-" {
			fields = append(fields, field{f, cmp.Or(key, f.Name)})
		}
	}
	return fields
}

// isText tells a Text from a List of bytes.
func isText(t *layout.Type) bool {
	return schema.BufferElem(t).Go.Kind() == reflect.Uint8 && !strings.HasPrefix(t.Go.Name(), "List[")
}

// ParseEntity undoes entity.Handle.Text.
func ParseEntity(text string) (entity.Handle, bool) {
	index, generation, _ := strings.Cut(text, "v")
	i, err := strconv.ParseUint(index, 10, 32)
	g, other := strconv.ParseUint(generation, 10, 31)
	return entity.Handle(g<<32 | i), err == nil && other == nil
}

package inspect

import (
	"bytes"
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
)

// lossy reports whether reading a value's JSON back may give another value. seen has the types behind
// pointers, which package encoding/json writes.
func lossy(t reflect.Type, behind bool, seen map[reflect.Type]bool) bool {
	if behind && seen[t] || hasOwnJSON(t) {
		return false
	}
	seen[t] = seen[t] || behind
	switch t.Kind() {
	case reflect.Interface:
		return true
	case reflect.Array, reflect.Pointer, reflect.Slice, reflect.Map:
		return lossy(t.Elem(), behind || t.Kind() != reflect.Array, seen)
	case reflect.Struct:
		for f := range t.Fields() {
			if f.Tag.Get("json") == "-" || behind && !f.IsExported() && !f.Anonymous || lossy(f.Type, behind, seen) {
				return true
			}
		}
	}
	return false
}

func hasOwnJSON(t reflect.Type) bool {
	has := reflect.PointerTo(t).Implements
	return has(reflect.TypeFor[json.Marshaler]()) && has(reflect.TypeFor[json.Unmarshaler]()) ||
		has(reflect.TypeFor[encoding.TextMarshaler]()) && has(reflect.TypeFor[encoding.TextUnmarshaler]())
}

// patch returns JSON that puts a literal in the place of old[start:end], and names as little else as it
// can, as a value may be more than its JSON. That place may be outside old, which is then to stay as it is.
func patch(t reflect.Type, old []byte, start, end int, literal []byte) ([]byte, error) {
	inside, whole := start >= 0 && end <= len(old), start == 0 && end == len(old) || hasOwnJSON(t)
	switch {
	case !whole && t.Kind() == reflect.Struct && old[0] == '{':
		for p := range partsOf(old) {
			for i := 0; p.start <= start && end <= p.end && i < t.NumField(); i++ {
				if key, _, _ := strings.Cut(t.Field(i).Tag.Get("json"), ","); cmp.Or(key, t.Field(i).Name) == p.name {
					name, _ := json.Marshal(p.name) // a string cannot fail
					text, err := patch(t.Field(i).Type, old[p.start:p.end], start-p.start, end-p.start, literal)
					return fmt.Appendf(nil, "{%s: %s}", name, text), err
				}
			}
		}
		return []byte("{}"), nil
	case !whole && t.Kind() == reflect.Array:
		var items [][]byte
		for p := range partsOf(old) {
			text, err := patch(t.Elem(), old[p.start:p.end], start-p.start, end-p.start, literal)
			if err != nil {
				return nil, err
			}
			items = append(items, text)
		}
		return fmt.Appendf(nil, "[%s]", bytes.Join(items, []byte(","))), nil
	case lossy(t, false, map[reflect.Type]bool{}):
		return nil, fmt.Errorf("a %v cannot be edited, as it holds more than is shown", t)
	case inside:
		return bytes.Join([][]byte{old[:start], literal, old[end:]}, nil), nil
	}
	return old, nil
}

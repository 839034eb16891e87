package inspect

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/basalt/basalt/internal/jsontype"
)

// patch returns JSON that puts a literal in the place of old[start:end], and names as little else as it
// can, as a value may be more than its JSON. That place may be outside old, which is then to stay as it is.
func patch(t reflect.Type, old []byte, start, end int, literal []byte) ([]byte, error) {
	inside, whole := start >= 0 && end <= len(old), start == 0 && end == len(old) || jsontype.HasOwn(t)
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
	case jsontype.Lossy(t):
		return nil, fmt.Errorf("a %v cannot be edited, as it holds more than is shown", t)
	case inside:
		return bytes.Join([][]byte{old[:start], literal, old[end:]}, nil), nil
	}
	return old, nil
}

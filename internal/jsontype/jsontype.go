// Package jsontype knows what package encoding/json makes of a type.
package jsontype

import (
	"cmp"
	"encoding"
	"encoding/json"
	"reflect"
	"strings"
)

var (
	marshaler, unmarshaler         = reflect.TypeFor[json.Marshaler](), reflect.TypeFor[json.Unmarshaler]()
	textMarshaler, textUnmarshaler = reflect.TypeFor[encoding.TextMarshaler](), reflect.TypeFor[encoding.TextUnmarshaler]()
)

// HasOwn reports whether a type has methods to write and read all of itself. Those that a struct may have
// from an embedded field would leave out its other fields, or fail on a nil pointer.
func HasOwn(t reflect.Type) bool {
	for i := 0; t.Kind() == reflect.Struct && i < t.NumField(); i++ {
		if f := t.Field(i); f.Anonymous && hasAny(f.Type) && (t.NumField() > 1 || f.Type.Kind() == reflect.Pointer) {
			return false
		}
	}
	has := reflect.PointerTo(t).Implements
	return has(marshaler) && has(unmarshaler) || has(textMarshaler) && has(textUnmarshaler)
}

// Parses reports whether a type has a method to read itself, with or without one to write.
func Parses(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(unmarshaler) || reflect.PointerTo(t).Implements(textUnmarshaler)
}

func writes(t reflect.Type) bool { return t.Implements(marshaler) || t.Implements(textMarshaler) }

func hasAny(t reflect.Type) bool { return writes(t) || writes(reflect.PointerTo(t)) || Parses(t) }

// Lossy reports whether reading a value's JSON back may give another value. In doubt it says so.
func Lossy(t reflect.Type) bool { return lossy(t, false, map[reflect.Type]bool{}) }

// lossy goes by Basalt's rules until it is behind a pointer, where those of package encoding/json hold.
func lossy(t reflect.Type, behind bool, seen map[reflect.Type]bool) bool {
	if behind && seen[t] || HasOwn(t) {
		return false
	}
	seen[t] = seen[t] || behind
	switch kind := t.Kind(); {
	case kind == reflect.Interface:
		return true
	case kind == reflect.Pointer:
		return lossy(t.Elem(), true, seen)
	case hasAny(t) && (behind || kind == reflect.Slice || kind == reflect.Map || kind == reflect.String):
		return true
	case kind == reflect.Array || kind == reflect.Slice || kind == reflect.Map:
		return lossy(t.Elem(), behind || kind != reflect.Array, seen) || kind == reflect.Map && lossy(t.Key(), true, seen)
	case kind == reflect.Struct:
		for f := range t.Fields() {
			if f.Tag.Get("json") == "-" || lossy(f.Type, behind, seen) {
				return true
			}
		}
		return behind && !hasKeyForEach(t, map[string]bool{})
	}
	return false
}

// hasKeyForEach reports whether every field, those of embedded structs too, has a key of its own.
func hasKeyForEach(t reflect.Type, taken map[string]bool) bool {
	for f := range t.Fields() {
		key, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		if f.Anonymous && key == "" && f.Type.Kind() == reflect.Struct {
			if hasAny(f.Type) || !hasKeyForEach(f.Type, taken) {
				return false
			}
		} else if key = cmp.Or(key, f.Name); !f.IsExported() || taken[key] || f.Anonymous && f.Type.Kind() == reflect.Pointer {
			return false
		} else {
			taken[key] = true
		}
	}
	return true
}

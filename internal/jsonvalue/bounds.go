package jsonvalue

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
)

// Package encoding/json would overflow the stack on a long chain, and it writes a family tree out
// twice for each generation. So a value that holds others of its own type is measured first.
const maxChain, maxRepeats = 1000, 100_000

// gauge follows the references that package encoding/json would.
type gauge struct {
	within         map[reflect.Type]int
	depth, repeats int
}

func (g *gauge) measure(v reflect.Value) error {
	if holdsNoReference(v.Type()) {
		return nil
	}
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			if f := v.Type().Field(i); f.Tag.Get("json") != "-" && (f.IsExported() || f.Anonymous) {
				if err := g.measure(v.Field(i)); err != nil {
					return err
				}
			}
		}
	case reflect.Array:
		return g.contents(v)
	case reflect.Pointer, reflect.Interface, reflect.Slice, reflect.Map:
		if !v.IsNil() {
			return g.follow(v)
		}
	}
	return nil
}

func holdsNoReference(t reflect.Type) bool {
	writesItself := func(t reflect.Type) bool {
		return t.Implements(reflect.TypeFor[json.Marshaler]()) || t.Implements(reflect.TypeFor[encoding.TextMarshaler]())
	}
	return t.Kind() <= reflect.Complex128 || t.Kind() == reflect.String || writesItself(t) || writesItself(reflect.PointerTo(t))
}

func (g *gauge) follow(v reflect.Value) error {
	if g.within[v.Type()] > 0 {
		g.repeats++
	}
	if g.depth == maxChain {
		return fmt.Errorf("it has a cycle, or a chain of more than %d pointers", maxChain)
	} else if g.repeats > maxRepeats {
		return fmt.Errorf("it has more than %d values inside others of their own type", maxRepeats)
	}
	g.depth++
	g.within[v.Type()]++
	err := g.contents(v)
	g.within[v.Type()]--
	g.depth--
	return err
}

func (g *gauge) contents(v reflect.Value) (err error) {
	switch kind := v.Kind(); {
	case kind == reflect.Pointer || kind == reflect.Interface:
		return g.measure(v.Elem())
	case holdsNoReference(v.Type().Elem()):
	case kind == reflect.Map:
		for items := v.MapRange(); err == nil && items.Next(); {
			err = g.measure(items.Value())
		}
	default:
		for i := 0; err == nil && i < v.Len(); i++ {
			err = g.measure(v.Index(i))
		}
	}
	return err
}

// appendDelegated appends what package encoding/json makes of a value.
func appendDelegated(dst []byte, v reflect.Value) ([]byte, error) {
	if err := (&gauge{within: map[reflect.Type]int{}}).measure(v); err != nil {
		return nil, err
	}
	text, err := json.Marshal(v.Addr().Interface())
	return append(dst, text...), err
}

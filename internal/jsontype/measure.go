package jsontype

import (
	"errors"
	"fmt"
	"reflect"
	"sync"
)

// Package encoding/json would overflow the stack on a long chain, goes round a cycle many times, and
// writes a family tree out twice for each generation.
const maxChain, maxRepeats = 1000, 100_000

// Measure fails for a value that package encoding/json should not be given.
func Measure(v reflect.Value) error {
	if bounded(v.Type()) {
		return nil
	}
	return (&gauge{within: map[reflect.Type]int{}, path: map[reference]bool{}}).measure(v)
}

var knownBounded sync.Map

// bounded reports whether nothing that a type leads to can hold itself, or is an interface.
func bounded(t reflect.Type) bool {
	known, ok := knownBounded.Load(t)
	if !ok {
		known = boundedWithin(t, map[reflect.Type]bool{})
		knownBounded.Store(t, known)
	}
	return known.(bool)
}

// boundedWithin marks a type false while it is being looked into.
func boundedWithin(t reflect.Type, seen map[reflect.Type]bool) bool {
	if known, ok := seen[t]; ok {
		return known
	}
	seen[t] = false
	ok := t.Kind() != reflect.Interface
	switch t.Kind() {
	case reflect.Array, reflect.Pointer, reflect.Slice, reflect.Map:
		ok = boundedWithin(t.Elem(), seen)
	case reflect.Struct:
		for f := range t.Fields() {
			ok = ok && (!written(f) || boundedWithin(f.Type, seen))
		}
	}
	seen[t] = ok
	return ok
}

func written(f reflect.StructField) bool {
	return f.Tag.Get("json") != "-" && (f.IsExported() || f.Anonymous)
}

// gauge follows the references that package encoding/json would.
type gauge struct {
	path    map[reference]bool
	within  map[reflect.Type]int
	repeats int
}

type reference struct {
	of     reflect.Type
	to     uintptr
	length int
}

func (g *gauge) measure(v reflect.Value) error {
	if t := v.Type(); bounded(t) || t.Kind() != reflect.Interface && (writes(t) || v.CanAddr() && writes(reflect.PointerTo(t))) {
		return nil
	}
	return g.enter(v)
}

// enter is measure for a value whose own methods are not called.
func (g *gauge) enter(v reflect.Value) (err error) {
	switch v.Kind() {
	case reflect.Struct:
		for i := 0; err == nil && i < v.NumField(); i++ {
			if f := v.Type().Field(i); f.Anonymous && written(f) && v.Field(i).Kind() != reflect.Interface {
				err = g.enter(v.Field(i)) // its fields are written as the struct's own
			} else if written(f) {
				err = g.measure(v.Field(i))
			}
		}
	case reflect.Array:
		return g.items(v)
	case reflect.Interface, reflect.Pointer, reflect.Slice, reflect.Map:
		if !v.IsNil() {
			return g.follow(v)
		}
	}
	return err
}

func (g *gauge) follow(v reflect.Value) (err error) {
	r := reference{of: v.Type()}
	switch v.Kind() {
	case reflect.Interface: // has no address to meet again
		r.length = len(g.path)
	case reflect.Slice:
		r.to, r.length = v.Pointer(), v.Len()
	default:
		r.to = v.Pointer()
	}
	if g.within[r.of] > 0 {
		g.repeats++
	}
	switch {
	case g.path[r]:
		return errors.New("it has a cycle")
	case len(g.path) == maxChain:
		return fmt.Errorf("it has a chain of more than %d pointers", maxChain)
	case g.repeats > maxRepeats:
		return fmt.Errorf("it has more than %d values inside others of their own type", maxRepeats)
	}
	g.path[r] = true
	g.within[r.of]++
	switch v.Kind() {
	case reflect.Interface:
		err = g.measure(v.Elem())
	case reflect.Pointer:
		err = g.enter(v.Elem())
	case reflect.Map:
		for items := v.MapRange(); err == nil && items.Next(); {
			err = g.measure(items.Value())
		}
	default:
		err = g.items(v)
	}
	g.within[r.of]--
	delete(g.path, r)
	return err
}

func (g *gauge) items(v reflect.Value) (err error) {
	for i := 0; err == nil && i < v.Len(); i++ {
		err = g.measure(v.Index(i))
	}
	return err
}

package record

import (
	"errors"
	"fmt"
	"math/bits"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/leaves"
	"github.com/basalt/basalt/layout"
)

// Column is something to record. Each number, bool, string, [ecs.Text] and [ecs.Entity] in its type
// becomes a column of the file, named by its path, as in "Body.Legs[2].Length".
type Column struct {
	name     string
	layout   *layout.Type
	only     []string
	perRow   bool // it has a value for each entity
	optional bool
	// fill adds the values of some rows of a chunk, or of n rows if there is no chunk.
	fill func(b *boundColumn, c ecs.Chunk, rows []int32) error
	// begin is called once in each recorded step.
	begin func(b *boundColumn)
}

// Value records what a function returns, such as a count or [ecs.Resource.Value]. In a table of entities,
// all rows of a step have the same. The name may be empty if T is a struct.
func Value[T any](name string, value func() T) Column {
	return Column{name: name, layout: layout.Of[T](),
		begin: func(b *boundColumn) { v := value(); b.current = unsafe.Pointer(&v) },
		fill: func(b *boundColumn, _ ecs.Chunk, rows []int32) error {
			b.add(b.current, 0, rows)
			return nil
		}}
}

// Component records a component that all the entities have, under the name of its type.
func Component[T any](of ecs.Component[T]) Column {
	l := layout.Of[T]()
	name, _, _ := strings.Cut(l.Go.Name(), "[")
	return Column{name: name, layout: l, perRow: true, fill: func(b *boundColumn, c ecs.Chunk, rows []int32) error {
		values := of.Read(c)
		if values == nil {
			return fmt.Errorf("%v has no %v; add it to the query, or record it with Lookup", c.Entities()[rows[0]], l.Go)
		}
		b.add(unsafe.Pointer(&values[0]), l.Size, rows)
		return nil
	}}
}

// Lookup records what a function finds for each entity, or an empty cell if it finds nothing. The Value
// method of a component, or of a shared one, is such a function.
func Lookup[T any](name string, find func(e ecs.Entity) (T, bool)) Column {
	return Column{name: name, layout: layout.Of[T](), perRow: true, optional: true, fill: func(b *boundColumn, c ecs.Chunk, rows []int32) error {
		value, entities := new(T), c.Entities()
		for i, row := range rows {
			v, found := find(entities[row])
			if *value = v; !found {
				*value = *new(T)
			}
			b.add(unsafe.Pointer(value), 0, rows[i:i+1])
			for j := range b.values {
				b.values[j].Missing = append(b.values[j].Missing, !found)
			}
		}
		return nil
	}}
}

// Only returns the column with just some of its fields, such as "X" or "Legs[2]".
func (c Column) Only(fields ...string) Column {
	c.only = slices.Clone(fields)
	return c
}

// boundColumn is a Column in a table.
type boundColumn struct {
	Column
	world   *ecs.World
	leaves  []leaves.Leaf
	values  []Values // its part of the table's batch
	current unsafe.Pointer
	text    *int // the bytes of text in the batch
}

func (c Column) bind(w *ecs.World) (b *boundColumn, fields []ColumnInfo, err error) {
	if c.layout == nil {
		return nil, nil, errors.New("a Column is zero")
	}
	t, err := leaves.Of(c.layout)
	if err != nil {
		return nil, nil, err
	}
	for _, path := range c.only {
		if !slices.ContainsFunc(t.Leaves, func(l leaves.Leaf) bool { return l.Within(path) }) {
			return nil, nil, fmt.Errorf("%v has no field %s", c.layout.Go, path)
		}
	}
	b = &boundColumn{Column: c, world: w}
	for _, l := range t.Leaves {
		name := leaves.Join(c.name, l.Path)
		switch {
		case c.only != nil && !slices.ContainsFunc(c.only, l.Within):
			continue
		case l.Kind == leaves.List:
			return nil, nil, fmt.Errorf("%s is a List, which fits no column; leave it out with Only, or sum it up with Lookup", name)
		case l.Kind == leaves.Text && w == nil:
			return nil, nil, fmt.Errorf("%s is a Text, which only a table of its world can read", name)
		case name == "":
			return nil, nil, fmt.Errorf("a column of %v needs a name", c.layout.Go)
		}
		b.leaves, fields = append(b.leaves, l), append(fields, ColumnInfo{strings.ToValidUTF8(name, "\uFFFD"), kindOf(l), c.optional})
	}
	if len(fields) == 0 {
		return nil, nil, fmt.Errorf("%v has no data; to record a tag, give Lookup a function that returns a bool", c.layout.Go)
	}
	return b, fields, nil
}

func kindOf(l leaves.Leaf) reflect.Kind {
	doublings := reflect.Kind(bits.TrailingZeros(uint(l.Width)))
	switch l.Kind {
	case leaves.Bool:
		return reflect.Bool
	case leaves.Int:
		return reflect.Int8 + doublings
	case leaves.Uint, leaves.Entity:
		return reflect.Uint8 + doublings
	case leaves.Float:
		return reflect.Float32 + doublings - 2
	}
	return reflect.String
}

// add takes some rows of the values that lie a stride apart from first.
func (b *boundColumn) add(first unsafe.Pointer, stride int, rows []int32) {
	for i := range b.leaves {
		l, v := &b.leaves[i], &b.values[i]
		if l.Fixed() {
			v.Bits = slices.Grow(v.Bits, len(rows))[:len(v.Bits)+len(rows)]
			l.LoadRows(v.Bits[len(v.Bits)-len(rows):], first, stride, rows)
			continue
		}
		for _, row := range rows {
			text := strings.ToValidUTF8(string(l.Content(b.world, unsafe.Add(first, int(row)*stride))), "\uFFFD")
			v.Texts, *b.text = append(v.Texts, text), *b.text+len(text)
		}
	}
}

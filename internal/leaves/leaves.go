// Package leaves takes a type apart into its numbers, references, texts and lists, for the
// optional packages. Like them, it uses only the public API.
package leaves

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"unsafe"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/layout"
)

// Max is the most leaves in a type.
const Max = 1 << 18

// Kind says what a leaf holds.
type Kind uint8

// The kinds up to Entity have a fixed size. Packets depend on the numbers.
const (
	Bool Kind = iota
	Int
	Uint
	Float
	Entity
	String
	Text
	List
)

// Leaf is a part of a value that has no parts of its own. Padding and blank fields are none.
type Leaf struct {
	Path         string // as in "Legs[2].Length"; empty if the leaf is the whole value
	Kind         Kind
	Offset, Size int   // in memory
	Width        int   // of a fixed leaf when packed, the same on every platform
	Item         *Type // of a String, Text or List
}

// Fixed reports whether the leaf is a number, a bool or an Entity.
func (l *Leaf) Fixed() bool { return l.Kind <= Entity }

// Type is the leaves of a Go type, in the order of their declaration.
type Type struct {
	*layout.Type
	Leaves, Fixed, Variable []Leaf
	Width                   int  // of the fixed leaves when packed
	Refers                  bool // it has an Entity, perhaps in a List
	gapless                 bool // its memory is its packed form, and any bytes are a value
}

var (
	textLayout = layout.Of[ecs.Text]()
	byteType   = &Type{Type: layout.Of[byte](), Width: 1, gapless: true}
)

// Of fails for a type that has too many leaves, or a pointer that is no string.
func Of(l *layout.Type) (*Type, error) {
	t := &Type{Type: l, gapless: true}
	if err := t.walk(l, "", 0); err != nil {
		return nil, fmt.Errorf("%v %w", l.Go, err)
	}
	for _, leaf := range t.Leaves {
		if leaf.Fixed() {
			t.Fixed, t.Width = append(t.Fixed, leaf), t.Width+leaf.Width
		} else {
			t.Variable = append(t.Variable, leaf)
		}
		t.Refers = t.Refers || leaf.Kind == Entity || leaf.Kind == List && leaf.Item.Refers
		t.gapless = t.gapless && leaf.Kind != Bool && leaf.Kind < Entity && leaf.Width == leaf.Size
	}
	t.gapless = t.gapless && t.Width == t.Size
	return t, nil
}

func (t *Type) walk(l *layout.Type, path string, offset int) (err error) {
	leaf := Leaf{Path: path, Offset: offset, Size: l.Size, Width: l.Size}
	switch kind := l.Go.Kind(); {
	case l.Size == 0:
		return nil
	case len(t.Leaves) >= Max:
		return fmt.Errorf("has more than %d numbers in it", Max)
	case itemOf(l) != nil:
		item := itemOf(l)
		if leaf.Kind, leaf.Item = Text, byteType; item != byteType.Type || strings.HasPrefix(l.Go.Name(), "List[") {
			leaf.Kind = List
			if leaf.Item, err = Of(item); err != nil || leaf.Item.Width == 0 || leaf.Item.Variable != nil {
				return fmt.Errorf("has a List of %v, which is not made of 1 to %d numbers", item.Go, Max)
			}
		}
	case kind == reflect.Struct:
		for i := 0; i < len(l.Fields) && err == nil; i++ {
			if f := l.Fields[i]; f.Name != "_" {
				err = t.walk(f.Type, Join(path, f.Name), offset+f.Offset)
			}
		}
		return err
	case kind == reflect.Array:
		for i := 0; i < l.Len && err == nil; i++ {
			err = t.walk(l.Elem, path+"["+strconv.Itoa(i)+"]", offset+i*l.Elem.Size)
		}
		return err
	case kind == reflect.Complex64 || kind == reflect.Complex128:
		half := l.Size / 2
		t.Leaves = append(t.Leaves, Leaf{Join(path, "Real"), Float, offset, half, half, nil})
		leaf = Leaf{Join(path, "Imag"), Float, offset + half, half, half, nil}
	case isEntity(l):
		leaf.Kind = Entity
	case kind == reflect.Bool:
		leaf.Kind = Bool
	case kind == reflect.Int:
		leaf.Kind, leaf.Width = Int, 8
	case kind == reflect.Uint || kind == reflect.Uintptr:
		leaf.Kind, leaf.Width = Uint, 8
	case kind <= reflect.Int64:
		leaf.Kind = Int
	case kind <= reflect.Uint64:
		leaf.Kind = Uint
	case kind <= reflect.Float64:
		leaf.Kind = Float
	case kind == reflect.String:
		leaf.Kind, leaf.Item = String, byteType
	default:
		return fmt.Errorf("holds a %v; use numbers, strings, ecs.Text and ecs.List", l.Go)
	}
	t.Leaves = append(t.Leaves, leaf)
	return nil
}

// itemOf returns the type of the items of a Text or List, and nil for any other type.
func itemOf(l *layout.Type) *layout.Type {
	if len(l.Fields) == 2 && l.Fields[1].Type == textLayout.Fields[1].Type {
		return l.Fields[0].Type.Elem
	}
	return nil
}

func isEntity(l *layout.Type) bool {
	return l.Go == reflect.TypeFor[ecs.Entity]() ||
		l.Go.Kind() == reflect.Uint64 && reflect.PointerTo(l.Go).Implements(reflect.TypeFor[interface{ IsEntity() }]())
}

// Join returns the path of a part of what a path names.
func Join(path, part string) string {
	if path == "" || part == "" || part[0] == '[' {
		return path + part
	}
	return path + "." + part
}

// Within reports whether the leaf is what a path names, or a part of it.
func (l *Leaf) Within(path string) bool {
	rest, ok := strings.CutPrefix(l.Path, path)
	return ok && (path == "" || rest == "" || rest[0] == '.' || rest[0] == '[')
}

// Every pointer from here on is to a value of the type that the leaf came from.

// Load returns the bits of a fixed leaf, with the sign of an Int extended.
func (l *Leaf) Load(value unsafe.Pointer) uint64 {
	p := unsafe.Add(value, l.Offset)
	switch l.Size {
	case 1:
		return l.extend(uint64(*(*uint8)(p)), 1)
	case 2:
		return l.extend(uint64(*(*uint16)(p)), 2)
	case 4:
		return l.extend(uint64(*(*uint32)(p)), 4)
	}
	return *(*uint64)(p)
}

// LoadRows is Load for some rows of values that lie a stride apart.
func (l *Leaf) LoadRows(dst []uint64, first unsafe.Pointer, stride int, rows []int32) {
	dst = dst[:len(rows)]
	if at := unsafe.Add(first, l.Offset); l.Size == 4 && l.Kind != Int {
		for i, row := range rows {
			dst[i] = uint64(*(*uint32)(unsafe.Add(at, int(row)*stride)))
		}
		return
	}
	for i, row := range rows {
		dst[i] = l.Load(unsafe.Add(first, int(row)*stride))
	}
}

func (l *Leaf) extend(bits uint64, size int) uint64 {
	unused := (64 - 8*size) & 63
	if l.Kind == Int {
		return uint64(int64(bits<<unused) >> unused)
	}
	return bits << unused >> unused
}

// Holds reports whether Load could return the bits.
func (l *Leaf) Holds(bits uint64) bool {
	return bits == l.extend(bits, l.Size) && (l.Kind != Bool || bits <= 1)
}

// Store undoes Load.
func (l *Leaf) Store(value unsafe.Pointer, bits uint64) {
	switch p := unsafe.Add(value, l.Offset); l.Size {
	case 1:
		*(*uint8)(p) = uint8(bits)
	case 2:
		*(*uint16)(p) = uint16(bits)
	case 4:
		*(*uint32)(p) = uint32(bits)
	default:
		*(*uint64)(p) = bits
	}
}

// Number returns the value of the bits from Load, which may be rounded.
func (l *Leaf) Number(bits uint64) float64 {
	switch {
	case l.Kind == Int:
		return float64(int64(bits))
	case l.Kind != Float:
		return float64(bits)
	case l.Size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// Content returns the memory of a variable leaf's items, for reading.
func (l *Leaf) Content(w *ecs.World, value unsafe.Pointer) []byte {
	p := unsafe.Add(value, l.Offset)
	if l.Kind == String {
		return unsafe.Slice(unsafe.StringData(*(*string)(p)), len(*(*string)(p)))
	}
	return (*ecs.List[byte])(p).Items(w)
}

// setContent gives a variable leaf new contents, and does not free any that it had.
func (l *Leaf) setContent(w *ecs.World, value unsafe.Pointer, content []byte) {
	if p := unsafe.Add(value, l.Offset); l.Kind == String {
		*(*string)(p) = string(content)
	} else {
		*(*ecs.List[byte])(p) = ecs.NewList(w, content...)
	}
}

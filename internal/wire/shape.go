package wire

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"sync"

	"github.com/basalt/basalt/internal/schema"
	"github.com/basalt/basalt/layout"
)

const (
	// maxSize bounds every length in bytes, so that it is an int on all platforms.
	maxSize  = math.MaxInt32
	maxDepth = 256
)

// code says what a shape is. The numbers are part of the format.
type code int

const (
	codeBool code = 1
	// The numbers lie between, as in leaves.
	codeEntity  code = 17
	codeArray   code = 18
	codeStruct  code = 19
	codeList    code = 20
	codeEncoded code = 21 // a type with pointers, stored by its codec
)

type leaf struct {
	name  string
	width int
}

var leaves = []leaf{
	codeBool: {"bool", 1},
	{"int8", 1}, {"int16", 2}, {"int32", 4}, {"int64", 8}, {"int", 8},
	{"uint8", 1}, {"uint16", 2}, {"uint32", 4}, {"uint64", 8}, {"uint", 8}, {"uintptr", 8},
	{"float32", 4}, {"float64", 8}, {"complex64", 8}, {"complex128", 16},
	codeEntity: {"Entity", 8},
}

// shape is a type as a message describes it, the same on every platform.
type shape struct {
	code   code
	length int    // of an array
	elem   *shape // of an array or list
	fields []field
	width  int // packed
	lists  int // how many a value has
}

type field struct {
	*shape
	name   string
	offset int // packed
	list   int // how many lists come before it
	// into is, in a shape that was read, the program's field of the same name.
	into *field
}

func arrayOf(n int, elem *shape) *shape {
	return &shape{code: codeArray, length: n, elem: elem, width: n * elem.width, lists: n * elem.lists}
}

func listOf(elem *shape) *shape { return &shape{code: codeList, elem: elem, width: 8, lists: 1} }

func (s *shape) add(name string, f *shape) {
	s.fields = append(s.fields, field{shape: f, name: name, offset: s.width, list: s.lists})
	s.width, s.lists = s.width+f.width, s.lists+f.lists
}

// model is a type of this program with its shape.
type model struct {
	*schema.Type
	shape *shape
	elems []*model // of each list
}

var models sync.Map // *schema.Type to *model

func modelOf(t *schema.Type) *model {
	if m, ok := models.Load(t); ok {
		return m.(*model)
	}
	m := &model{Type: t, shape: &shape{code: codeEncoded}}
	if t.PointerFree {
		m.shape = shapeOf(t.Type, t.Entity)
	}
	for _, f := range t.Refs {
		m.elems = append(m.elems, modelOf(f.Elem))
	}
	models.Store(t, m)
	return m
}

func shapeOf(l *layout.Type, entity reflect.Type) *shape {
	if elem := schema.BufferElem(l); elem != nil {
		return listOf(shapeOf(elem, entity))
	}
	switch l.Go.Kind() {
	case reflect.Struct:
		s := &shape{code: codeStruct}
		for _, f := range l.Fields {
			if f.Name != "_" {
				s.add(f.Name, shapeOf(f.Type, entity))
			}
		}
		return s
	case reflect.Array:
		return arrayOf(l.Len, shapeOf(l.Elem, entity))
	}
	c := code(slices.IndexFunc(leaves, func(f leaf) bool { return f.name == l.Go.Kind().String() }))
	if l.Go == entity {
		c = codeEntity
	}
	return &shape{code: c, width: leaves[c].width}
}

func (s *shape) write(out *output, depth int) {
	if depth > maxDepth {
		fail("a type is nested more than %d deep", maxDepth)
	}
	out.count(int(s.code))
	switch s.code {
	case codeArray:
		out.count(s.length)
		s.elem.write(out, depth+1)
	case codeList:
		s.elem.write(out, depth+1)
	case codeStruct:
		out.count(len(s.fields))
		for _, f := range s.fields {
			out.sized([]byte(f.name))
			f.write(out, depth+1)
		}
	}
}

func readShape(in *input, depth int) *shape {
	s := &shape{code: code(in.count("a shape's code", int(codeBool), int(codeEncoded)))}
	if depth > maxDepth || depth > 0 && s.code == codeEncoded {
		corrupt("a shape is nested wrongly or too deep")
	}
	switch s.code {
	case codeArray:
		n := in.count("an array's length", 0, maxSize)
		elem := readShape(in, depth+1)
		if elem.width > 0 && n > maxSize/elem.width {
			corrupt("an array is too large")
		}
		return arrayOf(n, elem)
	case codeList:
		elem := readShape(in, depth+1)
		if elem.width == 0 || elem.lists > 0 {
			corrupt("a list's elements are empty or hold lists")
		}
		return listOf(elem)
	case codeStruct:
		for range in.count("a number of fields", 0, maxSize) {
			name := string(in.sized("a name's length"))
			f := readShape(in, depth+1)
			if f.width > maxSize-s.width {
				corrupt("a struct is too large")
			}
			s.add(name, f)
		}
	case codeEncoded:
	default:
		s.width = leaves[s.code].width
	}
	return s
}

func (s *shape) equal(o *shape) bool {
	return s.code == o.code && s.length == o.length && (s.elem == nil || s.elem.equal(o.elem)) &&
		slices.EqualFunc(s.fields, o.fields, func(a, b field) bool { return a.name == b.name && a.equal(b.shape) })
}

func (s *shape) String() string {
	switch s.code {
	case codeArray:
		return fmt.Sprintf("[%d]%v", s.length, s.elem)
	case codeList:
		return fmt.Sprintf("List[%v]", s.elem)
	case codeStruct:
		return "struct"
	case codeEncoded:
		return "a type with pointers"
	}
	return leaves[s.code].name
}

// leafAt returns the leaf or list that holds a byte of a packed value, its path,
// such as ".Legs[2].Length", and where it starts.
func (s *shape) leafAt(offset int) (leaf *shape, path string, start int) {
	for {
		switch s.code {
		case codeArray:
			i := (offset - start) / s.elem.width
			s, path, start = s.elem, fmt.Sprintf("%s[%d]", path, i), start+i*s.elem.width
		case codeStruct:
			f := s.fields[slices.IndexFunc(s.fields, func(f field) bool { return offset-start < f.offset+f.width })]
			s, path, start = f.shape, path+"."+f.name, start+f.offset
		default:
			return s, path, start
		}
	}
}

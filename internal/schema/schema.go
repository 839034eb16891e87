// Package schema describes a stored Go type to code without type parameters:
// how to allocate and copy its values, where its entity handles and owned
// buffers are, and its packed form, which is the same on every platform.
package schema

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/basalt/basalt/layout"
)

// Ref is the handle of an owned buffer. A struct of exactly a [0]T and a Ref is
// a buffer of Ts.
type Ref struct{ Slot, Generation uint32 }

// RefField is an owned buffer inside a value.
type RefField struct {
	Offset int
	Elem   *Type
}

// Type is shared by the whole process and never changes.
type Type struct {
	*layout.Type
	Names
	ID [2]uint64 // random, so that sums of IDs name sets of types
	// PointerFree means pointer-free. Immutable also allows strings, so that assignment
	// is still a deep copy.
	PointerFree, Immutable bool
	// Width is the size without padding, with 8-byte words on every platform.
	// It is the size of the packed form.
	Width    int
	Entities []int // offsets of entity handles
	// Entity is the Go type that users know handles by.
	Entity reflect.Type
	Bools  []Span // of a PointerFree type
	Refs   []RefField
	Spans  []Span // of a PointerFree type
	// Gapless means that the packed form is the form in memory.
	Gapless bool

	// These go through the Go heap's allocator and write barriers. They are nil
	// for the elements of buffers.
	Alloc func(n int) unsafe.Pointer
	Copy  func(dst, src unsafe.Pointer, n int)
	Clear func(p unsafe.Pointer, n int)
}

var types sync.Map // reflect.Type to *Type

// Of describes T, whose entity handles have the type Entity.
func Of[T, Entity any]() *Type {
	if t, ok := types.Load(reflect.TypeFor[T]()); ok {
		return t.(*Type)
	}
	t := describe(layout.Of[T](), reflect.TypeFor[Entity]())
	// Callers pass the address of n values of T.
	t.Alloc = func(n int) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(make([]T, n))) }
	t.Copy = func(dst, src unsafe.Pointer, n int) { copy(unsafe.Slice((*T)(dst), n), unsafe.Slice((*T)(src), n)) }
	t.Clear = func(p unsafe.Pointer, n int) { clear(unsafe.Slice((*T)(p), n)) }
	first, _ := types.LoadOrStore(t.Go, t)
	return first.(*Type)
}

func describe(l *layout.Type, entity reflect.Type) *Type {
	t := &Type{
		Type: l, Names: namesOf(l), ID: [2]uint64{rand.Uint64(), rand.Uint64()},
		PointerFree: l.CheckPointerFree() == nil, Immutable: true, Entity: entity,
	}
	t.walk(l, 0)
	t.Gapless = t.PointerFree && t.Width == t.Size
	for _, s := range t.Spans {
		t.Gapless = t.Gapless && s.Kind <= Float64s
	}
	return t
}

// HoldsEntity reports whether a type is the entity type, or is declared to stand for it.
func (t *Type) HoldsEntity(leaf reflect.Type) bool {
	return leaf == t.Entity || leaf.Kind() == reflect.Uint64 && DeclaresEntity(leaf)
}

// DeclaresEntity reports whether a type has the method IsEntity.
func DeclaresEntity(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[interface{ IsEntity() }]())
}

// BufferElem returns the element type if l is an owned buffer, else nil.
func BufferElem(l *layout.Type) *layout.Type {
	if len(l.Fields) == 2 && l.Fields[1].Type.Go == reflect.TypeFor[Ref]() {
		return l.Fields[0].Type.Elem
	}
	return nil
}

// walk appends the leaves of l, which lies at offset.
func (t *Type) walk(l *layout.Type, offset int) {
	if elem := BufferElem(l); elem != nil {
		t.Refs = append(t.Refs, RefField{offset, describe(elem, t.Entity)})
		t.addSpan(Blank, offset, l.Size)
		return
	}
	switch l.Go.Kind() {
	case reflect.Struct:
		for _, f := range l.Fields {
			if f.Name != "_" { // a blank field is padding
				t.walk(f.Type, offset+f.Offset)
			}
		}
	case reflect.Array:
		if kind := l.Elem.Go.Kind(); kind != reflect.Struct && kind != reflect.Array && l.Size > 0 {
			run := *l.Elem // leaves side by side are walked as one long leaf
			run.Size = l.Size
			t.walk(&run, offset)
			return
		}
		for i := 0; i < l.Len && l.Size > 0; i++ {
			t.walk(l.Elem, offset+i*l.Elem.Size)
		}
	case reflect.Float32, reflect.Complex64:
		t.addSpan(Float32s, offset, l.Size)
	case reflect.Float64, reflect.Complex128:
		t.addSpan(Float64s, offset, l.Size)
	case reflect.Int:
		t.addWord(NarrowInts, offset, l.Size)
	case reflect.Uint, reflect.Uintptr:
		t.addWord(NarrowUints, offset, l.Size)
	case reflect.Bool:
		t.Bools = append(t.Bools, Span{Offset: offset, Size: l.Size, Packed: t.Width})
		t.addSpan(Bytes, offset, l.Size)
	default:
		for at := 0; at < l.Size && t.HoldsEntity(l.Go); at += 8 {
			t.Entities = append(t.Entities, offset+at)
		}
		if l.CheckPointerFree() == nil {
			t.addSpan(Bytes, offset, l.Size)
			return
		}
		t.Immutable = t.Immutable && l.Go.Kind() == reflect.String
		t.Width += l.Size / wordSize * 8
	}
}

const wordSize = int(unsafe.Sizeof(uintptr(0)))

func (t *Type) addWord(narrow SpanKind, offset, size int) {
	if wordSize == 8 {
		narrow = Bytes
	}
	t.addSpan(narrow, offset, size)
}

func (t *Type) addSpan(kind SpanKind, offset, size int) {
	if n := len(t.Spans) - 1; n >= 0 && t.Spans[n].Kind == kind && t.Spans[n].Offset+t.Spans[n].Size == offset {
		t.Spans[n].Size += size
	} else {
		t.Spans = append(t.Spans, Span{Kind: kind, Offset: offset, Size: size, Packed: t.Width})
	}
	if kind == NarrowInts || kind == NarrowUints {
		size *= 2
	}
	t.Width += size
}

// At returns the address of the i-th value from p on, which must exist.
func (t *Type) At(p unsafe.Pointer, i int) unsafe.Pointer { return unsafe.Add(p, i*t.Size) }

// Memory returns the bytes of the n values at p.
func (t *Type) Memory(p unsafe.Pointer, n int) []byte { return unsafe.Slice((*byte)(p), n*t.Size) }

// In returns the field's place in the value at p.
func (f RefField) In(p unsafe.Pointer) *Ref { return (*Ref)(unsafe.Add(p, f.Offset)) }

// IsZero reports whether the value at p, which has no buffers, is all zero.
func (t *Type) IsZero(p unsafe.Pointer) bool {
	if !t.PointerFree {
		return reflect.NewAt(t.Go, p).Elem().IsZero()
	}
	memory := t.Memory(p, 1)
	return !slices.ContainsFunc(t.Spans, func(s Span) bool {
		return slices.ContainsFunc(memory[s.Offset:][:s.Size], func(b byte) bool { return b != 0 })
	})
}

// ValidBools reports whether each bool in the memory of one value is 0 or 1, which
// compiled code relies on.
func (t *Type) ValidBools(memory []byte) bool {
	return !slices.ContainsFunc(t.Bools, func(s Span) bool { return slices.Max(memory[s.Offset:][:s.Size]) > 1 })
}

// WithoutBuffers returns how many of the n values at p come before the first with a Ref that is not zero.
func (t *Type) WithoutBuffers(p unsafe.Pointer, n int) int {
	size, refs, i := t.Size, t.Refs, 0
	if len(refs) == 0 {
		return n
	}
	for only := refs[0]; len(refs) == 1 && i < n && *only.In(unsafe.Add(p, i*size)) == (Ref{}); {
		i++ // the usual case, without an inner loop
	}
	for ; i < n; i++ {
		for _, f := range refs {
			if *f.In(unsafe.Add(p, i*size)) != (Ref{}) {
				return i
			}
		}
	}
	return n
}

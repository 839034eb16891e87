// Package field is the kind of state that is a value for each cell of a space.
package field

import (
	"bytes"
	"fmt"
	"sync"
	"unsafe"

	"github.com/basalt/basalt/internal/schema"
	"github.com/basalt/basalt/internal/space"
	"github.com/basalt/basalt/internal/store"
)

// Kind is that of fields.
var Kind = &store.Kind{
	Code: 7, Noun: "field", Registrar: "FieldOf",
	New: func(c *store.Component) store.State { return &Cells{Block: space.Block{Of: c}} },
}

// Cells is one field in one world.
type Cells struct {
	space.Block
	next      []byte // what a stencil writes to; no part of the state
	stepping  bool
	declaring sync.Mutex
}

// Of returns the world's field of a type.
func Of(w *store.World, t *schema.Type, s space.Shape) (*Cells, error) {
	if t.Width == 0 || t.Width > store.MaxWidth {
		return nil, fmt.Errorf("ecs: the values of a field have from 1 to %d bytes, unlike %v", store.MaxWidth, t.Go)
	}
	f := w.Register(t, Kind).State.(*Cells)
	w.Workers.AwaitEarlier()
	f.declaring.Lock()
	defer f.declaring.Unlock()
	return f, f.Declare(s, f.size)
}

func (f *Cells) size(s *space.Shape) int64 { return int64(s.Len()) * int64(f.Of.Size) }

// Data returns the address of the first value.
func (f *Cells) Data() unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(f.Bytes)) }

// Step has fill write all the new values, and then makes them the field's.
func (f *Cells) Step(fill func(next unsafe.Pointer)) (err error) {
	if f.stepping {
		panic(fmt.Sprintf("ecs: a stencil is already running on the field %v", f.Of.Go))
	}
	if f.next == nil {
		if f.next, err = f.Alloc(int64(len(f.Bytes))); err != nil {
			return err
		}
	}
	f.stepping = true
	defer func() { f.stepping = false }()
	fill(unsafe.Pointer(&f.next[0]))
	f.Bytes, f.next = f.next, f.Bytes
	return nil
}

func (f *Cells) Values() (unsafe.Pointer, int) { return nil, 0 }
func (f *Cells) Start()                        {}
func (f *Cells) Audit() error                  { return nil }
func (f *Cells) Reset()                        { clear(f.Bytes) }
func (f *Cells) Shrink()                       { f.Free(&f.next) }
func (f *Cells) Reserve(src store.State) error { return f.ReserveCopy(&src.(*Cells).Block) }
func (f *Cells) CopyFrom(src store.State)      { f.Copy(&src.(*Cells).Block) }
func (f *Cells) Clear()                        { f.Empty() }

func (f *Cells) Adopt(draft store.State) {
	f.CopyFrom(draft) // which has this shape or none
	draft.Clear()
}

// InUse holds for zero values too, which a migration may change.
func (f *Cells) InUse() bool { return f.Len() > 0 }

// marked reports whether any value is not zero.
func (f *Cells) marked() bool {
	if n := len(f.Bytes); n == 0 || f.Bytes[0] == 0 && bytes.Equal(f.Bytes[1:], f.Bytes[:n-1]) {
		return false
	}
	for i := range f.Len() { // the other bytes may be padding
		if !f.Of.IsZero(f.Of.At(f.Data(), i)) {
			return true
		}
	}
	return false
}

func (f *Cells) Hash(h store.Hasher) bool {
	if !f.marked() {
		return false
	}
	f.HashShape(h)
	h.Values(f.Data(), f.Len())
	return true
}

// piece is how many values are encoded or compared at once.
const piece = 4096

// pieces visits the field beside another. That is taken as zero unless it has the same shape.
func (f *Cells) pieces(other *Cells, visit func(first int, own, others unsafe.Pointer, n int) bool) {
	var others unsafe.Pointer
	alike := other.Equal(f.Shape)
	if !alike {
		others = f.Of.Alloc(min(piece, f.Len()))
	}
	for first := 0; first < f.Len(); first += piece {
		if alike {
			others = f.Of.At(other.Data(), first)
		}
		if !visit(first, f.Of.At(f.Data(), first), others, min(piece, f.Len()-first)) {
			return
		}
	}
}

func (f *Cells) Diff(other store.State, c store.Comparer) (found *store.Difference) {
	a, b, swapped := f, other.(*Cells), false
	if !a.Equal(b.Shape) && b.marked() {
		if a.marked() {
			return &store.Difference{Detail: fmt.Sprintf("%v against %v", &a.Shape, &b.Shape)}
		}
		a, b, swapped = b, a, true
	}
	a.pieces(b, func(first int, own, others unsafe.Pointer, n int) bool {
		if swapped {
			own, others = others, own
		}
		var i int
		if i, found = c.Values(own, others, n); found != nil {
			found.Detail = fmt.Sprintf("in the cell %v, %s", a.Cell(first+i), found.Detail)
		}
		return found == nil
	})
	return found
}

func (f *Cells) Encode(e store.Encoder, base store.State) {
	if f.EncodeShape(e); base == nil {
		e.Values(f.Data(), f.Len())
		return
	}
	f.pieces(base.(*Cells), func(_ int, own, old unsafe.Pointer, n int) bool {
		e.Changes(own, old, n)
		return true
	})
}

func (f *Cells) Decode(d store.Decoder, base store.State) {
	own := d.Current().(*Cells)
	own.DecodeShape(d)
	block, err := f.Alloc(int64(len(own.Bytes)))
	d.Check(err)
	if f.Shape, f.Bytes = own.Shape, block; base == nil {
		d.Values(f.Data(), f.Len())
		return
	}
	f.pieces(own, func(_ int, into, old unsafe.Pointer, n int) bool {
		d.Changes(into, old, n)
		return true
	})
}

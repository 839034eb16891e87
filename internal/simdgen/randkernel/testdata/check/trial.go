package check

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"unsafe"

	"github.com/basalt/basalt/simd"
)

const maxRows = 400

// trial is one set of arguments.
type trial struct {
	args    []argument
	buffers []*buffer
	name    string
}

func (t *trial) String() string { return t.name }

// argument is a value, or some rows of a buffer.
type argument struct {
	value       []byte
	layout      *layout // of the value
	buffer      *buffer
	first, rows int
}

// buffer is the memory behind a slice or pointer, or behind two that overlap.
type buffer struct {
	Param
	param   int // its place in the signature
	elem    *layout
	rows    int
	shared  bool
	atStart bool   // the guard page is before it, and not after it
	initial []byte // with a margin on the side that has no guard
	region  *region
}

// data returns the part of a buffer's memory that is not margin.
func (b *buffer) data(memory []byte) []byte {
	if b.atStart {
		return memory[:len(memory)-margin]
	}
	return memory[margin:]
}

func newTrial(k Kernel, r *rand.Rand, n int) *trial {
	s := source{r, mood(r.IntN(int(moods)))}
	if k.Risky && r.IntN(2) == 0 {
		s.mood = mood(r.IntN(int(nearlyTame) + 1))
	}
	for _, p := range k.Params {
		if p.Leads {
			n = max(n, when(r.IntN(4) > 0, p.Least))
		}
	}
	t := &trial{name: fmt.Sprintf("length %d, %s values", n, s.mood)}
	signature, short := reflect.TypeOf(k.Reference), r.IntN(30*len(k.Params))
	for i, p := range k.Params {
		var a argument
		switch typ := signature.In(i); {
		case p.Role == Count:
			a.value = bytesOf(reflect.ValueOf(n - when(n == 0, r.IntN(3))))
		case p.Role == Offset:
			a.value = bytesOf(reflect.ValueOf(r.IntN(MaxOffset+1) - when(i == short, MaxOffset)))
		case typ == reflect.TypeFor[simd.Dice]():
			a.value = bytesOf(reflect.ValueOf(simd.NewDice(r.Uint64(), 0)))
		case p.Role == Value:
			a.value = make([]byte, typ.Size())
			s.fill(a.value, layoutOf(typ))
		default:
			if a.rows = p.length(r, n); i == short && a.rows > 0 && p.Role != Pointer && !p.Leads {
				a.rows = max(a.rows-1-when(r.IntN(2) == 0, r.IntN(a.rows)), 0)
				t.name += fmt.Sprintf(", argument %d cut to %d", i, a.rows)
			}
			a.buffer = &buffer{Param: p, param: i, elem: layoutOf(typ.Elem()), rows: a.rows, atStart: r.IntN(3) == 0}
		}
		if a.buffer == nil {
			a.layout = layoutOf(signature.In(i))
		}
		t.args = append(t.args, a)
	}
	if r.IntN(6) == 0 {
		t.overlap(r)
	}
	for i, a := range t.args {
		if b := a.buffer; b != nil && b.param == i {
			b.region = regionAt(len(t.buffers))
			b.initial = make([]byte, b.rows*b.elem.size+margin)
			s.noise(b.initial)
			s.fill(b.data(b.initial), b.elem)
			t.buffers = append(t.buffers, b)
		}
	}
	return t
}

func when(ok bool, n int) int {
	if ok {
		return n
	}
	return 0
}

// length returns a number of elements that is enough for n rows.
func (p Param) length(r *rand.Rand, n int) int {
	switch {
	case p.Leads:
		return n
	case p.Role == Pointer:
		return 1
	case p.Role == Mask:
		return (n + 63) / 64
	case p.Role == Table:
		return max(p.Least, r.IntN(4+when(r.IntN(3) == 0, 16)))
	}
	return max(n+p.Extra, p.Least) + when(r.IntN(5) == 0, r.IntN(20))
}

// overlap moves an argument into the buffer of a written one of the same type, if there is such a pair.
func (t *trial) overlap(r *rand.Rand) {
	for _, i := range r.Perm(len(t.args)) {
		for _, j := range r.Perm(len(t.args)) {
			host, guest := &t.args[i], &t.args[j]
			b := host.buffer
			if i == j || b == nil || guest.buffer == nil || !b.Written || b.elem != guest.buffer.elem {
				continue
			}
			shift := []int{0, 0, 1, -1, r.IntN(41) - 20, host.rows - 1, 1 - guest.rows, host.rows}[r.IntN(8)]
			host.first, guest.first = max(-shift, 0), max(shift, 0)
			b.rows = max(host.first+host.rows, guest.first+guest.rows)
			b.shared, b.Loose = true, b.Loose || guest.buffer.Loose
			guest.buffer = b
			t.name += fmt.Sprintf(", argument %d starts at row %d of argument %d", j, shift, i)
			return
		}
	}
}

// call runs a function on fresh copies of the arguments, against guard pages if guarded.
func (t *trial) call(function any, guarded bool) (o outcome) {
	starts := map[*buffer]unsafe.Pointer{}
	for _, b := range t.buffers {
		var memory []byte
		if guarded {
			memory, starts[b] = b.region.place(b)
		} else {
			// The spare word keeps a pointer to the end of the data inside the allocation.
			words := make([]uint64, len(b.initial)/8+2)
			memory = unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), len(b.initial))
			copy(memory, b.initial)
			starts[b] = unsafe.Add(unsafe.Pointer(&words[0]), when(!b.atStart, margin))
		}
		o.memory = append(o.memory, memory)
	}
	f := reflect.ValueOf(function)
	args := make([]reflect.Value, len(t.args))
	for i, a := range t.args {
		typ := f.Type().In(i)
		if a.buffer == nil {
			args[i] = reflect.New(typ).Elem()
			copy(unsafe.Slice((*byte)(args[i].Addr().UnsafePointer()), typ.Size()), a.value)
		} else if start := unsafe.Add(starts[a.buffer], a.first*a.buffer.elem.size); typ.Kind() == reflect.Pointer {
			args[i] = reflect.NewAt(typ.Elem(), start)
		} else {
			args[i] = reflect.SliceAt(typ.Elem(), start, a.rows)
		}
	}
	o.results, o.panic = invoke(f, args)
	return o
}

func bytesOf(v reflect.Value) []byte {
	p := reflect.New(v.Type())
	p.Elem().Set(v)
	return unsafe.Slice((*byte)(p.UnsafePointer()), v.Type().Size())
}

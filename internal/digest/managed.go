package digest

import (
	"bytes"
	"math"
	"path"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/basalt/basalt/internal/schema"
	"github.com/basalt/basalt/internal/store"
)

// A managed value is hashed by its form: the bytes that a walker writes as it goes
// through all that the value reaches. A short form is simply written. For a long
// one, a graph finds the CRCs of the form without writing it, and visits memory
// that many values reach only once.
//
// A hash never depends on what two values share, since Clone and Decode may give
// each a copy of its own.

const (
	// shortForm is the most bytes of a form that are written out.
	shortForm = 1 << 10
	// shortWalk is the most references, counted each time that they are met, for which
	// a value's hash tells shared memory from equal memory. No short form has more.
	shortWalk = 256
	// shortMap is the most entries that are sorted in the hope of a short form.
	shortMap = 64
)

var internalPath = path.Dir(reflect.TypeFor[hasher]().PkgPath())

func valueAt(t *schema.Type, p unsafe.Pointer) reflect.Value { return reflect.NewAt(t.Go, p).Elem() }

func appendManaged(dst []byte, t *schema.Type, p unsafe.Pointer) []byte {
	w := walker{out: dst}
	w.value(valueAt(t, p))
	return w.out
}

// managed hashes n values. Each counts as its form, but for two kinds whose forms
// cannot be hashed in linear time:
//
//   - one that meets over shortWalk references, and some of them twice;
//   - one with a map that needs long forms to put it in order.
func (h *hasher) managed(c *store.Component, p unsafe.Pointer, n int) {
	w := walker{out: h.buf[:0]}
	for i := 0; i < n && c.Width > 0; i++ {
		v, start := valueAt(c.Type, c.At(p, i)), len(w.out)
		clear(w.seen)
		w.limit, w.gaveUp = start+shortForm, false
		if w.value(v); w.isLong() {
			if h.reached == nil {
				h.reached = new(graph)
			}
			h.write(w.out[:start])
			sum := digest{crc: h.sum()}.then(h.reached.digest(v))
			h.settled, w.out = sum.crc, w.out[:0]
		} else if len(w.out) >= pieceBytes {
			h.write(w.out)
			w.out = w.out[:0]
		}
	}
	h.write(w.out)
	h.buf = w.out
}

// walker appends all that a Go value reaches. Functions, channels and the
// library's own objects, such as a world, have no contents to it.
type walker struct {
	out []byte
	// seen numbers the references followed so far, so that a cycle ends and a
	// graph is walked once.
	seen map[visit]int
	// inKey leaves out the entries of maps. Each key is walked by itself, so maps
	// whose keys lead to each other would never end.
	inKey bool

	// limit, if not 0, is the length of out beyond which the walk is given up.
	limit  int
	gaveUp bool
	// graph, if any, takes what is in out from time to time, and the references.
	graph *graph
}

func (w *walker) isLong() bool { return w.gaveUp || w.limit > 0 && len(w.out) > w.limit }

// fits gives the walk up unless there is room for n more things.
func (w *walker) fits(n int) bool {
	w.gaveUp = w.gaveUp || w.limit > 0 && n > w.limit-len(w.out)
	return !w.gaveUp
}

type visit struct {
	at     unsafe.Pointer
	goType reflect.Type
	length int
}

func (w *walker) word(x uint64) { w.out = le.AppendUint64(w.out, x) }

func (w *walker) float(x float64) { w.word(floatBits(x)) }

func floatBits(x float64) uint64 {
	if math.IsNaN(x) {
		x = math.NaN()
	}
	return math.Float64bits(x)
}

func (w *walker) flag(b bool) {
	if w.out = append(w.out, 0); b {
		w.out[len(w.out)-1] = 1
	}
}

func (w *walker) text(s string) {
	w.word(uint64(len(s)))
	if w.graph != nil && len(s) > shortForm {
		// Nothing writes to the string's bytes.
		bytes := unsafe.Slice(unsafe.StringData(s), len(s))
		w.graph.once(visit{at: unsafe.Pointer(&bytes[0]), length: len(s)}, func() { w.graph.add(digestOf(bytes)) })
	} else if w.fits(len(s)) {
		w.out = append(w.out, s...)
	}
}

func (w *walker) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case w.isLong():
	case kind == reflect.Bool:
		w.flag(v.Bool())
	case v.CanInt():
		w.word(uint64(v.Int()))
	case v.CanUint():
		w.word(v.Uint())
	case v.CanFloat():
		w.float(v.Float())
	case v.CanComplex():
		w.float(real(v.Complex()))
		w.float(imag(v.Complex()))
	case kind == reflect.String:
		w.text(v.String())
	case kind == reflect.Struct:
		for i := range v.NumField() {
			w.value(v.Field(i))
		}
	case kind == reflect.Array:
		w.elements(v)
	case kind == reflect.Interface:
		if w.flag(v.IsNil()); !v.IsNil() {
			w.text(v.Elem().Type().String())
			w.boxed(v)
		}
	case kind == reflect.Slice, kind == reflect.Map:
		if w.word(uint64(v.Len())); v.Len() > 0 && (kind == reflect.Slice || !w.inKey) {
			w.follow(v)
		}
	case kind == reflect.Pointer:
		if w.flag(v.IsNil()); !v.IsNil() && !isLibrary(v.Type().Elem().PkgPath()) {
			w.follow(v)
		}
	}
}

func isLibrary(pkg string) bool {
	return !strings.HasSuffix(pkg, "_test") &&
		(strings.HasPrefix(pkg, internalPath+"/") || strings.HasPrefix(pkg+"/", path.Dir(internalPath)+"/ecs/"))
}

// boxed walks what an interface holds. Copies of an interface share that memory.
func (w *walker) boxed(v reflect.Value) {
	type box struct{ _, data unsafe.Pointer }
	inner := v.Elem()
	if w.graph == nil || inner.Type().Size() <= 64 || !v.CanAddr() {
		w.value(inner)
		return
	}
	// An interface's second word points to any value that is larger than a word.
	data := (*box)(v.Addr().UnsafePointer()).data
	w.graph.once(visit{at: data, goType: inner.Type(), length: -1}, func() {
		w.value(reflect.NewAt(inner.Type(), data).Elem())
	})
}

func (w *walker) follow(v reflect.Value) {
	key := visit{at: v.UnsafePointer(), goType: v.Type()}
	if v.Kind() == reflect.Slice {
		key.length = v.Len()
	}
	if w.graph != nil {
		w.graph.refer(key, v)
		return
	}
	if w.word(uint64(w.seen[key])); w.seen[key] > 0 {
		return
	}
	if w.seen == nil {
		w.seen = map[visit]int{}
	}
	w.seen[key] = len(w.seen) + 1
	w.target(v)
}

// target walks what a pointer, slice or map refers to.
func (w *walker) target(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		w.value(v.Elem())
	case reflect.Slice:
		w.elements(v)
	default:
		w.entries(v)
	}
}

func (w *walker) elements(v reflect.Value) {
	elem, n := v.Type().Elem(), v.Len()
	if elem.Size() == 0 || !w.fits(n) {
		return
	}
	var p unsafe.Pointer
	if v.Kind() == reflect.Slice {
		p = v.UnsafePointer()
	} else if v.CanAddr() {
		p = v.Addr().UnsafePointer()
	}
	const batch = pieceBytes / 8
	for start := 0; start < n; start += batch {
		count, numbers := min(batch, n-start), false
		if p != nil { // start is within the elements
			w.out, numbers = appendNumbers(w.out, elem.Kind(), unsafe.Add(p, uintptr(start)*elem.Size()), count)
		}
		for i := 0; !numbers && i < count && !w.isLong(); i++ {
			w.value(v.Index(start + i))
		}
		if w.graph != nil && len(w.out) >= pieceBytes {
			w.graph.flush()
		}
	}
}

// appendNumbers appends the forms of the n values at p, if their kind is a number's.
func appendNumbers(dst []byte, kind reflect.Kind, p unsafe.Pointer, n int) (_ []byte, ok bool) {
	switch kind {
	case reflect.Bool:
		return append(dst, unsafe.Slice((*byte)(p), n)...), true
	case reflect.Int:
		return appendIntegers[int](dst, p, n), true
	case reflect.Int8:
		return appendIntegers[int8](dst, p, n), true
	case reflect.Int16:
		return appendIntegers[int16](dst, p, n), true
	case reflect.Int32:
		return appendIntegers[int32](dst, p, n), true
	case reflect.Uint, reflect.Uintptr:
		return appendIntegers[uint](dst, p, n), true
	case reflect.Uint8:
		return appendIntegers[uint8](dst, p, n), true
	case reflect.Uint16:
		return appendIntegers[uint16](dst, p, n), true
	case reflect.Uint32:
		return appendIntegers[uint32](dst, p, n), true
	case reflect.Int64, reflect.Uint64:
		return append(dst, unsafe.Slice((*byte)(p), 8*n)...), true // every platform is little-endian
	case reflect.Float32:
		return appendFloats[float32](dst, p, n), true
	case reflect.Float64:
		return appendFloats[float64](dst, p, n), true
	case reflect.Complex64:
		return appendFloats[float32](dst, p, 2*n), true
	case reflect.Complex128:
		return appendFloats[float64](dst, p, 2*n), true
	}
	return dst, false
}

func appendIntegers[T int | int8 | int16 | int32 | uint | uint8 | uint16 | uint32](dst []byte, p unsafe.Pointer, n int) []byte {
	dst = slices.Grow(dst, 8*n)
	for _, x := range unsafe.Slice((*T)(p), n) {
		dst = le.AppendUint64(dst, uint64(x))
	}
	return dst
}

func appendFloats[T float32 | float64](dst []byte, p unsafe.Pointer, n int) []byte {
	dst = slices.Grow(dst, 8*n)
	for _, x := range unsafe.Slice((*T)(p), n) {
		dst = le.AppendUint64(dst, floatBits(float64(x)))
	}
	return dst
}

type entry struct {
	key, value reflect.Value
	form       []byte // of the key
	tie        []byte // the form of the value, if another key has the same form
}

// entries goes through a map in the order of its keys' forms.
func (w *walker) entries(m reflect.Value) {
	if w.limit > 0 && m.Len() > shortMap {
		w.gaveUp = true
		return
	}
	entries, limit := make([]entry, 0, m.Len()), 0
	for key, value := range m.Seq2() {
		entries = append(entries, entry{key: key, value: value})
	}
	if w.limit > 0 || w.graph != nil {
		limit = shortForm
	}
	if !sortByForms(entries, limit) {
		if w.graph != nil {
			w.graph.longEntries(entries)
		} else {
			w.gaveUp = true
		}
		return
	}
	for _, e := range entries {
		if w.fits(len(e.form)) {
			w.out = append(w.out, e.form...)
			w.value(e.value)
		}
	}
}

// sortByForms orders keys of one form, such as NaNs, by their values' forms. It
// fails if it needs a form, other than a string's, that passes a limit.
func sortByForms(entries []entry, limit int) (ok bool) {
	alone := func(v reflect.Value) []byte {
		other := walker{inKey: true, limit: limit}
		if v.Kind() == reflect.String {
			other.limit = 0
		}
		other.value(v)
		ok = ok && !other.isLong()
		return other.out
	}
	ok = true
	for i := 0; i < len(entries) && ok; i++ {
		entries[i].form = alone(entries[i].key)
	}
	slices.SortFunc(entries, func(a, b entry) int { return bytes.Compare(a.form, b.form) })
	for rest := entries; len(rest) > 0 && ok; {
		n := 1
		for n < len(rest) && bytes.Equal(rest[n].form, rest[0].form) {
			n++
		}
		for i := 0; n > 1 && i < n; i++ {
			rest[i].tie = alone(rest[i].value)
		}
		slices.SortFunc(rest[:n], func(a, b entry) int { return bytes.Compare(a.tie, b.tie) })
		rest = rest[n:]
	}
	return ok
}

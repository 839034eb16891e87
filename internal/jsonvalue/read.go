package jsonvalue

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/basalt/basalt/internal/jsontree"
	"github.com/basalt/basalt/internal/jsontype"
	"github.com/basalt/basalt/internal/owned"
	"github.com/basalt/basalt/internal/schema"
	"github.com/basalt/basalt/layout"
)

// Read changes the value at p to what n says. Fields that it does not name stay as they are,
// and null means zero. The value owns its buffers, before and after, even after an error.
func (c Codec) Read(n *jsontree.Node, p unsafe.Pointer) error { return c.read(n, c.Type.Type, p) }

func (c Codec) read(n *jsontree.Node, t *layout.Type, p unsafe.Pointer) error {
	text, isString := n.Token.(string)
	switch v := valueAt(t, p); {
	case schema.BufferElem(t) != nil:
		return c.readBuffer(n, t, (*schema.Ref)(p))
	case c.HoldsEntity(t.Go) && isString:
		e, err := c.Entity(text)
		if err != nil {
			return n.Errorf("%w", err)
		}
		v.SetUint(uint64(e))
	case n.Token == nil && t.Fields == nil && t.Elem == nil, n.Token == nil && delegated(t):
		v.SetZero()
	case c.HoldsEntity(t.Go):
		return mismatch(n, "the name of an entity, or null")
	case delegated(t):
		return readDelegated(n, v)
	case isString && jsontype.Parses(t.Go) && !(v.CanFloat() && slices.Contains(notFinite, text)):
		// Such a type is written by its kind, so every form that Append gives is read that way.
		c.freeBuffers(t, p)
		return readDelegated(n, v)
	case v.Kind() == reflect.Struct:
		return c.readStruct(n, t, p)
	case v.Kind() == reflect.Array:
		return c.readArray(n, t, p)
	default:
		return readLeaf(n, v)
	}
	return nil
}

// freeBuffers is for a part of a value that is about to be overwritten whole.
func (c Codec) freeBuffers(t *layout.Type, p unsafe.Pointer) {
	if schema.BufferElem(t) != nil {
		ref := (*schema.Ref)(p)
		c.Heap.Free(*ref)
		*ref = schema.Ref{}
		return
	}
	for _, f := range t.Fields {
		c.freeBuffers(f.Type, unsafe.Add(p, f.Offset))
	}
	for i := 0; t.Go.Kind() == reflect.Array && i < t.Len; i++ {
		c.freeBuffers(t.Elem, unsafe.Add(p, i*t.Elem.Size))
	}
}

func mismatch(n *jsontree.Node, want string) error {
	return n.Errorf("it needs %s, not %s", want, n.Describe())
}

// readDelegated starts from zero, as what the value points to may be another's too.
func readDelegated(n *jsontree.Node, v reflect.Value) error {
	fresh, decoder := reflect.New(v.Type()), json.NewDecoder(bytes.NewReader(n.Text()))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(fresh.Interface()); err != nil {
		return n.Errorf("it needs a %v: %w", v.Type(), err)
	}
	v.Set(fresh.Elem())
	return nil
}

func (c Codec) readStruct(n *jsontree.Node, t *layout.Type, p unsafe.Pointer) error {
	fields := fieldsOf(t)
	if n.Token == nil {
		for _, f := range fields {
			_ = c.read(n, f.Type, unsafe.Add(p, f.Offset)) // null suits all
		}
		return nil
	}
	if !n.IsObject() {
		return mismatch(n, "an object with "+describe(fields))
	}
	given := make([]bool, len(fields))
	for _, item := range n.Items {
		i := slices.IndexFunc(fields, func(f field) bool { return f.key == item.Name() })
		if i < 0 {
			i = slices.IndexFunc(fields, func(f field) bool { return strings.EqualFold(f.key, item.Name()) })
		}
		if i < 0 {
			return item.Errorf("there is no field %q; the type has %s", item.Name(), describe(fields))
		}
		if given[i] {
			return item.Errorf("the field %s is there twice", fields[i].key)
		}
		given[i] = true
		if err := c.read(item, fields[i].Type, unsafe.Add(p, fields[i].Offset)); err != nil {
			return err
		}
	}
	return nil
}

func describe(fields []field) string {
	if len(fields) == 0 {
		return "no fields"
	}
	var keys []string
	for _, f := range fields {
		keys = append(keys, f.key)
	}
	return "the fields " + strings.Join(keys, ", ")
}

func (c Codec) readArray(n *jsontree.Node, t *layout.Type, p unsafe.Pointer) error {
	if n.Token != nil && (!n.IsArray() || len(n.Items) != t.Len) {
		if n.IsArray() {
			return n.Errorf("it needs %d items, not %d", t.Len, len(n.Items))
		}
		return mismatch(n, fmt.Sprintf("an array of %d items", t.Len))
	}
	for i := range t.Len {
		item := n
		if n.Token != nil {
			item = n.Items[i]
		}
		if err := c.read(item, t.Elem, unsafe.Add(p, i*t.Elem.Size)); err != nil {
			return err
		}
	}
	return nil
}

func (c Codec) readBuffer(n *jsontree.Node, t *layout.Type, ref *schema.Ref) error {
	elem := schema.BufferElem(t)
	text, isString := n.Token.(string)
	content := []byte(text)
	switch {
	case n.IsArray() && len(n.Items) > owned.MaxSize/elem.Size:
		return n.Errorf("a list holds at most %d bytes", owned.MaxSize)
	case n.IsArray():
		items := reflect.MakeSlice(reflect.SliceOf(elem.Go), len(n.Items), len(n.Items)).UnsafePointer()
		for i, item := range n.Items {
			if err := c.read(item, elem, unsafe.Add(items, i*elem.Size)); err != nil {
				return err
			}
		}
		content = unsafe.Slice((*byte)(items), len(n.Items)*elem.Size)
	case isText(t) && !isString && n.Token != nil:
		return mismatch(n, "a string")
	case !isText(t) && n.Token != nil:
		return mismatch(n, "an array")
	}
	return c.Heap.Splice(ref, 0, content, true)
}

func readLeaf(n *jsontree.Node, v reflect.Value) error {
	number, _ := n.Token.(json.Number)
	switch {
	case v.Kind() == reflect.Bool:
		b, ok := n.Token.(bool)
		if !ok {
			return mismatch(n, "true or false")
		}
		v.SetBool(b)
	case v.CanInt():
		x, err := strconv.ParseInt(whole(number), 10, v.Type().Bits())
		if limit := int64(-1) << (v.Type().Bits() - 1); err != nil {
			return mismatch(n, fmt.Sprintf("a whole number from %d to %d", limit, ^limit))
		}
		v.SetInt(x)
	case v.CanUint():
		x, err := strconv.ParseUint(whole(number), 10, v.Type().Bits())
		if err != nil {
			return mismatch(n, fmt.Sprintf("a whole number from 0 to %d", ^uint64(0)>>(64-v.Type().Bits())))
		}
		v.SetUint(x)
	case v.CanFloat():
		x, err := readFloat(n, v.Type().Bits())
		if err != nil {
			return err
		}
		v.SetFloat(x)
	case !n.IsArray() || len(n.Items) != 2:
		return mismatch(n, "an array of a real and an imaginary part")
	default:
		re, err := readFloat(n.Items[0], v.Type().Bits()/2)
		im, other := readFloat(n.Items[1], v.Type().Bits()/2)
		v.SetComplex(complex(re, im))
		return cmp.Or(err, other)
	}
	return nil
}

// whole returns the digits of a whole number that is written as 100.0 or 1e3, and any other
// number as it is.
func whole(number json.Number) string {
	if x, err := number.Float64(); strings.ContainsAny(string(number), ".eE") && err == nil && x == math.Trunc(x) && math.Abs(x) < 1<<53 {
		return strconv.FormatInt(int64(x), 10)
	}
	return string(number)
}

var notFinite = []string{"NaN", "Inf", "+Inf", "-Inf"}

func readFloat(n *jsontree.Node, bits int) (float64, error) {
	number, _ := n.Token.(json.Number)
	if text, _ := n.Token.(string); slices.Contains(notFinite, text) {
		number = json.Number(text)
	}
	x, err := strconv.ParseFloat(string(number), bits)
	if err != nil {
		return 0, mismatch(n, fmt.Sprintf("a number that fits a float%d", bits))
	}
	return x, nil
}

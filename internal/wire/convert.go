package wire

import (
	"fmt"
	"slices"
	"unsafe"
)

// This file loads values whose type has changed since they were saved.

// reconcile decides how the saved values of t become this program's.
func (d *decoder) reconcile(t *inType) {
	if t.saved.equal(t.model.shape) {
		if !t.PointerFree && (t.Decode == nil || t.Encode == nil && d.form == delta) {
			fail("the %v %v holds pointers, so loading it needs Encode and Decode functions: give it them with Define", t.Kind, t.Go)
		}
		return
	}
	if t.Builtin() {
		corrupt("the hierarchy has the wrong shape")
	}
	if d.form == delta {
		fail("the delta's %v has other fields than this program's; only checkpoints and exports are converted", t.Go)
	}
	t.converted = true
	for _, m := range t.Migrations {
		if m.From != nil && t.saved.equal(modelOf(m.From).shape) {
			t.migration = &m
			return
		}
	}
	t.match(t.saved, t.model.shape, "")
	for _, path := range t.dropped {
		d.dropped = append(d.dropped, t.Label()+path)
	}
}

// match pairs the fields of two shapes by name.
func (t *inType) match(saved, own *shape, path string) {
	if saved.code != own.code || saved.length != own.length {
		fail("%v%s was saved as %v and is now %v; add a Migration to the type's Definition", t.Go, path, saved, own)
	}
	if saved.elem != nil {
		t.match(saved.elem, own.elem, path+"[]")
	}
	for i, f := range own.fields {
		j := slices.IndexFunc(saved.fields, func(s field) bool { return s.name == f.name })
		if j < 0 {
			t.added = true
			continue
		}
		saved.fields[j].into = &own.fields[i]
		t.match(saved.fields[j].shape, f.shape, fmt.Sprintf("%s.%s", path, f.name))
	}
	for _, f := range saved.fields {
		if f.into == nil {
			t.dropped = append(t.dropped, path+"."+f.name)
		}
	}
}

// convert reads one flat value field by field, over what Init makes.
func (d *decoder) convert(t *inType, p unsafe.Pointer) {
	clear(t.Memory(p, 1))
	if t.added && t.Init != nil && t.Kind.Lifecycle {
		d.construct(t, p, t.Init)
		d.note(t, p)
		defer func() {
			if t.Destroy != nil {
				t.Copy(d.made[len(d.made)-1].Data, p, 1)
			}
		}()
	}
	d.refs = d.refs[:0]
	for _, f := range t.Refs {
		d.refs = append(d.refs, *f.In(p))
	}
	d.packed = t.Pack(d.packed[:0], p, 1)
	d.packed = append(d.packed, d.bytes(t.saved.width)...) // reading lists reuses the input's buffer
	own, saved := d.packed[:t.Width], d.packed[t.Width:]
	d.overlay(t.model, t.saved, t.model.shape, saved, own, 0)
	t.model.unpack(t.Memory(p, 1), own)
	for i, f := range t.Refs {
		*f.In(p) = d.refs[i]
	}
}

// overlay copies the matched parts of one packed value into another, and reads the
// lists into d.refs, from the list-th on.
func (d *decoder) overlay(m *model, saved, own *shape, src, dst []byte, list int) {
	switch saved.code {
	case codeStruct:
		for _, f := range saved.fields {
			if f.into == nil {
				d.skipLists(f.shape)
			} else {
				d.overlay(m, f.shape, f.into.shape, src[f.offset:], dst[f.into.offset:], list+f.into.list)
			}
		}
	case codeArray:
		for i := 0; i < saved.length && saved.width > 0; i++ {
			d.overlay(m, saved.elem, own.elem, src[i*saved.elem.width:], dst[i*own.elem.width:], list+i*own.elem.lists)
		}
	case codeList:
		d.list(&d.refs[list], d.heap, m.elems[list], saved.elem)
	default:
		copy(dst, src[:saved.width])
	}
}

func (d *decoder) skipLists(s *shape) {
	switch {
	case s.lists == 0:
	case s.code == codeList:
		d.skip(d.listLength(s.elem) * s.elem.width)
	case s.code == codeArray:
		for range s.length {
			d.skipLists(s.elem)
		}
	default:
		for _, f := range s.fields {
			d.skipLists(f.shape)
		}
	}
}

// migrate reads one value in its old type, whose lists the migration reads through
// the real world.
func (d *decoder) migrate(t *inType, p unsafe.Pointer) {
	from := modelOf(t.migration.From)
	old := from.Alloc(1)
	defer func() {
		for _, f := range from.Refs {
			d.world.Heap.Free(*f.In(old))
		}
	}()
	d.withLists(from, old, &d.world.Heap)
	d.world.Call(func(old unsafe.Pointer) {
		d.construct(t, p, func(v unsafe.Pointer) {
			if err := t.migration.Convert(v, old); err != nil {
				fail("migrating a %v: %w", t.Go, err)
			}
		})
	}, t.Definition, from.Type, old)
	d.note(t, p)
}

// construct has a callback make the value at p. It makes its lists in the real
// world, so they are copied, and freed there as storing them would have used them up.
func (d *decoder) construct(t *inType, p unsafe.Pointer, callback func(unsafe.Pointer)) {
	if len(t.Refs) == 0 {
		callback(p)
		return
	}
	v := t.Alloc(1) // off the arena, where a new list counts as not yet stored
	defer func() {
		for _, f := range t.Refs {
			d.world.Heap.FreeUnowned(*f.In(v))
		}
	}()
	d.world.Call(callback, t.Definition, t.Type, v)
	t.Copy(p, v, 1)
	d.copyLists(t.model, p)
}

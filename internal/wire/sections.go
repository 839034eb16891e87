package wire

import (
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/store"
)

// Each type with a State has a section, whose contents the State writes and reads.

func (e *encoder) sections() {
	for _, t := range e.types {
		if t.State == nil {
			continue
		}
		var base store.State
		if t.base != nil {
			base = t.base.State
		} else if e.form == delta {
			base = t.Kind.New(t.Component)
		}
		e.count(t.index + 1)
		t.State.Encode(sectionEncoder{e, t}, base)
	}
	e.count(0)
}

func (d *decoder) sections() {
	for i, t := range d.types {
		if t.State != nil {
			d.count("a section's tag", i+1, i+1)
			d.section(t)
		}
	}
	d.count("the tag after the last section", 0, 0)
}

func (d *decoder) section(t *inType) {
	var base store.State
	if d.form == delta {
		base = t.State
	}
	t.draft.State.Decode(sectionDecoder{d, t}, base)
}

// sectionEncoder is a store.Encoder.
type sectionEncoder struct {
	*encoder
	t *outType
}

func (e sectionEncoder) Number(x uint64)                      { e.number(x); e.spill() }
func (e sectionEncoder) Moment(m store.Moment)                { e.moment(m) }
func (e sectionEncoder) Bytes(p []byte)                       { e.bytes(p) }
func (e sectionEncoder) Values(p unsafe.Pointer, n int)       { e.values(e.t, p, n) }
func (e sectionEncoder) Changes(p, old unsafe.Pointer, n int) { e.changes(e.t, p, old, n) }
func (e sectionEncoder) Includes(h entity.Handle) bool        { return e.form != export || e.exported()[h] }

func (e sectionEncoder) Items(p unsafe.Pointer, n int) {
	e.values(e.t, p, n)
	for i := 0; i < n && !e.t.model.stored(); i++ {
		e.bytes([]byte{0})
	}
}

// sectionDecoder is a store.Decoder.
type sectionDecoder struct {
	*decoder
	t *inType
}

func (d sectionDecoder) Number() uint64                         { return d.number() }
func (d sectionDecoder) Moment() store.Moment                   { return d.moment() }
func (d sectionDecoder) Count(what string, least, most int) int { return d.count(what, least, most) }
func (d sectionDecoder) Bytes(p []byte)                         { d.fill(p) }
func (d sectionDecoder) Values(p unsafe.Pointer, n int)         { d.values(d.t, p, n) }
func (d sectionDecoder) Changes(p, old unsafe.Pointer, n int)   { d.changes(d.t, p, old, n) }
func (d sectionDecoder) Corrupt(format string, args ...any)     { corrupt(format, args...) }
func (d sectionDecoder) Current() store.State                   { return d.t.State }
func (d sectionDecoder) Check(err error)                        { check(err) }

func (d sectionDecoder) Entity(index uint32) entity.Handle {
	if d.form == export {
		return d.imported[index].draft
	}
	return d.draft.Index.At(index)
}

func (d sectionDecoder) Items(left int, more func(n int) unsafe.Pointer) {
	for t := d.t; left > 0; {
		n := min(left, batch(max(t.Size, t.saved.width)))
		if t.saved.width == 0 && t.saved.code != codeEncoded {
			d.skip(n)
		}
		d.charge(t, 2*n) // a list that doubles
		d.values(t, more(n), n)
		left -= n
	}
}

package event

import (
	"slices"
	"unsafe"

	"github.com/basalt/basalt/internal/unwind"
)

// Reader keeps copies of a queue's events for code outside the systems. It is no part
// of the world's state.
type Reader struct {
	queue          *Queue // nil once closed
	unread, handed values
}

// NewReader returns a reader of the events that are delivered from now on.
func (q *Queue) NewReader() *Reader {
	r := &Reader{q, values{of: q.of}, values{of: q.of}}
	q.readers = append(q.readers, r)
	return r
}

func (r *Reader) receive(event unsafe.Pointer) {
	c, before := r.queue.of, r.unread.n
	own := r.unread.extend(1)
	defer func() { r.unread.truncate(before) }()
	c.Copy(own, event, 1)
	c.Deepen(own)
	before++
}

// Read destroys the events that it last returned, and returns those that came since.
func (r *Reader) Read() (unsafe.Pointer, int) {
	destroy(&r.handed)
	r.unread, r.handed = r.handed, r.unread
	return r.handed.data, r.handed.n
}

// Close destroys the copies, and takes no more.
func (r *Reader) Close() {
	if q := r.queue; q != nil {
		r.queue, q.readers = nil, slices.DeleteFunc(slices.Clone(q.readers), func(other *Reader) bool { return other == r })
		defer destroy(&r.unread)
		destroy(&r.handed)
	}
}

func destroy(v *values) {
	defer v.truncate(0)
	if v.of.Clone != nil && v.n > 0 { // else the queue's own value stood for them all
		v.of.DestroyValues(v.data, v.n)
	}
}

// Close closes the readers.
func (q *Queue) Close() {
	readers := q.readers
	unwind.Each(len(readers), func(i int) { readers[i].Close() })
}

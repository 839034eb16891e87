package ecs

import (
	"iter"
	"runtime"
	"unsafe"
)

// A row loop is as fast as a slice loop only if the compiler inlines the iterator
// and the loop's body into one function. A defer would prevent that, so a body
// that panics leaves its hold on the world behind. The store tells such a hold
// from a real one by looking for this file in the call stack: only the iterators
// belong here.
var rowLoopFile = func() string {
	_, file, _, _ := runtime.Caller(0)
	return file
}()

// Row1 is an entity's row in [Rows1].
type Row1[A any] struct {
	a *A
}

// Get returns a pointer to the value, nil for an [Optional] one that is absent.
func (r Row1[A]) Get() *A { return r.a }

// Rows1 yields each match of q with its value of a component. That counts as a
// write, unless the handle is [Component.ReadOnly].
func Rows1[A any](q *Query, a Component[A]) iter.Seq2[Entity, Row1[A]] {
	return func(yield func(Entity, Row1[A]) bool) {
		var r rowCursor
		r.open(q)
		for run := r.next(); run != nil; run = r.next() {
			as := r.strip(a.view)
			for i, e := range run {
				if !yield(e, Row1[A]{(*A)(as.at(i, unsafe.Sizeof(*(*A)(nil))))}) {
					r.close()
					return
				}
			}
		}
	}
}

// Row2 is an entity's row in [Rows2].
type Row2[A, B any] struct {
	a *A
	b *B
}

// Get returns pointers to the values, nil for an [Optional] one that is absent.
func (r Row2[A, B]) Get() (*A, *B) { return r.a, r.b }

// Rows2 is [Rows1] for two components.
func Rows2[A, B any](q *Query, a Component[A], b Component[B]) iter.Seq2[Entity, Row2[A, B]] {
	return func(yield func(Entity, Row2[A, B]) bool) {
		var r rowCursor
		r.open(q)
		for run := r.next(); run != nil; run = r.next() {
			as, bs := r.strip(a.view), r.strip(b.view)
			for i, e := range run {
				if !yield(e, Row2[A, B]{(*A)(as.at(i, unsafe.Sizeof(*(*A)(nil)))), (*B)(bs.at(i, unsafe.Sizeof(*(*B)(nil))))}) {
					r.close()
					return
				}
			}
		}
	}
}

// Row3 is an entity's row in [Rows3].
type Row3[A, B, C any] struct {
	a *A
	b *B
	c *C
}

// Get returns pointers to the values, nil for an [Optional] one that is absent.
func (r Row3[A, B, C]) Get() (*A, *B, *C) { return r.a, r.b, r.c }

// Rows3 is [Rows1] for three components.
func Rows3[A, B, C any](q *Query, a Component[A], b Component[B], c Component[C]) iter.Seq2[Entity, Row3[A, B, C]] {
	return func(yield func(Entity, Row3[A, B, C]) bool) {
		var r rowCursor
		r.open(q)
		for run := r.next(); run != nil; run = r.next() {
			as, bs, cs := r.strip(a.view), r.strip(b.view), r.strip(c.view)
			for i, e := range run {
				if !yield(e, Row3[A, B, C]{(*A)(as.at(i, unsafe.Sizeof(*(*A)(nil)))), (*B)(bs.at(i, unsafe.Sizeof(*(*B)(nil)))), (*C)(cs.at(i, unsafe.Sizeof(*(*C)(nil))))}) {
					r.close()
					return
				}
			}
		}
	}
}

// Row4 is an entity's row in [Rows4].
type Row4[A, B, C, D any] struct {
	a *A
	b *B
	c *C
	d *D
}

// Get returns pointers to the values, nil for an [Optional] one that is absent.
func (r Row4[A, B, C, D]) Get() (*A, *B, *C, *D) { return r.a, r.b, r.c, r.d }

// Rows4 is [Rows1] for four components. For more, use [Query.Chunks].
func Rows4[A, B, C, D any](q *Query, a Component[A], b Component[B], c Component[C], d Component[D]) iter.Seq2[Entity, Row4[A, B, C, D]] {
	return func(yield func(Entity, Row4[A, B, C, D]) bool) {
		var r rowCursor
		r.open(q)
		for run := r.next(); run != nil; run = r.next() {
			as, bs, cs, ds := r.strip(a.view), r.strip(b.view), r.strip(c.view), r.strip(d.view)
			for i, e := range run {
				if !yield(e, Row4[A, B, C, D]{(*A)(as.at(i, unsafe.Sizeof(*(*A)(nil)))), (*B)(bs.at(i, unsafe.Sizeof(*(*B)(nil)))), (*C)(cs.at(i, unsafe.Sizeof(*(*C)(nil)))), (*D)(ds.at(i, unsafe.Sizeof(*(*D)(nil))))}) {
					r.close()
					return
				}
			}
		}
	}
}

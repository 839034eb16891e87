package event

import (
	"unsafe"

	"github.com/basalt/basalt/internal/store"
)

// values is a list on the Go heap, so its items may hold pointers. Past its end it is zero.
type values struct {
	of       *store.Component
	data     unsafe.Pointer
	n, limit int
}

func (v *values) at(i int) unsafe.Pointer { return v.of.At(v.data, i) }

// extend adds n zero values, at least one, and returns the first.
func (v *values) extend(n int) unsafe.Pointer {
	if v.n+n > v.limit {
		v.reallocate(max(v.n+n, 2*v.limit))
	}
	v.n += n
	return v.at(v.n - n)
}

func (v *values) reallocate(limit int) {
	data := v.of.Alloc(limit)
	v.of.Copy(data, v.data, v.n)
	v.data, v.limit = data, limit
}

func (v *values) truncate(n int) {
	if n < v.n {
		v.of.Clear(v.at(n), v.n-n)
		v.n = n
	}
}

func (v *values) dropFirst(n int) {
	if n < v.n {
		v.of.Copy(v.data, v.at(n), v.n-n)
	}
	v.truncate(v.n - n)
}

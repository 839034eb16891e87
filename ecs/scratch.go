package ecs

import (
	"math/bits"
	"sync"
	"unsafe"
)

// borrowed is room for the length of one call. It may hold anything.
type borrowed[T any] struct {
	items []T
	words *[]uint64 // that it lies in, if T is pointer-free
}

// spareWords has blocks of 1<<i words at each i.
var spareWords [64]sync.Pool

func borrow[T any](n int) borrowed[T] {
	size := int(unsafe.Sizeof(*new(T)))
	if size == 0 || n == 0 || !typeOf[T]().PointerFree {
		return borrowed[T]{items: make([]T, n)}
	}
	class := bits.Len(uint((n*size+7)/8 - 1))
	words, _ := spareWords[class].Get().(*[]uint64)
	if words == nil {
		words = new(make([]uint64, 1<<class))
	}
	// The words are aligned for any type, and enough.
	return borrowed[T]{unsafe.Slice((*T)(unsafe.Pointer(&(*words)[0])), n), words}
}

func (b borrowed[T]) giveBack() {
	if b.words != nil {
		spareWords[bits.Len(uint(len(*b.words)-1))].Put(b.words)
	}
}

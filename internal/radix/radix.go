// Package radix sorts by numeric keys, stably.
package radix

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"unsafe"
)

const (
	digitBits = 11
	digits    = 3 // in 32 bits
	// few is the most items that are sorted by comparison.
	few = 256
)

// Order returns the places of the keys in ascending order, with equal keys in their own.
// It overwrites keys, and the result lies in scratch, which is twice as long.
func Order(keys, scratch []uint64) []uint32 {
	n := len(keys)
	items, spare := scratch[:n], scratch[n:2*n]
	var varying uint64
	for i, key := range keys {
		items[i], varying = key<<32|uint64(i), varying|(key^keys[0])
	}
	if uint32(varying) != 0 {
		items, spare = byHighHalf(items, spare)
	}
	if varying>>32 != 0 {
		// The low half of an item is now its rank so far, and spare leads from that to its place.
		for rank, item := range items {
			items[rank], spare[rank] = keys[uint32(item)]&^math.MaxUint32|uint64(rank), item
		}
		sorted, _ := byHighHalf(items, keys)
		for i, item := range sorted {
			items[i] = spare[uint32(item)]
		}
	}
	order := halves(spare, n)
	for i, item := range items {
		order[i] = uint32(item)
	}
	return order
}

// byHighHalf sorts items whose low halves ascend, and returns them and the other slice.
func byHighHalf(items, spare []uint64) (sorted, other []uint64) {
	if len(items) <= few {
		slices.Sort(items)
		return items, spare
	}
	var counts [digits][1 << digitBits]uint32
	for _, item := range items {
		counts[0][item>>32&(1<<digitBits-1)]++
		counts[1][item>>(32+digitBits)&(1<<digitBits-1)]++
		counts[2][item>>(32+2*digitBits)]++
	}
	for d := range counts {
		next, shift := &counts[d], uint(32+d*digitBits)
		if int(next[items[0]>>shift&(1<<digitBits-1)]) == len(items) {
			continue
		}
		start := uint32(0)
		for digit, count := range next {
			next[digit], start = start, start+count
		}
		for _, item := range items {
			digit := item >> (shift & 63) & (1<<digitBits - 1)
			spare[next[digit]] = item
			next[digit]++
		}
		items, spare = spare, items
	}
	return items, spare
}

// OrderByComparing is Order for keys of any type. scratch is as long as they are.
func OrderByComparing[K cmp.Ordered](keys []K, scratch []uint64) []uint32 {
	order := halves(scratch, len(keys))
	for i := range order {
		order[i] = uint32(i)
	}
	slices.SortFunc(order, func(a, b uint32) int { return cmp.Or(cmp.Compare(keys[a], keys[b]), cmp.Compare(a, b)) })
	return order
}

// halves views the start of words as n smaller ones.
func halves(words []uint64, n int) []uint32 {
	return unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(words[:n]))), n)
}

// Keys stores keys for Order that are in the order that cmp.Compare gives some numbers. Those of
// up to 32 bits take no more.
func Keys[K cmp.Ordered](keys []uint64, numbers []K) {
	switch p, n := unsafe.Pointer(unsafe.SliceData(numbers)), len(numbers); reflect.TypeFor[K]().Kind() {
	case reflect.Float32:
		for i, x := range unsafe.Slice((*float32)(p), n) {
			keys[i] = uint64(floatKey(math.Float32bits(x), 1<<31, 0xff<<23))
		}
	case reflect.Float64:
		for i, x := range unsafe.Slice((*float64)(p), n) {
			keys[i] = floatKey(math.Float64bits(x), 1<<63, 0x7ff<<52)
		}
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		widen(keys, p, n, unsafe.Sizeof(numbers[0]), 1<<(8*unsafe.Sizeof(numbers[0])-1))
	default:
		widen(keys, p, n, unsafe.Sizeof(numbers[0]), 0)
	}
}

// floatKey puts NaN first, and makes the zeros equal.
func floatKey[U uint32 | uint64](bits, sign, infinity U) U {
	magnitude := bits &^ sign
	key := sign + magnitude
	if bits >= sign {
		key = sign - magnitude
	}
	if magnitude > infinity {
		return 0
	}
	return key
}

// widen flips the sign bit, if any, of n integers of a size.
func widen(keys []uint64, p unsafe.Pointer, n int, size uintptr, sign uint64) {
	switch size {
	case 1:
		widenFrom[uint8](keys, p, n, sign)
	case 2:
		widenFrom[uint16](keys, p, n, sign)
	case 4:
		widenFrom[uint32](keys, p, n, sign)
	default:
		widenFrom[uint64](keys, p, n, sign)
	}
}

func widenFrom[U uint8 | uint16 | uint32 | uint64](keys []uint64, p unsafe.Pointer, n int, sign uint64) {
	for i, x := range unsafe.Slice((*U)(p), n) {
		keys[i] = uint64(x) ^ sign
	}
}

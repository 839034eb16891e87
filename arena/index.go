package arena

import "unsafe"

// An index has a record of each block cut from a slab. A freed block keeps its
// record and waits, cached, on the list of its class: the blocks of exactly its
// span. So reuse wastes no space, and takes the block most likely to be in the
// CPU's cache.
type index struct {
	records []record // records[none] is unused
	buckets []int32  // hash of an address to a chain of records; a power of two long
	vacant  int32    // list of records that describe no block

	classes     []class
	classBySpan map[int32]int32
	classHints  [256]uint16 // by hash of a span; the map alone costs a third of a warm allocation
	cachedBytes int64
}

// none ends every list of records.
const none = 0

type record struct {
	start *byte // nil if vacant
	size  int32 // 0 unless live
	class int32
	chain int32 // next in its bucket
	next  int32 // next cached in its class, or next vacant
}

type class struct {
	span   int32
	cached int32 // the block freed last
}

func newIndex() index {
	return index{
		records:     make([]record, 1, 16),
		buckets:     make([]int32, 16),
		classBySpan: make(map[int32]int32),
	}
}

func (x *index) reset() {
	clear(x.records)
	clear(x.buckets)
	clear(x.classBySpan)
	x.records, x.classes = x.records[:1], x.classes[:0]
	x.vacant, x.cachedBytes = none, 0
}

// hash spreads evenly spaced numbers over 31 bits.
func hash(n uintptr) int { return int(uint64(n/lineSize) * 0x9E3779B97F4A7C15 >> 33) }

// hintedClass returns the class of a span if it is at hand.
func (x *index) hintedClass(span int) (id int32, ok bool) {
	id = int32(x.classHints[hash(uintptr(span))>>23])
	return id, int(id) < len(x.classes) && int(x.classes[id].span) == span
}

// classOf finds or makes the class of a span.
func (x *index) classOf(span int) int32 {
	id, ok := x.classBySpan[int32(span)]
	if !ok {
		id = int32(len(x.classes))
		x.classes = append(x.classes, class{span: int32(span)})
		x.classBySpan[int32(span)] = id
	}
	x.classHints[hash(uintptr(span))>>23] = uint16(id)
	return id
}

func (r *record) address() uintptr { return uintptr(unsafe.Pointer(r.start)) }

// bytes returns the block's first n bytes. n is at most the span of its class,
// all of which lies in one slab.
func (r *record) bytes(n int) []byte { return unsafe.Slice(r.start, n) }

func (x *index) bucket(addr uintptr) *int32 {
	return &x.buckets[hash(addr)&(len(x.buckets)-1)]
}

// find returns the live or cached block that starts at addr, or none.
func (x *index) find(addr uintptr) int32 {
	id := *x.bucket(addr)
	for id != none && x.records[id].address() != addr {
		id = x.records[id].chain
	}
	return id
}

// findLive returns the live block that is exactly b, or none.
func (x *index) findLive(b []byte) int32 {
	if id := x.find(address(b)); len(b) > 0 && int(x.records[id].size) == len(b) {
		return id
	}
	return none
}

// add records the new live block b.
func (x *index) add(b []byte, class int32) {
	id := x.vacant
	if id != none {
		x.vacant = x.records[id].next
	} else {
		if len(x.records) > len(x.buckets) {
			x.rehash()
		}
		id = int32(len(x.records))
		x.records = append(x.records, record{})
	}
	x.records[id] = record{start: &b[0], size: int32(len(b)), class: class}
	x.link(id)
}

func (x *index) link(id int32) {
	r := &x.records[id]
	head := x.bucket(r.address())
	r.chain, *head = *head, id
}

// rehash enlarges the table. It runs only when no record is vacant.
func (x *index) rehash() {
	x.buckets = make([]int32, 4*len(x.buckets))
	for id := 1; id < len(x.records); id++ {
		x.link(int32(id))
	}
}

// compact gives up the vacant records if most are. No block may be cached.
func (x *index) compact(live int) {
	if len(x.records) < 64+4*live {
		return
	}
	old, small := x.records, newIndex()
	x.records, x.buckets, x.vacant = small.records, small.buckets, none
	for _, r := range old {
		if r.start != nil {
			x.add(r.bytes(int(r.size)), r.class)
		}
	}
}

// cache turns a live block into a cached one.
func (x *index) cache(id int32) {
	r := &x.records[id]
	c := &x.classes[r.class]
	r.size, r.next, c.cached = 0, c.cached, id
	x.cachedBytes += int64(c.span)
}

// reuse makes the newest cached block of a class live, or returns nil.
func (x *index) reuse(class int32, size int) []byte {
	c := &x.classes[class]
	if c.cached == none {
		return nil
	}
	r := &x.records[c.cached]
	r.size, c.cached = int32(size), r.next
	x.cachedBytes -= int64(c.span)
	return r.bytes(size)
}

// appendCached appends the span of every cached block to list.
func (x *index) appendCached(list []hole) []hole {
	for _, c := range x.classes {
		for id := c.cached; id != none; id = x.records[id].next {
			list = append(list, hole{bytes: x.records[id].bytes(int(c.span)), state: dirty})
		}
	}
	return list
}

// evict forgets every cached block.
func (x *index) evict() {
	for i := range x.classes {
		c := &x.classes[i]
		for c.cached != none {
			id := c.cached
			r := &x.records[id]
			link := x.bucket(r.address())
			for *link != id {
				link = &x.records[*link].chain
			}
			*link, c.cached = r.chain, r.next
			*r, x.vacant = record{next: x.vacant}, id
		}
	}
	x.cachedBytes = 0
}

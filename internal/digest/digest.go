// Package digest hashes a world's contents, the same way on every platform.
package digest

import (
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"sync"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/schema"
	"github.com/basalt/basalt/internal/store"
)

var (
	le         = binary.LittleEndian
	castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })
	hashers    = sync.Pool{New: func() any { return new(hasher) }}
)

// pieceBytes is how much is packed at a time, so that it stays in the L1 cache.
const pieceBytes = 16 << 10

// hasher runs two CRCs with different polynomials: 64 bits at the speed of the
// CPU's instructions for them.
type hasher struct {
	crcs
	buf []byte

	reached  *graph // of the managed values so far; nil until one is long
	version1 bool
	sawNaN   bool             // in the last piece, so the next may well have one
	of       *store.Component // whose State is being hashed
}

func (h *hasher) writeInt(n int) {
	h.buf = le.AppendUint64(h.buf[:0], uint64(n))
	h.write(h.buf)
}

// take returns the hash of what was written, scrambled so that such hashes may
// be added up, and starts afresh.
func (h *hasher) take() uint64 {
	sum := digest{crc: h.sum()}
	h.settled = pair{}
	return sum.hash()
}

func scramble(x uint64) uint64 {
	const odd = 0xd6e8feb86659fd93
	x = (x ^ x>>32) * odd
	x = (x ^ x>>32) * odd
	return x ^ x>>32
}

// World hashes the entities in iteration order, their values and switches, and
// the chunk values and the other state. Types count by name, in any order.
// A chunk value or resource that is zero is as if it had never been asked for.
func World(w *store.World) uint64 { return world(w, false) }

// WorldVersion1 is the checksum by which a version 1 delta names its base. It walks
// all that each managed value reaches, however often, and differs from World only
// for the values that [hasher.managed] describes, and for names that vary by build.
func WorldVersion1(w *store.World) uint64 { return world(w, true) }

func world(w *store.World, version1 bool) uint64 {
	h := hashers.Get().(*hasher)
	defer func() {
		h.reached, h.of = nil, nil
		hashers.Put(h)
	}()
	h.version1 = version1
	h.take()
	components, sum := w.Components(), uint64(1)
	for t := range w.Live.All {
		sum = scramble(sum + h.table(t))
	}
	for _, c := range components {
		if c.Kind == store.PerChunk {
			sum += h.chunkValues(c)
		} else if c.State != nil {
			sum += h.state(c)
		}
	}
	return sum
}

func (h *hasher) state(c *store.Component) uint64 {
	h.name(c)
	h.of = c
	if counts, sum := c.State.Hash(h), h.take(); counts {
		return sum
	}
	return 0
}

func (h *hasher) Bytes(p []byte)                 { h.write(p) }
func (h *hasher) Values(p unsafe.Pointer, n int) { h.values(h.of, p, n) }

func (h *hasher) name(c *store.Component) {
	name := c.HashedName
	if h.version1 {
		name = c.Version1Name
	}
	h.buf = append(append(h.buf[:0], cmp.Or(c.Alias, name)...), 0, byte(c.Kind.Code))
	h.write(h.buf)
}

func (h *hasher) table(t *store.Table) uint64 {
	h.writeInt(t.Len())
	for _, ch := range t.Chunks {
		// Handles are 8 bytes each, with no padding.
		h.write(unsafe.Slice((*byte)(unsafe.Pointer(&ch.Handles[0])), ch.Len*int(unsafe.Sizeof(entity.Handle(0)))))
	}
	sum := h.take()
	for _, c := range t.Members {
		h.name(c)
		if c.Kind == store.Shared {
			h.values(c, t.Group(c).Data, 1)
		}
		for i := 0; c.Kind == store.PerEntity && i < len(t.Chunks); i++ {
			col := c.Column(t.Chunks[i])
			h.values(c, col.Data, t.Chunks[i].Len)
			if col.Off != nil && col.Off.Mask != (store.Mask{}) {
				h.writeInt(i)
				h.buf, _ = binary.Append(h.buf[:0], le, col.Off.Mask[:]) // a slice of words cannot fail
				h.write(h.buf)
			}
		}
		sum += h.take()
	}
	return sum
}

func (h *hasher) chunkValues(c *store.Component) (sum uint64) {
	for t := range c.World.Live.All {
		for _, ch := range t.Chunks {
			if p := c.Data(ch); p != nil && !c.IsZero(p) {
				h.name(c)
				h.writeInt(int(uint32(ch.Handles[0])))
				h.values(c, p, 1)
				sum += h.take()
			}
		}
	}
	return sum
}

func (h *hasher) values(c *store.Component, p unsafe.Pointer, n int) {
	if !c.PointerFree && !h.version1 {
		h.managed(c, p, n)
		return
	}
	step := max(1, pieceBytes/max(c.Width, 1))
	for i := 0; i < n && c.Width > 0; i += step {
		if c.Gapless && h.inPlace(c.Type, c.Memory(c.At(p, i), min(step, n-i))) {
			continue
		}
		h.buf = AppendValues(h.buf[:0], c, c.At(p, i), min(step, n-i))
		h.write(h.buf)
	}
}

// inPlace hashes gapless values where they lie, unless they may hold a NaN.
func (h *hasher) inPlace(t *schema.Type, values []byte) bool {
	if h.sawNaN || len(values) < leastFold {
		if h.sawNaN = !lacksNaNs(t, values); !h.sawNaN {
			h.write(values)
		}
		return !h.sawNaN
	}
	before := h.crcs
	if h.sawNaN = !h.write(values) && !lacksNaNs(t, values); h.sawNaN {
		h.crcs = before
	}
	return !h.sawNaN
}

// AppendValues appends a form of the n values at p that is equal for equal
// values, whatever their padding, addresses and kinds of NaN.
func AppendValues(dst []byte, c *store.Component, p unsafe.Pointer, n int) []byte {
	switch {
	case !c.PointerFree:
		for i := range n {
			dst = appendManaged(dst, c.Type, c.At(p, i))
		}
		return dst
	case len(c.Refs) > 0:
		return appendWithLists(dst, c, p, n)
	}
	return appendPacked(dst, c.Type, p, n)
}

// appendWithLists follows each packed value with the length and items of its lists.
func appendWithLists(dst []byte, c *store.Component, p unsafe.Pointer, n int) []byte {
	for i := 0; i < n; i++ {
		// Values whose lists are empty have forms of one length, and are packed together.
		stride, empty := c.Width+8*len(c.Refs), c.WithoutBuffers(c.At(p, i), n-i)
		start, run := len(dst), min(empty+1, n-i)
		dst = c.PackApart(dst, c.At(p, i), run, stride)
		c.FoldNaNsApart(dst[start:], stride)
		if i += empty; i == n {
			break
		}
		dst = dst[:len(dst)-8*len(c.Refs)]
		for _, f := range c.Refs {
			content := c.World.Heap.Bytes(*f.In(c.At(p, i)))
			count := len(content) / f.Elem.Size
			dst = appendPacked(le.AppendUint64(dst, uint64(count)), f.Elem, unsafe.Pointer(unsafe.SliceData(content)), count)
		}
	}
	return dst
}

func appendPacked(dst []byte, t *schema.Type, p unsafe.Pointer, n int) []byte {
	start := len(dst)
	dst = t.Pack(dst, p, n)
	t.FoldNaNs(dst[start:])
	return dst
}

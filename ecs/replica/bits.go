package replica

import (
	"encoding/binary"
	"math/bits"
)

var le = binary.LittleEndian

// bitWriter fills bytes from their lowest bit.
type bitWriter struct {
	data []byte // longer than what is written
	at   int    // in bits
}

// put writes the n bits of v, at most 56, which has no others set.
func (w *bitWriter) put(v uint64, n int) {
	i, used := w.at>>3, w.at&7
	if i+8 > len(w.data) {
		w.grow()
	}
	le.PutUint64(w.data[i:], uint64(w.data[i])&(1<<used-1)|v<<used)
	w.at += n
}

func (w *bitWriter) grow() { w.data = append(w.data, make([]byte, len(w.data)+64)...) }

// putCount writes a number from 0 up, in fewer bits the smaller it is. It must be under 2²⁷.
func (w *bitWriter) putCount(v int) {
	n := bits.Len(uint(v+1)) - 1
	w.put(uint64(v+1-1<<n)<<(n+1)|(1<<n-1), 2*n+1)
}

func countSize(v int) int { return 2*bits.Len(uint(v+1)) - 1 }

// putBits copies n bits of src from one on.
func (w *bitWriter) putBits(src []byte, from, n int) {
	for r := (bitReader{data: src, at: from}); n > 0; n -= 56 {
		w.put(r.get(min(n, 56)), min(n, 56))
	}
}

func (w *bitWriter) bytes() []byte { return w.data[:(w.at+7)/8] }

// bitReader reads zeros past the end.
type bitReader struct {
	data []byte
	at   int
}

func (r *bitReader) left() int { return 8*len(r.data) - r.at }

// peek returns the next 56 bits, and perhaps more.
func (r *bitReader) peek() uint64 {
	if i := r.at >> 3; i+8 <= len(r.data) {
		return le.Uint64(r.data[i:]) >> (r.at & 7)
	}
	var tail [8]byte
	copy(tail[:], r.data[min(r.at>>3, len(r.data)):])
	return le.Uint64(tail[:]) >> (r.at & 7)
}

func (r *bitReader) get(n int) uint64 {
	v := r.peek() & (1<<n - 1)
	r.at += n
	return v
}

// ones reads a run of set bits, and the clear one that ends it if it is shorter than most.
func (r *bitReader) ones(most int) int {
	n := min(bits.TrailingZeros64(^r.peek()), most)
	r.at += min(n+1, most)
	return n
}

func (r *bitReader) count() int {
	n := r.ones(28)
	return int(r.get(n)) + 1<<n - 1
}

// A word is sent as enough of its low bits to tell it from any value that the client may have. Its
// class, the place of that number in wordBits, goes first as a run of set bits.
var wordBits = [...]int{0, 3, 5, 9, 16, 32}

const lastClass = len(wordBits) - 1

// wordCodes has a class's code for each length of the distance that it must cover.
var wordCodes = func() (codes [33]struct{ prefix, prefixBits, bits uint8 }) {
	for length, class := 1, 1; length < len(codes); length++ {
		if class < lastClass && length >= wordBits[class] {
			class++
		}
		codes[length].prefix, codes[length].prefixBits, codes[length].bits = 1<<class-1, uint8(min(class+1, lastClass)), uint8(wordBits[class])
	}
	codes[0].prefixBits = 1
	return codes
}()

// putWord writes v for a reader whose old value is at most distance away.
func (w *bitWriter) putWord(v, distance uint32) {
	code := wordCodes[bits.Len32(distance)]
	w.put(uint64(v)&(1<<(code.bits&63)-1)<<(code.prefixBits&7)|uint64(code.prefix), int(code.prefixBits+code.bits))
}

// word returns the value nearest to old that has the low bits that follow.
func (r *bitReader) word(old uint32) uint32 {
	n := wordBits[r.ones(lastClass)]
	if n == 0 {
		return old
	}
	return old + uint32(int32(uint32(r.get(n))-old)<<(32-n)>>(32-n))
}

// distance is the shorter way round from a to b.
func distance(a, b uint32) uint32 {
	sign := uint32(int32(a-b) >> 31)
	return (a - b) ^ sign - sign
}

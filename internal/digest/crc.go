package digest

import (
	"hash/crc32"
	"sync"
)

// A pair is a polynomial for each of the two CRCs, with x⁰ in the top bit.
type pair struct{ a, b uint32 }

var one = pair{1 << 31, 1 << 31}

func (p pair) times(q pair) (product pair) {
	for range 32 {
		product.a ^= q.a & -(p.a >> 31)
		product.b ^= q.b & -(p.b >> 31)
		p = pair{p.a << 1, p.b << 1}
		q = pair{q.a>>1 ^ crc32.Castagnoli&-(q.a&1), q.b>>1 ^ crc32.IEEE&-(q.b&1)}
	}
	return product
}

func (p pair) inverted() pair { return pair{^p.a, ^p.b} }

// update returns the CRCs after more bytes.
func (p pair) update(more []byte) pair {
	return pair{crc32.Update(p.a, castagnoli(), more), crc32.Update(p.b, crc32.IEEETable, more)}
}

// shifts[k][d] is the shift of d<<(8*k) bytes.
var shifts = sync.OnceValue(func() *[8][256]pair {
	table, step := new([8][256]pair), pair{one.a >> 8, one.b >> 8}
	for k := range table {
		power := one
		for d := range table[k] {
			table[k][d], power = power, power.times(step)
		}
		step = power
	}
	return table
})

// shiftOf returns the shift of n bytes.
func shiftOf(n int64) pair {
	shift := shifts()[0][byte(n)]
	for k, n := 1, n>>8; n > 0; k, n = k+1, n>>8 {
		shift = shift.times(shifts()[k][byte(n)])
	}
	return shift
}

// A digest stands for a string of bytes. Those of two strings give that of the two
// joined, in constant time.
type digest struct {
	crc   pair
	shift pair // x to the power of the length in bits
}

var nothing = digest{shift: one}

func digestOf(p []byte) digest { return digest{pair{}.update(p), shiftOf(int64(len(p)))} }

func (d digest) then(next digest) digest {
	if d == nothing {
		return next
	} else if next == nothing {
		return d
	}
	crc := d.crc.times(next.shift)
	return digest{pair{crc.a ^ next.crc.a, crc.b ^ next.crc.b}, d.shift.times(next.shift)}
}

func (d digest) hash() uint64 { return scramble(uint64(d.crc.a)<<32 | uint64(d.crc.b)) }

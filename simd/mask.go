package simd

import (
	"encoding/binary"
	"fmt"
	"iter"
	"math/bits"

	"github.com/basalt/basalt/asm"
)

// Mask marks rows: row i is bit i%64 of word i/64. A [64]uint64 on the stack
// has room for 4,096 rows, which is any chunk. Combine masks word by word with
// Go's bit operators.
type Mask []uint64

// Has reports whether a row is marked. In a kernel, m.Has(i) costs almost nothing.
func (m Mask) Has(row int) bool { return m[row>>6]>>(row&63)&1 != 0 }

// Count returns the number of marked rows.
func (m Mask) Count() (rows int) {
	for _, word := range m {
		rows += bits.OnesCount64(word)
	}
	return rows
}

// Rows yields the marked rows in ascending order.
func (m Mask) Rows() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range m {
			for ; word != 0; word &= word - 1 {
				if !yield(64*i + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// forRows returns the words of m that cover so many rows.
func (m Mask) forRows(kernel string, rows int) Mask {
	words := (rows + 63) / 64
	if len(m) < words {
		refuse(kernel, "needs a mask of %d words for %d rows, but it has %d", words, rows, len(m))
	}
	return m[:words]
}

// Comparison is a test of [Compare]. A NaN fails every one.
type Comparison uint8

// The comparisons.
const (
	Less         Comparison = iota // x < limit
	LessEqual                      // x <= limit
	Greater                        // x > limit
	GreaterEqual                   // x >= limit
)

// Compare marks the rows of x that pass the test against limit. Elements have
// one lane. It returns the (len(x)+63)/64 words at the start of buffer, which
// it overwrites; bits past the last row are clear.
func Compare[T any](buffer Mask, x []T, test Comparison, limit T) Mask {
	if test > GreaterEqual {
		refuse("Compare", "there is no comparison %d", test)
	}
	mask := buffer.forRows("Compare", len(x))
	apart("Compare", "the mask and x", mask, x)
	if narrowAxes[T]("Compare", 1, 1) {
		compare(out[uint64](mask), in[float32](x), test, axesOf[float32](&limit)[0])
	} else {
		compare(out[uint64](mask), in[float64](x), test, axesOf[float64](&limit)[0])
	}
	return mask
}

func compare[F float](mask []uint64, x []F, test Comparison, limit F) {
	sign := F(1)
	if test == Greater || test == GreaterEqual {
		sign, limit = -1, -limit // x > limit exactly when -x < -limit
	}
	strict, done := test == Less || test == Greater, 0
	if strict {
		done = asm.Less(first(mask), first(x), sign, limit, len(x))
	} else {
		done = asm.LessEqual(first(mask), first(x), sign, limit, len(x))
	}
	for ; done < len(x); done += 64 {
		mask[done/64] = compareWord(x[done:min(len(x), done+64)], strict, sign, limit)
	}
}

// compareWord works from the last row down, so that it shifts by constants only.
func compareWord[F float](x []F, strict bool, sign, limit F) (word uint64) {
	i := len(x)
	for ; i%4 != 0; i-- {
		v := x[i-1] * sign
		word = word<<1 | bit(v < limit || !strict && v == limit)
	}
	for ; i >= 4; i -= 4 {
		v := four(x, i-4)
		a, b, c, d := v[0]*sign, v[1]*sign, v[2]*sign, v[3]*sign
		if strict {
			word = word<<4 + (bit(a < limit) + 2*bit(b < limit) + 4*(bit(c < limit)+2*bit(d < limit)))
		} else {
			word = word<<4 + (bit(a <= limit) + 2*bit(b <= limit) + 4*(bit(c <= limit)+2*bit(d <= limit)))
		}
	}
	return word
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

// Select copies each row of dst from marked where mask marks it, and from
// unmarked elsewhere. Elements have 1 to 4 lanes. The mask may be longer than
// the rows need, and must not overlap dst.
func Select[T any](dst []T, mask Mask, marked, unmarked []T) {
	narrowAxes[T]("Select", 1, maxAxes)
	narrowTriple("Select", dst, marked, unmarked)
	mask = in[uint64](mask.forRows("Select", len(dst)))
	apart("Select", "dst and the mask", dst, mask)
	done := selectRows(first(out[uint32](dst)), first(mask), first(in[uint32](marked)), first(in[uint32](unmarked)), lanesIn[uint32, T](), len(dst))
	for done < len(dst) {
		end := min(len(dst), (done|63)+1)
		selectWord(dst[done:end], mask[done/64]>>(done%64), marked[done:end], unmarked[done:end])
		done = end
	}
}

func selectRows(dst *uint32, mask *uint64, marked, unmarked *uint32, words, rows int) (done int) {
	switch words {
	case 1:
		return asm.Select1(dst, mask, marked, unmarked, rows)
	case 2:
		return asm.Select2(dst, mask, marked, unmarked, rows)
	case 3:
		return asm.Select3(dst, mask, marked, unmarked, rows)
	case 4:
		return asm.Select4(dst, mask, marked, unmarked, rows)
	case 6:
		return asm.Select6(dst, mask, marked, unmarked, rows)
	}
	return asm.Select8(dst, mask, marked, unmarked, rows)
}

func selectWord[T any](dst []T, word uint64, marked, unmarked []T) {
	sources := [2]*T{first(unmarked), first(marked)} // indexing these spares an unpredictable branch
	for i := range dst {
		dst[i] = *at(sources[word&1], i)
		word >>= 1
	}
}

// MaskOf marks the rows that are true, and returns the part of buffer that it used. It is the quick
// way to find the few rows that a kernel has flagged. It panics if buffer is too short.
func MaskOf(buffer Mask, flags []bool) Mask {
	words := (len(flags) + 63) / 64
	if len(buffer) < words {
		panic(fmt.Sprintf("simd.MaskOf: needs a buffer of %d words for %d rows, not %d", words, len(flags), len(buffer)))
	}
	rest := bytesOfBools(flags)
	for i := range words {
		var word uint64
		if len(rest) >= 64 {
			for k := range 8 { // the product gathers the low bit of each byte in its top byte
				word = word>>8 | binary.LittleEndian.Uint64(rest[8*k:])*0x0102040810204080&(0xff<<56)
			}
			rest = rest[64:]
		} else {
			for k, flag := range rest {
				word |= uint64(flag) << k
			}
		}
		buffer[i] = word
	}
	return buffer[:words]
}

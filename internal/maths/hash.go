package maths

import "math"

// These are the random numbers of simd.Rand. Saved runs depend on their bits.

// wordSalt parts the words of a sequence: word n is mix32(counter + n*wordSalt).
const wordSalt = 0x9e3779b9

// mix32 is the finaliser of MurmurHash3. AVX2 has no wider multiply.
func mix32(h uint32) uint32 {
	h = (h ^ h>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	return h ^ h>>16
}

// Counter starts an entity's sequence.
func Counter(key, entity uint64) uint32 {
	return mix32(uint32(entity)^uint32(key)) ^ uint32(entity>>32) ^ uint32(key>>32)
}

// TwoWords is the next 64 bits of a sequence.
func TwoWords(counter uint32) uint64 {
	return uint64(mix32(counter)) | uint64(mix32(counter+wordSalt))<<32
}

// Unit32 is a sequence's number in [0, 1) for an axis.
func Unit32(counter uint32, axis int) float32 {
	return math.Float32frombits(mix32(counter+uint32(axis)*wordSalt)>>9|one32) - 1
}

// Unit64 is [Unit32] with two words to a number.
func Unit64(counter uint32, axis int) float64 {
	return math.Float64frombits(TwoWords(counter+uint32(2*axis)*wordSalt)>>12|one64) - 1
}

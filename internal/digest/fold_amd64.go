//go:build !purego

package digest

import (
	"github.com/klauspost/cpuid/v2"

	"github.com/basalt/basalt/internal/isa"
)

// These move the two halves of 16 bytes on by a block. They are x¹⁰⁸⁷ and x¹⁰²³ modulo the
// product, with x⁰ in the top bit. In that order of bits, a multiplication adds one more x.
const firstFactor, secondFactor = 0xe0d410b84946a711, 0x146658cbac0e7016

var canFold = cpuid.CPU.Supports(cpuid.VPCLMULQDQ)

// fold makes block stand for itself followed by the whole blocks of p, or reports that the CPU cannot.
// On the way it finds the greatest 32-bit word without its top bit.
func fold(block *[foldBytes]byte, p []byte) (greatest uint32, ok bool) {
	if !canFold || isa.Lanes() == 0 {
		return 0, false
	}
	const piece = 64 << 10 // assembly cannot be preempted
	for ; len(p) > 0; p = p[min(piece, len(p)):] {
		greatest = max(greatest, foldBlocks(block, &p[0], min(piece, len(p)), firstFactor, secondFactor))
	}
	return greatest, true
}

//go:noescape
func foldBlocks(block *[foldBytes]byte, p *byte, n int, first, second uint64) (greatest uint32)

//go:build !purego

package asm

import "github.com/basalt/basalt/internal/isa"

// These steer the cache of amd64 and compute nothing, so they are not generated.

// StreamCopy does dst = src, past the cache. dst is 32-byte aligned.
func StreamCopy(dst, src *uint32, rows int) (done int) {
	for end := rows &^ 7; isa.Lanes() != 0 && done < end; done = min(done+piece, end) {
		streamCopy(dst, src, done, min(done+piece, end))
	}
	return done
}

// StreamZero does dst = 0, past the cache. dst is 32-byte aligned.
func StreamZero(dst *uint32, rows int) (done int) {
	for end := rows &^ 7; isa.Lanes() != 0 && done < end; done = min(done+piece, end) {
		streamZero(dst, done, min(done+piece, end))
	}
	return done
}

// Prefetch asks the cache for the line at each address, which need not be valid.
func Prefetch(addresses *uint64, rows int) {
	for done := 0; isa.Lanes() != 0 && done < rows; done += piece {
		prefetch(addresses, done, min(done+piece, rows))
	}
}

//go:noescape
func streamCopy(dst, src *uint32, from, to int)

//go:noescape
func streamZero(dst *uint32, from, to int)

//go:noescape
func prefetch(addresses *uint64, from, to int)

//go:build !amd64 || purego

package asm

// StreamCopy does dst = src, past the cache, on amd64.
func StreamCopy(dst, src *uint32, rows int) (done int) { return 0 }

// StreamZero does dst = 0, past the cache, on amd64.
func StreamZero(dst *uint32, rows int) (done int) { return 0 }

// Prefetch asks the cache for the line at each address, on amd64.
func Prefetch(addresses *uint64, rows int) {}

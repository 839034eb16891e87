//go:build (amd64 || arm64) && !purego

package goroutine

// CheapID reports whether ID takes nanoseconds, and not microseconds.
const CheapID = true

// ID returns a number other than 0 that no other living goroutine has: the address of
// the runtime's record of it.
func ID() int64

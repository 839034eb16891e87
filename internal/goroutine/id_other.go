//go:build !(amd64 || arm64) || purego

package goroutine

import (
	"runtime"
	"sync"
)

// CheapID reports whether ID takes nanoseconds, and not microseconds.
const CheapID = false

// header is room for the start of a stack trace, which would else be allocated.
var header struct {
	sync.Mutex
	text [40]byte
}

// ID returns a number other than 0 that no other living goroutine has: the one in its
// stack trace.
func ID() (id int64) {
	header.Lock()
	defer header.Unlock()
	runtime.Stack(header.text[:], false)
	for _, digit := range header.text[len("goroutine "):] {
		if digit == ' ' {
			break
		}
		id = 10*id + int64(digit-'0')
	}
	return id
}

// Package goroutine tells goroutines apart, and finds out what they are doing.
package goroutine

import (
	"bytes"
	"runtime"
	"strings"
)

// Frames counts the calls in the caller's stack that lie in a source file. Those that
// a panic is about to end are unwinding, and the others running.
//
// A panic ends the calls up to the one that deferred the function now running. That is
// known only for a function literal, by its name. For any other, all are taken to end.
func Frames(file string) (running, unwinding int) {
	pcs := make([]uintptr, 64)
	for runtime.Callers(0, pcs) == len(pcs) {
		pcs = make([]uintptr, 2*len(pcs))
	}
	frames := runtime.CallersFrames(pcs[:runtime.Callers(0, pcs)])
	callee, deferred := "", ""
	for more := true; more; {
		var frame runtime.Frame
		switch frame, more = frames.Next(); {
		case frame.Function == "runtime.gopanic" || frame.Function == "runtime.Goexit":
			deferred = callee
		case frame.File == file && deferred == "":
			running++
		case frame.File == file:
			unwinding++
		case declares(frame.Function, deferred):
			deferred = ""
		}
		callee = frame.Function
	}
	return running, unwinding
}

// declares reports whether a function literal lies directly in a function. What the
// body of a range loop defers runs after the loop, so such a body declares nothing.
func declares(function, literal string) bool {
	rest, inside := strings.CutPrefix(literal, function+".")
	return inside && !strings.Contains(rest, ".") && !strings.Contains(function[strings.LastIndex(function, ".")+1:], "-range")
}

// OthersMayBeIn reports whether the stack of another goroutine has a call in a source
// file, or is too deep to tell. It stops all goroutines for a moment.
func OthersMayBeIn(file string) bool {
	stacks := make([]byte, 64<<10)
	n := runtime.Stack(stacks, true)
	for ; n == len(stacks); n = runtime.Stack(stacks, true) {
		stacks = make([]byte, 4*len(stacks))
	}
	_, others, _ := bytes.Cut(stacks[:n], []byte("\n\n"))
	return bytes.Contains(others, []byte(file+":")) || bytes.Contains(others, []byte("frames elided"))
}

package race

import "sync/atomic"

// Counter is an atomic counter that does not order its users in the eyes of
// the race detector. An ordinary atomic would hide races between goroutines
// that merely touch it one after the other.
type Counter struct{ n atomic.Int64 }

// Add adds delta and returns the new value.
func (c *Counter) Add(delta int64) int64 {
	hideSync()
	n := c.n.Add(delta)
	showSync()
	return n
}

// Load returns the value.
func (c *Counter) Load() int64 {
	hideSync()
	n := c.n.Load()
	showSync()
	return n
}

// CompareAndSwap sets the value to next if it is old, and reports whether it did.
func (c *Counter) CompareAndSwap(old, next int64) bool {
	hideSync()
	swapped := c.n.CompareAndSwap(old, next)
	showSync()
	return swapped
}

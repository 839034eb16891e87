package osmem

import (
	"math"
	"math/bits"
	"runtime"
	"sync/atomic"
)

const unlimited = math.MaxInt64

// capacity is 0 until it has been read.
var capacity atomic.Int64

// Capacity returns the most memory that this process could hold: the least of
// RAM plus swap, its control group's limit and its address space. It is as of the
// last call of [GroupRoom], and costs one load.
func Capacity() int64 {
	if capacity.Load() == 0 {
		GroupRoom(0, 0)
	}
	return capacity.Load()
}

// GroupRoom reads the limits afresh, at tens of microseconds a call, and returns
// how many more bytes the control group can take once the held bytes of regions
// have all been touched. Where there is room for want bytes, it may say less than
// there is, but not less than want.
func GroupRoom(held, want int64) int64 {
	addresses := int64(1 << 46)
	if bits.UintSize == 32 || runtime.GOARCH == "wasm" {
		addresses = 3 << 29 // leaves the Go heap a share of 2 GiB
	}
	total, room := limits(held, want)
	capacity.Store(min(addresses, total))
	return room
}

// Available returns how many more bytes the process could fill just now, given
// what else is running. It asks the kernel each time, at some microseconds a
// call, and is huge where the system does not say.
func Available() int64 {
	pool.Lock()
	pooled := pool.coldBytes + int64(pool.warmBytes)
	pool.Unlock()
	return min(unused()-pooled, addressRoom()) + pooled
}

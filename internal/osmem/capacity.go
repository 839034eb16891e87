package osmem

import (
	"math"
	"math/bits"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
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

// readingLife is how long a reading of the limits may serve. One takes about a tenth
// of a millisecond, which would show beside the making of a large world.
const readingLife = 50 * time.Millisecond

var reading struct {
	sync.Mutex
	at      time.Time
	halfway int64 // from what was held then to the most that could be
}

// GroupRoom returns how many more bytes the control group can take once the held
// bytes of regions have all been touched. Where there is room for want bytes, it may
// say less than there is, but not less than want. It reads the limits afresh unless
// it has just done so and found ample room.
func GroupRoom(held, want int64) int64 {
	reading.Lock()
	defer reading.Unlock()
	if room := reading.halfway - held; want < room && time.Since(reading.at) < readingLife {
		return room
	}
	addresses := int64(1 << 46)
	if bits.UintSize == 32 || runtime.GOARCH == "wasm" {
		addresses = 3 << 29 // leaves the Go heap a share of 2 GiB
	}
	total, room := limits(held, want)
	capacity.Store(min(addresses, total))
	reading.at, reading.halfway = time.Now(), held+min(room, capacity.Load()-held)/2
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

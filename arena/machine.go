package arena

import (
	"fmt"
	"sync/atomic"

	"github.com/basalt/basalt/internal/osmem"
)

// probeSize is the request from which asking the kernel what is free costs
// little beside touching the memory.
const probeSize = 16 << 20

// processMapped is the sum of Stats.Mapped over all arenas. A kernel that
// overcommits grants mappings it cannot fill, and kills the process later, so
// the arenas keep count themselves.
var processMapped atomic.Int64

// granted is how far processMapped may rise before the control group is consulted
// again, beyond the first probeSize bytes. It stays at most probeSize ahead, so
// that small requests notice a new limit, or other users of the group, in time.
var granted atomic.Int64

// checkMachine refuses more bytes than the machine can add. With probe it also
// allows for what programs outside the control group are using.
func checkMachine(more int64, probe bool) error {
	held := processMapped.Load()
	if granted.Load() > held+probeSize {
		granted.Store(held + probeSize)
	}
	room := min(osmem.Capacity(), max(granted.Load(), probeSize)) - held
	if probe || more > room { // so no refusal rests on an old limit
		room = osmem.GroupRoom(held, more)
		room = min(room, osmem.Capacity()-held)
		granted.Store(held + max(room, 0))
	}
	if probe && more <= room {
		room = osmem.Available()
	}
	if more > room {
		return fmt.Errorf("%w: %d more bytes are needed and this machine has room for %d",
			ErrOutOfMemory, more, max(room, 0))
	}
	return nil
}

// systemRefusal wraps an error from the operating system.
func systemRefusal(size int, err error) error {
	return fmt.Errorf("%w: cannot map %d bytes: %w", ErrOutOfMemory, size, err)
}

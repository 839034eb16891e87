package osmem

import (
	"io/fs"
	"os"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

var root = os.DirFS("/")

// margin is left for page tables and the rest of the program.
const margin = 64 << 20

// limits returns RAM plus swap within the control group's limits, and GroupRoom.
func limits(held, want int64) (total, room int64) {
	info := readText(root, "proc/meminfo")
	ram, ok := kibField(info, "MemTotal:")
	if !ok {
		return unlimited, unlimited
	}
	swap, _ := kibField(info, "SwapTotal:")
	swapFree, _ := kibField(info, "SwapFree:")
	most := allowance{ram: ram, swap: swap, both: ram + swap}
	left := allowance{ram: ample, swap: swapFree, both: ample}
	readGroups(root, &most, &left)
	if total, room = most.total(), left.total(); room >= ample {
		return total, unlimited
	}
	// The group is charged for a page only once it is touched. Counting those is
	// slow, so the last count serves until the answer depends on a new one.
	room -= min(margin, total/32) + held
	if charged := min(held, max(touched.Load(), 0)); room+charged >= want || charged == held {
		return total, room + charged
	}
	swapped, _ := kibField(readText(root, "proc/self/status"), "VmSwap:")
	charged := min(held, residentBytes()+swapped)
	touched.Store(charged)
	return total, room + charged
}

// unused returns the memory to be had before the kernel kills a process.
func unused() int64 {
	info := readText(root, "proc/meminfo")
	ram, ok := kibField(info, "MemAvailable:")
	if !ok {
		return unlimited
	}
	swap, _ := kibField(info, "SwapFree:")
	return ram + swap - margin
}

// addressRoom returns how many more bytes may be mapped under RLIMIT_AS.
func addressRoom() int64 {
	left := addressesLeft()
	if left == unlimited {
		return left
	}
	return left - runtimeShare()
}

// runtimeShare is the address space left to the Go runtime, which dies when it
// cannot reserve its next 64 MiB, and may need twice that to align them.
var runtimeShare = sync.OnceValue(func() int64 { return min(192<<20, addressesLeft()/2) })

func addressesLeft() int64 {
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_AS, &limit) != nil || limit.Cur >= unlimited {
		return unlimited
	}
	used, _ := kibField(readText(root, "proc/self/status"), "VmSize:")
	return int64(limit.Cur) - used
}

// readText returns a file's text, or nothing: a missing file sets no limit.
func readText(sys fs.FS, name string) string {
	b, _ := fs.ReadFile(sys, name)
	return string(b)
}

// readNumber returns the number that a file holds, if it does.
func readNumber(sys fs.FS, name string) (int64, bool) {
	n, err := strconv.ParseInt(strings.TrimSpace(readText(sys, name)), 10, 64)
	return n, err == nil
}

// kibField returns, in bytes, the value of a line such as "MemTotal: 12 kB".
func kibField(text, name string) (int64, bool) {
	_, text, _ = strings.Cut(text, name)
	text, _, _ = strings.Cut(text, "kB")
	n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	return n << 10, err == nil
}

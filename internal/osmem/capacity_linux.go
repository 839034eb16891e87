package osmem

import (
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

var root = os.DirFS("/")

func installed() int64 { return installedIn(root) }

func installedIn(sys fs.FS) int64 {
	info := readText(sys, "proc/meminfo")
	ram, ok := kibField(info, "MemTotal:")
	if !ok {
		return unlimited
	}
	swap, _ := kibField(info, "SwapTotal:")
	total := ram + swap
	for line := range strings.Lines(readText(sys, "proc/self/cgroup")) {
		_, line, _ = strings.Cut(strings.TrimSpace(line), ":")
		controllers, group, _ := strings.Cut(line, ":")
		switch {
		case controllers == "": // version 2
			ram = min(ram, groupLimit(sys, "sys/fs/cgroup", group, "memory.max"))
			swap = min(swap, groupLimit(sys, "sys/fs/cgroup", group, "memory.swap.max"))
		case strings.Contains(controllers, "memory"):
			ram = min(ram, groupLimit(sys, "sys/fs/cgroup/memory", group, "memory.limit_in_bytes"))
			total = min(total, groupLimit(sys, "sys/fs/cgroup/memory", group, "memory.memsw.limit_in_bytes"))
		}
	}
	return min(total, ram+swap)
}

// groupLimit returns the tightest limit on a control group and its ancestors.
func groupLimit(sys fs.FS, mount, group, file string) int64 {
	limit := int64(unlimited)
	for dir := path.Join("/", group); ; dir = path.Dir(dir) {
		text := strings.TrimSpace(readText(sys, path.Join(mount, dir, file)))
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			limit = min(limit, n)
		}
		if dir == "/" {
			return limit
		}
	}
}

// unused returns the memory to be had before the kernel kills a process.
func unused() int64 {
	const margin = 64 << 20 // for page tables and the rest of the program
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

package osmem

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
)

// ample is more than any machine has, and small enough to add up.
const ample = 1 << 60

// An allowance is an amount of RAM, of swap, and of the two together.
type allowance struct{ ram, swap, both int64 }

func (a allowance) total() int64 { return min(a.ram+a.swap, a.both) }

// readGroups lowers most to the limits of the process's control group and its
// ancestors, and left to what is unused of them. Where there is no limit, it
// reads no usage.
func readGroups(sys fs.FS, most, left *allowance) {
	host := *most
	for line := range strings.Lines(readText(sys, "proc/self/cgroup")) {
		_, line, _ = strings.Cut(strings.TrimSpace(line), ":")
		controllers, name, _ := strings.Cut(line, ":")
		for dir := path.Join("/", name); ; dir = path.Dir(dir) {
			if controllers == "" { // version 2
				g := group{sys, path.Join("sys/fs/cgroup", dir)}
				g.lower(&most.ram, &left.ram, "memory.max", "memory.current", "active_file", "inactive_file", "slab_reclaimable")
				if host.swap > 0 {
					g.lower(&most.swap, &left.swap, "memory.swap.max", "memory.swap.current")
				}
			} else if slices.Contains(strings.Split(controllers, ","), "memory") {
				g := group{sys, path.Join("sys/fs/cgroup/memory", dir)}
				cache := []string{"total_active_file", "total_inactive_file"}
				g.lower(&most.ram, &left.ram, "memory.limit_in_bytes", "memory.usage_in_bytes", cache...)
				if host.swap > 0 {
					g.lower(&most.both, &left.both, "memory.memsw.limit_in_bytes", "memory.memsw.usage_in_bytes", cache...)
				}
			}
			if dir == "/" {
				break
			}
		}
	}
}

type group struct {
	sys fs.FS
	dir string
}

// lower applies one limit of the group. The reclaimable lines of memory.stat count
// as unused. They leave out tmpfs and locked files, which the kernel cannot drop.
func (g group) lower(most, left *int64, limitFile, usageFile string, reclaimable ...string) {
	limit, ok := readNumber(g.sys, path.Join(g.dir, limitFile))
	if !ok || limit >= ample {
		return
	}
	used, _ := readNumber(g.sys, path.Join(g.dir, usageFile))
	if len(reclaimable) > 0 {
		for line := range strings.Lines(readText(g.sys, path.Join(g.dir, "memory.stat"))) {
			if name, value, _ := strings.Cut(strings.TrimSpace(line), " "); slices.Contains(reclaimable, name) {
				n, _ := strconv.ParseInt(value, 10, 64)
				used -= n
			}
		}
	}
	*most, *left = min(*most, limit), min(*left, limit-min(max(used, 0), limit))
}

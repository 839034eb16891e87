//go:build unix

package replacefile

import (
	"os"
	"syscall"
)

// copyOwner gives the file the previous one's owner and group, or else its group, as far
// as the process may.
func copyOwner(file *os.File, previous os.FileInfo) {
	if stat, ok := previous.Sys().(*syscall.Stat_t); ok && file.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = file.Chown(-1, int(stat.Gid))
	}
}

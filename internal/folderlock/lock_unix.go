//go:build unix && !aix && !solaris

package folderlock

import (
	"os"
	"syscall"
)

// lock locks the folder itself, so it leaves no file behind.
func lock(dir string) (unlock func(), taken bool) {
	folder, err := os.Open(dir)
	if err != nil {
		return func() {}, false
	}
	err = syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	return func() {
		_ = syscall.Flock(int(folder.Fd()), syscall.LOCK_UN) // a child that is just starting may have the folder open too
		folder.Close()
	}, err == syscall.EWOULDBLOCK
}

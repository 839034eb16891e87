// Package folderlock keeps two programs from working in one folder.
package folderlock

// Try locks a folder until unlock is called or the process ends, unless another has it. Where the
// file system has no locks, as on some networks, it succeeds and keeps no one out.
func Try(dir string) (unlock func(), ok bool) {
	unlock, taken := lock(dir)
	if taken {
		unlock()
		return nil, false
	}
	return unlock, true
}

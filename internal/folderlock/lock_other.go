//go:build !windows && (!unix || aix || solaris)

package folderlock

func lock(string) (unlock func(), taken bool) { return func() {}, false }

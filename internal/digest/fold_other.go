//go:build !amd64 || purego

package digest

func fold(*[foldBytes]byte, []byte) (greatest uint32, ok bool) { return 0, false }

//go:build !amd64 || purego

package digest

func fold(*[foldBytes]byte, []byte) bool { return false }

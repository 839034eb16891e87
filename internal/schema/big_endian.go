//go:build armbe || arm64be || mips || mips64 || mips64p32 || ppc || ppc64 || s390 || s390x || sparc || sparc64

package schema

// Checksums and files take values as they lie in memory.
const _ int = "Basalt needs a little-endian CPU"

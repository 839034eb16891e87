package simd

import "github.com/basalt/basalt/internal/isa"

// Path is an implementation of the kernels.
type Path uint8

// The paths. They differ in speed only.
const (
	Go     Path = iota // portable Go
	AVX2               // amd64 assembly, 256 bits wide
	AVX512             // amd64 assembly, 512 bits wide
	NEON               // arm64 assembly
)

// String returns "go", "avx2", "avx512" or "neon", as BASALT_SIMD spells them.
func (p Path) String() string { return isa.Set(p).String() }

// Running returns the path in use. A program starts on the last of [Paths],
// unless the environment variable BASALT_SIMD names another.
func Running() Path { return Path(isa.InUse()) }

// Active is [Running], except that it reports AVX512 as AVX2. So
// Active() == AVX2 tells whether AVX2 code of your own may run.
func Active() Path {
	if p := Running(); p != AVX512 {
		return p
	}
	return AVX2
}

// Paths lists the paths that can run here, from Go to the widest.
func Paths() []Path {
	var paths []Path
	for _, set := range isa.Available() {
		paths = append(paths, Path(set))
	}
	return paths
}

// Use switches the whole process to path p. If p cannot run here, it returns an
// error that says why and changes nothing. It is safe while kernels are running.
func Use(p Path) error { return isa.Use(isa.Set(p)) }

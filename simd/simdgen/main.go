// Simdgen compiles your own Go loops to AVX2, AVX-512 and NEON.
//
// Put these lines in a package, and run go generate:
//
//	//go:generate go run github.com/basalt/basalt/simd/simdgen
//
//	//simd:kernel Move
//	func move(pos, vel []Vec2, dt float32) {
//		for i := range pos {
//			pos[i].X += vel[i].X * dt
//			pos[i].Y += vel[i].Y * dt
//		}
//	}
//
// Simdgen writes Move, which has the same signature and gives the same results on
// every CPU, into files named simd_gen*. Commit them. What a kernel may contain is
// in docs/kernels.md.
//
// Usage:
//
//	simdgen [-check] [directory ...]
//
// The default is the current directory. With -check it writes nothing, and fails if
// the generated files are out of date.
package main

import (
	"flag"
	"fmt"
	"os"

	"github.com/basalt/basalt/internal/simdgen"
)

func main() {
	check := flag.Bool("check", false, "write nothing, and fail if the generated files are out of date")
	flag.Usage = func() {
		fmt.Fprintln(flag.CommandLine.Output(), "usage: simdgen [-check] [directory ...]")
		flag.PrintDefaults()
	}
	flag.Parse()
	run, dirs, status := simdgen.Generate, flag.Args(), 0
	if *check {
		run = simdgen.Check
	}
	if len(dirs) == 0 {
		dirs = []string{"."}
	}
	for _, dir := range dirs {
		if err := run(dir); err != nil {
			fmt.Fprintln(os.Stderr, err)
			status = 1
		}
	}
	os.Exit(status)
}

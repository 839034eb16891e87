// Package check runs kernels against their references. The test copies it into the
// module that it builds, and reads these lines from its output:
//
//	run NUMBER CASE             before each call, so that a crash has a name
//	fail NUMBER CASE: CAUSE
//	done NUMBER RUNS PANICS
package check

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime/debug"
	"strings"

	"github.com/basalt/basalt/simd"
)

// Role says what a parameter is for.
type Role int

// The roles.
const (
	Value   Role = iota // any value of its type
	Rows                // a slice with an element for each row
	Table               // a short slice
	Mask                // a slice with a bit for each row
	Pointer             // to one value
	Count               // the number of rows
	Offset              // an int from 0 to MaxOffset
)

// MaxOffset is the largest Offset.
const MaxOffset = 5

// Param describes a parameter.
type Param struct {
	Role    Role
	Leads   bool // its length is the number of rows
	Written bool
	Loose   bool // values with padding are assigned whole, which may change the padding
	Extra   int  // elements that it needs beyond the rows
	Least   int  // elements that it needs in any case
}

// Inputs describes what a kernel takes.
type Inputs struct {
	Risky  bool // it panics for many values
	Params []Param
}

// Kernel is a function under test. Its types have the same layout as those of its reference.
type Kernel struct {
	Number         int
	Run, Reference any
	Inputs
}

// A reference reports its progress here.
var (
	Row  int  // the last row that it began
	Done bool // it has left its loop
)

// Main checks the kernels.
func Main(kernels []Kernel) {
	seed := flag.Uint64("seed", 1, "seed of the inputs")
	from := flag.Int("from", 0, "skip kernels with a lower number")
	flag.Parse()
	debug.SetPanicOnFault(true)
	for _, k := range kernels {
		if k.Number >= *from {
			k.check(rand.New(rand.NewPCG(*seed, ^uint64(k.Number))))
		}
	}
}

// check reports the first failure on each path. Short inputs come first.
func (k Kernel) check(r *rand.Rand) {
	lengths := []int{
		0, 1, 2, 3, 4, 4, 5, 7, 8, 8, 9, 12, 15, 16, 16, 16, 17, 17 + r.IntN(14), 31, 32, 32, 33,
		34 + r.IntN(29), 63, 64, 65, 66 + r.IntN(64), 130 + r.IntN(maxRows-130),
	}
	failed, panics := map[simd.Path]bool{}, 0
	for _, n := range lengths {
		t := newTrial(k, r, n)
		fmt.Printf("run %d the reference, %s\n", k.Number, t)
		Row, Done = -1, false
		want := t.call(k.Reference, false)
		if want.panic != nil {
			panics++
		}
		for _, path := range simd.Paths() {
			if failed[path] {
				continue
			}
			if err := simd.Use(path); err != nil {
				panic(err)
			}
			name := fmt.Sprintf("%d path %s, %s", k.Number, path, t)
			fmt.Println("run", name)
			if cause := t.compare(t.call(k.Run, true), want); cause != "" {
				fmt.Printf("fail %s: %s\n", name, cause)
				failed[path] = true
			}
		}
	}
	fmt.Println("done", k.Number, len(lengths), panics)
}

// outcome is what a call did.
type outcome struct {
	results []reflect.Value
	memory  [][]byte // of each buffer, with its margins
	panic   any
}

func invoke(f reflect.Value, args []reflect.Value) (results []reflect.Value, panicked any) {
	defer func() { panicked = recover() }()
	return f.Call(args), nil
}

// fault describes a panic that came from a bad access, and is empty for any other.
func fault(panicked any) string {
	if at, ok := panicked.(interface{ Addr() uintptr }); ok {
		return fmt.Sprintf("fault at %#x", at.Addr())
	}
	if err, ok := panicked.(error); ok && strings.Contains(err.Error(), "invalid memory address") {
		return "fault: " + err.Error()
	}
	return ""
}

// Package ssa is one step of a kernel's loop, for any number of lanes: a straight
// list of values, in which masks have taken the place of branches.
//
// A value is right in the lanes that the source would have computed it for, and
// holds anything in the others. So a part of the list may be skipped when no lane
// needs it. A step stores nothing until its end, so it can give up at any point
// before that and leave its rows to the Go twin. That is how kernels panic.
package ssa

import (
	"fmt"
	"strings"

	"github.com/basalt/basalt/internal/simdgen/num"
)

// The operations besides those of package num. Arguments are in brackets.
const (
	Const num.Op = "const"
	Param num.Op = "param" // at offset Bits of the kernel's arguments
	Base  num.Op = "base"  // the first row of the step
	Lanes num.Op = "lanes" // the number of rows in a step
	Lane  num.Op = "lane"  // 0, 1, 2 and so on
	Row   num.Op = "row"   // (k) is each lane's row plus k

	Select   num.Op = "select"   // (mask, then, otherwise)
	Least    num.Op = "least"    // (x, y) is x if x < y, or else y
	Most     num.Op = "most"     // (x, y) is x if x > y, or else y
	FromBits num.Op = "frombits" // (word) has bit n of word in lane n, for 32 lanes at most

	Zeros    num.Op = "zeros"    // an address that stands in for one out of bounds
	Address  num.Op = "address"  // (base, index) of an element of Size bytes, or () at offset Bits of the arguments
	Checked  num.Op = "checked"  // (address) may be read from here on, and not before
	LoadOne  num.Op = "loadone"  // (address) at offset Bits, for every lane
	LoadBits num.Op = "loadbits" // (address) at offset Bits has the bits of the step's rows, from the byte with the first
	LoadRows num.Op = "loadrows" // (address) at offset Bits of rows of Size bytes
	Cycle    num.Op = "cycle"    // (address) repeats Size bytes over the lanes
	Element  num.Op = "element"  // (base, index) has Bits bytes at base + index*Size in each lane
	Gather   num.Op = "gather"   // (element) at offset Bits

	StoreRows num.Op = "storerows" // (address, values...) at Offsets of rows of Size bytes
	StoreBits num.Op = "storebits" // (address, mask) with a bit for each lane
	Bail      num.Op = "bail"      // (mask, bad) gives up the step if both hold in a lane

	Skip   num.Op = "skip"   // (mask) jumps to its End if no lane is set
	End    num.Op = "end"    //
	Loop   num.Op = "loop"   // starts a loop that runs at least once
	Phi    num.Op = "phi"    // (first, next) is a variable of a Loop, and keeps its last value after it
	Repeat num.Op = "repeat" // (mask) sets the variables, and goes back if a lane is set

	Carry      num.Op = "carry"      // (address) holds a result for each lane, from step to step
	SetCarry   num.Op = "setcarry"   // (carry, value)
	AddInOrder num.Op = "addinorder" // (address, terms...) adds to one number, row by row
)

// Value is a number in each lane, or an effect.
type Value struct {
	Op      num.Op
	Kind    num.Kind // never one whose width depends on the platform
	Args    []*Value
	Bits    uint64
	Size    int
	Offsets []int

	// Max bounds the value as an unsigned 64-bit number, so it is huge if the value may be negative.
	Max uint64

	Varying  bool // it is in a vector, as every float is. Other values are the same in all lanes
	Loaded   bool // it depends on a slice's elements
	Carried  bool // it depends on an earlier row
	Floating bool // it is not in the list, and is computed where it is first needed

	Phis    []*Value // of a Loop and its Repeat
	Results []Result // of a Skip
	Leaves  bool     // it is such a result
	Steady  bool     // a Skip that goes the same way in nearly every step

	id     int
	first  *Value // that computes the same, perhaps in a region that has ended
	region *Value // the Skip or Loop around it
	end    *Value // of a Skip or Loop
	live   bool
}

// Result is a value that is used after its region, and what stands for it when the region is
// skipped. Whatever a register last held would do, but reading it would chain one step to the next.
type Result struct{ Value, Otherwise *Value }

// Func is the body of a kernel's loop.
type Func struct {
	Body    []*Value
	Values  []*Value // those of Body, and the floating ones
	Carries []*Value
	Cursors []*Value // the addresses of the step's rows
	Zeros   int      // the size of the largest element that may be read at Zeros
	Cost    int      // roughly, instructions in a step
	Loops   bool     // the cost has no bound
	Bails   bool
	Aligned bool // a step must start at a multiple of its size, which is 16 rows at most
}

// IsConst reports whether v is the constant with these bits.
func (v *Value) IsConst(bits uint64) bool { return v.Op == Const && v.Bits == bits }

// Live reports whether [Builder.Keep] has reached v.
func (v *Value) Live() bool { return v.live }

// Below reports whether v is known to be at least 0 and less than 2ⁿ.
func (v *Value) Below(n int) bool { return v.Max>>n == 0 }

func (v *Value) String() string {
	if v.Op == Const && v.Kind.Float() {
		return fmt.Sprint(v.Kind.ToFloat(v.Bits))
	} else if v.Op == Const {
		return fmt.Sprint(int64(v.Bits))
	} else if v.Floating && v.Op != Phi {
		return "(" + v.definition() + ")"
	}
	return fmt.Sprint("v", v.id)
}

func (v *Value) definition() string {
	text := string(v.Op)
	for _, arg := range v.Args {
		text += " " + arg.String()
	}
	if v.Bits != 0 || v.Size != 0 {
		text += fmt.Sprintf(" [%d of %d]", v.Bits, v.Size)
	}
	return text
}

func (f *Func) String() string {
	var text strings.Builder
	for _, v := range f.Body {
		fmt.Fprintf(&text, "%v %v = %s\n", v, v.Kind, v.definition())
		if v.Op == Loop {
			for _, phi := range v.Phis {
				fmt.Fprintf(&text, "%v %v = %s\n", phi, phi.Kind, phi.definition())
			}
		}
	}
	return text.String()
}

// Package vector turns a step into the instructions of one instruction set. It moves
// fields between rows and lanes, and builds each operation that the set lacks from
// those that it has.
package vector

import (
	"github.com/basalt/basalt/internal/simdgen/machine"
	"github.com/basalt/basalt/internal/simdgen/num"
)

type (
	reg     = *machine.Reg
	address = machine.Address
)

// MulEven multiplies the low halves of 64-bit lanes into whole lanes.
const MulEven num.Op = "muleven"

// Condition is a state of the flags, as the jumps for when it holds and when it does not.
type Condition struct{ If, Unless string }

// Target emits the instructions of one set. A scalar holds an integer extended to
// 64 bits, or a bool as 0 or -1. A mask is for lanes of 32 or of 64 bits, and is
// given with the signed kind of that width.
type Target interface {
	machine.Target

	// Lanes is the number of 32-bit words in a vector. Shuffles work within groups of Group words.
	Lanes() int
	Group() int

	// Frame names the registers with the address of the arguments and the current row, and loads the end row.
	Frame() (args, row string, to reg)
	Advance(row reg, by int)
	StartLoop(label string)
	Compare(op num.Op, signed bool, x, y reg) Condition
	Any(mask reg) Condition

	// Do works on scalars or on vectors, and returns nil if the set has no such operation.
	// Scalars shift modulo 64 and vectors as Go does. Dividing scalars never faults.
	Do(op num.Op, kind num.Kind, args ...reg) reg
	Select(kind num.Kind, mask, x, y reg) reg
	Extend(kind num.Kind, scalar reg) reg
	// Convert turns one or two registers into one or two, or returns nil. A float that
	// becomes an integer is in range.
	Convert(from, to num.Kind, args ...reg) []reg
	Bits(mask reg) reg
	FromBits(scalar reg) reg // may return nil

	// Shuffle gives each word of a group the word of x, or past that of y, that pattern names. -1 is any.
	Shuffle(x, y reg, pattern []int) reg
	// Permute is Shuffle for one source, over all its groups.
	Permute(x reg, pattern []int) reg
	// Halves joins a group of x and one of y. Only a set with two groups needs it, or StoreGroup.
	StoreGroup(to address, vector reg, group int)
	Halves(x reg, xGroup int, y reg, yGroup int) reg

	Integer(bits uint64) reg
	Const(kind num.Kind, bits uint64) reg
	Table(words ...uint32) reg
	Broadcast(kind num.Kind, scalar reg) reg
	Zeros(bytes int) reg

	Index(base, index reg, size int) address
	Pointer(address) reg
	LoadScalar(num.Kind, address) reg
	StoreScalar(size int, to address, scalar reg)
	Load(address) reg
	Store(to address, vector reg)
	Splat(num.Kind, address) reg
	// LoadNarrow and StoreNarrow have one or two bytes in memory for each 32-bit lane.
	LoadNarrow(num.Kind, address) reg
	StoreNarrow(size int, to address, vector reg)
	// Collect fills a vector with pieces of 1 to 16 bytes. One under 4 bytes takes the low end of a word.
	Collect(size int, from []address) reg
	// Stash puts a vector in a slot.
	Stash(vector reg) reg
	CopyBytes(size int, from, to address)
	AddInOrder(kind num.Kind, sum address, terms []address)
}

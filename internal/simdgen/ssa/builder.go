package ssa

import (
	"slices"

	"github.com/basalt/basalt/internal/simdgen/num"
)

// Builder makes a Func. It gives one Value for equal computations.
type Builder struct {
	f      Func
	ids    int
	region *Value
	known  map[identity]*Value
	firsts map[identity]*Value // never forgotten
	scopes [][]identity        // what to forget at the end of each open region
}

type identity struct {
	op   num.Op
	kind num.Kind
	args [3]*Value
	bits uint64
	size int
}

// NewBuilder returns a Builder with an empty body.
func NewBuilder() *Builder {
	return &Builder{known: map[identity]*Value{}, firsts: map[identity]*Value{}, scopes: [][]identity{nil}}
}

// Fixed is the kind that k is wherever there is assembly.
func Fixed(k num.Kind) num.Kind {
	if k.Native() {
		return k.Lane()
	}
	return k
}

func (b *Builder) add(v *Value) *Value {
	b.ids++
	v.id, v.Kind, v.first = b.ids, Fixed(v.Kind), v
	v.Varying = v.Varying || v.Kind.Float()
	for _, arg := range v.Args {
		v.Varying, v.Loaded, v.Carried = v.Varying || arg.Varying, v.Loaded || arg.Loaded, v.Carried || arg.Carried
	}
	if v.Max = bound(v); !v.Floating {
		v.region, b.f.Body = b.region, append(b.f.Body, v)
	}
	return v
}

// shared adds a value with no effect, unless it is at hand.
func (b *Builder) shared(v Value) *Value {
	key := identity{op: v.Op, kind: Fixed(v.Kind), bits: v.Bits, size: v.Size}
	if copy(key.args[:], v.Args); b.known[key] != nil {
		return b.known[key]
	}
	if b.known[key] = b.add(&v); !v.Floating {
		b.scopes[len(b.scopes)-1] = append(b.scopes[len(b.scopes)-1], key)
	}
	for i, arg := range v.Args {
		key.args[i] = arg.first
	}
	if b.firsts[key] == nil {
		b.firsts[key] = &v
	}
	v.first = b.firsts[key]
	return &v
}

// Const returns a constant.
func (b *Builder) Const(kind num.Kind, bits uint64) *Value {
	return b.shared(Value{Op: Const, Kind: kind, Bits: kind.Wrap(bits), Floating: true})
}

// Int returns an int64.
func (b *Builder) Int(n int) *Value { return b.Const(num.Int64, uint64(n)) }

// Truth returns a bool.
func (b *Builder) Truth(t bool) *Value { return b.Const(num.Bool, num.Truth(t).Bits) }

// Param returns the argument at an offset.
func (b *Builder) Param(kind num.Kind, offset int) *Value {
	return b.shared(Value{Op: Param, Kind: kind, Bits: uint64(offset), Floating: true})
}

// Leaf returns Base, Lanes or Lane.
func (b *Builder) Leaf(op num.Op) *Value {
	return b.shared(Value{Op: op, Kind: num.Int64, Varying: op == Lane, Floating: true})
}

// Row returns each lane's row plus k, which is the same in all lanes.
func (b *Builder) Row(k *Value) *Value {
	return b.shared(Value{Op: Row, Kind: num.Int64, Args: []*Value{k}, Varying: true, Floating: k.Floating && k.Op != Phi})
}

// Zeros returns an address at which a step's worth of elements of a size can be read.
func (b *Builder) Zeros(size int) *Value {
	b.f.Zeros = max(b.f.Zeros, size, 1)
	return b.shared(Value{Op: Zeros, Kind: num.Int64, Floating: true})
}

// Address returns base + index*size.
func (b *Builder) Address(base, index *Value, size int) *Value {
	return b.shared(Value{Op: Address, Kind: num.Int64, Args: []*Value{base, index}, Size: size, Floating: base.Op == Param && index.Op == Base})
}

// Checked keeps loads from an address from moving to before this point.
func (b *Builder) Checked(address *Value) *Value {
	return b.add(&Value{Op: Checked, Kind: num.Int64, Args: []*Value{address}})
}

// Load returns LoadOne, LoadBits, LoadRows, Cycle or Gather.
func (b *Builder) Load(op num.Op, kind num.Kind, from *Value, offset, size int) *Value {
	return b.shared(Value{Op: op, Kind: kind, Args: []*Value{from}, Bits: uint64(offset), Size: size, Varying: op != LoadOne && op != LoadBits, Loaded: op != Cycle,
		Floating: op != Gather && from.region == nil && from.Op != Checked && from.Op != Phi})
}

// Element returns, in each lane, extent bytes at base + index*size.
func (b *Builder) Element(base, index *Value, size, extent int) *Value {
	return b.shared(Value{Op: Element, Args: []*Value{base, index}, Size: size, Bits: uint64(extent)})
}

// StoreRows sets fields of the step's rows, and keeps their other bits.
func (b *Builder) StoreRows(address *Value, size int, offsets []int, values ...*Value) {
	b.add(&Value{Op: StoreRows, Args: append([]*Value{address}, values...), Size: size, Offsets: offsets})
}

// Effect adds StoreBits, SetCarry or AddInOrder.
func (b *Builder) Effect(op num.Op, args ...*Value) { b.add(&Value{Op: op, Args: args}) }

// Bail gives up the step if bad holds in a lane of mask.
func (b *Builder) Bail(mask, bad *Value) {
	if !mask.IsConst(0) && !bad.IsConst(0) {
		b.shared(Value{Op: Bail, Args: []*Value{mask, bad}})
	}
}

// Carry returns the lanes at an address as they are at the start of a step.
func (b *Builder) Carry(kind num.Kind, address *Value) *Value {
	return b.CyclingCarry(kind, address, 0)
}

// CyclingCarry is Carry for size bytes that are repeated over the lanes. Its update
// must be one operation, which also merges the repeats at the end.
func (b *Builder) CyclingCarry(kind num.Kind, address *Value, size int) *Value {
	return b.shared(Value{Op: Carry, Kind: kind, Args: []*Value{address}, Size: size, Varying: true, Loaded: true, Carried: true, Floating: true})
}

// Arguments returns the address of the argument at an offset.
func (b *Builder) Arguments(offset int) *Value {
	return b.shared(Value{Op: Address, Kind: num.Int64, Bits: uint64(offset), Floating: true})
}

func (b *Builder) within(marker *Value, build func() (end *Value)) {
	b.region, b.scopes = b.add(marker), append(b.scopes, nil)
	marker.end = b.add(build())
	for _, key := range b.scopes[len(b.scopes)-1] {
		delete(b.known, key)
	}
	b.region, b.scopes = marker.region, b.scopes[:len(b.scopes)-1]
}

// Skip builds values that only the lanes of mask need. [Builder.Finish] decides whether jumping over them pays.
func (b *Builder) Skip(mask *Value, steady bool, build func()) {
	b.within(&Value{Op: Skip, Args: []*Value{mask}, Steady: steady}, func() *Value {
		build()
		return &Value{Op: End}
	})
}

// Phi returns a variable of the next Loop. Its second argument is for the loop's body to append.
func (b *Builder) Phi(first *Value, varying, carried bool) *Value {
	return b.add(&Value{Op: Phi, Kind: first.Kind, Args: []*Value{first}, Varying: varying, Carried: carried, Loaded: true, Floating: true})
}

// Loop builds a body that is repeated while the mask that it returns has a lane set.
// It must be directly inside a Skip, which is then never left out.
func (b *Builder) Loop(phis []*Value, build func() (again *Value)) {
	loop := &Value{Op: Loop, Phis: slices.Clone(phis)}
	for _, phi := range phis {
		phi.region = loop
	}
	b.within(loop, func() *Value { return &Value{Op: Repeat, Args: []*Value{build()}} })
}

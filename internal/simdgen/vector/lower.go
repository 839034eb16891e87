package vector

import (
	"slices"

	"github.com/basalt/basalt/internal/simdgen/machine"
	"github.com/basalt/basalt/internal/simdgen/num"
	"github.com/basalt/basalt/internal/simdgen/ssa"
)

// vec is a value in every lane of a step, in the order of the rows. It has one
// register for each copy of the step, or two if its lanes have 64 bits.
type vec []reg

type lowering struct {
	Target
	p                  *machine.Program
	copies             int
	onlyWide, anyOrder bool
	args, row          reg
	done               string

	values   map[*ssa.Value]vec // a scalar is one register
	gathered map[*ssa.Value][]*ssa.Value
	labels   []string
	ends     []func() // of the open skips
	stores   []func() // they wait until all that a step reads has been read
	carried  struct{ variables, values vec }
}

// Lower emits a loop that does whole steps of copies vectors for as long as they fit,
// or until one gives up. It leaves the row register at the first row not done.
func Lower(f *ssa.Func, p *machine.Program, t Target, copies int) {
	args, row, to := t.Frame()
	l := &lowering{Target: t, p: p, copies: copies, onlyWide: OnlyWide(f), anyOrder: anyOrder(f), args: p.Fixed(args), done: p.NewLabel("done"),
		values: map[*ssa.Value]vec{}, gathered: map[*ssa.Value][]*ssa.Value{}}
	for _, v := range f.Body {
		if v.Op == ssa.Gather {
			l.gathered[v.Args[0]] = append(l.gathered[v.Args[0]], v)
		}
	}
	if f.Zeros > 0 {
		l.Zeros(f.Zeros * l.rows())
	}
	last, top := l.op(num.Sub, num.Int64, to, l.Integer(uint64(l.rows()))), p.NewLabel("step")
	l.jump(l.Compare(num.Le, true, p.Fixed(row), last).Unless, l.done)
	for _, carry := range f.Carries {
		l.values[carry] = l.variables(l.cycle(carry))
	}
	// Addresses without an index take fewer slots in Intel's front end.
	for _, cursor := range f.Cursors {
		l.values[cursor] = vec{p.Variable(l.Pointer(l.Index(l.scalar(cursor.Args[0]), p.Fixed(row), cursor.Size)))}
	}

	p.OpenLoop(slices.Concat(l.all(f.Carries), l.all(f.Cursors)))
	l.row = p.Fixed(row)
	l.StartLoop(top)
	for _, v := range f.Body {
		l.lower(v)
	}
	l.flush()
	if p.Assign(l.carried.variables, l.carried.values); f.Bails {
		l.saveCarries(f)
	}
	for _, cursor := range f.Cursors {
		p.Assign(l.values[cursor], vec{l.with(num.Add, num.Int64, l.scalar(cursor), uint64(cursor.Size*l.rows()))})
	}
	l.Advance(l.row, l.rows())
	l.jump(l.Compare(num.Le, true, l.row, last).If, top)
	if p.Close(); !f.Bails {
		l.saveCarries(f)
	}
	p.Label(l.done)
}

func (l *lowering) bytes() int { return 4 * l.Lanes() }
func (l *lowering) rows() int  { return l.width(num.Int64) * l.bytes() / 8 }

// width is the number of registers in a vec.
func (l *lowering) width(kind num.Kind) int {
	if kind.Wide() && !l.onlyWide {
		return 2 * l.copies
	}
	return l.copies
}

// splits reports whether the transposes take their blocks from two places in memory.
func (l *lowering) splits() bool { return l.Group() < l.Lanes() && !l.anyOrder }

func (l *lowering) all(values []*ssa.Value) (regs vec) {
	for _, v := range values {
		regs = append(regs, l.values[v]...)
	}
	return regs
}

func (l *lowering) saveCarries(f *ssa.Func) {
	for _, set := range f.Body {
		if set.Op != ssa.SetCarry {
			continue
		}
		carry, to := set.Args[0], l.address(set.Args[0].Args[0])
		if carry.Size > 0 {
			l.saveCycle(carry, set.Args[1].Op, to)
			continue
		}
		for i, r := range l.values[carry] {
			l.Store(to.Plus(i*l.bytes()), r)
		}
	}
}

// saveCycle merges whole registers until they no longer repeat, and then pieces of 16 bytes.
func (l *lowering) saveCycle(carry *ssa.Value, op num.Op, to address) {
	regs := l.values[carry]
	for half := len(regs) / 2; len(regs)%2 == 0 && half*l.bytes()%carry.Size == 0; half /= 2 {
		regs = l.apply(op, carry.Kind, regs[:half], regs[half:])
	}
	for first := 0; first < carry.Size; first += 16 {
		var merged reg
		for at := first; at < len(regs)*l.bytes(); at += carry.Size {
			piece := l.Collect(16, []address{{Base: l.Stash(regs[at/l.bytes()]), Offset: at % l.bytes()}})
			if merged != nil {
				piece = l.op(op, carry.Kind, piece, merged)
			}
			merged = piece
		}
		l.CopyBytes(16, address{Base: l.Stash(merged)}, to.Plus(first))
	}
}

func (l *lowering) flush() {
	for _, store := range l.stores {
		store()
	}
	l.stores = nil
}

func (l *lowering) jump(instruction, label string) {
	l.p.Effect(machine.Instr{Text: instruction + " " + label})
}

// test sets the flags by whether any lane of mask is set.
func (l *lowering) test(mask *ssa.Value) Condition {
	switch {
	case mask.Varying:
		return l.testLanes(l.vector(mask))
	case mask.Op == num.Not:
		c := l.test(mask.Args[0])
		return Condition{c.Unless, c.If}
	case mask.Op.Compares():
		return l.Compare(mask.Op, mask.Args[0].Kind.Signed(), l.scalar(mask.Args[0]), l.scalar(mask.Args[1]))
	}
	return l.Compare(num.Lt, true, l.scalar(mask), l.Integer(0))
}

func (l *lowering) testLanes(mask vec) Condition {
	union := mask[0]
	for _, r := range mask[1:] {
		union = l.op(num.Or, l.maskKind(mask), union, r)
	}
	return l.Any(union)
}

// openSkip starts code that runs only if c holds.
func (l *lowering) openSkip(c *Condition) {
	l.labels = append(l.labels, l.p.NewLabel("skip"))
	if c != nil {
		l.jump(c.Unless, l.labels[len(l.labels)-1])
	}
	l.p.OpenBranch()
}

func (l *lowering) popLabel() string {
	label := l.labels[len(l.labels)-1]
	l.labels = l.labels[:len(l.labels)-1]
	return label
}

func (l *lowering) closeSkip() {
	l.p.Close()
	l.p.Label(l.popLabel())
}

// patch replaces the lanes of mask in x by others, which it computes only if there are any.
func (l *lowering) patch(kind num.Kind, mask, x vec, compute func() vec) vec {
	result := l.variables(x)
	l.openSkip(new(l.testLanes(mask)))
	l.p.Assign(result, l.chooseLanes(kind, mask, compute(), x))
	l.closeSkip()
	return result
}

func (l *lowering) variables(first vec) vec {
	return each(func(r ...reg) reg { return l.p.Variable(r[0]) }, first)
}

func (l *lowering) skip(v *ssa.Value) {
	l.flush()
	var results []vec
	for _, r := range v.Results {
		results = append(results, l.variables(l.as(r.Value, r.Otherwise)))
	}
	if v.Args[0].IsConst(1) {
		l.openSkip(nil)
	} else {
		l.openSkip(new(l.test(v.Args[0])))
	}
	l.ends = append(l.ends, func() {
		l.flush()
		for i, r := range v.Results {
			l.p.Assign(results[i], l.as(r.Value, r.Value))
		}
		for i, r := range v.Results {
			l.values[r.Value] = results[i]
		}
		l.closeSkip()
	})
}

func (l *lowering) lower(v *ssa.Value) {
	switch v.Op {
	case ssa.Skip:
		l.skip(v)
	case ssa.End:
		l.ends[len(l.ends)-1]()
		l.ends = l.ends[:len(l.ends)-1]
	case ssa.Loop:
		for _, phi := range v.Phis {
			l.values[phi] = l.variables(l.as(phi, phi.Args[0]))
		}
		l.p.OpenLoop(l.all(v.Phis))
		l.labels = append(l.labels, l.p.NewLabel("loop"))
		l.StartLoop(l.labels[len(l.labels)-1])
	case ssa.Repeat:
		var next vec
		for _, phi := range v.Phis {
			next = append(next, l.as(phi, phi.Args[1])...)
		}
		again := l.test(v.Args[0])
		l.p.Assign(l.all(v.Phis), next)
		l.jump(again.If, l.popLabel())
		l.p.Close()
	case ssa.Bail:
		l.bail(v.Args[0], v.Args[1])
	case ssa.SetCarry:
		l.carried.variables = append(l.carried.variables, l.values[v.Args[0]]...)
		l.carried.values = append(l.carried.values, l.vector(v.Args[1])...)
	case ssa.AddInOrder:
		l.addInOrder(v)
	case ssa.StoreRows:
		l.storeRows(v)
	case ssa.StoreBits:
		l.storeBits(v)
	case ssa.Address, ssa.Element:
	default:
		l.values[v] = l.compute(v)
	}
}

// as returns v in the form of a variable that holds phi.
func (l *lowering) as(phi, v *ssa.Value) vec {
	switch {
	case !phi.Varying:
		return vec{l.scalar(v)}
	case phi.Kind == num.Bool:
		return l.mask(v, l.copies)
	}
	return l.vector(v)
}

func (l *lowering) bail(mask, bad *ssa.Value) {
	switch {
	case mask.IsConst(1):
		l.jump(l.test(bad).If, l.done)
	case bad.IsConst(1):
		l.jump(l.test(mask).If, l.done)
	case mask.Varying && bad.Varying:
		l.jump(l.testLanes(l.logic(num.And, mask, bad)).If, l.done)
	default:
		if bad.Varying {
			mask, bad = bad, mask
		}
		l.openSkip(new(l.test(bad)))
		l.jump(l.test(mask).If, l.done)
		l.closeSkip()
	}
}

func (l *lowering) addInOrder(v *ssa.Value) {
	var terms []address
	for row := range l.rows() {
		for _, term := range v.Args[1:] {
			terms = append(terms, l.lane(l.vector(term), term.Kind, row))
		}
	}
	if len(terms) > 0 {
		l.AddInOrder(v.Args[1].Kind, l.address(v.Args[0]), terms)
	}
}

// lane returns where a copy of one lane of x is.
func (l *lowering) lane(x vec, kind num.Kind, row int) address {
	offset := row * kind.Bits().Size()
	return address{Base: l.Stash(x[offset/l.bytes()]), Offset: offset % l.bytes()}
}

// storeBits need not wait, since a mask never overlaps a column.
func (l *lowering) storeBits(v *ssa.Value) {
	to, masks := l.address(v.Args[0]), l.mask(v.Args[1], l.copies)
	each := max(1, 8/l.Lanes()) // registers to a store
	for i, group := range slices.Collect(slices.Chunk(masks, each)) {
		bits := l.Bits(group[0])
		if each == 2 {
			bits = l.op(num.Or, num.Uint64, bits, l.shift(num.Shl, num.Uint64, l.Bits(group[1]), 4))
		}
		size := each * l.Lanes() / 8
		l.StoreScalar(size, to.Plus(i*size), bits)
	}
}

package neon

import (
	"fmt"
	"slices"

	"github.com/basalt/basalt/internal/simdgen/machine"
	"github.com/basalt/basalt/internal/simdgen/num"
	"github.com/basalt/basalt/internal/simdgen/vector"
)

// opcode is an instruction for 32-bit lanes. Most take 64-bit lanes with wideBit set.
type opcode struct {
	name string
	code uint32
}

const (
	wideBit  = 1 << 22
	upperBit = 1 << 30 // work on the upper half
)

// Lt and Le are "greater" with their arguments swapped.
var (
	floatOps = map[num.Op]opcode{
		num.Add: {"fadd", 0x4e20d400}, num.Sub: {"fsub", 0x4ea0d400}, num.Mul: {"fmul", 0x6e20dc00}, num.Div: {"fdiv", 0x6e20fc00},
		num.Min: {"fmin", 0x4ea0f400}, num.Max: {"fmax", 0x4e20f400},
		num.Eq: {"fcmeq", 0x4e20e400}, num.Lt: {"fcmgt", 0x6ea0e400}, num.Le: {"fcmge", 0x6e20e400},
		num.Sqrt: {"fsqrt", 0x6ea1f800}, num.Abs: {"fabs", 0x4ea0f800}, num.Neg: {"fneg", 0x6ea0f800},
		num.Floor: {"frintm", 0x4e219800}, num.Ceil: {"frintp", 0x4ea18800}, num.Trunc: {"frintz", 0x4ea19800},
	}
	integerOps = map[num.Op]opcode{
		num.Add: {"add", 0x4ea08400}, num.Sub: {"sub", 0x6ea08400}, num.Mul: {"mul", 0x4ea09c00}, num.Neg: {"neg", 0x6ea0b800},
		num.Eq: {"cmeq", 0x6ea08c00}, num.Lt: {"cmhi", 0x6ea03400}, num.Le: {"cmhs", 0x6ea03c00},
		num.Min: {"umin", 0x6ea06c00}, num.Max: {"umax", 0x6ea06400}, num.Shl: {"ushl", 0x6ea04400}, num.Shr: {"ushl", 0x6ea04400},
	}
	signedOps = map[num.Op]opcode{
		num.Lt: {"cmgt", 0x4ea03400}, num.Le: {"cmge", 0x4ea03c00},
		num.Min: {"smin", 0x4ea06c00}, num.Max: {"smax", 0x4ea06400}, num.Shr: {"sshl", 0x4ea04400},
	}
	bitOps = map[num.Op]opcode{
		num.And: {"and", 0x4e201c00}, num.Or: {"orr", 0x4ea01c00}, num.Xor: {"eor", 0x6e201c00}, num.AndNot: {"bic", 0x4e601c00}, num.Not: {"not", 0x6e205800},
	}
	conversions = map[[2]num.Kind]opcode{
		{num.Int32, num.Float32}: {"scvtf", 0x4e21d800}, {num.Uint32, num.Float32}: {"ucvtf", 0x6e21d800}, {num.Float32, num.Int32}: {"fcvtzs", 0x4ea1b800},
		{num.Int64, num.Float64}: {"scvtf", 0x4e61d800}, {num.Uint64, num.Float64}: {"ucvtf", 0x6e61d800},
		{num.Float64, num.Int64}: {"fcvtzs", 0x4ee1b800}, {num.Float64, num.Uint64}: {"fcvtzu", 0x6ee1b800},
		{num.Int32, num.Int64}: {"sxtl", 0x0f20a400}, {num.Uint32, num.Int64}: {"uxtl", 0x2f20a400}, {num.Float32, num.Float64}: {"fcvtl", 0x0e617800},
		{num.Float64, num.Float32}: {"fcvtn", 0x0e616800},
	}
	shuffles = []struct {
		opcode
		pattern []int
	}{
		{opcode{"uzp1", 0x4e801800}, []int{0, 2, 4, 6}}, {opcode{"uzp2", 0x4e805800}, []int{1, 3, 5, 7}},
		{opcode{"zip1", 0x4e803800}, []int{0, 4, 1, 5}}, {opcode{"zip2", 0x4e807800}, []int{2, 6, 3, 7}},
		{opcode{"trn1", 0x4e802800}, []int{0, 4, 2, 6}}, {opcode{"trn2", 0x4e806800}, []int{1, 5, 3, 7}},
		{opcode{"zip1", 0x4ec03800}, []int{0, 1, 4, 5}}, {opcode{"zip2", 0x4ec07800}, []int{2, 3, 6, 7}},
		{opcode{"ext", 0x6e004000}, []int{2, 3, 4, 5}},
	}
)

func (t *target) emit(op opcode, in ...reg) reg {
	return t.p.Pure(machine.Vector, instr{Text: word(op.code, op.name, []string{"{d}", "{0}", "{1}"}[:len(in)+1]...), In: in})
}

// update is emit for an instruction that changes its first input.
func (t *target) update(op opcode, in ...reg) reg {
	return t.p.Pure(machine.Vector, instr{Text: word(op.code, op.name, []string{"{d}", "{1}", "{2}"}[:len(in)]...), In: in, Tied: true})
}

func (t *target) Do(op num.Op, kind num.Kind, args ...reg) reg {
	x, y := args[0], args[len(args)-1]
	code, ok := integerOps[op]
	if signed, differs := signedOps[op]; kind.Float() {
		code, ok = floatOps[op]
	} else if differs && kind.Signed() {
		code = signed
	}
	switch {
	case x.Class == machine.Scalar:
		return t.doScalar(op, kind.Signed(), x, y)
	case bitOps[op].name != "":
		return t.emit(bitOps[op], args...)
	case op == vector.MulEven:
		low := opcode{"xtn", 0x0ea12800}
		return t.emit(opcode{"umull", 0x2ea0c000}, t.emit(low, x), t.emit(low, y))
	case !ok, kind.Wide() && kind.Integer() && (op == num.Mul || op == num.Min || op == num.Max):
		return nil
	case op == num.Lt || op == num.Le:
		args = []reg{y, x}
	case (op == num.Shl || op == num.Shr) && y.Known && y.Bits < uint64(kind.Width()):
		return t.shiftBy(op, kind, x, uint32(y.Bits))
	case op == num.Shl || op == num.Shr:
		// The instruction reads one signed byte of the count, and goes right if that is negative.
		limit := t.Const(kind.Bits(), 64)
		if y = t.Select(kind, t.Do(num.Lt, kind.Bits(), y, limit), y, limit); op == num.Shr {
			y = t.Do(num.Neg, kind, y)
		}
		args = []reg{x, y}
	}
	if kind.Wide() {
		code.code |= wideBit
	}
	return t.emit(code, args...)
}

func (t *target) shiftBy(op num.Op, kind num.Kind, x reg, n uint32) reg {
	switch width := uint32(kind.Width()); {
	case op == num.Shl:
		return t.emit(opcode{fmt.Sprint("shl#", n), 0x4f005400 | (width+n)<<16}, x)
	case kind.Signed():
		return t.emit(opcode{fmt.Sprint("sshr#", n), 0x4f000400 | (2*width-n)<<16}, x)
	default:
		return t.emit(opcode{fmt.Sprint("ushr#", n), 0x6f000400 | (2*width-n)<<16}, x)
	}
}

func (t *target) Select(kind num.Kind, mask, x, y reg) reg {
	switch {
	case mask.Class == machine.Scalar:
		return t.scalar("CMP $0, {0}; CSEL NE, {1}, {2}, {d}", mask, x, y)
	case y.Known && y.Bits == 0:
		return t.Do(num.And, kind, x, mask)
	}
	return t.update(opcode{"bit", 0x6ea01c00}, y, x, mask)
}

func (t *target) Convert(from, to num.Kind, args ...reg) []reg {
	op, ok := conversions[[2]num.Kind{from, to}]
	switch upper := (opcode{op.name + "2", op.code | upperBit}); {
	case from == num.Int64 && to == num.Int32:
		return []reg{t.Shuffle(args[0], args[1], []int{0, 2, 4, 6})}
	case !ok:
		return nil
	case from.Wide() == to.Wide():
		return []reg{t.emit(op, args[0])}
	case to.Wide():
		return []reg{t.emit(op, args[0]), t.emit(upper, args[0])}
	default:
		return []reg{t.update(upper, t.emit(op, args[0]), args[1])}
	}
}

func (t *target) Any(mask reg) vector.Condition {
	t.effect("FMOVS {0f}, R16; CMP $0, R16", t.emit(opcode{"umaxv", 0x6eb0a800}, mask))
	return vector.Condition{If: "BNE", Unless: "BEQ"}
}

func (t *target) Bits(mask reg) reg {
	return t.scalar("FMOVS {0f}, {d}", t.emit(opcode{"addv", 0x4eb1b800}, t.Do(num.And, num.Uint32, mask, t.Table(1, 2, 4, 8))))
}

func (t *target) FromBits(reg) reg { return nil }

func (t *target) Shuffle(x, y reg, pattern []int) reg {
	source := func(from int, x, y reg) reg { return []reg{x, y}[from/Lanes] }
	for _, form := range shuffles {
		for _, in := range [][2]reg{{x, y}, {y, x}} {
			if slices.EqualFunc(pattern, form.pattern, func(from, has int) bool {
				return from < 0 || from%Lanes == has%Lanes && source(from, x, y) == source(has, in[0], in[1])
			}) {
				return t.emit(form.opcode, in[0], in[1])
			}
		}
	}
	if x == y && slices.Equal(pattern, []int{1, 0, 3, 2}) {
		return t.emit(opcode{"rev64", 0x4ea00800}, x)
	}
	result := x
	for i := 0; i < Lanes; i++ {
		from := pattern[i]
		if from < 0 || from == i {
			continue
		}
		text := fmt.Sprintf("VMOV {1}.S[%d], {d}.S[%d]", from%Lanes, i)
		if i%2 == 0 && from%2 == 0 && pattern[i+1] == from+1 {
			text = fmt.Sprintf("VMOV {1}.D[%d], {d}.D[%d]", from%Lanes/2, i/2)
			i++
		}
		result = t.p.Pure(machine.Vector, instr{Text: text, In: []reg{result, source(from, x, y)}, Tied: true})
	}
	return result
}

func (t *target) Permute(x reg, pattern []int) reg { return t.Shuffle(x, x, pattern) }

// Halves and StoreGroup are for vectors of two groups.
func (t *target) Halves(reg, int, reg, int) reg { panic("neon: a vector is one group") }
func (t *target) StoreGroup(address, reg, int)  { panic("neon: a vector is one group") }

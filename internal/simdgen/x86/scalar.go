package x86

import (
	"fmt"

	"github.com/basalt/basalt/internal/simdgen/machine"
	"github.com/basalt/basalt/internal/simdgen/num"
	"github.com/basalt/basalt/internal/simdgen/vector"
)

func (t *target) scalar(text string, in ...reg) reg {
	return t.p.Pure(machine.Scalar, instr{Text: text, In: in})
}

func (t *target) Integer(bits uint64) reg {
	r := t.scalar(fmt.Sprintf("MOVQ $%d, {d}", int64(bits)))
	r.Known, r.Bits = true, bits
	return r
}

// second fills in the %s of text with y, as an immediate if it can be one.
func second(text string, x, y reg) instr {
	if y.Known && int64(y.Bits) == int64(int32(y.Bits)) {
		return instr{Text: fmt.Sprintf(text, fmt.Sprint("$", int64(y.Bits))), In: []reg{x}}
	}
	return instr{Text: fmt.Sprintf(text, "{1}"), In: []reg{x, y}, Memory: y}
}

// conditions has the codes for when a comparison holds and when it does not, unsigned and signed.
var conditions = map[num.Op]map[bool][2]string{
	num.Eq: {false: {"EQ", "NE"}, true: {"EQ", "NE"}},
	num.Lt: {false: {"CS", "CC"}, true: {"LT", "GE"}},
	num.Le: {false: {"LS", "HI"}, true: {"LE", "GT"}},
}

func (t *target) Compare(op num.Op, signed bool, x, y reg) vector.Condition {
	t.p.Effect(second("CMPQ {0}, %s", x, y))
	return vector.Condition{If: "J" + conditions[op][signed][0], Unless: "J" + conditions[op][signed][1]}
}

var scalarOps = map[num.Op]string{num.Add: "ADDQ", num.Sub: "SUBQ", num.Mul: "IMULQ", num.And: "ANDQ", num.Or: "ORQ", num.Xor: "XORQ"}

func (t *target) doScalar(op num.Op, signed bool, x, y reg) reg {
	switch op {
	case num.Eq, num.Lt, num.Le:
		return t.p.Pure(machine.Scalar, second("XORL AX, AX; CMPQ {0}, %s; SET"+conditions[op][signed][0]+" AX; NEGQ AX; MOVQ AX, {d}", x, y))
	case num.MulHigh:
		return t.scalar("MOVQ {0}, AX; MULQ {1}; MOVQ DX, {d}", x, y)
	case num.Div: // jumps over the divisors that fault: 0, and -1 for the least number
		if signed {
			return t.scalar("MOVQ {0}, AX; LEAQ 1({1}), DX; CMPQ DX, $1; JHI 3(PC); IMULQ {1}, AX; JMP 3(PC); CQO; IDIVQ {1}; MOVQ AX, {d}", x, y)
		}
		return t.scalar("MOVQ {0}, AX; XORL DX, DX; TESTQ {1}, {1}; JEQ 2(PC); DIVQ {1}; MOVQ AX, {d}", x, y)
	case num.Shl, num.Shr:
		name := map[bool]string{false: "SHRQ", true: "SARQ"}[signed]
		if op == num.Shl {
			name = "SHLQ"
		}
		if !y.Known {
			return t.scalar("MOVQ {0}, AX; MOVQ CX, DX; MOVQ {1}, CX; "+name+" CX, AX; MOVQ DX, CX; MOVQ AX, {d}", x, y)
		}
		return t.tied(second(name+" %s, {d}", x, y))
	}
	if scalarOps[op] == "" {
		return nil
	}
	return t.tied(second(scalarOps[op]+" %s, {d}", x, y))
}

func (t *target) tied(in instr) reg {
	in.Tied = true
	return t.p.Pure(in.In[0].Class, in)
}

var extensions = map[num.Kind]string{
	num.Int8: "MOVBQSX", num.Int16: "MOVWQSX", num.Int32: "MOVLQSX", num.Int64: "MOVQ",
	num.Uint8: "MOVBLZX", num.Uint16: "MOVWLZX", num.Uint32: "MOVL", num.Uint64: "MOVQ",
}

func (t *target) Extend(kind num.Kind, x reg) reg { return t.scalar(extensions[kind]+" {0}, {d}", x) }

// Package neon emits arm64 code. Go's assembler lacks most of its vector instructions,
// so they are written as words, with their names in comments.
//
// R0 holds the arguments and R1 the row. R16 is scratch within one machine.Instr.
package neon

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/basalt/basalt/internal/simdgen/machine"
	"github.com/basalt/basalt/internal/simdgen/num"
	"github.com/basalt/basalt/internal/simdgen/vector"
)

type (
	reg     = *machine.Reg
	address = machine.Address
	instr   = machine.Instr
)

// Lanes is the number of 32-bit words in a vector.
const Lanes = 4

type target struct {
	p         *machine.Program
	data      *machine.Data
	registers [machine.Slot][]string
}

// New returns the target.
func New(p *machine.Program, data *machine.Data) vector.Target {
	t := &target{p: p, data: data}
	for i := range 32 {
		if t.registers[machine.Vector] = append(t.registers[machine.Vector], fmt.Sprint("V", i)); 2 <= i && i <= 15 || 19 <= i && i <= 25 {
			t.registers[machine.Scalar] = append(t.registers[machine.Scalar], fmt.Sprint("R", i))
		}
	}
	return t
}

// Function wraps the loops of func(args *T, from, to, lanes int) int.
func Function(loops []string, slots int) (frame int, lines []string) {
	for _, line := range slices.Concat([]string{"MOVD args+0(FP), R0", "MOVD from+8(FP), R1"}, loops, []string{"MOVD R1, ret+32(FP)", "RET"}) {
		lines = append(lines, encode(line))
	}
	return 16 * (slots + 1), lines
}

// word is the text of an instruction that encode finishes, once its registers are known.
func word(code uint32, name string, operands ...string) string {
	return fmt.Sprintf("WORD %d %s %s", code, name, strings.Join(operands, " "))
}

func encode(line string) string {
	fields := strings.Fields(line)
	if fields[0] != "WORD" {
		return line
	}
	code, _ := strconv.Atoi(fields[1])
	for i, register := range fields[3:] {
		n, _ := strconv.Atoi(register[1:])
		code |= n << []int{0, 5, 16}[i]
	}
	return fmt.Sprintf("WORD $0x%08x // %s %s", code, fields[2], strings.Join(fields[3:], ", "))
}

func (t *target) Lanes() int                             { return Lanes }
func (t *target) Group() int                             { return Lanes }
func (t *target) Registers(class machine.Class) []string { return t.registers[class] }
func (t *target) Slot(n int) string                      { return fmt.Sprintf("%d(RSP)", 16*(n+1)) }

// View gives a vector register's name as a float.
func (t *target) View(register string, _ byte) string { return "F" + register[1:] }

func (t *target) Move(class machine.Class, from, to string, load, store bool) string {
	switch {
	case class == machine.Scalar:
		return fmt.Sprintf("MOVD %s, %s", from, to)
	case load:
		return fmt.Sprintf("FMOVQ %s, F%s", from, to[1:])
	case store:
		return fmt.Sprintf("FMOVQ F%s, %s", from[1:], to)
	}
	return fmt.Sprintf("VMOV %s.B16, %s.B16", from, to)
}

func (t *target) Frame() (args, row string, to reg) {
	return "R0", "R1", t.scalar("MOVD to+16(FP), {d}")
}

func (t *target) Advance(row reg, by int) { t.effect(fmt.Sprintf("ADD $%d, {0}", by), row) }
func (t *target) StartLoop(label string)  { t.p.Label(label) }

func (t *target) effect(text string, in ...reg) { t.p.Effect(instr{Text: text, In: in}) }

func (t *target) scalar(text string, in ...reg) reg {
	return t.p.Pure(machine.Scalar, instr{Text: text, In: in})
}

func (t *target) Integer(bits uint64) reg {
	r := t.scalar(fmt.Sprintf("MOVD $%d, {d}", int64(bits)))
	r.Known, r.Bits = true, bits
	return r
}

// conditions has the codes for when a comparison holds and when it does not, unsigned and signed.
var conditions = map[num.Op]map[bool][2]string{
	num.Eq: {false: {"EQ", "NE"}, true: {"EQ", "NE"}},
	num.Lt: {false: {"LO", "HS"}, true: {"LT", "GE"}},
	num.Le: {false: {"LS", "HI"}, true: {"LE", "GT"}},
}

func (t *target) Compare(op num.Op, signed bool, x, y reg) vector.Condition {
	t.effect("CMP {1}, {0}", x, y)
	return vector.Condition{If: "B" + conditions[op][signed][0], Unless: "B" + conditions[op][signed][1]}
}

// scalarOps has the unsigned and the signed name, where they differ.
var scalarOps = map[num.Op][]string{
	num.Add: {"ADD"}, num.Sub: {"SUB"}, num.Mul: {"MUL"}, num.MulHigh: {"UMULH"}, num.Div: {"UDIV", "SDIV"},
	num.And: {"AND"}, num.Or: {"ORR"}, num.Xor: {"EOR"}, num.AndNot: {"BIC"}, num.Shl: {"LSL"}, num.Shr: {"LSR", "ASR"},
}

func (t *target) doScalar(op num.Op, signed bool, x, y reg) reg {
	switch names := scalarOps[op]; {
	case op.Compares():
		return t.scalar("CMP {1}, {0}; CSETM "+conditions[op][signed][0]+", {d}", x, y)
	case names == nil:
		return nil
	case signed:
		return t.scalar(names[len(names)-1]+" {1}, {0}, {d}", x, y)
	default:
		return t.scalar(names[0]+" {1}, {0}, {d}", x, y)
	}
}

var extensions = map[num.Kind]string{
	num.Int8: "MOVB", num.Int16: "MOVH", num.Int32: "MOVW", num.Int64: "MOVD",
	num.Uint8: "MOVBU", num.Uint16: "MOVHU", num.Uint32: "MOVWU", num.Uint64: "MOVD",
}

func (t *target) Extend(kind num.Kind, x reg) reg { return t.scalar(extensions[kind]+" {0}, {d}", x) }

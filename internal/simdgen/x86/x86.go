// Package x86 emits AVX2 and AVX-512. The second means its F, DQ, BW and VL parts.
//
// DI holds the arguments, SI the row, and BX the slots. AX and DX are scratch within
// one machine.Instr. Scalar code keeps to what every amd64 CPU has.
package x86

import (
	"fmt"
	"strings"

	"github.com/basalt/basalt/internal/simdgen/machine"
	"github.com/basalt/basalt/internal/simdgen/vector"
)

type (
	reg     = *machine.Reg
	address = machine.Address
	instr   = machine.Instr
)

// The lanes of the two sets.
const (
	AVX2   = 8
	AVX512 = 16
)

type target struct {
	p         *machine.Program
	data      *machine.Data
	lanes     int
	registers [machine.Slot][]string
}

// New returns the target for AVX2 or AVX512.
func New(p *machine.Program, data *machine.Data, lanes int) vector.Target {
	t := &target{p: p, data: data, lanes: lanes}
	t.registers[machine.Scalar] = strings.Fields("CX R8 R9 R10 R11 R12 R13 R14")
	for i := range 2 * lanes {
		t.registers[machine.Vector] = append(t.registers[machine.Vector], fmt.Sprint(t.pick("Y", "Z"), i))
	}
	t.registers[machine.Mask] = strings.Fields("K1 K2 K3 K4 K5 K6 K7")
	return t
}

// Function wraps the loops of func(args *T, from, to, lanes int) int. wide is for AVX-512,
// and narrow takes what that leaves.
func Function(wide, narrow []string, slots int) (frame int, lines []string) {
	lines = []string{"MOVQ args+0(FP), DI", "MOVQ from+8(FP), SI"}
	if slots > 0 {
		lines = append(lines, "LEAQ 63(SP), BX", "ANDQ $-64, BX")
	}
	if len(wide) > 0 {
		lines = append(append(lines, fmt.Sprintf("CMPQ lanes+24(FP), $%d", AVX512), "JNE avx2"), append(wide, "avx2:")...)
	}
	return 64 * (slots + 1), append(append(lines, narrow...), "VZEROUPPER", "MOVQ SI, ret+32(FP)", "RET")
}

func (t *target) wide() bool { return t.lanes == AVX512 }

func (t *target) pick(avx2, avx512 string) string {
	if t.wide() {
		return avx512
	}
	return avx2
}

func (t *target) Lanes() int { return t.lanes }

func (t *target) Group() int {
	if t.wide() {
		return t.lanes
	}
	return 4
}

func (t *target) Registers(class machine.Class) []string { return t.registers[class] }
func (t *target) Slot(n int) string                      { return fmt.Sprintf("%d(BX)", 4*t.lanes*n) }

func (t *target) Move(class machine.Class, from, to string, _, _ bool) string {
	return fmt.Sprintf("%s %s, %s", [...]string{"MOVQ", "VMOVAPS", "KMOVW"}[class], from, to)
}

// View gives the low 128 bits for x, and the low half for h.
func (t *target) View(register string, view byte) string {
	if view == 'h' {
		return t.pick("X", "Y") + register[1:]
	}
	return "X" + register[1:]
}

func (t *target) Frame() (args, row string, to reg) {
	return "DI", "SI", t.p.Pure(machine.Scalar, instr{Text: "MOVQ to+16(FP), {d}"})
}

func (t *target) Advance(row reg, by int) { t.effect(fmt.Sprintf("ADDQ $%d, {0}", by), row) }

func (t *target) StartLoop(label string) {
	t.effect("PCALIGN $32")
	t.p.Label(label)
}

func (t *target) effect(text string, in ...reg) { t.p.Effect(instr{Text: text, In: in}) }

func (t *target) vector(text string, in ...reg) reg {
	return t.p.Pure(machine.Vector, instr{Text: text, In: in})
}

// binary is Go's "name y, x, result", where y may be in memory.
func (t *target) binary(class machine.Class, name string, x, y reg, swaps bool) reg {
	return t.p.Pure(class, instr{Text: name + " {1}, {0}, {d}", In: []reg{x, y}, Memory: y, Swaps: swaps})
}

func (t *target) unary(text string, x reg) reg {
	return t.p.Pure(machine.Vector, instr{Text: text, In: []reg{x}, Memory: x})
}

package neon

import (
	"fmt"
	"strings"

	"github.com/basalt/basalt/internal/simdgen/machine"
	"github.com/basalt/basalt/internal/simdgen/num"
)

// at fills in the @ of text with an address, whose base follows the inputs.
func at(text string, a address, in ...reg) instr {
	operand := fmt.Sprintf("%d({%d})", a.Offset, len(in))
	if a.Base.Class == machine.Slot {
		operand = fmt.Sprintf("%d+{%d}", a.Offset, len(in))
	}
	return instr{Text: strings.Replace(text, "@", operand, 1), In: append(in, a.Base), Loads: true}
}

// floatMoves move so many bytes to or from the low end of a vector.
var floatMoves = map[int]string{4: "FMOVS", 8: "FMOVD", 16: "FMOVQ"}

var scalarMoves = map[int]string{1: "MOVB", 2: "MOVH", 4: "MOVW", 8: "MOVD"}

func (t *target) load(size int, a address) reg {
	return t.p.Pure(machine.Vector, at(floatMoves[size]+" @, {df}", a))
}

func (t *target) store(size int, to address, x reg) {
	t.p.Effect(at(floatMoves[size]+" {0f}, @", to, x))
}

func (t *target) Index(base, index reg, size int) address {
	return address{Base: t.p.Pure(machine.Scalar, instr{Text: "MADD {2}, {0}, {1}, {d}", In: []reg{base, index, t.Integer(uint64(size))}, Loads: true})}
}

func (t *target) Pointer(a address) reg {
	if a.Offset == 0 {
		return a.Base
	}
	return t.doScalar(num.Add, false, a.Base, t.Integer(uint64(a.Offset)))
}

func (t *target) Zeros(bytes int) reg {
	t.data.NeedZeros(bytes)
	return t.scalar("MOVD $" + machine.Zeros + "(SB), {d}")
}

func (t *target) Table(words ...uint32) reg {
	return t.Load(address{Base: t.scalar("MOVD $" + machine.Constants + "(SB), {d}"), Offset: t.data.Add(words...)})
}

func (t *target) Const(kind num.Kind, bits uint64) reg {
	r := t.Broadcast(kind, t.Integer(bits))
	r.Known, r.Bits = true, bits
	return r
}

func arrangement(kind num.Kind) string {
	if kind.Wide() {
		return "D2"
	}
	return "S4"
}

func (t *target) Broadcast(kind num.Kind, x reg) reg {
	return t.p.Pure(machine.Vector, instr{Text: "VDUP {0}, {d}." + arrangement(kind), In: []reg{x}})
}

func (t *target) Splat(kind num.Kind, a address) reg {
	text := fmt.Sprintf("VDUP {0}.%.1[1]s[0], {d}.%[1]s", arrangement(kind))
	return t.p.Pure(machine.Vector, instr{Text: text, In: []reg{t.load(kind.Size(), a)}})
}

func (t *target) LoadScalar(kind num.Kind, a address) reg {
	return t.p.Pure(machine.Scalar, at(extensions[kind]+" @, {d}", a))
}

func (t *target) StoreScalar(size int, to address, x reg) {
	t.p.Effect(at(scalarMoves[size]+" {0}, @", to, x))
}
func (t *target) Load(a address) reg      { return t.load(16, a) }
func (t *target) Store(to address, x reg) { t.store(16, to, x) }

func (t *target) Stash(x reg) reg {
	return t.p.Pure(machine.Slot, instr{Text: "FMOVQ {0f}, {d}", In: []reg{x}})
}

func (t *target) LoadNarrow(kind num.Kind, a address) reg {
	x, extend := t.load(Lanes*kind.Size(), a), opcode{"uxtl", 0x2f00a400}
	if kind.Signed() {
		extend = opcode{"sxtl", 0x0f00a400}
	}
	for width := kind.Width(); width < 32; width *= 2 {
		x = t.emit(opcode{extend.name, extend.code | uint32(width)<<16}, x)
	}
	return x
}

func (t *target) StoreNarrow(size int, to address, x reg) {
	if x = t.emit(opcode{"xtn", 0x0e612800}, x); size == 1 {
		x = t.emit(opcode{"xtn", 0x0e212800}, x)
	}
	t.store(Lanes*size, to, x)
}

func (t *target) Collect(size int, from []address) reg {
	whole := t.Const(num.Uint32, 0)
	for i, a := range from {
		if i == 0 && size >= 4 {
			whole = t.load(size, a)
			continue
		}
		in := at(fmt.Sprintf("%s @, R16; VMOV R16, {d}.%s[%d]", scalarMoves[size], map[bool]string{false: "S", true: "D"}[size == 8], i), a, whole)
		in.Tied = true
		whole = t.p.Pure(machine.Vector, in)
	}
	return whole
}

func (t *target) CopyBytes(size int, from, to address) {
	if size == 16 {
		t.Store(to, t.p.Here(machine.Vector, at("FMOVQ @, {df}", from)))
	} else {
		t.StoreScalar(size, to, t.p.Here(machine.Scalar, at(scalarMoves[size]+" @, {d}", from)))
	}
}

func (t *target) AddInOrder(kind num.Kind, sum address, terms []address) {
	move := floatMoves[kind.Size()]
	total := t.p.Here(machine.Vector, at(move+" @, {df}", sum))
	for _, term := range terms {
		total = t.p.Here(machine.Vector, instr{Text: "FADD" + move[4:] + " {1f}, {0f}, {df}", In: []reg{total, t.load(kind.Size(), term)}})
	}
	t.store(kind.Size(), sum, total)
}

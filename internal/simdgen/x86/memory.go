package x86

import (
	"fmt"
	"slices"
	"strings"

	"github.com/basalt/basalt/internal/simdgen/machine"
	"github.com/basalt/basalt/internal/simdgen/num"
)

// at fills in each @ of text with an address, whose registers follow the inputs.
func at(text string, in []reg, addresses ...address) instr {
	for _, a := range addresses {
		operand := fmt.Sprintf("%d({%d})", a.Offset, len(in))
		if a.Base.Class == machine.Slot {
			operand = fmt.Sprintf("%d+{%d}", a.Offset, len(in))
		}
		if in = append(in, a.Base); a.Index != nil {
			operand, in = fmt.Sprintf("%s({%d}*%d)", operand, len(in), a.Scale), append(in, a.Index)
		}
		text = strings.Replace(text, "@", operand, 1)
	}
	return instr{Text: text, In: in, Loads: true}
}

func (t *target) load(text string, a address, in ...reg) reg {
	return t.p.Pure(machine.Vector, at(text, in, a))
}

func (t *target) store(text string, a address, in ...reg) { t.p.Effect(at(text, in, a)) }

func (t *target) Index(base, index reg, size int) address {
	scale := min(size&-size, 8)
	times := func(text string) reg {
		return t.p.Pure(machine.Scalar, instr{Text: text, In: []reg{index}, Loads: true})
	}
	switch {
	case size == 0:
		return address{Base: base}
	case slices.Contains([]int{2, 3, 5, 9}, size/scale):
		index = times(fmt.Sprintf("LEAQ ({0})({0}*%d), {d}", size/scale-1))
	case size != scale:
		index = times(fmt.Sprintf("IMUL3Q $%d, {0}, {d}", size/scale))
	}
	return address{Base: base, Index: index, Scale: scale}
}

func (t *target) Pointer(a address) reg { return t.p.Pure(machine.Scalar, at("LEAQ @, {d}", nil, a)) }

func (t *target) Zeros(bytes int) reg {
	t.data.NeedZeros(bytes)
	return t.scalar("LEAQ " + machine.Zeros + "(SB), {d}")
}

func (t *target) constant(words ...uint32) string {
	return fmt.Sprintf("%s+%d(SB)", machine.Constants, t.data.Add(words...))
}

func (t *target) Const(kind num.Kind, bits uint64) reg {
	var r reg
	switch {
	case bits == 0:
		r = t.vector(t.pick("VPXOR", "VPXORD") + " {dx}, {dx}, {dx}")
	case kind.Wide():
		r = t.vector("VPBROADCASTQ " + t.constant(uint32(bits), uint32(bits>>32)) + ", {d}")
	default:
		r = t.vector("VPBROADCASTD " + t.constant(uint32(bits)) + ", {d}")
	}
	r.Known, r.Bits = true, bits
	return r
}

func (t *target) Table(words ...uint32) reg {
	return t.vector("VMOVUPS " + t.constant(words...) + ", {d}")
}

func (t *target) Broadcast(kind num.Kind, x reg) reg {
	return t.vector(t.pick("VMOVQ {0}, {dx}; ", "")+bySize(kind, "VPBROADCASTD", "VPBROADCASTQ")+t.pick(" {dx}, {d}", " {0}, {d}"), x)
}

func (t *target) Splat(kind num.Kind, a address) reg {
	return t.load(bySize(kind, "VPBROADCASTD", "VPBROADCASTQ")+" @, {d}", a)
}

func (t *target) LoadScalar(kind num.Kind, a address) reg {
	return t.p.Pure(machine.Scalar, at(extensions[kind]+" @, {d}", nil, a))
}

var sizes = map[int]string{1: "B", 2: "W", 4: "L", 8: "Q"}

func (t *target) StoreScalar(size int, to address, x reg) {
	t.store("MOV"+sizes[size]+" {0}, @", to, x)
}

func (t *target) Load(a address) reg {
	in := at("VMOVUPS @, {d}", nil, a)
	in.Source = at("@", nil, a).Text
	return t.p.Pure(machine.Vector, in)
}

func (t *target) Store(to address, x reg) { t.store("VMOVUPS {0}, @", to, x) }

func (t *target) StoreGroup(to address, x reg, group int) {
	t.store([]string{"VMOVUPS {0x}, @", "VEXTRACTF128 $1, {0}, @"}[group], to, x)
}

func (t *target) Stash(x reg) reg {
	// Intel's CPUs cannot pass a part of a 64-byte store's upper half on to a load.
	return t.p.Pure(machine.Slot, instr{Text: t.pick("VMOVAPS {0}, {d}", "VMOVAPS {0h}, {d}; VEXTRACTF64X4 $1, {0}, 32+{d}"), In: []reg{x}})
}

func (t *target) LoadNarrow(kind num.Kind, a address) reg {
	return t.load("VPMOV"+map[bool]string{false: "ZX", true: "SX"}[kind.Signed()]+sizes[kind.Size()]+"D @, {d}", a)
}

func (t *target) StoreNarrow(size int, to address, x reg) {
	switch {
	case t.wide():
		t.store("VPMOVD"+sizes[size]+" {0}, @", to, x)
	case size == 1:
		packed := t.binary(machine.Vector, "VPSHUFB", x, t.Const(num.Uint32, 0x0c080400), false)
		t.store("VMOVQ {0x}, @", to, t.binary(machine.Vector, "VPERMD", t.Const(num.Uint64, 4<<32), packed, false))
	default:
		packed := t.binary(machine.Vector, "VPSHUFB", x, t.Const(num.Uint64, 0x0d0c090805040100), false)
		t.store("VMOVUPS {0x}, @", to, t.unary("VPERMQ $0x08, {0}, {d}", packed))
	}
}

func (t *target) Collect(size int, from []address) (whole reg) {
	insert := t.pick("VINSERTF128", "VINSERTF32X4")
	for i, pieces := range slices.Collect(slices.Chunk(from, 16/max(size, 4))) {
		switch {
		case i == 0:
			whole = t.collect128(size, pieces)
		case size == 16:
			whole = t.load(fmt.Sprintf("%s $%d, @, {0}, {d}", insert, i), pieces[0], whole)
		default:
			whole = t.vector(fmt.Sprintf("%s $%d, {1x}, {0}, {d}", insert, i), whole, t.collect128(size, pieces))
		}
	}
	return whole
}

func (t *target) collect128(size int, from []address) reg {
	name := map[int]string{1: "B", 2: "W", 4: "D", 8: "Q", 16: "UPS"}[size]
	part := t.Const(num.Uint32, 0)
	for i, a := range from {
		if i == 0 && size >= 4 {
			part = t.load("VMOV"+name+" @, {dx}", a)
		} else {
			part = t.load(fmt.Sprintf("VPINSR%s $%d, @, {0x}, {dx}", name, i*max(size, 4)/size), a, part)
		}
	}
	return part
}

func (t *target) CopyBytes(size int, from, to address) {
	if size == 16 {
		t.store("VMOVUPS {0x}, @", to, t.p.Here(machine.Vector, at("VMOVUPS @, {dx}", nil, from)))
	} else {
		t.p.Effect(at("MOV"+sizes[max(size, 4)]+" @, AX; MOV"+sizes[size]+" AX, @", nil, from, to))
	}
}

func (t *target) AddInOrder(kind num.Kind, sum address, terms []address) {
	suffix := bySize(kind, "SS", "SD")
	total := t.p.Here(machine.Vector, at("VMOV"+suffix+" @, {dx}", nil, sum))
	for _, term := range terms {
		total = t.p.Here(machine.Vector, at("VADD"+suffix+" @, {0x}, {dx}", []reg{total}, term))
	}
	t.store("VMOV"+suffix+" {0x}, @", sum, total)
}

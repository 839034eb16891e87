package x86

import (
	"fmt"
	"strings"

	"github.com/basalt/basalt/internal/simdgen/machine"
	"github.com/basalt/basalt/internal/simdgen/num"
	"github.com/basalt/basalt/internal/simdgen/ssa"
	"github.com/basalt/basalt/internal/simdgen/vector"
)

// instructions has names for Int32, Uint32, Int64, Uint64, Float32 and Float64. A dash is none,
// a star marks what only AVX-512 has, and a slash parts AVX2's name from AVX-512's.
var instructions = map[num.Op]string{
	num.Add:        "VPADDD VPADDD VPADDQ VPADDQ VADDPS VADDPD",
	num.Sub:        "VPSUBD VPSUBD VPSUBQ VPSUBQ VSUBPS VSUBPD",
	num.Mul:        "VPMULLD VPMULLD *VPMULLQ *VPMULLQ VMULPS VMULPD",
	num.Div:        "- - - - VDIVPS VDIVPD",
	vector.MulEven: "- - VPMULUDQ VPMULUDQ - -",
	num.And:        "VPAND/VPANDD VPAND/VPANDD VPAND/VPANDD VPAND/VPANDD VANDPS VANDPD",
	num.Or:         "VPOR/VPORD VPOR/VPORD VPOR/VPORD VPOR/VPORD VORPS VORPD",
	num.Xor:        "VPXOR/VPXORD VPXOR/VPXORD VPXOR/VPXORD VPXOR/VPXORD VXORPS VXORPD",
	num.AndNot:     "VPANDN/VPANDND VPANDN/VPANDND VPANDN/VPANDND VPANDN/VPANDND VANDNPS VANDNPD",
	num.Shl:        "VPSLLVD VPSLLVD VPSLLVQ VPSLLVQ - -",
	num.Shr:        "VPSRAVD VPSRLVD *VPSRAVQ VPSRLVQ - -",
	num.Rotate:     "- *VPROLVD - *VPROLVQ - -",
	num.Min:        "VPMINSD VPMINUD *VPMINSQ *VPMINUQ - -",
	num.Max:        "VPMAXSD VPMAXUD *VPMAXSQ *VPMAXUQ - -",
	ssa.Least:      "- - - - VMINPS VMINPD",
	ssa.Most:       "- - - - VMAXPS VMAXPD",
	num.Sqrt:       "- - - - VSQRTPS VSQRTPD",
	num.Floor:      rounds, num.Ceil: rounds, num.Trunc: rounds,
	num.Eq: "VPCMPEQD/VPCMPD VPCMPEQD/VPCMPD VPCMPEQQ/VPCMPQ VPCMPEQQ/VPCMPQ VCMPPS VCMPPD",
	num.Lt: "VPCMPGTD/VPCMPD *VPCMPUD VPCMPGTQ/VPCMPQ *VPCMPUQ VCMPPS VCMPPD",
	num.Le: "*VPCMPD *VPCMPUD *VPCMPQ *VPCMPUQ VCMPPS VCMPPD",
}

const rounds = "- - - - VROUNDPS/VRNDSCALEPS VROUNDPD/VRNDSCALEPD"

var (
	columns    = map[num.Kind]int{num.Int32: 0, num.Uint32: 1, num.Int64: 2, num.Uint64: 3, num.Float32: 4, num.Float64: 5}
	immediates = map[num.Op]int{num.Eq: 0, num.Lt: 1, num.Le: 2, num.Floor: 9, num.Ceil: 10, num.Trunc: 11}
	maskOps    = map[num.Op]string{num.And: "KAND", num.Or: "KOR", num.Xor: "KXOR", num.AndNot: "KANDN", num.Not: "KNOT"}
)

// name reads an entry of a table, and returns "" if this set has none.
func (t *target) name(entry string) string {
	entry, onlyWide := strings.CutPrefix(entry, "*")
	if entry == "-" || onlyWide && !t.wide() {
		return ""
	}
	if avx2, avx512, differ := strings.Cut(entry, "/"); differ {
		return t.pick(avx2, avx512)
	}
	return entry
}

func bySize(kind num.Kind, narrow, wide string) string {
	if kind.Wide() {
		return wide
	}
	return narrow
}

func (t *target) Do(op num.Op, kind num.Kind, args ...reg) reg {
	x, y := args[0], args[len(args)-1]
	if op == num.AndNot && x.Class != machine.Scalar {
		x, y = y, x
	}
	switch {
	case x.Class == machine.Scalar:
		return t.doScalar(op, kind.Signed(), x, y)
	case x.Class == machine.Mask && op == num.Not:
		return t.mask(maskOps[op]+bySize(kind, "W", "B")+" {0}, {d}", x)
	case x.Class == machine.Mask:
		return t.mask(maskOps[op]+bySize(kind, "W", "B")+" {1}, {0}, {d}", x, y)
	case instructions[op] == "":
		return nil
	}
	name := t.name(strings.Fields(instructions[op])[columns[kind]])
	switch {
	case name == "":
		return nil
	case op.Compares():
		return t.compareLanes(op, name, x, y)
	case op == num.Sqrt:
		return t.unary(name+" {0}, {d}", x)
	case len(args) == 1:
		return t.unary(fmt.Sprintf("%s $%d, {0}, {d}", name, immediates[op]), x)
	case (op == num.Shl || op == num.Shr || op == num.Rotate) && y.Known:
		return t.vector(fmt.Sprintf("V%s $%d, {0}, {d}", strings.Replace(name[1:], "V", "", 1), min(y.Bits, 64)), x)
	}
	swaps := op == num.Add || op == num.Mul || op == vector.MulEven || op == num.And || op == num.Or || op == num.Xor || op == num.Min || op == num.Max
	return t.binary(machine.Vector, name, x, y, swaps)
}

func (t *target) mask(text string, in ...reg) reg {
	return t.p.Pure(machine.Mask, instr{Text: text, In: in})
}

func (t *target) compareLanes(op num.Op, name string, x, y reg) reg {
	switch {
	case t.wide():
		return t.binary(machine.Mask, fmt.Sprintf("%s $%d,", name, immediates[op]), x, y, op == num.Eq)
	case strings.HasPrefix(name, "VCMP"):
		name = fmt.Sprintf("%s $%d,", name, immediates[op])
	case op == num.Lt:
		x, y = y, x
	}
	return t.binary(machine.Vector, name, x, y, op == num.Eq)
}

func (t *target) Select(kind num.Kind, mask, x, y reg) reg {
	in := instr{In: []reg{mask, x, y}, Memory: x}
	switch {
	case mask.Class == machine.Scalar:
		return t.tied(instr{Text: "TESTQ {1}, {1}; CMOVQNE {2}, {d}", In: []reg{y, mask, x}, Memory: x})
	case t.wide() && y.Known && y.Bits == 0:
		in.Text, in.In = bySize(kind, "VMOVDQU32", "VMOVDQU64")+".Z {1}, {0}, {d}", in.In[:2]
	case t.wide():
		in.Text = bySize(kind, "VPBLENDMD", "VPBLENDMQ") + " {1}, {2}, {0}, {d}"
	case y.Known && y.Bits == 0 && x.Known && x.Bits == kind.Ones():
		return mask
	case y.Known && y.Bits == 0:
		return t.Do(num.And, kind, x, mask)
	case x.Known && x.Bits == 0:
		return t.Do(num.AndNot, kind, y, mask)
	default:
		in.Text = bySize(kind, "VBLENDVPS", "VBLENDVPD") + " {0}, {1}, {2}, {d}"
	}
	return t.p.Pure(machine.Vector, in)
}

func (t *target) Any(mask reg) vector.Condition {
	t.effect(t.pick("VTESTPS", "KORTESTW")+" {0}, {0}", mask)
	return vector.Condition{If: "JNE", Unless: "JEQ"}
}

func (t *target) Bits(mask reg) reg { return t.scalar(t.pick("VMOVMSKPS", "KMOVW")+" {0}, {d}", mask) }

func (t *target) FromBits(word reg) reg {
	if !t.wide() {
		return nil
	}
	return t.mask("KMOVW {0}, {d}", word)
}

var conversions = map[[2]num.Kind]string{
	{num.Int32, num.Float32}: "VCVTDQ2PS", {num.Uint32, num.Float32}: "*VCVTUDQ2PS", {num.Float32, num.Int32}: "VCVTTPS2DQ",
	{num.Int64, num.Float64}: "*VCVTQQ2PD", {num.Uint64, num.Float64}: "*VCVTUQQ2PD",
	{num.Float64, num.Int64}: "*VCVTTPD2QQ", {num.Float64, num.Uint64}: "*VCVTTPD2UQQ",

	{num.Int32, num.Int64}: "VPMOVSXDQ", {num.Uint32, num.Int64}: "VPMOVZXDQ", {num.Float32, num.Float64}: "VCVTPS2PD",
	{num.Int32, num.Float64}: "VCVTDQ2PD", {num.Uint32, num.Float64}: "*VCVTUDQ2PD",

	{num.Float64, num.Float32}: "VCVTPD2PSY/VCVTPD2PS", {num.Float64, num.Int32}: "VCVTTPD2DQY/VCVTTPD2DQ",
	{num.Int64, num.Float32}: "*VCVTQQ2PS", {num.Uint64, num.Float32}: "*VCVTUQQ2PS",
}

func (t *target) Convert(from, to num.Kind, args ...reg) []reg {
	x, y := args[0], args[len(args)-1]
	switch name := t.name(conversions[[2]num.Kind{from, to}]); {
	case x.Class == machine.Mask && to.Wide():
		return []reg{t.mask("KMOVB {0}, {d}", x), t.mask("KSHIFTRW $8, {0}, {d}", x)}
	case x.Class == machine.Mask:
		return []reg{t.mask("KUNPCKBW {0}, {1}, {d}", x, y)}
	case from == num.Int64 && to == num.Int32:
		evens := make([]int, t.Group())
		for i := range evens {
			evens[i] = 2 * i
		}
		if x = t.Shuffle(x, y, evens); !t.wide() {
			x = t.unary("VPERMQ $0xd8, {0}, {d}", x)
		}
		return []reg{x}
	case name == "":
		return nil
	case from.Wide() == to.Wide():
		return []reg{t.unary(name+" {0}, {d}", x)}
	case to.Wide():
		high := t.vector(t.pick("VEXTRACTI128", "VEXTRACTI64X4")+" $1, {0}, {dh}", x)
		return []reg{t.vector(name+" {0h}, {d}", x), t.vector(name+" {0h}, {d}", high)}
	default:
		return []reg{t.vector(t.pick("VINSERTI128", "VINSERTI64X4")+" $1, {1h}, {0}, {d}", t.unary(name+" {0}, {dh}", x), t.unary(name+" {0}, {dh}", y))}
	}
}

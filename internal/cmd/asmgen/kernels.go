package main

import (
	"fmt"

	"github.com/basalt/basalt/internal/simdgen/num"
	"github.com/basalt/basalt/internal/simdgen/ssa"
)

// Each kernel here follows its twin in package simd operation by operation.
var kernels = []kernel{
	{Name: "Integrate", Doc: "does pos += vel*dt.", Params: "pos *F, vel *F, dt F", copies: unrolled, build: func(s *step) {
		s.store("pos", s.Do(num.Add, s.Do(num.Mul, s.load("vel"), s.scalar("dt")), s.load("pos")))
	}},
	{Name: "Scale", Doc: "does x *= k.", Params: "x *F, k F", copies: unrolled, build: func(s *step) {
		s.store("x", s.Do(num.Mul, s.load("x"), s.scalar("k")))
	}},
	{Name: "AddWords", Doc: "does dst = a + b, wrapping.", Params: "dst *uint32, a *uint32, b *uint32", copies: unrolled, build: binary(num.Add, "")},
	arithmetic("Add", "dst = a + b", num.Add, ""),
	arithmetic("Sub", "dst = a - b", num.Sub, ""),
	arithmetic("Mul", "dst = a * b", num.Mul, ""),
	arithmetic("MulAdd", "dst += a * b", num.Mul, num.Add),
	arithmetic("MulSub", "dst -= a * b", num.Mul, num.Sub),

	{Name: "AddConst", Doc: "does x += c.", Params: "x *F, c *Axes[F]", copies: wholeAxes, build: func(s *step) {
		s.store("x", s.Do(num.Add, s.load("x"), s.axes("c")))
	}},
	{Name: "Clamp", Doc: "keeps x from lo to hi.", Params: "x *F, lo *Axes[F], hi *Axes[F]", copies: wholeAxes, build: func(s *step) {
		s.store("x", s.clamp(s.load("x")))
	}},
	{Name: "Accelerate", Doc: "does vel = (vel+kick) * damping, then pos += vel*dt.",
		Params: "pos *F, vel *F, kick *Axes[F], damping F, dt F", copies: wholeAxes, build: accelerate},
	{Name: "Wrap", Doc: "moves x into the periodic box from lo up to hi.", Params: "x *F, lo *Axes[F], hi *Axes[F]", copies: wholeAxes, build: wrap},
	{Name: "Bounce", Doc: "clamps pos, and where it had to, turns vel inwards and scales it.",
		Params: "pos *F, vel *F, lo *Axes[F], hi *Axes[F], restitution F", copies: wholeAxes, build: bounce},

	length(2), length(3), rescale(2), rescale(3),

	{Name: "Sum", Doc: "adds lane i of x to partial sum i modulo their number, which fills SumBytes.", Params: "x *F, partial *F", copies: partialSums, build: func(s *step) {
		partial := s.Carry(s.kind, s.pointer("partial"))
		s.Effect(ssa.SetCarry, partial, s.Do(num.Add, partial, s.load("x")))
	}},
	extremes("Min", "lo"), extremes("Max", "hi"), extremes("Bounds", "lo", "hi"),

	comparison("Less", num.Lt), comparison("LessEqual", num.Le),
	selection(1), selection(2), selection(3), selection(4), selection(6), selection(8),
}

func arithmetic(name, formula string, op, into num.Op) kernel {
	return kernel{Name: name, Doc: "does " + formula + ".", Params: "dst *F, a *F, b *F", copies: unrolled, build: binary(op, into)}
}

func binary(op, into num.Op) func(*step) {
	return func(s *step) {
		result := s.Do(op, s.load("a"), s.load("b"))
		if into != "" {
			result = s.Do(into, s.load("dst"), result)
		}
		s.store("dst", result)
	}
}

// clamp lets a NaN through.
func (s *step) clamp(x *ssa.Value) *ssa.Value {
	return s.Do(ssa.Least, s.axes("hi"), s.Do(ssa.Most, s.axes("lo"), x))
}

func accelerate(s *step) {
	v := s.Do(num.Mul, s.Do(num.Add, s.load("vel"), s.axes("kick")), s.scalar("damping"))
	p := s.Do(num.Add, s.Do(num.Mul, v, s.scalar("dt")), s.load("pos"))
	s.store("vel", v)
	s.store("pos", p)
}

func wrap(s *step) {
	x, lo, hi := s.load("x"), s.axes("lo"), s.axes("hi")
	outside := func(x *ssa.Value) *ssa.Value { return s.Do(num.Or, s.Do(num.Lt, x, lo), s.Do(num.Le, hi, x)) }
	s.Skip(outside(x), true, func() {
		size := s.Do(num.Sub, hi, lo)
		y := s.Do(num.Sub, x, s.Do(num.Mul, size, s.Do(num.Floor, s.Do(num.Div, s.Do(num.Sub, x, lo), size))))
		s.store("x", s.Select(outside(x), s.Select(outside(y), lo, y), x))
	})
}

func bounce(s *step) {
	p, v := s.load("pos"), s.load("vel")
	outside := s.Do(num.Or, s.Do(num.Lt, p, s.axes("lo")), s.Do(num.Lt, s.axes("hi"), p))
	s.Skip(outside, true, func() {
		// The distance past the wall has the sign that the velocity must not have.
		clamped, sign := s.clamp(p), s.Const(s.kind, s.kind.SignBit())
		inwards := s.Do(num.Xor, s.Do(num.Mul, s.Do(num.Or, v, sign), s.scalar("restitution")), s.Do(num.And, s.Do(num.Sub, p, clamped), sign))
		s.store("vel", s.Select(outside, inwards, v))
		s.store("pos", clamped)
	})
}

func (s *step) squaredLength(v []*ssa.Value) *ssa.Value {
	sum := s.Do(num.Mul, v[0], v[0])
	for _, x := range v[1:] {
		sum = s.Do(num.Add, sum, s.Do(num.Mul, x, x))
	}
	return sum
}

func length(axes int) kernel {
	return kernel{Name: fmt.Sprint("Length", axes), Doc: fmt.Sprintf("stores the length of each row of %d lanes.", axes), Params: "dst *F, v *F", copies: single,
		build: func(s *step) { s.store("dst", s.Do(num.Sqrt, s.squaredLength(s.loadRow("v", axes)))) }}
}

func rescale(axes int) kernel {
	return kernel{Name: fmt.Sprint("Rescale", axes), Doc: fmt.Sprintf("gives a length to each row of %d lanes whose squared length is above a bound.", axes),
		Params: "v *F, above F, length F", copies: paired, build: func(s *step) {
			v := s.loadRow("v", axes)
			squared := s.squaredLength(v)
			long := s.Do(num.Lt, s.scalar("above"), squared)
			s.Skip(long, true, func() {
				k := s.Select(long, s.Do(num.Div, s.scalar("length"), s.Do(num.Sqrt, squared)), s.Const(s.kind, s.kind.FromFloat(1)))
				for i := range v {
					v[i] = s.Do(num.Mul, v[i], k)
				}
				s.store("v", v...)
			})
		}}
}

func extremes(name string, bounds ...string) kernel {
	k := kernel{Name: name, Doc: "widens its bounds to hold every lane of x that is not a NaN.", Params: "x *F", copies: sixVectors}
	for _, bound := range bounds {
		k.Params += ", " + bound + " *Axes[F]"
	}
	if len(bounds) == 2 {
		k.copies = wholeAxes
	}
	k.build = func(s *step) {
		for _, bound := range bounds {
			best := s.CyclingCarry(s.kind, s.pointer(bound), axesLanes*s.kind.Size())
			s.Effect(ssa.SetCarry, best, s.Do(map[string]num.Op{"lo": ssa.Least, "hi": ssa.Most}[bound], s.load("x"), best))
		}
	}
	return k
}

func comparison(name string, op num.Op) kernel {
	return kernel{Name: name, Doc: "sets a row's bit of mask to x*sign " + string(op) + " limit.", Params: "mask *uint64, x *F, sign F, limit F", copies: rowsOf(64),
		build: func(s *step) {
			s.Effect(ssa.StoreBits, s.maskByte(), s.Do(op, s.Do(num.Mul, s.load("x"), s.scalar("sign")), s.scalar("limit")))
		}}
}

// maskByte is the address of the byte with the step's first row.
func (s *step) maskByte() *ssa.Value {
	return s.Address(s.pointer("mask"), s.Do(num.Shr, s.Leaf(ssa.Base), s.Const(num.Uint64, 3)), 1)
}

func selection(words int) kernel {
	copies := single
	if words <= 2 {
		copies = rowsOf(32 / words)
	}
	return kernel{Name: fmt.Sprint("Select", words), Doc: fmt.Sprintf("copies each row of %d words from set or clear, by its bit of mask.", words),
		Params: "dst *uint32, mask *uint64, set *uint32, clear *uint32", copies: copies, build: func(s *step) {
			marked := s.Select(s.FromBits(s.Load(ssa.LoadBits, num.Uint64, s.maskByte(), 0, 0)), s.Const(s.kind, s.kind.Ones()), s.Const(s.kind, 0))
			row, set := s.loadRow("clear", words), s.loadRow("set", words)
			for i := range row {
				row[i] = s.Do(num.Xor, row[i], s.Do(num.And, s.Do(num.Xor, row[i], set[i]), marked))
			}
			s.store("dst", row...)
		}}
}

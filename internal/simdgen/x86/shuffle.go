package x86

import (
	"fmt"
	"slices"

	"github.com/basalt/basalt/internal/simdgen/machine"
)

// shape says what a pattern takes from where.
type shape struct {
	fromX, fromY int  // a bit for each word
	inPlace      bool // no word moves
}

func shapeOf(pattern []int) shape {
	s := shape{inPlace: true}
	for i, from := range pattern {
		if from >= len(pattern) {
			s.fromY |= 1 << i
		} else if from >= 0 {
			s.fromX |= 1 << i
		}
		s.inPlace = s.inPlace && (from < 0 || from%len(pattern) == i)
	}
	return s
}

func (t *target) Shuffle(x, y reg, pattern []int) reg {
	s := shapeOf(pattern)
	if s.fromX == 0 {
		x = y
	}
	single := s.fromX == 0 || s.fromY == 0
	if !t.wide() {
		return t.shuffleGroups(x, y, pattern, s, single)
	}
	if s.inPlace {
		return t.p.Pure(machine.Vector, instr{Text: "VPBLENDMD {1}, {2}, {0}, {d}", In: []reg{t.FromBits(t.Integer(uint64(s.fromY))), y, x}, Memory: y})
	}
	if single {
		return t.Permute(x, pattern)
	}
	return t.tied(instr{Text: "VPERMT2D {2}, {1}, {d}", In: []reg{x, t.indices(pattern), y}, Memory: y})
}

func (t *target) indices(pattern []int) reg {
	words := make([]uint32, len(pattern))
	for i, from := range pattern {
		words[i] = uint32(max(from, 0))
	}
	return t.Table(words...)
}

func (t *target) Permute(x reg, pattern []int) reg {
	var pairs []int
	for pair := range slices.Chunk(pattern, 2) {
		if pair[0]%2 == 0 && pair[1] == pair[0]+1 {
			pairs = append(pairs, pair[0]/2)
		}
	}
	if !t.wide() && len(pairs) == 4 {
		return t.unary(fmt.Sprintf("VPERMQ $0x%02x, {0}, {d}", selector(pairs...)), x)
	}
	return t.binary(machine.Vector, "VPERMD", t.indices(pattern), x, false)
}

func matches(pattern []int, form ...int) bool {
	return slices.EqualFunc(pattern, form, func(from, has int) bool { return from < 0 || from == has })
}

// selector packs four choices of a word.
func selector(pattern ...int) (packed int) {
	for i, from := range pattern {
		packed |= max(from, 0) % 4 << (2 * i)
	}
	return packed
}

// shuffleGroups shuffles four words in each half of AVX2's vectors, in one instruction or two.
func (t *target) shuffleGroups(x, y reg, p []int, s shape, single bool) reg {
	do := func(name string, x, y reg) reg { return t.binary(machine.Vector, name, x, y, false) }
	pairs := func(low, high reg, p ...int) reg {
		return do(fmt.Sprintf("VSHUFPS $0x%02x,", selector(p...)), low, high)
	}
	blend := func(x, y reg, fromY int) reg { return do(fmt.Sprintf("VBLENDPS $0x%02x,", 0x11*fromY), x, y) }
	switch {
	case single:
		return t.unary(fmt.Sprintf("VPSHUFD $0x%02x, {0}, {d}", selector(p...)), x)
	case s.inPlace:
		return blend(x, y, s.fromY)
	case s.fromY&0b0011 == 0 && s.fromX&0b1100 == 0:
		return pairs(x, y, p...)
	case s.fromX&0b0011 == 0 && s.fromY&0b1100 == 0:
		return pairs(y, x, p...)
	case matches(p, 0, 4, 1, 5):
		return do("VPUNPCKLDQ", x, y)
	case matches(p, 2, 6, 3, 7):
		return do("VPUNPCKHDQ", x, y)
	}
	var wanted [2]int // of x and of y
	for _, from := range p {
		if from >= 0 {
			wanted[from/4] |= 1 << (from % 4)
		}
	}
	if wanted[0]&wanted[1] == 0 {
		return t.only(blend(x, y, wanted[1]), p, 0b1111)
	}
	return blend(t.only(x, p, s.fromX), t.only(y, p, s.fromY), s.fromY)
}

// only moves the words of r that some lanes of a pattern name.
func (t *target) only(r reg, pattern []int, lanes int) reg {
	own := []int{0, 1, 2, 3}
	for i, from := range pattern {
		if lanes>>i&1 == 1 && from >= 0 {
			own[i] = from % 4
		}
	}
	if shapeOf(own).inPlace {
		return r
	}
	return t.Shuffle(r, r, own)
}

func (t *target) Halves(x reg, xGroup int, y reg, yGroup int) reg {
	return t.binary(machine.Vector, fmt.Sprintf("VPERM2F128 $0x%d%d,", 2+yGroup, xGroup), x, y, false)
}

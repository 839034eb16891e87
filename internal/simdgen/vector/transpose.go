package vector

import "slices"

// A run of rows is transposed in units of 4 or 8 bytes. With a stride of n units, the rows for
// one register fill n "blocks". Where a vector has two groups, the first group of each block has
// the first half of the rows and the second the rest, so that no shuffle crosses between groups.

// shuffle is Shuffle in units. from gives each unit's source.
func (l *lowering) shuffle(unit int, x, y reg, from func(int) int) reg {
	words := unit / 4
	pattern, onlyX, onlyY := make([]int, l.Group()), true, true
	for i := range pattern {
		if pattern[i] = from(i / words); pattern[i] >= 0 {
			pattern[i] = pattern[i]*words + i%words
			if x == y {
				pattern[i] %= l.Group()
			}
			onlyX, onlyY = onlyX && pattern[i] == i, onlyY && pattern[i] == i+l.Group()
		}
	}
	switch {
	case onlyX:
		return x
	case onlyY:
		return y
	}
	return l.Shuffle(x, y, pattern)
}

func (l *lowering) units(unit int) int { return 4 * l.Group() / unit }

// pairsUp reports whether pairs is one instruction, as it is in AVX2.
func (l *lowering) pairsUp(unit int) bool { return unit == 4 && l.Group() < l.Lanes() }

// pairs takes two words of x and then two of y.
func (l *lowering) pairs(x, y reg, words ...int) reg {
	return l.shuffle(4, x, y, func(i int) int { return words[i] + i/2*4 })
}

// pick returns unit index of each row.
func (l *lowering) pick(unit int, block func(int) reg, stride, index int) reg {
	n := l.units(unit)
	switch {
	case stride == 1:
		return block(0)
	case stride > n && stride%n == 0:
		return l.pick(unit, func(j int) reg { return block(j*stride/n + index/n) }, n, index%n)
	case stride == 3 && l.pairsUp(unit):
		xy, yz := l.pairs(block(1), block(2), 2, 3, 1, 2), l.pairs(block(0), block(1), 1, 2, 0, 1)
		return []reg{l.pairs(block(0), xy, 0, 3, 0, 2), l.pairs(yz, xy, 0, 2, 1, 3), l.pairs(yz, block(2), 1, 3, 0, 3)}[index]
	case stride%2 == 0 && n > 2:
		return l.pick(unit, func(j int) reg {
			return l.shuffle(unit, block(2*j), block(2*j+1), func(i int) int { return 2*i + index%2 })
		}, stride/2, index/2)
	}
	// With an odd stride each row has the unit in another lane, so blends can collect them.
	at := func(row int) int { return row*stride + index }
	last, collected := at(n-1)/n, block(at(0)/n)
	for row := 1; at(row)/n != last; row++ {
		if j := at(row) / n; j != at(row-1)/n {
			collected = l.shuffle(unit, collected, block(j), func(i int) int {
				if (j*n+i)%stride == index {
					return n + i
				}
				return i
			})
		}
	}
	return l.shuffle(unit, collected, block(last), func(row int) int {
		if at(row)/n == last {
			return n + at(row)%n
		}
		return at(row) % n
	})
}

// weave is the reverse of pick. A nil field keeps what old has, and a block with no other is nil.
func (l *lowering) weave(unit int, fields []reg, old func(int) reg) []reg {
	n, stride := l.units(unit), len(fields)
	var woven []reg
	blocks := make([]reg, stride)
	for j := range blocks {
		field := func(i int) reg { return fields[(j*n+i)%stride] }
		var sources []reg
		for i := range n {
			if !slices.Contains(sources, field(i)) {
				sources = append(sources, field(i))
			}
		}
		if len(sources) <= 2 { // one shuffle can do it all
			blocks[j] = l.weaveTwo(unit, j, fields, sources[0], sources[len(sources)-1], old)
			continue
		}
		if woven == nil {
			woven = l.interleave(unit, fields)
		}
		if blocks[j] = woven[j]; slices.Contains(sources, nil) {
			blocks[j] = l.shuffle(unit, woven[j], old(j), func(i int) int {
				if field(i) == nil {
					return n + i
				}
				return i
			})
		}
	}
	return blocks
}

func (l *lowering) weaveTwo(unit, j int, fields []reg, x, y reg, old func(int) reg) reg {
	if x == nil {
		x, y = y, x
	}
	if x == nil {
		return nil
	}
	n, other := l.units(unit), y
	if y == nil {
		other = old(j)
	}
	return l.shuffle(unit, x, other, func(i int) int {
		switch row := (j*n + i) / len(fields); fields[(j*n+i)%len(fields)] {
		case x:
			return row
		case nil:
			return n + i
		default:
			return n + row
		}
	})
}

// interleave is weave, with anything in the place of a nil field.
func (l *lowering) interleave(unit int, fields []reg) []reg {
	n, stride := l.units(unit), len(fields)
	blocks := make([]reg, stride)
	switch {
	case stride == 1:
		return fields
	case stride > n && stride%n == 0:
		for first := 0; first < stride; first += n {
			for row, block := range l.interleave(unit, fields[first:first+n]) {
				blocks[(row*stride+first)/n] = block
			}
		}
	case stride == 3 && l.pairsUp(unit) && !slices.Contains(fields, nil):
		xy, yz, zx := l.pairs(fields[0], fields[1], 0, 2, 0, 2), l.pairs(fields[1], fields[2], 1, 3, 1, 3), l.pairs(fields[2], fields[0], 0, 2, 1, 3)
		return []reg{l.pairs(xy, zx, 0, 2, 0, 2), l.pairs(yz, xy, 0, 2, 1, 3), l.pairs(zx, yz, 1, 3, 1, 3)}
	case stride%2 == 0:
		var halves [2][]reg
		for i, field := range fields {
			halves[i%2] = append(halves[i%2], field)
		}
		evens, odds := l.interleave(unit, halves[0]), l.interleave(unit, halves[1])
		for j := range blocks {
			blocks[j] = l.merge(unit, evens[j/2], odds[j/2], func(i int) int { return i%2*n + j%2*n/2 + i/2 })
		}
	default:
		for index, field := range fields {
			placed := l.merge(unit, field, field, func(i int) (row int) {
				for (row*stride+index)%n != i {
					row++
				}
				return row
			})
			for row := 0; row < n && field != nil; row++ {
				if j := (row*stride + index) / n; row == 0 || j != (row*stride+index-stride)/n {
					blocks[j] = l.merge(unit, blocks[j], placed, func(i int) int {
						if (j*n+i)%stride == index {
							return n + i
						}
						return i
					})
				}
			}
		}
	}
	return blocks
}

// merge is shuffle for sources that may be nil.
func (l *lowering) merge(unit int, x, y reg, from func(int) int) reg {
	switch {
	case x == nil && y == nil:
		return nil
	case x == nil:
		x = y
	case y == nil:
		y = x
	}
	return l.shuffle(unit, x, y, from)
}

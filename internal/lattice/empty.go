package lattice

import "github.com/basalt/basalt/simd"

// A tally counts the taken cells in each stretch of 64, of 64², and so on, so that the nth empty
// cell is found in a few steps. A list of the empty cells would do it in one, but its order would
// be state, which every file would have to hold.
type tally struct {
	levels [4][]uint32 // enough for space.MaxCells
	depth  int
	total  uint32
}

const fanBits = 6

func stretches(cells, level int) int { return (cells-1)>>(fanBits*(level+1)) + 1 }

func tallyLen(cells int) (n int) {
	for level := range len(tally{}.levels) {
		n += stretches(cells, level)
	}
	return n
}

func (t *tally) init(counts []uint32, cells int) {
	for t.depth == 0 || len(t.levels[t.depth-1]) > 1<<fanBits {
		n := stretches(cells, t.depth)
		t.levels[t.depth], counts = counts[:n], counts[n:]
		t.depth++
	}
	for _, count := range t.levels[t.depth-1] {
		t.total += count
	}
}

func (t *tally) add(cell int, n uint32) {
	t.total += n
	for level := range t.depth {
		cell >>= fanBits
		t.levels[level&3][cell] += n
	}
}

// RandomEmpty returns the index of an empty cell, each as likely as any other, or -1.
func (l *Places) RandomEmpty(dice simd.Dice, id uint64) int {
	empty := len(l.heads) - int(l.taken.total)
	if empty == 0 {
		return -1
	}
	// Guessing is quicker while there is much room.
	const guesses = 8
	for try := 0; try < guesses && empty >= len(l.heads)/guesses; try++ {
		if cell := dice.IntN(id, len(l.heads)); l.heads[cell] == 0 {
			return cell
		}
		dice = dice.Draw(0)
	}
	return l.nthEmpty(dice.IntN(id, empty))
}

func (l *Places) nthEmpty(n int) (at int) {
	for level := l.taken.depth - 1; level >= 0; level-- {
		// The last stretch may be short, but n never gets past it.
		for size := 1 << (fanBits * (level + 1)); n >= size-int(l.taken.levels[level][at]); at++ {
			n -= size - int(l.taken.levels[level][at])
		}
		at <<= fanBits
	}
	for ; ; at++ {
		if n -= 1 - int(min(l.heads[at], 1)); n < 0 {
			return at
		}
	}
}

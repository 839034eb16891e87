package digest

// Bytes that are equal modulo the product of the two polynomials have the same two CRCs. So
// carry-less multiplication shortens a long input to one block, in one pass for both.

const (
	foldBytes = 128
	// leastFold is the shortest input that repays the work of settling.
	leastFold = 4 << 10
)

// crcs is the pair of CRCs of what has been written.
type crcs struct {
	settled pair
	// block stands for the folded bytes, which follow the settled ones.
	block  [foldBytes]byte
	folded int64
}

// write may notice, at no cost, that p holds no NaN of either size.
func (c *crcs) write(p []byte) (noNaN bool) {
	if n := len(p) &^ (foldBytes - 1); c.folded > 0 || n >= leastFold {
		if greatest, ok := fold(&c.block, p[:n]); ok {
			c.folded, p, noNaN = c.folded+int64(n), p[n:], n == len(p) && greatest <= infinity32
		}
	}
	if len(p) > 0 {
		c.settled = c.sum().update(p)
	}
	return noNaN
}

func (c *crcs) sum() pair {
	if c.folded > 0 {
		c.settle()
	}
	return c.settled
}

func (c *crcs) settle() {
	// Package crc32 keeps its remainder inverted.
	shifted := c.settled.inverted().times(shiftOf(c.folded - foldBytes)).inverted()
	*c = crcs{settled: shifted.update(c.block[:])}
}

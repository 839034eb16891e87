package wire

import (
	"bytes"

	"github.com/basalt/basalt/internal/schema"
)

// minGap is the fewest equal bytes that are worth starting a new edit for.
const minGap = 4

// commonPrefix returns how many leading bytes are equal.
func commonPrefix(a, b []byte) int {
	n, i := min(len(a), len(b)), 0
	for step := 256; step > 0; step /= 16 { // bytes.Equal is vectorised
		for i+step <= n && bytes.Equal(a[i:i+step], b[i:i+step]) {
			i += step
		}
	}
	return i
}

// patch writes the edits that turn before into after, which is as long. If they are packed
// values of a type, an edit covers the whole of a NaN, since the reader may have another.
func (o *output) patch(before, after []byte, of *schema.Type) {
	for done := 0; ; {
		start := done + commonPrefix(before[done:], after[done:])
		if start == len(after) {
			o.count(0)
			return
		}
		end := start + 1
		for i := end; i < len(after) && i < end+minGap; i++ {
			if before[i] != after[i] {
				end = i + 1
			}
		}
		if of != nil {
			start, _ = of.NaNAround(before, start)
			_, end = of.NaNAround(before, end-1)
		}
		o.count(start - done + 1)
		o.sized(after[start:end])
		done = end
	}
}

// patch applies edits to p.
func (in *input) patch(p []byte) {
	for {
		step := in.count("the distance to an edit", 0, len(p))
		if step == 0 {
			return
		}
		p = p[step-1:]
		n := in.count("an edit's length", 1, len(p))
		in.fill(p[:n])
		p = p[n:]
	}
}

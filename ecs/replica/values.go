package replica

import (
	"math"
	"unsafe"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/leaves"
)

// number is a fixed leaf, which takes one word, or two if it has 8 bytes.
type number struct {
	leaves.Leaf
	word int     // counted from the part's first
	step float64 // or 0, if it is sent exactly
}

// most is the count of steps that stands for infinity. Its negative, less one, stands for NaN.
func (n *number) most() int64 { return math.MaxInt64 >> (64 - 8*n.Width) }

func (n *number) round(v float64) int64 {
	switch steps, most := math.RoundToEven(v/n.step), n.most(); {
	case math.Abs(steps) < float64(most):
		return int64(steps)
	case steps > 0:
		return most
	case steps < 0:
		return -most
	default:
		return -most - 1
	}
}

func (n *number) unround(steps int64) uint64 {
	v := float64(steps) * n.step
	switch steps {
	case n.most(), -n.most():
		v = math.Inf(int(steps>>63 | 1))
	case -n.most() - 1:
		v = math.NaN()
	}
	if n.Size == 4 {
		return uint64(math.Float32bits(float32(v)))
	}
	return math.Float64bits(v)
}

// column fills dst with the number's bits in as many values, which lie a stride apart.
func (n *number) column(dst []uint64, values unsafe.Pointer, stride int, rename leaves.Rename) {
	switch {
	case n.step != 0 && n.Size == 4:
		for i, step := 0, n.step; i < len(dst); i++ {
			v := float64(*(*float32)(unsafe.Add(values, i*stride+n.Offset)))
			// Adding this leaves no bit for a fraction, so it rounds as round does.
			const whole = 3 << 51
			if steps := v / step; math.Abs(steps) < 1<<30 {
				dst[i] = math.Float64bits(steps + whole)
			} else {
				dst[i] = uint64(n.round(v))
			}
		}
	case n.step != 0:
		for i := range dst {
			dst[i] = uint64(n.round(*(*float64)(unsafe.Add(values, i*stride+n.Offset))))
		}
	case n.Kind == leaves.Entity:
		for i := range dst {
			dst[i] = uint64(rename(*(*ecs.Entity)(unsafe.Add(values, i*stride+n.Offset))))
		}
	case n.Size == 1 && n.Kind != leaves.Int:
		for i := range dst {
			dst[i] = uint64(*(*uint8)(unsafe.Add(values, i*stride+n.Offset)))
		}
	default:
		for i := range dst {
			dst[i] = n.Load(unsafe.Add(values, i*stride))
		}
	}
}

// bits returns what its part's words hold of the number.
func (n *number) bits(words []uint32) uint64 {
	switch {
	case n.Width == 8:
		return uint64(words[n.word]) | uint64(words[n.word+1])<<32
	case n.Kind == leaves.Int || n.step != 0:
		return uint64(int32(words[n.word]))
	}
	return uint64(words[n.word])
}

// sampleValues shows s the values of the entities that s.states describes, and may change them.
func sampleValues[T any](s *sampler, p *part, values []T) {
	s.note(p.first, s.states[:len(values)], 0)
	column := s.column[:len(values)]
	for i := range p.numbers {
		n := &p.numbers[i]
		n.column(column, unsafe.Pointer(&values[0]), p.value.Size, s.inView)
		if s.note(p.first+n.word, column, 0); n.Width == 8 {
			s.note(p.first+n.word+1, column, 32)
		}
	}
	for i := 0; p.blob >= 0 && i < len(values); i++ {
		if s.blob = s.blob[:0]; s.states[i] != absent {
			value := unsafe.Pointer(&values[i])
			for _, n := range p.rounded {
				n.Store(value, uint64(n.round(n.Number(n.Load(value)))))
			}
			s.blob = leaves.Pack(s.blob, s.peer.world, p.inBlob, value, s.inView)
		}
		s.noteBlob(p, i)
	}
}

// decodeNumbers sets the fixed leaves of v from its part's words.
func decodeNumbers[T any](v *T, p *part, words []uint32, rename leaves.Rename) {
	for i := range p.numbers {
		n := &p.numbers[i]
		bits := n.bits(words)
		if n.step != 0 {
			bits = n.unround(int64(bits))
		} else if n.Kind == leaves.Entity {
			bits = uint64(rename(ecs.Entity(bits)))
		}
		n.Store(unsafe.Pointer(v), bits)
	}
}

// decodeValue overwrites v with a part that is present in g.
func decodeValue[T any](v *T, p *part, c *Client, g *ghost) {
	*v = *new(T)
	if decodeNumbers(v, p, g.words[p.first:], c.toLocal); p.blob >= 0 {
		leaves.Unpack(g.blobs[p.blob], c.world, p.inBlob, unsafe.Pointer(v), c.toLocal)
	}
	for _, n := range p.rounded {
		unused := 64 - 8*n.Size
		n.Store(unsafe.Pointer(v), n.unround(int64(n.Load(unsafe.Pointer(v)))<<unused>>unused))
	}
}

// discardValue frees each Text and List from decodeValue that the world has not taken.
func discardValue[T any](v *T, p *part, c *Client) {
	for i := range p.value.Variable {
		if l := &p.value.Variable[i]; l.Kind != leaves.String {
			list := (*ecs.List[byte])(unsafe.Add(unsafe.Pointer(v), l.Offset))
			list.Discard(c.world)
			*list = ecs.List[byte]{}
		}
	}
}

// sameValue reports whether two values are known to be equal, bit for bit.
func sameValue[T any](p *part, a, b *T) bool {
	for i := range p.numbers {
		if n := &p.numbers[i]; n.Load(unsafe.Pointer(a)) != n.Load(unsafe.Pointer(b)) {
			return false
		}
	}
	return p.blob < 0
}

// check reports whether a row's part is one that a server could have sent, and shows its references
// to visit, unless that is nil.
func (p *part) check(words []uint32, blob []byte, visit func(ecs.Entity)) (ok bool) {
	words = words[p.first:]
	if state := words[0]; state != present && (state != switchedOff || p.role != componentRole) {
		return state == absent && p.role != resourceRole
	}
	for i := range p.numbers {
		n := &p.numbers[i]
		if n.step == 0 && !n.Holds(n.bits(words)) {
			return false
		}
		if n.Kind == leaves.Entity && visit != nil {
			visit(ecs.Entity(n.bits(words)))
		}
	}
	if p.role == relationRole {
		return checkLinks(blob, p.value, visit)
	}
	rest, ok := leaves.Check(blob, p.inBlob, visit)
	return ok && len(rest) == 0
}

// refers reports whether the part can name another entity.
func (p *part) refers() bool { return p.role == relationRole || p.value.Refers }

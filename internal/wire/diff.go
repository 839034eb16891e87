package wire

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"unsafe"

	"github.com/basalt/basalt/internal/digest"
	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/store"
)

// differ compares values in the form that the checksum takes of them.
type differ struct {
	a, b   *store.World
	others []pair // the types outside tables, by name
	x, y   []byte
}

// pair is a type in each world. One may be nil.
type pair struct{ a, b *store.Component }

func (p pair) either() *store.Component {
	if p.a != nil {
		return p.a
	}
	return p.b
}

// pairUp matches types by name. Those that share one go in the order given.
func pairUp(a, b []*store.Component) (pairs []pair) {
	named := map[name][2][]*store.Component{}
	for side, components := range [...][]*store.Component{a, b} {
		for _, c := range components {
			both := named[nameOf(c)]
			both[side] = append(both[side], c)
			named[nameOf(c)] = both
		}
	}
	for _, n := range slices.SortedFunc(maps.Keys(named), name.compare) {
		both := named[n]
		for i := range max(len(both[0]), len(both[1])) {
			pairs = append(pairs, pair{itemAt(both[0], i), itemAt(both[1], i)})
		}
	}
	return pairs
}

func itemAt[T any](s []*T, i int) *T {
	if i < len(s) {
		return s[i]
	}
	return nil
}

func chunksOf(w *store.World) (chunks []*store.Chunk) {
	for t := range w.Live.All {
		chunks = append(chunks, t.Chunks...)
	}
	return chunks
}

func outsideTables(w *store.World) []*store.Component {
	return slices.DeleteFunc(slices.Clone(w.Components()), func(c *store.Component) bool { return c.Kind.InTables() })
}

// Diff returns the first difference, or nil.
func Diff(a, b *store.World) *store.Difference {
	d := differ{a: a, b: b, others: pairUp(outsideTables(a), outsideTables(b))}
	left, right := chunksOf(a), chunksOf(b)
	for i := range max(len(left), len(right)) {
		if found := d.chunks(itemAt(left, i), itemAt(right, i)); found != nil {
			return found
		}
	}
	for _, p := range d.others {
		if found := d.states(p); found != nil {
			return found
		}
	}
	switch {
	case a.Steps != b.Steps:
		return &store.Difference{Detail: fmt.Sprintf("at step %d against %d", a.Steps, b.Steps)}
	case a.Index.Fresh != b.Index.Fresh || freeIDs(a) != freeIDs(b):
		return &store.Difference{Detail: "the worlds would hand out different ids"}
	}
	return nil
}

func handlesOf(ch *store.Chunk) []entity.Handle {
	if ch == nil {
		return nil
	}
	return ch.Handles[:ch.Len]
}

func (d *differ) chunks(a, b *store.Chunk) *store.Difference {
	left, right := handlesOf(a), handlesOf(b)
	n := commonPrefix(handleBytes(left), handleBytes(right)) / 8
	if n > 0 {
		if found := d.rows(store.Stretch{Chunk: a, Len: n}, store.Stretch{Chunk: b, Len: n}); found != nil {
			return found
		}
	}
	if n == len(left) && n == len(right) {
		return d.chunkValues(a, b)
	}
	// The orders part here. Look for the cause in the entity on each side.
	suspects := slices.Concat(left[n:min(n+1, len(left))], right[n:min(n+1, len(right))])
	for _, e := range suspects {
		if found := d.entity(e); found != nil {
			return found
		}
	}
	return &store.Difference{Entity: suspects[0], Detail: "at another place in the iteration order"}
}

func onlyIn(first bool) string {
	if first {
		return "only in the first world"
	}
	return "only in the second world"
}

func (d *differ) entity(e entity.Handle) *store.Difference {
	a, i := d.a.Locate(e)
	b, j := d.b.Locate(e)
	if a == nil || b == nil {
		return &store.Difference{Entity: e, Detail: onlyIn(a != nil)}
	}
	return d.rows(store.Stretch{Chunk: a, Start: i, Len: 1}, store.Stretch{Chunk: b, Start: j, Len: 1})
}

// rows compares the same entities in the two worlds.
func (d *differ) rows(a, b store.Stretch) (found *store.Difference) {
	for _, p := range pairUp(a.Chunk.Table.Ordered, b.Chunk.Table.Ordered) {
		// Later types need only be searched in the rows before a difference.
		if row, first := d.column(p, a, b); first != nil {
			first.Entity, first.Component = a.Handles()[row], p.either().Label()
			if found, a.Len = first, row; row == 0 {
				break
			}
		}
	}
	return found
}

func (d *differ) column(p pair, a, b store.Stretch) (row int, found *store.Difference) {
	if p.a == nil || p.b == nil {
		return 0, &store.Difference{Detail: onlyIn(p.a != nil)}
	}
	if p.a.Kind == store.Shared {
		return d.values(p, p.a.Data(a.Chunk), p.b.Data(b.Chunk), 1)
	}
	row, found = d.values(p, p.a.Value(a.Chunk, a.Start), p.b.Value(b.Chunk, b.Start), a.Len)
	left, right := p.a.Column(a.Chunk), p.b.Column(b.Chunk)
	for i := 0; i < row && (left.Off != nil || right.Off != nil); i++ {
		if off := left.IsOff(a.Start + i); off != right.IsOff(b.Start+i) {
			return i, &store.Difference{Detail: "switched off " + onlyIn(off)}
		}
	}
	return row, found
}

func (d *differ) equal(p pair, a, b unsafe.Pointer, n int) bool {
	d.x, d.y = digest.AppendValues(d.x[:0], p.a, a, n), digest.AppendValues(d.y[:0], p.b, b, n)
	return bytes.Equal(d.x, d.y)
}

// values returns the first of n values that differs, or n and nil.
func (d *differ) values(p pair, a, b unsafe.Pointer, n int) (int, *store.Difference) {
	if d.equal(p, a, b, n) {
		return n, nil
	}
	i := 0
	for d.equal(p, p.a.At(a, i), p.b.At(b, i), 1) && i < n-1 {
		i++
	}
	switch m := modelOf(p.a.Type); {
	case !m.shape.equal(modelOf(p.b.Type).shape) || !m.PointerFree && p.a.Type != p.b.Type:
		return i, &store.Difference{Detail: "the types have different fields"}
	case m.PointerFree:
		return i, explain(m.shape, d.x, d.y)
	}
	return i, &store.Difference{Path: d.managedField(p, p.a.At(a, i), p.b.At(b, i)), Detail: "the values differ"}
}

func (d *differ) chunkValues(a, b *store.Chunk) *store.Difference {
	for _, p := range d.others {
		if p.either().Kind != store.PerChunk {
			continue
		}
		_, found := d.values(p.filled(), chunkValue(p.a, p.either(), a), chunkValue(p.b, p.either(), b), 1)
		if found != nil {
			found.Entity, found.Component, found.Detail = a.Handles[0], p.either().Label(), "in the chunk's value, "+found.Detail
			return found
		}
	}
	return nil
}

// filled lets the type on one side stand in for one that is missing.
func (p pair) filled() pair { return pair{p.either(), cmp.Or(p.b, p.a)} }

// chunkValue returns c's value in a chunk, or a zero one if there is none or c is nil.
func chunkValue(c, standIn *store.Component, ch *store.Chunk) unsafe.Pointer {
	if c != nil && c.Data(ch) != nil {
		return c.Data(ch)
	}
	return cmp.Or(c, standIn).Alloc(1)
}

// states compares two States. One that is missing counts as empty.
func (d *differ) states(p pair) *store.Difference {
	either := p.either()
	if either.State == nil {
		return nil
	}
	stateOf := func(c *store.Component) store.State {
		if c == nil {
			return either.Kind.New(either)
		}
		return c.State
	}
	found := stateOf(p.a).Diff(stateOf(p.b), comparer{d, p.filled()})
	if found != nil {
		found.Component = either.Label()
	}
	return found
}

// comparer is a store.Comparer.
type comparer struct {
	*differ
	pair
}

func (c comparer) Values(a, b unsafe.Pointer, n int) (int, *store.Difference) {
	return c.values(c.pair, a, b, n)
}

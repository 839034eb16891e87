package query

import (
	"cmp"
	"slices"

	"github.com/basalt/basalt/internal/store"
)

// Rows of all depths lie mixed in a table, and must keep their order. So a pass by depth
// visits a chunk once for each depth in it, with a mask.

// gap is how many rows of other depths end a Part, so that the work of a body that looks at
// every row stays in proportion to the marked ones.
const gap = 64

// Levels has the rows of a query's tables that have a parent, by depth.
type Levels struct {
	// Parts ascend by depth, and within one are in the query's order.
	Parts []Part
	// Children are the rows of the parts, one part after another.
	Children []Child
	// Masks mark those rows, with whole words for each part.
	Masks []uint64

	ends []int // by depth, scratch for build
}

// Part is a stretch of a chunk, of which some rows have one depth.
type Part struct {
	store.Stretch
	Depth      int
	First, End int // in Children
	Mask       int // where it starts in Masks
}

// Child is a row with a parent.
type Child struct {
	// Slot and Parent are a chunk id and a row.
	Slot, Parent uint32
}

// Levels returns those of the query, and whether rows must also pass Shows.
func (q *Query) Levels() (_ *Levels, filtered bool) {
	tables, filtered := q.Tables()
	q.trees.mu.Lock()
	defer q.trees.mu.Unlock()
	p := &q.trees.levels
	if !p.current(q) {
		p.of = cmp.Or(p.of, new(Levels))
		p.of.build(q.World, tables)
	}
	return p.of, filtered
}

// Shows reports whether a row of one of the query's tables matches.
func (q *Query) Shows(ch *store.Chunk, row int) bool { return q.changed(ch) && q.shows(ch, row) }

// build is a counting sort by depth.
func (l *Levels) build(w *store.World, tables []store.Entry) {
	depths := w.Tree.Depths()
	eachChunk := func(visit func(ch *store.Chunk, links []store.Links)) {
		for _, e := range tables {
			for i := 0; e.Table.Linked && i < len(e.Table.Chunks); i++ {
				visit(e.Table.Chunks[i], w.Tree.In(e.Table.Chunks[i]))
			}
		}
	}
	ends := l.ends[:0]
	eachChunk(func(ch *store.Chunk, links []store.Links) {
		for row, e := range ch.Handles[:len(links)] {
			if links[row].Parent != 0 {
				depth := int(depths[uint32(e)])
				if depth >= len(ends) {
					ends = append(ends, make([]int, depth+1-len(ends))...)
				}
				ends[depth]++
			}
		}
	})
	total := 0
	for depth, count := range ends {
		ends[depth], total = total, total+count
	}
	children := slices.Grow(l.Children[:0], total)[:total]
	eachChunk(func(ch *store.Chunk, links []store.Links) {
		for row, e := range ch.Handles[:len(links)] {
			if parent := links[row].Parent; parent != 0 {
				slot, _ := w.Index.Slot(parent)
				next := &ends[depths[uint32(e)]]
				children[*next] = Child{uint32(ch.ID<<store.RowBits | row), slot}
				*next++
			}
		}
	})
	l.Children, l.ends, l.Parts, l.Masks = children, ends, l.Parts[:0], l.Masks[:0]
	first := 0
	for depth, end := range ends {
		for ; first < end; first = l.Parts[len(l.Parts)-1].End {
			l.addPart(w, children[:end], first, depth)
		}
	}
}

func (l *Levels) addPart(w *store.World, children []Child, first, depth int) {
	start, end := children[first].Slot, first
	var mask store.Mask
	for previous := start; end < len(children); end++ {
		slot := children[end].Slot
		if slot-previous > gap || (slot^start)>>store.RowBits != 0 {
			break
		}
		mask[(slot-start)&store.RowMask>>6] |= 1 << ((slot - start) & 63)
		previous = slot
	}
	rows := store.Stretch{Chunk: w.Chunk(start), Start: int(start & store.RowMask), Len: int(children[end-1].Slot-start) + 1}
	l.Parts = append(l.Parts, Part{rows, depth, first, end, len(l.Masks)})
	l.Masks = append(l.Masks, mask[:(rows.Len+63)/64]...)
}

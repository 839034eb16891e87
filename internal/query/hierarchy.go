package query

import "github.com/basalt/basalt/internal/entity"

// ParentsFirst yields the matches outside any hierarchy, and then those of each
// tree, depth first.
func (q *Query) ParentsFirst(yield func(e, parent entity.Handle) bool) {
	var c Cursor
	for c.Open(q, false); c.Next(); {
		for row := c.Start; row < c.End && !c.Chunk.Table.Linked; row++ {
			if !yield(c.Chunk.Handles[row], 0) {
				return
			}
		}
	}
	w := q.World
	for t := range w.Live.All {
		for i := 0; t.Linked && i < len(t.Chunks); i++ {
			for _, root := range t.Chunks[i].Handles[:t.Chunks[i].Len] {
				if w.Tree.Of(root).Parent == 0 && !q.yieldTree(root, yield) {
					return
				}
			}
		}
	}
}

func (q *Query) yieldTree(root entity.Handle, yield func(e, parent entity.Handle) bool) bool {
	w := q.World
	for e := root; e != 0; e = w.Tree.Successor(root, e) {
		if q.Matches(w.Locate(e)) && !yield(e, w.Tree.Of(e).Parent) {
			return false
		}
	}
	return true
}

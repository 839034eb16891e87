package store

import (
	"errors"
	"fmt"

	"github.com/basalt/basalt/internal/schema"
)

// Audit checks the storage's invariants and returns the first that is broken.
func (w *World) Audit() error {
	rows, chunks, entries := 0, len(w.freeChunks), map[*Component]int{}
	for _, t := range w.tables {
		if err := w.auditTable(t); err != nil {
			return err
		}
		rows += t.Len()
		chunks += len(t.Chunks) + len(t.spares)
		for _, c := range t.Members {
			entries[c] += len(t.Chunks) + len(t.spares)
		}
	}
	listed := 0
	for t := range w.Live.All {
		listed += t.Len()
	}
	if rows != w.Index.Live || rows != listed || chunks != len(w.chunks) {
		return fmt.Errorf("%d rows, %d listed, %d live; %d of %d chunks", rows, listed, w.Index.Live, chunks, len(w.chunks))
	}
	for _, c := range w.components {
		for _, col := range c.Columns {
			if col.Data != nil && c.Kind.InTables() {
				entries[c]--
			}
		}
		if entries[c] != 0 {
			return fmt.Errorf("%v has entries for chunks that lack it", c.Go)
		}
	}
	err := errors.Join(w.auditFreeList(), w.auditBuffers(), w.Tree.Audit())
	for _, c := range w.Stateful {
		err = errors.Join(err, c.State.Audit())
	}
	return err
}

func (w *World) auditTable(t *Table) error {
	if n := len(t.Chunks); (t.Rank == 0) != (n == 0) || n == 0 && t.tail != &noChunk || n > 0 && t.tail != t.Chunks[n-1] {
		return errors.New("a table's rank or tail disagrees with its chunks")
	}
	for i, ch := range append(t.Chunks[:len(t.Chunks):len(t.Chunks)], t.spares...) {
		switch {
		case ch.Table != t || w.chunks[ch.ID] != ch || len(ch.blocks) != len(t.columns):
			return fmt.Errorf("chunk %d is not its table's", ch.ID)
		case ch.capacity() != t.Rows && t.soleChunk() == nil:
			return fmt.Errorf("chunk %d is small but not alone", ch.ID)
		case (ch.Len == 0) != (i >= len(t.Chunks)) || i < len(t.Chunks)-1 && ch.Len != t.Rows:
			return fmt.Errorf("chunk %d has %d rows at place %d of %d", ch.ID, ch.Len, i, len(t.Chunks))
		}
		for j, c := range t.columns {
			if c.Data(ch) != ch.blocks[j] || c.ReadOnly.Data(ch) != ch.blocks[j] {
				return fmt.Errorf("%v has lost its block in chunk %d", c.Go, ch.ID)
			}
		}
		for _, c := range t.Members {
			if c.special() && !t.special {
				return fmt.Errorf("a table with %v is not special", c.Go)
			}
			for row := ch.Len; row < MaxRows && c.Column(ch).Off != nil; row++ {
				if c.Column(ch).IsOff(row) {
					return fmt.Errorf("%v is off past the end of chunk %d", c.Go, ch.ID)
				}
			}
		}
		for row, e := range ch.Handles[:ch.Len] {
			if slot, alive := w.Index.Slot(e); !alive || slot != ch.slot(row) {
				return fmt.Errorf("the record of %#x does not lead to its row", e)
			}
		}
	}
	return nil
}

func (w *World) auditFreeList() error {
	free := w.Index.Used() - 1 - w.Index.Live - w.Index.Retired
	for i := w.Index.FreeHead; i != 0; free-- {
		if free <= 0 || int64(i) >= int64(w.Index.Used()) {
			return errors.New("the free list is too long or leaves the records")
		}
		_, i = w.Index.FreeRecord(i)
	}
	if free != 0 {
		return fmt.Errorf("the free list lacks %d records", free)
	}
	return nil
}

// auditBuffers checks that no two values hold one buffer.
func (w *World) auditBuffers() error {
	seen := map[schema.Ref]bool{}
	for t := range w.Live.All {
		for _, c := range t.columns {
			for i := 0; len(c.Refs) > 0 && i < t.Len(); i++ {
				for _, f := range c.Refs {
					ref := *f.In(c.Value(t.Chunks[i/t.Rows], i%t.Rows))
					if !w.Heap.Valid(ref) || seen[ref] {
						return fmt.Errorf("a buffer in a %v is stale or held twice", c.Go)
					}
					seen[ref] = ref != schema.Ref{}
				}
			}
		}
	}
	return nil
}
